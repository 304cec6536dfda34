"""Firing each slot of each schedule once, and recording those that cannot fire."""

import asyncio
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from math import inf
from typing import Literal

import structlog

from runtime.config.config import Config
from runtime.desk.cron import Schedule
from runtime.engine import starts
from runtime.engine.deployment import Deployment
from runtime.record.notices import OPS, Alert
from runtime.store import slots
from runtime.store.database import StoreError
from runtime.store.reads import RunRow
from runtime.store.slots import CursorKey, Gap
from runtime.store.transition import Once, Post, Transition, digest

log = structlog.get_logger()

ON_TIME = 60.0
"""A slot is missed once it is this late."""
_LOOK_EVERY = 1.0
"""Nothing announces a reloaded config, or that the machine's clock was set. Looking costs no query."""
_DOWN = "Handrail was not running, or could not reach its database"


@dataclass(slots=True)
class _Cursor:
    trigger: str
    schedule: Schedule
    until: float = 0.0
    next: float = inf

    @property
    def key(self) -> CursorKey:
        return self.trigger, str(self.schedule)

    def move(self, until: float) -> None:
        self.until = max(self.until, until)
        self.next = next(self.schedule.slots_after(self.until), inf)


@dataclass(frozen=True, slots=True)
class _Due:
    """The slots since a cursor, of which a long outage can leave very many."""

    first: float
    before_last: float
    last: float
    count: int


class Scheduler:
    def __init__(self, deployment: Deployment) -> None:
        self._deployment, self._store, self._clock = deployment, deployment.store, deployment.clock
        self._config: Config | None = None
        self._cursors: list[_Cursor] = []
        self._closing = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    async def start(self) -> None:
        """Raises StoreError."""
        await self._adopt()
        self._task = asyncio.create_task(self._watch())

    async def close(self) -> None:
        self._closing.set()
        if self._task:
            await self._task

    def next_slot(self) -> float | None:
        return min((cursor.next for cursor in self._cursors if cursor.next < inf), default=None)

    async def look(self) -> None:
        """Deals with every slot that is due. Raises StoreError."""
        config = await self._adopt()
        for cursor in self._cursors:
            while cursor.next <= self._clock.now():
                await self._catch_up(config, cursor)

    async def _watch(self) -> None:
        while not self._closing.is_set():
            until = inf
            try:
                await self.look()
                until = self.next_slot() or inf
            except StoreError:
                log.warning("schedules are waiting for the database")
            except Exception:
                log.exception("schedules failed")
            await self._clock.wait(self._closing, min(until, self._clock.now() + _LOOK_EVERY))

    async def _adopt(self) -> Config:
        config, now = self._deployment.config, self._clock.now()
        if config is not self._config:
            triggers = config.triggers.items()
            cursors = [_Cursor(name, Schedule(t.schedule, t.timezone)) for name, t in triggers if t.schedule]
            stored = await self._store.write(slots.adopt, [cursor.key for cursor in cursors], now)
            for cursor in cursors:
                cursor.move(stored[cursor.key])
                if cursor.until > now + ON_TIME:
                    log.warning("the clock went back", trigger=cursor.trigger, idle_until=cursor.until)
            self._config, self._cursors = config, cursors
        return config

    async def _catch_up(self, config: Config, cursor: _Cursor) -> None:
        stored, last_firing = await self._store.read(slots.standing, cursor.key)
        cursor.move(stored or 0.0)
        now = self._clock.now()
        if cursor.next > now:
            return
        due = await asyncio.to_thread(_due, cursor.schedule, cursor.until, now)
        transition, gaps = _decide(config, cursor.trigger, due, last_firing, now)
        # Processes that read the same cursor share the first key, so no stretch is recorded twice.
        keys = {digest("slot", cursor.trigger, f"{slot:.0f}"): slot for slot in (due.first, due.last)}
        transition.once += [Once(key) for key in keys]
        transition.posts += [Post(OPS, Alert(gap.kind, gap.trigger, _told(gap, cursor.schedule))) for gap in gaps]
        transition.also = partial(slots.advance, key=cursor.key, until=due.last, unfired=gaps)
        transition.prompt = False
        if taken := (await self._store.commit(transition)).first:
            # It may have been taken under another schedule of this trigger, which has another cursor.
            await self._store.write(slots.advance, cursor.key, keys[taken.key])
            cursor.move(keys[taken.key])
            return
        cursor.move(due.last)
        for gap in gaps:
            log.warning("slots did not fire", trigger=gap.trigger, kind=gap.kind, slots=gap.slots)


def _due(schedule: Schedule, after: float, now: float) -> _Due:
    falling = takewhile(lambda slot: slot <= now, schedule.slots_after(after))
    first = before_last = last = next(falling)
    count = 1
    for slot in falling:
        before_last, last, count = last, slot, count + 1
    return _Due(first, before_last, last, count)


def _decide(config: Config, name: str, due: _Due, previous: RunRow | None, now: float) -> tuple[Transition, list[Gap]]:
    every = Gap(name, "missed", due.first, due.last, due.count, _DOWN)
    if config.triggers[name].missed == "skip" and now - due.last >= ON_TIME:
        return Transition(), [every]
    earlier = [replace(every, last=due.before_last, slots=due.count - 1)] if due.count > 1 else []

    def unfired(kind: Literal["missed", "skipped"], cause: str) -> tuple[Transition, list[Gap]]:
        return Transition(), [*earlier, Gap(name, kind, due.last, due.last, 1, config.secrets.scrub(cause))]

    if previous and previous.status in ("queued", "running"):
        return unfired("skipped", f"The last firing, {previous.id}, was still {previous.status}")
    try:
        return starts.triggered(config, name, "schedule", {}, starts.new_id(now)), earlier
    except starts.CannotStart as error:
        return unfired("missed", str(error).rstrip("."))


def _told(gap: Gap, schedule: Schedule) -> str:
    first, last = schedule.spell(gap.first), schedule.spell(gap.last)
    which = f"The slot of {first} was" if gap.slots == 1 else f"{gap.slots:,} slots, from {first} to {last}, were"
    return f"{which} {gap.kind}. {gap.cause}."
