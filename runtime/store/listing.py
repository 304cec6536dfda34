"""Lists of runs. Each is read straight from an index, however many runs there are."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Select, select, tuple_

from runtime.record.values import Status
from runtime.store.reads import RUN_ROWS, RunRow, as_run
from runtime.store.schema import runs

_AGE = (runs.c.created, runs.c.id)


@dataclass(frozen=True, slots=True)
class Filter:
    targets: Collection[str] | None = None
    """`agent.NAME` or `function.NAME`. None is all of them."""
    status: Status | None = None
    trigger: str | None = None
    since: float | None = None
    until: float | None = None


def list_runs(
    connection: Connection, wanted: Filter, limit: int, after: RunRow | None = None, *, oldest_first: bool = False
) -> list[RunRow]:
    query = RUN_ROWS.order_by(*(column if oldest_first else column.desc() for column in _AGE)).limit(limit)
    if wanted.status is not None:
        query = query.where(runs.c.status == wanted.status)
    if wanted.trigger is not None:
        query = query.where(runs.c.trigger == wanted.trigger)
    if wanted.since is not None:
        query = query.where(runs.c.created >= wanted.since)
    if wanted.until is not None:
        query = query.where(runs.c.created < wanted.until)
    if after is not None:
        age, mark = tuple_(*_AGE), (after.created, after.id)
        query = query.where(age > mark if oldest_first else age < mark)
    # One query for several names would sort all of their runs.
    queries = [query] if wanted.targets is None else [_of(query, target) for target in set(wanted.targets)]
    rows = [row for each in queries for row in connection.execute(each)]
    rows.sort(key=lambda row: (row.created, row.id), reverse=not oldest_first)
    return [as_run(row) for row in rows[:limit]]


def _of(query: Select[Any], target: str) -> Select[Any]:
    kind, _, name = target.partition(".")
    return query.where(runs.c.name == name, runs.c.kind == kind)


def of_dry_run(connection: Connection, dry: str) -> list[RunRow]:
    """Itself, its children and the runs that it started, oldest first."""
    found = connection.execute(RUN_ROWS.where(runs.c.dry == dry).order_by(*_AGE))
    return [as_run(row) for row in found]


def dry_run_at_work(connection: Connection, dry: str) -> bool:
    busy = runs.c.status.in_(("queued", "running")) | (runs.c.mail > 0) | runs.c.holder.is_not(None)
    return connection.execute(select(runs.c.id).where(runs.c.dry == dry, busy).limit(1)).first() is not None
