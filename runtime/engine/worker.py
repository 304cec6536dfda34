"""The worker: it takes due runs while it has places, drives each, and keeps their leases."""

import asyncio
import secrets
from collections import OrderedDict
from collections.abc import Collection
from contextlib import ExitStack, suppress

import structlog

from runtime.engine.deployment import Deployment
from runtime.engine.driver import Driver
from runtime.engine.journal import Fenced
from runtime.engine.recovery import FIRST_DELAY
from runtime.engine.retention import keep_tidy
from runtime.record.run import Run
from runtime.store import claims
from runtime.store.claims import Claim, Offer
from runtime.store.database import StoreError
from runtime.store.transition import Priority, Renewal, Transition

log = structlog.get_logger()

POLL = 1.0
GRACE = 25.0
"""Real seconds for which a shutdown waits for calls in flight. Supervisors commonly allow 30."""
_REMEMBERED = 128
_A_CROWD, _TURNS_BETWEEN_STARTS = 48, 6


class Worker:
    def __init__(self, deployment: Deployment) -> None:
        self.id = secrets.token_hex(6)
        self._deployment = deployment
        self._drivers: dict[str, Driver] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._recent: OrderedDict[str, tuple[int, Run]] = OrderedDict()
        self._dropped: set[str] = set()
        """Runs that it still has the lease of, but could not go on with."""
        self._closing = self._aborted = False
        self._starting = asyncio.Lock()
        self._exits = ExitStack()

    async def start(self) -> None:
        store = self._deployment.store
        store.claimant = self
        self._exits.enter_context(store.listening("mail", self._poke))
        self._exits.enter_context(store.listening("work", lambda _: store.look_for_work()))
        self._exits.enter_context(store.listening("pause", self._heed_pause))
        self._exits.callback(asyncio.create_task(self._poll()).cancel)
        self._exits.callback(asyncio.create_task(keep_tidy(self._deployment)).cancel)

    async def close(self, grace: float = GRACE) -> None:
        """Hand every run back. One whose call outlasts the grace is left as a crash would leave it."""
        store, self._closing = self._deployment.store, True
        store.claimant = None
        with suppress(TimeoutError, StoreError):
            async with asyncio.timeout(grace):
                for driver in self._drivers.values() if grace else ():
                    driver.give_way(closing=True)
                # A transaction that has begun may still bring claims.
                await store.commit(Transition())
                while self._tasks:
                    await asyncio.wait(self._tasks)
        self._exits.close()
        self._aborted = True
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    # What the store asks of a claimant

    @property
    def lease(self) -> float:
        return self._deployment.config.settings.execution.recovery.lease

    def places(self, leaving: Collection[str]) -> int:
        taken = sum(d.claim.priority != Priority.AT_ONCE and id not in leaving for id, d in self._drivers.items())
        return self._deployment.config.settings.execution.concurrency - taken

    def holds(self, run: str, token: int) -> bool:
        return run in self._drivers and self._drivers[run].claim.token == token

    def remembers(self, run: str, token: int) -> bool:
        return run in self._recent and self._recent[run][0] == token

    def take(self, offer: Offer) -> None:
        for claim in () if self._aborted else offer.claims:
            self._begin(claim)
        if offer.people_waiting:
            unattended = [driver for driver in self._drivers.values() if driver.claim.priority > Priority.PERSON]
            # Whichever is first between rounds gives its place.
            for driver in unattended:
                driver.give_way()
        else:
            for driver in () if self._closing else self._drivers.values():
                driver.giving_way = False

    def _begin(self, claim: Claim) -> None:
        _, run = self._recent.pop(claim.run, (0, None))
        self._dropped.discard(claim.run)
        self._drivers[claim.run] = driver = Driver(self._deployment, claim, run)
        if self._closing:
            driver.give_way(closing=True)
        task = asyncio.create_task(self._drive(driver))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _drive(self, driver: Driver) -> None:
        id, released = driver.claim.run, False
        try:
            if len(self._drivers) > _A_CROWD:
                await self._let_input_in()
            await driver.drive()
            released = True
        except Fenced:
            log.warning("another worker has taken the run", run=id)
        except StoreError as error:
            log.error("run set aside", run=id, cause=str(error))
            self._dropped.add(id)
        except Exception:
            log.exception("run set aside", run=id)
            # A record that cannot be read cannot count its failures either, so it waits out its lease.
            self._dropped |= {id} if driver.run else set()
        if self._drivers.get(id) is driver:
            del self._drivers[id]
            if released and driver.run:
                self._recent[id] = driver.claim.token, driver.run
                if len(self._recent) > _REMEMBERED:
                    self._recent.popitem(last=False)

    async def _let_input_in(self) -> None:
        """Runs start one by one, with turns of the loop between them. Slack resends what is not acknowledged soon."""
        async with self._starting:
            for _ in range(_TURNS_BETWEEN_STARTS):
                await asyncio.sleep(0)

    def _poke(self, run: str) -> None:
        if driver := self._drivers.get(run):
            driver.poke()

    def _heed_pause(self, _: str) -> None:
        store = self._deployment.store
        log.info("all work is paused" if store.pauses.current else "work goes on")
        store.look_for_work()
        for driver in self._drivers.values():
            driver.poke()

    async def _poll(self) -> None:
        """The safety net: timers, lapsed leases, and what other processes have done."""
        clock, store = self._deployment.clock, self._deployment.store
        renewed = clock.now()
        while True:
            polled = clock.now()
            store.look_for_work()
            with suppress(StoreError):
                await store.read_pauses()
                if dropped := list(self._dropped):
                    await store.commit(Transition(renewal=Renewal(self.id, dropped, FIRST_DELAY)))
                    self._dropped.difference_update(dropped)
                if self.places(()) <= 0:
                    await store.write(claims.hurry_overdue, polled)
                    store.look_for_work()
                if self._drivers:
                    if polled - renewed >= self.lease / 3:
                        renewal = Renewal(self.id, list(self._drivers), self.lease)
                        for run in (await store.commit(Transition(renewal=renewal))).lost:
                            # Its driver commits, is refused, and drops what it has in flight.
                            self._poke(run)
                        renewed = polled
                    for run in await store.glance(claims.with_mail, self.id):
                        self._poke(run)
            await clock.wait(asyncio.Event(), polled + min(POLL, self.lease / 4))
