"""One streamed message: a preview, which an answer from the outbox finishes or which is deleted."""

import asyncio
from contextlib import suppress
from typing import Any
from uuid import uuid4

from bot.slack.courier import status
from bot.slack.courier.api import Api, Later, Refused
from bot.slack.courier.draft import Draft, Shown
from bot.slack.courier.posting import Content, Delivery, Posted, rewrite
from runtime.ports import Json
from runtime.record.values import Place
from runtime.store import signs
from runtime.store.database import StoreError
from runtime.store.signs import Sign
from runtime.store.store import Store

QUICK = 1.0
"""An answer that comes sooner is one post."""
BETWEEN_APPENDS = 0.6
"""Slack allows the app about 100 appends a minute, which its streams share."""
AFTER_TROUBLE = 5.0
LIFE = 300.0
"""Slack ends a stream after about this long."""
KEPT_FOR = 60.0
"""How long a stream waits in memory for its answer, which another process may deliver."""
_EXPIRED = "message_not_in_streaming_state"


class Stream:
    def __init__(self, store: Store, run: str, started: dict[str, "Stream"]) -> None:
        """`started` holds this process's streams, by the ids of their signs."""
        self.run, self.draft, self.shown = run, Draft(), Shown()
        self.calling = asyncio.Lock()
        self._started = started
        self.sign: Sign | None = None
        self._store, self._clock = store, store.clock
        self._ended = asyncio.Event()
        self._answered = False
        self._restarts = 0

    def end(self, *, answered: bool) -> None:
        """With `answered`, an answer is in the outbox and the message is left for it."""
        if not self.ended:
            self._answered = answered
            self._ended.set()

    @property
    def ended(self) -> bool:
        return self._ended.is_set()

    async def waits(self, until: float) -> bool:
        """Whether it is still wanted by then."""
        await self._clock.wait(self._ended, until)
        return not self.ended

    async def keep_up(self, api: Api, place: Place, recipient: Json) -> None:
        while True:
            until = self._clock.now() + BETWEEN_APPENDS * max(1, sum(not each.ended for each in self._started.values()))
            try:
                async with self.calling:
                    await self._step(api, place, recipient)
            except Refused:
                break
            except (Later, StoreError) as error:
                until = (isinstance(error, Later) and error.until) or self._clock.now() + AFTER_TROUBLE
            if not await self.waits(until):
                break
        await self._ended.wait()
        if not self._answered:
            async with self.calling:
                await self._drop(api)
        elif self.sign:
            asyncio.get_running_loop().call_later(KEPT_FOR, self._started.pop, self.sign.id, None)

    async def _step(self, api: Api, place: Place, recipient: Json) -> None:
        if self.ended:
            return
        old = self.sign and self._clock.now() > self.sign.created + LIFE - 20
        if old or (self._restarts != self.draft.restarts and self.shown.length):
            # The next one starts from the top, so no text is lost or doubled.
            await self._drop(api)
        self._restarts = self.draft.restarts
        chunks, shown = self.draft.beyond(self.shown)
        if not chunks:
            return
        if self.sign is None:
            # The start fixes a stream's mode, and one begun without chunks may refuse them.
            if await self._start(api, place, chunks=chunks, **recipient):
                self.shown = shown
            return
        try:
            await api.call("chat.appendStream", channel=place.channel, ts=self.sign.ts, chunks=chunks)
            self.shown = shown
        except (Later, Refused) as error:
            expired = isinstance(error, Refused) and error.code == _EXPIRED
            if expired or (isinstance(error, Later) and error.unsure):
                await self._drop(api)
            if not expired:
                raise

    async def _start(self, api: Api, place: Place, **arguments: Any) -> bool:
        assert place.thread
        api.check("chat.startStream")
        sign = Sign(uuid4().hex, self.run, "stream", place.channel, place.thread, None, self._clock.now())
        if not await self._store.write(signs.put_up, sign):
            return False
        self._started[sign.id] = self
        try:
            started = await api.call("chat.startStream", channel=place.channel, thread_ts=place.thread, **arguments)
        except (Later, Refused) as error:
            del self._started[sign.id]
            await self._store.write(
                signs.discard if isinstance(error, Later) and error.unsure else signs.forget, sign.id
            )
            raise
        self.sign = sign._replace(ts=started["ts"])
        if not await self._store.write(signs.name, sign.id, started["ts"]):
            self.sign = self.sign._replace(kind="litter")
            await self._drop(api)
        return self.sign is not None

    async def _drop(self, api: Api) -> None:
        sign, self.sign, self.shown = self.sign, None, Shown()
        if sign:
            self._started.pop(sign.id, None)
            with suppress(Later, StoreError):
                await status.clear(api, self._store, sign)

    def rest(self, text: str) -> list[Json] | None:
        """The chunks that complete it as this answer. None if it holds other text too."""
        if self.shown.length != len(self.shown.text) or not text.startswith(self.shown.text):
            return None
        tasks = [task.chunk(over=True) for task in self.draft.tasks.values()]
        chunks = [chunk for chunk in tasks if self.shown.tasks.get(chunk["id"]) != chunk]
        more = text[self.shown.length :]
        return [*chunks, {"type": "markdown_text", "text": more}] if more else chunks


async def finish(api: Api, store: Store, delivery: Delivery, content: Content, started: dict[str, Stream]) -> None:
    """Make the run's stream the answer's first message. Failing that, clear it away, so that the answer is posted."""
    item = delivery.item
    if "0" in delivery.posted or not item.run:
        return
    for stream in [each for each in started.values() if each.run == item.run]:
        async with stream.calling:
            stream.end(answered=True)
    if not (sign := await store.write(signs.claim, item.run, item.id)):
        return
    known = started.get(sign.id)
    try:
        if sign.ts:
            await _complete(api, sign, content, delivery.metadata("stream"), known)
            delivery.posted["0"], delivery.done.stream = Posted(sign.ts), sign.id
            return
    except (Later, Refused) as error:
        # Posting has a quota of its own, so a spent one is not waited for.
        if isinstance(error, Later) and error.until is None:
            raise
    delivery.littered = True
    with suppress(Later):
        await status.clear(api, store, sign, item.id)


async def _complete(api: Api, sign: Sign, content: Content, metadata: Json, known: Stream | None) -> None:
    """Safe to repeat: a stream that has stopped, for whatever reason, is rewritten whole."""
    assert sign.ts
    rest = known.rest(content.blocks[0]["text"]) if known else None
    try:
        if api.clock.now() < sign.created + LIFE:
            await api.call("chat.stopStream", channel=sign.channel, ts=sign.ts, chunks=rest or None, metadata=metadata)
            if rest is not None:
                return
    except Refused as refusal:
        if refusal.code not in (_EXPIRED, "stopped_by_user"):
            raise
    tasks = [task.block() for task in known.draft.tasks.values()] if known else []
    await rewrite(api, sign.channel, sign.ts, Content(content.text, [*tasks, *content.blocks]), metadata)
