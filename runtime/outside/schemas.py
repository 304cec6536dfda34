"""Tool schemas as model APIs accept them. One that is refused would fail every request of its agent.

The result only ever allows more than the original, and the tool's server still checks its arguments.
The same input gives the same output, key order included, because thinking blocks are bound to the tools.
"""

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from pydantic_core import to_json

from runtime.ports import Json

ONE_SCHEMA = {
    *("items", "additionalProperties", "propertyNames", "contains", "not", "if", "then", "else"),
    *("unevaluatedItems", "unevaluatedProperties"),
}
SCHEMA_LISTS = {"allOf", "anyOf", "oneOf", "prefixItems"}
SCHEMA_MAPS = {"properties", "patternProperties", "dependentSchemas", "$defs"}
PLAIN = {
    *("type", "enum", "const", "title", "description", "default", "examples", "deprecated", "$ref"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "pattern", "format", "contentEncoding", "contentMediaType"),
    *("minItems", "maxItems", "uniqueItems", "minContains", "maxContains"),
    *("required", "dependentRequired", "minProperties", "maxProperties"),
}
PROPERTY_NAME = re.compile(r"[a-zA-Z0-9_.-]{1,64}")


def acceptable_tools(tools: Sequence[Json]) -> list[Json]:
    """The list is shared between callers, and must not be changed."""
    return _acceptable_tools(to_json(tools))


@lru_cache(maxsize=256)
def _acceptable_tools(encoded: bytes) -> list[Json]:
    return [tool | {"input_schema": acceptable_schema(tool["input_schema"])} for tool in json.loads(encoded)]


def acceptable_schema(schema: Json) -> Json:
    cleaned = _clean(schema)
    root: Json = _flatten(cleaned, cleaned.get("$defs", {}), frozenset()) | {"type": "object"}
    properties = root.setdefault("properties", {})
    odd = {name: properties.pop(name) for name in list(properties) if not PROPERTY_NAME.fullmatch(name)}
    if odd:
        # The API refuses these names in `properties`, but a model can still send them.
        root["description"] = f"{root.get('description', '')} Also takes these properties: {json.dumps(odd)}".strip()
        root.pop("additionalProperties", None)
    return root


def _clean(schema: Any) -> Json:
    if not isinstance(schema, dict):
        return {}
    cleaned: Json = {}
    for keyword, value in _modernise(schema).items():
        if keyword in ONE_SCHEMA:
            cleaned[keyword] = value if isinstance(value, bool) else _clean(value)
        elif keyword in SCHEMA_LISTS and isinstance(value, list) and value:
            cleaned[keyword] = [_clean(inner) for inner in value]
        elif keyword in SCHEMA_MAPS and isinstance(value, dict):
            cleaned[keyword] = {name: _clean(inner) for name, inner in value.items()}
        elif keyword in PLAIN and _valid(keyword, value):
            cleaned[keyword] = value
    # OpenAI refuses an array that does not say what it holds.
    if "array" in cleaned.get("type", ()):
        cleaned.setdefault("items", {})
    return cleaned


def _valid(keyword: str, value: Any) -> bool:
    if keyword in ("title", "description"):
        return isinstance(value, str)
    return _valid_schema(json.dumps({keyword: value}))


@lru_cache(maxsize=1024)
def _valid_schema(encoded: str) -> bool:
    try:
        Draft202012Validator.check_schema(json.loads(encoded))
    except SchemaError:
        return False
    return True


def _modernise(schema: Json) -> Json:
    """Says in draft 2020-12 what older drafts and OpenAPI say in their own ways."""
    modern = {"$defs" if keyword == "definitions" else keyword: value for keyword, value in schema.items()}
    if isinstance(reference := modern.get("$ref"), str):
        modern["$ref"] = reference.replace("/definitions/", "/$defs/")
        if not re.match(r"#(/|$)", reference):
            del modern["$ref"]
    if isinstance(modern.get("items"), list):
        modern["prefixItems"] = modern.pop("items")
        if "additionalItems" in modern:
            modern["items"] = modern["additionalItems"]
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if modern.get(exclusive) is True and bound in modern:
            modern[exclusive] = modern.pop(bound)
    if modern.get("nullable") is True and isinstance(modern.get("type"), str):
        modern["type"] = [modern["type"], "null"]
    return modern


def _flatten(schema: Json, definitions: Json, followed: frozenset[str]) -> Json:
    """One object with the properties of every alternative, since a root may not combine schemas."""
    flat = {key: value for key, value in schema.items() if key not in ("$ref", "allOf", "anyOf", "oneOf")}
    name = schema.get("$ref", "").removeprefix("#/$defs/")
    groups = [[part] for part in schema.get("allOf", ())]
    groups += [schema[keyword] for keyword in ("anyOf", "oneOf") if keyword in schema]
    if name in definitions and name not in followed:
        groups.append([definitions[name]])
    if not groups:
        return flat

    forms = {key: [value] for key, value in flat.get("properties", {}).items()}
    required = list(flat.get("required", ()))
    for group in groups:
        parts = [_flatten(part, definitions, followed | {name}) for part in group]
        required += [key for key in parts[0].get("required", ()) if all(key in p.get("required", ()) for p in parts)]
        for part in parts:
            for key, value in part.get("properties", {}).items():
                if value not in forms.setdefault(key, []):
                    forms[key].append(value)
    flat["properties"] = {key: found[0] if len(found) == 1 else {"anyOf": found} for key, found in forms.items()}
    if required:
        flat["required"] = list(dict.fromkeys(required))
    return flat
