"""A real MCP server in the test's own event loop, on loopback, whose tools each test defines."""

import asyncio
import inspect
import json
import socket
from typing import NamedTuple

import uvicorn
from mcp import types
from mcp.server.lowlevel import Server

from tests.support import ports

KEY = "handrail/idempotency-key"
HINTS = {
    "read": types.ToolAnnotations(read_only_hint=True),
    "idempotent": types.ToolAnnotations(idempotent_hint=True),
    "write": types.ToolAnnotations(read_only_hint=False),
    None: None,
}


class Call(NamedTuple):
    tool: str
    arguments: dict
    key: str | None


class Ledger:
    """`async with Ledger() as ledger`. Entering it again after leaving serves the same `url`."""

    def __init__(self, page_size=100, json_response=True):
        self.calls = []
        self.url = ""
        self.intercept = None
        """An ASGI app that answers in the server's place while it is set."""
        self.intercepted = 0
        self._page_size = page_size
        self._json_response = json_response
        self._port = 0
        self._tools = {}
        self._handlers = {}
        self._arrival = asyncio.Event()

    def add(self, name, handler, effect="read", schema=None):
        """The handler gets the arguments, and gives a dict, a str or a whole result. It raises for an error result."""
        self._handlers[name] = handler
        self._tools[name] = types.Tool(
            name=name,
            description=f"The ledger's {name}",
            input_schema=schema or {"type": "object"},
            annotations=HINTS[effect],
        )

    def answer_calls_with(self, app):
        """Let an ASGI app, such as a Starlette response, answer tool calls. `intercepted` counts them."""

        async def intercept(scope, receive, send):
            is_call = (b"mcp-method", b"tools/call") in scope["headers"]
            self.intercepted += is_call
            await (app if is_call else self._app)(scope, receive, send)

        self.intercept = intercept

    async def called(self, tool, n=1):
        while sum(call.tool == tool for call in self.calls) < n:
            self._arrival.clear()
            await self._arrival.wait()

    async def __aenter__(self):
        server = Server("ledger", on_list_tools=self._list, on_call_tool=self._call)
        self._app = server.streamable_http_app(json_response=self._json_response)
        listener = socket.create_server(("127.0.0.1", self._port)) if self._port else ports.listener()
        # Accepted sockets inherit this. Without it, each reply waits 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self._port}/mcp"
        ready, self._leaving = asyncio.Event(), asyncio.Event()
        self._task = asyncio.create_task(self._serve(server, listener, ready))
        await ready.wait()
        return self

    async def __aexit__(self, *_):
        self._leaving.set()
        await self._task

    async def _serve(self, server, listener, ready):
        # Server.serve() would take over signals, and polls ten times a second for its own ending.
        config = uvicorn.Config(self._route, interface="asgi3", lifespan="off", ws="none", log_config=None)
        config.load()
        web = uvicorn.Server(config)
        web.lifespan = config.lifespan_class(config)
        async with server.session_manager.run():
            await web.startup([listener])
            ready.set()
            await self._leaving.wait()
            for listening in web.servers:
                listening.close()
            for connection in list(web.server_state.connections):
                connection.transport.abort()
            for task in web.server_state.tasks:
                task.cancel()
            await asyncio.gather(*web.server_state.tasks, return_exceptions=True)

    async def _route(self, scope, receive, send):
        try:
            await (self.intercept or self._app)(scope, receive, send)
        except asyncio.CancelledError:
            # uvicorn would log a traceback for each call that was still being held.
            if not self._leaving.is_set():
                raise

    async def _list(self, context, params):
        start = int(params.cursor) if params and params.cursor else 0
        end = start + self._page_size
        tools = list(self._tools.values())
        return types.ListToolsResult(tools=tools[start:end], next_cursor=str(end) if end < len(tools) else None)

    async def _call(self, context, params):
        arguments = params.arguments or {}
        self.calls.append(Call(params.name, arguments, (params.meta or {}).get(KEY)))
        self._arrival.set()
        try:
            value = self._handlers[params.name](arguments)
            if inspect.isawaitable(value):
                value = await value
        except Exception as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        if isinstance(value, types.CallToolResult):
            return value
        if isinstance(value, str):
            return types.CallToolResult(content=[types.TextContent(text=value)])
        return types.CallToolResult(content=[types.TextContent(text=json.dumps(value))], structured_content=value)
