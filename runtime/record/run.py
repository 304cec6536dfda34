"""A run's state. Only `fold` changes it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from runtime.config.agents import Agent, Function
from runtime.config.steps import Phase, Step
from runtime.ports import Json, Usage
from runtime.record.events import Concluded, Ended, Faulted, Halted, Heard, Replied, Reported, Started, TalkKind
from runtime.record.questions import Question, Verdict
from runtime.record.values import Failure, Outcome, Reason, Stop

HTTP = "http"
"""The target of an HTTP step's call."""
FINISH, CHECK_TASK, READ_RESULT = BUILT_IN = ("finish_phase", "check_task", "read_result")
ASIDE = "aside"
"""Starts the id of every aside, and so of its calls and acts."""


@dataclass(slots=True)
class Asking:
    question: Question
    reminded_at: float
    edited: bool = False
    verdict: Verdict | None = None
    heard: int = 0
    """How many messages the starter had written when it was settled."""


@dataclass(slots=True)
class Call:
    id: str
    target: str
    """`SERVER.TOOL`, `function.NAME`, `agent.NAME`, `http`, a built-in, or a name that the model made up."""
    arguments: Json
    item: int = 0
    talk: "Talk | None" = None
    use_id: str = ""
    offer: Json | None = None
    """Its entry in the brief. None for an author's call, a built-in and an unlisted tool."""
    planned: float = 0.0
    """On the run's own clock."""
    charged: bool = False
    approval: Asking | None = None
    sent_at: float | None = None
    lost: str = ""
    doubt: Asking | None = None
    child: "Child | None" = None
    outcome: Outcome | None = None

    @property
    def is_child(self) -> bool:
        return self.target.startswith(("function.", "agent."))


@dataclass(slots=True)
class Child:
    id: str
    target: str
    since: float
    """On the run's own clock."""
    paused: bool = False
    why: str = ""
    dismissed: bool = False
    detached: bool = False
    """The model has a task id for it, and no call is waiting."""
    collected: bool = False
    report: Reported | None = None


@dataclass(slots=True)
class Talk:
    """One model conversation."""

    id: str
    kind: TalkKind
    began: float
    prompt: str = ""
    item: int | None = None
    query: Heard | None = None
    """What an aside answers."""
    brief: Json | None = None
    briefed: int = -1
    """The turn in which the brief was last checked."""
    messages: list[Json] = field(default_factory=list)
    heard: int = 0
    """How many of the thread's lines it has been told."""
    starter_messages: int = 0
    """The run's count when it began, or when the turn did."""
    reply: Replied | None = None
    """Until it has been dealt with."""
    calls: list[Call] = field(default_factory=list)
    long_results: dict[str, str] = field(default_factory=dict)
    signatures: list[int] = field(default_factory=list)
    """One for each round of this turn, equal when calls and results are."""
    partial: str = ""
    """The answer so far, when replies were cut short."""
    listening: bool = False
    charged: bool = False
    rounds: int = 0
    requests: int = 0
    tool_attempts: int = 0
    tokens: int = 0
    context: int = 0
    """Tokens in the last request and its reply."""
    duds: int = 0
    """Requests in a row that came to nothing."""
    overflowed: bool = False
    stop: Stop | None = None
    outcome: Outcome | None = None


@dataclass(slots=True)
class Line:
    """One message in the thread, as a model is told it."""

    text: str
    talk: str | None = None
    """The conversation that wrote it, and so knows it already."""
    more: Json | None = None
    blocks: list[Json] = field(default_factory=list)


@dataclass(slots=True)
class Visit:
    """One stay in a phase or step. Without `for_each` it has one item, numbered 0."""

    number: int
    name: str
    step: Step
    skipped: bool = False
    owed: bool = False
    """It is an earlier phase's `finally`."""
    lock: str | None = None
    interruptions: int | None = None
    """The run's count when its first result came."""
    items: list[Any] | None = None
    begun: int = 0
    jobs: dict[int, Call | Talk] = field(default_factory=dict)
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    fatal: Failure | None = None
    """An item's failure that the whole run shares."""
    nested_steps: Counter[int] = field(default_factory=Counter)
    until: float | None = None
    asking: Asking | None = None
    outcome: Outcome | None = None
    produced: bool = False


@dataclass(slots=True)
class Meter:
    """What a turn or a firing has used."""

    began: float = 0.0
    """On the run's own clock."""
    tokens_before: float = 0.0
    rounds: int = 0
    steps: int = 0
    turns: int = 0
    delegated: int = 0
    seconds: float = 0.0
    """For a firing, of turns that are over. For a turn, up to when it parked or stopped."""
    done: Counter[str] = field(default_factory=Counter)


