"""What a person's message comes to: a new run, a turn, context, a typed answer or a command."""

import asyncio
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from runtime.config.config import Config
from runtime.desk import answers, commands, pausing
from runtime.desk.access import may_use
from runtime.desk.answers import Answer, Refused, confirming
from runtime.desk.arrival import Arrival, Message
from runtime.engine.deployment import Deployment
from runtime.engine.starts import new_id, starting
from runtime.fields import Invalid
from runtime.ports import Json
from runtime.record.events import Event, Settled
from runtime.record.questions import Choice, Question, Verdict
from runtime.store import people
from runtime.store.people import Thread
from runtime.store.reads import RunRow
from runtime.store.transition import Change, Mail, NewRun, Once, Priority, Queue, Receipt, Transition, thread_key

__all__ = ["Message", "hear"]

BUSY = "I'm busy right now, so I haven't started on this. I kept your message: reply here in a minute to try again."

_NOT_THEIRS = (
    "This run is paused at a limit. Only its starter, its approvers or an admin can continue it. "
    "I kept your message for when it goes on."
)
_NAMED = re.compile(r"[*_`]*([A-Za-z0-9][\w-]*?)[*_`]*\s*:(?!//)(?:[*_`]+(?=\s|\Z))?\s*(.*)", re.DOTALL)
_COMMANDS = ("help", "status", "stop")
_PAUSES = (0.02, 0.05, 0.1, 0.3, 0.5)


async def hear(deployment: Deployment, message: Message) -> None:
    """Returns once whatever follows from it is committed. Raises StoreError.

    The caller gives it one thread's messages one at a time, in order.
    """
    thread = Thread() if message.opens_thread else await deployment.store.glance(people.thread, message.place)
    if message.under_own:
        thread = await _settled(deployment, message, thread, lambda thread: thread != Thread())
    if not (message.addressed or thread.run or thread.questions):
        return
    arrival = await Arrival.of(deployment, message)
    try:
        with confirming():
            while _raced(await _route(arrival, thread), arrival):
                thread = await deployment.store.glance(people.thread, message.place)
    except Refused as refusal:
        await arrival.tell(refusal.pieces)


async def _settled(
    deployment: Deployment, message: Message, thread: Thread, known: Callable[[Thread], object]
) -> Thread:
    """Slack shows a post a moment before the store knows of it, so this reads the thread again until it does."""
    for pause in _PAUSES:
        if known(thread):
            break
        await asyncio.sleep(pause)
        thread = await deployment.store.glance(people.thread, message.place)
    return thread


def _raced(receipt: Receipt | None, arrival: Arrival) -> bool:
    """A question changed, or the thread got its run, after the thread was read."""
    return receipt is not None and (
        receipt.refusal == "stale" or (receipt.first is not None and receipt.first.key != arrival.once.key)
    )


async def _route(arrival: Arrival, thread: Thread) -> Receipt | None:
    message, run = arrival.message, thread.run
    if not message.is_button and await _typed_answer(arrival, thread):
        return None
    from_starter = run is not None and await arrival.is_from(run.requester)
    addressed = message.addressed or from_starter
    if addressed and pausing.is_command(arrival.text):
        return await pausing.obey(arrival)
    if arrival.word == "stop" or (addressed and arrival.word in _COMMANDS):
        return await commands.obey(arrival, thread)
    if change := await _closed_by_message(arrival, thread):
        return await arrival.commit(changes=[change])
    if not addressed:
        return await arrival.commit(mail=[Mail(run.id, arrival.heard(turn=False), rouses=False)]) if run else None
    if why := arrival.person.shut_out:
        raise Refused(why)
    if run:
        return await _turn(arrival, thread, run)
    if thread.questions:
        return await _query_from_afar(arrival, thread)
    return await _start(arrival)


# Answers


def _came_after(message: Message, thread: Thread, question: Question) -> bool:
    """True unless its card is known to have been posted later."""
    return message.at is None or message.at > float(thread.posted.get(question.id, 0))


