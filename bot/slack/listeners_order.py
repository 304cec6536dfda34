"""One at a time for each key, in order of arrival."""

import asyncio
from collections.abc import Hashable
from weakref import WeakValueDictionary


class Turns:
    def __init__(self) -> None:
        self._locks: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()

    def turn(self, key: Hashable) -> asyncio.Lock:
        """The lock lasts as long as anyone holds it or waits for it."""
        return self._locks.setdefault(key, asyncio.Lock())
