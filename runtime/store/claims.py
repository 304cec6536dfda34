"""Handing due runs to a worker. It happens in the transaction that made them due, so it costs no commit of its own."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from sqlalchemy import Connection, bindparam, select, update

from runtime.ports import Json
from runtime.record.fold import Entry
from runtime.store import prepared
from runtime.store.batch import Batch
from runtime.store.pending import RUN_STATE
from runtime.store.schema import runs
from runtime.store.transition import Letter, Priority

_AT_ONCE = 16
"""The most runs that need no place which one transaction looks for."""

# Naming the priorities lets the index skip the runs of each that are not due.
_DUE = (
    RUN_STATE.where(runs.c.priority.in_(bindparam("priorities")), runs.c.wake_at <= bindparam("now"))
    .order_by(runs.c.priority, runs.c.wake_at)
    .limit(bindparam("limit"))
    .with_for_update(skip_locked=True)
)
# It takes no lock, which would hide them from a process that has a place.
_PEOPLE_WAITING = (
    select(runs.c.id)
    .where(runs.c.priority == int(Priority.PERSON), runs.c.wake_at <= bindparam("now"), runs.c.holder.is_(None))
    .limit(_AT_ONCE)
)
_DUE_IN_PAUSE = _DUE.where(
    runs.c.priority < int(Priority.BACKLOG),
    (runs.c.mail > 0) | ((runs.c.token == 0) & (runs.c.priority == int(Priority.PERSON))),
)


@dataclass(slots=True)
class Claim:
    run: str
    token: int
    priority: Priority
    lapsed: bool
    """Its last holder never let go."""
    entries: Iterable[Entry] | None = None
    """None when the worker has the record as it stands."""
    letters: Sequence[Letter] = ()


@dataclass(slots=True)
class Offer:
    claims: list[Claim] = field(default_factory=list)
    people_waiting: int = 0
    more: bool = False
    """Looking again at once might find others."""


class Claimant(Protocol):
    id: str

    @property
    def lease(self) -> float: ...

    def places(self, leaving: Collection[str]) -> int:
        """How many runs it can take once those have gone."""

    def holds(self, run: str, token: int) -> bool: ...

    def remembers(self, run: str, token: int) -> bool:
        """Whether it has the record as it was left under that token."""

    def take(self, offer: Offer) -> None:
        """Called once the claims are committed."""


def claim(batch: Batch, claimant: Claimant, leaving: Collection[str], *, paused: bool = False) -> Offer:
    pending, now, places = batch.pending, batch.now, claimant.places(leaving)
    priorities = [int(priority) for priority in Priority if places > 0 or priority == Priority.AT_ONCE]
    limit = max(places, 0) + _AT_ONCE
    query = _DUE_IN_PAUSE if paused else _DUE
    found = prepared.run(pending.connection, query, {"priorities": priorities, "now": now, "limit": limit})
    pending.adopt(found)
    due = [(id, row) for id, row in pending.runs.items() if is_due(row, now) and (not paused or _has_news(row))]
    offer, renewed = Offer(), False
    if places <= 0 and not paused:
        waiting = prepared.run(pending.connection, _PEOPLE_WAITING, {"now": now})
        offer.people_waiting = sum(row.id not in pending.runs for row in waiting)
    for id, row in sorted(due, key=lambda each: (each[1]["priority"], each[1]["wake_at"])):
        if row["holder"] == claimant.id and claimant.holds(id, row["token"]):
            row["wake_at"], renewed = now + claimant.lease, True
            continue
        if row["priority"] != Priority.AT_ONCE:
            if places <= 0:
                offer.people_waiting += row["priority"] == Priority.PERSON
                continue
            places -= 1
        current = row["holder"] is None and id not in leaving and claimant.remembers(id, row["token"])
        entries = None if current else batch.born.get(id, ())
        offer.claims.append(Claim(id, row["token"] + 1, Priority(row["priority"]), row["holder"] is not None, entries))
        row["holder"], row["token"], row["wake_at"] = claimant.id, row["token"] + 1, now + claimant.lease
        row["status"] = "running" if row["status"] == "queued" else row["status"]
    offer.more = len(found) == limit and (renewed or places > 0 or found[-1].priority == Priority.AT_ONCE)
    return offer


def is_due(row: Json, now: float) -> bool:
    return row["wake_at"] is not None and row["wake_at"] <= now


def _has_news(row: Json) -> bool:
    """During a pause, a run is taken only to be stopped, or to tell someone that they have to wait."""
    return bool(row["mail"] or (row["token"] == 0 and row["priority"] == Priority.PERSON))


def with_mail(connection: Connection, holder: str) -> Sequence[str]:
    return connection.scalars(select(runs.c.id).where(runs.c.holder == holder, runs.c.mail > 0)).all()


def hurry_overdue(connection: Connection, now: float) -> None:
    """A run past its caller's deadline has only to end, so like a stop it needs no place."""
    overdue = update(runs).where(runs.c.deadline <= now, runs.c.ended.is_(None), runs.c.holder.is_(None))
    connection.execute(overdue.where(runs.c.priority != int(Priority.AT_ONCE)).values(priority=int(Priority.AT_ONCE)))


def wake_out_of_budget(connection: Connection, now: float) -> None:
    parked = update(runs).where(runs.c.status == "parked", runs.c.reason == "out_of_budget", runs.c.holder.is_(None))
    connection.execute(parked.values(wake_at=now))


def take_back(connection: Connection, now: float) -> None:
    """Lapse every lease, for the one process that can be using this database."""
    connection.execute(update(runs).where(runs.c.holder.is_not(None)).values(wake_at=now))