def _is_asked_here(thread: Thread, question: Question) -> bool:
    return question.id in thread.posted or question.channel in (None, question.home)


def _labelled(arrival: Arrival, question: Question) -> Choice | None:
    return question.choice(arrival.text) or question.choice(arrival.word)


async def _typed_answer(arrival: Arrival, thread: Thread) -> bool:
    message = arrival.message
    if thread.closed and thread.closed.verdict and _labelled(arrival, thread.closed):
        raise answers.too_late(thread.closed.verdict)
    if message.direct and message.opens_thread and arrival.word not in ("", *_COMMANDS):
        # Taken for a new request, it would leave its writer believing that they had answered.
        nearby = await arrival.deployment.store.glance(people.open_in, message.place.channel)
        if any(_labelled(arrival, question) for question in nearby):
            raise Refused("That did not count as an answer. Press the button on the card, or reply in its thread.")
    seen = [question for question in thread.questions if _came_after(message, thread, question)]
    matches = [(question, choice) for question in seen if (choice := _labelled(arrival, question))]
    if not matches:
        return False
    question, choice = matches[0]
    try:
        here = [each for each in thread.questions if _is_asked_here(thread, each)]
        if len(here) > 1:
            raise Refused("More than one card is open in this thread. Press the button on the one that you mean.")
        if here != [question]:
            raise Refused("That was asked somewhere else. Answer it on its card.")
        if answers.is_edit(question, choice):
            raise Refused("Press Edit on the card to change the arguments.")
        answer = Answer(question.id, message.by, choice.label, await _revision_seen(arrival, thread, question))
        await answers.give(arrival.deployment, answer, [arrival.once])
    except Invalid:
        raise Refused(f"{choice.label} has a form to fill in. Press its button on the card.") from None
    except Refused:
        # Someone who may not choose an option named Stop may still be allowed to stop the run.
        if arrival.word != "stop":
            raise
        return False
    return True


async def _revision_seen(arrival: Arrival, thread: Thread, question: Question) -> int:
    """A button says which revision was on show, and a typed answer does not."""
    message = arrival.message
    if message.at is None:
        return question.revision
    thread = await _settled(arrival.deployment, message, thread, lambda thread: question.id in thread.posted)
    if (card := thread.posted.get(question.id)) and message.at > float(card):
        if question.revision == 0:
            return 0
        if message.revision_seen and (revision := await message.revision_seen(card)) is not None:
            return revision
    raise Refused("The card may have changed after your reply, so it did not count. Read the card, and answer there.")


async def _closed_by_message(arrival: Arrival, thread: Thread) -> Change | None:
    now = arrival.deployment.clock.now()
    for question in thread.questions:
        listens = question.on_message and now < question.deadline and _came_after(arrival.message, thread, question)
        if listens and _is_asked_here(thread, question) and await (await arrival.afresh()).may_answer(question):
            verdict = Verdict("message", now, by=arrival.message.by, reason=arrival.text)
            return _settling(thread, question, verdict, arrival.heard(turn=False))
    return None


def _settling(thread: Thread, question: Question, verdict: Verdict, *first: Event) -> Change:
    events = [*first, Settled(question.id, verdict)]
    return Change(replace(question, verdict=verdict), thread.versions[question.id], events)


async def _first_answerable(arrival: Arrival, questions: Sequence[Question]) -> Question | None:
    for question in questions:
        if await (await arrival.afresh()).may_answer(question):
            return question
    return None


async def _query_from_afar(arrival: Arrival, thread: Thread) -> Receipt:
    """A reply under a card that is outside its run's thread."""
    question = await _first_answerable(arrival, thread.questions)
    if question is None:
        raise Refused("Only the people who may answer this card can ask about it here.")
    root = await arrival.run_row(question.root)
    trusted = await _may_use(arrival, root.name)
    heard = replace(arrival.heard(), trusted=trusted, place=arrival.message.place)
    return await arrival.commit(mail=[Mail(root.id, heard)])


# Turns


