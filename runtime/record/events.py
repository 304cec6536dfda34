"""What can happen to a run. Class and field names are the stored format.

Only the worker that holds a run appends to its record. Everyone else leaves an event in its inbox.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from runtime.ports import Json, Usage
from runtime.record.questions import Question, Verdict, Vote
from runtime.record.values import Ending, Failure, Origin, Outcome, Pieces, Place, Reason, Stop

TalkKind = Literal["chat", "intake", "phase", "step", "aside"]


@dataclass(frozen=True, slots=True)
class Event:
    pass


@dataclass(frozen=True, slots=True)
class Ceiling:
    """An ancestor's nearest token limit."""

    limit: str
    allowed: float
    at: float
    """The count of its family's tokens at which none are left."""


@dataclass(frozen=True, slots=True)
class Lineage:
    """What a child run inherits, so that delegating gains it nothing."""

    ancestors: list[str]
    """Root first."""
    payers: list[str]
    """The agents whose spend it counts against."""
    depth: int
    ceilings: dict[str, Ceiling]
    """By ancestor."""
    approvers: list[str]
    exclude: list[str]
    askers: list[str]
    prompt: bool
    """A person is waiting for its posts."""
    budget: str | None = None
    """For a nested function, the outermost one, whose calls it spends."""
    seconds: float | None = None
    limit: str = ""
    """The setting that `seconds` comes from."""
    steps: int | None = None
    cleanup: bool = False
    """A `finally` phase called it."""
    owes: bool = False
    """A `finally` phase will undo what it does."""
    only_reads: bool = False
    """A model called it unasked as a read, which a new config must not turn into a write."""
    recheck: str | None = None
    """Set when its caller can go back to a `resume_from` and call it anew: the key that each such call shares."""
    key: str | None = None
    """The same, for one that cannot go back itself, but is called anew when a function above it does."""


# From outside


@dataclass(frozen=True, slots=True)
class Started(Event):
    kind: Literal["agent", "function"]
    name: str
    origin: Origin
    document: Json | None = None
    """The definition that the run keeps."""
    message: str = ""
    input: Json = field(default_factory=dict)
    requester: str | None = None
    channel: str | None = None
    thread: str | None = None
    trigger: str | None = None
    key: str | None = None
    """The once-only key that it was started under."""
    timeout: float | None = None
    """The caller's deadline, in seconds from the start."""
    rerun_of: str | None = None
    lineage: Lineage | None = None
    dry: str | None = None
    """The dry run that this is, or that it came from."""


@dataclass(frozen=True, slots=True)
class Heard(Event):
    text: str
    by: str | None = None
    """None when it came through the API."""
    name: str = ""
    when: str = ""
    """The writer's local time."""
    turn: bool = True
    """False for context, which nobody has to answer."""
    trusted: bool = True
    """False for someone outside the agent's `who`."""
    place: Place | None = None
    """Set when it was written under a card outside the run's own thread."""
    more: Json | None = None
    """Files and earlier messages, for the Reader to fetch."""
    ts: str | None = None
    """The message's id in its channel."""


@dataclass(frozen=True, slots=True)
class Halted(Event):
    by: str | None = None
    gently: bool = False
    """Nobody pressed Stop: its parent is ending. A write that it has sent is seen through first."""


@dataclass(frozen=True, slots=True)
class Resumed(Event):
    by: str | None = None


@dataclass(frozen=True, slots=True)
class Voted(Event):
    question: str
    vote: Vote


@dataclass(frozen=True, slots=True)
class Edited(Event):
    question: str
    by: str
    values: Json


@dataclass(frozen=True, slots=True)
class Settled(Event):
    question: str
    verdict: Verdict


@dataclass(frozen=True, slots=True)
class Paused(Event):
    """A child is waiting for something that may take long."""

    child: str
    why: str = ""
    """Its open questions, in words for a model."""


@dataclass(frozen=True, slots=True)
class Reported(Event):
    child: str
    outcome: Outcome
    usage: Usage
    steps: int = 0
    attended: bool = False
    doubts: list[str] = field(default_factory=list)
    repeatable: bool = False
    """It is a function that sent no write, at any depth."""


@dataclass(frozen=True, slots=True)
class Granted(Event):
    lock: str


@dataclass(frozen=True, slots=True)
class Undelivered(Event):
    channel: str
    cause: str


# Turns


@dataclass(frozen=True, slots=True)
class TurnBegan(Event):
    tokens: float = 0
    """The family's count so far."""
    resumes: bool = False
    """The last turn only had to wait, and goes on with what it has used."""


@dataclass(frozen=True, slots=True)
class Took(Event):
    """The messages that were waiting join the thread as the model knows it."""


@dataclass(frozen=True, slots=True)
class Read(Event):
    line: int
    blocks: list[Json]


@dataclass(frozen=True, slots=True)
class CutOff(Event):
    acts: list[str]


@dataclass(frozen=True, slots=True)
class Stopped(Event):
    stop: Stop


