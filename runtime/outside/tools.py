"""The deployment's MCP servers, and its HTTP steps."""

import asyncio
from typing import TYPE_CHECKING

from runtime.clock import Clock
from runtime.config.config import Config
from runtime.outside.http import HttpSteps
from runtime.ports import Fault, Json, Result, Sending, Tool

if TYPE_CHECKING:
    from runtime.outside.mcp_server import McpServer


class ToolProfiles:
    def __init__(self, config: Config, clock: Clock) -> None:
        self._config = config
        self._clock = clock
        self._servers: dict[str, McpServer] = {}
        self._http: HttpSteps | None = None

    async def start(self) -> None:
        """Begin to connect to every server, and wait for none."""
        for name in self._config.settings.mcp:
            self._server(name)

    async def close(self) -> None:
        parts: list[McpServer | HttpSteps] = [*self._servers.values(), *([self._http] if self._http else [])]
        self._servers, self._http = {}, None
        await asyncio.gather(*(part.close() for part in parts))

    async def describe(self, name: str) -> Tool:
        server, _, tool = name.partition(".")
        return await self._server(server).describe(tool)

    async def call(self, name: str, arguments: Json, sending: Sending) -> Result:
        server, _, tool = name.partition(".")
        return await self._server(server).call(tool, arguments, sending)

    async def http(self, request: Json, sending: Sending) -> Result:
        self._http = self._http or HttpSteps(self._config, self._clock)
        return await self._http.call(request, sending)

    def _server(self, name: str) -> "McpServer":
        if name not in self._config.settings.mcp:
            raise Fault("rejected", f"There is no MCP server {name}.")
        if name not in self._servers:
            # The SDK takes about a second to import, so a deployment with no server never does.
            from runtime.outside.mcp_server import McpServer

            self._servers[name] = McpServer(name, self._config, self._clock)
        return self._servers[name]