async def _may_use(arrival: Arrival, name: str) -> bool:
    agent = arrival.deployment.config.agents.get(name)
    return agent is not None and await may_use(arrival.deployment, arrival.message.by, agent)


def _not_allowed(name: str) -> Refused:
    return Refused([(f"You aren't among those who may use `{name}`. Send me `help` to see what you can use.", False)])


async def _turn(arrival: Arrival, thread: Thread, run: RunRow) -> Receipt:
    own = [question for question in thread.questions if question.root == run.id]
    verdict = Verdict("withdrawn", arrival.deployment.clock.now(), by=arrival.message.by)
    withdrawals = [
        _settling(thread, question, verdict)
        for question in own
        if question.kind == "approval"
        and _came_after(arrival.message, thread, question)
        and await arrival.is_from(question.requester)
    ]
    if run.kind != "agent" or not await _may_use(arrival, run.name):
        if withdrawals or await _first_answerable(arrival, own):
            untrusted = replace(arrival.heard(), trusted=False)
            return await arrival.commit(changes=withdrawals, mail=[Mail(run.id, untrusted)])
        if run.kind != "agent" or run.name not in arrival.deployment.config.agents:
            raise Refused(f"There is no agent {run.name} to answer here. Mention me in a new thread.")
        raise _not_allowed(run.name)

    kept = Mail(run.id, arrival.heard(turn=False), rouses=False)
    limits = [question for question in own if question.kind == "limit" and question.run == run.id]
    if limits and not await _first_answerable(arrival, limits):
        return await arrival.tell([(_NOT_THEIRS, True)], mail=[kept])
    # A child never hears the thread, so its notice is settled here.
    changes = withdrawals + [
        _settling(thread, question, replace(verdict, how="continued"))
        for question in own
        if question.kind == "limit"
        and question.run != run.id
        and _came_after(arrival.message, thread, question)
        and await _first_answerable(arrival, [question])
    ]
    if changes or run.status in ("queued", "running") or run.reason == "message":
        return await arrival.commit(changes=changes, mail=[Mail(run.id, arrival.heard())])
    receipt = await arrival.commit(room=_room(arrival), mail=[Mail(run.id, arrival.heard(), queue="chat")])
    if receipt.refusal != "full":
        return receipt
    return await arrival.commit(mail=[kept], posts=[arrival.reply(BUSY)])


def _room(arrival: Arrival) -> tuple[list[Queue], int]:
    execution = arrival.deployment.config.settings.execution
    return ["chat"], execution.concurrency + execution.queue_limit


# New runs


def _picked(config: Config, text: str) -> tuple[str | None, str]:
    """The agent that `NAME: text` names, and the text."""
    if named := _NAMED.fullmatch(text):
        spelt = (name for name in config.agents if name.casefold() == named[1].casefold())
        if name := named[1] if named[1] in config.agents else next(spelt, None):
            return name, named[2]
    return None, text


async def _start(arrival: Arrival) -> Receipt:
    deployment, message, config = arrival.deployment, arrival.message, arrival.deployment.config
    name, text = _picked(config, arrival.text)
    said_nothing = message.opens_thread and not (name or text or message.more)
    name = name or await arrival.default_agent()
    if said_nothing or name is None:
        return await commands.show_help(arrival)
    if not await _may_use(arrival, name):
        raise _not_allowed(name)

    id, place = new_id(deployment.clock.now()), message.place
    about: Json = {"message": text, "requester": message.by, "channel": place.channel, "thread": place.thread}
    started = starting(config, f"agent.{name}", "chat", **about)
    heard = replace(arrival.heard(first=True), text=text)
    once = [arrival.once, Once(thread_key(place), id)]
    new = NewRun(id, started, Priority.PERSON, "chat", [heard])
    receipt = await deployment.store.commit(Transition(once=once, room=_room(arrival), starts=[new]))
    if receipt.refusal != "full":
        return receipt
    kept = NewRun(id, started, Priority.PERSON, events=[replace(heard, turn=False)])
    return await deployment.store.commit(Transition(once=once, starts=[kept], posts=[arrival.reply(BUSY)]))
