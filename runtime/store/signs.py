"""Signs of work in Slack. Each is written down before it is shown, so that some process can always clear it."""

from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, Exists, delete, exists, select, update

from runtime.record.notices import Answer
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


def streaming(run: ColumnElement[str]) -> Exists:
    return exists().where(signs.c.run == run, signs.c.kind == "stream")


def put_up(connection: Connection, sign: Sign) -> bool:
    """A stream is refused while it would overtake a post, or stand beside another stream."""
    if sign.kind == "stream":
        waiting = exists().where(outbox.c.run == sign.run)
        # One whose `ts` was lost is looked for in the thread, where a second could be taken for it.
        lost = exists().where(signs.c.run == sign.run, signs.c.ts.is_(None))
        if connection.scalar(select(waiting | lost | streaming(runs.c.id)).where(runs.c.id == sign.run)):
            return False
    token = {"token": select(runs.c.token).where(runs.c.id == sign.run).scalar_subquery()}
    new = upsert(connection.dialect.name, signs).values(sign._asdict() | token)
    connection.execute(new.on_conflict_do_update(index_elements=["id"], set_=token))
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
    connection.execute(delete(signs).where(signs.c.id == id))


def stale(connection: Connection) -> list[Sign]:
    """Litter, and whatever neither a worker nor an answer is going to deal with."""
    answered = exists().where(outbox.c.run == signs.c.run, outbox.c.kind == Answer.__name__)
    tended = exists().where(runs.c.id == signs.c.run, runs.c.token == signs.c.token, runs.c.holder.is_not(None))
    left = ~tended & ((signs.c.kind != "stream") | (_OPEN & ~answered))
    return [Sign(*row) for row in connection.execute(select(*_COLUMNS).where((signs.c.kind == "litter") | left))]
