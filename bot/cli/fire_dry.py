"""Following a dry run, and saying what it would have written."""

import asyncio
from dataclasses import asdict

import typer

from bot.cli.runs_text import runs_table, writes_table
from bot.cli.shared import print_json
from runtime.desk.history import read_histories
from runtime.desk.views import run_view, stamp
from runtime.store import listing
from runtime.store.store import Store

_LOOK_EVERY = 0.1
_AT_ONCE = 500


async def follow(store: Store, id: str, seconds: float, as_json: bool) -> None:
    """Until each of its runs has parked or ended, or that time is up."""
    until = store.clock.now() + seconds
    while await store.read(listing.dry_run_at_work, id) and store.clock.now() < until:  # noqa: ASYNC110
        await asyncio.sleep(_LOOK_EVERY)
    rows, writes = await store.read(listing.of_dry_run, id), []
    for first in range(0, len(rows), _AT_ONCE):
        histories = await read_histories(store, [row.id for row in rows[first : first + _AT_ONCE]])
        writes += [write for history in histories for write in history.writes]
    writes.sort(key=lambda write: write.at)
    if as_json:
        runs = [run_view(row).model_dump(mode="json") for row in rows]
        shown = [asdict(write) | {"at": stamp(write.at)} for write in writes]
        print_json({"id": id, "status": rows[0].status, "writes": shown, "runs": runs})
        return
    parts = [runs_table(rows), f"It would have sent (UTC)\n{writes_table(writes)}" if writes else "No writes."]
    parts += [f"{row.id}: {row.summary.error.message!r}" for row in rows if row.summary.error]
    if any(row.status in ("queued", "running", "parked") for row in rows):
        parts.append(f"It has not ended. {_obstacle(store, {row.status for row in rows})}")
        parts.append(f"`handrail runs show {id}` shows what it does from here on.")
    typer.echo("\n\n".join(parts))


def _obstacle(store: Store, statuses: set[str]) -> str:
    if store.pauses.current:
        return "All work is paused."
    if statuses == {"queued"}:
        return "No worker has taken it: is `handrail run` running?"
    return "Its cards in Slack are marked as a dry run's." if "parked" in statuses else "It is still at work."
