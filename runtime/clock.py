"""The one clock. It follows real time, and tests and the playground can move it forward."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress


class Clock:
    def __init__(self, start: float | None = None) -> None:
        self._offset = 0.0 if start is None else start - time.time()
        self._error = 0.0
        self._on_skip: set[Callable[[], None]] = set()

    def now(self) -> float:
        """Seconds since the epoch."""
        return time.time() + self._offset - self._error

    def skip(self, seconds: float) -> None:
        """Move forward. Every sleep and timeout that falls due ends."""
        self._offset += seconds
        for reschedule in tuple(self._on_skip):
            reschedule()

    def follow(self, real: float, asked: float) -> None:
        """Take real time from another machine, which read `real` at some moment between `asked` and now.

        Only an error that this proves is corrected, so a slow answer moves nothing. Skips are kept.
        """
        theirs = real + self._offset
        if error := max(asked - theirs, 0) or min(self.now() - theirs, 0):
            self._error += error
            self.skip(0)

    @asynccontextmanager
    async def timeout_at(self, when: float | None) -> AsyncIterator[None]:
        """As `asyncio.timeout_at`, on this clock."""
        async with asyncio.timeout(None) as scope:

            def reschedule() -> None:
                if when is not None and not scope.expired():
                    scope.reschedule(asyncio.get_running_loop().time() + when - self.now())

            reschedule()
            self._on_skip.add(reschedule)
            try:
                yield
            finally:
                self._on_skip.discard(reschedule)

    async def wait(self, event: asyncio.Event, until: float | None) -> None:
        """Return when the event is set or the time has come."""
        with suppress(TimeoutError):
            async with self.timeout_at(until):
                await event.wait()

    async def sleep(self, seconds: float) -> None:
        await self.wait(asyncio.Event(), self.now() + seconds)
