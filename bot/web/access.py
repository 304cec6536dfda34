"""Who may call: API keys, webhook secrets and Slack's signature. Every comparison takes constant time."""

import hmac
import time
from dataclasses import dataclass
from hashlib import sha256

from aiohttp import web

from bot.web.errors import HttpError
from bot.web.reading import body_of
from runtime.config.config import Config
from runtime.desk.requests import find, no_run, target_of
from runtime.store.reads import RunRow
from runtime.store.store import Store

SIGNATURE = "X-Hub-Signature-256"
_SLACK_TOLERANCE = 300


@dataclass(frozen=True, slots=True)
class Caller:
    allow: frozenset[str] | None
    """None reaches everything."""

    @property
    def scope(self) -> str:
        """Names its set of idempotency keys. It is not the API key, which can be replaced between two tries."""
        return "" if self.allow is None else f"allow {' '.join(sorted(self.allow))}"

    def reaches(self, target: str) -> bool:
        return self.allow is None or target in self.allow

    def require(self, target: str) -> None:
        if not self.reaches(target):
            raise HttpError(403, "forbidden", f"This key's `allow` does not list {target}.")

    async def run(self, store: Store, id: str) -> RunRow:
        """A run that it cannot reach is as if it did not exist."""
        row = await find(store, id)
        if not self.reaches(target_of(row)):
            raise no_run(id)
        return row


def caller_of(request: web.Request, config: Config) -> Caller:
    if not (keys := config.settings.http.api_keys):
        raise HttpError(401, "unauthorized", "The API is closed: settings.yaml has no http.api_keys.")
    if (given := _bearer(request)) is None:
        raise HttpError(401, "unauthorized", "Send an API key as `Authorization: Bearer KEY`.")
    if not (matches := [key for key in keys if _same(given, key.key.get_secret_value())]):
        raise HttpError(401, "unauthorized", "The API key is wrong.")
    return Caller(None if matches[0].allow is None else frozenset(matches[0].allow))


async def hook_body(request: web.Request, secret: str) -> bytes:
    bearer, signature = _bearer(request), request.headers.get(SIGNATURE)
    if bearer is not None and _same(bearer, secret):
        return await body_of(request)
    if signature is not None:
        body = await body_of(request)
        if _same(signature.lower(), f"sha256={_signed(secret, body)}"):
            return body
        raise HttpError(401, "unauthorized", f"{SIGNATURE} is not this body's signature under the webhook's secret.")
    if bearer is not None:
        raise HttpError(401, "unauthorized", "The webhook's secret is wrong.")
    raise HttpError(
        401, "unauthorized", f"Send the secret as `Authorization: Bearer SECRET`, or sign with {SIGNATURE}."
    )


async def slack_body(request: web.Request, secret: str) -> bytes:
    """Bolt would check this only after it had parsed the body, and would not say what was wrong."""
    sent, signature = (request.headers.get(f"X-Slack-{name}", "") for name in ("Request-Timestamp", "Signature"))
    if not (signature and sent.isascii() and sent.isdigit() and len(sent) < 20):
        raise HttpError(401, "unauthorized", "X-Slack-Signature or X-Slack-Request-Timestamp is missing or malformed.")
    # Slack signs by the real time, whatever the deployment's clock says.
    if abs(time.time() - int(sent)) > _SLACK_TOLERANCE:
        raise HttpError(401, "unauthorized", "The signature is stale: its timestamp is over 5 minutes from now.")
    body = await body_of(request)
    # The SDK's verifier signs decoded text, and fails on a body that is not UTF-8.
    if not _same(signature, f"v0={_signed(secret, f'v0:{sent}:'.encode() + body)}"):
        raise HttpError(401, "unauthorized", "X-Slack-Signature is not this body's signature under signing_secret.")
    return body


def _bearer(request: web.Request) -> str | None:
    scheme, _, token = request.headers.get("Authorization", "").strip().partition(" ")
    return token if scheme.lower() == "bearer" and token else None


def _signed(secret: str, body: bytes) -> str:
    return hmac.new(_bytes(secret), body, sha256).hexdigest()


def _same(given: str, secret: str) -> bool:
    # Digests are of one length, so the time taken does not tell the secret's.
    return hmac.compare_digest(sha256(_bytes(given.strip())).digest(), sha256(_bytes(secret.strip())).digest())


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
