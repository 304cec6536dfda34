"""One MCP server: its tools as last listed, and a connection that is replaced whenever it ends."""

import asyncio
from collections.abc import Awaitable, Callable
from contextvars import Context
from dataclasses import replace

import structlog
from mcp import types

from runtime.clock import Clock
from runtime.config.config import Config
from runtime.config.values import suggest
from runtime.outside.attempt import Call, Gate, Limit, Route, attempt
from runtime.outside.mcp_link import Link
from runtime.outside.mcp_outcomes import result_of
from runtime.ports import Bounds, Effect, Fault, Json, NoSuchTool, Result, Sending, Tool

log = structlog.get_logger()

RELIST_EVERY = 60.0
FIRST_PAUSE, LONGEST_PAUSE = 1.0, 30.0
FAILURES_BEFORE_RESTART = 3
TRUSTED_FOR = 5.0
"""A read goes straight out this long after the server's last answer."""


class McpServer:
    def __init__(self, name: str, config: Config, clock: Clock) -> None:
        self._name, self._folder, self._clock = name, config.folder, clock
        self._profile = profile = config.settings.mcp[name]
        timeout = Limit("tool_timeout", config.settings.execution.tool_timeout)
        gate = Gate(profile.concurrency, profile.queue_limit, clock)
        self._route = Route(
            f"The MCP server {name}", clock, config.secrets, timeout, profile.request_timeout, profile.retry, gate
        )
        self.tools: dict[str, Tool] = {}
        """As last listed."""
        self._outage: Fault | None = None
        """Why `describe` last waited in vain. Until a listing succeeds, it does not wait again."""
        self._link: Link | None = None
        self._unclosed: set[Link] = set()
        self._opening: asyncio.Task[Link | Fault] | None = None
        self._keeper = asyncio.create_task(self._keep(), name=f"keep mcp {name}", context=Context())

    async def close(self) -> None:
        tasks = [task for task in (self._keeper, self._opening) if task]
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        for link in self._unclosed:
            link.close()
        if self._unclosed:
            await asyncio.wait([link.owner for link in self._unclosed])

    async def describe(self, tool: str) -> Tool:
        if tool not in self.tools:
            if self._outage:
                raise replace(self._outage)
            try:
                await self._chore(lambda: self._look_for(tool))
            except Fault as fault:
                self._outage = fault
                raise
        if tool not in self.tools:
            raise NoSuchTool("rejected", f"{self._route.peer} has no tool {tool}{suggest(tool, self.tools)}")
        return self.tools[tool]

    async def listed(self) -> dict[str, Tool]:
        await self._chore(lambda: self._checked_link(always=False))
        return self.tools

    async def call(self, tool: str, arguments: Json, sending: Sending) -> Result:
        link: Link

        async def connect() -> None:
            nonlocal link
            link = await self._checked_link(always=sending.effect != "read" or sending.before is not None)

        async def send() -> Result:
            reply = await link.call_tool(tool, arguments, sending.key)
            return result_of(self._route.peer, reply, self._profile.output_limit_bytes, self._route.secrets)

        call = Call(send, connect, effect=sending.effect, bounds=sending.bounds, before=sending.before)
        result, attempts = await attempt(self._route, call)
        return replace(result, attempts=attempts)

    async def _look_for(self, tool: str) -> None:
        await self._checked_link(always=False)
        if tool not in self.tools:
            await self._refresh()

    async def _checked_link(self, always: bool) -> Link:
        """A server that died or restarted while idle is found out here, where nothing can be left in doubt."""
        if (link := self._live()) and (always or self._clock.now() - link.heard_at > TRUSTED_FOR):
            await link.probe()
        return self._live() or await self._new_link()

    def _live(self) -> Link | None:
        return self._link if self._link and not self._link.ended.is_set() else None

    async def _new_link(self) -> Link:
        """All who need a connection share one opening, which goes on if they give up."""
        if self._opening is None or self._opening.done():
            self._opening = asyncio.create_task(self._open(), context=Context())
        opened = await asyncio.shield(self._opening)
        if isinstance(opened, Fault):
            raise replace(opened)
        return opened

    async def _open(self) -> Link | Fault:
        link = Link(self._name, self._profile, self._route, self._folder)
        self._unclosed.add(link)
        link.owner.add_done_callback(lambda _: self._unclosed.discard(link))
        try:
            await self._chore(link.opened)
            await self._chore(lambda: self._list(link))
        except Fault as fault:
            link.close()
            return fault
        self._link = link
        return link

    async def _list(self, link: Link) -> None:
        self.tools = {tool.name: self._tool(tool) for tool in await link.list_tools()}
        self._outage = None

    def _tool(self, listed: types.Tool) -> Tool:
        hints = listed.annotations or types.ToolAnnotations()
        hinted: Effect = "read" if hints.read_only_hint else "idempotent" if hints.idempotent_hint else "write"
        description, schema = self._route.secrets.scrub([listed.description or listed.title or "", listed.input_schema])
        return Tool(description, schema, self._profile.effects.get(listed.name, hinted))

    async def _refresh(self) -> None:
        if link := self._live():
            await self._list(link)
        else:
            await self._new_link()

    async def _chore(self, work: Callable[[], Awaitable[object]]) -> None:
        """Connecting and listing have a call's timeout, but take no place from calls and have no effect."""
        try:
            await attempt(replace(self._route, gate=None), Call(work, bounds=Bounds(attempts_left=1)))
        except Fault as fault:
            raise replace(fault, in_doubt=False) from None

    async def _keep(self) -> None:
        """Keeps the connection and the list of tools fresh, and restarts a server that has stopped answering."""
        failures, pause = 0, FIRST_PAUSE
        while True:
            try:
                await self._chore(self._refresh)
            except Fault as fault:
                log.warning("mcp server is unavailable", server=self._name, reason=fault.message)
                failures += 1
                if failures >= FAILURES_BEFORE_RESTART and self._link:
                    self._link.retire()
            else:
                failures = 0
                if link := self._live():
                    await self._clock.wait(link.ended, self._clock.now() + RELIST_EVERY)
                if self._live():
                    pause = FIRST_PAUSE
                    continue
            await self._clock.sleep(pause)
            pause = min(pause * 2, LONGEST_PAUSE)
