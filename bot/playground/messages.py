"""Messages, and the record of them by channel and thread."""

from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property

from bot.playground import reading
from bot.playground.files import File
from bot.playground.refusal import Json
from bot.playground.workspace import APP, BOT_ID, TEAM
from runtime.clock import Clock


@dataclass(slots=True)
class Stream:
    expires: float
    mode: str | None = None
    """`chunks` if it was started with some, and otherwise `markdown_text`."""
    ended: str | None = None
    """The error that answers any further call."""

    def live(self, now: float) -> bool:
        return self.ended is None and now < self.expires

    def state(self, now: float) -> str:
        return "in_progress" if self.live(now) else "completed" if self.ended else "errored"


@dataclass(eq=False)
class Message:
    """Live: an edit changes this object. `snapshot` keeps it as it stands."""

    channel: str
    ts: str
    user: str
    text: str
    blocks: list[Json] = field(default_factory=list, repr=False)
    thread_ts: str | None = None
    """None unless it is a reply."""
    metadata: Json | None = field(default=None, repr=False)
    ephemeral_to: str | None = None
    bot_id: str | None = field(default=None, repr=False)
    team: str = field(default=TEAM, repr=False)
    previews: bool = field(default=False, repr=False)
    """Whether Slack may fetch the links in it."""
    stream: Stream | None = field(default=None, repr=False)
    edited: str | None = field(default=None, repr=False)
    deleted: bool = field(default=False, repr=False)
    files: list[File] = field(default_factory=list, repr=False)
    reactions: list[str] = field(default_factory=list, repr=False)
    """The bot's."""

    @property
    def root(self) -> str:
        """The `ts` of the thread that a reply to it would join."""
        return self.thread_ts or self.ts

    @property
    def shown(self) -> list[Json]:
        return self.blocks or [self._text_block]

    @property
    def _text_block(self) -> Json:
        return {"type": "section", "text": {"type": "mrkdwn", "text": self.text}}

    @cached_property
    def plain(self) -> str:
        return reading.plain(self.shown)

    @property
    def buttons(self) -> list[str]:
        return [reading.plain(button) for _, button in reading.buttons(self.blocks)]

    @property
    def pings(self) -> set[str]:
        """Whom it might notify: user ids, group ids, `here`, `channel` and `everyone`, anywhere in it."""
        return reading.pings([self._text_block, *self.blocks])

    @property
    def notifies(self) -> set[str]:
        """Whom it is sure to notify. Beside rich text, only the top-level text counts."""
        rich = any(map(reading.is_rich, self.blocks))
        return reading.pings([self._text_block] if rich else self.shown)

    @property
    def unfurls(self) -> bool:
        """Whether Slack would fetch an address in it unprompted, for a preview or an image."""
        if any(node.get("type") == "image" for node in reading.walk(self.blocks)):
            return True
        return self.previews and reading.has_link([self._text_block, *self.blocks])

    def snapshot(self) -> "Message":
        return deepcopy(self)

    def rewrite(self, text: str, blocks: list[Json]) -> None:
        self.text, self.blocks = text, blocks
        vars(self).pop("plain", None)


class History:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._last_micros = 0
        self._by_ts: dict[str, Message] = {}
        self._lists: defaultdict[tuple[str, str | None], list[Message]] = defaultdict(list)
        self.ephemerals: defaultdict[str, list[Message]] = defaultdict(list)
        self.touched: list[Message] = []
        """A message for each post or edit, in order, so that a watcher reads only what is new."""

    def next_ts(self) -> str:
        self._last_micros = max(self._last_micros + 1, int(self._clock.now() * 1_000_000))
        seconds, micros = divmod(self._last_micros, 1_000_000)
        return f"{seconds}.{micros:06}"

    def _list_of(self, message: Message) -> list[Message]:
        if message.ephemeral_to:
            return self.ephemerals[message.ephemeral_to]
        return self._lists[message.channel, message.thread_ts]

    def add(self, message: Message) -> None:
        self._by_ts[message.ts] = message
        self._list_of(message).append(message)
        self.touched.append(message)

    def remove(self, message: Message) -> None:
        message.deleted = True
        del self._by_ts[message.ts]
        self._list_of(message).remove(message)

    def find(self, channel: str, ts: str, viewer: str | None = None) -> Message | None:
        message = self._by_ts.get(ts)
        return message if message and message.channel == channel and message.ephemeral_to in (None, viewer) else None

    def under(self, channel: str, thread: str | None) -> list[Message]:
        """A thread's replies, or with None the top level."""
        return self._lists.get((channel, thread), [])

    def thread(self, channel: str, ts: str) -> list[Message]:
        parent = self.find(channel, ts)
        return [*([parent] if parent else []), *self.under(channel, ts)]

    def wire(self, message: Message, *, payloads: bool = True) -> Json:
        """As the Web API and events give it."""
        body: Json = {
            "type": "message",
            "user": message.user,
            "ts": message.ts,
            "text": message.text,
            "team": message.team,
        }
        if message.bot_id:
            body["bot_id"] = message.bot_id
        if message.bot_id == BOT_ID:
            body["app_id"] = APP
        if message.blocks:
            body["blocks"] = message.blocks
        if message.files:
            body |= {"subtype": "file_share", "upload": False, "files": [file.wire() for file in message.files]}
        if message.metadata:
            body["metadata"] = message.metadata if payloads else {"event_type": message.metadata["event_type"]}
        if message.edited:
            body["edited"] = {"user": message.bot_id, "ts": message.edited.partition(".")[0] + ".000000"}
        if message.stream:
            body["streaming_state"] = message.stream.state(self._clock.now())
        if message.thread_ts:
            body["thread_ts"] = message.thread_ts
            if parent := self.find(message.channel, message.thread_ts):
                body["parent_user_id"] = parent.user
        elif replies := self.under(message.channel, message.ts):
            body |= {"thread_ts": message.ts, "reply_count": len(replies), "latest_reply": replies[-1].ts}
        return body
