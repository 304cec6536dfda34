import pytest

from bot.playground.model import ModelServer
from runtime.clock import Clock
from runtime.config.config import Config, Secrets
from runtime.config.settings import Settings
from runtime.outside.models import ModelProfiles
from runtime.outside.tools import ToolProfiles
from tests.support.servers.clouds import Clouds
from tests.support.servers.ledger import Ledger


class EagerClock(Clock):
    """Jumps over every sleep, and notes how long it was."""

    def __init__(self):
        super().__init__()
        self.slept = []

    async def sleep(self, seconds):
        self.slept.append(seconds)
        self.skip(seconds)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def eager_clock():
    return EagerClock()


@pytest.fixture
async def model():
    async with ModelServer() as server:
        yield server


@pytest.fixture
async def clouds(model):
    async with Clouds(model) as server:
        yield server


@pytest.fixture
async def ledger():
    async with Ledger() as server:
        yield server


@pytest.fixture
async def open_outside(tmp_path, clock):
    opened = []

    async def open_(kind, settings, env=None, clock=clock):
        config = Config(tmp_path, Settings.model_validate(settings), secrets=Secrets(env))
        opened.append(kind(config, clock))
        await opened[-1].start()
        return opened[-1]

    yield open_
    for each in opened:
        await each.close()


@pytest.fixture
def profile_for(model, clouds):
    def profile(provider="anthropic", **more):
        url = {"anthropic": model.url, "openai_compatible": f"{model.url}/v1"}.get(provider, clouds.url)
        base = {"model": "claude-sonnet-5-6", "api_key": model.api_key, "base_url": url, "allow_insecure_http": True}
        place = {"region": "eu-west-1", "project": "acme"} if url == clouds.url else {}
        return base | place | {"provider": provider} | more

    return profile


@pytest.fixture
def open_models(open_outside, profile_for, clock):
    """Opens the profile `default` on the stand-in, with these keys changed."""

    def open_(execution=None, others=None, env=None, clock=clock, **profile):
        settings = {"models": {"default": profile_for(**profile), **(others or {})}, "execution": execution or {}}
        return open_outside(ModelProfiles, settings, env, clock)

    return open_


@pytest.fixture
def open_tools(open_outside):
    """Opens one MCP server, named `erp`."""

    def open_(execution=None, env=None, **profile):
        settings = {"mcp": {"erp": {"allow_insecure_http": True, **profile}}, "execution": execution or {}}
        return open_outside(ToolProfiles, settings, env)

    return open_
