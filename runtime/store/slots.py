"""How far schedules have got, and the slots that did not fire."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from sqlalchemy import Connection, delete, insert, select, tuple_

from runtime.store.database import upsert
from runtime.store.reads import RUN_ROWS, RunRow, as_run
from runtime.store.schema import cursors, gaps, runs

CursorKey = tuple[str, str]
"""A trigger, and its schedule with the time zone."""

_KEY = tuple_(cursors.c.trigger, cursors.c.schedule)


@dataclass(frozen=True, slots=True)
class Gap:
    trigger: str
    kind: Literal["missed", "skipped"]
    first: float
    last: float
    slots: int
    cause: str


def adopt(connection: Connection, keys: Collection[CursorKey], now: float) -> dict[CursorKey, float]:
    """Keeps these cursors and no others. A new one starts now, so it owes nothing for the past."""
    connection.execute(delete(cursors).where(_KEY.not_in(keys)))
    for trigger, schedule in sorted(keys):
        row = {"trigger": trigger, "schedule": schedule, "until": now}
        connection.execute(upsert(connection.dialect.name, cursors).on_conflict_do_nothing(), row)
    found = connection.execute(select(cursors).where(_KEY.in_(keys)))
    return dict.fromkeys(keys, now) | {(row.trigger, row.schedule): row.until for row in found}


def standing(connection: Connection, key: CursorKey) -> tuple[float | None, RunRow | None]:
    """The cursor, and the trigger's last firing."""
    until = connection.scalar(select(cursors.c.until).where(cursors.c.trigger == key[0], cursors.c.schedule == key[1]))
    firings = RUN_ROWS.where(runs.c.trigger == key[0], runs.c.origin == "schedule")
    last = connection.execute(firings.order_by(runs.c.created.desc(), runs.c.id.desc()).limit(1)).first()
    return until, as_run(last) if last else None


def advance(connection: Connection, key: CursorKey, until: float, unfired: Sequence[Gap] = ()) -> None:
    move = upsert(connection.dialect.name, cursors).values(trigger=key[0], schedule=key[1], until=until)
    connection.execute(
        move.on_conflict_do_update(
            index_elements=["trigger", "schedule"], set_={"until": until}, where=cursors.c.until < until
        )
    )
    for gap in unfired:
        connection.execute(insert(gaps), asdict(gap))


def list_gaps(connection: Connection, limit: int, trigger: str | None = None, since: float | None = None) -> list[Gap]:
    """Newest first."""
    query = select(*(gaps.c[name] for name in Gap.__dataclass_fields__)).order_by(gaps.c.last.desc()).limit(limit)
    if trigger is not None:
        query = query.where(gaps.c.trigger == trigger)
    if since is not None:
        query = query.where(gaps.c.last >= since)
    return [Gap(*row) for row in connection.execute(query)]
