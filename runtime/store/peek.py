"""Looking at a database without creating or migrating it."""

from collections.abc import Callable
from typing import TypeVar

from sqlalchemy import Connection

from runtime.store import database

T = TypeVar("T")


async def peek(url: str, query: Callable[[Connection], T]) -> T | None:
    """None if there are no tables of this version's yet. Raises StoreError."""
    file = database.sqlite_file(database.parse(url))

    def ask(connection: Connection) -> T | None:
        return query(connection) if database.revision(connection) == database.REVISION else None

    try:
        if file and str(file) != ":memory:" and not file.exists():
            return None
        engine = database.connect(url)
        try:
            async with engine.connect() as connection:
                return await connection.run_sync(ask)
        finally:
            await engine.dispose()
    except database.FAULTS as error:
        raise database.unusable(error) from error
