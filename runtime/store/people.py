"""Queries about what a person sees: a thread, the questions that wait on them, and their runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection, bindparam, select

from runtime.record.questions import Question
from runtime.record.values import Place
from runtime.store import prepared, reads
from runtime.store.reads import RUN_ROWS, WAITS, RunRow, Wait, as_run, as_wait
from runtime.store.schema import askees, cards, runs, waits

_CARDS = (
    WAITS.add_columns(cards.c.ts)
    .join(cards, cards.c.question == waits.c.id)
    .where(cards.c.channel == bindparam("channel"), cards.c.thread == bindparam("thread"), ~cards.c.pointer)
)
_OPEN_CARDS = _CARDS.where(waits.c.open).order_by(waits.c.created, waits.c.id)
_LAST_CARD = _CARDS.order_by(waits.c.created.desc()).limit(1)
_LATEST = select(cards.c.question).where(cards.c.channel == bindparam("channel")).order_by(cards.c.thread.desc())
_OPEN_LATEST = WAITS.where(waits.c.id.in_(_LATEST.limit(10)), waits.c.open)


@dataclass(frozen=True, slots=True)
class Thread:
    run: RunRow | None = None
    """The run whose thread this is."""
    questions: list[Question] = field(default_factory=list)
    """The open ones of that run and its children, wherever they are asked, and those of other runs asked here."""
    versions: dict[str, int] = field(default_factory=dict)
    posted: dict[str, str] = field(default_factory=dict)
    """By question, the id of its card here, which is also the time when it was posted."""
    closed: Question | None = None
    """In a thread with no run and no open card, its last card."""


def thread(connection: Connection, place: Place) -> Thread:
    where = {"channel": place.channel, "thread": place.thread}
    run = reads.run_in(connection, place)
    rows = prepared.run(connection, _OPEN_CARDS, where)
    if run is None and not rows:
        last = connection.execute(_LAST_CARD, where).first()
        return Thread(closed=as_wait(last).question if last else None)
    here = [(as_wait(row), row.ts) for row in rows]
    found = {wait.question.id: wait for wait, _ in here}
    found |= {wait.question.id: wait for wait in (reads.open_waits(connection, run.id) if run else ())}
    versions = {id: wait.version for id, wait in found.items()}
    return Thread(
        run, [wait.question for wait in found.values()], versions, {wait.question.id: at for wait, at in here}
    )


def open_in(connection: Connection, channel: str) -> list[Question]:
    """The open questions among a channel's latest cards."""
    return [as_wait(row).question for row in prepared.run(connection, _OPEN_LATEST, {"channel": channel})]


def askee_entries(connection: Connection) -> list[str]:
    """Every id, email and group that some open question names."""
    return list(connection.scalars(select(askees.c.entry).distinct()))


def waits_naming(connection: Connection, entries: Sequence[str], limit: int) -> list[Wait]:
    """Oldest first."""
    named = select(askees.c.question).where(askees.c.entry.in_(entries)).order_by(askees.c.created).limit(limit)
    query = WAITS.where(waits.c.id.in_(named)).order_by(waits.c.created, waits.c.id)
    return [as_wait(row) for row in connection.execute(query)]


def runs_for(connection: Connection, requesters: Sequence[str], limit: int) -> list[RunRow]:
    """Newest first, without children."""
    query = RUN_ROWS.where(runs.c.requester.in_(requesters), runs.c.parent.is_(None))
    return [as_run(row) for row in connection.execute(query.order_by(runs.c.created.desc()).limit(limit))]
