"""`handrail init`."""

import shlex

import typer

from bot.cli.shared import CONFIG, ConfigOption, fail
from bot.example_config import copy_example


def command(folder: ConfigOption = CONFIG) -> None:
    """Write a working config folder: example agents, a schedule and a small MCP server."""
    try:
        if folder.exists() and (there := sorted(p.name for p in folder.iterdir() if p.name not in (".env", ".git"))):
            fail(f"{folder} already holds {there[0]}, so nothing was written. Name a new folder with --config DIR.")
        copy_example(folder)
    except OSError as error:
        fail(f"{folder} cannot be written: {error.strerror or error}")
    option = "" if folder == CONFIG else f" --config {shlex.quote(str(folder))}"
    typer.echo(
        f"Wrote {folder}. Next:\n"
        f"  1. Create a Slack app from the output of `handrail manifest{option}`, and install it.\n"
        f"  2. Put SLACK_BOT_TOKEN, SLACK_APP_TOKEN and ANTHROPIC_API_KEY in {folder / '.env'}.\n"
        f"  3. Run `handrail doctor{option}`, then `handrail run{option}`."
    )
