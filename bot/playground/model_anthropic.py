"""The model stand-in's Messages API: signed thinking, the prompt cache and the event stream."""

import hashlib
import json
import uuid
from collections.abc import Iterator
from dataclasses import dataclass

from bot.playground.model_answers import Answer, Json, Seen, Stream, blocks_of, count_tokens, pieces, require, text_of
from bot.playground.model_rules import check_request, fingerprint

ERROR_TYPES = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}


@dataclass(frozen=True, slots=True)
class Prefix:
    """A request up to some point. Thinking is signed with its digest, and the cache is keyed by it."""

    digest: str
    tokens: int

    def then(self, part: object) -> "Prefix":
        # Key order counts here, because the real API does not promise to ignore it.
        encoded = json.dumps(part)
        digest = hashlib.sha256((self.digest + encoded).encode()).hexdigest()[:32]
        return Prefix(digest, self.tokens + count_tokens(encoded))


class MessagesApi:
    path = "/v1/messages"

    def __init__(self, thinking: bool, context_window: int) -> None:
        self._thinking = thinking
        self._context_window = context_window
        self._cached: set[str] = set()
        self._paused: set[str] = set()

    def see(self, body: Json) -> Seen:
        tools = [tool["name"] for tool in body.get("tools", ())]
        return Seen(body, text_of(body.get("system", "")), tools, body["messages"])

    def check(self, body: Json) -> list[Prefix]:
        """Gives the prefix that ends before each message, and then the whole request."""
        check_request(body, self._paused)
        head = [_unmarked(body.get("tools", [])), _unmarked(blocks_of(body.get("system") or []))]
        prefixes = [Prefix(body["model"], 0).then(head)]
        for index, message in enumerate(body["messages"]):
            blocks = blocks_of(message["content"])
            for block in blocks:
                require(
                    block["type"] != "thinking" or block["signature"] == prefixes[-1].digest,
                    f"messages.{index}: Invalid `signature` in `thinking` block. "
                    "It is bound to the model, system, tools and messages that came before it.",
                )
            prefixes.append(prefixes[-1].then([message["role"], _unmarked(blocks)]))
        tokens = prefixes[-1].tokens
        require(tokens <= self._context_window, f"prompt is too long: {tokens} tokens > {self._context_window} maximum")
        return prefixes

    def error(self, status: int, message: str) -> Json:
        kind = ERROR_TYPES.get(status, "api_error" if status >= 500 else "invalid_request_error")
        return {"type": "error", "error": {"type": kind, "message": message}}

    def error_event(self, kind: str) -> str:
        return _event("error", error={"type": kind, "message": f"The stream failed with {kind}"})

    def stream(self, body: Json, prefixes: list[Prefix], answer: Answer) -> Stream:
        content: list[Json] = []
        if self._thinking:
            content.append({"type": "thinking", "thinking": "", "signature": prefixes[-1].digest})
        if answer.text:
            content.append({"type": "text", "text": answer.text})
        for name, arguments in answer.calls:
            content.append(
                {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:24]}", "name": name, "input": arguments}
            )
        if answer.stop == "pause_turn":
            self._paused.add(fingerprint(content))

        message = {
            "id": f"msg_{uuid.uuid4().hex[:24]}",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": [],
            "stop_reason": None,
            "usage": {**self._input_usage(body, prefixes, answer), "output_tokens": 1},
        }
        events = [_event("message_start", message=message)]
        for index, block in enumerate(content):
            events += _block_events(index, block)
        delta: Json = {"stop_reason": answer.stop, "stop_sequence": None}
        if answer.stop == "refusal":
            delta["stop_details"] = {
                "type": "refusal",
                "category": None,
                "explanation": "The stand-in was told to refuse.",
            }
        ending = [_event("message_delta", delta=delta, usage={"output_tokens": answer.tokens}), _event("message_stop")]
        return Stream(events[:-2], events[-2:] + ending)

    def _input_usage(self, body: Json, prefixes: list[Prefix], answer: Answer) -> Json:
        marked = []
        if any("cache_control" in part for part in (*body.get("tools", ()), *blocks_of(body.get("system", "")))):
            marked.append(prefixes[0])
        if "cache_control" in body:
            marked.append(prefixes[-1])
        total, read, kept = prefixes[-1].tokens, 0, 0
        if answer.input_tokens is not None:
            total = answer.input_tokens
        elif marked:
            kept = marked[-1].tokens
            read = max((p.tokens for p in prefixes if p.tokens <= kept and p.digest in self._cached), default=0)
            self._cached.update(prefix.digest for prefix in marked)
        return {
            "input_tokens": total - kept,
            "cache_creation_input_tokens": kept - read,
            "cache_read_input_tokens": read,
        }


def _unmarked(parts: list[Json]) -> list[Json]:
    """Moving a cache breakpoint changes no prefix."""
    return [{key: value for key, value in part.items() if key != "cache_control"} for part in parts]


def _block_events(index: int, block: Json) -> Iterator[str]:
    empty: Json
    if block["type"] == "thinking":
        empty, deltas = {"signature": ""}, [{"type": "signature_delta", "signature": block["signature"]}]
    elif block["type"] == "text":
        empty, deltas = {"text": ""}, [{"type": "text_delta", "text": piece} for piece in pieces(block["text"])]
    else:
        empty = {"input": {}}
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces(json.dumps(block["input"]))]
    yield _event("content_block_start", index=index, content_block=block | empty)
    for delta in deltas:
        yield _event("content_block_delta", index=index, delta=delta)
    yield _event("content_block_stop", index=index)


def _event(kind: str, **fields: object) -> str:
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"
