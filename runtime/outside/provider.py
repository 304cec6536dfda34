"""What the model providers have in common."""

import re
from dataclasses import replace
from typing import Protocol

import aiohttp
import httpx2
from pydantic_core import from_json, to_json

from runtime.outside.attempt import status_fault
from runtime.ports import Fault, Json, Reply, Request

THINKING = ("thinking", "redacted_thinking")
TOO_LONG = re.compile(
    r"(prompt|input) is too long|maximum context length|context_length_exceeded|exceeds? (the \w+ )?context", re.I
)
MALFORMED = (ValueError, KeyError, IndexError, TypeError, AttributeError)
"""What reading a stream raises when its events are not what the API promises."""


class Provider(Protocol):
    async def ask(self, request: Request, options: Json) -> Reply:
        """One request. `options` are the profile's with the request's laid over them. Raises Fault."""

    async def close(self) -> None: ...


def http_options() -> Json:
    """For an SDK's HTTP client. A redirect could carry the key to another host."""
    reusable = False

    async def on_request(request: httpx2.Request) -> None:
        if not reusable:
            request.headers["Connection"] = "close"

    async def on_response(response: httpx2.Response) -> None:
        # llama.cpp offers to keep a connection, but closes it just after a stream, under the next request.
        nonlocal reusable
        reusable = not is_llama_cpp(response)

    return {"follow_redirects": False, "event_hooks": {"request": [on_request], "response": [on_response]}}


def is_llama_cpp(response: httpx2.Response) -> bool:
    return response.headers.get("Server", "").startswith("llama.cpp")


def encode(peer: str, body: Json) -> bytes:
    try:
        return to_json(body)
    except ValueError as error:
        raise Fault("rejected", f"{peer} cannot be sent this conversation: {error}") from None


def refusal(peer: str, status: int, detail: str, retry_after: str | None) -> Fault:
    fault = status_fault(peer, status, detail, retry_after)
    if fault.kind == "rejected" and (status == 413 or TOO_LONG.search(detail)):
        return replace(fault, kind="too_long")
    return fault


def stream_error(peer: str, status: int, detail: str) -> Fault:
    """An error event after a 200. It has the kind of `status`, but is no completed reply that a profile may retry."""
    return replace(refusal(peer, status, detail, None), message=f"{peer} broke off its answer: {detail}", status=None)


def broken_connection(peer: str, error: BaseException) -> Fault:
    cause = error
    while cause.__cause__ and not isinstance(cause, aiohttp.ClientError):
        cause = cause.__cause__
    if isinstance(cause, aiohttp.ClientConnectorError):
        return Fault("network", f"{peer} could not be reached: {cause.strerror or type(cause).__name__}")
    return Fault("network", f"{peer} dropped the connection.", in_doubt=True)


def ended_early(peer: str) -> Fault:
    return Fault("network", f"{peer} ended its stream before the answer was finished.", in_doubt=True)


def unreadable(peer: str, error: Exception) -> Fault:
    return Fault("invalid", f"{peer} sent an answer that could not be read: {error!r}", in_doubt=True)


def arguments_of(encoded: str) -> Json:
    arguments = from_json(encoded or "{}", allow_inf_nan=False)
    if not isinstance(arguments, dict):
        raise ValueError("a tool call's arguments must be an object")
    return arguments


def blocks_of(message: Json) -> list[Json]:
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)
