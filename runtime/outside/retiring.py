"""Closing what a reload has replaced, once its last call is over."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol, TypeVar


class Part(Protocol):
    async def close(self) -> None: ...


P = TypeVar("P", bound=Part)


class Retiring:
    def __init__(self) -> None:
        self._calls: Counter[Part] = Counter()
        self._replaced: set[Part] = set()
        self._closing: set[asyncio.Task[None]] = set()

    @contextmanager
    def using(self, part: P) -> Iterator[P]:
        self._calls[part] += 1
        try:
            yield part
        finally:
            self._calls[part] -= 1
            if not self._calls[part]:
                del self._calls[part]
                if part in self._replaced:
                    self._close(part)

    def retire(self, part: Part) -> None:
        """The caller hands it out no more."""
        if part in self._calls:
            self._replaced.add(part)
        else:
            self._close(part)

    async def close(self) -> None:
        for part in list(self._replaced):
            self._close(part)
        await asyncio.gather(*self._closing)

    def _close(self, part: Part) -> None:
        self._replaced.discard(part)
        self._closing.add(task := asyncio.create_task(part.close()))
        task.add_done_callback(self._closing.discard)
