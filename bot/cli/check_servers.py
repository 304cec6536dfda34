"""Asking the MCP servers for their tools, for `check` and `doctor`."""

from collections.abc import Mapping
from typing import Any

import structlog

from runtime.analysis.servers import Catalogue, catalogue
from runtime.clock import Clock
from runtime.config.config import Config
from runtime.outside.tools import ToolProfiles


async def ask_servers(config: Config) -> Catalogue:
    last_words: dict[str, str] = {}

    def keep_last_words(_: Any, __: str, event: Mapping[str, Any]) -> Any:
        # The log would spoil the report, but what a server wrote as it died is usually the cause.
        if "line" in event:
            last_words[event["server"]] = event["line"]
        raise structlog.DropEvent

    tools, logging = ToolProfiles(config, Clock()), structlog.get_config()
    structlog.configure(processors=[keep_last_words])
    try:
        found = await catalogue(config, tools)
    finally:
        await tools.close()
        structlog.configure(**logging)
    for server in found.down.keys() & last_words.keys():
        found.down[server] += f" It wrote: {last_words[server].strip()}"
    return found
