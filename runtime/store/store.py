"""The store: one way to change the database, and one to read it."""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from math import inf
from typing import Concatenate, ParamSpec, Self, TypeVar

import structlog
from filelock import FileLock, Timeout
from sqlalchemy import Connection
from sqlalchemy.exc import IntegrityError

from runtime.clock import Clock
from runtime.record.pauses import Pauses
from runtime.store import claims, database, pauses, postgres
from runtime.store.batch import Batch
from runtime.store.claims import Claimant, Offer
from runtime.store.database import FAULTS, StoreError, unusable
from runtime.store.records import read_letters, read_records
from runtime.store.sessions import Inline, Pooled, Work
from runtime.store.transition import Receipt, Transition

P = ParamSpec("P")
T = TypeVar("T")
log = structlog.get_logger()

_LARGEST_BATCH = 256
_TRIES = 5
_DEADLOCK = "40P01"
_LONGEST_STALL = 10.0
"""Seconds for which a frozen process can keep rows from the others."""

Waiting = tuple[Transition, asyncio.Future[Receipt]]


class Store:
    def __init__(self, url: str, clock: Clock) -> None:
        self.clock = clock
        self.claimant: Claimant | None = None
        self.pauses = Pauses()
        """As last read."""
        self.url = database.parse(url)
        self.opened = clock.now()
        self._address, self._id = url, secrets.token_hex(4)
        self._shared = database.sqlite_file(self.url) is None
        self._only_bot: FileLock | None = None
        self._hearing: asyncio.Task[None] | None = None
        self._closed = self._committing = False
        self._waiting: list[Waiting] = []
        self._looking = False
        self._writer: asyncio.Task[None] | None = None
        self._documents: set[str] = set()
        self._listeners: dict[tuple[str, str | None], list[Callable[[str], None]]] = defaultdict(list)

    async def open(self, *, as_bot: bool = False) -> Self:
        """Migrates. Commands may use a SQLite file beside the bot, but a second bot may not. Raises StoreError."""
        self._engine = database.connect(self._address)
        self._pooled = Pooled(self._engine)
        self._quick: Pooled | Inline = self._pooled
        try:
            await self.read(database.migrate)
            self._quick = self._pooled if self._shared else Inline(self._address)
            if self._shared:
                await self.read(postgres.settle, self.clock, _LONGEST_STALL)
                self.opened = self.clock.now()
                self._hearing = asyncio.create_task(postgres.listen(self._address, self._id, self.signal))
            elif as_bot and not await self.become_only_bot():
                raise StoreError(f"Another Handrail is using {self.url.database}. For several, use PostgreSQL.")
            self.pauses = await self.glance(pauses.read)
        except BaseException:
            await self.close()
            raise
        return self

    async def become_only_bot(self) -> bool:
        """For SQLite. False while another process is; otherwise every lease is a dead process's, and lapses now."""
        self._only_bot = FileLock(f"{self.url.database}.lock", mode=0o600, blocking=False, thread_local=False)
        try:
            self._only_bot.acquire()
        except Timeout:
            return False
        except OSError as error:
            raise unusable(error) from error
        await self.write(claims.take_back, self.clock.now())
        return True

    async def close(self) -> None:
        self.claimant, self._closed = None, True
        if self._hearing:
            self._hearing.cancel()
            await asyncio.wait([self._hearing])
        if self._writer:
            await asyncio.shield(self._writer)
        for session in dict.fromkeys([self._quick, self._pooled]):
            await session.close()
        if self._only_bot:
            self._only_bot.release()

    async def read(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run one of the store's queries. Raises StoreError."""
        return await self._read(self._pooled.read, lambda connection: query(connection, *args, **kwargs))

    async def glance(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """As `read`, for a few rows found by an index, and all as of one moment. On SQLite it holds up the loop."""
        return await self._read(self._quick.glance, lambda connection: query(connection, *args, **kwargs))

    async def _read(self, run: Callable[[Work[T]], Awaitable[T]], query: Work[T], *, again: bool = True) -> T:
        try:
            return await run(query)
        except FAULTS as error:
            if again and database.was_dropped(error):
                return await self._read(run, query, again=False)
            raise unusable(error) from error

    async def write(self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run one of the store's statements in the next transaction. It is run again if that has to be."""
        receipt = await self.commit(Transition(also=lambda connection: change(connection, *args, **kwargs)))
        value: T = receipt.value
        return value

    def commit(self, transition: Transition) -> asyncio.Future[Receipt]:
        """Done once it is on disk. It is applied even if the caller stops waiting. Raises StoreError."""
        future: asyncio.Future[Receipt] = asyncio.get_running_loop().create_future()
        if self._closed:
            future.set_exception(StoreError("The database has been closed."))
        else:
            self._waiting.append((transition, future))
            self._wake()
        return future

    async def read_pauses(self) -> None:
        """Raises StoreError."""
        before, found = self.pauses, await self.glance(pauses.read)
        # If another reading came back meanwhile, either may be the older.
        if self.pauses is not before:
            await self.read_pauses()
        elif found != before:
            self.pauses = found
            self.signal("pause", "")

    def look_for_work(self) -> None:
        self._looking = True
        self._wake()

    @contextmanager
    def listening(self, topic: str, callback: Callable[[str], None], subject: str | None = None) -> Iterator[None]:
        """Topics: `mail` for a held run, `rested` for one that parked or ended, `outbox` for a lane, `work`, `pause`.

        It is a hint. A listener also polls: on SQLite a command tells nobody, and PostgreSQL keeps no notification.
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
                # Those who were waiting go first, and what they commit next shares a transaction.
                await asyncio.sleep(0)
        finally:
            self._writer = None

    async def _write(self, taken: Sequence[Waiting], looking: bool, tries: int = _TRIES) -> None:
        claimant, self._committing = self.claimant, False
        try:
            work = partial(self._apply, [transition for transition, _ in taken], claimant, looking)
            batch, receipts, offer = await self._quick.transact(work)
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
        # Another process got there first. The guards will now see what it did.
        raced = isinstance(error, IntegrityError) or database.sqlstate(error) == _DEADLOCK
        # Once COMMIT has been sent, nobody knows whether it was applied.
        unsent = database.was_dropped(error) and not self._committing
        if (raced or unsent) and tries > 1:
            await self._write(taken, looking, tries - 1)
        elif len(taken) > 1 and not (database.is_cut_off(error) or self._committing):
            # One bad transition must not fail the others.
            for each in taken:
                await self._write([each], looking)
        else:
            cause = str(unusable(error)) if isinstance(error, FAULTS) else type(error).__name__
            log.error("commit failed", cause=cause)
            for _, future in taken:
                if not future.cancelled():
                    future.set_exception(unusable(error) if isinstance(error, FAULTS) else error)

    def _apply(
        self, transitions: Sequence[Transition], claimant: Claimant | None, looking: bool, connection: Connection
    ) -> tuple[Batch, list[Receipt], Offer | None]:
        if self._shared:
            # The others must be free to renew their leases in time.
            postgres.settle(connection, self.clock, min(claimant.lease / 4 if claimant else inf, _LONGEST_STALL))
        batch = Batch(connection, self.clock.now(), transitions)
        receipts = [batch.apply(transition) for transition in transitions]
        advances = [(t.advance, r) for t, r in zip(transitions, receipts, strict=True) if t.advance and not r.refusal]
        leaving = {advance.run for advance, _ in advances if advance.release}
        looking, paused = looking or batch.frees_work, self.pauses.current is not None
        offer = claims.claim(batch, claimant, leaving, paused=paused) if claimant and looking else None
        batch.pending.write(self._documents)

        claimed = offer.claims if offer else []
        held = [*(claim.run for claim in claimed), *(advance.run for advance, _ in advances if not advance.release)]
        letters = read_letters(connection, [run for run in held if batch.pending.runs[run]["mail"]])
        records = read_records(connection, [claim.run for claim in claimed if claim.entries == ()])
        for advance, receipt in advances:
            receipt.letters = () if advance.release else letters.get(advance.run, ())
        for claim in claimed:
            claim.entries, claim.letters = records.get(claim.run, claim.entries), letters.get(claim.run, ())
        if self._shared:
            postgres.notify(connection, self._id, self._for_others(batch, claimant, offer))
        self._committing = True
        return batch, receipts, offer

    def _for_others(self, batch: Batch, claimant: Claimant | None, offer: Offer | None) -> Iterator[tuple[str, str]]:
        """The signals that this process does not deal with by itself."""
        rows = batch.pending.runs
        for topic, subject in batch.signals:
            own_mail = topic == "mail" and claimant and rows[subject]["holder"] == claimant.id
            if not (own_mail or (topic == "outbox" and (topic, None) in self._listeners)):
                yield topic, subject
        # A look that changed nothing tells nobody, or two full processes would wake each other for ever.
        if (batch.frees_work or (offer and offer.claims)) and any(
            claims.is_due(row, batch.now) for row in rows.values()
        ):
            yield "work", ""
