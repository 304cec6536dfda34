"""Calls to Slack's Web API, with every way of failing sorted into "later" and "never"."""

from collections.abc import AsyncIterator, Mapping
from copy import copy
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError

from bot.slack.faults import FAULTS, LIMITED, TROUBLE, reply_in
from bot.slack.workspace import Workspace
from runtime.clock import Clock
from runtime.ports import Json

LONGEST_RETRY_AFTER = 3600

_Rate = tuple[str, str]
"""A method, and a channel if each has its own limit."""
_PACES = {"chat.postMessage": 1.1, "chat.update": 1.3}
"""Seconds between calls: a little more than Slack asks for."""
_RESTED = 5.0

# Nothing can be told through a token that Slack refuses, so posts wait for a good one.
_BAD_TOKEN = {"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"}
_MALFORMED = {"invalid_blocks", "invalid_blocks_format", "msg_too_long", "msg_blocks_too_long", "msg_blocks_too_many"}


class Later(Exception):
    """It did not get through this time."""

    def __init__(self, cause: str, *, until: float | None = None, unsure: bool = False) -> None:
        super().__init__(cause)
        self.until = until
        """When the other side said to come back."""
        self.unsure = unsure
        """It may have been carried out all the same."""


class Refused(Exception):
    """Sending the same again would not help."""

    def __init__(self, code: str, channel: str = "", needed: str = "") -> None:
        super().__init__(code)
        self.code, self.channel, self.needed = code, channel, needed

    @property
    def malformed(self) -> bool:
        return self.code in _MALFORMED


class Unresolved(Refused):
    """Slack is up, but will not look up a name. Its `code` is the directory's reason, in words."""


def retry_after(headers: Mapping[str, str]) -> int | None:
    asked = str(headers.get("Retry-After", ""))[:9]
    return min(max(int(asked), 1), LONGEST_RETRY_AFTER) if asked.isdecimal() else None


class Api:
    def __init__(self, workspace: Workspace, clock: Clock) -> None:
        self.workspace, self.clock = workspace, clock
        self._closed_until: dict[_Rate, float] = {}
        self._spared_until: dict[_Rate, float] = {}
        self._gives_way = False
        self._scopes: set[str] | None = None

    def unattended(self) -> "Api":
        """For what nobody waits for. Once it has met a rate limit it keeps below it, which leaves room for people."""
        other = copy(self)
        other._gives_way = True
        return other

    def check(self, method: str, channel: str = "") -> None:
        """Raises Later while a `Retry-After` for the method still runs."""
        rate, now = (method, channel), self.clock.now()
        spared = self._spared_until.get(rate, 0)
        if (until := max(self._closed_until.get(rate, 0), spared if self._gives_way else 0)) > now:
            raise Later(f"Slack has limited {method}", until=until)
        self._closed_until.pop(rate, None)
        if now < spared + _RESTED:
            self._spared_until[rate] = max(spared, now + _PACES[method])
        else:
            self._spared_until.pop(rate, None)

    async def call(self, method: str, **arguments: Any) -> Json:
        """Raises Later or Refused."""
        channel = arguments.get("channel") or arguments.get("channel_id") or ""
        rate = method, channel if method == "chat.postMessage" else ""
        self.check(*rate)
        given = {name: value for name, value in arguments.items() if value is not None}
        # Slack's reading methods take no JSON.
        body: Json = {"params" if method.startswith("conversations.") else "json": given}
        try:
            response = await self.workspace.client.api_call(method, **body)
        except SlackApiError as error:
            raise self._sort(error, rate, channel) from None
        except FAULTS as error:
            unsure = not isinstance(error, aiohttp.ClientConnectorError)
            raise Later(f"Slack could not be reached ({type(error).__name__})", unsure=unsure) from None
        if not isinstance(reply := response.data, dict):
            raise Later(f"Slack's reply to {method} could not be read", unsure=True)
        granted = next((value for name, value in response.headers.items() if name.lower() == "x-oauth-scopes"), "")
        self._scopes = {scope.strip() for scope in granted.split(",") if scope}
        return reply

    async def may(self, scope: str) -> bool:
        """By Slack's latest reply, so a scope that is added later counts without a restart."""
        if self._scopes is None:
            await self.call("auth.test")
        return not self._scopes or scope in self._scopes

    def _sort(self, error: SlackApiError, rate: _Rate, channel: str) -> Later | Refused:
        status, refusal = reply_in(error)
        code = refusal.get("error")
        cause, limited = f"Slack answered {rate[0]} with {code or f'HTTP {status}'}", status == 429 or code in LIMITED
        if code and not limited and status < 500 and code not in TROUBLE | _BAD_TOKEN:
            return Refused(code, channel, refusal.get("needed", ""))
        seconds = retry_after(error.response.headers)
        if not (limited or seconds):
            return Later(cause, unsure=code not in _BAD_TOKEN)
        until = self._closed_until[rate] = self.clock.now() + (seconds or 1)
        if rate[0] in _PACES:
            self._spared_until[rate] = until + _PACES[rate[0]]
        return Later(cause, until=until, unsure=not limited)

    async def own_messages(self, channel: str, thread: str | None, since: float) -> AsyncIterator[Json]:
        """The bot's, with their metadata, in a thread or at the top level."""
        method, cursor = "conversations.replies" if thread else "conversations.history", None
        asked = {"channel": channel, "ts": thread, "oldest": f"{since:.6f}", "include_all_metadata": "true"}
        while True:
            page = await self.call(method, **asked, limit=999, cursor=cursor)
            for message in page.get("messages", ()):
                if message.get("bot_id") == self.workspace.bot_id:
                    yield message
            if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
                return

    async def channel_id(self, channel: str) -> str:
        """Of `#name`, a channel's id or a person's. Raises Unconfirmed too."""
        directory = self.workspace.directory
        if (id := await directory.channel_id(channel)) is None:
            raise Refused("channel_not_found", channel)
        return await directory.dm(id) if id.startswith(("U", "W")) else id
