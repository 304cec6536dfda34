"""The real worker and store, on a throwaway database and a virtual clock."""

import asyncio
from collections.abc import Awaitable, Callable
from math import inf
from tempfile import TemporaryDirectory
from typing import TypeVar

from runtime.config.config import Config
from runtime.engine.deployment import Deployment
from runtime.engine.worker import Worker
from runtime.ports import Directory, Models, Tools
from runtime.scenarios.virtual import Lull, VirtualClock, WatchedStore
from runtime.store import figures, reads

T = TypeVar("T")

_SLACK = 0.05
"""The clock ticks while the engine works, and a wait of 2h must still see two timers of 1h end."""


class Stage:
    """Good for one `perform`."""

    def __init__(self, config: Config, clock: VirtualClock, models: Models, tools: Tools, people: Directory) -> None:
        self.clock = clock
        self._lull = Lull()
        self._looked, self._next_wake = 0.0, inf
        self._folder = TemporaryDirectory(prefix="handrail-test-")
        self.store = WatchedStore(f"sqlite:///{self._folder.name}/scenario.db", clock)
        self.deployment = Deployment(config, clock, self.store, models, tools, people)

    def perform(self, play: Callable[[], Awaitable[T]]) -> T:
        """Runs it in an event loop of its own."""
        with self._folder, asyncio.Runner(loop_factory=lambda: asyncio.SelectorEventLoop(self._lull)) as runner:
            return runner.run(self._perform(play))

    async def _perform(self, play: Callable[[], Awaitable[T]]) -> T:
        await self.store.open()
        worker, before = Worker(self.deployment), asyncio.all_tasks()
        try:
            await worker.start()
            self.clock.pollers = asyncio.all_tasks() - before
            return await play()
        finally:
            await worker.close(grace=0)
            await self.store.close()

    async def rest(self) -> None:
        """Let time pass until every run has parked or ended. Calls take their time, and back-offs run out."""
        while (due := await self._next_due()) < inf and await self._is_working():
            self._move_to(due)

    async def wait(self, seconds: float) -> None:
        """Let that long pass, stopping at each timer on the way."""
        end = self.clock.now() + seconds + _SLACK
        while (due := await self._next_due()) <= end:
            self._move_to(due)
        self._move_to(end)
        await self._lull.wait(self.store)

    async def _next_due(self) -> float:
        await self._lull.wait(self.store)
        if self.store.changed:
            self.store.changed = False
            # A run that is due already is waiting for a place, which only a timeout can free.
            soonest = await self.store.read(reads.next_wake, self._looked)
            self._next_wake = soonest or inf
        return min(self.clock.next_timeout() or inf, self._next_wake)

    async def _is_working(self) -> bool:
        if self.clock.next_timeout() is not None:
            return True
        return (await self.store.read(figures.figures, self.clock.now())).runs["queued"] > 0

    def _move_to(self, when: float) -> None:
        self.clock.skip(max(when - self.clock.now(), 0))
        if self._next_wake <= (now := self.clock.now()):
            self._looked, self.store.changed = now, True
            self.store.look_for_work()
