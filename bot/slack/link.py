"""Getting connected to Slack. While it is down the rest of the bot works on, and what needs it waits."""

import asyncio

import structlog
from aiohttp import ClientError, ClientSession, ClientTimeout, DummyCookieJar, TCPConnector, web
from slack_sdk.errors import SlackApiError

from bot.slack.courier.courier import Courier
from bot.slack.faults import LIMITED, TROUBLE, reply_in
from bot.slack.listeners import Listeners
from bot.slack.reader import SlackReader
from bot.slack.workspace import identify
from runtime.engine.deployment import Deployment
from runtime.ports import Person, Unconfirmed

log = structlog.get_logger()

_REQUEST_TIMEOUT = 20.0
"""In real seconds: moving the clock does not stop a request that is on its way."""
_RETRY_EVERY = 5.0


class Refused(Exception):
    """Slack will not take a token. The message is fit to show."""


class NoDirectory:
    """Stands in until Slack has answered."""

    async def person(self, who: str, *, fresh: bool = False) -> Person | None:
        raise Unconfirmed("Slack is not connected")

    async def members(self, group: str, *, fresh: bool = False) -> frozenset[str]:
        raise Unconfirmed("Slack is not connected")


class SlackLink:
    def __init__(self, deployment: Deployment, courier: Courier) -> None:
        self._deployment, self._courier = deployment, courier
        self._session = ClientSession(
            connector=TCPConnector(limit=0), timeout=ClientTimeout(total=_REQUEST_TIMEOUT), cookie_jar=DummyCookieJar()
        )
        self._listeners: Listeners | None = None
        self._retrying: asyncio.Task[None] | None = None
        self._trouble = "Slack is not connected."

    async def start(self) -> None:
        """Raises Refused."""
        if self._deployment.config.settings.slack.bot_token and not await self._connect():
            self._retrying = asyncio.create_task(self._retry())

    async def stop_listening(self) -> None:
        if self._retrying:
            self._retrying.cancel()
        if self._listeners:
            await self._listeners.close()

    async def close(self) -> None:
        await self._session.close()

    async def trouble(self) -> str | None:
        wanted = self._deployment.config.settings.slack.bot_token is not None
        return None if not wanted or (self._listeners and await self._listeners.connected()) else self._trouble

    async def handle(self, request: web.Request) -> web.StreamResponse:
        if self._listeners is None:
            return web.json_response({"error": {"code": "not_ready", "message": self._trouble}}, status=503)
        return await self._listeners.handle(request)

    async def _connect(self) -> bool:
        deployment, token, listeners = self._deployment, "slack.bot_token", None
        try:
            workspace = await identify(deployment.config, deployment.clock, self._session)
            deployment.directory, deployment.reader = workspace.directory, SlackReader(workspace, deployment.config)
            self._courier.workspace = workspace
            token, listeners = "slack.app_token", Listeners(deployment, workspace)
            await listeners.start()
        except (SlackApiError, ClientError, TimeoutError) as error:
            if listeners:
                await listeners.close()
            if code := _refusal(error):
                raise Refused(f"Slack refused {token}: {code}. `handrail doctor` checks the set-up.") from None
            log.warning("Slack cannot be reached; trying again", cause=type(error).__name__)
            return False
        self._listeners = listeners
        return True

    async def _retry(self) -> None:
        try:
            await self._deployment.clock.sleep(_RETRY_EVERY)
            while not await self._connect():
                await self._deployment.clock.sleep(_RETRY_EVERY)
        except Refused as refusal:
            self._trouble = str(refusal)
            log.error(self._trouble)


def _refusal(error: Exception) -> str | None:
    if not isinstance(error, SlackApiError):
        return None
    status, reply = reply_in(error)
    code = reply.get("error")
    return code if status == 200 and code not in LIMITED | TROUBLE else None
