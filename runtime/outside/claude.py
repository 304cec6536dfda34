"""Claude through the anthropic SDK: Anthropic's own API, Bedrock and Vertex."""

from collections import defaultdict
from collections.abc import Callable
from importlib import import_module

import anthropic
from anthropic import AsyncAnthropic, AsyncAnthropicBedrock, AsyncAnthropicVertex, AsyncStream

from runtime.config.secrets import Secrets
from runtime.config.settings import ModelProfile
from runtime.outside import provider
from runtime.outside.schemas import acceptable_tools
from runtime.ports import Fault, Json, Reply, Request, Usage

Client = AsyncAnthropic | AsyncAnthropicBedrock | AsyncAnthropicVertex

_EVENTS = AsyncStream[object]

CACHED = {"cache_control": {"type": "ephemeral"}}
ERROR_STATUSES = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "validationException": 400,
    "throttlingException": 429,
}
DELTA_FIELDS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}


class _Direct(AsyncAnthropic):
    def platform_headers(self) -> dict[str, str]:
        """The API needs no description of this machine, and each header is copied several times in a request."""
        return {}


class Claude:
    def __init__(self, peer: str, profile: ModelProfile, secrets: Secrets) -> None:
        """Raises Fault if the profile lacks a key, a region, a project or its cloud's library."""
        self._peer = peer
        self._profile = profile
        self._malformed = provider.MALFORMED + _cloud_errors(peer, profile)
        self._client = _client(peer, profile, secrets)
        self._direct = profile.provider == "anthropic"
        # A whole address is parsed once. The cloud clients look for the bare path, and rewrite it.
        self._url = f"{str(self._client.base_url).rstrip('/') if self._direct else ''}/v1/messages"

    async def close(self) -> None:
        await self._client.close()

    async def ask(self, request: Request, options: Json) -> Reply:
        answer = _Answer(request.on_text)
        try:
            async with await self._post(self._body(request, options)) as events:
                # Its Messages API leaves documents out without a word, and the model would answer as if it read them.
                if provider.is_llama_cpp(events.response) and _has_document(request):
                    raise Fault("rejected", f"{self._peer} cannot read documents.", status=415)
                async for event in events:
                    answer.take(event)  # type: ignore[arg-type]
            if not answer.finished:
                raise provider.ended_early(self._peer)
            return answer.reply(options["max_tokens"])
        except anthropic.APIStatusError as error:
            detail = error.api_message or error.message
            if error.status_code == 200:
                raise provider.stream_error(self._peer, ERROR_STATUSES.get(str(error.type), 500), detail) from None
            retry_after = error.response.headers.get("retry-after")
            raise provider.refusal(self._peer, error.status_code, detail, retry_after) from None
        except anthropic.APIConnectionError as error:
            raise provider.broken_connection(self._peer, error) from None
        except self._malformed as error:
            raise provider.unreadable(self._peer, error) from None

    def _body(self, request: Request, options: Json) -> Json:
        body = {**options, "model": self._profile.model, "messages": list(request.messages), "stream": True}
        if request.tools:
            body["tools"] = acceptable_tools(request.tools)
        # This breakpoint ends the part that all runs of an agent share. The other follows the conversation.
        if request.system.strip():
            body["system"] = [{"type": "text", "text": request.system, **CACHED}]
        elif request.tools:
            body["tools"] = _mark_last(body["tools"])
        if self._direct:
            return CACHED | body
        # A mark on the block itself is the form that every cloud takes.
        last = body["messages"][-1]
        body["messages"][-1] = last | {"content": _mark_last(provider.blocks_of(last))}
        return body

    async def _post(self, body: Json) -> AsyncStream[object]:
        # `messages.create` walks the whole transcript in Python and builds a model of each event. Bytes and
        # `object` skip both. The cloud clients need a dict, because they move the model's name into the path.
        sent: Json = {"content": provider.encode(self._peer, body)} if self._direct else {"body": body}
        try:
            return await self._client.post(self._url, cast_to=object, stream=True, stream_cls=_EVENTS, **sent)
        except anthropic.APIError:
            raise
        except Exception as error:
            # The clouds' credential libraries raise errors of their own, before anything is sent.
            raise Fault("rejected", f"{self._peer} could not make its request: {error}") from None


def _has_document(request: Request) -> bool:
    return any(block["type"] == "document" for message in request.messages for block in provider.blocks_of(message))


def _mark_last(blocks: list[Json]) -> list[Json]:
    return [*blocks[:-1], blocks[-1] | CACHED]


def _cloud_errors(peer: str, profile: ModelProfile) -> tuple[type[Exception], ...]:
    """What a cloud's library raises for an unreadable stream. The SDK itself would import it only after sending."""
    try:
        if profile.provider == "bedrock":
            return (import_module("botocore.eventstream").ParserError,)
        if profile.provider == "vertex" and profile.api_key is None:
            import_module("google.auth")
    except ImportError:
        raise Fault("rejected", f"{peer} needs an extra: install handrail[{profile.provider}].") from None
    return ()


