"""Signs of work in Slack. Each is written down before it is shown, so that some process can always clear it."""

from functools import cache
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, Executable, Exists, bindparam, delete, exists, select, update

from runtime.record.notices import Answer
from runtime.store import prepared
from runtime.store.database import upsert
from runtime.store.schema import outbox, runs, signs

Kind = Literal["reaction", "session", "stream", "litter"]
"""A stream ends either as an answer or as litter, which is to be deleted. One update decides which."""


class Sign(NamedTuple):
    id: str
    run: str
    kind: Kind
    channel: str
    thread: str
    ts: str | None
    created: float


_COLUMNS = [signs.c[name] for name in Sign._fields]
_OPEN = (signs.c.kind == "stream") & signs.c.item.is_(None)


def littered(run: ColumnElement[str]) -> Exists:
    return exists().where(signs.c.run == run, signs.c.kind == "litter")


def streaming(run: ColumnElement[str]) -> Exists:
    return exists().where(signs.c.run == run, signs.c.kind == "stream")


_IN_THE_WAY = select(
    exists().where(outbox.c.run == runs.c.id)
    # One whose `ts` was lost is looked for in the thread, where a second could be taken for it.
    | exists().where(signs.c.run == runs.c.id, signs.c.ts.is_(None))
    | streaming(runs.c.id)
).where(runs.c.id == bindparam("of"))
_FORGET = delete(signs).where(signs.c.id == bindparam("which"))


@cache
def _put_up(dialect: str) -> Executable:
    token = select(runs.c.token).where(runs.c.id == bindparam("of")).scalar_subquery()
    new = upsert(dialect, signs).values(token=token)
    return new.on_conflict_do_update(index_elements=["id"], set_={"token": new.excluded.token})


def put_up(connection: Connection, sign: Sign) -> bool:
    """A stream is refused while it would overtake a post, or stand beside another stream."""
    if sign.kind == "stream" and connection.scalar(_IN_THE_WAY, {"of": sign.run}):
        return False
    prepared.run(connection, _put_up(connection.dialect.name), sign._asdict() | {"of": sign.run})
    return True


def name(connection: Connection, id: str, ts: str) -> bool:
    """False if an answer in another process has gone ahead without it."""
    return connection.execute(update(signs).where(signs.c.id == id, _OPEN).values(ts=ts)).rowcount > 0


def claim(connection: Connection, run: str, item: int) -> Sign | None:
    """The run's stream, for this answer to finish."""
    mine = update(signs).where(signs.c.run == run, _OPEN | ((signs.c.kind == "stream") & (signs.c.item == item)))
    row = connection.execute(mine.values(item=item).returning(*_COLUMNS)).first()
    return Sign(*row) if row else None


def discard(connection: Connection, id: str, item: int | None = None) -> bool:
    """Whether it is now litter. Once an answer has claimed it, only that answer can give it up."""
    unwanted = update(signs).where(signs.c.id == id, signs.c.item.is_not_distinct_from(item))
    return connection.execute(unwanted.values(kind="litter", item=None)).rowcount > 0


def forget(connection: Connection, id: str) -> None:
    prepared.run(connection, _FORGET, {"which": id})


def stale(connection: Connection) -> list[Sign]:
    """Litter, and whatever neither a worker nor an answer is going to deal with."""
    answered = exists().where(outbox.c.run == signs.c.run, outbox.c.kind == Answer.__name__)
    tended = exists().where(runs.c.id == signs.c.run, runs.c.token == signs.c.token, runs.c.holder.is_not(None))
    left = ~tended & ((signs.c.kind != "stream") | (_OPEN & ~answered))
    return [Sign(*row) for row in connection.execute(select(*_COLUMNS).where((signs.c.kind == "litter") | left))]
