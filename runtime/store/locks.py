"""Names that one run holds at a time, while the others wait in order. `Batch` lets in one process at a time."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select, update

from runtime.record import codec
from runtime.record.events import Granted
from runtime.store.schema import locks, runs
from runtime.store.transition import Holder, LockRequest, Mail, Priority, digest


def _first(connection: Connection, name: str) -> Row[Any] | None:
    return connection.execute(select(locks).where(locks.c.name == name).order_by(locks.c.id).limit(1)).first()


def acquire(connection: Connection, request: LockRequest) -> Holder | None:
    """Who has it, unless the run does. Asking again changes nothing."""
    name, root, run = digest(request.name), request.family[0], request.family[-1]
    first = _first(connection, name)
    if first and first.run == run:
        return None
    deadlock = first is not None and _waits_for(connection, first, request.family)
    mine = select(locks.c.id).where(locks.c.root == root, locks.c.run == run, locks.c.name == name)
    if not deadlock and connection.scalar(mine) is None:
        row = {"name": name, "run": run, "root": root, "family": " ".join(request.family), "held": first is None}
        connection.execute(insert(locks), row | {"body": codec.encode(Granted(request.name))})
    if first is None:
        return None
    about = connection.execute(select(runs.c.name, runs.c.requester).where(runs.c.id == first.run)).one()
    return Holder(first.run, about.name, about.requester, deadlock)


def _waits_for(connection: Connection, holder: Row[Any], family: Sequence[str]) -> bool:
    """Whether the holder cannot end until one of this family has."""
    ahead, seen = [holder], set()
    while ahead:
        holder = ahead.pop()
        if holder.run in family:
            return True
        if holder.run not in seen:
            seen.add(holder.run)
            wanted = connection.execute(select(locks).where(locks.c.root == holder.root, ~locks.c.held)).all()
            firsts = (_first(connection, row.name) for row in wanted if holder.run in row.family.split())
            ahead += filter(None, firsts)
    return False


def release(connection: Connection, family: Sequence[str]) -> Iterator[Mail]:
    mine = delete(locks).where(locks.c.root == family[0], locks.c.run == family[-1])
    for name, held in connection.execute(mine.returning(locks.c.name, locks.c.held)).all():
        if held and (first := _first(connection, name)):
            connection.execute(update(locks).where(locks.c.id == first.id).values(held=True))
            yield Mail(first.run, codec.decode(Granted, first.body), Priority.UNATTENDED)
