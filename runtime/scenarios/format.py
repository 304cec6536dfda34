"""scenarios/NAME.yaml."""

# pydantic copies a default for each instance.
# ruff: noqa: RUF012

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from runtime.config.settings import Callee
from runtime.config.values import (
    PERSON,
    Channel,
    Count,
    Duration,
    Listed,
    Misfit,
    Model,
    Name,
    Seconds,
    Text,
    Whole,
    Words,
    matching,
    short_for,
)
from runtime.ports import Effect, Json
from runtime.record.values import Reason, Status

AUTHOR = "U0AUTHOR"
"""Who acts in a step that has no `by`."""

Someone = Annotated[str, matching(PERSON, "a user id (U…) or an email")]
UserId = Annotated[str, matching(r"[UW][A-Z0-9_]+", "a user id (U…)")]
Group = Annotated[str, matching(r"S[A-Z0-9_]+|@[^@\s,<>]+", "a group (S… or @handle)")]
Trouble = Literal["rate_limit", "server_error", "timeout", "network", "invalid"]
_REASONS = tuple(reason for group in get_args(Reason) for reason in get_args(group))


def _at_most_one(model: Model, keys: Iterable[str]) -> list[str]:
    given = [key for key in keys if key in model.model_fields_set]
    if len(given) > 1:
        raise Misfit(f"has both `{given[0]}` and `{given[1]}`; keep one, or give each its own entry", given[1])
    return given


class Member(Model):
    groups: Annotated[list[Group], Listed] = []
    email: Words | None = None
    guest: bool = False
    external: bool = False


def _groups(given: Any) -> Any:
    return short_for("groups")(given)


class Scripted(Model):
    """What a tool's result and a model's reply share."""

    error: Words | None = None
    fault: Trouble | None = None
    takes: Seconds = 0
    times: Count = 1


class ToolResult(Scripted):
    with_: Json = Field(default={}, alias="with")
    returns: Any = {}

    @model_validator(mode="after")
    def _one_outcome(self) -> Self:
        _at_most_one(self, ("returns", "error", "fault"))
        return self


class ToolScript(ToolResult):
    effect: Effect | None = None
    calls: Annotated[list[ToolResult], Field(min_length=1)] | None = None

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if self.calls and (beside := sorted(self.model_fields_set - {"effect", "calls"})):
            raise Misfit("goes in an entry of `calls`", beside[0].rstrip("_"))
        return self


class ToolUse(Model):
    call: Words
    with_: Json = Field(default={}, alias="with")


class ModelReply(Scripted):
    when: Words | None = None
    say: Text | None = None
    call: Words | None = None
    with_: Json = Field(default={}, alias="with")
    calls: list[ToolUse] = []
    output: Json | None = None
    stop: Literal["max_tokens", "pause_turn", "refusal"] | None = None
    tokens: Annotated[Whole, Field(ge=0, le=10**9)] = 0

    @model_validator(mode="after")
    def _one_outcome(self) -> Self:
        _at_most_one(self, ("say", "error", "fault"))
        if not _at_most_one(self, ("call", "calls", "output", "error", "fault", "stop")) and self.say is None:
            raise ValueError("says nothing; give it one of say, call, calls, output, error, fault, stop")
        if self.with_ and not self.call:
            raise Misfit("goes only with `call`", "with")
        return self


class Expectation(Model):
    status: Status | None = None
    reason: Literal[_REASONS] | None = None  # type: ignore[valid-type]
    phases: Annotated[list[Name], Listed] | None = None
    posts: Annotated[list[Words], Listed] | None = None
    writes: Annotated[list[Annotated[ToolUse, BeforeValidator(short_for("call"))]], Listed] | None = None
    output: Any = None
    error: Words | None = None

    @model_validator(mode="after")
    def _checks_something(self) -> Self:
        if "output" not in self.model_fields_set and all(value is None for _, value in self):
            raise ValueError(f"checks nothing; give it one of {', '.join(type(self).model_fields)}")
        return self


STARTS = ("mention", "fire", "run")
_ACTIONS = (*STARTS, "reply", "click", "send", "api", "wait", "expect")
_GOES_WITH = {
    "by": ("mention", "reply", "click"),
    "channel": ("mention", "run"),
    "input": ("fire", "run"),
    "message": ("run",),
    "addressed": ("reply",),
    "thread": ("reply", "click", "send", "api", "expect"),
    **dict.fromkeys(("reason", "form", "card"), ("click",)),
    "refused": ("click", "fire", "run", "send", "api"),
}


class Cue(Model):
    """One of a scenario's steps."""

    mention: Text | None = None
    fire: Name | None = None
    run: Callee | None = None
    reply: Words | None = None
    click: Words | None = None
    send: Words | None = None
    api: Literal["cancel", "resume"] | None = None
    wait: Duration | None = None
    expect: Annotated[Expectation, BeforeValidator(short_for("status"))] | None = None

    by: Someone = AUTHOR
    channel: Channel | None = None
    input: Json = {}
    message: Text = ""
    addressed: bool = True
    thread: Count | None = None
    reason: Text = ""
    form: Json | None = None
    card: Words | None = None
    refused: Words | None = None
    after: Seconds | None = None

    @property
    def action(self) -> str:
        return next(action for action in _ACTIONS if getattr(self, action) is not None)

    @model_validator(mode="after")
    def _one_action(self) -> Self:
        if not (given := _at_most_one(self, _ACTIONS)) or getattr(self, given[0]) is None:
            raise ValueError(f"does nothing; give it one of {', '.join(_ACTIONS)}")
        for key, actions in _GOES_WITH.items():
            if key in self.model_fields_set and self.action not in actions:
                raise Misfit(f"goes only with {' or '.join(f'`{action}`' for action in actions)}", key)
        return self


class Scenario(Model):
    description: Text = ""
    like: Name | None = None
    people: dict[UserId, Annotated[Member, BeforeValidator(_groups)]] = {}
    tools: dict[str, ToolScript] = {}
    model: Annotated[list[Annotated[ModelReply, BeforeValidator(short_for("say"))]], Listed] = []
    steps: Annotated[list[Cue], Field(min_length=1)]
