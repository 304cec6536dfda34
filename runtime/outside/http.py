"""HTTP steps."""

import json
from dataclasses import replace
from typing import Any

import aiohttp
from pydantic_core import from_json
from yarl import URL

from runtime.clock import Clock
from runtime.config.config import Config
from runtime.config.http import reveal
from runtime.config.settings import MIB
from runtime.outside.attempt import Call, Limit, Route, attempt, status_fault
from runtime.ports import Fault, Json, Result, Sending

MOST_BYTES = MIB
MOST_REDIRECTS = 5
REDIRECTS = (301, 302, 303, 307, 308)


class HttpSteps:
    def __init__(self, config: Config, clock: Clock) -> None:
        self._secrets = config.secrets
        self._route = Route("", clock, config.secrets, Limit("tool_timeout", config.settings.execution.tool_timeout))
        trace = aiohttp.TraceConfig()
        trace.on_connection_create_end.append(_note_connection)
        trace.on_connection_reuseconn.append(_note_connection)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=None),
            trace_configs=[trace],
        )

    async def close(self) -> None:
        await self._session.close()

    async def call(self, filled: Json, sending: Sending) -> Result:
        try:
            step = _Step(self._session, reveal(filled, self._secrets), sending)
        except (LookupError, ValueError) as error:
            raise Fault("rejected", self._secrets.scrub(f"The request cannot be made: {error}")) from None
        call = Call(step.send, None, lambda: step.connected, sending.effect, sending.bounds, sending.before)
        (value, is_json), attempts = await attempt(replace(self._route, peer=step.peer), call)
        value = self._secrets.scrub(value)
        if is_json:
            return Result(value, json.dumps(value, ensure_ascii=False), attempts)
        return Result({"text": value}, value, attempts)


class _Step:
    def __init__(self, session: aiohttp.ClientSession, request: Json, sending: Sending) -> None:
        self._session = session
        self._method = request["method"]
        # Already encoded. Doing it again would turn a filled-in %2E%2E into a step up the path.
        self._url = URL(request["url"], encoded=True).extend_query(_query(request.get("query", {})))
        if self._url.scheme not in ("http", "https") or not self._url.host:
            raise ValueError("its url must start with https://HOST")
        self._headers = dict(request.get("headers", {}))
        if not all(value.isprintable() for value in self._headers.values()):
            raise ValueError("a header must be one line of text")
        given = {name.lower() for name in self._headers}
        if sending.effect != "read" and "idempotency-key" not in given:
            self._headers["Idempotency-Key"] = sending.key
        self._body: bytes | None = None
        if "json" in request:
            self._body = json.dumps(request["json"], allow_nan=False).encode()
        elif "body" in request:
            self._body = request["body"].encode()
        if self._body is not None and "content-type" not in given:
            self._headers["Content-Type"] = "application/json" if "json" in request else "text/plain; charset=utf-8"
        self._follows = sending.effect == "read" and self._method in ("GET", "HEAD")
        self.peer = f"The server {self._url.host}"
        self.connected = False
        """Until this is true, nothing of the current attempt has left."""

    async def send(self) -> tuple[Any, bool]:
        self.connected, url = False, self._url
        try:
            for _ in range(MOST_REDIRECTS + 1):
                async with self._session.request(
                    self._method,
                    url,
                    headers=self._headers,
                    data=self._body,
                    allow_redirects=False,
                    middlewares=(self._never_again,),
                    trace_request_ctx=self,
                ) as response:
                    if not (self._follows and response.status in REDIRECTS and "Location" in response.headers):
                        return await self._read(response)
                    url = self._redirected(url, response.headers["Location"])
        except aiohttp.ClientError as error:
            raise self._broken(error) from None
        except ValueError:
            # The error itself could quote part of a secret.
            if not self.connected:
                raise Fault(
                    "rejected", f"{self.peer} was not called: the url and headers make no valid request."
                ) from None
            raise Fault("invalid", f"{self.peer} sent a reply that could not be read.", in_doubt=True) from None
        raise Fault("rejected", f"{self.peer} redirected more than {MOST_REDIRECTS} times.")

    async def _never_again(
        self, request: aiohttp.ClientRequest, handler: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        """aiohttp sends a PUT or DELETE again when the connection drops, unless the error is not one of its own."""
        try:
            return await handler(request)
        except aiohttp.ClientError as error:
            raise self._broken(error) from None

    def _broken(self, error: aiohttp.ClientError) -> Fault:
        if self.connected:
            return Fault("network", f"{self.peer} gave no whole answer ({type(error).__name__}).", in_doubt=True)
        reason = error.strerror if isinstance(error, OSError) else None
        return Fault("network", f"{self.peer} could not be reached: {reason or type(error).__name__}")

    def _redirected(self, url: URL, location: str) -> URL:
        target = url.join(URL(location))
        upgraded = target.scheme == "https" and url.is_default_port() and target.is_default_port()
        if target.host == url.host and (upgraded or (target.scheme, target.port) == (url.scheme, url.port)):
            return target
        raise Fault("rejected", f"{self.peer} redirected to another host, which Handrail does not follow.")

    async def _read(self, response: aiohttp.ClientResponse) -> tuple[Any, bool]:
        body = bytearray()
        while len(body) <= MOST_BYTES and (chunk := await response.content.readany()):
            body += chunk
        try:
            text = body.decode(response.charset or "utf-8", errors="replace")
        except LookupError:
            text = body.decode(errors="replace")
        if not 200 <= response.status < 300:
            raise status_fault(self.peer, response.status, text, response.headers.get("Retry-After"))
        if len(body) > MOST_BYTES:
            message = f"{self.peer} sent a reply of more than {MOST_BYTES:,} bytes."
            raise Fault("invalid", message, in_doubt=True)
        if text.strip() and (response.content_type == "application/json" or response.content_type.endswith("+json")):
            return from_json(text.removeprefix("\ufeff"), allow_inf_nan=False), True
        return text, False


async def _note_connection(_: aiohttp.ClientSession, context: Any, __: object) -> None:
    context.trace_request_ctx.connected = True


def _query(query: Json) -> list[tuple[str, str]]:
    """A list repeats its name, null is left out, and whatever is not text is written as JSON."""
    return [
        (name, value if isinstance(value, str) else json.dumps(value))
        for name, given in query.items()
        for value in (given if isinstance(given, list) else [given])
        if value is not None
    ]
