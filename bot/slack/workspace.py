"""The Slack workspace that the bot is installed in: its client, and who the bot is there."""

from dataclasses import dataclass

from aiohttp import ClientSession
from slack_sdk.web.async_client import AsyncWebClient

from bot.slack.directory import SlackDirectory
from runtime.clock import Clock
from runtime.config.config import Config


@dataclass(frozen=True)
class Workspace:
    client: AsyncWebClient
    session: ClientSession
    directory: SlackDirectory
    team_id: str
    bot_id: str
    bot_user_id: str


async def identify(config: Config, clock: Clock, session: ClientSession) -> Workspace:
    """Raises what the Slack client raises."""
    token = config.settings.slack.bot_token
    assert token
    url = (config.secrets.get("SLACK_API_URL") or AsyncWebClient.BASE_URL).rstrip("/") + "/"
    # The SDK's own retries would post twice when a reply is lost.
    client = AsyncWebClient(token.get_secret_value(), base_url=url, session=session, retry_handlers=[])
    me = await client.auth_test()
    directory = SlackDirectory(client, clock, me["team_id"], me.get("enterprise_id"))
    return Workspace(client, session, directory, me["team_id"], me["bot_id"], me["user_id"])
