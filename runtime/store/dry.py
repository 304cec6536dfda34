"""The runs of one dry run: itself, its children and those that it started."""

from sqlalchemy import Connection, select

from runtime.store.reads import RUN_ROWS, RunRow, as_run
from runtime.store.schema import runs


def runs_of(connection: Connection, dry: str) -> list[RunRow]:
    """Oldest first."""
    found = connection.execute(RUN_ROWS.where(runs.c.dry == dry).order_by(runs.c.created, runs.c.id))
    return [as_run(row) for row in found]


def at_work(connection: Connection, dry: str) -> bool:
    busy = runs.c.status.in_(("queued", "running")) | (runs.c.mail > 0) | runs.c.holder.is_not(None)
    return connection.execute(select(runs.c.id).where(runs.c.dry == dry, busy).limit(1)).first() is not None
