"""`handrail test`."""

import logging
from dataclasses import asdict
from typing import Annotated

import typer

from bot import logs
from bot.cli.shared import CONFIG, ConfigOption, JsonOption, fail, load_or_exit, print_json
from runtime.config.values import suggest
from runtime.scenarios.files import load_scenarios
from runtime.scenarios.player import Played, play

_COLOURS = {"-": "red", "+": "green"}


def command(
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="Without any, all of them.")] = None,
    folder: ConfigOption = CONFIG,
    as_json: JsonOption = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Also print every post.")] = False,
) -> None:
    """Play the scenarios in DIR/scenarios on a virtual clock, with no network and no secret. Exits 1 if any fails."""
    config = load_or_exit(folder, offline=True)
    found = load_scenarios(config)
    if found.problems:
        fail("\n".join(map(str, found.problems)))
    for warning in found.warnings:
        typer.echo(f"warning: {warning}", err=True)
    if not found.sources:
        fail(f"There is no scenario in {folder / 'scenarios'}. `handrail runs export --scenario RUN` writes one.")
    # A shell completes a file's path, not its name.
    chosen = [name.strip().rpartition("/")[2].partition(".")[0] for name in names or found.sources]
    for name in chosen:
        if name not in found.sources:
            fail(f"There is no scenario `{name}`{suggest(name, found.sources)}")

    logs.configure(config.secrets, logging.ERROR)
    results: dict[str, Played] = {}
    for name in dict.fromkeys(chosen):
        results[name] = play(config, found.sources[name])
        if not as_json:
            _print(name, results[name], verbose)
    failed = sum(bool(played.differences) for played in results.values())
    if as_json:
        print_json({"ok": not failed, "scenarios": {name: _as_json(played) for name, played in results.items()}})
    else:
        typer.echo(f"\n{len(results) - failed} passed, {failed} failed.")
    raise typer.Exit(1 if failed else 0)


def _print(name: str, played: Played, verbose: bool) -> None:
    typer.echo(f"{typer.style('FAIL', 'red') if played.differences else typer.style('ok  ', 'green')}  {name}")
    for text in played.posts if verbose else ():
        typer.echo("\n".join(f"      {'|' if n else '>'} {line}" for n, line in enumerate(text.splitlines())))
    for line in (line for difference in played.differences for line in str(difference).splitlines()):
        typer.secho(f"      {line}", fg=_COLOURS.get(line[2:3]))


def _as_json(played: Played) -> dict[str, object]:
    differences = [asdict(each.problem) | {"lines": each.lines} for each in played.differences]
    return {"ok": not differences, "differences": differences, "posts": played.posts}
