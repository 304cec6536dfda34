"""Sending each message of one outbox item exactly once."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import structlog

from bot.slack.courier import mentions
from bot.slack.courier.api import Api, Later, Refused
from runtime.ports import Json
from runtime.record.values import Place
from runtime.store.outbox import Done, Item

log = structlog.get_logger()

EVENT_TYPE = "handrail_post"
SKEW = 300.0
"""How far Slack's clock may be behind ours."""


class Content(NamedTuple):
    text: str
    blocks: list[Json]


class Posted(NamedTuple):
    ts: str
    found: bool = False
    """An earlier try posted it, perhaps with other content."""


def key_of(message: Json) -> str | None:
    metadata = message.get("metadata") or {}
    return metadata.get("event_payload", {}).get("key") if metadata.get("event_type") == EVENT_TYPE else None


class Delivery:
    """An item on its way. It lasts from try to try, so that no try repeats what an earlier one did."""

    def __init__(self, item: Item, has_lapsed: Callable[[], bool]) -> None:
        self.item = item
        self._has_lapsed = has_lapsed
        """Whether another process may have taken over the lane."""
        self.done = Done([item.id], item.run)
        self.refusals: dict[str, Refused] = {}
        """By channel."""
        self.posted: dict[str, Posted] = {}
        """By part."""
        self.unsure: set[str] = set()
        self.littered = item.littered
        """A stream that was given up may hold the whole answer, and is deleted all the same."""

    def metadata(self, part: str) -> Json:
        return {"event_type": EVENT_TYPE, "event_payload": {"key": f"{self.item.key}.{part}"}}

    async def home(self, api: Api) -> Place:
        """The run's thread, or its channel while it has none."""
        home = self.item.home
        if home and home.channel and home.thread:
            return Place(home.channel, home.thread)
        return Place(await api.channel_id((home and home.channel) or self.item.lane))

    def opens(self, channel: str, ts: str) -> Place:
        """Make this message the start of the run's thread."""
        if self.item.home:
            self.done.opened = Place(channel, ts)
        return Place(channel, ts)

    async def find(self, api: Api, part: str, place: Place) -> Posted | None:
        """Slack is asked only if the part may have been sent with no word of how it went."""
        if part in self.posted:
            return self.posted[part]._replace(found=True)
        if not (self.item.tried or part in self.unsure):
            return None
        # The lane's last holder may have made a stream into the first part.
        keys = [
            f"{self.item.key}.{each}" for each in ((part, "stream") if part == "0" and not self.littered else (part,))
        ]
        try:
            async for message in api.own_messages(place.channel, place.thread, self.item.created - SKEW):
                if key_of(message) in keys:
                    self.posted[part] = Posted(message["ts"], found=True)
                    return self.posted[part]
        except Refused as refusal:
            # Twice is better than never.
            log.warning("cannot look for an earlier post", channel=place.channel, cause=refusal.code)
        self.unsure.discard(part)
        return None

    async def post(self, api: Api, part: str, place: Place, content: Content) -> Posted:
        if earlier := await self.find(api, part, place):
            return earlier
        if self._has_lapsed():
            raise Later("the lane's lease has lapsed")
        # Losing the lane cancels its task, which is just when a post in flight has to be seen to.
        sending = asyncio.create_task(self._send(api, part, place, content))
        try:
            return await asyncio.shield(sending)
        except asyncio.CancelledError:
            if not self._has_lapsed():
                sending.cancel()
            await asyncio.gather(sending, return_exceptions=True)
            raise

    async def _send(self, api: Api, part: str, place: Place, content: Content) -> Posted:
        try:
            reply = await api.call(
                "chat.postMessage",
                channel=place.channel,
                thread_ts=place.thread,
                text=mentions.repeated(*content),
                blocks=content.blocks or None,
                metadata=self.metadata(part),
                unfurl_links=False,
                unfurl_media=False,
            )
        except Later as later:
            if later.unsure:
                self.unsure.add(part)
                await self._take_back_twin(api, part, place, None)
            raise
        await self._take_back_twin(api, part, place, reply["ts"])
        self.posted[part] = Posted(reply["ts"])
        return self.posted[part]

    async def _take_back_twin(self, api: Api, part: str, place: Place, ts: str | None) -> None:
        """Slack knows no leases: a process that froze as it was posting goes on to post what another has since."""
        if not self._has_lapsed():
            return
        key, messages = (
            f"{self.item.key}.{part}",
            api.own_messages(place.channel, place.thread, self.item.created - SKEW),
        )
        with suppress(Refused):
            twins = [message["ts"] async for message in messages if key_of(message) == key]
            if len(twins) > 1:
                await api.call("chat.delete", channel=place.channel, ts=ts or max(twins))
        raise Later("the lane's lease has lapsed")


async def rewrite(api: Api, channel: str, ts: str, content: Content, metadata: Json | None = None) -> None:
    # Unlike a post, an edit is by default parsed as if a person had typed it.
    await api.call("chat.update", channel=channel, ts=ts, **content._asdict(), metadata=metadata, parse="none")
