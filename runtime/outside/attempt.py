"""The one way out: every model, MCP and HTTP call gets its admission, timeout and retries here."""

import asyncio
import random
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Generic, NamedTuple, TypeVar

from runtime.clock import Clock
from runtime.config.secrets import Secrets
from runtime.config.settings import ProfileRetry
from runtime.ports import Bounds, Effect, Fault, FaultKind

T = TypeVar("T")
Value = TypeVar("Value")

RETRIED_STATUSES = frozenset({429, 500, 502, 503, 529})
LONGEST_MESSAGE = 4000
FIRST_STEP_BACK, LONGEST_STEP_BACK = 0.02, 1.0


class Limit(NamedTuple):
    name: str
    seconds: float


class Deadline(NamedTuple):
    at: float
    limit: Limit


class Gate:
    """A profile's capacity. Those in its queue get in by order of arrival; the rest step back and try again."""

    def __init__(self, concurrency: int, queue_limit: int, clock: Clock) -> None:
        self._places = asyncio.Semaphore(concurrency)
        self._queue_limit = queue_limit
        self._queued = 0
        self._clock = clock

    async def enter(self) -> None:
        pause = FIRST_STEP_BACK
        while self._places.locked() and self._queued >= self._queue_limit:
            await self._clock.sleep(random.uniform(pause / 2, pause))
            pause = min(pause * 2, LONGEST_STEP_BACK)
        self._queued += 1
        try:
            await self._places.acquire()
        finally:
            self._queued -= 1

    def leave(self) -> None:
        self._places.release()


@dataclass(frozen=True, slots=True)
class Route:
    """Who is called, and the bounds that all calls to them share."""

    peer: str
    """As it opens a sentence, such as "The MCP server erp"."""
    clock: Clock
    secrets: Secrets
    timeout: Limit
    """The deployment's. It covers a request and the profile's retries of it."""
    request_timeout: float | None = None
    retry: ProfileRetry = field(default_factory=ProfileRetry)
    gate: Gate | None = None


@dataclass(frozen=True, slots=True)
class Call(Generic[T]):
    """Both `connect` and `send` fail by raising Fault."""

    send: Callable[[], Awaitable[T]]
    connect: Callable[[], Awaitable[object]] | None = None
    """Whatever comes first and cannot have the call's effect."""
    may_have_left: Callable[[], bool] = lambda: True
    """Asked when `send` runs out of time."""
    effect: Effect = "read"
    bounds: Bounds = field(default_factory=Bounds)
    before: Callable[[], Awaitable[None]] | None = None


async def attempt(route: Route, call: Call[T]) -> tuple[T, int]:
    """Gives the call's value and the number of attempts made. Raises Fault, or whatever `call.before` raises."""
    return await _Attempts(route, call).make()


def status_fault(peer: str, status: int, detail: str, retry_after: str | None) -> Fault:
    """For a completed HTTP reply that is no success. Only a 4xx says that nothing was done."""
    refused = 400 <= status < 500
    kind: FaultKind = (
        "rate_limit" if status == 429 else "rejected" if refused else "server_error" if status >= 500 else "invalid"
    )
    message = f"{peer} answered {status}: {detail.strip()}" if detail.strip() else f"{peer} answered {status}."
    return Fault(kind, message, in_doubt=not refused, status=status, retry_after=retry_after)


