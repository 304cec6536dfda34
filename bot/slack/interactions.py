"""Clicks, submitted modals and App Home."""

import asyncio
from collections.abc import Coroutine
from dataclasses import replace
from weakref import WeakValueDictionary

import structlog

from bot.slack import cards, happened, home, modals, richtext, words
from bot.slack.cards import Button
from bot.slack.faults import FAULTS
from bot.slack.workspace import Workspace
from runtime.desk import answers, pausing
from runtime.desk.access import standing
from runtime.desk.answers import Answer, Refused, confirming
from runtime.engine.deployment import Deployment
from runtime.fields import Invalid
from runtime.ports import Json
from runtime.record.notices import Say
from runtime.record.questions import Question
from runtime.record.values import Pieces, Place
from runtime.store import reads
from runtime.store.database import StoreError
from runtime.store.transition import Post, Transition

log = structlog.get_logger()

_FROM_HOME = f"{cards.ANSWER}:home"


class Interactions:
    def __init__(self, deployment: Deployment, workspace: Workspace) -> None:
        self._deployment, self._workspace = deployment, workspace
        self._homes = WeakValueDictionary[str, asyncio.Lock]()
        """By person, so that an older drawing never replaces a newer one."""
        self._publishing: set[asyncio.Task[None]] = set()

    async def close(self) -> None:
        for task in self._publishing:
            task.cancel()
        await asyncio.gather(*self._publishing, return_exceptions=True)

    async def clicked(self, body: Json) -> None:
        action, user = body["actions"][0], body["user"]["id"]
        kind = action["action_id"].partition(":")[0]
        try:
            if kind == cards.ANSWER:
                await self._choose(body, user, Button.read(action["value"]))
            elif kind in (cards.SHOW, modals.PAGE):
                await self._show(body, user, Button.read(action["value"]), turning=kind == modals.PAGE)
            elif kind == words.HAPPENED:
                window = await self._open(body, happened.waiting())
                self._in_background(self._tell_what_happened(window, user, action["value"]))
            elif kind in (home.PAUSE, home.RESUME):
                await self._switch(user, paused=kind == home.PAUSE)
        except Refused as refusal:
            await self._refuse(body, user, refusal.pieces)

    async def _tell_what_happened(self, window: str, user: str, run: str) -> None:
        try:
            view = await happened.view(self._deployment, user, run)
        except (Refused, StoreError) as cause:
            view = modals.modal(happened.TITLE, [richtext.paragraph(self._cause(cause))])
        try:
            await self._workspace.client.views_update(view_id=window, view=view)
        except FAULTS as error:
            log.warning("a run was not shown", run=run, cause=self._cause(error))

    async def _switch(self, user: str, *, paused: bool) -> None:
        config = self._deployment.config
        with confirming():
            await pausing.require_admin(config, await standing(self._deployment, user))
        await pausing.switch(config, self._deployment.store, paused=paused, by=user)
        self.show_home(user)

    async def _choose(self, body: Json, user: str, button: Button) -> None:
        answer = Answer(button.question, user, button.label, button.revision)
        choice = (await self._question(button)).choice(button.label)
        if choice and modals.needed(choice):
            view = modals.form(*await answers.admit(self._deployment, answer))
            await self._open(body, view | ({"callback_id": _FROM_HOME} if _is_home(body) else {}))
            return
        question = await answers.give(self._deployment, answer)
        if _is_home(body):
            self.show_home(user, _news(question, answer))

    async def _show(self, body: Json, user: str, button: Button, *, turning: bool) -> None:
        with confirming():
            if why := (await standing(self._deployment, user, fresh=False)).shut_out:
                raise Refused(why)
        question = await self._question(button)
        # Pages of two revisions would add up to something that was never asked.
        view = modals.whole(question, button.page if button.revision == question.revision else 0)
        if turning:
            await self._workspace.client.views_update(view_id=body["view"]["id"], view=view)
        else:
            await self._open(body, view)

    async def _question(self, button: Button) -> Question:
        if wait := await self._deployment.store.glance(reads.wait, button.question):
            return wait.question
        raise Refused(answers.UNKNOWN)

    async def _open(self, body: Json, view: Json) -> str:
        """Gives the window's id."""
        try:
            opened = await self._workspace.client.views_open(trigger_id=body["trigger_id"], view=view)
            return str(opened["view"]["id"])
        except FAULTS as error:
            log.warning("modal not opened", cause=self._cause(error))
            raise Refused("Slack did not open the window, so nothing was done. Press the button again.") from None

    async def _refuse(self, body: Json, user: str, why: Pieces) -> None:
        container = body["container"]
        if channel := container.get("channel_id"):
            thread = container.get("thread_ts") or (body.get("message") or {}).get("thread_ts")
            # A card that opens its thread is read in the channel.
            place = Place(channel, None if thread == container["message_ts"] else thread)
            await self._deployment.store.commit(Transition(posts=[Post(channel, Say(why, place, user))]))
        else:
            self.show_home(user, why)

    async def submitted(self, body: Json) -> Json:
        """What the acknowledgement carries."""
        view, user = body["view"], body["user"]["id"]
        button = Button.read(view["private_metadata"])
        answer = Answer(button.question, user, button.label, button.revision)
        news, response = None, {}
        try:
            question = await self._question(button)
            choice = question.choice(button.label)
            if choice is None or question.verdict or question.revision != button.revision:
                question, choice = await answers.admit(self._deployment, answer)
            try:
                reason, values = modals.entered(question, choice, view["state"]["values"])
                news = _news(
                    await answers.give(self._deployment, replace(answer, reason=reason, values=values)), answer
                )
            except Invalid as invalid:
                return modals.rejection(question, choice, invalid)
        except Refused as refusal:
            response = modals.refusal(refusal, view)
        if view["callback_id"] == _FROM_HOME:
            self.show_home(user, news)
        return response

    def show_home(self, user: str, news: Pieces | None = None) -> None:
        """It changes nothing, so no acknowledgement waits for it."""
        self._in_background(self._publish(user, news))

    def _in_background(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._publishing.add(task)
        task.add_done_callback(self._publishing.discard)

    async def _publish(self, user: str, news: Pieces | None) -> None:
        try:
            async with self._homes.setdefault(user, asyncio.Lock()):
                view = await home.view(self._deployment, self._workspace, user, news)
                await self._workspace.client.views_publish(user_id=user, view=view)
        except (*FAULTS, StoreError) as error:
            log.warning("App Home not shown", cause=self._cause(error))

    def _cause(self, error: Exception) -> str:
        return str(self._deployment.config.secrets.scrub(str(error)))


def _is_home(body: Json) -> bool:
    return bool((body.get("view") or {}).get("type") == "home")


def _news(question: Question, answer: Answer) -> Pieces:
    if question.verdict:
        return [(f"You chose {answer.label}.", True)]
    if any(vote.by == answer.by and vote.choice == answer.label for vote in question.votes):
        return [(f"Your vote for {answer.label} is counted. It needs other people's too.", True)]
    return [("Saved. It still needs approval.", True)]
