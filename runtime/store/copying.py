"""Copies of a SQLite database: into a file, and into PostgreSQL."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, func, insert, select, text

from runtime.store import outbox, pauses
from runtime.store.database import MIGRATING, StoreError, one_at_a_time, transaction
from runtime.store.schema import metadata, runs

_ROWS_AT_ONCE = 1000
_RESTORED = "restored from a backup: cancel the runs that have finished since, then resume"


@contextmanager
def _opened(file: Path) -> Iterator[Connection]:
    engine = create_engine(URL.create("sqlite", database=str(file)), isolation_level="AUTOCOMMIT", hide_parameters=True)
    try:
        with engine.connect() as connection, transaction(connection):
            yield connection
    finally:
        engine.dispose()


def back_up(connection: Connection, file: Path, now: float) -> None:
    """One moment's state, while the bot writes on. The file appears whole or not at all. Raises OSError."""
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=f".{file.name}.") as folder:
        draft = Path(folder, "draft")
        draft.touch(0o600)
        connection.execute(text("VACUUM INTO :file"), {"file": str(draft)})
        # By the time it is restored, its open runs may have made their writes.
        with _opened(draft) as copy:
            pauses.begin(copy, now, None, _RESTORED)
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(file)


def copy_from(target: Connection, file: Path) -> dict[str, int]:
    """In one transaction. Gives the count of runs by status. No bot may be using either database."""
    with _opened(file) as source, transaction(target):
        one_at_a_time(target, MIGRATING)
        if any(target.execute(select(table).limit(1)).first() for table in metadata.sorted_tables):
            raise StoreError("That PostgreSQL database is in use already. Copy into an empty one.")
        for table in metadata.sorted_tables:
            for rows in source.execute(select(table)).mappings().partitions(_ROWS_AT_ONCE):
                target.execute(insert(table), [dict(row) for row in rows])
            if (serial := table.autoincrement_column) is not None:
                sequence = func.pg_get_serial_sequence(table.name, serial.name)
                target.execute(select(func.setval(sequence, func.max(serial))))
        # On SQLite, a post that may have been sent is marked only when the bot next starts.
        outbox.suspect_heads(target)
        return dict(target.execute(select(runs.c.status, func.count()).group_by(runs.c.status)).all())
