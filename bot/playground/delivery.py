"""Gets events and interactions to the bot, over Socket Mode or signed HTTP."""

import asyncio
import json
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from urllib.parse import urlencode

import aiohttp
from aiohttp import web
from slack_sdk.signature import SignatureVerifier

from bot.playground.changes import Changes
from bot.playground.refusal import Json
from bot.playground.workspace import APP
from runtime.clock import Clock

ACK_WINDOW = 3
RETRY_DELAYS = (0, 60, 300)
MAX_CONNECTIONS = 10

Ack = asyncio.Future[Json | None]
"""The ack's payload, or None once the connection is lost."""


@dataclass(eq=False)
class _Connection:
    socket: web.WebSocketResponse
    waiting: dict[str, Ack] = field(default_factory=dict)


class Delivery:
    def __init__(self, clock: Clock, changes: Changes) -> None:
        self._clock = clock
        self._changes = changes
        self._connections: list[_Connection] = []
        self._tickets: set[str] = set()
        self._turn = count()
        self._reachable = asyncio.Event()
        self._endpoint: tuple[str, SignatureVerifier] | None = None
        self._session: aiohttp.ClientSession | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self.unacked: dict[str, Json] = {}
        """Events that the bot has not acknowledged, by event id."""

    @property
    def connections(self) -> int:
        return len(self._connections)

    @property
    def reachable(self) -> bool:
        return self._reachable.is_set()

    def _recount(self) -> None:
        if self._connections or self._endpoint:
            self._reachable.set()
        else:
            self._reachable.clear()
        self._changes.notify()

    def use_http(self, url: str, signing_secret: str) -> None:
        self._endpoint = url, SignatureVerifier(signing_secret)
        self._recount()

    def ticket(self) -> str:
        ticket = secrets.token_urlsafe()
        self._tickets.add(ticket)
        return ticket

    async def accept(self, request: web.Request) -> web.WebSocketResponse:
        if request.query.get("ticket") not in self._tickets:
            raise web.HTTPUnauthorized
        socket = web.WebSocketResponse(timeout=1, compress=False)
        await socket.prepare(request)
        if self.connections >= MAX_CONNECTIONS:
            await socket.send_json({"type": "disconnect", "reason": "too_many_websockets"})
            await socket.close()
            return socket
        connection = _Connection(socket)
        self._connections.append(connection)
        try:
            hello = {"type": "hello", "num_connections": self.connections, "connection_info": {"app_id": APP}}
            await socket.send_json(hello)
            self._recount()
            async for frame in socket:
                with suppress(ValueError, TypeError, KeyError, asyncio.InvalidStateError):
                    ack = json.loads(frame.data)
                    connection.waiting.pop(ack["envelope_id"]).set_result(ack.get("payload") or {})
        finally:
            self._drop(connection)
        return socket

    def _drop(self, connection: _Connection) -> None:
        if connection in self._connections:
            self._connections.remove(connection)
            self._recount()
        for ack in connection.waiting.values():
            if not ack.done():
                ack.set_result(None)

    async def disconnect(self) -> None:
        connections = list(self._connections)
        for connection in connections:
            self._drop(connection)
        await asyncio.gather(*(connection.socket.close() for connection in connections))

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.disconnect()
        if self._session:
            await self._session.close()

    async def interact(self, payload: Json) -> Json | None:
        """The ack's payload, or None without an ack in time. Slack sends an interaction once only."""
        return await self._attempt("interactive", payload, 0)

    def raise_event(self, payload: Json, attempt: int = 0) -> asyncio.Event:
        """The result is set once the event is acked, or all that is left is to wait for a later retry."""
        settled = asyncio.Event()
        self.unacked[payload["event_id"]] = payload
        task = asyncio.create_task(self._deliver(payload, attempt, settled))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: settled.set())
        return settled

    async def _deliver(self, payload: Json, first: int, settled: asyncio.Event) -> None:
        for attempt, delay in list(enumerate((0, *RETRY_DELAYS)))[first:]:
            if delay:
                settled.set()
                await self._clock.sleep(delay)
            while attempt and not self.reachable:
                settled.set()
                await self._reachable.wait()
            if await self._attempt("events_api", payload, attempt) is not None:
                self.unacked.pop(payload["event_id"], None)
                self._changes.notify()
                return

    async def _attempt(self, kind: str, payload: Json, attempt: int) -> Json | None:
        with suppress(TimeoutError, ConnectionError, aiohttp.ClientError):
            async with self._clock.timeout_at(self._clock.now() + ACK_WINDOW):
                if self._endpoint:
                    return await self._post(*self._endpoint, kind, payload, attempt)
                if self._connections:
                    return await self._send(kind, payload, attempt)
        return None

    async def _send(self, kind: str, payload: Json, attempt: int) -> Json | None:
        connection = self._connections[next(self._turn) % self.connections]
        id = secrets.token_hex(16)
        envelope = {
            "type": kind,
            "envelope_id": id,
            "payload": payload,
            "accepts_response_payload": payload["type"] == "view_submission",
        }
        if kind == "events_api":
            envelope |= {"retry_attempt": attempt, "retry_reason": "timeout" if attempt else ""}
        connection.waiting[id] = ack = Ack()
        try:
            await connection.socket.send_json(envelope)
            return await ack
        finally:
            connection.waiting.pop(id, None)

    async def _post(self, url: str, signer: SignatureVerifier, kind: str, payload: Json, attempt: int) -> Json | None:
        body, content_type = json.dumps(payload), "application/json"
        if kind == "interactive":
            body, content_type = urlencode({"payload": body}), "application/x-www-form-urlencoded"
        # The receiver checks freshness against the real time, however far the playground's clock has moved.
        stamp = str(int(signer.clock.now()))
        headers = {
            "Content-Type": content_type,
            "X-Slack-Request-Timestamp": stamp,
            "X-Slack-Signature": signer.generate_signature(timestamp=stamp, body=body) or "",
        }
        if attempt:
            headers |= {"X-Slack-Retry-Num": str(attempt), "X-Slack-Retry-Reason": "http_timeout"}
        self._session = self._session or aiohttp.ClientSession()
        async with self._session.post(url, data=body, headers=headers, allow_redirects=False) as response:
            if not 200 <= response.status < 300:
                return None
            return (await response.json() or {}) if response.content_type == "application/json" else {}