@dataclass(frozen=True, slots=True)
class Parked(Event):
    reason: Reason


@dataclass(frozen=True, slots=True)
class Faulted(Event):
    """A passing fault. The run backs off until `until`."""

    cause: str
    until: float


@dataclass(frozen=True, slots=True)
class Recovered(Event):
    """There turned out to be nothing left to retry."""


@dataclass(frozen=True, slots=True)
class HandedBack(Event):
    """Its worker shut down cleanly, or gave its place to a person."""


@dataclass(frozen=True, slots=True)
class Held(Event):
    """It has work to do, and an admin has paused all work."""

    pause: int


@dataclass(frozen=True, slots=True)
class Concluded(Event):
    """The work is over, or one chain of `finally` phases is. What is left is to tidy up."""

    status: Ending
    error: Failure | None = None
    by: str | None = None
    doubts: list[str] = field(default_factory=list)
    """Writes that were sent and whose outcome nobody knows."""


@dataclass(frozen=True, slots=True)
class Ended(Event):
    status: Ending
    error: Failure | None = None


# Phases and steps


@dataclass(frozen=True, slots=True)
class Entered(Event):
    phase: str
    skipped: bool = False


@dataclass(frozen=True, slots=True)
class Locked(Event):
    lock: str
    holder: str | None = None
    """Who has it, if this run has to wait."""
    holder_name: str = ""
    """Its agent, and who asked."""


@dataclass(frozen=True, slots=True)
class Listed(Event):
    items: list[Any]


@dataclass(frozen=True, slots=True)
class Deferred(Event):
    """The phase waits: it is a `wait`, or a `start` that found the backlog full."""

    until: float


@dataclass(frozen=True, slots=True)
class Finished(Event):
    outcome: Outcome | None = None
    """None when it is that of the phase's own call, conversation or items."""


@dataclass(frozen=True, slots=True)
class Produced(Event):
    output: Any


@dataclass(frozen=True, slots=True)
class Said(Event):
    text: str = ""
    """A model's Markdown."""
    pieces: Pieces | None = None
    """Or an author's `say`."""
    talk: str | None = None
    place: Place | None = None
    child: str | None = None
    """The task whose uncollected result this is."""


@dataclass(frozen=True, slots=True)
class Asked(Event):
    question: Question
    call: str | None = None


@dataclass(frozen=True, slots=True)
class Reminded(Event):
    question: str


# Model conversations


@dataclass(frozen=True, slots=True)
class Began(Event):
    talk: str
    kind: TalkKind
    prompt: str = ""
    item: int | None = None


@dataclass(frozen=True, slots=True)
class Briefed(Event):
    talk: str
    document: Json | None = None
    """The model, system text and tools. None when they are as they were."""


@dataclass(frozen=True, slots=True)
class Told(Event):
    """The model is told the thread's new lines, and then this text."""

    talk: str
    text: str = ""


@dataclass(frozen=True, slots=True)
class Replied(Event):
    talk: str
    content: list[Json]
    stop_reason: str
    usage: Usage
    max_tokens: int = 0
    detail: str = ""
    attempts: int = 1


@dataclass(frozen=True, slots=True)
class Balked(Event):
    """A request got no reply, and asking again unchanged would not help."""

    talk: str
    stop: Stop | None = None
    """It ran out of time. Otherwise it was too long for the context window."""


@dataclass(frozen=True, slots=True)
class Summarised(Event):
    talk: str
    summary: str
    usage: Usage


@dataclass(frozen=True, slots=True)
class Listening(Event):
    """The model wrote to the person instead of finishing."""

    talk: str


@dataclass(frozen=True, slots=True)
class Closed(Event):
    talk: str
    outcome: Outcome


# Calls


@dataclass(frozen=True, slots=True)
class Planned(Event):
    """An author's call. A model's calls are in its reply."""

    call: str
    target: str
    arguments: Json
    item: int = 0


@dataclass(frozen=True, slots=True)
class Charged(Event):
    """One of a function's calls is spent on this call or conversation, before it is made."""

    job: str


@dataclass(frozen=True, slots=True)
class Sent(Event):
    """A write's intent. It is committed before the write leaves."""

    call: str


@dataclass(frozen=True, slots=True)
class Withheld(Event):
    """A dry run would have sent this."""

    call: str


@dataclass(frozen=True, slots=True)
class Lost(Event):
    call: str
    cause: str


@dataclass(frozen=True, slots=True)
class Retried(Event):
    call: str


@dataclass(frozen=True, slots=True)
class Spawned(Event):
    call: str
    child: str
    message: str
    input: Json


@dataclass(frozen=True, slots=True)
class Dismissed(Event):
    child: str


@dataclass(frozen=True, slots=True)
class Returned(Event):
    call: str
    outcome: Outcome
    attempts: int = 0
    collects: str | None = None
    """The child whose report this is, in which case `outcome` is empty."""
