"""What the model stand-in is asked and what it answers, in the same shape for both of its APIs."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


class Rejection(Exception):
    """The real API would refuse this request."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


def require(condition: object, message: str) -> None:
    if not condition:
        raise Rejection(message)


@dataclass(frozen=True, slots=True)
class Answer:
    text: str = ""
    calls: Sequence[tuple[str, Json]] = ()
    stop_reason: str | None = None
    """By default `tool_use` if there are calls, else `end_turn`."""
    input_tokens: int | None = None
    """When given, no cache use is reported, so that a test knows the total."""
    output_tokens: int | None = None
    status: int | None = None
    """Answer with this HTTP error instead."""
    retry_after: str | float | None = None
    cut: bool = False
    """Drop the connection in the middle of the stream."""
    end_early: bool = False
    """End the stream cleanly, but in the middle."""
    error_event: str | None = None
    """End the stream in the middle with an error of this type, such as `overloaded_error`."""
    hold: asyncio.Event | None = None
    """Wait for this before answering."""
    pause: asyncio.Event | None = None
    """Wait for this in the middle of the stream, before the answer's last piece."""

    @property
    def stop(self) -> str:
        return self.stop_reason or ("tool_use" if self.calls else "end_turn")

    @property
    def tokens(self) -> int:
        if self.output_tokens is not None:
            return self.output_tokens
        return count_tokens(self.text + json.dumps(self.calls))


def call(name: str, /, **arguments: Any) -> Answer:
    return Answer(calls=[(name, arguments)])


@dataclass(frozen=True, slots=True)
class ToolResult:
    text: str
    is_error: bool


@dataclass(frozen=True, slots=True)
class Seen:
    body: Json
    """The request as it was sent."""
    system: str
    tools: list[str]
    messages: list[Json]
    """In the shape of the Messages API."""

    @property
    def last_text(self) -> str:
        return next((text_of(m["content"]) for m in reversed(self.messages) if m["role"] == "user"), "")

    @property
    def results(self) -> list[ToolResult]:
        return [
            ToolResult(text_of(block.get("content", "")), block.get("is_error", False))
            for block in blocks_of(self.messages[-1]["content"])
            if block["type"] == "tool_result"
        ]

    @property
    def transcript(self) -> str:
        """The text of every message and tool result."""
        return "\n".join(
            block["text"] if block["type"] == "text" else text_of(block.get("content", ""))
            for message in self.messages
            for block in blocks_of(message["content"])
            if block["type"] in ("text", "tool_result")
        )


@dataclass(frozen=True, slots=True)
class Stream:
    """A whole answer as server-sent events. A broken one stops after `opening`, one piece short of its content."""

    opening: list[str]
    ending: list[str]


def blocks_of(content: str | list[Json]) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def text_of(content: str | list[Json]) -> str:
    return "\n".join(block["text"] for block in blocks_of(content) if block["type"] == "text")


def count_tokens(text: str) -> int:
    return len(text) // 4 + 1


def pieces(text: str) -> list[str]:
    """Text in the sizes that a model streams it, and in at least two where it can be."""
    size = max(1, min(48, len(text) // 2))
    return [text[start : start + size] for start in range(0, len(text), size)]
