"""A transcript in the shape of the Messages API, as the messages of a chat completion."""

import json
from collections.abc import Iterator, Sequence

from runtime.outside.attachments import note
from runtime.outside.provider import THINKING, blocks_of
from runtime.ports import Json

FINISH = "finish_phase"


def chat_messages(messages: Sequence[Json], calls_as_text: bool) -> list[Json]:
    merged: list[Json] = []
    for message in messages:
        for each in _translate(message, calls_as_text):
            # Many chat templates refuse two messages in a row from one side.
            if merged and merged[-1]["role"] == each["role"] and (merged[-1] | each).keys() == {"role", "content"}:
                merged[-1]["content"] += each["content"]
            else:
                merged.append(each)
    return [message | {"content": _content(message["content"])} for message in merged]


def _translate(message: Json, calls_as_text: bool) -> Iterator[Json]:
    parts, calls = [], []
    for block in blocks_of(message):
        if block["type"] == "tool_use":
            name, arguments = block["name"], json.dumps(block["input"], ensure_ascii=False)
            if calls_as_text:
                parts.append(_text(arguments if name == FINISH else f"Called {name} with {arguments}"))
            else:
                calls.append(
                    {"id": block["id"], "type": "function", "function": {"name": name, "arguments": arguments}}
                )
        elif block["type"] == "tool_result":
            if calls_as_text:
                parts.append(_result(block))
            else:
                yield {"role": "tool", "tool_call_id": block["tool_use_id"], "content": [_result(block)]}
        elif block["type"] not in THINKING:
            parts.append(_part(block))
    role = "assistant" if message["role"] == "assistant" else "user"
    if calls:
        yield {"role": role, "content": parts, "tool_calls": calls}
    elif parts:
        yield {"role": role, "content": parts}


def _result(block: Json) -> Json:
    inner = blocks_of({"content": block.get("content", "")})
    text = "\n".join((each if each["type"] == "text" else note(each))["text"] for each in inner)
    return _text(f"Error: {text}" if block.get("is_error") else text)


def _part(block: Json) -> Json:
    match block:
        case {"type": "text", "text": text} | {"type": "document", "source": {"type": "text", "data": text}}:
            return _text(text)
        case {"type": "image", "source": {"type": "base64"} as source}:
            return {"type": "image_url", "image_url": {"url": _data_url(source)}}
        case {"type": "document", "source": {"type": "base64"} as source}:
            name = block.get("title") or "document.pdf"
            return {"type": "file", "file": {"filename": name, "file_data": _data_url(source)}}
        case _:
            return note(block)


def _data_url(source: Json) -> str:
    return f"data:{source['media_type']};base64,{source['data']}"


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _content(parts: list[Json]) -> str | list[Json] | None:
    """Plain text wherever it will do, since that is the form that every server takes."""
    if any(part["type"] != "text" for part in parts):
        return parts
    return "\n\n".join(part["text"] for part in parts) if parts else None
