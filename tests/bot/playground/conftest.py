import pytest
from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from bot.playground.slack import Playground
from runtime.clock import Clock


@pytest.fixture
def slack_options():
    return {"rate_limits": False}


@pytest.fixture
async def slack(slack_options):
    playground = Playground(Clock(1_800_000_000), **slack_options)
    await playground.start()
    yield playground
    await playground.close()


@pytest.fixture
def client(slack):
    return AsyncWebClient(slack.bot_token, base_url=slack.api_url, retry_handlers=[])


@pytest.fixture
def bolt(client):
    return AsyncApp(client=client, signing_secret="signing-secret", process_before_response=True)


@pytest.fixture
async def connect(slack, bolt):
    """Connects the Bolt app, which then acks whatever the test has no listener for."""
    handler = AsyncSocketModeHandler(bolt, slack.app_token)

    async def ignore():
        pass

    async def connect():
        for event in ("message", "app_mention", "app_home_opened"):
            bolt.event(event)(ignore)
        await handler.connect_async()
        await slack.connected()

    yield connect
    await handler.close_async()
