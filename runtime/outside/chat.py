"""OpenAI's chat completions API through the openai SDK, translated to and from the shape of the Messages API."""

import json
import re
import uuid
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import openai

from runtime.config.secrets import Secrets
from runtime.config.settings import ModelProfile
from runtime.outside import provider
from runtime.outside.chat_messages import FINISH, chat_messages
from runtime.outside.schemas import acceptable_tools
from runtime.ports import Fault, Json, Reply, Request, Usage

STOP_REASONS = {"stop": "end_turn", "tool_calls": "end_turn", "length": "max_tokens", "content_filter": "refusal"}
"""Servers differ on which of the first two follows a call, so the calls themselves decide on `tool_use`."""
NO_QUOTA = "insufficient_quota"
ERROR_STATUSES = {
    NO_QUOTA: 400,
    "invalid_request_error": 400,
    "exceed_context_size_error": 400,
    "rate_limit_error": 429,
}
CALL_ID = re.compile(r"[a-zA-Z0-9_-]+")
BYTES_PER_TOKEN = 4


class ChatCompletions:
    def __init__(self, peer: str, profile: ModelProfile, secrets: Secrets) -> None:
        self._peer = peer
        self._profile = profile
        key = profile.api_key.get_secret_value() if profile.api_key else secrets.get("OPENAI_API_KEY")
        self._client = openai.AsyncOpenAI(
            # A local server wants no key, but the SDK insists on one.
            api_key=key or "none",
            base_url=profile.base_url,
            max_retries=0,
            timeout=None,
            http_client=openai.DefaultAioHttpClient(**provider.http_options()),
        )

    async def close(self) -> None:
        await self._client.close()

    async def ask(self, request: Request, options: Json) -> Reply:
        native = self._asks_natively(request)
        content = provider.encode(self._peer, self._body(request, options, native))
        # Structured output is not an answer for people to watch.
        answer = _Answer(None if native else request.on_text)
        try:
            async with await self._client.post(
                "/chat/completions", content=content, cast_to=object, stream=True, stream_cls=openai.AsyncStream[object]
            ) as chunks:
                async for chunk in chunks:
                    answer.take(chunk)  # type: ignore[arg-type]
            if not answer.finish_reason:
                raise provider.ended_early(self._peer)
            blocks, stop_reason = answer.content(native, _call_ids(request.messages))
            max_tokens = options.get("max_completion_tokens") or options["max_tokens"]
            return Reply(blocks, stop_reason, answer.usage(len(content)), max_tokens, answer.refusal)
        except openai.APIStatusError as error:
            detail = error.body.get("message") if isinstance(error.body, dict) else None
            if NO_QUOTA in (error.code, error.type):
                # It comes as a 429, but lasts until somebody pays. Without its status, no profile retries it.
                raise Fault("rejected", f"{self._peer} has no quota left: {detail or error.message}") from None
            retry_after = error.response.headers.get("retry-after")
            raise provider.refusal(self._peer, error.status_code, str(detail or error.message), retry_after) from None
        except openai.APIConnectionError as error:
            raise provider.broken_connection(self._peer, error) from None
        except openai.APIError as error:
            raise provider.stream_error(self._peer, ERROR_STATUSES.get(str(error.type), 500), error.message) from None
        except provider.MALFORMED as error:
            raise provider.unreadable(self._peer, error) from None

    def _asks_natively(self, request: Request) -> bool:
        names = [tool["name"] for tool in request.tools]
        if names == [FINISH]:
            return self._profile.output_mode == "native" or not self._profile.supports_tools
        if names and not self._profile.supports_tools:
            raise Fault("rejected", f"{self._peer} has `supports_tools: false`, but was given {', '.join(names)}.")
        return False

    def _body(self, request: Request, options: Json, native: bool) -> Json:
        body = {"stream_options": {"include_usage": True}, **options, "model": self._profile.model, "stream": True}
        if "max_completion_tokens" in body:
            del body["max_tokens"]
        tools, system = acceptable_tools(request.tools), request.system
        if native:
            schema = tools[0]["input_schema"]
            body["response_format"] = {"type": "json_schema", "json_schema": {"name": FINISH, "schema": schema}}
            # A server may enforce the schema without showing it to the model.
            system += f"\n\nTo call {FINISH}, answer with only a JSON object that fits: {json.dumps(schema)}"
        elif tools:
            body["tools"] = [_function(tool) for tool in tools]
        opening = [{"role": "system", "content": system.strip()}] if system.strip() else []
        return body | {"messages": opening + chat_messages(request.messages, calls_as_text="tools" not in body)}


