"""Putting one notice where it belongs in Slack, and reporting it when Slack will not have it."""

from contextlib import suppress

import structlog

from bot.slack import words
from bot.slack.courier import wording
from bot.slack.courier.api import Api, Refused
from bot.slack.courier.cards import Cards
from bot.slack.courier.posting import Content, Delivery
from bot.slack.courier.previews import Previews
from bot.slack.directory import is_dm
from runtime.engine.deployment import Deployment
from runtime.ports import Unconfirmed
from runtime.record.events import Undelivered
from runtime.record.notices import OPS, Alert, Answer, Card, Notice, Over, Reminder, Say
from runtime.record.values import Place
from runtime.store.transition import Mail, Post, Priority, Transition

log = structlog.get_logger()


async def send(deployment: Deployment, api: Api, previews: Previews, delivery: Delivery, notice: Notice) -> None:
    """Raises Later, Refused, Unconfirmed or StoreError."""
    match notice:
        case Card():
            await Cards(deployment, api, delivery).show(notice)
        case Reminder():
            await Cards(deployment, api, delivery).remind(notice)
        case Say(to=str(person)):
            await _whisper(api, notice.place or await delivery.home(api), person, wording.say(notice.pieces))
        case Say():
            *first, last = wording.say(notice.pieces)
            await post(api, delivery, notice.place, [*first, wording.offering(last, notice.about)])
        case Answer():
            parts = wording.answer(notice.text)
            if delivery.item.streamed and notice.place is None:
                await previews.finish(api, delivery, parts[0])
            await post(api, delivery, notice.place, parts)
        case Over():
            await post(
                api, delivery, None, [wording.offering(wording.over(notice, delivery.item.run), delivery.item.run)]
            )


async def post(api: Api, delivery: Delivery, where: Place | None, parts: list[Content]) -> None:
    place = Place(await api.channel_id(where.channel), where.thread) if where else await delivery.home(api)
    for number, content in enumerate(parts):
        content = Content(*words.rehearsed(*content)) if delivery.item.home and delivery.item.home.dry else content
        opening = where is None and place.thread is None
        dressed = wording.signed(content, home) if opening and (home := delivery.item.home) else content
        try:
            posted = await delivery.post(api, str(number), place, dressed)
        except Refused as refusal:
            if not refusal.malformed:
                raise
            log.warning("Slack refused a message's blocks, so it goes as plain text", cause=refusal.code)
            posted = await delivery.post(api, str(number), place, wording.unadorned(content))
        if opening:
            place = delivery.opens(place.channel, posted.ts)


async def _whisper(api: Api, place: Place, person: str, parts: list[Content]) -> None:
    """Slack keeps no copy of a private reply, so one whose reply was lost can only be sent again."""
    where = {"channel": await api.channel_id(place.channel), "thread_ts": place.thread, "user": person}
    try:
        for text, blocks in parts:
            await api.call("chat.postEphemeral", **where, text=text, blocks=blocks)
    except Refused as refusal:
        if refusal.code != "user_not_in_channel":
            raise


async def report(api: Api, delivery: Delivery, notice: Notice | None) -> Transition:
    """For each refusal: a line in the run's record, an alert, and for a card a word in the run's thread."""
    item, transition = delivery.item, Transition()
    for channel, refusal in delivery.refusals.items():
        where, remedy = await _name(api, channel), wording.remedy(refusal)
        log.error("undeliverable", channel=where, run=item.run, cause=refusal.code)
        if item.run:
            event = Undelivered(where, f"{refusal.code}: {remedy}")
            transition.mail.append(Mail(item.run, event, Priority.UNATTENDED, rouses=False))
        transition.posts.append(Post(OPS, Alert("undeliverable", where, remedy, item.run)))
        home = item.home and item.home.channel
        if isinstance(notice, Card) and not notice.pointer and home and await _name(api, home) != where:
            transition.posts.append(Post(home, Say(wording.unasked(where, remedy)), item.run))
    return transition


async def _name(api: Api, channel: str) -> str:
    if is_dm(channel):
        return "a direct message"
    with suppress(Unconfirmed):
        if channel.startswith(("C", "G")) and (name := await api.workspace.directory.channel_name(channel)):
            return f"#{name}"
    return channel
