"""The Bolt app. Each listener commits before it returns, and Slack is acknowledged only then."""

import asyncio
import logging
import re
from collections import OrderedDict
from collections.abc import Coroutine
from functools import partial
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import structlog
from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.web.async_client import AsyncWebClient

from bot.slack import reader
from bot.slack.incoming import readable
from bot.slack.interactions import Interactions
from bot.slack.workspace import Workspace
from runtime.desk.messages import Message, hear
from runtime.engine.deployment import Deployment
from runtime.ports import Json
from runtime.record.values import Place
from runtime.store.database import StoreError

T = TypeVar("T")
log = structlog.get_logger()

_ANY = re.compile("")
_WRITTEN = (None, "file_share", "thread_broadcast", "me_message")
_MOST_REMEMBERED = 1000

# Below this level, Bolt logs whole payloads.
_BOLT_LOG = logging.getLogger("handrail.bolt")
_BOLT_LOG.setLevel(logging.ERROR)


class Listeners:
    def __init__(self, deployment: Deployment, workspace: Workspace) -> None:
        self._deployment, self._workspace = deployment, workspace
        self._interactions = Interactions(deployment, workspace)
        self._threads = WeakValueDictionary[Place, asyncio.Lock]()
        """Each is heard in order of arrival. A lock lasts as long as anyone holds it or waits for it."""
        self._heard: OrderedDict[tuple[str, str], None] = OrderedDict()
        self._working: set[asyncio.Future[None]] = set()
        self._closing = False
        self._socket: AsyncSocketModeHandler | None = None
        self._readable = partial(readable, directory=workspace.directory, bot_user_id=workspace.bot_user_id)
        self._mention = re.compile(rf"<@{workspace.bot_user_id}[|>]")
        me = AuthorizeResult(enterprise_id=None, team_id=workspace.team_id, bot_user_id=workspace.bot_user_id)

        async def authorize() -> AuthorizeResult:
            return me

        self._app = AsyncApp(
            name="handrail",
            logger=_BOLT_LOG,
            # Given a token, Bolt asks Slack who it is, and acknowledges the event unheard if that fails.
            client=AsyncWebClient(base_url=workspace.client.base_url, session=workspace.session),
            authorize=authorize,
            process_before_response=True,
            # The web server checks the signature, before the body is parsed.
            request_verification_enabled=False,
            attaching_function_token_enabled=False,
            attaching_conversation_kwargs_enabled=False,
        )
        self._app.event(_ANY)(self._on_event)
        self._app.action(_ANY)(self._on_click)
        self._app.view(_ANY)(self._on_submit)
        self._app.error(self._on_error)

    async def start(self) -> None:
        """Raises what the Slack client raises."""
        if token := self._deployment.config.settings.slack.app_token:
            self._socket = AsyncSocketModeHandler(self._app, token.get_secret_value())
            # Left to itself, the client would try a refused token for ever.
            self._socket.client.wss_uri = await self._socket.client.issue_new_wss_url()
            await self._socket.connect_async()  # type: ignore[no-untyped-call]

    async def close(self) -> None:
        """What has arrived is dealt with. What arrives now goes unacknowledged, so Slack sends it again."""
        self._closing = True
        await asyncio.gather(*self._working)
        if self._socket:
            await self._socket.close_async()  # type: ignore[no-untyped-call]
        await self._interactions.close()

    async def connected(self) -> bool:
        """Over HTTP there is no connection to lose."""
        if self._socket:
            return bool(await self._socket.client.is_connected())
        return not self._closing and self._deployment.config.settings.slack.app_token is None

    async def handle(self, request: web.Request) -> web.Response:
        """`POST /slack/events`, once the web server has checked its signature."""
        try:
            response = await self._app.async_dispatch(await to_bolt_request(request))
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            cause = {"code": "bad_request", "message": "The body is not a Slack event or interaction."}
            return web.json_response({"error": cause}, status=400)
        return await to_aiohttp_response(response)

    async def _on_event(self, event: Json) -> None:
        match event:
            case {"type": "message" | "app_mention"} if _by_a_person(event):
                await self._tracked(self._hear(self._message(event)))
            case {"type": "agent_session_stopped", "channel": channel, "thread_ts": thread, "user": user}:
                stop = Message(f"stop:{event['event_ts']}", user, Place(channel, thread), "stop", is_button=True)
                await self._tracked(self._hear(stop))
            case {"type": "app_home_opened", "tab": "home", "user": user} if not self._closing:
                self._interactions.show_home(user)

    async def _on_click(self, ack: AsyncAck, body: Json) -> None:
        await self._tracked(self._interactions.clicked(body))
        await ack()

    async def _on_submit(self, ack: AsyncAck, body: Json) -> None:
        await ack(**await self._tracked(self._interactions.submitted(body)))

    async def _on_error(self, error: Exception) -> None:
        expected = isinstance(error, StoreError | _Closing)
        cause = self._deployment.config.secrets.scrub(str(error)) if expected else type(error).__name__
        log.error("not acknowledged to Slack", cause=cause, exc_info=None if expected else error)

    async def _tracked(self, work: Coroutine[Any, Any, T]) -> T:
        if self._closing:
            work.close()
            raise _Closing("Handrail is shutting down")
        done: asyncio.Future[None] = asyncio.Future()
        self._working.add(done)
        try:
            return await work
        finally:
            self._working.discard(done)
            done.set_result(None)

    def _message(self, event: Json) -> Message:
        channel, ts = event["channel"], event["ts"]
        thread = event.get("thread_ts") or ts
        direct = event.get("channel_type") == "im"
        files = reader.references(event)
        return Message(
            ts,
            event["user"],
            Place(channel, thread),
            reader.written(event),
            addressed=direct or event["type"] == "app_mention" or bool(self._mention.search(event.get("text") or "")),
            direct=direct,
            under_own=event.get("parent_user_id") == self._workspace.bot_user_id,
            at=float(ts),
            more={"files": files} if files else None,
            earlier={"earlier": {"channel": channel, "thread": thread, "before": ts}} if thread != ts else None,
            revision_seen=partial(reader.revision_seen, self._workspace, Place(channel, thread), float(ts)),
            readable=self._readable,
            channel_name=self._workspace.directory.channel_name,
        )

    async def _hear(self, message: Message) -> None:
        key = message.place.channel, message.id
        async with self._threads.setdefault(message.place, asyncio.Lock()):
            # A mention arrives twice. The store would refuse the second, and this saves asking it.
            if key in self._heard:
                return
            await hear(self._deployment, message)
            if message.addressed:
                self._heard[key] = None
                if len(self._heard) > _MOST_REMEMBERED:
                    self._heard.popitem(last=False)


class _Closing(Exception):
    pass


def _by_a_person(event: Json) -> bool:
    return bool(event.get("user")) and not event.get("bot_id") and event.get("subtype") in _WRITTEN
