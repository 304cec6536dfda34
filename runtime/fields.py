"""The fields of an `input`, `output` or `form`, and checking values against JSON Schema."""

import json
from copy import deepcopy
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice
from typing import Annotated, Any

from jsonschema import Draft202012Validator, FormatChecker, SchemaError, ValidationError
from jsonschema.protocols import Validator
from jsonschema.validators import validator_for
from pydantic import BeforeValidator
from referencing import Registry
from referencing.exceptions import Unresolvable

from runtime.ports import Json

TYPES = ("string", "number", "integer", "boolean", "array", "object", "null")

_KEYWORDS = {
    *Draft202012Validator.VALIDATORS,
    *("title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly", "definitions"),
    *("then", "else", "minContains", "maxContains", "contentEncoding", "contentMediaType", "contentSchema"),
}
_MOST_PROBLEMS = 20
_LONGEST_VALUE = 80
# The formats that need no optional package, so that a value gets the same verdict on every machine.
_FORMATS = FormatChecker(["date", "email", "ipv4", "ipv6", "uuid"])


class Invalid(ValueError):
    def __init__(self, problems: dict[str, str]) -> None:
        super().__init__(problems)
        self.problems = problems
        """By top-level field. What is wrong with the value as a whole is under the empty name."""

    def __str__(self) -> str:
        return "; ".join(f"{field}: {cause}" if field else cause for field, cause in self.problems.items())


def _schema(given: Any) -> Json:
    if isinstance(given, dict):
        _validator(json.dumps(given))
        # JSON Schema ignores a keyword that it does not know, so a misspelt bound would let anything through.
        for key in given:
            if key not in _KEYWORDS and not key.startswith(("x-", "$")):
                hint = "".join(f"; did you mean `{near}`?" for near in get_close_matches(key, _KEYWORDS, n=1))
                raise ValueError(f"`{key}` is not a JSON Schema keyword{hint}")
        return given
    if given not in TYPES:
        raise ValueError(f"`{given}` is not a type; write a JSON Schema or one of {', '.join(TYPES)}")
    return {"type": given}


Fields = dict[str, Annotated[Json, BeforeValidator(_schema)]]


def object_schema(fields: Fields) -> Json:
    return {
        "type": "object",
        "properties": {name: _rebase(schema, name) for name, schema in fields.items()},
        "required": [name for name, schema in fields.items() if "default" not in schema],
    }


def conform(fields: Fields, value: Any) -> Json:
    """`value` with its defaults filled in; other keys pass through. Raises Invalid."""
    # A default is the author's own and goes unchecked, so `default: null` makes any field optional.
    if isinstance(value, dict):
        value = {k: v for k, v in value.items() if v is not None or fields.get(k, {}).get("default", ...) is not None}
    check(object_schema(fields), value)
    return {**value, **{name: deepcopy(schema["default"]) for name, schema in fields.items() if name not in value}}


def check(schema: Json, value: Any) -> None:
    """Raises Invalid, also when the fault is the schema's."""
    problems: dict[str, str] = {}
    try:
        for error in islice(_validator(json.dumps(schema)).iter_errors(value), _MOST_PROBLEMS):
            problems = problems | _causes(error) | problems
    except Unresolvable as error:
        raise Invalid({"": f"the schema refers to `{error.ref}`, which is not part of it"}) from None
    except RecursionError:
        raise Invalid({"": "the value or its schema is nested too deeply"}) from None
    if problems:
        raise Invalid(problems)


@lru_cache(maxsize=1024)
def _validator(text: str) -> Validator:
    schema = json.loads(text)
    names_dialect = isinstance(schema, dict) and isinstance(schema.get("$schema"), str)
    dialect = validator_for(schema, Draft202012Validator) if names_dialect else Draft202012Validator
    try:
        dialect.check_schema(schema)
    except SchemaError as error:
        at = ".".join(map(str, error.path))
        raise Invalid({"": f"invalid JSON Schema{f' at `{at}`' if at else ''}: {_brief(error)}"}) from None
    # An empty registry fetches nothing.
    return dialect(schema, registry=Registry(), format_checker=_FORMATS)


def _rebase(schema: Any, field: str) -> Any:
    """A field's schema points into itself, and must still do so as one property of an object."""
    if isinstance(schema, list):
        return [_rebase(inner, field) for inner in schema]
    if not isinstance(schema, dict) or "$id" in schema:
        return schema
    moved = {key: _rebase(inner, field) for key, inner in schema.items()}
    if isinstance(ref := schema.get("$ref"), str) and (ref == "#" or ref.startswith("#/")):
        moved["$ref"] = f"#/properties/{field}{ref[1:]}"
    return moved


def _causes(error: ValidationError) -> dict[str, str]:
    wanted, given = error.validator_value, error.instance
    if error.validator == "required" and not error.path and isinstance(wanted, list) and isinstance(given, dict):
        return {name: "is required" for name in wanted if name not in given}
    field, *inside = [str(part) for part in error.path] or [""]
    return {field: _brief(error) + (f" (at {'.'.join([field, *inside])})" if inside else "")}


def _brief(error: ValidationError | SchemaError) -> str:
    shown = repr(error.instance)
    return error.message.replace(shown, shown[:_LONGEST_VALUE] + "…") if len(shown) > _LONGEST_VALUE else error.message
