"""Fitting the demo to a config: its people and channels, and what it could change outside."""

import re

from bot.example_config import example_folder
from bot.playground.workspace import Person, Workspace
from runtime.analysis.names import channels_named, people_named
from runtime.config.agents import Agent
from runtime.config.config import Config
from runtime.config.values import is_group
from runtime.templates import is_template

_GROUP_SIZE = 3
"""Someone to ask, and a quorum of two others."""


def populate(workspace: Workspace, config: Config) -> None:
    """Adds the people, groups and channels that the config names and the workspace lacks."""

    def add_person(name: str, id: str | None = None, email: str | None = None) -> Person:
        letters = re.sub(r"[^A-Z0-9]", "", name.upper())
        while not id and f"U0{letters}" in workspace.people:
            letters += "X"
        person = workspace.add_person(id or f"U0{letters}", name, email=email)
        workspace.dm(person.id)
        return person

    # Ids first, so that none of them is made up for someone else.
    for name in sorted(people_named(config), key=lambda name: ("@" in name or is_group(name), name)):
        known = {each for person in workspace.people.values() for each in (person.id, (person.email or "").lower())}
        known |= {each for group in workspace.groups.values() for each in (group.id, f"@{group.handle}")}
        if is_template(name) or {name, name.lower()} & known:
            continue
        if is_group(name):
            handle = name.removeprefix("@").lower()
            members = [add_person(f"{handle} {n + 1}").id for n in range(_GROUP_SIZE)]
            workspace.add_group(f"S0DEMO{len(workspace.groups)}" if name[0] == "@" else name, handle, members)
        elif "@" in name:
            add_person(name.partition("@")[0], email=name.lower())
        else:
            add_person(name, id=name)
    for name in sorted(channels_named(config)):
        if name[0] in "#CG" and not is_template(name):
            id = f"C0DEMO{len(workspace.channels)}" if name[0] == "#" else name
            if not workspace.find_channel(name.lower() if name[0] == "#" else name):
                workspace.add_channel(id, name.removeprefix("#").lower())


def real_systems(config: Config) -> list[str]:
    """Whatever a run could reach, apart from models and the example's own servers, which keep nothing."""
    found = [f"the MCP server {name}" for name in config.settings.mcp if not _is_examples(config, name)]
    for name, owner in config.callees.items():
        steps = owner.script if isinstance(owner, Agent) else owner.steps
        found += [f"the HTTP step `{key}` of {name}" for key, step in steps.items() if step.http]
    return found + [f"the callback of trigger {name}" for name, trigger in config.triggers.items() if trigger.callback]


def _is_examples(config: Config, name: str) -> bool:
    server = config.settings.mcp[name]
    if server.command != "python" or len(server.args) != 1:
        return False
    shipped, script = (example_folder() / "servers").glob("*.py"), config.folder / server.args[0]
    return script.is_file() and script.read_bytes() in [each.read_bytes() for each in shipped]
