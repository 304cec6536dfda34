"""Who may use an agent, answer a question or stop a run. Whatever asks the directory raises Unconfirmed."""

import asyncio
from collections.abc import Iterable

from runtime.config.agents import Agent
from runtime.config.settings import SlackSettings
from runtime.config.values import is_group
from runtime.engine.deployment import Deployment
from runtime.ports import Person
from runtime.record.questions import Choice, Question
from runtime.record.run import Run

ANYONE = "anyone"


def shut_out(settings: SlackSettings, person: Person | None) -> str | None:
    """Why this account can do nothing at all, in words for its owner."""
    if person is None or not person.active:
        return "Only active members of this workspace can do that."
    if person.external and not settings.allow_external:
        return "People from other organisations can't use this app. Ask a member of this workspace."
    if person.guest and not settings.allow_guests:
        return "Guests can't use this app. Ask a full member of this workspace."
    return None


class Standing:
    """One person, for one ruling. With `fresh`, each group is read from Slack, once."""

    def __init__(self, deployment: Deployment, person: Person, *, fresh: bool) -> None:
        self.person = person
        self._deployment, self._fresh = deployment, fresh
        self._known: dict[str, bool] = {person.id: True, ANYONE: True}

    @property
    def shut_out(self) -> str | None:
        return shut_out(self._deployment.config.settings.slack, self.person)

    async def among(self, entries: Iterable[str | None]) -> bool:
        # Groups come last, since a person who is named outright needs no request.
        for entry in sorted(filter(None, entries), key=is_group):
            if entry not in self._known:
                self._known[entry] = await self._is(entry)
            if self._known[entry]:
                return True
        return False

    async def _is(self, entry: str) -> bool:
        directory, person = self._deployment.directory, self.person
        if is_group(entry):
            return person.id in await directory.members(entry, fresh=self._fresh)
        if "@" not in entry:
            return False
        # Another organisation can give its accounts any address.
        if person.email and not person.external:
            return person.email.casefold() == entry.casefold()
        owner = await directory.person(entry)
        return owner is not None and owner.id == person.id

    async def may_use(self, agent: Agent) -> bool:
        return not self.shut_out and (agent.who is None or await self.among(agent.who))

    async def may_answer(self, question: Question, choice: Choice | None = None) -> bool:
        return await self.objection(question, choice) is None

    async def objection(self, question: Question, choice: Choice | None = None) -> str | None:
        """Why they may not give that answer, or without `choice` any answer."""
        if self.shut_out or await self.among(question.always):
            return self.shut_out
        if await self.among(question.barred):
            return "You asked for this, so someone else has to answer."
        if not await self.among([*question.who, *(choice.require if choice else _required(question))]):
            return "You aren't one of the people who may answer this. The card names them."
        if await self.among(question.exclude):
            return "You are excluded from answering this one, so someone else has to."
        if entry := await nobody_among(self._deployment, question.exclude):
            return f"This excludes {entry}, which names nobody in Slack. It might mean you, so nobody can answer."
        return None

    async def may_stop(self, run: Run, questions: Iterable[Question]) -> bool:
        """`questions` are the open ones, which may be a child's."""
        approvers = [*run.approvers, *(entry for each in questions for entry in (*each.who, *_required(each)))]
        admins = self._deployment.config.settings.slack.admins
        return not self.shut_out and await self.among([run.started.requester, run.requester, *approvers, *admins])


def _required(question: Question) -> list[str]:
    return [entry for choice in question.choices for entry in choice.require]


async def standing(deployment: Deployment, who: str, *, fresh: bool = True) -> Standing:
    """`who` is an id or an email. Someone whom the directory does not know is shut out."""
    person = await deployment.directory.person(who, fresh=fresh)
    return Standing(deployment, person or Person(who, who, active=False), fresh=fresh)


async def may_use(deployment: Deployment, person: str, agent: Agent) -> bool:
    """Every message asks this, so a yes may come from the directory's cache. A no is checked afresh."""
    for fresh in (False, True):
        if await (await standing(deployment, person, fresh=fresh)).may_use(agent):
            return True
    return False


async def nobody_among(deployment: Deployment, entries: Iterable[str]) -> str | None:
    """The first id, email or group that names nobody at all."""
    directory = deployment.directory
    for entry in entries:
        look = directory.members if is_group(entry) else directory.person
        if not (await look(entry) or await look(entry, fresh=True)):
            return entry
    return None


async def members(deployment: Deployment, entries: Iterable[str]) -> list[str]:
    """The ids of the people whom these ids, emails and groups name, and whom the settings admit."""
    return [person.id for person in await _admitted(deployment, entries)]


async def answerers(deployment: Deployment, question: Question) -> list[str] | None:
    """The ids of those who may answer, by the directory's cache. None when anyone may."""
    if ANYONE in question.who:
        return None
    people = await _admitted(deployment, [*question.who, *question.always, *_required(question)])
    return [person.id for person in people if await Standing(deployment, person, fresh=False).may_answer(question)]


async def _admitted(deployment: Deployment, entries: Iterable[str]) -> list[Person]:
    directory, names = deployment.directory, []
    for entry in entries:
        names += sorted(await directory.members(entry)) if is_group(entry) else [entry] if entry != ANYONE else []
    people = await asyncio.gather(*map(directory.person, dict.fromkeys(names)))
    settings = deployment.config.settings.slack
    return list({person.id: person for person in people if person and not shut_out(settings, person)}.values())
