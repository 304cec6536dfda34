"""Connecting to SQLite or PostgreSQL, and what differs between them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Table, event, make_url, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

REVISION = "0001"
MIGRATING, LOCKING = 1, 2
"""Keys of PostgreSQL's advisory locks."""

_PRAGMAS = ("busy_timeout=30000", "journal_mode=WAL", "synchronous=FULL")


class StoreError(Exception):
    """The database cannot be used. The message is fit to show."""


def parse(url: str) -> URL:
    parsed = make_url(url)
    return parsed.set(drivername="sqlite+aiosqlite" if url.startswith("sqlite") else "postgresql+asyncpg")


def sqlite_file(url: URL) -> Path | None:
    return Path(url.database or "") if url.get_backend_name() == "sqlite" else None


def connect(url: URL) -> AsyncEngine:
    # Reads need no transaction, and `transaction` begins the others in the way that each database needs.
    engine = create_async_engine(
        url, isolation_level="AUTOCOMMIT", pool_reset_on_return=None, hide_parameters=True, max_overflow=0
    )
    if file := sqlite_file(url):
        # SQLite gives its journal the mode of the file. Closing any handle on a file drops the process's locks on it.
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            os.close(os.open(file, os.O_CREAT, 0o600))
        event.listen(engine.sync_engine, "connect", _set_pragmas)
    return engine


def _set_pragmas(connection: Any, _: object) -> None:
    cursor = connection.cursor()
    for pragma in _PRAGMAS:
        cursor.execute(f"PRAGMA {pragma}")
    cursor.close()


def is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


@contextmanager
def transaction(connection: Connection) -> Iterator[None]:
    connection.exec_driver_sql("BEGIN IMMEDIATE" if is_sqlite(connection) else "BEGIN")
    try:
        yield
        connection.exec_driver_sql("COMMIT")
    except BaseException:
        # Closing rolls back, whatever state the fault left the connection in.
        connection.invalidate()
        raise


def one_at_a_time(connection: Connection, key: int) -> None:
    """Until the transaction ends. SQLite has only one writer anyway."""
    if not is_sqlite(connection):
        connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": key})


def upsert(dialect: str, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that can say what to do on a conflict."""
    return sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)


def migrate(connection: Connection) -> None:
    with transaction(connection):
        one_at_a_time(connection, MIGRATING)
        known = connection.dialect.has_table(connection, "alembic_version")
        found = connection.scalar(text("SELECT version_num FROM alembic_version")) if known else None
        if found == REVISION:
            return
        if found and found > REVISION:
            raise StoreError(f"A newer Handrail wrote this database (format {found}). Upgrade Handrail to open it.")
        # Alembic is slow to import, and most starts have nothing to migrate.
        from alembic import command
        from alembic.config import Config

        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        command.upgrade(config, REVISION)
