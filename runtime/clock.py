"""The one clock. It follows real time, and tests and the playground can move it forward."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any


class Clock:
    def __init__(self, start: float | None = None) -> None:
        self._offset = 0.0 if start is None else start - time.time()
        self._error = 0.0
        self.on_skip: set[Callable[[], None]] = set()

    def now(self) -> float:
        """Seconds since the epoch."""
        return time.time() + self._offset - self._error

    def skip(self, seconds: float) -> None:
        """Move forward. Every sleep and timeout that falls due ends."""
        self._offset += seconds
        for reschedule in tuple(self.on_skip):
            reschedule()

    def follow(self, real: float, asked: float) -> None:
        """Take real time from another machine, which read `real` at some moment between `asked` and now.

        Only an error that this proves is corrected, so a slow answer moves nothing. Skips are kept.
        """
        theirs = real + self._offset
        if error := max(asked - theirs, 0) or min(self.now() - theirs, 0):
            self._error += error
            self.skip(0)

    def timeout_at(self, when: float | None) -> AbstractAsyncContextManager[None]:
        """As `asyncio.timeout_at`, on this clock."""
        return nullcontext() if when is None else _Timeout(self, when)

    async def wait(self, event: asyncio.Event, until: float | None) -> None:
        """Return when the event is set or the time has come."""
        if event.is_set():
            return
        try:
            async with self.timeout_at(until):
                await event.wait()
        except TimeoutError:
            return

    async def sleep(self, seconds: float) -> None:
        await self.wait(asyncio.Event(), self.now() + seconds)


class _Timeout:
    def __init__(self, clock: Clock, when: float) -> None:
        self._clock, self._when = clock, when
        self._scope = asyncio.Timeout(self._on_loop())

    def _on_loop(self) -> float:
        return asyncio.get_running_loop().time() + self._when - self._clock.now()

    def _reschedule(self) -> None:
        if not self._scope.expired():
            self._scope.reschedule(self._on_loop())

    async def __aenter__(self) -> None:
        await self._scope.__aenter__()
        self._clock.on_skip.add(self._reschedule)

    async def __aexit__(self, *raised: Any) -> None:
        self._clock.on_skip.discard(self._reschedule)
        await self._scope.__aexit__(*raised)
