"""The two ways to an MCP server, each made to show what the SDK hides: a process's end, and HTTP's own outcome."""

import asyncio
import os
import shutil
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, cast

import httpx2
import structlog
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from runtime.config.secrets import Secrets
from runtime.config.settings import MIB, McpProfile

log = structlog.get_logger()

Streams = tuple[Any, Any]
LONGEST_LINE = 64 * 1024
COURTESY_TIMEOUT = httpx2.Timeout(3).as_dict()


@dataclass(slots=True)
class Exchange:
    """What HTTP said to one MCP request. The SDK turns every outcome into a JSON-RPC error."""

    status: int | None = None
    retry_after: str | None = None
    oversized: bool = False


EXCHANGE: ContextVar[Exchange] = ContextVar("exchange")
"""The SDK posts each message in the context of the task that sent it."""


@asynccontextmanager
async def over_stdio(
    name: str,
    profile: McpProfile,
    folder: Path,
    secrets: Secrets,
    on_exit: Callable[[], None],
    called: Callable[[], bool],
) -> AsyncIterator[Streams]:
    parameters = StdioServerParameters(
        command=_executable(profile.command or "", folder),
        args=profile.args,
        env={key: value.get_secret_value() for key, value in profile.env.items()},
        cwd=folder,
    )
    read_end, write_end = os.pipe()
    with os.fdopen(read_end, "rb") as reading, os.fdopen(write_end, "w") as stderr:
        pipe, _ = await asyncio.get_running_loop().connect_read_pipe(lambda: _Stderr(name, secrets, called), reading)
        with closing(pipe):
            async with stdio_client(parameters, errlog=stderr) as (incoming, outgoing):
                yield _Watched(incoming, on_exit), outgoing


def _executable(command: str, folder: Path) -> str:
    if command == "python":
        return sys.executable
    if os.sep in command:
        return str(folder.absolute() / Path(command).expanduser())
    # A server installed beside Handrail is found even if that environment is not activated.
    return shutil.which(command) or shutil.which(command, path=Path(sys.executable).parent) or command


class _Stderr(asyncio.Protocol):
    """Logs whole lines, so that a secret is never split between two entries and missed."""

    def __init__(self, server: str, secrets: Secrets, called: Callable[[], bool]) -> None:
        self._server, self._secrets, self._called, self._rest = server, secrets, called, b""

    def data_received(self, data: bytes) -> None:
        *lines, self._rest = (self._rest + data).split(b"\n")
        for line in lines:
            self._log(line)
        if len(self._rest) > LONGEST_LINE:
            self._flush()

    def connection_lost(self, exc: Exception | None) -> None:
        self._flush()

    def _flush(self) -> None:
        self._log(self._rest)
        self._rest = b""

    def _log(self, line: bytes) -> None:
        if text := line.decode(errors="replace").rstrip():
            # Once a server has had a call, it may quote the arguments.
            (log.debug if self._called() else log.info)(
                "mcp server wrote", server=self._server, line=self._secrets.scrub(text)
            )


class _Watched:
    """The SDK's incoming stream, with a call when the SDK has stopped reading it."""

    def __init__(self, stream: Any, on_end: Callable[[], None]) -> None:
        self._stream, self._on_end = stream, on_end

    def __aiter__(self) -> Any:
        return aiter(self._stream)

    async def aclose(self) -> None:
        self._on_end()
        await self._stream.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


@asynccontextmanager
async def over_http(profile: McpProfile) -> AsyncIterator[Streams]:
    # This only guards memory. On the wire a result is escaped and may come twice, and a tool list comes this way too.
    most_bytes = 8 * profile.output_limit_bytes + 8 * MIB

    async def on_response(response: httpx2.Response) -> None:
        if _is_request(response.request):
            exchange = EXCHANGE.get()
            exchange.status, exchange.retry_after = response.status_code, response.headers.get("retry-after")
            response.stream = _Capped(cast(httpx2.AsyncByteStream, response.stream), most_bytes, exchange)

    async with (
        httpx2.AsyncClient(
            # Uncompressed, so that the cap counts the bytes that will be held.
            headers={"Accept-Encoding": "identity"} | {k: v.get_secret_value() for k, v in profile.headers.items()},
            timeout=None,
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=profile.concurrency + 1),
            event_hooks={"request": [_bound_courtesies], "response": [on_response]},
        ) as client,
        streamable_http_client(
            profile.url or "", http_client=client, max_sse_event_size=most_bytes, keep_open_on_network_error=True
        ) as streams,
    ):
        yield streams


def _is_request(request: httpx2.Request) -> bool:
    return request.extensions.get("mcp.message_kind") == "request"


async def _bound_courtesies(request: httpx2.Request) -> None:
    """Nobody's deadline covers a notification or a goodbye, and the SDK sends nothing else while one hangs."""
    if request.method != "GET" and not _is_request(request):
        request.extensions["timeout"] = COURTESY_TIMEOUT


class _Capped(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, most_bytes: int, exchange: Exchange) -> None:
        self._stream, self._left, self._exchange = stream, most_bytes, exchange

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            self._left -= len(chunk)
            if self._left < 0:
                self._exchange.oversized = True
                raise httpx2.ReadError("the reply is too large")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
