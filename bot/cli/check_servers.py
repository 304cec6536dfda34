"""Asking the MCP servers for their tools, for `check`, `doctor` and `tools`."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import structlog

from runtime.analysis.servers import Catalogue, catalogue
from runtime.clock import Clock
from runtime.config.config import Config
from runtime.outside.tools import ToolProfiles
from runtime.ports import Fault


async def ask_servers(config: Config) -> Catalogue:
    """About the tools that the config names."""
    return await _quietly(config, lambda tools: catalogue(config, tools))


async def list_tools(config: Config, servers: list[str]) -> Catalogue:
    async def ask(tools: ToolProfiles) -> Catalogue:
        found, answers = Catalogue(), await asyncio.gather(*map(tools.listed, servers), return_exceptions=True)
        for server, answer in zip(servers, answers, strict=True):
            if isinstance(answer, Fault):
                found.down[server] = answer.message
            elif isinstance(answer, BaseException):
                raise answer
            else:
                found.tools |= answer
        return found

    return await _quietly(config, ask)


async def _quietly(config: Config, ask: Callable[[ToolProfiles], Awaitable[Catalogue]]) -> Catalogue:
    last_words: dict[str, str] = {}

    def keep_last_words(_: Any, __: str, event: Mapping[str, Any]) -> Any:
        # The log would spoil the report, but what a server wrote as it died is usually the cause.
        if "line" in event:
            last_words[event["server"]] = event["line"]
        raise structlog.DropEvent

    tools, logging = ToolProfiles(config, Clock()), structlog.get_config()
    structlog.configure(processors=[keep_last_words])
    try:
        found = await ask(tools)
    finally:
        await tools.close()
        structlog.configure(**logging)
    for server in found.down.keys() & last_words.keys():
        found.down[server] += f" It wrote: {last_words[server].strip()}"
    return found
