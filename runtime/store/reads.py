"""Queries about runs and questions, for `Store.read`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select

from runtime.record import codec
from runtime.record.fold import replay
from runtime.record.questions import Question
from runtime.record.run import Run
from runtime.record.values import Origin, Place, Reason, Status
from runtime.store import prepared
from runtime.store.records import read_records
from runtime.store.schema import once, runs, tallies, waits
from runtime.store.transition import Summary, thread_key


@dataclass(frozen=True, slots=True)
class RunRow:
    id: str
    kind: str
    name: str
    origin: Origin
    trigger: str | None
    requester: str | None
    parent: str | None
    root: str
    channel: str | None
    thread: str | None
    status: Status
    reason: Reason | None
    phase: str | None
    created: float
    ended: float | None
    summary: Summary
    dry: str | None = None


class Wait(NamedTuple):
    question: Question
    version: int
    created: float


RUN_ROWS = select(*(runs.c[name] for name in RunRow.__dataclass_fields__))
WAITS = select(waits.c.body, waits.c.version, waits.c.created)

_RUN = RUN_ROWS.where(runs.c.id == bindparam("id"))
_RUN_BY_KEY = RUN_ROWS.join(once, once.c.run == runs.c.id).where(once.c.key == bindparam("key"))
_WAIT = WAITS.where(waits.c.id == bindparam("id"))
_OPEN_WAITS = WAITS.where(waits.c.root == bindparam("root"), waits.c.open).order_by(waits.c.created, waits.c.id)


def as_run(row: Any) -> RunRow:
    return RunRow(**row._asdict() | {"summary": codec.decode(Summary, row.summary or "{}")})


def as_wait(row: Any) -> Wait:
    return Wait(codec.decode(Question, row.body), row.version, row.created)


def run_row(connection: Connection, id: str) -> RunRow | None:
    return next(map(as_run, prepared.run(connection, _RUN, {"id": id})), None)


def run_in(connection: Connection, place: Place) -> RunRow | None:
    """The run whose thread this is."""
    return next(map(as_run, prepared.run(connection, _RUN_BY_KEY, {"key": thread_key(place)})), None)


def run_state(connection: Connection, id: str) -> Run:
    """Its whole record, added up. Raises LookupError."""
    return replay(id, read_records(connection, [id]).get(id, ()))


def wait(connection: Connection, id: str) -> Wait | None:
    return next(map(as_wait, prepared.run(connection, _WAIT, {"id": id})), None)


def open_waits(connection: Connection, root: str) -> list[Wait]:
    """Those of a run and of its children, oldest first."""
    return [as_wait(row) for row in prepared.run(connection, _OPEN_WAITS, {"root": root})]


def tally(connection: Connection, keys: Sequence[str]) -> dict[str, float]:
    found = connection.execute(select(tallies).where(tallies.c.key.in_(keys)))
    return dict.fromkeys(keys, 0.0) | {row.key: row.value for row in found}


def next_wake(connection: Connection, after: float = 0.0) -> float | None:
    """The soonest timer of a run that nobody holds."""
    soonest = select(runs.c.wake_at).where(runs.c.wake_at > after, runs.c.holder.is_(None))
    when: float | None = connection.scalar(soonest.order_by(runs.c.wake_at).limit(1))
    return when
