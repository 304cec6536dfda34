"""The outbox's statements, for `Store.read` and `Store.write`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Connection, Executable, bindparam, delete, exists, func, select, update

from runtime.record import codec
from runtime.record.notices import CALLBACK, OPS, Notice
from runtime.record.values import ENDINGS, Place
from runtime.store import prepared, reads, signs
from runtime.store.database import upsert
from runtime.store.reads import Wait
from runtime.store.schema import cards, lanes, once, outbox, runs
from runtime.store.transition import thread_key


class Lease(NamedTuple):
    holder: str
    now: float
    until: float


class Home(NamedTuple):
    """The run whose thread a post belongs in."""

    name: str
    origin: str
    trigger: str | None
    channel: str | None
    thread: str | None
    dry: str | None = None


@dataclass(frozen=True, slots=True)
class Item:
    id: int
    lane: str
    priority: int
    run: str | None
    kind: str
    body: str
    created: float
    tried: bool | None
    streamed: bool
    """Its run has a stream open."""
    littered: bool
    """Its run has a stream that is to be deleted."""
    home: Home | None

    @property
    def notice(self) -> Notice:
        return codec.decode_notice(self.kind, self.body)

    @property
    def key(self) -> str:
        """It differs from that of a post with the same id in another database."""
        return f"{self.id}-{int(self.created * 1000):x}"


class CardRow(NamedTuple):
    question: str
    channel: str
    pointer: bool
    ts: str
    thread: str
    drawn: str | None


@dataclass(slots=True)
class Done:
    """What delivering has changed."""

    items: list[int]
    run: str | None = None
    opened: Place | None = None
    cards: dict[str, CardRow] = field(default_factory=dict)
    """By channel."""
    stream: str | None = None
    """The sign of the stream that became the answer."""


_HOME = [runs.c[name] for name in Home._fields]
_ITEMS = select(outbox, signs.streaming(outbox.c.run), signs.littered(outbox.c.run), *_HOME).outerjoin(
    runs, runs.c.id == outbox.c.run
)
_ahead, _earlier = outbox.alias(), outbox.alias()
# The most urgent post decides whose turn it is, and that run's earliest goes first.
_FIRST_OF_RUN = select(func.min(_earlier.c.id)).where(_earlier.c.run == _ahead.c.run, _earlier.c.lane == _ahead.c.lane)
_HEAD_ID = (
    select(func.coalesce(_FIRST_OF_RUN.scalar_subquery(), _ahead.c.id))
    .where(_ahead.c.lane == bindparam("lane"), _ahead.c.priority >= bindparam("priority"))
    .order_by(_ahead.c.priority, _ahead.c.id)
    .limit(1)
)
_HEAD = _ITEMS.where(outbox.c.id == _HEAD_ID.scalar_subquery())
_LANES = select(outbox.c.lane).distinct()
_REMOVE = delete(outbox).where(outbox.c.id == bindparam("which"))
_OPEN_THREAD = update(runs).where(runs.c.id == bindparam("which"))
_TRY = update(outbox).where(outbox.c.id == bindparam("which")).values(tried=True)
_CARDS = select(cards).where(cards.c.question == bindparam("question"))


def _item(row: Any) -> Item:
    values, home = list(row[: -len(_HOME)]), Home(*row[-len(_HOME) :])
    values.append(home if home.name else None)
    return Item(*values)


def waiting_lanes(connection: Connection, lease: Lease | None) -> Sequence[str]:
    """Those with something to send, but for any that another process holds."""
    if lease is None:
        return connection.scalars(_LANES).all()
    others = select(lanes.c.lane).where(lanes.c.holder != lease.holder, lanes.c.until > lease.now)
    return connection.scalars(_LANES.where(outbox.c.lane.not_in(others))).all()


def head(connection: Connection, lane: str, priority: int = 0) -> Item | None:
    return next(map(_item, prepared.run(connection, _HEAD, {"lane": lane, "priority": priority})), None)


def beside(connection: Connection, item: Item, limit: int) -> list[Item]:
    """The first of those with its lane and priority."""
    alike = _ITEMS.where(outbox.c.lane == item.lane, outbox.c.priority == item.priority)
    return list(map(_item, connection.execute(alike.order_by(outbox.c.id).limit(limit))))


def suspect_heads(connection: Connection) -> None:
    """For SQLite, at the start. Whatever the last process was sending is still first at its priority."""
    for lane, priority in connection.execute(select(outbox.c.lane, outbox.c.priority).distinct()).all():
        if item := head(connection, lane, priority):
            connection.execute(_TRY, {"which": item.id})


def take(connection: Connection, lane: str, lease: Lease) -> Item | None:
    """The head, as it was before this try. None if another process has the lane, or if it is empty and so let go."""
    held = {"holder": lease.holder, "until": lease.until}
    free = (lanes.c.holder == lease.holder) | (lanes.c.until <= lease.now)
    claim = upsert(connection.dialect.name, lanes).values(lane=lane, **held)
    if not connection.scalar(
        claim.on_conflict_do_update(index_elements=["lane"], set_=held, where=free).returning(lanes.c.until)
    ):
        return None
    if item := head(connection, lane):
        connection.execute(_TRY, {"which": item.id})
    else:
        connection.execute(delete(lanes).where(lanes.c.lane == lane))
    return item


def renew(connection: Connection, lease: Lease, names: Sequence[str]) -> Sequence[str]:
    """Gives those that are still this holder's."""
    mine = update(lanes).where(lanes.c.holder == lease.holder, lanes.c.lane.in_(names))
    return connection.scalars(mine.values(until=lease.until).returning(lanes.c.lane)).all()


def let_go(connection: Connection, holder: str) -> None:
    connection.execute(delete(lanes).where(lanes.c.holder == holder))


def drop_unwanted(connection: Connection, before: float) -> int:
    """For a bot without Slack: its posts from before that time, but for those of runs that have not ended."""
    unended = exists().where(runs.c.id == outbox.c.run, runs.c.status.not_in(ENDINGS))
    for_slack = (outbox.c.lane != OPS) & ~outbox.c.lane.startswith(CALLBACK)
    return connection.execute(delete(outbox).where(for_slack, outbox.c.created < before, ~unended)).rowcount


@cache
def _keep_cards(dialect: str) -> Executable:
    keep = upsert(dialect, cards)
    moved = {name: keep.excluded[name] for name in ("ts", "thread", "drawn")}
    return keep.on_conflict_do_update(index_elements=["question", "channel", "pointer"], set_=moved)


@cache
def _keep_key(dialect: str) -> Executable:
    return upsert(dialect, once).on_conflict_do_nothing()


def finish(connection: Connection, done: Done) -> None:
    dialect = connection.dialect.name
    if done.items:
        prepared.run(connection, _REMOVE, *({"which": id} for id in done.items))
    if place := done.opened:
        prepared.run(connection, _OPEN_THREAD, {"which": done.run, "channel": place.channel, "thread": place.thread})
        prepared.run(connection, _keep_key(dialect), {"key": thread_key(place), "run": done.run})
    if done.cards:
        prepared.run(connection, _keep_cards(dialect), *(card._asdict() for card in done.cards.values()))
    if done.stream:
        signs.forget(connection, done.stream)


def forget_drawings(connection: Connection, question: str) -> None:
    connection.execute(update(cards).where(cards.c.question == question).values(drawn=None))


def question_and_cards(connection: Connection, id: str) -> tuple[Wait | None, list[CardRow]]:
    return reads.wait(connection, id), [CardRow(*row) for row in prepared.run(connection, _CARDS, {"question": id})]
