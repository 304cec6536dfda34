"""A person's answer to a question, however it came: a click, a typed reply, a modal or App Home."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from runtime import fields
from runtime.desk.access import ANYONE, Standing, standing
from runtime.engine.deployment import Deployment
from runtime.ports import Json, Unconfirmed
from runtime.record import codec
from runtime.record.events import Edited, Event, Settled, Voted
from runtime.record.questions import APPROVE, EDIT, Choice, Question, Verdict, Vote
from runtime.record.values import Pieces, text_of
from runtime.store import people, reads
from runtime.store.transition import Change, Once, Transition

CHANGED = "This was edited after you saw it, so your answer did not count. Read the card again, and answer there."
UNKNOWN = "I have no record of that question or that option, so nothing was done."
_EXPIRED = "The time to answer this has run out, so your answer did not count."
_MOST_LISTED = 200


class Refused(Exception):
    """Nothing was changed. It says why, in words for the person who tried."""

    def __init__(self, why: str | Pieces) -> None:
        self.pieces: Pieces = [(why, True)] if isinstance(why, str) else why
        super().__init__(text_of(self.pieces))


class Unchecked(Refused):
    """The directory could not confirm the person, so trying again may work."""


@contextmanager
def confirming() -> Iterator[None]:
    """Someone who cannot be confirmed is refused."""
    try:
        yield
    except Unconfirmed as cause:
        raise Unchecked(f"I couldn't confirm who you are, so nothing was done: {cause}. Try again shortly.") from None


@dataclass(frozen=True, slots=True)
class Answer:
    question: str
    by: str
    label: str
    revision: int
    """Of the question, as the person saw it."""
    reason: str = ""
    values: Json | None = None
    """What they left in the form. None keeps what it holds."""


def is_edit(question: Question, choice: Choice) -> bool:
    return question.kind == "approval" and choice.label == EDIT


def held(question: Question, choice: Choice) -> Json:
    """What the choice's form holds now."""
    return question.arguments if is_edit(question, choice) else choice.values


async def admit(deployment: Deployment, answer: Answer) -> tuple[Question, Choice]:
    """For a choice that needs a form first. It changes nothing, and raises Refused where `give` would."""
    with confirming():
        wait, choice = await _admitted(deployment, answer, await standing(deployment, answer.by))
    return wait.question, choice


async def give(deployment: Deployment, answer: Answer, once: Sequence[Once] = ()) -> Question:
    """Commits the answer, and gives the question as it then stands. Raises Refused, or Invalid for the values."""
    scrub = deployment.config.secrets.scrub
    answer = replace(answer, reason=scrub(answer.reason.strip()), values=scrub(answer.values))
    with confirming():
        person = await standing(deployment, answer.by)
        while True:
            (question, version, _), choice = await _admitted(deployment, answer, person)
            meets = [entry for entry in choice.require if await person.among([entry])]
            vote = Vote(person.person.id, choice.label, answer.reason, meets)
            changed, events = _applied(question, choice, vote, answer.values, deployment.clock.now())
            changes = [Change(changed, version, events)] if events else []
            receipt = await deployment.store.commit(Transition(once=list(once), changes=changes))
            if receipt.refusal != "stale":
                return question if receipt.refusal else changed


async def _admitted(deployment: Deployment, answer: Answer, person: Standing) -> tuple[reads.Wait, Choice]:
    wait = await deployment.store.glance(reads.wait, answer.question)
    if wait is None or (choice := wait.question.choice(answer.label)) is None:
        raise Refused(UNKNOWN)
    question = wait.question
    if question.verdict:
        raise too_late(question.verdict)
    if objection := await person.objection(question, choice):
        raise Refused(objection)
    # After the directory has answered, since that takes time.
    if deployment.clock.now() >= question.deadline:
        raise Refused(_EXPIRED)
    if answer.revision != question.revision:
        raise Refused(CHANGED)
    return wait, choice


def too_late(verdict: Verdict) -> Refused:
    if verdict.how == "expired":
        return Refused(_EXPIRED)
    if verdict.how == "answered" and verdict.by:
        chose = [(f"This was already answered: <@{verdict.by}> chose ", False), (verdict.choice or "", True)]
        return Refused([*chose, (". Your answer changed nothing.", True)])
    how = {"withdrawn": "withdrawn", "message": "answered with a message", "continued": "continued"}
    return Refused(f"This was already {how.get(verdict.how, 'closed')}. Your answer changed nothing.")


def _applied(
    question: Question, choice: Choice, vote: Vote, values: Json | None, now: float
) -> tuple[Question, list[Event]]:
    events: list[Event] = []
    before = held(question, choice)
    values = before if values is None or choice.form is None else values
    if choice.form is not None and not is_edit(question, choice):
        # The script reads a field that was left empty as its default, so that is what other voters must see.
        schemas = choice.form.get("properties", {})
        values = {name: schema["default"] for name, schema in schemas.items() if "default" in schema} | values
    if choice.form is not None:
        _check(choice.form, values)
    # As text, since Python takes `true` for 1.
    if json.dumps(values, sort_keys=True) != json.dumps(before, sort_keys=True):
        question = _edited(question, choice, values, vote.by)
        events.append(Edited(question.id, vote.by, values))
    if is_edit(question, choice):
        return question, events

    if any((each.by, each.choice) == (vote.by, vote.choice) for each in question.votes):
        raise Refused("Your vote is already counted. It needs other people's too.")
    # A person has one vote, and may move it.
    votes = [*(each for each in question.votes if each.by != vote.by), vote]
    question = replace(question, votes=votes)
    events.append(Voted(question.id, vote))
    agreed = [each for each in votes if each.choice == choice.label]
    if len(agreed) < choice.quorum or not set(choice.require) <= {entry for each in agreed for entry in each.meets}:
        return question, events

    reason = "\n".join(dict.fromkeys(each.reason for each in agreed if each.reason))
    values = question.arguments if (question.kind, choice.label) == ("approval", APPROVE) else values
    verdict = Verdict("answered", now, choice.label, vote.by, [each.by for each in agreed], reason, values)
    return replace(question, verdict=verdict), [*events, Settled(question.id, verdict)]


def _check(form: Json, values: Json) -> None:
    # A field that the form leaves optional may be null, which is how `default: null` reads.
    fields.check(form, {k: v for k, v in values.items() if v is not None or k in form.get("required", ())})


def _edited(question: Question, choice: Choice, values: Json, by: str) -> Question:
    if is_edit(question, choice):
        question = replace(question, arguments=values)
    else:
        choices = [replace(each, values=values) if each is choice else each for each in question.choices]
        question = replace(question, choices=choices)
    try:
        return codec.as_stored(replace(question, revision=question.revision + 1, edited_by=by, votes=[]))
    except ValueError:
        raise fields.Invalid({"": "the values are nested too deeply"}) from None


async def waiting_on(deployment: Deployment, person: Standing) -> list[Question]:
    """The open questions that name this person and lack their vote, oldest first. Raises Unconfirmed."""
    # `anyone` means anyone who can see the card, and that may be in a private channel.
    named = [entry for entry in await deployment.store.read(people.askee_entries) if entry != ANYONE]
    entries = [entry for entry in named if await person.among([entry])]
    waits = await deployment.store.read(people.waits_naming, entries, _MOST_LISTED)
    now, id = deployment.clock.now(), person.person.id
    return [
        question
        for question, *_ in waits
        if now < question.deadline
        and all(vote.by != id for vote in question.votes)
        and await person.may_answer(question)
    ]
