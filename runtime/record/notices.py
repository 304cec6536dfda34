"""What people and programs are to be told. Each is committed to the outbox with the step that caused it."""

from dataclasses import dataclass, field
from typing import Literal

from runtime.ports import Json
from runtime.record.values import Ending, Failure, Pieces, Place

OPS = "ops"
"""The lane of alerts."""
NOWHERE = "nowhere"
"""The lane of cards whose run has no channel."""
CALLBACK = "callback:"
"""Before a trigger's name, the lane of its callbacks."""


@dataclass(frozen=True, slots=True)
class Notice:
    pass


@dataclass(frozen=True, slots=True)
class Answer(Notice):
    text: str
    place: Place | None = None
    """None is the run's own thread."""


@dataclass(frozen=True, slots=True)
class Say(Notice):
    pieces: Pieces
    place: Place | None = None
    to: str | None = None
    """Only this person sees it."""
    about: str | None = None
    """A run whose record it offers to show."""


@dataclass(frozen=True, slots=True)
class Card(Notice):
    """Make the question's cards show it as it now stands."""

    question: str
    pointer: bool = False
    """The one in the run's thread, when the question is asked somewhere else."""


@dataclass(frozen=True, slots=True)
class Reminder(Notice):
    question: str


@dataclass(frozen=True, slots=True)
class Over(Notice):
    """A run ended other than by completing."""

    status: Ending
    error: Failure | None
    by: str | None = None
    doubts: list[str] = field(default_factory=list)
    scripted: bool = False


@dataclass(frozen=True, slots=True)
class Alert(Notice):
    kind: Literal["failed", "abandoned", "cleanup", "missed", "skipped", "undeliverable", "spend"]
    subject: str
    """An agent, a function, a trigger or a channel."""
    detail: str
    run: str | None = None
    told: bool = False
    """Somebody has heard of it already, in a thread or through the API."""


@dataclass(frozen=True, slots=True)
class Callback(Notice):
    trigger: str
    body: Json


def note(text: str, place: Place | None = None, to: str | None = None) -> Say:
    """Handrail's own words, shown exactly as they are."""
    return Say([(text, True)], place, to)
