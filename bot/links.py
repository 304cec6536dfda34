"""Signed links to a run's page. Each is for one person, one run and a few minutes."""

import hmac
from urllib.parse import urlencode

from runtime.config.config import Config
from runtime.store.transition import digest

LIFE = 900
PATH = "/runs/{id}"


def link(config: Config, run: str, person: str, now: float) -> str | None:
    """None without `http.public_url`."""
    address, until = config.settings.http.public_url, str(int(now) + LIFE)
    if not (address and (signature := _signature(config, run, person, until))):
        return None
    return f"{address.rstrip('/')}{PATH.format(id=run)}?{urlencode({'for': person, 'until': until, 'sig': signature})}"


def is_signed(config: Config, run: str, person: str, until: str, signature: str) -> bool:
    expected = _signature(config, run, person, until)
    return expected is not None and hmac.compare_digest(signature.encode(errors="replace"), expected.encode())


def _signature(config: Config, run: str, person: str, until: str) -> str | None:
    """The key comes from the bot token: every process has that, nobody chooses it, and the database never holds it."""
    if not (config.settings.http.public_url and (token := config.settings.slack.bot_token)):
        return None
    key = hmac.digest(token.get_secret_value().encode(), b"handrail run page", "sha256")
    return hmac.digest(key, digest(run, person, until).encode(), "sha256").hex()
