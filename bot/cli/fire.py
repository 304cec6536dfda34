"""`handrail fire`."""

from typing import Annotated

import typer

from bot.cli.runs_store import with_store
from bot.cli.runs_text import tell_accepted
from bot.cli.shared import CONFIG, ConfigOption, JsonOption, fail
from runtime.desk import requests
from runtime.desk.strict_json import read_object


def command(
    trigger: Annotated[str, typer.Argument(metavar="TRIGGER", help="The name of a file in triggers/.")],
    input: Annotated[str, typer.Option("--input", metavar="JSON", help="As a webhook's body would be.")] = "{}",
    folder: ConfigOption = CONFIG,
    as_json: JsonOption = False,
) -> None:
    """Fire a trigger now. The run is queued for `handrail run`, whatever the trigger's key or last firing."""
    try:
        given = read_object(input.encode(errors="surrogateescape"))
    except ValueError as error:
        fail(f"--input {error}.")
    fired = with_store(folder, lambda config, store: requests.trigger(config, store, trigger, "schedule", given))
    tell_accepted(fired, f"Fired {trigger} as run {fired.id}.", as_json)
