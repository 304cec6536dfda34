"""A person's message, and what is known about its writer while it is dealt with."""

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Any, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from runtime.desk.access import Standing, standing
from runtime.engine.deployment import Deployment
from runtime.ports import Json, Person, Unconfirmed
from runtime.record.events import Heard
from runtime.record.notices import Say, note
from runtime.record.values import Pieces, Place
from runtime.store import reads
from runtime.store.transition import Once, Post, Receipt, Transition, digest

_LONGEST_WORD = 100
_LONGEST_NAME = 80


@dataclass(frozen=True, slots=True)
class Message:
    id: str
    """Unique in its channel."""
    by: str
    place: Place
    """For a message that opens a thread, `thread` is its own id."""
    text: str
    addressed: bool = True
    """It mentions the bot, or is a direct message."""
    direct: bool = False
    under_own: bool = False
    """Its thread begins with a post of the bot's."""
    is_button: bool = False
    """It stands for Slack's Stop button, and so is never an option's label."""
    at: float | None = None
    """When it was written. None stands for someone who has seen every card as it now is."""
    more: Json | None = None
    """Its files, for the Reader."""
    earlier: Json | None = None
    """The thread before it, for the Reader, should it start a run."""
    readable: Callable[[str], Awaitable[str]] | None = None
    """Turns `text` into plain words. That may take requests, and most messages are none of the bot's business."""
    channel_name: Callable[[str], Awaitable[str | None]] | None = None
    """Gives a channel's name from its id."""
    revision_seen: Callable[[str], Awaitable[int | None]] | None = None
    """Gives, from a card's id, the revision that it showed when this was written. None if that cannot be known."""

    @property
    def opens_thread(self) -> bool:
        return self.place.thread == self.id


def signature(person: Person) -> str:
    """A person's name, as a model is told it."""
    name = " ".join(person.name.split())[:_LONGEST_NAME]
    return name + (" [another organisation]" if person.external else " [guest]" if person.guest else "")


def local_time(at: float, timezone: str | None) -> str:
    zone: tzinfo = UTC
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        zone = ZoneInfo(timezone or "UTC")
    return f"{datetime.fromtimestamp(at, zone):%a %Y-%m-%d %H:%M} {zone}"


class Arrival:
    """One message, on its way in. All that it commits is under the message's key, and so happens once."""

    def __init__(self, deployment: Deployment, message: Message, text: str, person: Standing | Unconfirmed) -> None:
        self.deployment, self.message, self.text = deployment, message, text
        self.word = text.strip("*_~`.! \n").casefold() if len(text) <= _LONGEST_WORD else ""
        """The text as a command or a label: without its styling, full stop or letter case."""
        self.once = Once(digest("message", message.place.channel, message.id))
        self._person = person
        self._afresh: Standing | None = None

    @classmethod
    async def of(cls, deployment: Deployment, message: Message) -> Self:
        text = await message.readable(message.text) if message.readable else message.text
        # JSON can carry half a surrogate pair, which no model takes.
        text = text.encode(errors="replace").decode()
        # What is left of "@handrail, do this".
        text = re.sub(r"\A(?:,|:(?=\s))", "", text.strip()).strip()
        person: Standing | Unconfirmed
        try:
            person = await standing(deployment, message.by, fresh=False)
        except Unconfirmed as cause:
            person = cause
        return cls(deployment, message, deployment.config.secrets.scrub(text), person)

    @property
    def person(self) -> Standing:
        """By the directory's cache. Raises Unconfirmed, here rather than sooner, since context needs no standing."""
        if isinstance(self._person, Unconfirmed):
            raise self._person
        return self._person

    async def afresh(self) -> Standing:
        self._afresh = self._afresh or await standing(self.deployment, self.message.by)
        return self._afresh

    async def is_from(self, who: str | None) -> bool:
        if who is None or "@" not in who:
            return who == self.message.by
        return await self.person.among([who])

    async def default_agent(self) -> str | None:
        """The one that answers here when none is named."""
        config, message = self.deployment.config, self.message
        homes = {channel.casefold(): name for name, agent in config.agents.items() for channel in agent.channels}
        here = homes.get(message.place.channel.casefold())
        if not here and message.channel_name and any(channel.startswith("#") for channel in homes):
            here = homes.get(f"#{await message.channel_name(message.place.channel)}".casefold())
        only = next(iter(config.agents)) if len(config.agents) == 1 else None
        return here or config.settings.slack.default_agent or only

    async def run_row(self, id: str) -> reads.RunRow:
        row = await self.deployment.store.glance(reads.run_row, id)
        assert row
        return row

    def heard(self, *, turn: bool = True, first: bool = False) -> Heard:
        message = self.message
        person = self._person.person if isinstance(self._person, Standing) else Person(message.by, "Someone")
        when = local_time(message.at or self.deployment.clock.now(), person.timezone)
        more = (message.more or {}) | ((first and message.earlier) or {})
        scrub = self.deployment.config.secrets.scrub
        name = scrub(signature(person))
        return Heard(self.text, message.by, name, when, turn, more=scrub(more) or None, ts=message.id)

    def reply(self, text: str | Pieces) -> Post:
        place = self.message.place
        return Post(place.channel, note(text, place) if isinstance(text, str) else Say(text, place))

    async def tell(self, pieces: Pieces, **parts: Any) -> Receipt:
        """A reply that only the writer sees."""
        message = self.message
        if message.direct:
            return await self.commit(posts=[self.reply(pieces)], **parts)
        # Slack shows nobody a private reply in a thread that has no other.
        place = Place(message.place.channel) if message.opens_thread else message.place
        return await self.commit(posts=[Post(place.channel, Say(pieces, place, message.by))], **parts)

    async def commit(self, **parts: Any) -> Receipt:
        return await self.deployment.store.commit(Transition(once=[self.once], **parts))
