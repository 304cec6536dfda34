"""Admits blocks as Slack does: refuses what is malformed or too large, and fills in what is left out."""

import secrets
from collections import Counter
from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Any

from pydantic import ValidationError

from bot.playground import block_kit, mrkdwn, reading
from bot.playground.refusal import Json, Refusal

MARKDOWN_LIMIT = 12_000
BLOCK_TEXT_LIMIT = 13_000
_CONTROLS = {"button", "plain_text_input", "number_input", "static_select", "radio_buttons", "checkboxes"}


def conform(shape: type[block_kit.Shape], value: Any, error: str) -> None:
    try:
        shape.model_validate(value)
    except ValidationError as invalid:
        problems = (f"{each['msg']} [at /{'/'.join(map(str, each['loc']))}]" for each in invalid.errors())
        raise Refusal(error, *problems) from None
    # A key that may be left out may still not be null.
    if nulls := [key for node in reading.walk(value) for key, field in node.items() if field is None]:
        raise Refusal(error, *(f"{key} must not be null" for key in nulls))


def _require_unique(name: str, ids: Iterable[str], error: str) -> None:
    for id, count in Counter(ids).items():
        if count > 1:
            raise Refusal(error, f'{name} "{id}" already exists')


def _complete(blocks: list[Json], mentions: Mapping[str, str], error: str) -> list[Json]:
    # The call log keeps the blocks as they were sent.
    blocks = deepcopy(blocks)
    _require_unique("block_id", (block.setdefault("block_id", secrets.token_hex(4)) for block in blocks), error)
    for block in blocks:
        actions = []
        for node in reading.walk(block):
            if node.get("type") in _CONTROLS:
                actions.append(node.setdefault("action_id", secrets.token_hex(4)))
            elif node.get("type") == "mrkdwn" and not node.get("verbatim"):
                node["text"] = mrkdwn.link_names(node["text"], mentions)
        _require_unique("action_id", actions, error)
    return blocks


def message_blocks(blocks: Any, mentions: Mapping[str, str], too_long: str = "msg_blocks_too_long") -> list[Json]:
    if not isinstance(blocks, list):
        raise Refusal("invalid_blocks_format")
    conform(block_kit.MessageBlocks, {"blocks": blocks}, "invalid_blocks")
    if sum(len(block["text"]) for block in blocks if block["type"] == "markdown") > MARKDOWN_LIMIT:
        raise Refusal(too_long, f"a message holds at most {MARKDOWN_LIMIT} characters of markdown")
    texts = (node.get("text") for node in reading.walk(blocks))
    if sum(len(text) for text in texts if isinstance(text, str)) > BLOCK_TEXT_LIMIT:
        raise Refusal(too_long, f"a message's blocks hold at most {BLOCK_TEXT_LIMIT} characters")
    return _complete(blocks, mentions, "invalid_blocks")


def view(shape: type[block_kit.Surface], body: Any, mentions: Mapping[str, str]) -> Json:
    conform(shape, body, "invalid_arguments")
    return {**body, "blocks": _complete(body["blocks"], mentions, "invalid_arguments")}


def metadata(value: Any) -> Json | None:
    if value in (None, {}):
        return None
    match value:
        case {"event_type": str(), "event_payload": dict()}:
            return dict(value)
        case dict():
            raise Refusal("invalid_metadata_schema")
    raise Refusal("invalid_metadata_format")
