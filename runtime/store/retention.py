"""Removing runs that ended long ago. A run goes with its children or not at all."""

from collections.abc import Callable, Iterable
from typing import Any

from sqlalchemy import ColumnElement, Connection, FromClause, bindparam, delete, exists, insert, not_, select

from runtime.record.values import ENDINGS, Place, Status
from runtime.store.database import transaction
from runtime.store.schema import cards, events, gaps, once, outbox, removed, runs, signs, tallies, waits
from runtime.store.transition import thread_key

AT_ONCE = 100
"""Families in one transaction, so that others' commits wait only a moment."""

_child = runs.alias()


def _over(table: FromClause, before: float) -> ColumnElement[bool]:
    run = table.c
    idle = run.wake_at.is_(None) & run.holder.is_(None) & (run.mail == 0)
    return run.status.in_(ENDINGS) & run.ended.is_not(None) & (run.ended < before) & idle


def remove_ended(connection: Connection, before: float, tallies_of: Callable[[str], Iterable[str]]) -> int:
    """Gives how many families went. Once-only keys stay, so that a repeat still starts nothing."""
    found = select(runs.c.id, runs.c.status, runs.c.channel, runs.c.thread).where(
        runs.c.created < before,
        runs.c.parent.is_(None),
        _over(runs, before),
        ~exists().where(_child.c.root == runs.c.id, _child.c.parent.is_not(None), not_(_over(_child, before))),
        ~exists().where(outbox.c.run == runs.c.id),
        ~exists().where(signs.c.run == runs.c.id),
    )
    with transaction(connection):
        oldest = found.order_by(runs.c.created).limit(AT_ONCE).with_for_update(skip_locked=True, of=runs)
        if roots := connection.execute(oldest).all():
            _remove(connection, roots, tallies_of)
        connection.execute(delete(gaps).where(gaps.c.last < before))
    return len(roots)


def _remove(connection: Connection, roots: Iterable[Any], tallies_of: Callable[[str], Iterable[str]]) -> None:
    ids = [root.id for root in roots]
    children = connection.scalars(select(runs.c.id).where(runs.c.root.in_(ids), runs.c.parent.is_not(None)))
    family = [{"which": id} for id in (*ids, *children)]
    which: Any = bindparam("which")
    connection.execute(delete(events).where(events.c.run == which), family)
    connection.execute(delete(runs).where(runs.c.id == which), family)
    counts = [{"which": key} for run in family for key in tallies_of(run["which"])]
    connection.execute(delete(tallies).where(tallies.c.key == which), counts)
    connection.execute(delete(cards).where(cards.c.question.in_(select(waits.c.id).where(waits.c.root.in_(ids)))))
    connection.execute(delete(waits).where(waits.c.root.in_(ids)))
    # Its thread is free for a new run, unless a rerun has it.
    threads = [thread_key(Place(root.channel, root.thread)) for root in roots if root.thread]
    connection.execute(delete(once).where(once.c.key.in_(threads), once.c.run.in_(ids)))
    connection.execute(insert(removed), [{"id": root.id, "status": root.status} for root in roots])


def ending_of(connection: Connection, id: str) -> Status | None:
    """How a removed run had ended."""
    status: Status | None = connection.scalar(select(removed.c.status).where(removed.c.id == id))
    return status
