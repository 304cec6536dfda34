"""Where a question's cards go, and keeping them as the question stands."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from bot.slack import cards
from bot.slack.courier import wording
from bot.slack.courier.api import Api, Refused
from bot.slack.courier.posting import Content, Delivery, rewrite
from bot.slack.directory import is_dm
from runtime.desk.access import answerers, members
from runtime.engine.deployment import Deployment
from runtime.ports import Unconfirmed
from runtime.record.notices import Card, Reminder
from runtime.record.questions import DM, Question
from runtime.record.values import Place
from runtime.store import outbox
from runtime.store.outbox import CardRow
from runtime.store.transition import digest

_GONE = ("message_not_found", "cant_update_message", "edit_window_closed")


class Cards:
    """The cards of one delivery's question. A channel that refuses one keeps no other from getting its own."""

    def __init__(self, deployment: Deployment, api: Api, delivery: Delivery) -> None:
        self._deployment, self._api, self._delivery = deployment, api, delivery

    async def show(self, card: Card) -> None:
        wait, stored = await self._deployment.store.glance(outbox.question_and_cards, card.question)
        if wait is None:
            return
        question, delivery = wait.question, self._delivery
        shown = {row.channel: row for row in stored if row.pointer == card.pointer} | delivery.done.cards
        named = await cards.with_ids(question, self._api.workspace.directory)
        content = Content(*cards.draw(named, pointer=card.pointer, nobody=await self._nobody(question)))
        places, home = [Place(channel) for channel in shown], None
        # A card that is noted while others are still to be posted has no `drawn`.
        if not any(row.pointer == card.pointer and row.drawn for row in stored):
            home = await delivery.home(self._api) if card.pointer or _asked_at_home(question) else None
            wanted = [*([home] if home else []), *await self._elsewhere(question, card, home)]
            places = list({place.channel: place for place in (*places, *wanted)}.values())
        for place in places:
            channel = place.channel
            if channel in delivery.refusals:
                continue
            try:
                row = shown.get(channel) or await self._first(question, card, place, content, place == home)
                if row and channel not in shown and place != places[-1]:
                    await self._note(row)
                if row:
                    await self._redraw(question, row, content)
            except Refused as refusal:
                if refusal.malformed and channel not in shown and question.verdict is None:
                    await self._stand_in(question, place, refusal, place == home)
                delivery.refusals[channel] = refusal

    async def remind(self, reminder: Reminder) -> None:
        wait, stored = await self._deployment.store.glance(outbox.question_and_cards, reminder.question)
        if wait is None or wait.question.verdict:
            return
        waited_for: Sequence[str] = ()
        with suppress(Unconfirmed):
            voted = {vote.by for vote in wait.question.votes}
            waited_for = [id for id in await answerers(self._deployment, wait.question) or () if id not in voted]
        for row in stored:
            if not row.pointer and row.channel not in self._delivery.refusals:
                content = wording.reminder(wait.question, () if is_dm(row.channel) else waited_for)
                try:
                    await self._delivery.post(self._api, row.channel, Place(row.channel, row.thread), content)
                except Refused as refusal:
                    self._delivery.refusals[row.channel] = refusal

    async def _nobody(self, question: Question) -> bool:
        if question.verdict:
            return False
        try:
            people = await answerers(self._deployment, question)
        except Unconfirmed:
            return False
        return people is not None and len(people) < max((choice.quorum for choice in question.choices), default=1)

    async def _elsewhere(self, question: Question, card: Card, home: Place | None) -> list[Place]:
        """The places outside the run's thread."""
        slack = self._deployment.config.settings.slack
        if card.pointer or (present := await self._few_in(home)) is None:
            return []
        if not home and (channel := question.channel or slack.ops_channel or DM) != DM:
            return [Place(await self._api.channel_id(channel))]
        people = await answerers(self._deployment, question)
        if people is None:
            # Anyone may answer, and somebody has to be told.
            people = [] if home else [question.requester] if question.requester else await self._admins()
        if not people and not home and question.verdict is None:
            raise Refused("nobody", "a direct message")
        channels = [await self._api.workspace.directory.dm(person) for person in people if person not in present]
        return [Place(channel) for channel in channels if not home or channel != home.channel]

    async def _few_in(self, home: Place | None) -> frozenset[str] | None:
        """Who needs no card of their own. None for a channel, where nobody gets one."""
        if home is None or is_dm(home.channel):
            return frozenset()
        directory, present = self._api.workspace.directory, None
        # It is nearly always a channel, whose card must not wait until Slack can say so.
        with suppress(Unconfirmed):
            if await directory.is_group_dm(home.channel):
                # Should Slack not list them, a second card is better than none.
                present = frozenset[str]()
                present = await directory.group_dm_members(home.channel)
        return present

    async def _admins(self) -> list[str]:
        return await members(self._deployment, self._deployment.config.settings.slack.admins)

    async def _first(
        self, question: Question, card: Card, place: Place, content: Content, at_home: bool
    ) -> CardRow | None:
        delivery = self._delivery
        if question.verdict and not at_home:
            # Nobody is called to a question that is over, but a card that got out all the same is closed.
            posted = await delivery.find(self._api, place.channel, place)
        else:
            posted = await delivery.post(self._api, place.channel, place, content)
        if posted is None:
            return None
        if at_home and place.thread is None:
            delivery.opens(place.channel, posted.ts)
        drawn = None if posted.found else _digest(content)
        row = CardRow(question.id, place.channel, card.pointer, posted.ts, place.thread or posted.ts, drawn)
        delivery.done.cards[place.channel] = row
        return row

    async def _note(self, row: CardRow) -> None:
        """So that a reply under it reaches its question, however long the other cards take."""
        so_far = replace(self._delivery.done, items=[], cards={row.channel: row._replace(drawn=None)})
        await self._deployment.store.write(outbox.finish, so_far)

    async def _redraw(self, question: Question, row: CardRow, content: Content) -> None:
        if row.drawn == (drawn := _digest(content)):
            return
        try:
            await rewrite(self._api, row.channel, row.ts, content)
        except Refused as refusal:
            if refusal.malformed:
                # What it shows is out of date, so its buttons must go.
                plain = Content(content.text, []) if question.verdict else wording.unshown(question, refusal.code)
                await rewrite(self._api, row.channel, row.ts, plain)
            if refusal.code not in _GONE:
                raise
            if refusal.code != "message_not_found" or question.verdict is None:
                place = Place(row.channel, None if row.thread == row.ts else row.thread)
                posted = await self._delivery.post(self._api, f"{row.channel}.again", place, content)
                row = row._replace(ts=posted.ts, thread=place.thread or posted.ts)
        self._delivery.done.cards[row.channel] = row._replace(drawn=drawn)

    async def _stand_in(self, question: Question, place: Place, refusal: Refused, at_home: bool) -> None:
        with suppress(Refused):
            content = wording.unshown(question, refusal.code)
            posted = await self._delivery.post(self._api, f"{place.channel}.plain", place, content)
            if at_home and place.thread is None:
                self._delivery.opens(place.channel, posted.ts)


def _asked_at_home(question: Question) -> bool:
    return question.home is not None and question.channel in (None, question.home)


def _digest(content: Content) -> str:
    return digest(json.dumps(content))
