"""Turning a document into its model, with pydantic's complaints put in an author's words."""

from collections.abc import Collection
from copy import deepcopy
from typing import Annotated, Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from runtime.config.document import Document
from runtime.config.limits import AgentLimits, LoweredTurn, SpendLimits
from runtime.config.steps import Phase, Step
from runtime.config.values import Misfit, Where, suggest

M = TypeVar("M", bound=BaseModel)

_MOST_PASSES = 8
_CAUSES = {
    "model_type": "must be a mapping of keys and values",
    "dict_type": "must be a mapping of keys and values",
    "list_type": "must be a list",
    "string_type": "must be text; put quotes around it",
    "too_short": "must not be empty",
    "too_long": "takes at most {max_length} entries",
    "greater_than": "must be above {gt:,.10g}",
    "greater_than_equal": "must be at least {ge:,.10g}",
    "less_than_equal": "must be at most {le:,.10g}",
    "literal_error": "must be {expected}",
    "value_error": "{error}",
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "must be a whole number, such as 1000"),
    **dict.fromkeys(("float_type", "float_parsing", "finite_number"), "must be a number, such as 12.5"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "must be true or false"),
}


def validate(model: type[M], document: Document, excused: Collection[Where] = ()) -> M | None:
    """Reports each mistake, but for values at `excused`.

    Gives the model of what is left without the mistakes, so that the checks between files can report theirs too.
    """
    data = deepcopy(document.data)
    blank = {problem.line for problem in document.problems}
    dropped: set[str] = set()
    reported = False
    for _ in range(_MOST_PASSES):
        try:
            return model.model_validate(data)
        except ValidationError as failure:
            errors = [(_where(error), error) for error in failure.errors()]
        # Once a mistake has been dropped, a later complaint may be only about the gap that it left.
        for where, error in () if reported else errors:
            at, cause = document.locate(where), _cause(model, error)
            if at in excused or any(f"`{key}" in cause for key in dropped):
                continue
            reported = True
            if error["input"] is not None or document.lines.get(at) not in blank:
                document.error(where, cause)
        # From the end, so that the positions in a list stay true.
        places = sorted({document.locate(where) for where, _ in errors}, key=_in_order, reverse=True)
        if () in places:
            break
        for place in places:
            _drop(data, place)
            dropped.add(str(place[-1]))
    if not document.problems:
        document.error((), "cannot be checked until its variables are set")
    return None


def _in_order(where: Where) -> list[str]:
    return [f"{key:>9}" for key in where]


def _drop(tree: Any, where: Where) -> None:
    try:
        for key in where[:-1]:
            tree = tree[key]
        del tree[where[-1]]
    except (LookupError, TypeError):
        # It went with something that held it.
        return


def _where(error: ErrorDetails) -> Where:
    cause = error.get("ctx", {}).get("error")
    return (*error["loc"], *(cause.where if isinstance(cause, Misfit) else ()))


def _cause(model: type[BaseModel], error: ErrorDetails) -> str:
    if error["type"] == "missing":
        return f"needs `{error['loc'][-1]}`"
    if error["type"] == "extra_forbidden":
        key, owner = str(error["loc"][-1]), _model_at(model, error["loc"][:-1])
        if owner is Step and key in _keys(Phase):
            return "goes only in an agent's script, not in a function"
        return f"unknown key{suggest(key, _keys(owner) if owner else ())}"
    wording = _CAUSES.get(error["type"])
    return wording.format(**error.get("ctx", {})) if wording else error["msg"]


def _keys(model: type[BaseModel]) -> list[str]:
    models = (model, LoweredTurn, SpendLimits) if model is AgentLimits else (model,)
    return [field.alias or name for each in models for name, field in each.model_fields.items()]


def _model_at(annotation: Any, where: Where) -> type[BaseModel] | None:
    origin, members = get_origin(annotation), get_args(annotation)
    if origin is None and isinstance(annotation, type) and issubclass(annotation, BaseModel):
        if not where:
            return annotation
        fields = {field.alias or name: field.annotation for name, field in annotation.model_fields.items()}
        return _model_at(fields.get(str(where[0])), where[1:])
    if origin in (list, dict):
        return _model_at(members[-1], where[1:])
    return next(filter(None, (_model_at(m, where) for m in members[: 1 if origin is Annotated else None])), None)
