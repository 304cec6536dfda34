"""A function's step, and a script's phase, which is a step that can also involve people and choose what follows."""

# pydantic copies a default for each instance.
# ruff: noqa: RUF012

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from runtime.config.http import HttpRequest, reveal
from runtime.config.questions import Approval, Option, Options, Route, Routes, check_quorum, check_timing
from runtime.config.settings import ModelOptions
from runtime.config.values import (
    AskIn,
    Count,
    Duration,
    Listed,
    Misfit,
    Model,
    Name,
    People,
    SmallCount,
    Target,
    Where,
    Who,
    Words,
    short_for,
)
from runtime.fields import Fields
from runtime.templates import is_template

__all__ = [
    "Approval",
    "Choice",
    "HttpRequest",
    "Kind",
    "ModelChoice",
    "Option",
    "Phase",
    "Route",
    "Step",
    "StepRetry",
    "ToolEntry",
    "Tools",
    "reveal",
]

Kind = Literal["prompt", "call", "http", "ask", "say", "set", "wait", "fail", "start", "none"]
RetryOn = Literal["rate_limit", "server_error", "timeout", "network"]

_REPEATABLE = ("prompt", "call", "http", "start", "set")
_GOES_WITH: dict[str, tuple[str, ...]] = {
    "with_": ("call", "start"),
    "for_each": _REPEATABLE,
    "max_items": _REPEATABLE,
    "retry": ("prompt", "call", "http"),
    "timeout": ("prompt", "call", "http", "ask"),
    "resume_from": ("call", "http"),
    **dict.fromkeys(("tools", "model", "output", "max_iterations"), ("prompt",)),
    **dict.fromkeys(("who", "exclude", "options", "on_timeout", "on_message", "resume", "channel", "remind"), ("ask",)),
}


class ModelChoice(Model):
    profile: Name | None = None
    """None, on a step, is its agent's or function's."""
    options: dict[str, Any] = {}

    @field_validator("options")
    @classmethod
    def _as_on_a_profile(cls, options: dict[str, Any]) -> dict[str, Any]:
        return ModelOptions.model_validate(options).model_dump(exclude_unset=True)


Choice = Annotated[ModelChoice, BeforeValidator(short_for("profile"))]


class ToolEntry(Model):
    tool: Target
    approval: Approval | Literal["never"] | None = None
    """None leaves it to the tool's effect."""

    @field_validator("approval", mode="before")
    @classmethod
    def _long_form(cls, given: Any) -> Any:
        if given is None or given == "never":
            return given
        if given != "always" and not isinstance(given, dict | Approval):
            raise ValueError("must be never, always, or a mapping such as {who: [...], timeout: 4h}")
        # Validated here so that a mistake is reported once, and not for each member of the union.
        return Approval.model_validate({} if given == "always" else given)


def _listed_once(tools: list[ToolEntry]) -> list[ToolEntry]:
    seen = set()
    for index, entry in enumerate(tools):
        if entry.tool in seen:
            raise Misfit(f"`{entry.tool}` is listed twice", index)
        seen.add(entry.tool)
    return tools


Tools = Annotated[list[Annotated[ToolEntry, BeforeValidator(short_for("tool"))]], Listed, AfterValidator(_listed_once)]


class StepRetry(Model):
    attempts: Annotated[Count, Field(le=10)]
    on: Annotated[list[RetryOn], Listed] = ["rate_limit", "server_error", "timeout", "network"]


