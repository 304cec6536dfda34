"""agents/NAME.yaml and functions/NAME.yaml. A run stores its definition, so both survive a trip through JSON."""

# pydantic copies a default for each instance.
# ruff: noqa: RUF012

from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from runtime.config.limits import AgentLimits, Execution, LoweredTurn, TurnLimits
from runtime.config.steps import Choice, ModelChoice, Phase, Step, Tools
from runtime.config.values import Channel, Listed, Model, Name, Text, User
from runtime.fields import Fields

RESERVED = ("message", "input", "requester", "run", "item")


def _unreserved(name: str) -> str:
    if name in RESERVED:
        raise ValueError(f"`{name}` is reserved: templates already have {', '.join(RESERVED)}")
    return name


def _with_profile(choice: ModelChoice) -> ModelChoice:
    return choice if choice.profile else choice.model_copy(update={"profile": "default"})


StepName = Annotated[Name, AfterValidator(_unreserved)]
OwnModel = Annotated[Choice, AfterValidator(_with_profile)]


class Agent(Model):
    description: Text = ""
    instructions: Text = ""
    model: OwnModel = ModelChoice(profile="default")
    channels: Annotated[list[Channel], Listed] = []
    who: Annotated[list[User], Field(min_length=1), Listed] | None = None
    tools: Tools = []
    input: Fields = {}
    script: dict[StepName, Phase] = {}
    limits: AgentLimits = AgentLimits()

    @cached_property
    def offered(self) -> frozenset[str]:
        """What a model may choose to call, in chat or in any phase."""
        return _offered(self.script.values()) | {entry.tool for entry in self.tools}

    @cached_property
    def targets(self) -> frozenset[str]:
        return self.offered | _called(self.script.values())

    def turn_limits(self, execution: Execution) -> TurnLimits:
        return _lowered(execution.turn, self.limits.turn) if self.limits.turn.model_fields_set else execution.turn


class Function(Model):
    description: Text = ""
    input: Fields = {}
    steps: Annotated[dict[StepName, Step], Field(min_length=1)]
    result: Any = None
    model: OwnModel = ModelChoice(profile="default")

    @property
    def has_result(self) -> bool:
        return "result" in self.model_fields_set

    @cached_property
    def offered(self) -> frozenset[str]:
        """What a model may choose to call in any step."""
        return _offered(self.steps.values())

    @cached_property
    def targets(self) -> frozenset[str]:
        return self.offered | _called(self.steps.values())


@lru_cache(maxsize=256)
def _lowered(turn: TurnLimits, own: LoweredTurn) -> TurnLimits:
    given = own.model_dump(exclude_none=True)
    return turn.model_copy(update={key: min(value, getattr(turn, key)) for key, value in given.items()})


def _offered(steps: Iterable[Step]) -> frozenset[str]:
    return frozenset(entry.tool for step in steps for entry in step.tools)


def _called(steps: Iterable[Step]) -> frozenset[str]:
    return frozenset(step.call for step in steps if step.call)
