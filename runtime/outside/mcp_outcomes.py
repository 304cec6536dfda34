"""What an MCP server's reply means: a result, a refusal, or doubt."""

import json

import httpx2
from mcp import types
from mcp.shared.exceptions import ConnectionClosedError, MCPError, RequestTimeoutError, SessionNotFoundError

from runtime.config.secrets import Secrets
from runtime.outside.attempt import status_fault
from runtime.outside.mcp_transports import Exchange
from runtime.ports import Fault, FaultKind, Result

UNSURE_CODES: dict[int, FaultKind] = {
    # The SDK makes these up when a reply is lost or unreadable, and they cannot be told from a server's own.
    types.CONNECTION_CLOSED: "network",
    types.REQUEST_TIMEOUT: "timeout",
    types.PARSE_ERROR: "invalid",
    types.INVALID_REQUEST: "invalid",
    # Servers give these when a handler crashes, however far it had got: JSON-RPC's 500.
    types.INTERNAL_ERROR: "server_error",
    0: "server_error",
}
NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout)


def fault_of(peer: str, error: BaseException, exchange: Exchange, limit: int) -> Fault:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if exchange.oversized:
        return _oversized(peer, limit)
    if isinstance(error, SessionNotFoundError):
        return Fault("network", f"{peer} has ended its session.")
    if exchange.status is not None and exchange.status >= 300:
        return status_fault(peer, exchange.status, str(error), exchange.retry_after)
    if isinstance(error, ConnectionClosedError):
        # Once there is a status, a failure to connect is that of resuming a reply.
        if exchange.status is None and isinstance(error.__cause__, NEVER_SENT):
            return Fault("network", f"{peer} could not be reached: {error.__cause__}")
        return Fault("network", f"{peer} closed the connection before it answered.", in_doubt=True)
    if isinstance(error, MCPError):
        if kind := UNSURE_CODES.get(error.code):
            return Fault(kind, f"{peer} gave no result: {error}", in_doubt=True)
        return Fault("rejected", f"{peer} refused: {error}")
    # Only the type is named: a validation error quotes its input in shortened form, which could split a secret.
    return Fault("invalid", f"{peer} sent a reply that could not be read ({type(error).__name__}).", in_doubt=True)


def is_lost(error: Exception) -> bool:
    """Whether the connection that raised this is of no more use."""
    return isinstance(error, ConnectionClosedError | SessionNotFoundError | RequestTimeoutError)


def result_of(peer: str, reply: types.CallToolResult, limit: int, secrets: Secrets) -> Result:
    text = "\n".join(map(_text_of, reply.content))
    structured = reply.structured_content
    if reply.is_error:
        raise Fault("rejected", text.strip() or _encode(structured or "The tool failed, and did not say why."))
    if structured is None:
        _check_size(peer, text, limit)
        text = secrets.scrub(text)
        return Result({"text": text}, text)
    _check_size(peer, _encode(structured), limit)
    value = secrets.scrub(structured)
    others = [secrets.scrub(_text_of(block)) for block in reply.content if not isinstance(block, types.TextContent)]
    text = "\n".join([_encode(value), *others])
    if others:
        _check_size(peer, text, limit)
    return Result(value, text)


def _encode(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _check_size(peer: str, text: str, limit: int) -> None:
    if len(text.encode()) > limit:
        raise _oversized(peer, limit)


def _oversized(peer: str, limit: int) -> Fault:
    message = f"{peer} sent a result of more than {limit:,} bytes (output_limit_bytes)."
    return Fault("invalid", message, in_doubt=True, limit="output_limit_bytes", allowed=limit)


def _text_of(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent():
            return block.text
        case types.ResourceLink():
            return f"[link to the resource {block.name}: {block.uri}]"
        case types.EmbeddedResource(resource=types.TextResourceContents() as resource):
            return f"[the resource {resource.uri}]\n{resource.text}"
        case types.EmbeddedResource():
            return f"[the resource {block.resource.uri}, not shown]"
        case _:
            return f"[{block.type} of type {block.mime_type}, not shown]"
