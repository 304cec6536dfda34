"""The playground: a stand-in for Slack on loopback, with the controls that tests and the demo use."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any, TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler

from bot.playground import reading
from bot.playground.actions import Actions
from bot.playground.api import APP_TOKEN, BOT_TOKEN, DOWNLOAD, METHODS, RESPONSE_URL, Call, Fault, Rejection, WebApi
from bot.playground.dump import dump
from bot.playground.files import Upload
from bot.playground.messages import Message
from bot.playground.page import Page
from bot.playground.refusal import Json
from bot.playground.scene import Suggestion
from bot.playground.state import State
from bot.playground.views import View
from bot.playground.workspace import BOT_ID, BOT_USER, TEAM
from runtime.clock import Clock

__all__ = ["Call", "Message", "Playground", "Rejection", "Suggestion", "View"]

Value = TypeVar("Value")


@web.middleware
async def _loopback_only(request: web.Request, handler: Handler) -> web.StreamResponse:
    # Any site that the browser has open can address loopback, directly or by rebinding its own name.
    own_origin = f"http://{request.host}"
    local = request.host.partition(":")[0] in ("127.0.0.1", "localhost")
    if not local or request.headers.get("Origin", own_origin) != own_origin:
        raise web.HTTPForbidden(text="The playground answers only its own page, on this machine.")
    return await handler(request)


def _root(thread: Message | str | None) -> str | None:
    return thread.root if isinstance(thread, Message) else thread


class Playground:
    """A channel is given by id or `#name`, and a thread by its `ts` or by any message in it."""

    bot_token = BOT_TOKEN
    app_token = APP_TOKEN
    bot_user_id = BOT_USER
    team_id = TEAM

    def __init__(
        self,
        clock: Clock,
        rate_limits: bool = True,
        scopes: Iterable[str] | None = None,
        agents_feature: bool = False,
    ) -> None:
        self._state = State(clock, scopes, agents_feature)
        self._api = WebApi(self._state, rate_limits)
        self._actions = Actions(self._state)
        self._runner: web.AppRunner | None = None
        self.clock = clock
        self.workspace = self._state.workspace
        self.calls = self._api.calls
        self.rejections = self._api.rejections
        """The calls that Slack would refuse. Injected faults are not among them."""
        self.banner = ""
        self.suggestions: list[Suggestion] = []
        self.next_timer: Callable[[], Awaitable[tuple[float, str] | None]] | None = None

    async def start(self, port: int = 0) -> None:
        app = web.Application(middlewares=[_loopback_only])
        page = Page(self._state, self._actions, self)
        app.add_routes([*self._api.routes(), *page.routes(), web.get("/link", self._state.delivery.accept)])
        # The listener has closed by then, so a bot that reconnects at once cannot hold up the shutdown.
        app.on_shutdown.append(lambda _: self._state.delivery.close())
        app.on_shutdown.append(lambda _: page.close())
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", port, backlog=1024).start()
        self._state.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    async def close(self) -> None:
        runner, self._runner = self._runner, None
        if runner:
            await runner.cleanup()

    @property
    def url(self) -> str:
        return self._state.url

    @property
    def api_url(self) -> str:
        return f"{self.url}/api/"

    def install(self, manifest: Json) -> None:
        """From now on the app has only this manifest's scopes, events and features."""
        self._state.scopes = frozenset(manifest["oauth_config"]["scopes"]["bot"])
        self._state.events = frozenset(manifest["settings"]["event_subscriptions"]["bot_events"])
        self._state.agents_feature = "agent_view" in manifest["features"]

    def deliver_to(self, url: str, signing_secret: str) -> None:
        """Send events and interactions as signed HTTP requests, instead of over the socket."""
        self._state.delivery.use_http(url, signing_secret)

    # What people do

    async def say(
        self,
        user: str,
        channel: str,
        text: str,
        thread: Message | str | None = None,
        bot: bool = False,
        *,
        files: Iterable[Upload] = (),
        reverse: bool = False,
        wait: bool = True,
    ) -> Message:
        """Returns once the bot has acked, is not connected, or has missed the first retry too.

        A mention arrives as `app_mention` and then `message`, or with `reverse` the other way round.
        With `bot`, another app sent it. Each of `files` is a name, a MIME type and the content.
        """
        return await self._actions.say(
            user, channel, text, _root(thread), files=files, bot=bot, reverse=reverse, wait=wait
        )

    def redeliver(self, message: Message) -> Awaitable[None]:
        """Send a person's message again, as Slack's retry would. Await the result to wait for the acks."""
        return self._actions.redeliver(message)

    async def click(self, user: str, message: Message | View, label: str, nth: int = 0) -> bool:
        """Whether the bot acked in time. `nth` chooses among buttons with the same label."""
        found = [each for each in reading.buttons(message.blocks) if reading.plain(each[1]) == label]
        if nth >= len(found):
            raise LookupError(f"There is no button {label!r}, only {message.buttons}, on:\n{message.plain}")
        return await self._actions.click(user, message, *found[nth])

    async def open_home(self, user: str) -> None:
        await self._actions.open_home(user)

    async def submit(self, user: str, values: Mapping[str, Any] | None = None) -> dict[str, str]:
        """Fill in the open modal, by label. Gives the errors by label, and under "" one about the whole form."""
        labels = self._actions.open_modal(user).labels
        ids = {label: id for id, label in labels.items()}
        if unknown := [label for label in values or {} if label not in ids]:
            raise LookupError(f"There is no input {unknown[0]!r}, only {list(ids)}.")
        errors = await self._actions.submit(user, {ids[label]: value for label, value in (values or {}).items()})
        return {labels.get(id, id): error for id, error in errors.items()}

    async def dismiss(self, user: str) -> None:
        """Close the open modal without submitting it."""
        await self._actions.dismiss(user)

    async def press_stop(self, user: str, thread: Message) -> None:
        """Slack's own Stop button, which ends the thread's streams and raises `agent_session_stopped`."""
        await self._actions.press_stop(user, thread.channel, thread.root)

    # What people see

    def dm(self, user: str) -> str:
        return self.workspace.dm(user).id

    def messages(self, channel: str, thread: Message | str | None = None) -> list[Message]:
        """The top level, or a thread's parent and replies. No ephemerals."""
        history, id = self._state.history, self.workspace.channel(channel).id
        return history.thread(id, root) if (root := _root(thread)) else list(history.under(id, None))

    def ephemerals(self, user: str) -> list[Message]:
        return list(self._state.history.ephemerals[user])

    def home(self, user: str) -> View:
        """Empty until the bot publishes it."""
        return self._state.home(user)

    def modal(self, user: str) -> View | None:
        return self._state.modal(user)

    def status(self, thread: Message) -> str | None:
        """What `agents.sessions.setStatus` last set there."""
        return self._state.status(thread.channel, thread.root)

    @property
    def unacked(self) -> list[Json]:
        return [callback["event"] for callback in self._state.delivery.unacked.values()]

    def dump(self) -> str:
        return dump(self._state, self._api)

    # Waiting

    async def until(
        self, look: Callable[[], Value | None], timeout: float = 20, *, what: str = "the condition"
    ) -> Value:
        """Looks again after each change in the playground. The timeout is in real seconds."""
        __tracebackhide__ = True
        try:
            async with asyncio.timeout(timeout):
                return await self._state.changes.until(look)
        except TimeoutError:
            raise AssertionError(f"Waited {timeout} s for {what}.\n\n{self.dump()}") from None

    async def posted(
        self, text: str, channel: str | None = None, thread: Message | str | None = None, timeout: float = 20
    ) -> Message:
        """The bot's first message, an ephemeral too, that shows this text. A thread includes its parent."""
        __tracebackhide__ = True
        id, root = channel and self.workspace.channel(channel).id, _root(thread)
        touched, seen = self._state.history.touched, 0

        def look() -> Message | None:
            nonlocal seen
            fresh, seen = touched[seen:], len(touched)
            for message in fresh:
                placed = root in (None, message.root) and id in (None, message.channel)
                if placed and message.bot_id == BOT_ID and not message.deleted and text in message.plain:
                    return message
            return None

        return await self.until(look, timeout, what=f"the bot to post {text!r}")

    async def connected(self, count: int = 1, timeout: float = 20) -> None:
        """Wait for that many Socket Mode connections."""
        await self.until(lambda: self._state.delivery.connections >= count, timeout, what="the bot to connect")

    # Faults

    def fail(
        self,
        method: str,
        error: str | None = None,
        status: int | None = None,
        retry_after: float | str | None = None,
        drop_reply: bool = False,
        times: int | None = 1,
        channel: str | None = None,
    ) -> None:
        """Spoil the next calls of a method, or with `times=None` all of them until `heal`.

        `response_url` and `download` (of a file) count as methods.
        `retry_after` alone means a 429. `drop_reply` carries out the call and then cuts the connection.
        """
        if method not in METHODS and method not in (RESPONSE_URL, DOWNLOAD):
            raise LookupError(f"The playground has no method {method}.")
        id = channel and self.workspace.channel(channel).id
        left = math.inf if times is None else times
        self._api.faults.append(Fault(method, error, status, retry_after, drop_reply, left, id))

    def heal(self) -> None:
        """Forget the faults that are still to come."""
        self._api.faults.clear()

    async def disconnect(self) -> None:
        """Close every Socket Mode connection."""
        await self._state.delivery.disconnect()
