"""Agents as MCP tools, at POST /mcp. The MCP SDK speaks the protocol, and keeps no session."""

import asyncio
import json
from collections.abc import MutableMapping
from importlib.metadata import version
from typing import Any

from aiohttp import web
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from bot.web.access import caller_of
from bot.web.errors import HttpError, as_http_error, cause_of
from bot.web.reading import body_of, object_in, shaped
from bot.web.routes import Call
from bot.web.shapes import RunId, Shape, Task
from runtime.config.agents import Agent
from runtime.config.config import Config
from runtime.desk import requests
from runtime.desk.endings import Endings
from runtime.desk.views import run_view
from runtime.engine.briefs import schema_of
from runtime.ports import Json
from runtime.record.events import Lineage
from runtime.record.run import CHECK_TASK
from runtime.record.values import ENDINGS
from runtime.store.reads import RunRow
from runtime.store.store import Store

_PREFIX = "agent__"
_CALL = "handrail.call"
Context = ServerRequestContext[Any, Any]


class Check(Shape):
    task_id: RunId


class AgentTools:
    def __init__(self, store: Store, endings: Endings) -> None:
        self._store, self._endings = store, endings
        server: Server[Any] = Server(
            "handrail", version=version("handrail"), on_list_tools=self._list, on_call_tool=self._call
        )
        self._manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
        self._closing = asyncio.Event()
        self._owner: asyncio.Task[None] | None = None

    async def start(self) -> None:
        running = asyncio.Event()

        # The manager must be left by the task that entered it.
        async def own() -> None:
            async with self._manager.run():
                running.set()
                await self._closing.wait()

        self._owner = asyncio.create_task(own())
        await running.wait()

    async def close(self) -> None:
        self._closing.set()
        if self._owner:
            await self._owner

    async def serve(self, request: web.Request, config: Config) -> web.Response:
        """Hands one request to the SDK's ASGI application."""
        call = Call(request, config, caller_of(request, config))
        body = json.dumps(object_in(await body_of(request))).encode()
        incoming: asyncio.Queue[Json] = asyncio.Queue()
        incoming.put_nowait({"type": "http.request", "body": body})
        response, pieces = web.Response(), []

        async def send(message: MutableMapping[str, Any]) -> None:
            if message["type"] == "http.response.start":
                response.set_status(message["status"])
                response.headers.extend((name.decode(), value.decode()) for name, value in message["headers"])
            pieces.append(message.get("body", b""))

        headers = [(name.lower(), value) for name, value in request.raw_headers]
        scope = {"type": "http", "method": "POST", "path": request.path, "query_string": b"", "headers": headers}
        await self._manager.handle_request(scope | {_CALL: call}, incoming.get, send)
        response.body = b"".join(pieces)
        return response

    async def _list(self, context: Context, _: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        call = _call_in(context)
        agents = {name: agent for name, agent in call.config.agents.items() if call.caller.reaches(f"agent.{name}")}
        check = types.Tool(
            name=CHECK_TASK,
            description="Waits for a task that an agent's tool began, and gives its result if it has one by then.",
            input_schema=Check.model_json_schema(),
            annotations=types.ToolAnnotations(read_only_hint=True),
        )
        return types.ListToolsResult(tools=[*(_tool(name, agent) for name, agent in agents.items()), check])

    async def _call(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        call = _call_in(context)
        try:
            id = await self._task(call, params.name, params.arguments or {})
            return _result(await self._endings.wait(id, call.config.settings.execution.delegation.wait))
        except Exception as error:
            cause = cause_of(as_http_error(error), call.config)
            return types.CallToolResult(content=[types.TextContent(text=cause.message)], is_error=True)

    async def _task(self, call: Call, tool: str, arguments: Json) -> str:
        if tool == CHECK_TASK:
            return (await call.caller.run(self._store, shaped(Check, arguments).task_id)).id
        name = tool.removeprefix(_PREFIX)
        if name == tool or name not in call.config.agents or not call.caller.reaches(target := f"agent.{name}"):
            raise HttpError(404, "not_found", f"There is no tool `{tool[:80]}` for this key.")
        task = shaped(Task, arguments)
        about: Json = {"message": task.message, "lineage": _as_task(call.config)}
        return (await requests.start(call.config, self._store, target, task.input, **about)).id


def _call_in(context: Context) -> Call:
    assert context.request
    call: Call = context.request.scope[_CALL]
    return call


def _tool(name: str, agent: Agent) -> types.Tool:
    return types.Tool(name=_PREFIX + name, description=agent.description or name, input_schema=schema_of(agent))


def _as_task(config: Config) -> Lineage:
    """The bounds of a delegated task whose parent is elsewhere. Unlike a caller's deadline, they let it park."""
    seconds = config.settings.execution.delegation.timeout
    return Lineage([], [], 1, {}, [], [], [], prompt=False, seconds=seconds, limit="delegation.timeout")


def _text_of(output: Any) -> str:
    match output:
        case None:
            return "The task is completed."
        case {"text": str(text), **rest} if not rest:
            return text
    return json.dumps(output, ensure_ascii=False)


def _result(row: RunRow) -> types.CallToolResult:
    view = run_view(row)
    if row.status == "completed":
        text = _text_of(view.output)
    elif row.status in ENDINGS:
        text = f"The task is {row.status}. {view.error.message if view.error else ''}".strip()
    else:
        state = f"{row.status} ({row.reason})" if row.reason else row.status
        text = f"The task is {state}, and goes on. Call {CHECK_TASK} with the task_id {row.id} for its result."
    return types.CallToolResult(
        content=[types.TextContent(text=text)],
        structured_content={"task_id": row.id} | view.model_dump(include={"status", "reason", "output", "error"}),
        is_error=row.status in ENDINGS and row.status != "completed",
    )