def _function(tool: Json) -> Json:
    function = {"name": tool["name"], "description": tool.get("description", ""), "parameters": tool["input_schema"]}
    return {"type": "function", "function": function}


def _call_ids(messages: Sequence[Json]) -> set[str]:
    return {block["id"] for message in messages for block in provider.blocks_of(message) if block["type"] == "tool_use"}


@dataclass(slots=True)
class _Call:
    id: str = ""
    name: str = ""
    arguments: str = ""


class _Answer:
    """Gathers a stream's chunks into a reply."""

    def __init__(self, on_text: Callable[[str], None] | None) -> None:
        self.finish_reason = ""
        self.refusal = ""
        self._on_text = on_text
        self._pieces: list[str] = []
        self._calls: defaultdict[int, _Call] = defaultdict(_Call)
        self._usage: Json = {}

    def take(self, chunk: Json) -> None:
        self._usage = chunk.get("usage") or self._usage
        for choice in (chunk.get("choices") or ())[:1]:
            delta = choice.get("delta") or {}
            self.finish_reason = choice.get("finish_reason") or self.finish_reason
            self.refusal += delta.get("refusal") or ""
            if text := delta.get("content"):
                self._pieces.append(text)
                if self._on_text:
                    self._on_text(text)
            for piece in delta.get("tool_calls") or ():
                # A server that gives no index sends each call whole.
                call, function = self._calls[piece.get("index", len(self._calls))], piece.get("function") or {}
                call.id = piece.get("id") or call.id
                call.name = function.get("name") or call.name
                call.arguments += function.get("arguments") or ""

    def content(self, native: bool, used_ids: set[str]) -> tuple[list[Json], str]:
        stop_reason = "refusal" if self.refusal else STOP_REASONS.get(self.finish_reason, self.finish_reason)
        text = "".join(self._pieces)
        if stop_reason == "end_turn" and native and text.strip():
            with suppress(ValueError):
                return [_tool_use(_Call(name=FINISH, arguments=text), used_ids)], "tool_use"
        blocks: list[Json] = [{"type": "text", "text": text}] if text.strip() else []
        if stop_reason == "end_turn" and self._calls:
            return blocks + [_tool_use(call, used_ids) for call in self._calls.values()], "tool_use"
        return blocks, stop_reason

    def usage(self, request_bytes: int) -> Usage:
        if not self._usage:
            # An estimate keeps the token limits working against a server that reports nothing.
            written = sum(map(len, self._pieces)) + sum(len(call.arguments) for call in self._calls.values())
            return Usage(request_bytes // BYTES_PER_TOKEN, written // BYTES_PER_TOKEN + 1)
        cached = (self._usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
        return Usage(self._usage["prompt_tokens"] - cached, self._usage["completion_tokens"], cache_read_tokens=cached)


def _tool_use(call: _Call, used_ids: set[str]) -> Json:
    # Some servers number calls afresh in each reply, and a transcript needs ids that are its own.
    usable = CALL_ID.fullmatch(call.id) and call.id not in used_ids
    call_id = call.id if usable else f"call_{uuid.uuid4().hex[:24]}"
    used_ids.add(call_id)
    return {"type": "tool_use", "id": call_id, "name": call.name, "input": provider.arguments_of(call.arguments)}
