"""The options that several commands take, and ending a command with a cause rather than a traceback."""

import json
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

from runtime.config.loader import Config, ConfigError, load

CONFIG = Path("config")
ConfigOption = Annotated[Path, typer.Option("--config", metavar="DIR", help="The config folder.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_NO_APP = (
    "The tokens come from a Slack app, which you make from `handrail manifest`; .env.example says where they are. "
    "`handrail demo` needs none."
)


def fail(cause: object) -> NoReturn:
    typer.echo(str(cause), err=True)
    raise typer.Exit(1)


def load_or_exit(folder: Path, *, offline: bool = False) -> Config:
    try:
        return load(folder, offline=offline)
    except ConfigError as error:
        unset = any(each.where == ("slack", "bot_token") for each in error.unset)
        fail(f"{error}\n{_NO_APP}" if unset else error)


def print_json(value: Any) -> None:
    typer.echo(json.dumps(value, indent=2, ensure_ascii=False))
