"""The requests that Anthropic's Messages API refuses."""

import base64
import json
import re
from collections.abc import Container
from functools import lru_cache

from jsonschema import Draft202012Validator, SchemaError
from referencing.jsonschema import DRAFT202012

from bot.playground.model_answers import Json, Rejection, blocks_of, require

NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
PROPERTY = re.compile(r"[a-zA-Z0-9_.-]{1,64}")
CALL_ID = re.compile(r"[a-zA-Z0-9_-]+")
FIELDS = {
    *("model", "max_tokens", "messages", "system", "tools", "tool_choice", "stream", "cache_control"),
    *("thinking", "output_config", "metadata", "stop_sequences", "service_tier", "speed", "inference_geo"),
}
BLOCK_FIELDS = {
    "text": {"text", "citations"},
    "thinking": {"thinking", "signature"},
    "redacted_thinking": {"data"},
    "tool_use": {"id", "name", "input", "caller"},
    "tool_result": {"tool_use_id", "content", "is_error"},
    "image": {"source"},
    "document": {"source", "title", "context", "citations"},
}
IMAGES = {"image/png": b"\x89PNG", "image/jpeg": b"\xff\xd8", "image/gif": b"GIF8", "image/webp": b"RIFF"}
DOCUMENTS = {"application/pdf": b"%PDF"}
"""Each media type, and how its files begin."""


def check_request(body: Json, paused: Container[str]) -> None:
    """`paused` holds the `fingerprint` of each reply that ended with `pause_turn`."""
    for field in body:
        require(field in FIELDS, f"{field}: Extra inputs are not permitted")
    require(body["model"], "model: Field required")
    require(body["max_tokens"] >= 1, "max_tokens: must be at least 1")
    require(body.get("stream"), "stream: this stand-in only streams")
    require(
        body.get("tool_choice", {}).get("type") not in ("tool", "any"),
        "tool_choice: this model does not support forced tool use",
    )
    for block in blocks_of(body.get("system") or []):
        _check_block(block, "system")
    _check_tools(json.dumps(body.get("tools", [])))
    _check_messages(body["messages"])
    last = body["messages"][-1]
    require(
        last["role"] != "assistant" or fingerprint(last["content"]) in paused,
        "This model does not support assistant message prefill. The conversation must end with a user message.",
    )


def check_file(media_type: str, data: str, accepted: dict[str, bytes], where: str) -> None:
    require(media_type in accepted, f"{where}.media_type: Input should be one of {list(accepted)}")
    require(base64.b64decode(data[:8]).startswith(accepted[media_type]), f"{where}: the data is not {media_type}")


def fingerprint(content: list[Json]) -> str:
    return json.dumps(content, sort_keys=True)


# Checking a schema costs more than all the rest of a request, and every round sends the same tools.
@lru_cache(maxsize=256)
def _check_tools(encoded: str) -> None:
    tools = json.loads(encoded)
    require(len({tool["name"] for tool in tools}) == len(tools), "tools: Tool names must be unique.")
    for index, tool in enumerate(tools):
        require(NAME.fullmatch(tool["name"]), f"tools.{index}.name: String should match pattern '{NAME.pattern}'")
        _check_schema(tool["input_schema"], f"tools.{index}.input_schema")


def _check_schema(schema: Json, where: str) -> None:
    require(schema.get("type") == "object", f"{where}.type: Input should be 'object'")
    require(
        not schema.keys() & {"oneOf", "anyOf", "allOf"},
        f"{where}: does not support oneOf, allOf, or anyOf at the top level",
    )
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        raise Rejection(f"{where}: must match JSON Schema draft 2020-12: {error.message}") from error
    for name in schema.get("properties", {}):
        require(PROPERTY.fullmatch(name), f"{where}.properties: keys should match pattern '{PROPERTY.pattern}'")
    _check_keywords(schema, where)


def _check_keywords(schema: Json | bool, where: str) -> None:
    if isinstance(schema, bool):
        return
    for keyword in schema:
        require(keyword != "nullable" and not keyword.startswith("x-"), f"{where}: unknown keyword '{keyword}'")
    require("draft-0" not in schema.get("$schema", ""), f"{where}: must match JSON Schema draft 2020-12")
    for inner in DRAFT202012.subresources_of(schema):
        _check_keywords(inner, where)


def _check_messages(messages: list[Json]) -> None:
    require(messages, "messages: at least one message is required")
    require(messages[0]["role"] == "user", "messages.0: the first message must use the 'user' role")
    every_call: set[str] = set()
    unanswered: list[str] = []
    for index, message in enumerate(messages):
        where, role, blocks = f"messages.{index}", message["role"], blocks_of(message["content"])
        require(message.keys() == {"role", "content"}, f"{where}: Extra inputs are not permitted")
        require(role in ("user", "assistant", "system"), f"{where}.role: unexpected role")
        require(blocks, f"{where}: all messages must have non-empty content")
        for block in blocks:
            _check_block(block, where)
        require(blocks[-1]["type"] != "thinking", f"{where}: the final block in a message cannot be `thinking`")

        results = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        require(not results or role == "user", f"{where}: `tool_result` blocks belong in user messages")
        require(
            sorted(results) == sorted(unanswered),
            f"{where}: each `tool_use` must have one `tool_result` in the next message, and each `tool_result` "
            f"a `tool_use` in the previous one. Calls: {unanswered}. Results: {results}.",
        )
        require(
            all(block["type"] == "tool_result" for block in blocks[: len(results)]),
            f"{where}: `tool_result` blocks must come first",
        )

        unanswered = [block["id"] for block in blocks if block["type"] == "tool_use"]
        require(not unanswered or role == "assistant", f"{where}: `tool_use` blocks belong in assistant messages")
        for call_id in unanswered:
            require(call_id not in every_call, f"{where}: `tool_use` ids must be unique")
            every_call.add(call_id)
    require(not unanswered, f"messages: `tool_use` ids were found without `tool_result` blocks: {unanswered}")


def _check_block(block: Json, where: str) -> None:
    kind = block["type"]
    require(kind in BLOCK_FIELDS, f"{where}: unknown block type '{kind}'")
    extra = block.keys() - BLOCK_FIELDS[kind] - {"type", "cache_control"}
    require(not extra, f"{where}.{kind}: Extra inputs are not permitted: {extra}")
    if kind == "text":
        require(block["text"].strip(), f"{where}: text content blocks must contain non-whitespace text")
    elif kind == "tool_use":
        require(CALL_ID.fullmatch(block["id"]), f"{where}.tool_use.id: should match pattern '{CALL_ID.pattern}'")
        require(isinstance(block["input"], dict), f"{where}.tool_use.input: Input should be a valid dictionary")
    elif kind in ("image", "document") and (source := block["source"])["type"] == "base64":
        check_file(source["media_type"], source["data"], IMAGES if kind == "image" else DOCUMENTS, f"{where}.{kind}")
    elif kind == "tool_result":
        content = block.get("content")
        require(content or not block.get("is_error"), f"{where}: content cannot be empty if `is_error` is true")
        for inner in content if isinstance(content, list) else ():
            _check_block(inner, where)
