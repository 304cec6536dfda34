"""Modals and App Home, and the checks that Slack's own client makes before it submits a form."""

import re
import secrets
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from bot.playground import reading
from bot.playground.refusal import Json
from bot.playground.workspace import APP, BOT_ID, TEAM


@dataclass(eq=False)
class View:
    """Live, as a message is."""

    user: str
    body: Json
    id: str = field(default_factory=lambda: "V" + secrets.token_hex(5).upper())
    hash: str = field(default_factory=lambda: secrets.token_hex(8))

    @property
    def blocks(self) -> list[Json]:
        return list(self.body["blocks"])

    @property
    def title(self) -> str:
        return reading.plain(self.body.get("title", ""))

    @property
    def plain(self) -> str:
        return reading.plain([self.title, *self.blocks])

    @property
    def buttons(self) -> list[str]:
        return [reading.plain(button) for _, button in reading.buttons(self.blocks)]

    @property
    def input_blocks(self) -> list[Json]:
        return [block for block in self.blocks if block["type"] == "input"]

    @property
    def labels(self) -> dict[str, str]:
        """Each input's label, by block id."""
        return {block["block_id"]: reading.plain(block["label"]) for block in self.input_blocks}

    @property
    def inputs(self) -> dict[str, str | list[str] | None]:
        """What each input holds at first, by label: text, an option's label, or a list of those for checkboxes."""
        return {reading.plain(block["label"]): _initial(block["element"]) for block in self.input_blocks}

    def snapshot(self) -> "View":
        return deepcopy(self)

    def rewrite(self, body: Json) -> None:
        self.body, self.hash = body, secrets.token_hex(8)

    def wire(self, values: Json | None = None) -> Json:
        return {
            "callback_id": "",
            "private_metadata": "",
            **self.body,
            "id": self.id,
            "hash": self.hash,
            "team_id": TEAM,
            "app_id": APP,
            "bot_id": BOT_ID,
            "state": {"values": values or {}},
        }

    def fill(self, entered: Mapping[str, Any]) -> tuple[Json, dict[str, str]]:
        """`state.values` and the errors, for what was entered. All three are keyed by block id."""
        values: Json = {}
        errors: dict[str, str] = {}
        for block in self.input_blocks:
            id, element = block["block_id"], block["element"]
            key, value = _state(element, entered[id]) if id in entered else _initial_state(element)
            values[id] = {element["action_id"]: {"type": element["type"], key: value}}
            if not value and not block.get("optional"):
                errors[id] = "Please complete this required field."
            elif isinstance(value, str) and (problem := _problem(element, value)):
                errors[id] = problem
        return values, errors


def _initial_state(element: Json) -> tuple[str, Any]:
    if element["type"] == "checkboxes":
        return "selected_options", element.get("initial_options", [])
    if "options" in element:
        return "selected_option", element.get("initial_option")
    return "value", element.get("initial_value") or None


def _initial(element: Json) -> str | list[str] | None:
    _, value = _initial_state(element)
    if isinstance(value, list):
        return [reading.plain(option) for option in value]
    return None if value is None else reading.plain(value)


def _state(element: Json, entered: Any) -> tuple[str, Any]:
    key, _ = _initial_state(element)
    if key == "selected_options":
        if isinstance(entered, bool):
            return key, element["options"] if entered else []
        return key, [_option(element, name) for name in ([entered] if isinstance(entered, str) else entered or [])]
    if entered is None or entered == "":
        return key, None
    return key, _option(element, entered) if key == "selected_option" else str(entered)


def _option(element: Json, name: str | Json) -> Json:
    """By its label, else its value. `{"value": ...}` names it by value alone, since a label can equal a value."""
    options: list[Json] = element["options"]
    by_value = {option["value"]: option for option in options}
    by_label = {reading.plain(option): option for option in options}
    found = by_value.get(name["value"]) if isinstance(name, dict) else by_label.get(name) or by_value.get(name)
    if found is None:
        raise LookupError(f"There is no option {name!r}, only {list(by_label)}.")
    return found


def _problem(element: Json, value: str) -> str | None:
    if element["type"] == "plain_text_input":
        shortest, longest = element.get("min_length", 0), element.get("max_length", 3000)
        return None if shortest <= len(value) <= longest else f"Enter {shortest} to {longest} characters."
    if not re.fullmatch(r"-?[0-9]*\.?[0-9]+", value):
        return "Enter a number."
    if "." in value and not element["is_decimal_allowed"]:
        return "Enter a whole number."
    if Decimal(value) < Decimal(element.get("min_value", value)):
        return f"Enter {element['min_value']} or more."
    if Decimal(value) > Decimal(element.get("max_value", value)):
        return f"Enter {element['max_value']} or less."
    return None
