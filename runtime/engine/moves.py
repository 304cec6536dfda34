"""What deciding can give. An event is a move too: it is recorded, and then the run is decided again."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from runtime.config.agents import Agent, Function
from runtime.config.config import Config
from runtime.config.limits import Execution, TurnLimits
from runtime.record.events import Event
from runtime.record.pauses import Pauses
from runtime.record.questions import Question, Verdict
from runtime.record.run import ASIDE, Call, Run, Talk
from runtime.record.values import Ending, Failure, Reason, Stop


@dataclass(frozen=True, slots=True)
class Act:
    """Something to do outside. It ends by giving events."""

    key: str
    """The id of its call or conversation. No two acts with one key fly at once."""


@dataclass(frozen=True, slots=True)
class Brief(Act):
    talk: Talk


@dataclass(frozen=True, slots=True)
class Ask(Act):
    talk: Talk


@dataclass(frozen=True, slots=True)
class Summarise(Ask):
    pass


@dataclass(frozen=True, slots=True)
class Fetch(Act):
    line: int


@dataclass(frozen=True, slots=True)
class Send(Act):
    call: Call
    attempts_left: int | None = None
    idempotent: bool = False
    """Set in flight, once its effect is known."""


@dataclass(frozen=True, slots=True)
class Confirm(Act):
    """Ask this question, if the people whom it requires and excludes exist."""

    question: Question


@dataclass(frozen=True, slots=True)
class Delegate(Act):
    call: Call


@dataclass(frozen=True, slots=True)
class Lock(Act):
    name: str


@dataclass(frozen=True, slots=True)
class Start(Act):
    pass


@dataclass(frozen=True, slots=True)
class Cut:
    """Give these acts up."""

    keys: list[str]


@dataclass(frozen=True, slots=True)
class Close:
    question: str
    verdict: Verdict


@dataclass(frozen=True, slots=True)
class End:
    status: Ending
    error: Failure | None = None
    by: str | None = None


@dataclass(frozen=True, slots=True)
class Blocked:
    """Nothing can be done until someone else acts."""

    reason: Reason


@dataclass(frozen=True, slots=True)
class Hold:
    """A child is at work in this run's place, so the run keeps it."""


@dataclass(frozen=True, slots=True)
class Wake:
    at: float


Move = Event | Act | Cut | Close | Stop | End | Blocked | Hold | Wake
Moves = Iterator[Move]


@dataclass
class Scene:
    """All that one decision may depend on."""

    run: Run
    config: Config
    now: float
    clock: float
    """The run's own."""
    tallies: Mapping[str, float]
    flying: Mapping[str, Act]
    pauses: Pauses = field(default_factory=Pauses)

    # What this decision has already handed out.
    asks: int = 0
    charges: int = 0
    questions: int = 0
    delegating: bool = False

    @property
    def execution(self) -> Execution:
        return self.config.settings.execution

    @property
    def agent(self) -> Agent:
        return agent_of(self.run, self.config)

    @property
    def limits(self) -> TurnLimits:
        return (self.config.agents.get(self.run.started.name) or self.agent).turn_limits(self.execution)

    @property
    def busy(self) -> list[str]:
        """The acts of the run's own work."""
        return [key for key in self.flying if not key.startswith(ASIDE)]

    def wake_after(self, since: float, seconds: float) -> Wake:
        """When that long will have passed on the run's own clock."""
        return Wake(self.now + since + seconds - self.clock)


def current_of(run: Run, config: Config) -> Agent | Function | None:
    """Its definition as the config now has it, which says what it may still call."""
    return config.callee(f"{run.started.kind}.{run.started.name}")


def agent_of(run: Run, config: Config) -> Agent:
    """A run keeps its script. A chat follows the config, for as long as that has it as a chat."""
    assert isinstance(run.definition, Agent)
    current = config.agents.get(run.started.name)
    return current if current and not current.script and not run.steps else run.definition


def is_aside(talk: Talk | None) -> bool:
    return talk is not None and talk.kind == "aside"
