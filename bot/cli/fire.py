"""`handrail fire`."""

from typing import Annotated

import typer

from bot.cli.fire_dry import follow
from bot.cli.runs_store import with_store
from bot.cli.runs_text import tell_accepted
from bot.cli.shared import CONFIG, ConfigOption, JsonOption, fail
from runtime.config.config import Config
from runtime.desk import requests
from runtime.desk.strict_json import read_object
from runtime.store.store import Store


def command(
    trigger: Annotated[str, typer.Argument(metavar="TRIGGER", help="The name of a file in triggers/.")],
    input: Annotated[str, typer.Option("--input", metavar="JSON", help="As a webhook's body would be.")] = "{}",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show its writes instead of making them.")] = False,
    wait: Annotated[float, typer.Option(min=0, metavar="SECONDS", help="How long to follow a dry run.")] = 60,
    folder: ConfigOption = CONFIG,
    as_json: JsonOption = False,
) -> None:
    """Fire a trigger now. The run is queued for `handrail run`, unless the trigger's key already has one."""
    try:
        given = read_object(input.encode(errors="surrogateescape"))
    except ValueError as error:
        fail(f"--input {error}.")

    async def fire(config: Config, store: Store) -> requests.Accepted:
        try:
            return await requests.trigger(config, store, trigger, "dry_run" if dry_run else "schedule", given)
        except requests.Refusal as refusal:
            if refusal.code == "invalid_input" and not given:
                refusal.message += """\nGive the input with --input '{"NAME": "VALUE"}'."""
            raise

    async def rehearse(config: Config, store: Store) -> None:
        begun = await fire(config, store)
        typer.echo(f"Fired {trigger} as dry run {begun.id}. It sends no write.", err=True)
        await follow(store, begun.id, wait, as_json)

    if dry_run:
        with_store(folder, rehearse)
        return
    fired = with_store(folder, fire)
    known = f"Nothing was started: this key already has run {fired.id}. `handrail runs rerun {fired.id}` repeats it."
    tell_accepted(fired, f"Fired {trigger} as run {fired.id}." if fired.new else known, as_json)
