"""A conversation's brief: its model, its system text, and the tools that it is offered."""

import asyncio
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from runtime.config.agents import Agent, Function
from runtime.config.config import Config
from runtime.config.questions import Approval
from runtime.config.steps import Step, ToolEntry
from runtime.engine import prompts
from runtime.engine.deployment import Deployment
from runtime.engine.moves import agent_of, current_of
from runtime.fields import Fields, object_schema
from runtime.ports import Effect, Fault, Json, Tool
from runtime.record.run import CHECK_TASK, FINISH, READ_RESULT, Run, Talk
from runtime.store.transition import digest

_STRENGTH: list[Effect] = ["read", "idempotent", "write"]
_ASKS = Approval().model_dump(mode="json")
_TEXT = {"type": "string"}
_CHECK_TASK = {
    "name": CHECK_TASK,
    "description": "Wait a while longer for a task that another agent is working on, and get its result if it is done.",
    "input_schema": object_schema({"task_id": _TEXT}),
}
_READ_RESULT = {
    "name": READ_RESULT,
    "description": "Read on in a tool result that was shortened.",
    "input_schema": object_schema({"result": _TEXT, "offset": {"type": "integer"}}),
}


def step_of(run: Run, talk: Talk) -> Step | None:
    return run.visit.step if run.visit and talk.item is not None else None


def output_of(run: Run, talk: Talk) -> Fields | None:
    """The fields that it must end with."""
    if talk.kind == "intake":
        return run.definition.input
    return step.output if (step := step_of(run, talk)) else None


def is_due(run: Run, talk: Talk) -> bool:
    if talk.brief is None or (talk.briefed != run.turns and talk.kind != "aside"):
        return True
    return bool(talk.long_results) and READ_RESULT not in talk.brief["built_in"]


@lru_cache(maxsize=4096)
def tool_name(target: str) -> str:
    """A name that the model's API accepts, and that no other target has."""
    name = target.replace(".", "__", 1)
    # `a_.b` and `a._b` would be one name.
    if re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name) and "_." not in target:
        return name
    return f"{re.sub(r'[^a-zA-Z0-9_-]', '_', name)[:55]}_{digest(target)[:8]}"


async def write(deployment: Deployment, run: Run, talk: Talk) -> Json:
    config, step, output = deployment.config, step_of(run, talk), output_of(run, talk)
    owner = run.definition if isinstance(run.definition, Function) else agent_of(run, config)
    choice = step.model if step and step.model else owner.model
    profile = choice.profile or owner.model.profile or "default"
    options = (owner.model.options if profile == owner.model.profile else {}) | choice.options

    entries = _entries(config, run, talk, owner)
    described = await _describe_all(deployment, [entry.tool for entry in entries])
    offers: dict[str, Json] = {}
    tools, missing = [], []
    for entry in entries:
        if isinstance(tool := described[entry.tool], Fault):
            missing.append(f"{tool_name(entry.tool)} cannot be used just now: {tool}")
            continue
        if isinstance(tool, BaseException):
            raise tool
        approval = _approval(entry, tool)
        if talk.kind != "aside" or (tool.effect == "read" and approval is None):
            name = tool_name(entry.tool)
            tools.append({"name": name, "description": tool.description, "input_schema": tool.schema})
            offers[name] = {"target": entry.tool, "effect": tool.effect, "approval": approval}
            offers[name] |= {"schema": tool.schema} if approval else {"trusted": entry.approval == "never"}

    built_in = [_READ_RESULT] if talk.long_results else []
    if talk.kind != "aside" and any(offer["target"].startswith("agent.") for offer in offers.values()):
        built_in.append(_CHECK_TASK)
    if output is not None:
        description = "End this part of the work, with its result."
        built_in.append({"name": FINISH, "description": description, "input_schema": object_schema(output)})
    instructions = owner.instructions if isinstance(owner, Agent) else ""
    return {
        "profile": profile,
        "options": options,
        "identity": deployment.models.identity(profile),
        "system": "\n\n".join([prompts.system(instructions, talk, structured=output is not None), *missing]).strip(),
        "tools": [*tools, *built_in],
        "offers": offers,
        "built_in": [tool["name"] for tool in built_in],
    }


def _entries(config: Config, run: Run, talk: Talk, owner: Agent | Function) -> list[ToolEntry]:
    entries: Iterable[ToolEntry] = ()
    if step := step_of(run, talk):
        entries = step.tools
    elif isinstance(owner, Agent) and talk.kind == "chat":
        entries = owner.tools
    elif isinstance(owner, Agent) and talk.query and talk.query.trusted:
        listed = [*owner.tools, *(entry for phase in owner.script.values() for entry in phase.tools)]
        asking = {entry.tool for entry in listed if isinstance(entry.approval, Approval)}
        profile = config.settings.models.get(owner.model.profile or "default")
        usable = profile is None or profile.supports_tools
        entries = {entry.tool: entry for entry in listed if usable and entry.tool not in asking}.values()
    current = current_of(run, config)
    return [entry for entry in entries if current and entry.tool in current.offered]


def _approval(entry: ToolEntry, tool: Tool) -> Json | None:
    if isinstance(entry.approval, Approval):
        return entry.approval.model_dump(mode="json")
    # A child agent's calls ask for themselves.
    unasked = entry.approval == "never" or tool.effect == "read" or entry.tool.startswith("agent.")
    return None if unasked else _ASKS


async def _describe_all(deployment: Deployment, targets: list[str]) -> Mapping[str, Tool | BaseException]:
    """Servers that have to be waited for are waited for together."""
    known = {target: tool for target in targets if (tool := deployment.tools.known(target))}
    others = [target for target in targets if target not in known]
    found = await asyncio.gather(*(_describe(deployment, target) for target in others), return_exceptions=True)
    return known | dict(zip(others, found, strict=True))


async def _describe(deployment: Deployment, target: str) -> Tool:
    if (callee := deployment.config.callee(target)) is None:
        return await deployment.tools.describe(target)
    return Tool(callee.description or target, schema_of(callee), await effect_of(deployment, target))


def schema_of(callee: Agent | Function) -> Json:
    """What it is called with, as a tool."""
    schema = object_schema(callee.input)
    if isinstance(callee, Agent):
        needed = bool(schema["required"])
        fields = {"message": _TEXT | {"description": "The whole task: the agent sees nothing else."}, "input": schema}
        schema = object_schema(fields if callee.input else {"message": fields["message"]})
        schema["required"] = ["input" if needed else "message"]
    return schema


async def effect_of(deployment: Deployment, target: str) -> Effect:
    """The strongest effect of all that it can reach. What cannot be asked about is a write."""
    effects: set[Effect] = {"read"}
    config = deployment.config
    callees = {name: callee for name in config.reach(target) if (callee := config.callee(name))}
    for callee in callees.values():
        for step in (callee.script if isinstance(callee, Agent) else callee.steps).values():
            effects.add(step.http.strength if step.http else "write" if step.kind == "start" else "read")
    for tool in {target}.union(*(callee.targets for callee in callees.values())) - callees.keys():
        try:
            effects.add((await deployment.tools.describe(tool)).effect)
        except Fault:
            effects.add("write")
    return max(effects, key=_STRENGTH.index)
