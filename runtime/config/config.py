"""A whole config folder, read and checked."""

from dataclasses import dataclass, field
from pathlib import Path

from runtime.config.agents import Agent, Function
from runtime.config.secrets import Secrets
from runtime.config.settings import Settings
from runtime.config.triggers import Trigger

__all__ = ["Config", "ConfigError", "Problem", "Secrets"]


@dataclass(frozen=True, order=True)
class Problem:
    file: str
    """From the config folder, such as `agents/helper.yaml`."""
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


class ConfigError(Exception):
    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(problems)
        self.problems = problems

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

    @property
    def database_url(self) -> str:
        """`settings.database`, with a SQLite file's path made absolute. It names no driver unless the author did."""
        scheme, _, path = self.settings.database.partition(":///")
        if not scheme.startswith("sqlite") or path == ":memory:":
            return self.settings.database
        return f"{scheme}:///{self.folder.absolute() / Path(path).expanduser()}"
