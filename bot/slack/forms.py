"""Modal inputs from a JSON Schema, and typed values from what people enter in them."""

import json
import re
from dataclasses import dataclass
from decimal import Decimal
from hashlib import sha256
from typing import Any

from bot.slack import richtext
from bot.slack.words import plain, short
from runtime.fields import Invalid, check
from runtime.ports import Json

MOST_FIELDS = 90
"""A modal holds 100 blocks, and the rest are the caller's."""
LONGEST_INPUT = 3000

_ACTION = "value"
_MOST_OPTIONS = 100
_LONGEST_OPTION = 75
_LONGEST_LABEL = 150
_LONGEST_HINT = 2000
_LONGEST_LINE = 80
_DEEPEST_REFERENCE = 10
_ABSENT: Any = object()
_KINDS = {str: "string", bool: "boolean", int: "number", float: "number"}
_PLACEHOLDERS = {"number": "A number", "integer": "A whole number", "date": "YYYY-MM-DD", "json": "JSON"}
_NUMBER = re.compile(r"[-+]?(?=\.?\d)(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d*)?(?:[eE][-+]?\d{1,3})?", re.ASCII)


@dataclass(frozen=True, slots=True)
class _Field:
    name: str
    schema: Json
    required: bool
    nullable: bool
    value: Any

    @property
    def block_id(self) -> str:
        # By name rather than position, since a store may reorder an object's keys.
        simple = re.fullmatch(r"[\w-]{1,60}", self.name)
        return f"field:{self.name if simple else sha256(json.dumps(self.name).encode()).hexdigest()}"

    @property
    def label(self) -> str:
        return str(self.schema.get("title") or "").strip() or self.name.strip() or json.dumps(self.name)

    @property
    def kind(self) -> str:
        match _types(self.schema) - {"null"}:
            case types if not types:
                return _KINDS.get(type(self.value), "json")
            case types if types == {"string"} and self.schema.get("format") == "date":
                return "date"
            case types if types == {"integer", "number"}:
                return "number"
            case types if len(types) == 1 and types <= {"string", "number", "integer", "boolean"}:
                return types.pop()
        return "json"

    @property
    def choices(self) -> list[Any]:
        listed = self.schema.get("enum")
        if isinstance(listed, list) and 0 < len(listed) <= _MOST_OPTIONS:
            return listed
        return [True, False] if self.kind == "boolean" else []

    @property
    def initial(self) -> str:
        """What the input holds at first: its text, or the position of its choice."""
        value = self.value
        if self.choices:
            same = (n for n, c in enumerate(self.choices) if c == value and _is_bool(c) == _is_bool(value))
            return str(next(same, ""))
        if value is _ABSENT or value is None:
            return ""
        if isinstance(value, str) and self.kind != "json":
            return value
        indented = json.dumps(value, ensure_ascii=False, indent=2)
        return indented if len(indented) <= LONGEST_INPUT else json.dumps(value, ensure_ascii=False)

    @property
    def editable(self) -> bool:
        return len(self.initial) <= LONGEST_INPUT


def inputs(schema: Json, values: Json) -> list[Json]:
    """A block for each field. One that Slack cannot hold is a note instead of an input."""
    fields = _fields(schema, values)
    labels = [field.label for field in fields[:MOST_FIELDS]]
    blocks = [
        _block(field, label if labels.count(label) == 1 else f"{label} ({field.name})")
        for field, label in zip(fields, labels, strict=False)
    ]
    if more := len(fields[MOST_FIELDS:]):
        blocks.append(richtext.paragraph(f"Fields that do not fit here, and stay as they are: {more}."))
    return blocks


def read(schema: Json, values: Json, state: Json) -> Json:
    """`values` as edited in `view.state.values`, checked against the schema. Raises Invalid."""
    edited, problems = dict(values), {}
    fields = _fields(schema, values)
    for field in fields:
        if (held := state.get(field.block_id, {}).get(_ACTION)) is None:
            continue
        entered = (held.get("selected_option") or held).get("value") or ""
        if _as_typed(entered) == _as_typed(field.initial):
            continue
        if entered.strip():
            try:
                edited[field.name] = _parse(field, entered)
            except ValueError as error:
                problems[field.name] = str(error)
        elif field.required and field.nullable:
            edited[field.name] = None
        else:
            edited.pop(field.name, None)
    # `default: null` makes a field optional whatever its type is.
    unset = {each.name for each in fields if not each.required and each.schema.get("default", _ABSENT) is None}
    try:
        check(schema, {name: value for name, value in edited.items() if value is not None or name not in unset})
    except Invalid as invalid:
        problems = invalid.problems | problems
    if problems:
        raise Invalid(problems)
    return edited


def errors(schema: Json, values: Json, problems: dict[str, str]) -> dict[str, str]:
    """Slack's `errors`, by block id. Empty if the form has no input to show them on."""
    ids = {field.name: field.block_id for field in _fields(schema, values)[:MOST_FIELDS] if field.editable}
    causes: dict[str, list[str]] = {}
    for name, cause in problems.items():
        if name in ids:
            causes.setdefault(ids[name], []).insert(0, f"This {cause}" if cause.startswith("is ") else cause)
        elif ids:
            causes.setdefault(next(iter(ids.values())), []).append(str(Invalid({name: cause})))
    return {id: short("; ".join(each), _LONGEST_HINT) for id, each in causes.items()}


