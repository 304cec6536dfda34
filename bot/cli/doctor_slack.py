"""What `handrail doctor` asks of Slack. It only reads."""

from collections.abc import AsyncIterator
from typing import Any, NamedTuple

import aiohttp
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bot.slack.directory import SlackDirectory
from bot.slack.manifest import scopes
from runtime.analysis.names import channels_named, people_named
from runtime.clock import Clock
from runtime.config.config import Config
from runtime.config.settings import SlackSettings
from runtime.config.values import is_group
from runtime.ports import Unconfirmed
from runtime.templates import is_template

TIMEOUT = 15


class Verdict(NamedTuple):
    subject: str
    ok: bool
    detail: str


async def examine_slack(config: Config) -> AsyncIterator[Verdict]:
    slack = config.settings.slack
    url = config.secrets.get("SLACK_API_URL") or AsyncWebClient.BASE_URL
    token = slack.bot_token.get_secret_value() if slack.bot_token else None
    client = AsyncWebClient(token, base_url=url, timeout=TIMEOUT, retry_handlers=[])
    yield await _delivery(client, slack)
    try:
        if token is None:
            raise Unconfirmed("slack.bot_token is not set")
        me = await _call(client, "auth.test")
        if not me.get("bot_id"):
            raise Unconfirmed("this token is not a bot's")
    except Unconfirmed as error:
        yield Verdict("bot token", False, f"{error}. It starts with xoxb-, under OAuth & Permissions")
        return
    yield Verdict("bot token", True, f"@{me['user']} in {me['team']}")
    yield _scopes(config, me)
    directory = SlackDirectory(client, Clock(), me["team_id"], me.get("enterprise_id"))
    for kind, names in (("channel", channels_named(config)), ("who", people_named(config))):
        for name in sorted(name for name in names if not is_template(name)):
            try:
                asking = (
                    _channel(client, directory, name, me["user"]) if kind == "channel" else _who(directory, name, slack)
                )
                yield Verdict(f"{kind} {name}", *await asking)
            except Unconfirmed as error:
                yield Verdict(f"{kind} {name}", False, str(error))


async def _delivery(client: AsyncWebClient, slack: SlackSettings) -> Verdict:
    if slack.app_token is None:
        if slack.signing_secret is None:
            return Verdict("app token", False, "set slack.app_token for Socket Mode, or slack.signing_secret for HTTP")
        return Verdict("signing secret", True, "is set; only a request from Slack can show that it is right")
    try:
        # This gives an address. Connecting to it would take events from a running bot.
        await _call(client, "apps.connections.open", token=slack.app_token.get_secret_value())
    except Unconfirmed as error:
        return Verdict("app token", False, f"{error}. It starts with xapp-, and needs the scope connections:write")
    return Verdict("app token", True, "Socket Mode is open to it")


def _scopes(config: Config, me: AsyncSlackResponse) -> Verdict:
    headers = {name.lower(): value for name, value in me.headers.items()}
    if "x-oauth-scopes" not in headers:
        return Verdict("scopes", True, "not checked: the server did not list them")
    granted = {scope.strip() for scope in headers["x-oauth-scopes"].split(",")}
    if missing := [f"{scope} (for {use})" for scope, use in scopes(config).items() if scope not in granted]:
        return Verdict("scopes", False, f"lacks {', '.join(missing)}. Apply `handrail manifest`, and reinstall the app")
    return Verdict("scopes", True, "all that this config needs")


async def _channel(client: AsyncWebClient, directory: SlackDirectory, name: str, bot: str) -> tuple[bool, str]:
    if (id := await directory.channel_id(name)) is None:
        return False, f"not found. If it is private, type /invite @{bot} there"
    if id.startswith("D"):
        return True, "not checked: a direct message"
    channel = (await _call(client, "conversations.info", channel=id))["channel"]
    if channel.get("is_archived"):
        return False, "is archived"
    if not channel.get("is_member"):
        return False, f"the bot is not in it. Type /invite @{bot} there"
    return True, "the bot is in it"


async def _who(directory: SlackDirectory, name: str, slack: SlackSettings) -> tuple[bool, str]:
    if is_group(name):
        members = len(await directory.members(name))
        return members > 0, f"a group of {members}" if members else "no such group, or it is empty"
    if (person := await directory.person(name)) is None:
        return False, "no such person"
    if not person.active:
        return False, f"{person.name} is a bot, or deactivated"
    if person.guest and not slack.allow_guests:
        return False, f"{person.name} is a guest, and slack.allow_guests is off"
    if person.external and not slack.allow_external:
        return False, f"{person.name} is from another organisation, and slack.allow_external is off"
    return True, person.name


async def _call(client: AsyncWebClient, method: str, **params: Any) -> AsyncSlackResponse:
    try:
        return await client.api_call(method, params=params)
    except SlackApiError as error:
        data = getattr(error.response, "data", None)
        code = data.get("error") if isinstance(data, dict) else None
        raise Unconfirmed(f"Slack answered {method} with {code or 'an unreadable reply'}") from None
    # A ValueError is a token that cannot go in a header.
    except (aiohttp.ClientError, SlackClientError, OSError, ValueError) as error:
        raise Unconfirmed(f"Slack could not be reached for {method} ({type(error).__name__})") from None