class _Attempts(Generic[T]):
    def __init__(self, route: Route, call: Call[T]) -> None:
        self._route, self._call, self._clock = route, call, route.clock
        self._before = call.before
        self._made = 0
        self._tries = 1
        self._profile_retries = 0
        self._in_doubt = False
        self._overall: Deadline | None = None
        """Set by a try's first request, and kept through the profile's retries."""

    async def make(self) -> tuple[T, int]:
        if not self._attempts_remain():
            raise Fault("rejected", f"{self._route.peer} was not called: no attempts are left.", attempts=0)
        while isinstance(outcome := await self._once(), Fault):
            # A later refusal says nothing about an earlier request that was never answered.
            self._in_doubt |= outcome.in_doubt
            if (delay := self._next_delay(outcome)) is None:
                # Scrubbed before it is cut, so that no part of a secret is left.
                message = self._route.secrets.scrub(outcome.message)
                if len(message) > LONGEST_MESSAGE:
                    message = message[:LONGEST_MESSAGE] + "…"
                raise replace(outcome, message=message, in_doubt=self._in_doubt, attempts=self._made)
            await self._clock.sleep(delay)
        return outcome[0], self._made

    async def _once(self) -> tuple[T] | Fault:
        """A fault is returned, not raised, so that one raised by `before` is never taken for the peer's."""
        gate = self._route.gate
        if gate and isinstance(entered := await self._within(self._overall, gate.enter, lambda: False), Fault):
            return entered
        try:
            self._made += 1
            if self._call.connect:
                connected = await self._within(self._deadline(), self._call.connect, lambda: False)
                if isinstance(connected, Fault):
                    return replace(connected, in_doubt=False)
            if self._before:
                before, self._before = self._before, None
                await before()
            self._overall = self._overall or self._from_now(self._route.timeout)
            return await self._within(self._deadline(), self._call.send, self._call.may_have_left)
        finally:
            if gate:
                gate.leave()

    async def _within(
        self, deadline: Deadline | None, work: Callable[[], Awaitable[Value]], may_have_left: Callable[[], bool]
    ) -> tuple[Value] | Fault:
        if deadline and deadline.at <= self._clock.now():
            return self._timed_out(deadline.limit, in_doubt=False)
        try:
            async with self._clock.timeout_at(deadline.at if deadline else None):
                return (await work(),)
        except Fault as fault:
            return fault
        except TimeoutError:
            if deadline is None:
                raise
            return self._timed_out(deadline.limit, in_doubt=may_have_left())

    def _timed_out(self, limit: Limit, in_doubt: bool) -> Fault:
        message = f"{self._route.peer} did not answer within {limit.seconds:g} s ({limit.name})."
        return Fault("timeout", message, in_doubt=in_doubt, limit=limit.name, allowed=limit.seconds)

    def _from_now(self, limit: Limit) -> Deadline:
        return Deadline(self._clock.now() + limit.seconds, limit)

    def _deadline(self) -> Deadline:
        """The earliest. The deployment's is reckoned first, so that it is the one named in a tie."""
        earliest, now = self._overall or self._from_now(self._route.timeout), self._clock.now()
        for name, seconds in (("timeout", self._call.bounds.timeout), ("request_timeout", self._route.request_timeout)):
            if seconds is not None and now + seconds < earliest.at:
                earliest = Deadline(now + seconds, Limit(name, seconds))
        return earliest

    def _attempts_remain(self) -> bool:
        left = self._call.bounds.attempts_left
        return left is None or self._made < left

    def _next_delay(self, fault: Fault) -> float | None:
        """How long to wait before the next attempt, or None if there is to be none."""
        if fault.kind == "rejected" or not self._attempts_remain():
            return None
        if self._call.effect == "write" and fault.kind != "rate_limit":
            return None
        least = 0.0 if fault.retry_after is None else _seconds_until(fault.retry_after, self._clock.now())
        delay = self._profile_delay(fault, least)
        return self._step_delay(fault, least) if delay is None else delay

    def _profile_delay(self, fault: Fault, least: float | None) -> float | None:
        retry = self._route.retry
        if fault.status not in RETRIED_STATUSES or self._profile_retries + 1 >= retry.max_attempts:
            return None
        if least is None or least > retry.max_delay_seconds:
            return None
        delay = max(least, self._jitter(self._profile_retries))
        if self._overall and self._clock.now() + delay >= self._overall.at:
            return None
        self._profile_retries += 1
        return delay

    def _step_delay(self, fault: Fault, least: float | None) -> float | None:
        bounds, least = self._call.bounds, least or 0.0
        if fault.kind not in bounds.retry_on or self._tries >= bounds.tries or least > self._route.timeout.seconds:
            return None
        delay = max(least, self._jitter(self._tries - 1))
        # A step's try is a new call. With the old clock, `on: [timeout]` could never apply to the deployment's timeout.
        self._tries, self._profile_retries, self._overall = self._tries + 1, 0, None
        return delay

    def _jitter(self, earlier_retries: int) -> float:
        retry = self._route.retry
        return random.uniform(0, min(retry.max_delay_seconds, retry.initial_delay_seconds * 2**earlier_retries))


def _seconds_until(retry_after: str, now: float) -> float | None:
    """None if the header is neither a number of seconds nor a date."""
    if re.fullmatch(r"\d+(\.\d+)?", retry_after.strip(), re.ASCII):
        return float(retry_after)
    try:
        date = parsedate_to_datetime(retry_after)
    except (ValueError, OverflowError):
        return None
    return max(0.0, date.replace(tzinfo=date.tzinfo or UTC).timestamp() - now)
