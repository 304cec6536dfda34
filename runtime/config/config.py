"""A whole config folder, read and checked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from runtime.config.agents import Agent, Function
from runtime.config.secrets import Secrets
from runtime.config.settings import ModelProfile, Settings
from runtime.config.steps import Step
from runtime.config.triggers import Trigger
from runtime.config.values import Where, reachable

if TYPE_CHECKING:
    from runtime.config.document import Document

__all__ = ["Config", "ConfigError", "Problem", "Secrets"]


@dataclass(frozen=True, order=True)
class Problem:
    file: str
    """From the config folder, such as `agents/helper.yaml`."""
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


@dataclass(frozen=True)
class Unset:
    """A use of a variable that has no value."""

    name: str
    where: Where
    problem: Problem


class ConfigError(Exception):
    def __init__(self, problems: list[Problem], unset: Sequence[Unset] = ()) -> None:
        super().__init__(problems)
        self.problems = problems
        self.unset = [each for each in unset if each.problem in problems]
        """Those of them that are a variable with no value."""

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


@dataclass
class Config:
    folder: Path
    settings: Settings = field(default_factory=Settings)
    agents: dict[str, Agent] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)
    triggers: dict[str, Trigger] = field(default_factory=dict)
    secrets: Secrets = field(default_factory=Secrets)
    warnings: list[Problem] = field(default_factory=list)
    unset: list[Unset] = field(default_factory=list)
    """Empty unless it was loaded offline."""
    sources: dict[str, "Document"] = field(default_factory=dict, repr=False, compare=False)
    """The lines, and none of the data, of `settings` and of each of `callees`."""

    @property
    def callees(self) -> dict[str, Agent | Function]:
        """By `agent.NAME` and `function.NAME`."""
        agents = {f"agent.{name}": agent for name, agent in self.agents.items()}
        return agents | {f"function.{name}": function for name, function in self.functions.items()}

    def callee(self, target: str) -> Agent | Function | None:
        """One of `callees`, without listing them all."""
        kind, _, name = target.partition(".")
        return self.agents.get(name) if kind == "agent" else self.functions.get(name) if kind == "function" else None

    def reach(self, callee: str) -> set[str]:
        """It, and the agents and functions that it can call at any depth."""
        calls = {name: owner.targets for name, owner in self.callees.items()}
        return reachable([callee], calls) & calls.keys()

    def profiles_for(self, owner: Agent | Function, step: Step | None = None) -> list[str]:
        """The model profile that answers there, then its fallbacks in order."""
        chain, name = [], (step and step.model and step.model.profile) or owner.model.profile
        while name in self.settings.models:
            chain.append(name)
            name = self.settings.models[name].fallback
        return chain

    def profiles_used(self, callees: Iterable[str]) -> set[str]:
        """The model profiles that those agents and functions may ask themselves."""
        used: set[str] = set()
        for owner in map(self.callees.__getitem__, callees):
            # An agent answers messages, whatever its script does.
            steps = [None, *owner.script.values()] if isinstance(owner, Agent) else owner.steps.values()
            used.update(*(self.profiles_for(owner, step) for step in steps if step is None or step.prompt))
        return used

    def lacks_key(self, profile: ModelProfile) -> bool:
        """Other providers may need none, or find their own."""
        return profile.provider == "anthropic" and not (profile.api_key or self.secrets.get("ANTHROPIC_API_KEY"))

    @property
    def database_url(self) -> str:
        """`settings.database`, with a SQLite file's path made absolute. It names no driver unless the author did."""
        scheme, _, path = self.settings.database.partition(":///")
        if not scheme.startswith("sqlite") or path == ":memory:":
            return self.settings.database
        return f"{scheme}:///{self.folder.absolute() / Path(path).expanduser()}"
