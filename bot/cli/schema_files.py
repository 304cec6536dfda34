"""JSON Schemas of the config files as people write them, with their shorthand. `check` is the stricter judge."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

from runtime.config.agents import Agent, Function
from runtime.config.settings import Settings
from runtime.config.triggers import Trigger
from runtime.fields import TYPES
from runtime.ports import Json
from runtime.scenarios.format import Scenario

KINDS: dict[str, type[BaseModel]] = {
    "settings": Settings,
    "agent": Agent,
    "function": Function,
    "trigger": Trigger,
    "scenario": Scenario,
}

_TEXT: Json = {"type": "string"}
_VARIABLE: Json = {"type": "string", "pattern": r"^\$[A-Za-z_]\w*$"}
_SHORTHAND: dict[str, Json | None] = {
    # By the name of the function that reads it. Any other takes a lone value for a list or a mapping.
    "_number": None,
    "_nest": None,
    "_move_request_keys": None,
    "_seconds": _TEXT,
    "_arguments": None,
    "_long_form": {"const": "always"},
    "_groups": {"type": ["string", "array"], "items": _TEXT},
    "_schema": {"enum": list(TYPES)},
}
_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum"}


class _AsWritten(GenerateJsonSchema):
    def function_before_schema(self, schema: Any) -> Json:
        long_form = super().function_before_schema(schema)
        name = schema["function"]["function"].__name__
        short = _SHORTHAND.get(name, {"type": ["string", "integer", "boolean"]})
        if name == "_routes":
            routes = {"anyOf": [long_form["items"], _TEXT]}
            return {"anyOf": [routes, {"type": "array", "items": routes}]}
        return {"anyOf": [long_form, short]} if short else long_form

    def bool_schema(self, schema: Any) -> Json:
        return {"enum": [True, False, "yes", "no", "on", "off"]}

    def default_schema(self, schema: Any) -> Json:
        # A model's default lists every key, which an editor would paste in.
        plain = isinstance(schema.get("default"), str | int | float)
        return super().default_schema(schema) if plain else self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def json_schema(kind: str) -> Json:
    schema: Json = _standard(KINDS[kind].model_json_schema(schema_generator=_AsWritten))
    models = schema["$defs"]
    keys = {name: model.get("properties", {}) for name, model in models.items()}
    if kind == "agent":
        keys["AgentLimits"] |= keys["LoweredTurn"] | keys["SpendLimits"]
    for step in keys.keys() & {"Step", "Phase"}:
        keys[step] |= {key: keys["HttpRequest"][key] for key in ("effect", "allow_insecure_http")}
    if kind == "settings":
        for each in keys.values():
            each |= {key: {"anyOf": [value, _VARIABLE]} for key, value in each.items()}
    return {"$schema": _AsWritten.schema_dialect, **schema}


def _standard(schema: Any) -> Any:
    """pydantic leaves a bound that follows a validator under its own name."""
    if isinstance(schema, dict):
        return {_BOUNDS.get(key, key): _standard(inner) for key, inner in schema.items()}
    return [_standard(inner) for inner in schema] if isinstance(schema, list) else schema
