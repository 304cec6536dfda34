"""What a person is asked: a question's options, and the approval of a call that a model chose."""

# pydantic copies a default for each instance.
# ruff: noqa: RUF012

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from runtime.config.values import (
    DAY,
    MINUTE,
    AskIn,
    Count,
    Duration,
    Misfit,
    Model,
    Name,
    People,
    Who,
    Words,
    short_for,
    spell,
)
from runtime.fields import Fields
from runtime.templates import is_template

ANSWER_KEYS = ("choice", "by", "voters", "reason", "timed_out")
SHORTEST_QUESTION = 5 * MINUTE
LONGEST_LABEL = 75


class Route(Model):
    when: Words | None = None
    to: Name


def _routes(given: Any) -> Any:
    return [short_for("to")(route) for route in (given if isinstance(given, list) else [given])]


def _one_always_fits(routes: list[Route]) -> list[Route]:
    for index, route in enumerate(routes[:-1]):
        if route.when is None:
            raise Misfit("only the last route can go without `when`: those after this one are never taken", index)
    if routes and routes[-1].when is not None:
        raise Misfit("the last route must have no `when`, so that one always fits", len(routes) - 1)
    return routes


Routes = Annotated[list[Route], BeforeValidator(_routes), AfterValidator(_one_always_fits)]


def check_timing(timeout: float, remind: float | None) -> None:
    if timeout < SHORTEST_QUESTION:
        raise Misfit(f"people need at least 5 minutes to answer, and this is {spell(timeout)}", "timeout")
    if remind is not None and remind >= timeout:
        raise Misfit(f"must be shorter than the timeout of {spell(timeout)}", "remind")


def check_quorum(quorum: int, who: list[str] | None, *where: str) -> None:
    if who and quorum > len(set(who)) and not any(_may_be_many(entry) for entry in who):
        raise Misfit(f"needs {quorum} different people, and `who` names {len(set(who))}", *where, "quorum")


def _may_be_many(entry: str) -> bool:
    return entry == "anyone" or entry.startswith(("S", "@")) or is_template(entry)


class Option(Model):
    to: Routes
    style: Literal["primary", "danger"] | None = None
    reason: bool = False
    quorum: Count = 1
    require: People = []
    form: Fields = {}

    @model_validator(mode="after")
    def _form_leaves_the_answer_alone(self) -> Self:
        for name in self.form:
            if name in ANSWER_KEYS:
                raise Misfit(f"a form field cannot be named {', '.join(ANSWER_KEYS)}", "form", name)
        return self


def _fit_for_buttons(options: dict[str, Option]) -> dict[str, Option]:
    seen: dict[str, str] = {}
    for label in options:
        if not label.strip() or len(label) > LONGEST_LABEL:
            raise Misfit(f"a label has 1 to {LONGEST_LABEL} characters", label)
        if (first := seen.setdefault(label.strip().casefold(), label)) != label:
            raise Misfit(f"a typed reply could not tell this label from `{first}`", label)
    return options


Options = Annotated[
    dict[str, Annotated[Option, BeforeValidator(short_for("to"))]],
    Field(min_length=1, max_length=20),
    AfterValidator(_fit_for_buttons),
]


class Approval(Model):
    who: Who | None = None
    timeout: Duration = DAY
    quorum: Count = 1
    require: People = []
    exclude: People = []
    channel: AskIn | None = None
    remind: Duration | None = None

    @model_validator(mode="after")
    def _answerable(self) -> Self:
        check_timing(self.timeout, self.remind)
        check_quorum(self.quorum, self.who)
        return self
