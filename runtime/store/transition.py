"""A transition: everything that one step changes, applied whole or not at all."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from hashlib import blake2b
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection

from runtime.ports import Usage
from runtime.record.events import Event, Started
from runtime.record.fold import Entry
from runtime.record.notices import Notice
from runtime.record.questions import Question, Verdict
from runtime.record.values import Failure, Place, Reason, Status

Queue = Literal["chat", "api", "backlog"]


class Priority(IntEnum):
    AT_ONCE = 0
    """It needs no place of its own: nested work, and a stop."""
    PERSON = 1
    UNATTENDED = 2
    BACKLOG = 3


def digest(*parts: str) -> str:
    text = "".join(f"{len(part)}:{part}" for part in parts)
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).hexdigest()


def thread_key(place: Place) -> str:
    return digest("thread", place.channel, place.thread or "")


@dataclass(frozen=True, slots=True)
class Once:
    key: str
    """From `digest`."""
    run: str | None = None
    digest: str | None = None
    """Of the request, to tell a repeat from a different request under the same key."""


@dataclass(frozen=True, slots=True)
class NewRun:
    id: str
    started: Started
    priority: Priority
    queue: Queue | None = None
    events: Sequence[Event] = ()
    """What follows `started` in its record."""


@dataclass(frozen=True, slots=True)
class Mail:
    run: str
    event: Event
    priority: Priority = Priority.PERSON
    rouses: bool = True
    """False when it is only for the record, so the run's status stays as it is."""
    queue: Queue | None = None


@dataclass(frozen=True, slots=True)
class Change:
    """A question as it should now stand. Its cards are redrawn, and its run gets the events."""

    question: Question
    version: int
    """As it was read."""
    events: Sequence[Event]


@dataclass(frozen=True, slots=True)
class Post:
    lane: str
    """A channel, or one of the lanes that `notices` names."""
    notice: Notice
    run: str | None = None
    """The run whose thread it belongs in."""


@dataclass(frozen=True, slots=True)
class Summary:
    output: Any = None
    error: Failure | None = None
    usage: Usage = field(default_factory=Usage)


@dataclass(frozen=True, slots=True)
class Release:
    wake_at: float | None
    priority: Priority
    summary: Summary


@dataclass(slots=True)
class Advance:
    """What the worker that holds a run has done with it."""

    run: str
    token: int
    status: Status = "running"
    reason: Reason | None = None
    phase: str | None = None
    entries: list[Entry] = field(default_factory=list)
    read: list[int] = field(default_factory=list)
    """The letters that are now among the entries."""
    release: Release | None = None


@dataclass(frozen=True, slots=True)
class LockRequest:
    name: str
    family: Sequence[str]
    """The run's ancestors, root first, and the run."""


@dataclass(frozen=True, slots=True)
class Renewal:
    holder: str
    runs: Sequence[str]
    seconds: float


@dataclass(slots=True)
class Transition:
    # Guards, in the order in which they are checked.
    advance: Advance | None = None
    once: list[Once] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    room: tuple[Sequence[Queue], int] | None = None
    """Refused when these queues together hold that many runs."""

    starts: list[NewRun] = field(default_factory=list)
    mail: list[Mail] = field(default_factory=list)
    asks: list[Question] = field(default_factory=list)
    closes: dict[str, Verdict] = field(default_factory=dict)
    """By question. One that somebody has settled first is left alone; either way the run hears by mail."""
    posts: list[Post] = field(default_factory=list)
    prompt: bool = True
    """A person is waiting for its posts and cards."""
    charges: dict[str, float] = field(default_factory=dict)
    tallies: Sequence[str] = ()
    """To be read back, after the charges."""
    lock: LockRequest | None = None
    unlock: Sequence[str] | None = None
    """The family of a run that gives up all its locks."""
    frees: tuple[str, float] | None = None
    """A once-only key, and when it may be used again."""
    renewal: Renewal | None = None
    also: Callable[[Connection], Any] | None = None
    """Other statements of the store's, for the same transaction."""


class Letter(NamedTuple):
    id: int
    at: float
    event: Event


class Holder(NamedTuple):
    run: str
    name: str
    requester: str | None
    deadlock: bool
    """Waiting would never end, so the run has not joined the queue."""


@dataclass(slots=True)
class Receipt:
    refusal: Literal["fenced", "duplicate", "stale", "full"] | None = None
    """Why nothing was applied."""
    first: Once | None = None
    """What a duplicate repeats."""
    letters: Sequence[Letter] = ()
    """The inbox of the run that advanced."""
    tallies: Mapping[str, float] = field(default_factory=dict)
    holder: Holder | None = None
    """Who has the lock, unless the run has it now."""
    lost: Sequence[str] = ()
    """The runs of a renewal that its holder no longer has."""
    value: Any = None
    """What `also` gave."""
