"""The store: one way to change the database, and one to read it."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Concatenate, ParamSpec, Self, TypeVar

import structlog
from filelock import FileLock, Timeout
from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError, IntegrityError, SQLAlchemyError

from runtime.clock import Clock
from runtime.store import claims, database
from runtime.store.batch import Batch
from runtime.store.claims import Claimant, Offer
from runtime.store.database import StoreError
from runtime.store.records import read_letters, read_records
from runtime.store.transition import Receipt, Transition

P = ParamSpec("P")
T = TypeVar("T")
log = structlog.get_logger()

_LARGEST_BATCH = 256
_TRIES = 5
_DEADLOCK = "40P01"
_FAULTS = (SQLAlchemyError, OSError)

Waiting = tuple[Transition, asyncio.Future[Receipt]]


def _unusable(error: Exception) -> StoreError:
    return StoreError(f"The database cannot be used: {getattr(error, 'orig', error)}")


class Store:
    def __init__(self, url: str, clock: Clock) -> None:
        self.clock = clock
        self.claimant: Claimant | None = None
        self.url = database.parse(url)
        self._only_bot: FileLock | None = None
        self._waiting: list[Waiting] = []
        self._looking = False
        self._writer: asyncio.Task[None] | None = None
        self._documents: set[str] = set()
        self._listeners: dict[tuple[str, str | None], list[Callable[[str], None]]] = defaultdict(list)

    async def open(self, *, as_bot: bool = False) -> Self:
        """Migrates. Commands may use a SQLite file beside the bot, but a second bot may not. Raises StoreError."""
        try:
            self._engine = database.connect(self.url)
        except OSError as error:
            raise _unusable(error) from error
        try:
            await self.read(database.migrate)
            if as_bot and (file := database.sqlite_file(self.url)):
                self._only_bot = FileLock(f"{file}.lock", mode=0o600, blocking=False, thread_local=False)
                self._only_bot.acquire()
                await self.write(claims.take_back, self.clock.now())
        except BaseException as error:
            await self.close()
            if isinstance(error, Timeout):
                raise StoreError(f"Another Handrail is using {file}. For several, use PostgreSQL.") from None
            raise
        return self

    async def close(self) -> None:
        self.claimant = None
        if self._writer:
            await asyncio.shield(self._writer)
        await self._engine.dispose()
        if self._only_bot:
            self._only_bot.release()

    async def read(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run one of the store's queries. Raises StoreError."""

        async def run() -> T:
            try:
                async with self._engine.connect() as connection:
                    return await connection.run_sync(query, *args, **kwargs)
            except _FAULTS as error:
                raise _unusable(error) from error

        # A connection that is cancelled in the middle of a statement is lost to the pool.
        return await asyncio.shield(run())

    async def write(self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run one of the store's statements in the next transaction. It is run again if that has to be."""
        receipt = await self.commit(Transition(also=lambda connection: change(connection, *args, **kwargs)))
        value: T = receipt.value
        return value

    def commit(self, transition: Transition) -> asyncio.Future[Receipt]:
        """Done once it is on disk. It is applied even if the caller stops waiting. Raises StoreError."""
        future: asyncio.Future[Receipt] = asyncio.get_running_loop().create_future()
        self._waiting.append((transition, future))
        self._wake()
        return future

    def look_for_work(self) -> None:
        self._looking = True
        self._wake()

    @contextmanager
    def listening(self, topic: str, callback: Callable[[str], None], subject: str | None = None) -> Iterator[None]:
        """Topics: `mail` for a held run, `rested` for one that parked or ended, and `outbox` for a lane.

        It is a hint. A listener also polls, since a command in another process tells nobody.
        """
        self._listeners[topic, subject].append(callback)
        try:
            yield
        finally:
            self._listeners[topic, subject].remove(callback)
            if not self._listeners[topic, subject]:
                del self._listeners[topic, subject]

    def signal(self, topic: str, subject: str) -> None:
        for callback in (*self._listeners.get((topic, None), ()), *self._listeners.get((topic, subject), ())):
            callback(subject)

    def _wake(self) -> None:
        self._writer = self._writer or asyncio.create_task(self._write_all())

    async def _write_all(self) -> None:
        try:
            while self._waiting or self._looking:
                taken, self._waiting = self._waiting[:_LARGEST_BATCH], self._waiting[_LARGEST_BATCH:]
                looking, self._looking = self._looking, False
                await self._write(taken, looking)
        finally:
            self._writer = None

    async def _write(self, taken: Sequence[Waiting], looking: bool, tries: int = _TRIES) -> None:
        claimant = self.claimant
        try:
            async with self._engine.connect() as connection:
                transitions = [transition for transition, _ in taken]
                batch, receipts, offer = await connection.run_sync(self._apply, transitions, claimant, looking)
        except Exception as error:
            await self._failed(taken, looking, tries, error)
            return
        self._documents.update(batch.pending.documents)
        for (_, future), receipt in zip(taken, receipts, strict=True):
            if not future.cancelled():
                future.set_result(receipt)
        if claimant and offer:
            claimant.take(offer)
            self._looking |= offer.more
        for topic, subject in batch.signals:
            self.signal(topic, subject)

    async def _failed(self, taken: Sequence[Waiting], looking: bool, tries: int, error: Exception) -> None:
        raced = isinstance(error, DBAPIError) and (
            isinstance(error, IntegrityError) or getattr(error.orig, "sqlstate", None) == _DEADLOCK
        )
        if raced and tries > 1:
            # Another process got there first. The guards will now see what it did.
            await self._write(taken, looking, tries - 1)
        elif len(taken) > 1 and not _is_outage(error):
            # One bad transition must not fail the others.
            for each in taken:
                await self._write([each], looking)
        else:
            log.error("commit failed", cause=type(getattr(error, "orig", error)).__name__)
            for _, future in taken:
                if not future.cancelled():
                    future.set_exception(_unusable(error) if isinstance(error, _FAULTS) else error)

    def _apply(
        self, connection: Connection, transitions: Sequence[Transition], claimant: Claimant | None, looking: bool
    ) -> tuple[Batch, list[Receipt], Offer | None]:
        with database.transaction(connection):
            batch = Batch(connection, self.clock.now(), transitions)
            receipts = [batch.apply(transition) for transition in transitions]
            advances = [
                (t.advance, r) for t, r in zip(transitions, receipts, strict=True) if t.advance and not r.refusal
            ]
            leaving = {advance.run for advance, _ in advances if advance.release}
            offer = claims.claim(batch, claimant, leaving) if claimant and (looking or batch.frees_work) else None
            batch.pending.write(self._documents)

            claimed = offer.claims if offer else []
            held = [*(claim.run for claim in claimed), *(advance.run for advance, _ in advances if not advance.release)]
            letters = read_letters(connection, [run for run in held if batch.pending.runs[run]["mail"]])
            records = read_records(connection, [claim.run for claim in claimed if claim.entries == ()])
            for advance, receipt in advances:
                receipt.letters = () if advance.release else letters.get(advance.run, ())
            for claim in claimed:
                claim.entries, claim.letters = records.get(claim.run, claim.entries), letters.get(claim.run, ())
        return batch, receipts, offer


def _is_outage(error: Exception) -> bool:
    return isinstance(error, OSError) or getattr(error, "connection_invalidated", False)
