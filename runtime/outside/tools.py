"""The deployment's MCP servers, and its HTTP steps."""

from typing import TYPE_CHECKING

from runtime.clock import Clock
from runtime.config.config import Config
from runtime.outside.http import HttpSteps
from runtime.outside.retiring import Retiring
from runtime.ports import Fault, Json, Result, Sending, Tool

if TYPE_CHECKING:
    from runtime.outside.mcp_server import McpServer


class ToolProfiles:
    def __init__(self, config: Config, clock: Clock) -> None:
        self._config = config
        self._clock = clock
        self._servers: dict[str, McpServer] = {}
        self._http: HttpSteps | None = None
        self._retiring = Retiring()

    async def start(self) -> None:
        """Begin to connect to every server, and wait for none."""
        for name in self._config.settings.mcp:
            self._server(name)

    def adopt(self, config: Config) -> None:
        """A server whose settings are as they were keeps its connection."""
        old, new, self._config = self._config.settings, config.settings, config
        same_timeout = old.execution.tool_timeout == new.execution.tool_timeout
        self._retire([name for name in self._servers if not same_timeout or old.mcp[name] != new.mcp.get(name)])

    async def close(self) -> None:
        self._retire(list(self._servers))
        await self._retiring.close()

    def known(self, name: str) -> Tool | None:
        server, _, tool = name.partition(".")
        return self._servers[server].tools.get(tool) if server in self._servers else None

    async def describe(self, name: str) -> Tool:
        if known := self.known(name):
            return known
        server, _, tool = name.partition(".")
        with self._retiring.using(self._server(server)) as asked:
            described = await asked.describe(tool)
        # A call is about to be sent on the strength of this effect, and it will go to the server in force.
        return described if self._servers.get(server) is asked else await self.describe(name)

    async def listed(self, server: str) -> dict[str, Tool]:
        with self._retiring.using(self._server(server)) as asked:
            return {f"{server}.{name}": tool for name, tool in (await asked.listed()).items()}

    async def call(self, name: str, arguments: Json, sending: Sending) -> Result:
        server, _, tool = name.partition(".")
        with self._retiring.using(self._server(server)) as called:
            return await called.call(tool, arguments, sending)

    async def http(self, request: Json, sending: Sending) -> Result:
        self._http = self._http or HttpSteps(self._config, self._clock)
        with self._retiring.using(self._http) as steps:
            return await steps.call(request, sending)

    def _retire(self, servers: list[str]) -> None:
        for name in servers:
            self._retiring.retire(self._servers.pop(name))
        if self._http:
            self._retiring.retire(self._http)
            self._http = None

    def _server(self, name: str) -> "McpServer":
        if name not in self._config.settings.mcp:
            raise Fault("rejected", f"There is no MCP server {name}.")
        if name not in self._servers:
            # The SDK takes about a second to import, so a deployment with no server never does.
            from runtime.outside.mcp_server import McpServer

            self._servers[name] = McpServer(name, self._config, self._clock)
        return self._servers[name]
