"""Watching the runs that a person is waiting for, to show that they are at work and what they have so far."""

import asyncio
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import structlog

from bot.slack.courier import status
from bot.slack.courier.api import Api, Later, Refused
from bot.slack.courier.draft import Draft
from bot.slack.courier.posting import Content, Delivery
from bot.slack.courier.stream import QUICK, Stream, finish
from bot.slack.directory import is_dm
from runtime.engine.deployment import Deployment, Watcher
from runtime.ports import Unconfirmed
from runtime.record.events import Asked, Concluded, Faulted, Said
from runtime.record.fold import Entry
from runtime.record.run import Run
from runtime.record.values import Place
from runtime.store import reads, signs
from runtime.store.database import StoreError
from runtime.store.signs import Sign

log = structlog.get_logger()

INSTANT = 0.15
"""A status for work that is over sooner would only flicker."""
BETWEEN_SWEEPS = 5.0


@dataclass(slots=True)
class _Stay:
    """One stretch in which this process works on a run."""

    run: Run
    api: Api
    answering: str | None = None
    """The message that its status is on, if that is not the thread's first."""
    over: asyncio.Event = field(default_factory=asyncio.Event)
    """Ends that status."""
    stream: Stream | None = None


class Previews(Watcher):
    def __init__(self, deployment: Deployment) -> None:
        self.api: Api | None = None
        self._store, self._clock = deployment.store, deployment.clock
        self._status_kind: signs.Kind = "session" if deployment.config.settings.slack.agents_feature else "reaction"
        self._stays: dict[str, _Stay] = {}
        self._statuses: dict[str, asyncio.Task[None]] = {}
        """By run."""
        self._streams: dict[str, Stream] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._sweeping: asyncio.Task[None] | None = None
        self._swept = -BETWEEN_SWEEPS
        self._warned = False
        self._behind = False
        """Slack takes reactions off more slowly than it puts them on, so none is added while some wait to come off."""

    # What the engine says

    def committed(self, run: Run, entries: Sequence[Entry]) -> None:
        if (stay := self._stay(run)) is None:
            return
        if (run.active or run.aside) and self._answering(run) != stay.answering:
            self._show_status(stay)
        events = [entry.event for entry in entries]
        rest = 0
        for position, event in enumerate(events):
            if isinstance(event, Asked | Concluded | Faulted) or (isinstance(event, Said) and event.place is None):
                if stay.stream:
                    stay.stream.draft.follow(run, events[rest:position])
                self._end_stream(stay, answered=isinstance(event, Said) and event.pieces is None)
                rest = position + 1
        if stay.stream or run.active:
            self._draft(stay).follow(run, events[rest:])

    def asking(self, run: Run, talk: str) -> None:
        query = run.talks[talk].query if talk in run.talks else None
        if not (query and query.place) and (stay := self._stay(run)):
            self._draft(stay).ask(talk)

    def text(self, run: Run, talk: str, piece: str) -> None:
        if (stay := self._stays.get(run.id)) and stay.stream:
            stay.stream.draft.write(talk, piece)

    def left(self, run: Run) -> None:
        if stay := self._stays.pop(run.id, None):
            stay.over.set()
            self._end_stream(stay, answered=False)

    def _stay(self, run: Run) -> _Stay | None:
        watched = run.parent is None and run.started.channel and (run.attended or run.started.origin == "chat")
        # A preview could not be marked as a dry run's.
        if run.id not in self._stays and self.api and watched and not run.started.dry and (run.active or run.aside):
            self._stays[run.id] = _Stay(run, self.api)
            self._show_status(self._stays[run.id])
        return self._stays.get(run.id)

    def _answering(self, run: Run) -> str | None:
        if self._status_kind == "session":
            return None
        query = run.aside and run.aside.query
        return query.ts if query and not query.place else run.answering

    def _show_status(self, stay: _Stay) -> None:
        """In place of the one that it has."""
        stay.over.set()
        id, stay.answering, stay.over = stay.run.id, self._answering(stay.run), asyncio.Event()
        task = self._statuses[id] = self._spawn(self._status(stay, stay.answering, stay.over, self._statuses.get(id)))
        task.add_done_callback(lambda _: self._statuses.get(id) is task and self._statuses.pop(id))

    def _draft(self, stay: _Stay) -> Draft:
        if stay.stream is None:
            stay.stream = Stream(self._store, stay.run.id, self._streams)
            self._spawn(self._stream(stay, stay.stream, self._clock.now() + QUICK))
        return stay.stream.draft

    def _end_stream(self, stay: _Stay, *, answered: bool) -> None:
        if stay.stream:
            stay.stream.end(answered=answered)
            stay.stream = None

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        def done(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            error = None if task.cancelled() else task.exception()
            # A sweep clears whatever a passing fault left behind.
            if error and not isinstance(error, Later | StoreError):
                log.error("a preview failed", exc_info=error)

        task = asyncio.create_task(work)
        task.add_done_callback(done)
        self._tasks.add(task)
        return task

    # What Slack is shown

    async def _place(self, run: Run) -> Place | None:
        row = run.started if run.started.thread else await self._store.glance(reads.run_row, run.id)
        return Place(row.channel, row.thread) if row and row.channel and row.thread else None

    async def _status(
        self, stay: _Stay, ts: str | None, over: asyncio.Event, earlier: asyncio.Task[None] | None
    ) -> None:
        await self._clock.wait(over, self._clock.now() + INSTANT)
        if earlier:
            await asyncio.wait([earlier])
        if over.is_set() or not (place := await self._place(stay.run)) or not place.thread:
            return
        id, kind, ts = stay.run.id, self._status_kind, ts or place.thread
        if kind == "reaction" and (self._behind or not await stay.api.may("reactions:write")):
            return
        sign = Sign(f"{kind}:{id}:{ts}", id, kind, place.channel, place.thread, ts, self._clock.now())
        await self._store.write(signs.put_up, sign)
        try:
            await status.show(stay.api, sign, working=True)
        except Later:
            pass
        except Refused as refusal:
            if refusal.code != "already_reacted":
                if not self._warned:
                    log.warning("the working status cannot be shown; try `handrail doctor`", cause=refusal.code)
                self._warned = True
                await self._store.write(signs.forget, sign.id)
                return
        await over.wait()
        await self._clear(stay.api, sign)

    async def _clear(self, api: Api, sign: Sign) -> bool:
        """False if a reaction is left for a sweep."""
        try:
            await status.clear(api, self._store, sign)
        except Later:
            self._behind |= sign.kind == "reaction"
            return sign.kind != "reaction"
        return True

    async def _stream(self, stay: _Stay, stream: Stream, begins: float) -> None:
        run = stay.run
        if not await stream.waits(begins) or not (place := await self._place(run)):
            return
        reader = run.askers[-1] if run.askers else run.requester
        # In a channel, Slack streams only to a named person.
        if is_dm(place.channel):
            await stream.keep_up(stay.api, place, {})
        elif reader:
            with suppress(Unconfirmed):
                team = await stay.api.workspace.directory.team(reader)
                await stream.keep_up(stay.api, place, {"recipient_user_id": reader, "recipient_team_id": team})

    async def finish(self, api: Api, delivery: Delivery, content: Content) -> None:
        await finish(api, self._store, delivery, content, self._streams)
        # Stopping a stream ends Slack's own status, and with it the Stop button, though a script may go on.
        if self._status_kind == "session" and (stay := self._stays.get(delivery.item.run or "")):
            self._show_status(stay)

    # What others left behind

    def sweep(self) -> None:
        due = self._clock.now() >= self._swept + BETWEEN_SWEEPS
        if self.api and due and (self._sweeping is None or self._sweeping.done()):
            self._swept, self._sweeping = self._clock.now(), self._spawn(self._sweep(self.api))

    async def _sweep(self, api: Api) -> None:
        caught_up = True
        for sign in await self._store.glance(signs.stale):
            if sign.kind in ("stream", "litter") or sign.run not in self._statuses:
                caught_up &= await self._clear(api, sign)
        self._behind = not caught_up

    def close(self) -> list[asyncio.Task[None]]:
        """Gives what is still clearing up."""
        for stay in list(self._stays.values()):
            self.left(stay.run)
        return list(self._tasks)
