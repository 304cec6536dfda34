"""`handrail pause`."""

from typing import Annotated

import typer

from bot.cli.runs_store import with_store
from bot.cli.shared import CONFIG, ConfigOption, JsonOption, print_json
from runtime.desk import pausing


def command(
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Shown to the people who have to wait.")] = "",
    folder: ConfigOption = CONFIG,
    as_json: JsonOption = False,
) -> None:
    """Pause all work, in every process, until `handrail resume`. Input is still taken and kept."""
    changed = with_store(folder, lambda config, store: pausing.switch(config, store, paused=True, reason=reason))
    if as_json:
        print_json({"paused": True, "changed": changed})
    elif changed:
        typer.echo("All work pauses within a second. Writes already sent are seen through. `handrail resume` goes on.")
    else:
        typer.echo("All work is paused already. `handrail resume` goes on.")
