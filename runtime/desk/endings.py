"""Waiting for a run to end."""

import asyncio

from runtime.desk.requests import find
from runtime.record.values import ENDINGS
from runtime.store.reads import RunRow
from runtime.store.store import Store

_POLL = 2.0
"""For an ending that another process commits."""


class Endings:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: set[asyncio.Event] = set()
        self._closed = False

    async def wait(self, id: str, seconds: float) -> RunRow:
        """The run once it has ended, or as it stands when the time is up."""
        clock, rested = self._store.clock, asyncio.Event()
        deadline = clock.now() + seconds
        self._waiting.add(rested)
        try:
            with self._store.listening("rested", lambda _: rested.set(), id):
                while True:
                    rested.clear()
                    row = await find(self._store, id)
                    if row.status in ENDINGS or self._closed or clock.now() >= deadline:
                        return row
                    await clock.wait(rested, min(deadline, clock.now() + _POLL))
        finally:
            self._waiting.remove(rested)

    def close(self) -> None:
        """Every wait ends now."""
        self._closed = True
        for rested in self._waiting:
            rested.set()
