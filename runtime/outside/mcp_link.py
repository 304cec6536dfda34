"""One connection to an MCP server, from its opening to its end."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from contextvars import Context
from pathlib import Path
from typing import TypeVar

import anyio
from mcp import Client, types
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from runtime.config.settings import McpProfile
from runtime.outside.attempt import Route
from runtime.outside.mcp_outcomes import fault_of, is_lost
from runtime.outside.mcp_transports import EXCHANGE, Exchange, Streams, over_http, over_stdio
from runtime.ports import Fault, Json

T = TypeVar("T")

IDEMPOTENCY_KEY = "handrail/idempotency-key"
MOST_PAGES = 100


class Link:
    """The SDK must be entered and left by one task, so each link has an owner. Any task may send through it."""

    def __init__(self, name: str, profile: McpProfile, route: Route, folder: Path) -> None:
        self.ended = asyncio.Event()
        """Set once the link takes no new requests."""
        self.heard_at = route.clock.now()
        self._profile, self._route = profile, route
        self._client: Client | None = None
        self._failure = Fault("network", f"{route.peer} closed the connection.")
        self._settled = asyncio.Event()
        self._in_flight = 0
        self._called = False
        # Unlike a task's own cancellation, this waits for the SDK to stop the server's process.
        self._scope = anyio.CancelScope()
        transport = (
            over_http(profile)
            if profile.url
            else over_stdio(name, profile, folder, route.secrets, self.retire, lambda: self._called)
        )
        self.owner = asyncio.create_task(self._own(transport), name=f"mcp {name}", context=Context())

    async def opened(self) -> None:
        await self._settled.wait()
        if self._client is None:
            raise self._failure

    def retire(self) -> None:
        """Take no new requests, and close when those in flight are over: cutting one off could put a write in doubt."""
        self.ended.set()
        if self._client and not self._in_flight:
            self.close()

    def close(self) -> None:
        self.ended.set()
        self._scope.cancel()

    async def _own(self, transport: AbstractAsyncContextManager[Streams]) -> None:
        exchange, peer = Exchange(), self._route.peer
        EXCHANGE.set(exchange)
        try:
            with self._scope:
                # Checking a result against its schema could only turn a write that happened into an error.
                async with Client(transport, validate_tool_results=False, cache=None) as self._client:
                    self._settled.set()
                    await anyio.sleep_forever()
        except OSError as error:
            self._failure = Fault("rejected", f"{peer} could not be started: {error}")
        except Exception as error:
            self._failure = fault_of(peer, error, exchange, self._profile.output_limit_bytes)
        finally:
            self.ended.set()
            self._settled.set()

    async def list_tools(self) -> list[types.Tool]:
        async def every_page(client: Client) -> list[types.Tool] | None:
            tools, cursor = [], None
            for _ in range(MOST_PAGES):
                page = await client.list_tools(cursor=cursor)
                tools += page.tools
                if not (cursor := page.next_cursor):
                    return tools
            return None

        if (tools := await self._request(every_page)) is None:
            raise Fault("invalid", f"{self._route.peer} lists more than {MOST_PAGES} pages of tools.")
        return tools

    async def call_tool(self, tool: str, arguments: Json, key: str) -> types.CallToolResult:
        self._called = True
        meta: types.RequestParamsMeta = {IDEMPOTENCY_KEY: key}  # type: ignore[misc]
        return await self._request(lambda client: client.call_tool(tool, arguments, meta=meta))

    async def probe(self) -> None:
        """Retires the link if the server is gone or has forgotten it. Raises Fault if it is there but unwell."""
        try:
            await self._request(_greet)
        except Fault as fault:
            if fault.kind in ("rate_limit", "server_error") and fault.status:
                raise
            # Any JSON-RPC answer is a sign of life. Some servers answer 400 for a session that they do not know.
            if fault.status:
                self.retire()

    async def _request(self, send: Callable[[Client], Awaitable[T]]) -> T:
        if self._client is None or self.ended.is_set():
            raise Fault("network", f"{self._route.peer} closed the connection before the call was sent.")
        exchange = Exchange()
        token = EXCHANGE.set(exchange)
        self._in_flight += 1
        try:
            reply = await send(self._client)
        except Exception as error:
            if is_lost(error):
                self.ended.set()
            raise fault_of(self._route.peer, error, exchange, self._profile.output_limit_bytes) from None
        finally:
            EXCHANGE.reset(token)
            self._in_flight -= 1
            if self.ended.is_set():
                self.retire()
        self.heard_at = self._route.clock.now()
        return reply


async def _greet(client: Client) -> object:
    if client.protocol_version in MODERN_PROTOCOL_VERSIONS:
        return await client.session.send_discover(client.protocol_version)
    return await client.session.send_ping()
