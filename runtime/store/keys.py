"""Looking up a once-only key, and giving one to another run."""

from sqlalchemy import Connection, select

from runtime.store.database import upsert
from runtime.store.schema import once
from runtime.store.transition import Once


def spent(connection: Connection, key: str) -> Once | None:
    row = connection.execute(select(once).where(once.c.key == key)).first()
    return Once(row.key, row.run, row.digest) if row else None


def hand_over(connection: Connection, key: str, run: str) -> None:
    claim = upsert(connection.dialect.name, once).values(key=key, run=run)
    connection.execute(claim.on_conflict_do_update(index_elements=["key"], set_={"run": run}))
