"""Pausing and resuming all work, for `Store.read` and `Store.write`."""

from sqlalchemy import Connection, insert, select, update

from runtime.record.pauses import Pause, Pauses
from runtime.store.schema import pauses

ROOM = 10_000
"""How many more runs the queues for chat and the API hold during a pause."""

_LATEST = select(*(pauses.c[name] for name in Pause.__dataclass_fields__)).order_by(pauses.c.number.desc()).limit(100)


def read(connection: Connection) -> Pauses:
    return Pauses([Pause(*row) for row in connection.execute(_LATEST)])


def begin(connection: Connection, now: float, by: str | None, reason: str) -> bool:
    """False if work is paused already. Two at once want the same number, so one is run again and finds the other."""
    known = read(connection)
    if known.current:
        return False
    number = known.latest_first[0].number + 1 if known.latest_first else 1
    connection.execute(insert(pauses).values(number=number, began=now, by=by, reason=reason))
    return True


def end(connection: Connection, now: float, by: str | None) -> bool:
    """False if work is not paused."""
    return bool(
        connection.execute(update(pauses).where(pauses.c.ended.is_(None)).values(ended=now, ended_by=by)).rowcount
    )
