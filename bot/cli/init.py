"""`handrail init`."""

import shlex
from pathlib import Path
from secrets import token_urlsafe

import typer
from dotenv import dotenv_values

from bot.cli.shared import CONFIG, ConfigOption, fail
from bot.example_config import copy_example

_ISSUED_ELSEWHERE = ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "ANTHROPIC_API_KEY")


def command(folder: ConfigOption = CONFIG) -> None:
    """Write a working config folder: example agents, triggers, small MCP servers and a .env to fill in."""
    try:
        if folder.exists() and (there := sorted(p.name for p in folder.iterdir() if not p.name.startswith("."))):
            fail(f"{folder} already holds {there[0]}, so nothing was written. Name a new folder with --config DIR.")
        copy_example(folder)
        _write_new(folder / ".env", _variables(folder), 0o600)
        _write_new(folder / ".gitignore", ".env\n*.db\n*.db-*\n*.db.lock\n", 0o644)
    except OSError as error:
        fail(f"{folder} cannot be written: {error.strerror or error}")
    option = "" if folder == CONFIG else f" --config {shlex.quote(str(folder))}"
    typer.echo(
        f"Wrote {folder}. `handrail demo{option}` tries it now, with no account. To connect a workspace:\n"
        "  1. Put your own people, groups and channels in its files.\n"
        f"  2. Create a Slack app from the output of `handrail manifest{option}`, and install it.\n"
        f"  3. Fill in {', '.join(_ISSUED_ELSEWHERE)} in {folder / '.env'}.\n"
        f"  4. Run `handrail doctor{option}`, then `handrail run{option}`."
    )


def _variables(folder: Path) -> str:
    names = dotenv_values(folder / ".env.example")
    lines = [f"{name}={'' if name in _ISSUED_ELSEWHERE else token_urlsafe()}\n" for name in names]
    return "# Keep this file out of version control. .env.example says where each value comes from.\n" + "".join(lines)


def _write_new(path: Path, text: str, mode: int) -> None:
    if not path.exists():
        path.touch(mode)
        path.write_text(text)
