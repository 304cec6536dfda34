"""What a model request cost, from the profile's `price` or from the table that ships with genai-prices."""

from collections.abc import Callable
from functools import partial

from runtime.config.config import Config
from runtime.config.settings import ModelProfile, Price
from runtime.ports import Usage

Pricer = Callable[[Usage], float]
PROVIDER_IDS = {"anthropic": "anthropic", "bedrock": "aws", "vertex": "google"}


def unpriced_profiles(config: Config) -> list[str]:
    """The model profiles whose spend could not be counted against a cap."""
    return [name for name, profile in config.settings.models.items() if pricer(profile) is None]


def pricer(profile: ModelProfile) -> Pricer | None:
    return partial(_at_price, profile.price) if profile.price else _listed(profile)


def _at_price(price: Price, usage: Usage) -> float:
    cache_read = price.input if price.cache_read is None else price.cache_read
    cache_write = price.input if price.cache_write is None else price.cache_write
    return (
        usage.input_tokens * price.input
        + usage.output_tokens * price.output
        + usage.cache_read_tokens * cache_read
        + usage.cache_write_tokens * cache_write
    ) / 1_000_000


def _listed(profile: ModelProfile) -> Pricer | None:
    # The table takes a tenth of a second to load, which most commands have no need to pay.
    import genai_prices
    from genai_prices.types import TieredPrices

    try:
        if provider_id := PROVIDER_IDS.get(profile.provider):
            found = genai_prices.calc_price(genai_prices.Usage(), profile.model, provider_id=provider_id)
        else:
            found = genai_prices.calc_price(genai_prices.Usage(), profile.model, provider_api_url=profile.base_url)
    except LookupError:
        return None

    def dollars(usage: Usage) -> float:
        counted = genai_prices.Usage(
            input_tokens=usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens,
            output_tokens=usage.output_tokens,
            cache_read_tokens=usage.cache_read_tokens,
            cache_write_tokens=usage.cache_write_tokens,
        )
        return float(found.model.calc_price(counted, found.provider).total_price)

    prices = found.model.prices
    varies = isinstance(prices, list) or any(isinstance(price, TieredPrices) for price in vars(prices).values())
    if varies or dollars(Usage()):
        return dollars
    # It depends on neither the date nor the size of a request, and the table's own sums are slow.
    kinds = ("input", "output", "cache_read", "cache_write")
    return partial(_at_price, Price(**{kind: dollars(Usage(**{f"{kind}_tokens": 1_000_000})) for kind in kinds}))
