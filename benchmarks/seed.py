"""Large databases, made quickly from copies of a run that the real bot has left."""

import math
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import Any

from sqlalchemy import Connection, insert, select

from benchmarks.world import World
from bot.playground.slack import Message
from runtime.clock import Clock
from runtime.engine.starts import new_id
from runtime.record.values import Place
from runtime.store import reads, schema
from runtime.store.reads import RunRow
from runtime.store.store import Store
from runtime.store.transition import digest

_CHUNK = 5000


@asynccontextmanager
async def store_of(world: World) -> AsyncIterator[Store]:
    store = await Store(f"sqlite:///{world.folder / 'bot.db'}", Clock()).open()
    try:
        yield store
    finally:
        await store.close()


def _rows_of(connection: Connection, run: str) -> dict[str, list[dict[str, Any]]]:
    return {
        name: [row._asdict() for row in connection.execute(select(table)) if any(run in str(each) for each in row)]
        for name, table in schema.metadata.tables.items()
    }


def _copy(connection: Connection, run: RunRow, rows: dict[str, list[dict[str, Any]]], numbers: range) -> None:
    """Each copy has its own id, thread and once-only keys, and is a second older than the last."""

    def copy(row: dict[str, Any], id: str, thread: str, age: int) -> dict[str, Any]:
        new = {
            name: value.replace(run.id, id).replace(run.thread, thread) if isinstance(value, str) else value
            for name, value in row.items()
        }
        if "key" in row:
            new["key"] = digest(row["key"], id)
        if "created" in row:
            new["created"] -= age
        return new

    copies = [(new_id(run.created - n), f"{float(run.thread) - n:.6f}", n) for n in numbers]
    for name, originals in rows.items():
        if originals:
            connection.execute(
                insert(schema.metadata.tables[name]), [copy(row, *each) for each in copies for row in originals]
            )


async def multiply(world: World, asked: Iterable[Message], *, runs: int, events: int = 0) -> None:
    """Copy each of those messages' runs to make that many of each, or more if the events in all need more."""
    async with store_of(world) as store:
        found = [await store.read(reads.run_in, Place(each.channel, each.ts)) for each in asked]
        originals = [(run, await store.read(_rows_of, run.id)) for run in found]
        runs = max(runs, math.ceil(events / sum(len(rows["events"]) for _, rows in originals)))
        for first in range(1, runs, _CHUNK):
            for run, rows in originals:
                await store.write(_copy, run, rows, range(first, min(first + _CHUNK, runs)))
