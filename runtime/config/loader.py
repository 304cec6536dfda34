"""Reading a config folder, and reporting all that is wrong with it at once."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from dotenv import dotenv_values

from runtime.config.agents import Agent, Function
from runtime.config.checks import Checker, Documents
from runtime.config.config import Config, ConfigError, Problem
from runtime.config.document import Document, read
from runtime.config.settings import Settings
from runtime.config.steps import Step
from runtime.config.triggers import Trigger
from runtime.config.validation import validate
from runtime.config.values import NAME
from runtime.config.variables import Variables

__all__ = ["Config", "ConfigError", "Problem", "environment", "load"]

_SUFFIXES = (".yaml", ".yml")
_KINDS = ("agents", "functions", "triggers")


def load(folder: Path, *, env: Mapping[str, str] | None = None, offline: bool = False) -> Config:
    """Raises ConfigError. Offline, a variable that is not set is no problem, and its setting is not fit to use."""
    files = Files(folder)
    variables = Variables(environment(folder) if env is None else env, offline=offline)
    documents = Documents(files.settings(), *(files.named(kind) for kind in _KINDS))

    settings = validate(Settings, documents.settings, variables.substitute(documents.settings))
    config = Config(folder.absolute(), settings or Settings())
    for name, document in documents.agents.items():
        if document.data and (agent := validate(Agent, document)):
            config.agents[name] = agent
            _note_requests(variables, document, "script", agent.script)
    for name, document in documents.functions.items():
        if document.data and (function := validate(Function, document)):
            config.functions[name] = function
            _note_requests(variables, document, "steps", function.steps)
    for name, document in documents.triggers.items():
        unset = variables.substitute(document, under=("webhook", "secret"))
        if document.data and (trigger := validate(Trigger, document, unset)):
            config.triggers[name] = trigger
    Checker(config, documents).check()
    config.secrets, config.unset = variables.secrets(), variables.unset

    def fit_to_print(own: list[Problem], found: Iterable[list[Problem]]) -> list[Problem]:
        return sorted(
            replace(p, message=config.secrets.scrub(variables.unread(p.message))) for p in {*own}.union(*found)
        )

    if problems := fit_to_print(files.problems, (document.problems for document in documents)):
        raise ConfigError(problems, variables.unset)
    config.warnings = fit_to_print(files.warnings, (document.warnings for document in documents))
    sources = {"settings": documents.settings}
    sources |= {f"agent.{name}": document for name, document in documents.agents.items()}
    sources |= {f"function.{name}": document for name, document in documents.functions.items()}
    config.sources = {name: Document(document.file, lines=document.lines) for name, document in sources.items()}
    return config


def environment(folder: Path) -> dict[str, str]:
    env: dict[str, str] = {}
    for path in (Path(".env"), folder / ".env"):
        try:
            values = dotenv_values(path, interpolate=False, encoding="utf-8-sig")
        except (OSError, UnicodeDecodeError):
            raise ConfigError([Problem(str(path), 1, "cannot be read as UTF-8 text")]) from None
        env |= {name: value for name, value in values.items() if value}
    return env | {name: value for name, value in os.environ.items() if value}


def _note_requests(variables: Variables, document: Document, section: str, steps: Mapping[str, Step]) -> None:
    for name, step in steps.items():
        if step.http:
            variables.note(step.http, document, (section, name, "http"))


class Files:
    """Finds the folder's files, and says which ones look meant for Handrail but will not be read."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.problems: list[Problem] = []
        self.warnings: list[Problem] = []

    def settings(self) -> Document:
        found = []
        entries = self._entries(self._folder)
        for path in entries:
            if path.stem == "settings" and path.suffix.lower() in _SUFFIXES:
                found.append(path.name)
            elif path.name not in _KINDS and (near := get_close_matches(path.name, [*_KINDS, "settings.yaml"], 1, 0.8)):
                self.warnings.append(Problem(path.name, 1, f"is not read; did you mean `{near[0]}`?"))
        if not found and not any(path.name in _KINDS for path in entries):
            message = f"not found in {self._folder}; `handrail init` writes a config folder"
            raise ConfigError(self.problems or [Problem("settings.yaml", 1, message)])
        self.problems += [Problem(other, 1, f"{found[0]} is there too; keep one") for other in found[1:]]
        return read(self._folder, found[0]) if found else Document("settings.yaml")

    def named(self, kind: str) -> dict[str, Document]:
        documents: dict[str, Document] = {}
        taken: dict[str, str] = {}
        for path in self._entries(self._folder / kind):
            file = f"{kind}/{path.name}"
            if path.suffix.lower() not in _SUFFIXES:
                if path.suffix != ".md":
                    self.warnings.append(Problem(file, 1, f"is not read: only {kind}/NAME.yaml is"))
            elif not re.fullmatch(NAME, path.stem):
                self.problems.append(Problem(file, 1, "name the file with up to 54 letters, digits, _ and -"))
            elif (first := taken.setdefault(path.stem.casefold(), file)) != file:
                self.problems.append(Problem(file, 1, f"has the same name as {first}, ignoring case"))
            else:
                document = documents[path.stem] = read(self._folder, file)
                if not document.data and not document.problems:
                    document.error((), "is empty")
        return documents

    def _entries(self, folder: Path) -> list[Path]:
        try:
            return sorted(path for path in folder.iterdir() if not path.name.startswith(".") and path.name[-1] != "~")
        except FileNotFoundError:
            return []
        except OSError as error:
            self.problems.append(Problem(str(folder), 1, f"cannot be read as a folder: {error.strerror}"))
            return []
