"""One lane of the outbox, delivered in order by one process."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from uuid import uuid4

import structlog
from sqlalchemy import Connection

from bot.slack.courier.api import Later
from bot.slack.courier.posting import Delivery
from runtime.engine.deployment import Deployment
from runtime.record.notices import CALLBACK, Card
from runtime.store import database, outbox
from runtime.store.database import StoreError
from runtime.store.outbox import Done, Item, Lease
from runtime.store.transition import Post, Transition

log = structlog.get_logger()

FIRST_BACKOFF, LONGEST_BACKOFF = 0.25, 30.0

Send = Callable[[Delivery], Awaitable[Transition]]
"""Gives what is to be committed with the item's removal. Raises Later or StoreError."""


class Leases:
    def __init__(self, deployment: Deployment) -> None:
        self.holder = uuid4().hex
        self.seconds = deployment.config.settings.execution.recovery.lease
        self._clock, self._needed = deployment.clock, database.sqlite_file(deployment.store.url) is None

    def fresh(self) -> Lease | None:
        """None on SQLite, whose one bot process holds every lane."""
        now = self._clock.now()
        return Lease(self.holder, now, now + self.seconds) if self._needed else None


class Lane:
    def __init__(self, name: str, deployment: Deployment, leases: Leases, send: Send) -> None:
        self.name, self._send, self._leases = name, send, leases
        self._clock, self._store = deployment.clock, deployment.store
        self._deliveries: dict[int, Delivery] = {}
        self._failures = 0
        self._sure_until = 0.0
        self._closing = asyncio.Event()
        self.news = asyncio.Event()
        self.held = False

    def close(self) -> None:
        """After the post in flight."""
        self._closing.set()
        self.news.set()

    async def drain(self) -> None:
        """Until it is empty, or another process has it."""
        item: Item | None = None
        while not self._closing.is_set():
            try:
                item = item or await self._head()
                item = item and await self._deliver(item)
                if item is None and not self.news.is_set():
                    return
            except (Later, StoreError) as error:
                item = None
                await self._back_off(error)

    async def _head(self) -> Item | None:
        self.news.clear()
        item = await (self._store.write if self._leases.fresh() else self._store.glance)(self._next)
        self.held = item is not None
        return item

    def _next(self, connection: Connection) -> Item | None:
        lease = self._leases.fresh()
        if lease is None:
            return outbox.head(connection, self.name)
        if lease.now > self._sure_until:
            # Another process may have had the lane meanwhile, so only Slack knows what has been sent.
            self._deliveries.clear()
        self._sure_until = lease.until
        return outbox.take(connection, self.name, lease)

    def _has_lapsed(self) -> bool:
        lease = self._leases.fresh()
        return lease is not None and lease.now > self._sure_until

    def _finish(self, done: Done, connection: Connection) -> Item | None:
        outbox.finish(connection, done)
        return self._next(connection)

    async def _deliver(self, item: Item) -> Item | None:
        """Gives the next one, which is read in the transaction that removes this one."""
        delivery = self._deliveries.setdefault(item.id, Delivery(item, self._has_lapsed))
        try:
            transition = await self._send(delivery)
        finally:
            if self._has_lapsed() and item.kind == Card.__name__:
                self._draw_again(item)
        transition.also = partial(self._finish, delivery.done)
        self.news.clear()
        following: Item | None = (await self._store.commit(transition)).value
        self._deliveries.pop(item.id, None)
        self._failures, self.held = 0, following is not None
        return following

    def _draw_again(self, item: Item) -> None:
        """What this process sent so late may have replaced a newer drawing, and put buttons back on a closed card."""
        if isinstance(card := item.notice, Card):
            forget = partial(outbox.forget_drawings, question=card.question)
            again = self._store.commit(Transition(posts=[Post(self.name, card, item.run)], also=forget))
            again.add_done_callback(asyncio.Future.exception)

    async def _back_off(self, error: Later | StoreError) -> None:
        if isinstance(error, Later) and error.until:
            # A new post may be more urgent, and need no method that is limited.
            await self._clock.wait(self._closing if self.name.startswith(CALLBACK) else self.news, error.until)
            return
        seconds = min(FIRST_BACKOFF * 2 ** min(self._failures, 16), LONGEST_BACKOFF)
        self._failures += 1
        log.warning("delivery waits", lane=self.name, cause=str(error), seconds=seconds)
        await self._clock.wait(self._closing, self._clock.now() + seconds)
