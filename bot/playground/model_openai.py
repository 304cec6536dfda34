"""The model stand-in's chat completions API."""

import json
import uuid

from referencing.jsonschema import DRAFT202012

from bot.playground.model_answers import Answer, Json, Seen, Stream, count_tokens, pieces, require, text_of
from bot.playground.model_rules import DOCUMENTS, IMAGES, NAME, check_file

FINISH_REASONS = {"end_turn": "stop", "tool_use": "tool_calls", "max_tokens": "length", "refusal": "content_filter"}


class ChatApi:
    path = "/v1/chat/completions"

    def __init__(self, context_window: int) -> None:
        self._context_window = context_window

    def see(self, body: Json) -> Seen:
        system: list[str] = []
        messages: list[Json] = []
        for message in body["messages"]:
            text = text_of(message.get("content") or "")
            if message["role"] == "system":
                system.append(text)
                continue
            role = "assistant" if message["role"] == "assistant" else "user"
            if not messages or messages[-1]["role"] != role:
                messages.append({"role": role, "content": []})
            messages[-1]["content"].append(
                {"type": "tool_result", "content": text, "is_error": text.startswith("Error: ")}
                if message["role"] == "tool"
                else {"type": "text", "text": text}
            )
        return Seen(body, "\n".join(system), [tool["function"]["name"] for tool in body.get("tools", ())], messages)

    def check(self, body: Json) -> int:
        """Gives the size of the prompt."""
        require(body["model"], "You must provide a model parameter")
        require(body.get("stream"), "stream: this stand-in only streams")
        require("cache_control" not in body, "Unrecognized request argument supplied: cache_control")
        require(body.get("tools") != [], "Invalid 'tools': empty array")
        for tool in body.get("tools", ()):
            require(NAME.fullmatch(tool["function"]["name"]), f"Invalid tool name: must match '{NAME.pattern}'")
            require(tool["function"]["parameters"].get("type") == "object", "A tool's schema must be an object")
            _check_arrays(tool["function"]["parameters"])
        _check_messages(body["messages"])
        tokens = count_tokens(json.dumps([body.get("tools"), body["messages"]]))
        require(
            tokens <= self._context_window,
            f"This model's maximum context length is {self._context_window} tokens, and the messages have {tokens}.",
        )
        return tokens

    def error(self, status: int, message: str) -> Json:
        return {"error": {"type": "server_error" if status >= 500 else "invalid_request_error", "message": message}}

    def error_event(self, kind: str) -> str:
        return _event({"error": {"type": kind, "message": f"The stream failed with {kind}"}})

    def stream(self, body: Json, tokens: int, answer: Answer) -> Stream:
        head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "object": "chat.completion.chunk", "model": body["model"]}

        def chunk(delta: Json, finish_reason: str | None = None) -> str:
            return _event({**head, "choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]})

        events = [chunk({"role": "assistant", "content": ""}), *(chunk({"content": p}) for p in pieces(answer.text))]
        for index, (name, arguments) in enumerate(answer.calls):
            opening = {"index": index, "id": f"call_{uuid.uuid4().hex[:24]}", "type": "function"}
            events.append(chunk({"tool_calls": [{**opening, "function": {"name": name, "arguments": ""}}]}))
            for piece in pieces(json.dumps(arguments)):
                events.append(chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]}))
        ending = [chunk({}, FINISH_REASONS.get(answer.stop, answer.stop))]
        if body.get("stream_options", {}).get("include_usage"):
            prompt = tokens if answer.input_tokens is None else answer.input_tokens
            usage = {
                "prompt_tokens": prompt,
                "completion_tokens": answer.tokens,
                "total_tokens": prompt + answer.tokens,
            }
            ending.append(_event({**head, "choices": [], "usage": usage}))
        return Stream(events[:-1], [events[-1], *ending, "data: [DONE]\n\n"])


def _check_arrays(schema: Json | bool) -> None:
    if isinstance(schema, dict):
        require(
            "array" not in schema.get("type", ()) or "items" in schema, "Invalid schema: array schema missing items"
        )
        for inner in DRAFT202012.subresources_of(schema):
            _check_arrays(inner)


def _check_messages(messages: list[Json]) -> None:
    require(messages, "Invalid 'messages': empty array")
    unanswered: set[str] = set()
    for index, message in enumerate(messages):
        where, content = f"messages[{index}]", message.get("content")
        require(message["role"] in ("system", "user", "assistant", "tool"), f"{where}: unexpected role")
        require(content is not None or message.get("tool_calls"), f"{where}: content is required")
        for part in content if isinstance(content, list) else ():
            require(part["type"] == "text" or message["role"] == "user", f"{where}: only a user may attach files")
            _check_part(part, where)
        if message["role"] == "tool":
            require(message["tool_call_id"] in unanswered, f"{where}: a 'tool' message must answer a preceding call")
            unanswered.remove(message["tool_call_id"])
        else:
            require(not unanswered, f"{where}: these calls have no 'tool' message: {unanswered}")
            unanswered = {call["id"] for call in message.get("tool_calls", ())}
    require(not unanswered, f"messages: these calls have no 'tool' message: {unanswered}")


def _check_part(part: Json, where: str) -> None:
    kind = part["type"]
    require(kind in ("text", "image_url", "file"), f"{where}: unknown content type '{kind}'")
    if kind != "text":
        url, accepted = (part[kind]["file_data"], DOCUMENTS) if kind == "file" else (part[kind]["url"], IMAGES)
        media_type, _, data = url.removeprefix("data:").partition(";base64,")
        check_file(media_type, data, accepted, f"{where}.{kind}")


def _event(data: Json) -> str:
    return f"data: {json.dumps(data)}\n\n"