class Step(Model):
    actions: ClassVar[dict[str, Kind]] = {
        "prompt": "prompt",
        "call": "call",
        "http": "http",
        "set_": "set",
        "fail": "fail",
    }

    prompt: Words | None = None
    call: Target | None = None
    http: HttpRequest | None = None
    set_: dict[str, Any] | None = Field(default=None, alias="set")
    fail: Words | None = None

    with_: dict[str, Any] | str = Field(default={}, alias="with")
    """Arguments, or one template that gives them all."""
    tools: Tools = []
    model: Choice | None = None
    output: Fields | None = None
    max_iterations: SmallCount = 4
    when: Words | None = None
    for_each: Any = None
    """A list, or a template that gives one."""
    max_items: Count | None = None
    retry: Annotated[StepRetry, BeforeValidator(short_for("attempts"))] | None = None
    timeout: Duration | None = None

    @cached_property
    def kind(self) -> Kind:
        return next(iter(self._actions_given()), "none")

    def _actions_given(self) -> list[Kind]:
        return [kind for field, kind in self.actions.items() if getattr(self, field) is not None]

    def _acts_without_action(self) -> bool:
        return False

    @model_validator(mode="before")
    @classmethod
    def _move_request_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(given.get("http"), dict):
            return given
        step = dict(given)
        moved = {k: step.pop(k) for k in ("effect", "allow_insecure_http") if k in step and k not in step["http"]}
        return step | {"http": step["http"] | moved}

    @field_validator("with_", mode="before")
    @classmethod
    def _arguments(cls, given: Any) -> Any:
        return _container_or_template(given, dict, "a mapping")

    @field_validator("for_each")
    @classmethod
    def _items(cls, given: Any) -> Any:
        return _container_or_template(given, list, "a list")

    @model_validator(mode="after")
    def _one_action(self) -> Self:
        given = self._actions_given()
        if len(given) > 1:
            raise Misfit(f"has both `{given[0]}` and `{given[1]}`; give each its own phase or step", given[1])
        if not given and not self._acts_without_action():
            raise ValueError(f"does nothing; give it one of {', '.join(self.actions.values())}")
        for field, kinds in _GOES_WITH.items():
            if field in self.model_fields_set and self.kind not in kinds:
                raise Misfit(f"goes only with {_either(kinds)}", field.rstrip("_"))
        if self.max_items is not None and self.for_each is None:
            raise Misfit("goes only with `for_each`", "max_items")
        if self.retry and self.call and self.call.startswith(("function.", "agent.")):
            raise Misfit(f"would repeat the writes of {self.call}; put `retry` on its own steps or phases", "retry")
        return self


class Phase(Step):
    actions: ClassVar[dict[str, Kind]] = Step.actions | {"ask": "ask", "say": "say", "wait": "wait", "start": "start"}

    ask: Words | None = None
    say: Words | None = None
    wait: Duration | None = None
    start: Name | None = None

    next: Routes = []
    on_error: Name | None = None
    resume_from: Name | None = None
    lock: Words | None = None
    finally_: Name | None = Field(default=None, alias="finally")
    result: Any = None

    options: Options = {}
    who: Who | None = None
    exclude: People = []
    on_timeout: Name | None = None
    on_message: Name | None = None
    resume: Literal["at_once", "next_message"] = "at_once"
    channel: AskIn | None = None
    remind: Duration | None = None

    @property
    def has_result(self) -> bool:
        return "result" in self.model_fields_set

    def routes(self) -> Iterator[tuple[Where, Route]]:
        yield from ((("next", index), route) for index, route in enumerate(self.next))
        for label, option in self.options.items():
            yield from ((("options", label, "to", index), route) for index, route in enumerate(option.to))

    def exits(self) -> Iterator[tuple[Where, str]]:
        """Every phase that this one names, and where it does."""
        yield from (((*where, "to"), route.to) for where, route in self.routes())
        for field in ("on_error", "on_timeout", "on_message", "resume_from", "finally_"):
            if (name := getattr(self, field)) is not None:
                yield (field.rstrip("_"),), name

    def _acts_without_action(self) -> bool:
        return bool(self.has_result or self.lock or self.next or self.finally_)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.next and self.kind in ("ask", "fail"):
            why = "its options say what follows" if self.kind == "ask" else "it ends the run"
            raise Misfit(f"does not go with `{self.kind}`: {why}", "next")
        if "max_iterations" in self.model_fields_set and self.for_each is None:
            raise Misfit("a phase is bounded by its turn; lower the agent's `limits.rounds` instead", "max_iterations")
        if self.kind == "ask":
            missing = [f"`{key}`" for key in ("options", "timeout", "on_timeout") if not getattr(self, key)]
            if missing or self.timeout is None:
                raise ValueError(f"a question needs {' and '.join(missing)}")
            check_timing(self.timeout, self.remind)
            for label, option in self.options.items():
                check_quorum(option.quorum, self.who, "options", label)
        return self


def _container_or_template(given: Any, container: type, name: str) -> Any:
    if isinstance(given, container) or (isinstance(given, str) and is_template(given)):
        return given
    raise ValueError(f"must be {name}, or a template in {{{{ }}}} that gives one")


def _either(keys: Iterable[str]) -> str:
    return " or ".join(f"`{key}`" for key in keys)
