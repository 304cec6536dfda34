"""`handrail tools`."""

import asyncio
from collections.abc import Iterator
from dataclasses import asdict
from textwrap import shorten
from typing import Annotated, Any

import typer

from bot.cli.check_servers import list_tools
from bot.cli.shared import CONFIG, ConfigOption, JsonOption, fail, load_or_exit, print_json
from runtime.config.values import suggest
from runtime.ports import Tool


def command(
    servers: Annotated[list[str] | None, typer.Argument(metavar="[SERVER]...", help="Without any, all.")] = None,
    folder: ConfigOption = CONFIG,
    as_json: JsonOption = False,
) -> None:
    """List each MCP server's tools, with their effects and arguments. Calls none, and needs no Slack token."""
    config = load_or_exit(folder, offline=True)
    known = config.settings.mcp
    if not (chosen := servers or list(known)):
        fail("settings.yaml has no server under `mcp`.")
    for name in chosen:
        if name not in known:
            fail(f"There is no MCP server `{name}`{suggest(name, known)}")
    if unset := [str(each.problem) for each in config.unset if each.where[0] == "mcp" and each.where[1] in chosen]:
        fail("\n".join(unset))
    found = asyncio.run(list_tools(config, chosen))
    if as_json:
        print_json({name: asdict(tool) for name, tool in found.tools.items()})
    elif found.tools:
        typer.echo("\n\n".join("\n".join(_lines(name, tool)) for name, tool in found.tools.items()))
    if found.down:
        fail("\n".join(found.down.values()))


def _lines(name: str, tool: Tool) -> Iterator[str]:
    yield f"{typer.style(name, bold=True)} ({tool.effect})"
    if tool.description:
        yield f"  {shorten(tool.description, 116)}"
    required = tool.schema.get("required") or ()
    for argument, schema in (tool.schema.get("properties") or {}).items():
        yield f"    {argument}: {_type(schema)}{'' if argument in required else ', optional'}"


def _type(schema: Any) -> str:
    if not isinstance(schema, dict):
        return "any"
    if choices := schema.get("enum") or [_type(each) for each in schema.get("anyOf", ())]:
        return " or ".join(map(str, choices))
    kind = schema.get("type", "any")
    return " or ".join(kind) if isinstance(kind, list) else str(kind)
