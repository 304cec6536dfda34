"""All that the playground knows, and the changes to it that raise events."""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from bot.playground.changes import Changes
from bot.playground.delivery import Delivery
from bot.playground.files import File
from bot.playground.messages import History, Message
from bot.playground.refusal import Json, Refusal
from bot.playground.views import View
from bot.playground.workspace import APP, BOT_ID, BOT_USER, TEAM, Channel, default_workspace
from runtime.clock import Clock

PROCESSING_LIFE = 3600


@dataclass(slots=True)
class Grant:
    """What one interaction lets the bot do for a while: open a modal, or answer through `response_url`."""

    user: str
    expires: float
    uses: int
    message: Message | None = None


class State:
    def __init__(self, clock: Clock, scopes: Iterable[str] | None, agents_feature: bool) -> None:
        self.clock = clock
        self.scopes = None if scopes is None else frozenset(scopes)
        self.events: frozenset[str] | None = None
        """Those that the app subscribes to. None stands for all."""
        self.agents_feature = agents_feature
        self.url = ""
        self.changes = Changes()
        self.workspace = default_workspace(self.changes.notify)
        self.history = History(clock)
        self.delivery = Delivery(clock, self.changes)
        self.files: dict[str, File] = {}
        self.homes: dict[str, View] = {}
        self.modals: defaultdict[str, list[View]] = defaultdict(list)
        """Each person's stack, with the one in front last."""
        self.triggers: dict[str, Grant] = {}
        self.response_urls: dict[str, Grant] = {}
        self.sessions: dict[tuple[str, str], tuple[str, float]] = {}
        """A thread's status, and when it was set."""

    def granted(self, scope: str) -> bool:
        return self.scopes is None or scope in self.scopes

    def subscribed(self, event: str) -> bool:
        return self.events is None or event in self.events

    def require(self, scope: str) -> None:
        if not self.granted(scope):
            raise Refusal("missing_scope", needed=scope, provided=",".join(sorted(self.scopes or ())))

    def known_channel(self, id: str) -> Channel:
        """By id only, and as the bot sees it."""
        channel = self.workspace.channels.get(id)
        if channel is None or not channel.visible_to(BOT_USER):
            raise Refusal("channel_not_found")
        return channel

    def status(self, channel: str, thread: str) -> str | None:
        status, since = self.sessions.get((channel, thread), (None, 0.0))
        return "active" if status == "processing" and self.clock.now() >= since + PROCESSING_LIFE else status

    def home(self, user: str) -> View:
        return self.homes.setdefault(user, View(user, {"type": "home", "blocks": []}))

    def modal(self, user: str) -> View | None:
        return stack[-1] if (stack := self.modals[user]) else None

    def callback(self, event: Json, channel: Channel) -> Json:
        """An event as the Events API wraps it."""
        return {
            "type": "event_callback",
            "team_id": TEAM,
            "context_team_id": TEAM,
            "api_app_id": APP,
            "event": event,
            "event_id": "Ev" + secrets.token_hex(6).upper(),
            "event_time": int(self.clock.now()),
            "authorizations": [{"team_id": TEAM, "user_id": BOT_USER, "is_bot": True, "is_enterprise_install": False}],
            "is_ext_shared_channel": channel.shared,
        }

    def message_callbacks(self, message: Message, body: Json) -> list[Json]:
        """The events that tell the bot about this message. `body` is the message, or a change to it."""
        channel = self.workspace.channels[message.channel]
        if message.ephemeral_to or BOT_USER not in channel.members:
            return []
        event = {**body, "channel": channel.id, "event_ts": body["ts"]}
        if channel.shared:
            event |= {"user_team": message.team, "source_team": message.team}
            if "files" in event:
                event["files"] = [{"id": file.id, "file_access": "check_file_info"} for file in message.files]
        events = []
        mentioned = message.bot_id != BOT_ID and f"<@{BOT_USER}" in body.get("text", "") and BOT_USER in message.pings
        if mentioned and not channel.dm_with and self.granted("app_mentions:read") and self.subscribed("app_mention"):
            events.append({key: value for key, value in event.items() if key != "subtype"} | {"type": "app_mention"})
        scope = channel.scope("history")
        if self.granted(scope) and self.subscribed(f"message.{scope.partition(':')[0]}"):
            events.append({**event, "type": "message", "channel_type": channel.kind})
        return [self.callback(event, channel) for event in events]

    def emit(self, callbacks: Iterable[Json], attempt: int = 0) -> list[asyncio.Event]:
        self.changes.notify()
        return [self.delivery.raise_event(callback, attempt) for callback in callbacks]

    def post(self, message: Message) -> None:
        self.history.add(message)
        self.emit(self.message_callbacks(message, self.history.wire(message)))

    def edit(self, message: Message, text: str, blocks: list[Json]) -> None:
        before = self.history.wire(message)
        message.rewrite(text, blocks)
        self.history.touched.append(message)
        self._announce(message, "message_changed", message=self.history.wire(message), previous_message=before)

    def delete(self, message: Message) -> None:
        self.history.remove(message)
        self._announce(message, "message_deleted", deleted_ts=message.ts, previous_message=self.history.wire(message))

    def _announce(self, changed: Message, subtype: str, **fields: Json | str) -> None:
        body = {"subtype": subtype, "hidden": True, "ts": self.history.next_ts(), **fields}
        self.emit(self.message_callbacks(changed, body))
