"""Time that passes only when it is told to, and knowing when all that can happen meanwhile has happened."""

import asyncio
import selectors
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection

from runtime.clock import Clock
from runtime.store.store import Store
from runtime.store.transition import Receipt, Transition

P = ParamSpec("P")
T = TypeVar("T")

MONDAY_MORNING = 1_799_053_200.0
"""2027-01-04 09:00 UTC."""
_TICK = 2**-20


class VirtualClock(Clock):
    def __init__(self) -> None:
        self._now = MONDAY_MORNING
        self._timeouts: dict[asyncio.Timeout, tuple[float, asyncio.Task[Any] | None]] = {}
        self.pollers: set[asyncio.Task[Any]] = set()
        """Tasks that are never woken. Whoever moves the clock knows when something is due, and looks only then."""

    def now(self) -> float:
        # As on a real clock, no two moments are equal, and a deadline that rounding has just missed is soon passed.
        self._now += _TICK
        return self._now

    def skip(self, seconds: float) -> None:
        self._now += seconds
        for scope, (when, task) in list(self._timeouts.items()):
            if when <= self._now and task not in self.pollers:
                del self._timeouts[scope]
                scope.reschedule(0)

    def next_timeout(self) -> float | None:
        return min((when for when, task in self._timeouts.values() if task not in self.pollers), default=None)

    @asynccontextmanager
    async def timeout_at(self, when: float | None) -> AsyncIterator[None]:
        async with asyncio.timeout(None) as scope:
            if when is not None:
                self._timeouts[scope] = when, asyncio.current_task()
            try:
                yield
            finally:
                self._timeouts.pop(scope, None)


class WatchedStore(Store):
    """The database's thread is all that works outside the event loop."""

    _reading = 0
    changed = True
    """Set by every commit."""

    @property
    def busy(self) -> bool:
        return self._reading > 0 or self._writer is not None

    def commit(self, transition: Transition) -> asyncio.Future[Receipt]:
        self.changed = True
        return super().commit(transition)

    async def read(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        self._reading += 1
        try:
            return await super().read(query, *args, **kwargs)
        finally:
            self._reading -= 1


class Lull(selectors.DefaultSelector):
    """An event loop lets its selector block only when no task can go on."""

    _waiter: tuple[asyncio.Future[None], WatchedStore] | None = None

    async def wait(self, store: WatchedStore) -> None:
        """Return once every task waits for the clock or for a person."""
        quiet = asyncio.get_running_loop().create_future()
        self._waiter = quiet, store
        try:
            await quiet
        finally:
            self._waiter = None

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if timeout != 0 and self._waiter and not self._waiter[1].busy:
            self._waiter[0].set_result(None)
            timeout = 0
        return super().select(timeout)
