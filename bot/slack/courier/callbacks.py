"""Telling a trigger's `callback` URL how each of its runs ended."""

import asyncio
from http import HTTPStatus

import aiohttp

from bot.slack.courier.api import Later, retry_after
from runtime.config.config import Config
from runtime.engine.deployment import Deployment
from runtime.record.events import Undelivered
from runtime.record.notices import OPS, Alert, Callback
from runtime.store.outbox import Item
from runtime.store.transition import Mail, Post, Priority, Transition

_PASSING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_EARLY, HTTPStatus.TOO_MANY_REQUESTS)


class Callbacks:
    """No message quotes the URL or the reply, since either may hold a secret."""

    def __init__(self, deployment: Deployment) -> None:
        self._deployment, self._clock = deployment, deployment.clock
        self._session: aiohttp.ClientSession | None = None
        self._failing_since: dict[str, float] = {}

    @property
    def _config(self) -> Config:
        return self._deployment.config

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    async def send(self, item: Item, callback: Callback) -> Transition:
        """Raises Later, until the URL has been failing for `recovery.give_up_after` while this one waited."""
        try:
            cause = await self._post(item, callback)
        except Later as later:
            since = self._failing_since.setdefault(callback.trigger, self._clock.now())
            if self._clock.now() - max(since, item.created) < self._config.settings.execution.recovery.give_up_after:
                raise
            cause = f"{later}, and Handrail has stopped trying"
        else:
            self._failing_since.pop(callback.trigger, None)
        if cause is None:
            return Transition()
        subject, run = f"the callback of {callback.trigger}", item.run or callback.body.get("id")
        detail = f"{cause}. Check `callback` in triggers/{callback.trigger}.yaml. The API still has the run's result."
        return Transition(
            mail=[Mail(run, Undelivered(item.lane, cause), Priority.UNATTENDED, rouses=False)] if run else [],
            posts=[Post(OPS, Alert("undeliverable", subject, detail, run))],
        )

    async def _post(self, item: Item, callback: Callback) -> str | None:
        """Gives the cause of a lasting failure."""
        trigger = self._config.triggers.get(callback.trigger)
        if trigger is None or trigger.callback is None:
            return "The trigger no longer has a callback"
        self._session = self._session or aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar())
        headers = {"Idempotency-Key": item.key}
        try:
            async with (
                asyncio.timeout(self._config.settings.execution.tool_timeout),
                self._session.post(trigger.callback, json=callback.body, headers=headers, allow_redirects=False) as got,
            ):
                status, seconds = got.status, retry_after(got.headers)
        except ValueError:
            return "Its URL is not valid"
        except (aiohttp.ClientError, OSError) as error:
            raise Later(f"Its server gave no answer ({type(error).__name__})") from None
        if 200 <= status < 300:
            return None
        if status >= 500 or status in _PASSING:
            raise Later(f"Its server answered {status}", until=seconds and self._clock.now() + seconds)
        return f"Its server answered {status}" + (", a redirect, which is not followed" if status < 400 else "")
