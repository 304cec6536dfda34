"""`handrail test`."""

import logging
import sys
from dataclasses import asdict
from typing import Annotated

import structlog
import typer

from bot.cli.shared import CONFIG, ConfigOption, JsonOption, fail, load_or_exit, print_json
from runtime.config.config import Config
from runtime.config.values import suggest
from runtime.scenarios.files import Source, load_scenarios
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

    results: dict[str, Played] = {}
    for name in dict.fromkeys(chosen):
        results[name] = play_quietly(config, found.sources[name])
        if not as_json:
            _print(name, results[name], verbose)
    failed = sum(bool(played.differences) for played in results.values())
    if as_json:
        print_json({"ok": not failed, "scenarios": {name: _as_json(played) for name, played in results.items()}})
    else:
        typer.echo(f"\n{len(results) - failed} passed, {failed} failed.")
    raise typer.Exit(1 if failed else 0)


def play_quietly(config: Config, source: Source) -> Played:
    """The engine's log would spoil the report, but a fault in Handrail itself must show."""
    before, render = structlog.get_config(), structlog.processors.LogfmtRenderer()
    structlog.configure(
        processors=[structlog.processors.format_exc_info, render, lambda _, __, line: config.secrets.scrub(line)],
        wrapper_class=structlog.make_filtering_bound_logger(logging.ERROR),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
    )
    try:
        return play(config, source)
    finally:
        structlog.configure(**before)


def _print(name: str, played: Played, verbose: bool) -> None:
    typer.echo(f"{typer.style('FAIL', 'red') if played.differences else typer.style('ok  ', 'green')}  {name}")
    for text in played.posts if verbose else ():
        typer.echo("\n".join(f"      {'|' if n else '>'} {line}" for n, line in enumerate(text.splitlines())))
    for line in (line for difference in played.differences for line in str(difference).splitlines()):
        typer.secho(f"      {line}", fg=_COLOURS.get(line[2:3]))


def _as_json(played: Played) -> dict[str, object]:
    differences = [asdict(each.problem) | {"lines": each.lines} for each in played.differences]
    return {"ok": not differences, "differences": differences, "posts": played.posts}
