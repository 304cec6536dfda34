"""The stretches in which an admin had paused all work."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Pause:
    number: int
    began: float
    by: str | None
    """None for the command line."""
    reason: str
    ended: float | None = None

    @property
    def because(self) -> str:
        """To follow a statement of the pause."""
        return f" ({self.reason})" if self.reason else ""


@dataclass(frozen=True, slots=True)
class Pauses:
    latest_first: Sequence[Pause] = ()

    @property
    def current(self) -> Pause | None:
        return self.latest_first[0] if self.latest_first and self.latest_first[0].ended is None else None

    def seconds(self, since: float, until: float) -> float:
        """How much of that time was paused."""
        return sum(max(min(pause.ended or until, until) - max(pause.began, since), 0) for pause in self.latest_first)
