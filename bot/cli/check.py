"""`handrail check`."""

import asyncio
from typing import Annotated

import typer

from bot.cli.check_text import report_text
from bot.cli.shared import CONFIG, ConfigOption, JsonOption, fail, print_json
from runtime.analysis.flow import Finding
from runtime.analysis.report import analyse, findings_json
from runtime.config.loader import Config, ConfigError, load
from runtime.scenarios.files import load_scenarios


def command(
    folder: ConfigOption = CONFIG,
    as_json: JsonOption = False,
    offline: Annotated[bool, typer.Option("--offline", help="Need no secret, and open no connection.")] = False,
    graph: Annotated[bool, typer.Option("--graph", help="Print scripts and functions as Mermaid.")] = False,
    items: Annotated[
        int | None, typer.Option(min=1, max=10**9, metavar="N", help="Size each for_each for N items.")
    ] = None,
) -> None:
    """Validate the config, and state the worst case of each agent, trigger and function. Exits 1 on an error."""
    try:
        config = load(folder, offline=True)
    except ConfigError as error:
        if as_json:
            print_json(findings_json([Finding(problem, "config", error=True) for problem in error.problems]))
            raise typer.Exit(1) from None
        fail(error)
    # An author can check tool names and arguments before there is a Slack app.
    unset = [] if offline else config.unset
    found = timings = None
    if not offline and not any(each.where[0] in ("mcp", "database") for each in unset):
        from bot.cli.check_servers import ask_servers

        found = asyncio.run(ask_servers(config))
        timings = _timings(config) if items else None
    report = analyse(config, found, items, timings)
    report.findings.extend(Finding(each.problem, "config", error=True) for each in unset)
    scenarios = load_scenarios(config)
    report.findings.extend(Finding(problem, "scenario", error=True) for problem in scenarios.problems)
    report.findings.extend(Finding(warning, "scenario") for warning in scenarios.warnings)
    if as_json:
        print_json(report.to_json() | ({"graph": report.graph} if graph else {}))
    else:
        typer.echo(report.graph if graph else report_text(report, config, items))
        if unset:
            typer.echo(
                "Until those variables are set, `--offline` checks the files alone, and starts no server.", err=True
            )
        if graph and not report.ok:
            fail("\n".join(str(finding.problem) for finding in report.findings if finding.error))
    raise typer.Exit(0 if report.ok else 1)


def _timings(config: Config) -> dict[str, float] | None:
    from runtime.analysis.timings import recorded_timings
    from runtime.store.database import StoreError
    from runtime.store.peek import peek

    try:
        return asyncio.run(peek(config.database_url, lambda connection: recorded_timings(connection, config)))
    except StoreError as error:
        typer.echo(config.secrets.scrub(f"No recorded timings are used. {error}"), err=True)
        return None