def _client(peer: str, profile: ModelProfile, secrets: Secrets) -> Client:
    def needed(value: str | None, key: str, variable: str) -> str:
        if found := value or secrets.get(variable):
            return found
        raise Fault("rejected", f"{peer} has no {key}. Set {variable}, or give the profile `{key}`.")

    def common() -> Json:
        # Timeouts and retries are `attempt`'s.
        http_client = anthropic.DefaultAioHttpClient(**provider.http_options())
        return {"max_retries": 0, "timeout": None, "http_client": http_client}

    key = profile.api_key.get_secret_value() if profile.api_key else None
    if profile.provider == "anthropic":
        return _Direct(
            api_key=needed(key, "api_key", "ANTHROPIC_API_KEY"),
            base_url=profile.base_url or secrets.get("ANTHROPIC_BASE_URL"),
            **common(),
        )
    if profile.provider == "vertex":
        return AsyncAnthropicVertex(
            region=needed(profile.region, "region", "CLOUD_ML_REGION"),
            project_id=needed(profile.project, "project", "ANTHROPIC_VERTEX_PROJECT_ID"),
            access_token=key,
            base_url=profile.base_url,
            **common(),
        )
    key = key or secrets.get("AWS_BEARER_TOKEN_BEDROCK")
    return AsyncAnthropicBedrock(
        aws_region=needed(profile.region or secrets.get("AWS_DEFAULT_REGION"), "region", "AWS_REGION"),
        api_key=key,
        aws_access_key=None if key else secrets.get("AWS_ACCESS_KEY_ID"),
        aws_secret_key=None if key else secrets.get("AWS_SECRET_ACCESS_KEY"),
        aws_session_token=None if key else secrets.get("AWS_SESSION_TOKEN"),
        base_url=profile.base_url,
        **common(),
    )


class _Answer:
    """Gathers a stream's events into a reply."""

    def __init__(self, on_text: Callable[[str], None] | None) -> None:
        self._on_text = on_text
        self._blocks: dict[int, Json] = {}
        self._pieces: defaultdict[int, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._closed: set[int] = set()
        self._usage: Json = {}
        self._ending: Json = {}
        self._stopped = False

    @property
    def finished(self) -> bool:
        return self._stopped and bool(self._ending.get("stop_reason"))

    def take(self, event: Json) -> None:
        match event["type"]:
            case "content_block_delta":
                self._extend(event["index"], event["delta"])
            case "content_block_start":
                self._blocks[event["index"]] = event["content_block"]
            case "content_block_stop":
                self._closed.add(event["index"])
            case "message_start":
                self._count(event["message"].get("usage"))
            case "message_delta":
                self._ending |= event["delta"]
                self._count(event.get("usage"))
            case "message_stop":
                self._stopped = True

    def _extend(self, index: int, delta: Json) -> None:
        if name := DELTA_FIELDS.get(delta["type"]):
            self._pieces[index][name].append(delta[name])
            if name == "text" and self._on_text:
                self._on_text(delta[name])
        elif delta["type"] == "citations_delta":
            block = self._blocks[index]
            block["citations"] = [*(block.get("citations") or ()), delta["citation"]]

    def _count(self, usage: Json | None) -> None:
        self._usage |= {name: count for name, count in (usage or {}).items() if count is not None}

    def reply(self, max_tokens: int) -> Reply:
        stop_reason = self._ending["stop_reason"]
        content = [block for index in self._blocks if (block := self._replayable(index, stop_reason))]
        # The API refuses a message that ends with thinking.
        while content and content[-1]["type"] in provider.THINKING:
            content.pop()
        if stop_reason == "tool_use" and not any(block["type"] == "tool_use" for block in content):
            raise ValueError("it ended with tool_use, but has no whole call")
        usage = Usage(
            input_tokens=self._usage.get("input_tokens", 0),
            output_tokens=self._usage.get("output_tokens", 0),
            cache_write_tokens=self._usage.get("cache_creation_input_tokens", 0),
            cache_read_tokens=self._usage.get("cache_read_input_tokens", 0),
        )
        details = self._ending.get("stop_details") or {}
        detail = details.get("explanation") or details.get("category") or ""
        return Reply(content, stop_reason, usage, max_tokens, detail)

    def _replayable(self, index: int, stop_reason: str) -> Json | None:
        block = self._blocks[index]
        joined = {name: "".join(pieces) for name, pieces in self._pieces[index].items()}
        arguments = joined.pop("partial_json", "")
        block |= {name: (block.get(name) or "") + text for name, text in joined.items()}
        if block["type"] == "text":
            return block if block["text"].strip() else None
        if index not in self._closed or (block["type"] == "thinking" and not block.get("signature")):
            return None
        if block["type"] == "tool_use" and stop_reason != "tool_use":
            return None
        if arguments:
            block["input"] = provider.arguments_of(arguments)
        return block