@dataclass(slots=True)
class Run:
    id: str
    started: Started
    definition: Agent | Function
    created: float
    context: dict[str, Any]
    """What templates see."""
    seq: int = 1
    clock: float = 0.0
    """Seconds in which a worker has held it."""
    usage: Usage = field(default_factory=Usage)
    """Its own, and that of the children that have reported."""
    untallied: int = 0
    """Its tokens from before it had children. Later ones are in the family's tally."""

    active: bool = False
    turns: int = 0
    turn: Meter = field(default_factory=Meter)
    firing: Meter = field(default_factory=Meter)
    refreshed: bool = False
    """A person has acted or a `wait` has ended, so the next turn starts a new firing."""
    attended: bool = False
    """That has happened at least once."""

    unread: list[Heard] = field(default_factory=list)
    written: Heard | None = None
    """The latest of those since the turn began. A message continues a run once, even if no model takes it up."""
    after_halt: int = 0
    """How many of them came after the stop."""
    queries: list[Heard] = field(default_factory=list)
    """Messages that only an aside may answer."""
    thread: list[Line] = field(default_factory=list)
    askers: list[str] = field(default_factory=list)
    """Whose messages the work in hand answers, the latest last."""
    answering: str | None = None
    """The `ts` of the latest of those messages."""
    starter_messages: int = 0
    approvers: list[str] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)

    talks: dict[str, Talk] = field(default_factory=dict)
    aside: Talk | None = None
    calls: dict[str, Call] = field(default_factory=dict)
    children: dict[str, Child] = field(default_factory=dict)
    working: dict[str, Child] = field(default_factory=dict)
    """The children that have not reported."""
    tasks: dict[str, Child] = field(default_factory=dict)
    """The detached children whose results are uncollected."""
    questions: dict[str, Asking] = field(default_factory=dict)
    """The open ones."""
    asked: int = 0

    collected: bool = False
    """The script's input is complete."""
    visit: Visit | None = None
    visits: int = 0
    phase: str | None = None
    results: dict[str, Any] = field(default_factory=dict)
    output: Any = None
    locks: dict[str, bool] = field(default_factory=dict)
    """Whether each is held yet."""
    cleanups: list[str] = field(default_factory=list)
    cleaned: set[str] = field(default_factory=set)
    interruptions: int = 0
    changes: int = 0
    """Writes sent and children started, less those that may be done again."""
    finishes: Counter[str] = field(default_factory=Counter)
    finished_after: dict[str, int] = field(default_factory=dict)
    """By phase, the count of interruptions when it last finished."""
    happened: list[str] = field(default_factory=list)
    """Writes whose results are unknown."""

    stop: Stop | None = None
    limit_card: Asking | None = None
    resumed: bool = False
    parked: Reason | None = None
    parked_at: float = 0.0
    held: int | None = None
    """The pause that its thread has been told of."""
    fault: Faulted | None = None
    failures: int = 0
    failing_since: float = 0.0
    failed_at: float = 0.0
    halt: Halted | None = None
    conclusion: Concluded | None = None
    cleanup_failure: Failure | None = None
    doubts: list[str] = field(default_factory=list)
    ending: Ended | None = None
    endings: int = 0

    @property
    def is_function(self) -> bool:
        return isinstance(self.definition, Function)

    @property
    def steps(self) -> dict[str, Step] | dict[str, Phase]:
        return self.definition.steps if isinstance(self.definition, Function) else self.definition.script

    @property
    def in_doubt(self) -> bool:
        """Whether it has sent a write and has no result for it."""
        return any(call.sent_at is not None for call in self.calls.values())

    @property
    def recheck(self) -> str | None:
        """Its lineage's, for as long as beginning it anew would do nothing twice."""
        return self.started.lineage.recheck if self.started.lineage and not self.changes else None

    @property
    def ancestors(self) -> list[str]:
        return self.started.lineage.ancestors if self.started.lineage else []

    @property
    def root(self) -> str:
        return self.ancestors[0] if self.ancestors else self.id

    @property
    def parent(self) -> str | None:
        return self.ancestors[-1] if self.ancestors else None

    @property
    def requester(self) -> str | None:
        """Who the work in hand is for. In chat that is whoever wrote last; a script has one throughout."""
        return self.askers[-1] if self.askers and not self.steps else self.started.requester

    def script_is_over(self, ending: Ended) -> bool:
        """Nothing but a rerun starts a script again."""
        stopped = ending.status in ("cancelled", "abandoned")
        return bool(self.steps) and (self.visits > 0 or self.started.origin != "chat" or stopped)

    @property
    def cleaning(self) -> bool:
        """Whether the work in hand is for a `finally` phase, its own or an ancestor's."""
        lineage = self.started.lineage
        return bool(self.conclusion or (self.visit and self.visit.owed) or (lineage and lineage.cleanup))

    @property
    def owes(self) -> bool:
        """Whether a `finally` phase, its own or an ancestor's, will undo what it does."""
        return bool(self.cleanups or (self.started.lineage and self.started.lineage.owes))

    @property
    def prompt(self) -> bool:
        """Whether a person is waiting for its posts."""
        return self.attended or bool(self.started.lineage and self.started.lineage.prompt)
