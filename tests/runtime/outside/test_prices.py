import pytest

from bot.playground.model import Answer
from runtime.config.config import Config, Secrets
from runtime.config.settings import ModelProfile, Settings
from runtime.outside.prices import pricer, unpriced_profiles
from runtime.ports import Usage
from tests.support.servers.outside import request

MIXED = Usage(input_tokens=1000, output_tokens=100, cache_write_tokens=2000, cache_read_tokens=10_000)


@pytest.mark.parametrize(
    ("profile", "dollars"),
    [
        ({}, 0.003),
        ({"price": {"input": 1, "output": 5}}, 0.0015),
        ({"provider": "openai_compatible", "model": "smol", "price": {"input": 0, "output": 0}}, 0),
        ({"model": "smol"}, None),
        ({"provider": "openai_compatible", "model": "gpt-4o"}, None),
    ],
)
async def test_a_reply_costs_the_profiles_price_or_the_listed_one_or_is_unknown(model, open_models, profile, dollars):
    model.play(Answer("Done.", input_tokens=1000, output_tokens=100))
    assert (await (await open_models(**profile)).ask(request())).usage.dollars == pytest.approx(dollars)


@pytest.mark.parametrize(
    ("price", "dollars"),
    [
        (None, 0.005),
        ({"input": 1, "output": 5, "cache_read": 0.1, "cache_write": 1.25}, 0.005),
        ({"input": 1, "output": 5}, 0.0135),
    ],
)
def test_cached_tokens_have_their_own_price_or_that_of_input(price, dollars):
    assert pricer(ModelProfile(model="claude-haiku-4-5", price=price))(MIXED) == pytest.approx(dollars)


async def test_a_fallbacks_reply_has_the_fallbacks_price(model, open_models, profile_for):
    spare = profile_for(model="spare", price={"input": 1000, "output": 0})
    model.play(Answer(status=529), Answer("Done.", input_tokens=1000))
    assert (await (await open_models(fallback="spare", others={"spare": spare})).ask(request())).usage.dollars == 1


def test_profiles_without_a_price_are_named(tmp_path):
    hosted = {"provider": "openai_compatible", "model": "gpt-4o", "base_url": "https://api.openai.com/v1"}
    models = {"default": {"model": "claude-sonnet-5-6"}, "hosted": hosted, "own": {"model": "smol"}}
    assert unpriced_profiles(Config(tmp_path, Settings(models=models), secrets=Secrets())) == ["own"]
