"""What people do in Slack. Whatever a real person could not do raises LookupError or PermissionError."""

import asyncio
import secrets
from collections.abc import Iterable, Mapping
from typing import Any

from bot.playground import block_kit, checks, mrkdwn
from bot.playground.api_chat import POSTED_TEXT_LIMIT
from bot.playground.files import File, Upload
from bot.playground.messages import Message
from bot.playground.refusal import Json, Refusal
from bot.playground.state import Grant, State
from bot.playground.views import View
from bot.playground.workspace import APP, DOMAIN, TEAM, Channel, Person

TRIGGER_LIFE = 3
RESPONSE_URL_LIFE = 1800
RESPONSE_URL_USES = 5
OTHER_BOT_ID = "B0OTHER"
NO_ANSWER = "The app did not answer. Try again."


async def _settled(deliveries: list[asyncio.Event]) -> None:
    for delivery in deliveries:
        await delivery.wait()


class Actions:
    def __init__(self, state: State) -> None:
        self._state = state
        self._callbacks: dict[str, list[Json]] = {}

    def person(self, user: str) -> Person:
        person = self._state.workspace.people.get(user)
        if person is None or person.deactivated:
            raise LookupError(f"There is no active person {user}.")
        return person

    def _open_channel(self, user: str, name: str) -> Channel:
        channel = self._state.workspace.channel(name)
        if not channel.visible_to(user):
            raise PermissionError(f"{user} cannot see {name}.")
        if channel.archived:
            raise PermissionError(f"{name} is archived.")
        return channel

    async def say(
        self,
        user: str,
        where: str,
        text: str,
        thread: str | None,
        *,
        files: Iterable[Upload] = (),
        bot: bool = False,
        reverse: bool = False,
        wait: bool = True,
    ) -> Message:
        state, person, channel = self._state, self.person(user), self._open_channel(user, where)
        if user not in channel.members:
            raise PermissionError(f"{user} has not joined {where}.")
        parent = state.history.find(channel.id, thread) if thread else None
        if thread and parent is None:
            raise LookupError(f"There is no thread {thread} in {where}.")
        message = Message(
            channel.id,
            state.history.next_ts(),
            user,
            mrkdwn.typed(text[:POSTED_TEXT_LIMIT], state.workspace.mentions),
            thread_ts=parent.root if parent else None,
            bot_id=OTHER_BOT_ID if bot else None,
            team=person.team,
            files=[File(*upload, user, channel.id, state.url) for upload in files],
        )
        state.files.update((file.id, file) for file in message.files)
        state.history.add(message)
        callbacks = state.message_callbacks(message, state.history.wire(message))
        self._callbacks[message.ts] = callbacks = callbacks[::-1] if reverse else callbacks
        deliveries = state.emit(callbacks)
        if wait:
            await _settled(deliveries)
        return message

    def redeliver(self, message: Message) -> asyncio.Task[None]:
        return asyncio.create_task(_settled(self._state.emit(self._callbacks[message.ts], attempt=1)))

    async def _raise(self, channel: Channel, **event: Any) -> None:
        event |= {"channel": channel.id, "event_ts": self._state.history.next_ts()}
        if self._state.subscribed(event["type"]):
            await _settled(self._state.emit([self._state.callback(event, channel)]))

    async def open_home(self, user: str) -> None:
        home = self._state.home(self.person(user).id)
        published = {"view": home.wire()} if home.blocks else {}
        await self._raise(self._state.workspace.dm(user), type="app_home_opened", user=user, tab="home", **published)

    async def press_stop(self, user: str, where: str, thread: str) -> None:
        state, channel = self._state, self._open_channel(self.person(user).id, where)
        if not state.agents_feature:
            raise LookupError("Slack shows a Stop button only with the Agents feature.")
        stopped = []
        for message in state.history.under(channel.id, thread):
            if message.stream and message.stream.live(state.clock.now()):
                message.stream.ended = "stopped_by_user"
                stopped.append(message.ts)
        await self._raise(
            channel, type="agent_session_stopped", user=user, thread_ts=thread, streaming_message_ts=stopped
        )

    def _interaction(self, kind: str, user: str) -> Json:
        person, trigger = self.person(user), secrets.token_hex(12)
        self._state.triggers[trigger] = Grant(user, self._state.clock.now() + TRIGGER_LIFE, 1)
        return {
            "type": kind,
            "api_app_id": APP,
            "trigger_id": trigger,
            "user": {"id": user, "username": person.handle, "name": person.handle, "team_id": person.team},
            "team": {"id": TEAM, "domain": DOMAIN},
            "enterprise": None,
            "is_enterprise_install": False,
        }

    def _message_context(self, user: str, message: Message) -> Json:
        state, channel = self._state, self._open_channel(user, message.channel)
        if message.ephemeral_to not in (None, user):
            raise PermissionError(f"Only {message.ephemeral_to} can see that message.")
        grant = secrets.token_urlsafe()
        state.response_urls[grant] = Grant(user, state.clock.now() + RESPONSE_URL_LIFE, RESPONSE_URL_USES, message)
        return {
            "container": {
                "type": "message",
                "channel_id": channel.id,
                "message_ts": message.ts,
                "is_ephemeral": bool(message.ephemeral_to),
                **({"thread_ts": message.thread_ts} if message.thread_ts else {}),
            },
            "channel": {"id": channel.id, "name": "directmessage" if channel.dm_with else channel.name},
            "state": {"values": {}},
            "response_url": f"{state.url}/actions/{grant}",
            **({} if message.ephemeral_to else {"message": state.history.wire(message)}),
        }

    async def click(self, user: str, on: Message | View, block_id: str, button: Json) -> bool:
        payload = self._interaction("block_actions", user)
        if isinstance(on, Message):
            payload |= self._message_context(user, on)
        elif on.user == user:
            payload |= {"container": {"type": "view", "view_id": on.id}, "view": on.wire(on.fill({})[0])}
        else:
            raise PermissionError(f"Only {on.user} can see that view.")
        action = {key: button[key] for key in ("type", "action_id", "text", "value", "style") if key in button}
        payload["actions"] = [{**action, "block_id": block_id, "action_ts": self._state.history.next_ts()}]
        return await self._state.delivery.interact(payload) is not None

    def open_modal(self, user: str) -> View:
        if view := self._state.modal(user):
            return view
        raise LookupError(f"{user} has no modal open.")

    async def submit(self, user: str, entered: Mapping[str, Any]) -> dict[str, str]:
        """Entries and errors are keyed by block id. An error about the whole form is under the empty key."""
        view = self.open_modal(user)
        if "submit" not in view.body:
            raise LookupError("That modal has no submit button.")
        values, errors = view.fill(entered)
        if errors:
            return errors
        payload = {**self._interaction("view_submission", user), "view": view.wire(values), "response_urls": []}
        ack = await self._state.delivery.interact(payload)
        try:
            return {"": NO_ANSWER} if ack is None else self._apply(view, ack)
        except Refusal as refusal:
            return {"": f"The app's answer was not valid: {'; '.join(refusal.details)}"}
        finally:
            self._state.changes.notify()

    def _apply(self, view: View, ack: Json) -> dict[str, str]:
        stack, mentions = self._state.modals[view.user], self._state.workspace.mentions
        match ack.get("response_action"):
            case "errors":
                errors = ack.get("errors")
                if not errors or not isinstance(errors, dict) or not set(errors) <= set(view.labels):
                    raise Refusal("invalid_arguments", f"errors must be keyed by input block ids: {errors}")
                return dict(errors)
            case "update":
                view.rewrite(checks.view(block_kit.Modal, ack.get("view"), mentions))
            case "push":
                stack.append(View(view.user, checks.view(block_kit.Modal, ack.get("view"), mentions)))
            case "clear":
                stack.clear()
            case _ if view in stack:
                stack.remove(view)
        return {}

    async def dismiss(self, user: str) -> None:
        view, stack = self.open_modal(user), self._state.modals[user]
        cleared = bool(view.body.get("clear_on_close"))
        del stack[0 if cleared else -1 :]
        self._state.changes.notify()
        if view.body.get("notify_on_close"):
            payload = {**self._interaction("view_closed", user), "view": view.wire(), "is_cleared": cleared}
            await self._state.delivery.interact(payload)
