"""Connecting to SQLite or PostgreSQL, and what differs between them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, text
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import OperationalError, SQLAlchemyError
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from runtime.store import postgres
from runtime.store.schema import metadata

REVISION = "0001"
MIGRATING, SHARING = 0x48414E44_0001, 0x48414E44_0002
"""Keys of PostgreSQL's advisory locks."""

SNAPSHOT = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
"""For PostgreSQL."""

FAULTS = (SQLAlchemyError, OSError)

_PASSING = ("08", "25", "40", "53", "57", "58")
"""Classes of SQLSTATE: connection, read-only, deadlock, resources, shutdown and I/O."""
BUSY_TIMEOUT = 30
"""Seconds for which SQLite waits for another process."""
_PRAGMAS = (f"busy_timeout={BUSY_TIMEOUT * 1000}", "journal_mode=WAL", "synchronous=FULL")


class StoreError(Exception):
    """The database cannot be used. The message is fit to show."""


class Outage(StoreError):
    """It is down, full or out of reach, so the same may work later."""


def unusable(error: Exception) -> StoreError:
    cause = getattr(error, "orig", error)
    passing = is_cut_off(error) or isinstance(error, OperationalError) or sqlstate(error).startswith(_PASSING)
    # Later lines can quote a row.
    said = str(cause).partition("\n")[0] or "it did not answer in time"
    return (Outage if passing else StoreError)(f"The database cannot be used: {said}")


def sqlstate(error: Exception) -> str:
    return getattr(getattr(error, "orig", None), "sqlstate", None) or ""


def is_cut_off(error: Exception) -> bool:
    return isinstance(error, OSError) or was_dropped(error)


def was_dropped(error: Exception) -> bool:
    """The connection had been open. A new one may well work."""
    return getattr(error, "connection_invalidated", False)


def parse(url: str) -> URL:
    if url.startswith("sqlite"):
        return URL.create("sqlite+aiosqlite", database=url.partition(":///")[2])
    return URL.create("postgresql+asyncpg")


def sqlite_file(url: URL) -> Path | None:
    return Path(url.database or "") if url.get_backend_name() == "sqlite" else None


def connect(url: str) -> AsyncEngine:
    """Raises StoreError."""
    # Reads need no transaction, and `transaction` begins the others in the way that each database needs.
    create = partial(
        create_async_engine,
        parse(url),
        isolation_level="AUTOCOMMIT",
        pool_reset_on_return=None,
        hide_parameters=True,
        max_overflow=0,
    )
    if (file := sqlite_file(parse(url))) is None:
        return create(async_creator=partial(postgres.connect, url))
    if str(file) == ":memory:":
        raise StoreError("A database in memory would lose every run at a restart. Name a file: sqlite:///handrail.db")
    try:
        _make_private(file)
    except OSError as error:
        raise unusable(error) from error
    engine = create()
    event.listen(engine.sync_engine, "connect", _set_pragmas)
    return engine


def connect_inline(url: str) -> Engine:
    """To a SQLite file that `connect` has made, without the async driver."""
    engine = create_engine(parse(url).set(drivername="sqlite"), isolation_level="AUTOCOMMIT", hide_parameters=True)
    event.listen(engine, "connect", _set_pragmas)
    return engine


def _make_private(file: Path) -> None:
    # SQLite gives its journal the mode of the file. Closing any handle on a file drops the process's locks on it.
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        os.close(os.open(file, os.O_CREAT, 0o600))
    elif not (file.is_file() and os.access(file, os.R_OK | os.W_OK)):
        raise OSError(f"{file} is not a file that this user may read and write")
    elif (found := file.stat()).st_uid == os.geteuid() and found.st_mode & 0o077:
        file.chmod(found.st_mode & 0o700)


def _set_pragmas(connection: Any, _: object) -> None:
    cursor = connection.cursor()
    for pragma in _PRAGMAS:
        cursor.execute(f"PRAGMA {pragma}")
    cursor.close()


def is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


@contextmanager
def transaction(connection: Connection, begin: str | None = None) -> Iterator[None]:
    writing = "BEGIN IMMEDIATE" if is_sqlite(connection) else "BEGIN ISOLATION LEVEL READ COMMITTED"
    connection.exec_driver_sql(begin or writing)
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


def upsert(dialect: str, table: Table) -> sqlite.Insert:
    """An insert that can say what to do on a conflict. The two dialects take the same words for that."""
    insert: sqlite.Insert = import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
    return insert


def revision(connection: Connection) -> str | None:
    """The format of its tables, if it has any. Raises StoreError for one that is too new."""
    known = connection.dialect.has_table(connection, "alembic_version")
    found: str | None = connection.scalar(text("SELECT version_num FROM alembic_version")) if known else None
    if found and found > REVISION:
        raise StoreError(f"A newer Handrail wrote this database (format {found}). Upgrade Handrail to open it.")
    return found


def migrate(connection: Connection) -> None:
    with transaction(connection):
        one_at_a_time(connection, MIGRATING)
        if (found := revision(connection)) is None:
            metadata.create_all(connection, checkfirst=False)
            connection.execute(text("CREATE TABLE IF NOT EXISTS alembic_version (version_num VARCHAR(32) PRIMARY KEY)"))
            connection.execute(text("INSERT INTO alembic_version VALUES (:revision)"), {"revision": REVISION})
        elif found != REVISION:
            upgrade(connection)


def upgrade(connection: Connection) -> None:
    # Alembic is slow to import and large, and most starts have nothing to migrate.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    command.upgrade(config, REVISION)
