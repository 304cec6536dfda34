"""`handrail runs`: reading the record, and steering a run."""

import re
import sys
import time
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Annotated, Literal

import typer
from pydantic import TypeAdapter

from bot.cli import runs_export
from bot.cli.runs_store import with_store
from bot.cli.runs_text import gaps_table, run_text, runs_table, tell_accepted, writes_table
from bot.cli.shared import CONFIG, ConfigOption, JsonOption, fail, print_json
from runtime.config.config import Config
from runtime.config.values import NAME, Duration
from runtime.desk import controls
from runtime.desk.history import Write, family_history
from runtime.desk.requests import Accepted, find
from runtime.desk.views import run_view, stamp
from runtime.record.values import Status
from runtime.store.listing import Filter, list_runs
from runtime.store.slots import list_gaps
from runtime.store.store import Store

command = typer.Typer()

_GAPS_UNDER_LIST = 5


def _moment(text: str) -> float:
    try:
        if "-" not in text:
            return time.time() - TypeAdapter(Duration).validate_python(text)
        moment = datetime.fromisoformat(text.strip())
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except ValueError:
        raise typer.BadParameter("write a date such as 2027-01-31, 2027-01-31T09:00, or an age such as 7d") from None


def _id(text: str) -> str:
    return text.strip().lower()


def _name(text: str) -> str:
    if not re.fullmatch(NAME, text.strip()):
        raise typer.BadParameter(f"{text!a} is not a name")
    return text.strip()


Id = Annotated[str, typer.Argument(parser=_id, metavar="RUN", help="A run's id.")]
AgentOption = Annotated[str | None, typer.Option(parser=_name, metavar="NAME", help="Only this agent or function.")]
TriggerOption = Annotated[str | None, typer.Option(parser=_name, metavar="NAME", help="Only this trigger.")]
StatusOption = Annotated[Status | None, typer.Option("--status", case_sensitive=False, help="Only this status.")]
Since = Annotated[float | None, typer.Option(parser=_moment, metavar="WHEN", help="From this UTC date, or age (7d).")]
Until = Annotated[float | None, typer.Option(parser=_moment, metavar="WHEN", help="Before this UTC date, or age.")]
Limit = Annotated[int, typer.Option("--limit", min=1, max=1_000_000, metavar="N", help="How many at most.")]


def _targets(name: str | None) -> list[str] | None:
    return None if name is None else [f"agent.{name}", f"function.{name}"]


@command.command("list")
def list_(
    agent: AgentOption = None,
    trigger: TriggerOption = None,
    status: StatusOption = None,
    since: Since = None,
    until: Until = None,
    limit: Limit = 20,
    folder: ConfigOption = CONFIG,
    as_json: JsonOption = False,
) -> None:
    """List runs, newest first."""

    async def work(config: Config, store: Store) -> None:
        rows = await store.read(list_runs, Filter(_targets(agent), status, trigger, since, until), limit)
        if as_json:
            print_json([run_view(row).model_dump(mode="json") for row in rows])
            return
        typer.echo(runs_table(rows) if rows else "No runs.")
        # A full page reaches back only to its last run.
        start = rows[-1].created if len(rows) == limit else since
        if not (agent or status or until) and (gaps := await store.read(list_gaps, _GAPS_UNDER_LIST, trigger, start)):
            typer.echo(f"\nSlots that did not fire (`handrail runs slots` has them all)\n{gaps_table(gaps)}")

    with_store(folder, work)


@command.command()
def slots(
    trigger: TriggerOption = None,
    since: Since = None,
    limit: Limit = 100,
    folder: ConfigOption = CONFIG,
    as_json: JsonOption = False,
) -> None:
    """List the slots that were missed or skipped."""
    gaps = with_store(folder, lambda config, store: store.read(list_gaps, limit, trigger, since))
    if as_json:
        print_json([asdict(gap) | {"first": stamp(gap.first), "last": stamp(gap.last)} for gap in gaps])
    else:
        typer.echo(gaps_table(gaps) if gaps else "No slot was missed or skipped.")


