"""Lets a watcher sleep until something in the playground changes."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")


class Changes:
    def __init__(self) -> None:
        self.next = asyncio.Event()
        """Set by the next change. Take it before looking, and no change is missed."""

    def notify(self) -> None:
        self.next.set()
        self.next = asyncio.Event()

    async def until(self, look: Callable[[], Value | None]) -> Value:
        while not (value := look()):
            await self.next.wait()
        return value
