"""The whole bot in one process: the store, the worker, schedules, Slack and HTTP."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack
from errno import EADDRINUSE
from typing import Self

from bot import reload
from bot.run_log import RunLog
from bot.slack.courier.courier import Courier
from bot.slack.link import NoDirectory, Refused, SlackLink
from bot.web.server import WebServer
from runtime.clock import Clock
from runtime.config.config import Config, ConfigError
from runtime.desk.schedules import Scheduler
from runtime.engine import spending
from runtime.engine.deployment import Deployment
from runtime.engine.worker import GRACE, Worker
from runtime.outside.models import ModelProfiles
from runtime.outside.tools import ToolProfiles
from runtime.store.database import StoreError
from runtime.store.store import Store


class CannotRun(Exception):
    """The message names the cause, and is fit to show."""


class Bot:
    """`async with Bot(config, clock)`. Entering raises CannotRun."""

    def __init__(self, config: Config, clock: Clock) -> None:
        self._models, self._tools = ModelProfiles(config, clock), ToolProfiles(config, clock)
        store = Store(config.database_url, clock)
        self.deployment = Deployment(config, clock, store, self._models, self._tools, NoDirectory())
        self.deployment.watchers.append(RunLog())
        self.worker = Worker(self.deployment)
        self.scheduler = Scheduler(self.deployment)
        self.grace = GRACE
        """How long leaving waits for calls in flight."""
        self.url = ""
        self._parts = AsyncExitStack()

    async def __aenter__(self) -> Self:
        try:
            async with AsyncExitStack() as parts:
                await self._start(parts)
                self._parts = parts.pop_all()
        except (StoreError, Refused) as error:
            raise CannotRun(str(error)) from None
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._parts.aclose()

    async def reload(self, load: Callable[[], Config]) -> bool:
        """False if `load` refuses the config, which leaves the old one in force. Calls in flight end as they began."""
        deployment, old = self.deployment, self.deployment.config
        try:
            new = await asyncio.to_thread(load)
        except ConfigError as error:
            await reload.tell_refused(deployment, error)
            return False
        waiting = reload.keep_fixed(old, new)
        # The log, the Slack reader and every connection hold this one object.
        old.secrets.adopt(new.secrets)
        new.secrets, deployment.config = old.secrets, new
        for outside in (self._tools, self._models):
            outside.adopt(new)
            await outside.start()
        await spending.reconsider(deployment)
        await reload.tell_done(deployment, waiting)
        return True

    async def _start(self, parts: AsyncExitStack) -> None:
        """Parts close in the reverse order: first input, then the work, then what the work has to tell."""
        deployment, settings = self.deployment, self.deployment.config.settings
        if settings.slack.bot_token and not (settings.slack.app_token or settings.slack.signing_secret):
            raise CannotRun("Slack needs slack.app_token for Socket Mode, or slack.signing_secret for HTTP.")
        await deployment.store.open(as_bot=True)
        parts.push_async_callback(deployment.store.close)
        for outside in (self._tools, self._models):
            parts.push_async_callback(outside.close)
            await outside.start()

        courier = Courier(deployment, None)
        slack = SlackLink(deployment, courier)
        parts.push_async_callback(slack.close)
        parts.push_async_callback(courier.close)
        await courier.start()
        parts.push_async_callback(lambda: self.worker.close(self.grace))
        parts.push_async_callback(slack.stop_listening)

        web = WebServer(deployment, slack_events=slack.handle, ready=slack.trouble)
        try:
            await web.start()
        except OSError as error:
            cause = "another program has that port" if error.errno == EADDRINUSE else error.strerror
            raise CannotRun(f"Cannot listen on {settings.http.listen} (http.listen): {cause}") from None
        parts.push_async_callback(web.close)
        self.url = web.url
        await slack.start()
        await self.worker.start()
        await spending.reconsider(deployment)
        parts.push_async_callback(self.scheduler.close)
        await self.scheduler.start()
