"""Where the store's statements run: through the async driver, or for SQLite's short ones on the event loop itself."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from sqlalchemy import Connection, text
from sqlalchemy.exc import OperationalError
from sqlalchemy.ext.asyncio import AsyncEngine

from runtime.store import database, prepared

T = TypeVar("T")
Work = Callable[[Connection], T]

_BEGIN, _COMMIT = text("BEGIN IMMEDIATE"), text("COMMIT")
_BETWEEN_TRIES = 0.005


def _within(begin: str | None, work: Work[T], connection: Connection) -> T:
    with database.transaction(connection, begin):
        return work(connection)


class Pooled:
    def __init__(self, engine: AsyncEngine) -> None:
        self._engine = engine

    async def read(self, query: Work[T]) -> T:
        # A connection that is cancelled in the middle of a statement is lost to the pool.
        return await asyncio.shield(self._run(query))

    async def glance(self, query: Work[T]) -> T:
        return await self.read(partial(_within, database.SNAPSHOT, query))

    async def transact(self, work: Work[T]) -> T:
        return await self._run(partial(_within, None, work))

    async def _run(self, work: Work[T]) -> T:
        async with self._engine.connect() as connection:
            return await connection.run_sync(work)

    async def close(self) -> None:
        await self._engine.dispose()


class Inline:
    """A statement on cached pages takes less time than handing it to a thread. Only waiting for the disk needs one."""

    def __init__(self, url: str) -> None:
        self._engine = database.connect_inline(url)
        self._reader, self._writer = self._engine.connect(), self._engine.connect()
        # Waiting for another writer would hold up the loop.
        self._writer.exec_driver_sql("PRAGMA busy_timeout=0")
        self._disk = ThreadPoolExecutor(1, "commits")
        self._writing = False

    async def glance(self, query: Work[T]) -> T:
        # Each commit empties every other connection's cache of pages.
        connection = self._reader if self._writing else self._writer
        driver = prepared.sqlite_of(connection)
        assert driver
        driver.execute("BEGIN")
        try:
            return query(connection)
        finally:
            driver.rollback()

    async def transact(self, work: Work[T]) -> T:
        """One at a time."""
        writer, driver = self._writer, prepared.sqlite_of(self._writer)
        assert driver
        await self._begin()
        self._writing = True
        try:
            before = driver.total_changes
            result = work(writer)
            if driver.total_changes == before:
                driver.commit()
            else:
                await asyncio.get_running_loop().run_in_executor(self._disk, prepared.run, writer, _COMMIT, {})
        except BaseException:
            driver.rollback()
            raise
        finally:
            self._writing = False
        return result

    async def _begin(self) -> None:
        until = time.monotonic() + database.BUSY_TIMEOUT
        while True:
            try:
                prepared.run(self._writer, _BEGIN, {})
                return
            except OperationalError as error:
                busy = getattr(error.orig, "sqlite_errorname", "").startswith("SQLITE_BUSY")
                if not busy or time.monotonic() > until:
                    raise
            await asyncio.sleep(_BETWEEN_TRIES)

    async def close(self) -> None:
        self._disk.shutdown()
        self._reader.close()
        self._writer.close()
        self._engine.dispose()
