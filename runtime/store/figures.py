"""The state of the queues, for health checks and metrics. Nothing here reads a run that has ended."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from runtime.store.schema import outbox, runs, waits
from runtime.store.transition import Priority

_OPEN = ("queued", "running", "parked")


@dataclass(frozen=True, slots=True)
class Figures:
    runs: dict[str, int]
    """By status."""
    queue_age: dict[Priority, float]
    posts: int
    post_age: float


def ping(connection: Connection) -> None:
    connection.execute(select(runs.c.id).limit(1)).all()


def figures(connection: Connection, now: float) -> Figures:
    by_status = select(runs.c.status, func.count()).where(runs.c.status.in_(_OPEN)).group_by(runs.c.status)
    due = select(runs.c.wake_at).where(runs.c.wake_at <= now).order_by(runs.c.wake_at).limit(1)
    oldest_post = connection.scalar(select(outbox.c.created).order_by(outbox.c.id).limit(1))
    return Figures(
        dict.fromkeys(_OPEN, 0) | dict(connection.execute(by_status).all()),
        {each: now - (connection.scalar(due.where(runs.c.priority == int(each))) or now) for each in Priority},
        connection.scalar(select(func.count()).select_from(outbox)) or 0,
        now - (oldest_post or now),
    )


def asked_at(connection: Connection, questions: Collection[str]) -> dict[str, float]:
    found = connection.execute(select(waits.c.id, waits.c.created).where(waits.c.id.in_(questions)))
    return dict(found.all())
