"""What only PostgreSQL has: a connection over the network, a clock that all processes share, and notifications."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, text

from runtime.clock import Clock

_CHANNEL = "handrail"
_CONNECT_TIMEOUT, _STATEMENT_TIMEOUT = 10.0, 60.0
_PING_EVERY, _RECONNECT_AFTER = 10.0, 1.0
_LONGEST_PAYLOAD = 1900
"""Characters. PostgreSQL takes 8,000 bytes."""

_SETTLE = text(
    "SELECT CAST(extract(epoch FROM clock_timestamp()) AS float8),"
    " set_config('idle_in_transaction_session_timeout', :stall, true)"
)
_NOTIFY = text(f"SELECT pg_notify('{_CHANNEL}', unnest(CAST(:payloads AS text[])))")


async def connect(url: str) -> Any:
    """asyncpg reads the URL itself, so `sslmode`, several hosts and the PG* variables work. Raises OSError."""
    import asyncpg

    try:
        return await asyncpg.connect(
            "postgresql://" + url.partition("://")[2],
            timeout=_CONNECT_TIMEOUT,
            command_timeout=_STATEMENT_TIMEOUT,
            server_settings={"application_name": "handrail"},
        )
    except (asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError) as error:
        raise ConnectionError(str(error)) from None
    except (ValueError, OverflowError):
        # The error would quote a part of the URL, which may be the password.
        raise ConnectionError("its URL cannot be read. In a password, write / as %2F and # as %23.") from None


def settle(connection: Connection, clock: Clock, stall: float) -> None:
    """Set the clock by the server's, and have the server end this transaction if the process freezes inside it."""
    asked = clock.now()
    clock.follow(connection.execute(_SETTLE, {"stall": str(int(stall * 1000))}).one()[0], asked)


def notify(connection: Connection, sender: str, signals: Iterable[tuple[str, str]]) -> None:
    """They are sent with the commit, or not at all."""
    payloads = [f"{sender} {topic} {subject}" for topic, subject in signals]
    if payloads := [payload for payload in payloads if len(payload) <= _LONGEST_PAYLOAD]:
        connection.execute(_NOTIFY, {"payloads": payloads})


async def listen(url: str, own: str, hear: Callable[[str, str], None]) -> None:
    """Pass on what other senders notify, until cancelled. What is missed between connections is found by polling."""

    def heard(_: object, __: int, ___: str, payload: str) -> None:
        sender, _, signal = payload.partition(" ")
        if sender != own:
            topic, _, subject = signal.partition(" ")
            hear(topic, subject)

    import asyncpg

    while True:
        with suppress(OSError, asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError):
            await _listen_until_lost(await connect(url), heard)
        await asyncio.sleep(_RECONNECT_AFTER)


async def _listen_until_lost(connection: Any, heard: Callable[..., None]) -> None:
    lost = asyncio.Event()
    try:
        connection.add_termination_listener(lambda _: lost.set())
        await connection.add_listener(_CHANNEL, heard)
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(lost.wait(), _PING_EVERY)
            # A server that has vanished closes nothing.
            await connection.execute("SELECT 1", timeout=_PING_EVERY)
    finally:
        connection.terminate()
