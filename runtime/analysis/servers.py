"""What the MCP servers say of the tools that a config names."""

import asyncio
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from runtime import fields
from runtime.analysis.flow import Finding, Flow
from runtime.config.config import Config
from runtime.config.values import Where, leaves, suggest
from runtime.ports import Fault, Json, NoSuchTool, Tool, Tools
from runtime.templates import is_template


@dataclass
class Catalogue:
    tools: dict[str, Tool] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)
    """By tool, the cause."""
    down: dict[str, str] = field(default_factory=dict)
    """By server, the cause."""


async def catalogue(config: Config, tools: Tools) -> Catalogue:
    """Lists tools, and calls none."""
    found = Catalogue()
    used = {target for owner in config.callees.values() for target in owner.targets}

    async def ask(server: str) -> None:
        named = {f"{server}.{tool}" for tool in config.settings.mcp[server].effects}
        # No tool has an empty name, so a refusal that names it shows that the server listed its tools.
        for target in [f"{server}.", *sorted(named | {name for name in used if name.startswith(f"{server}.")})]:
            try:
                found.tools[target] = await tools.describe(target)
            except NoSuchTool as fault:
                if target != f"{server}.":
                    found.missing[target] = fault.message
            except Fault as fault:
                found.down[server] = fault.message
                return

    await asyncio.gather(*map(ask, config.settings.mcp))
    return found


def against_servers(config: Config, flows: Mapping[str, Flow], found: Catalogue) -> Iterator[Finding]:
    settings = config.sources["settings"]
    for server, cause in found.down.items():
        yield Finding(settings.problem(("mcp", server), cause), "server_down", error=True)
    for target, cause in found.missing.items():
        server, _, tool = target.partition(".")
        if tool in config.settings.mcp[server].effects:
            yield Finding(settings.problem(("mcp", server, "effects", tool), cause), "no_such_tool", error=True)
    for flow in flows.values():
        uses = [(where, entry.tool) for _, where, entry in flow.offers()]
        uses += [(flow.at(name, "call"), step.call) for name, step in flow.steps.items() if step.call]
        yield from (
            flow.found(at, "no_such_tool", found.missing[t], error=True) for at, t in uses if t in found.missing
        )
        for name, step in flow.steps.items():
            if step.call in found.tools and isinstance(step.with_, dict):
                for inside, cause, error in _misfits(found.tools[step.call].schema, step.with_):
                    yield flow.found(flow.at(name, "with", *inside), "arguments", f"{step.call} {cause}", error=error)


def _misfits(schema: Json, given: dict[str, Any]) -> Iterator[tuple[Where, str, bool]]:
    known = schema.get("properties") or {}
    closed = schema.get("additionalProperties") is False
    if (closed or (known and "additionalProperties" not in schema)) and "patternProperties" not in schema:
        yield from (((key,), f"has no argument `{key}`{suggest(key, known)}", closed) for key in given.keys() - known)
    filled = {where[0] for where, text in leaves(given) if isinstance(text, str) and is_template(text)}
    try:
        fields.check(schema, given)
    except fields.Invalid as invalid:
        # What a template will give is not known yet, and so neither is a fault in the arguments as a whole.
        for key, cause in invalid.problems.items():
            if key and key not in given:
                yield (), f"needs `{key}`", True
            elif key and key not in filled:
                yield (key,), f"refuses this value: {cause}", True
