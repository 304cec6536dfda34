"""`handrail resume`."""

import typer

from bot.cli.runs_store import with_store
from bot.cli.shared import CONFIG, ConfigOption, JsonOption, print_json
from runtime.desk import pausing


def command(folder: ConfigOption = CONFIG, as_json: JsonOption = False) -> None:
    """Go on after `handrail pause`. For one run that stopped at a limit, see `handrail runs resume`."""
    changed = with_store(folder, lambda config, store: pausing.switch(config, store, paused=False))
    if as_json:
        print_json({"paused": False, "changed": changed})
    else:
        typer.echo("Work goes on." if changed else "Work is not paused.")