def _fields(schema: Json, values: Json) -> list[_Field]:
    whole = _resolved(schema, schema)
    properties, required = whole.get("properties"), whole.get("required")
    properties = properties if isinstance(properties, dict) else {}
    required = [name for name in required if isinstance(name, str)] if isinstance(required, list) else []
    fields = []
    for name in dict.fromkeys([*properties, *required, *values]):
        own = _resolved(properties.get(name), schema)
        fields.append(_Field(name, own, name in required, "null" in _types(own), values.get(name, _ABSENT)))
    return fields


def _resolved(schema: Any, root: Json, depth: int = 0) -> Json:
    """Sees through a local `$ref`, a lone `allOf`, and a choice between one schema and null."""
    if not isinstance(schema, dict) or depth > _DEEPEST_REFERENCE:
        return {}
    match schema:
        case {"$ref": str(reference)} if reference.startswith("#/"):
            target: Any = root
            for key in reference.split("/")[1:]:
                target = target.get(key.replace("~1", "/").replace("~0", "~")) if isinstance(target, dict) else None
            return _resolved(target, root, depth + 1) | schema
        case {"allOf": [only]}:
            return _resolved(only, root, depth + 1) | schema
    match schema.get("anyOf") or schema.get("oneOf"):
        case [other, {"type": "null"}] | [{"type": "null"}, other]:
            inner = _resolved(other, root, depth + 1)
            return inner | schema | {"type": [*_types(inner), "null"]}
        case [_, _, *_]:
            # The value's own type must not narrow a union, and JSON text can hold any member.
            return {"type": "object"} | schema
    return schema


def _types(schema: Json) -> set[str]:
    given = schema.get("type")
    return {each for each in (given if isinstance(given, list) else [given]) if isinstance(each, str)}


def _is_bool(value: Any) -> bool:
    return isinstance(value, bool)


def _block(field: _Field, label: str) -> Json:
    if not field.editable:
        name = richtext.text(short(label, _LONGEST_LABEL), bold=True)
        return richtext.paragraph(name, " is too long to edit here, and stays as it is.")
    # Slack will not submit a blank required input, so a value that shows as blank could not be kept.
    blank = field.value is not _ABSENT and not field.initial.strip()
    block = {
        "type": "input",
        "block_id": field.block_id,
        "label": plain(label, _LONGEST_LABEL),
        "optional": not field.required or field.nullable or blank,
        "element": {"action_id": _ACTION, **(_select(field) if field.choices else _text_input(field))},
    }
    if hint := str(field.schema.get("description") or "").strip():
        block["hint"] = plain(hint, _LONGEST_HINT)
    return block


def _select(field: _Field) -> Json:
    options = [
        {"text": plain(_choice_label(choice), _LONGEST_OPTION), "value": str(position)}
        for position, choice in enumerate(field.choices)
    ]
    chosen = {"initial_option": options[int(field.initial)]} if field.initial else {}
    return {"type": "static_select", "options": options, **chosen}


def _choice_label(choice: Any) -> str:
    if _is_bool(choice):
        return "Yes" if choice else "No"
    return choice if isinstance(choice, str) and choice.strip() else json.dumps(choice, ensure_ascii=False)


def _text_input(field: _Field) -> Json:
    initial, room = field.initial, field.schema.get("maxLength")
    roomy = isinstance(room, int) and room > _LONGEST_LINE
    multiline = field.kind == "json" or roomy or len(initial) > _LONGEST_LINE or "\n" in initial or "\r" in initial
    element: Json = {"type": "plain_text_input", "multiline": multiline}
    if initial:
        element["initial_value"] = initial
    if placeholder := _PLACEHOLDERS.get(field.kind):
        element["placeholder"] = plain(placeholder, _LONGEST_LABEL)
    return element


def _as_typed(text: str) -> str:
    """A text box changes line endings by itself, and gives nothing for blanks."""
    return re.sub(r"\r\n?", "\n", text) if text.strip() else ""


def _parse(field: _Field, entered: str) -> Any:
    if field.choices:
        if entered not in map(str, range(len(field.choices))):
            raise ValueError("is not one of the choices")
        return field.choices[int(entered)]
    match field.kind:
        case "string":
            return entered
        case "date":
            return entered.strip()
        case "number" | "integer":
            return _number(entered.strip().replace("\u2212", "-"), whole=field.kind == "integer")
    try:
        return json.loads(entered, parse_float=_number, parse_constant=_number)
    except json.JSONDecodeError as error:
        raise ValueError(f"is not valid JSON: {error}") from None
    except RecursionError:
        raise ValueError("is nested too deeply") from None


def _number(entered: str, whole: bool = False) -> int | float:
    if not _NUMBER.fullmatch(entered):
        raise ValueError("is not a number; write it as 1250.50 or 1,250.50")
    exact = Decimal(entered.replace(",", ""))
    if whole and exact != int(exact):
        raise ValueError("is not a whole number")
    if whole or exact.as_tuple().exponent == 0:
        return int(exact)
    if Decimal(repr(float(exact))) != exact:
        raise ValueError("is too large or too precise to keep exactly")
    return float(exact)