@command.command()
def show(id: Id, folder: ConfigOption = CONFIG, as_json: JsonOption = False) -> None:
    """Show a run, its writes and what happened."""

    async def work(config: Config, store: Store) -> None:
        row, history = await find(store, id), await family_history(store, id)
        if as_json:
            writes = [asdict(write) | {"at": stamp(write.at)} for write in history.writes]
            lines = [runs_export.as_row(line) for line in history.lines]
            print_json(run_view(row).model_dump(mode="json") | {"writes": writes, "history": lines})
        else:
            typer.echo(run_text(row, history))

    with_store(folder, work)


@command.command()
def cancel(id: Id, folder: ConfigOption = CONFIG, as_json: JsonOption = False) -> None:
    """Cancel a run and its children."""

    async def work(config: Config, store: Store) -> Accepted:
        return await controls.cancel(store, await find(store, id))

    tell_accepted(with_store(folder, work), f"Run {id} is told to stop.", as_json)


@command.command()
def resume(id: Id, folder: ConfigOption = CONFIG, as_json: JsonOption = False) -> None:
    """Go on after a limit stop or a back-off. It answers no question."""

    async def work(config: Config, store: Store) -> Accepted:
        return await controls.resume(store, await find(store, id))

    tell_accepted(with_store(folder, work), f"Run {id} is told to go on.", as_json)


@command.command()
def rerun(
    id: Id,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask about the writes already made.")] = False,
    folder: ConfigOption = CONFIG,
    as_json: JsonOption = False,
) -> None:
    """Start an ended run afresh, after showing its writes."""

    async def made(config: Config, store: Store) -> list[Write]:
        await controls.plan_rerun(config, store, row := await find(store, id))
        line = [row, *await controls.reruns_of(store, row)]
        return [write for each in line for write in (await family_history(store, each.id)).writes]

    async def work(config: Config, store: Store) -> Accepted:
        return await controls.rerun(config, store, await find(store, id))

    if writes := with_store(folder, made):
        typer.echo(
            f"These writes were already sent (UTC). A rerun may send them again.\n{writes_table(writes)}", err=True
        )
        if not yes and not typer.confirm("Rerun it?", err=True):
            fail("Nothing was started.")
    started = with_store(folder, work)
    tell_accepted(started, f"Run {started.id} is a rerun of {id}.", as_json)


@command.command()
def export(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[RUN]...", help="Without any, all that match.")] = None,
    format: Annotated[Literal["jsonl", "csv"], typer.Option("--format", case_sensitive=False)] = "jsonl",
    agent: AgentOption = None,
    trigger: TriggerOption = None,
    status: StatusOption = None,
    since: Since = None,
    until: Until = None,
    folder: ConfigOption = CONFIG,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format jsonl.")] = False,
    scenario: Annotated[bool, typer.Option("--scenario", help="Print one run as a scenario for `test`.")] = False,
) -> None:
    """Print the record for an audit, as JSON Lines or CSV, or one run as a scenario."""
    wanted = Filter(_targets(agent), status, trigger, since, until)
    if scenario:
        if not ids or len(ids) > 1 or wanted != Filter() or as_json or format == "csv":
            fail("--scenario takes one run, and no filter or format.")
        # Only this needs the whole engine.
        from bot.cli.runs_scenario import print_scenario

        print_scenario(folder, _id(ids[0]))
        return
    if ids and wanted != Filter():
        fail("Give either runs or filters, not both.")
    write = runs_export.write_csv if format == "csv" and not as_json else runs_export.write_json_lines

    async def work(config: Config, store: Store) -> None:
        rows = [await find(store, id) for id in dict.fromkeys(map(_id, ids or ()))]
        lines = runs_export.named_lines(store, rows) if rows else runs_export.matching_lines(store, wanted)
        await write(lines, sys.stdout)

    with_store(folder, work)
