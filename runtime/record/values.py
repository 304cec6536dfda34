"""Small values that events, notices and the engine share."""

from dataclasses import dataclass
from typing import Any, Literal

Status = Literal["queued", "running", "parked", "completed", "failed", "cancelled", "abandoned"]
Ending = Literal["completed", "failed", "cancelled", "abandoned"]
ENDINGS = ("completed", "failed", "cancelled", "abandoned")

Origin = Literal["chat", "schedule", "webhook", "api", "start", "rerun", "child", "dry_run"]
StopReason = Literal[
    "out_of_rounds", "out_of_time", "out_of_tokens", "repeating", "out_of_steps", "out_of_turns", "out_of_budget"
]
Reason = Literal["question", "approval", "unknown_outcome", "message", "timer", "lock", "child"] | StopReason

_UNITS = ("calls", "requests", "items", "children", "depth", "backlog")

Pieces = list[tuple[str, bool]]
"""An author's text and the data filled into it, as `(text, is_data)`."""


@dataclass(frozen=True, slots=True)
class Place:
    channel: str
    thread: str | None = None


@dataclass(frozen=True, slots=True)
class Failure:
    code: str
    message: str
    limit: str | None = None


@dataclass(frozen=True, slots=True)
class Stop:
    reason: StopReason
    limit: str
    """The setting's name, such as `turn.rounds`."""
    used: float
    allowed: float

    @property
    def title(self) -> str:
        return "repeating itself" if self.reason == "repeating" else self.reason.replace("_", " ")

    @property
    def figures(self) -> str:
        if self.reason == "repeating":
            return f"the same calls gave the same results {self.used:,.0f} times running"
        if self.reason == "out_of_budget":
            return f"${self.used:,.2f} of ${self.allowed:,.2f} spent"
        if self.reason == "out_of_time":
            return f"{round(self.used, 1):,g} of {round(self.allowed, 1):,g} seconds used"
        unit = next((unit for unit in _UNITS if unit in self.limit), self.reason.removeprefix("out_of_"))
        if unit in _UNITS and self.used > self.allowed:
            return f"{self.used:,.0f} asked for, and {self.allowed:,.0f} allowed"
        return f"{self.used:,.0f} of {self.allowed:,.0f} {unit} used"

    @property
    def failure(self) -> Failure:
        """For work that cannot be continued: a function, a step or a delegated task."""
        return Failure("budget_exhausted", f"It reached the limit {self.limit}: {self.figures}.", self.limit)


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a call or a model conversation came out."""

    value: Any = None
    """For templates."""
    text: str = ""
    """For a model."""
    error: Failure | None = None
    unknown: bool = False
    """A person said that the write happened, but its result was lost."""


def refused(message: str, code: str = "rejected") -> Outcome:
    return Outcome(error=Failure(code, message))


def text_of(pieces: Pieces) -> str:
    return "".join(text for text, _ in pieces)
