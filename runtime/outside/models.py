"""The deployment's model profiles."""

import hashlib
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

from runtime.clock import Clock
from runtime.config.config import Config
from runtime.outside.attachments import Attachments, may_have_caused, with_notes
from runtime.outside.attempt import Call, Gate, Limit, Route, attempt
from runtime.outside.prices import Pricer, pricer
from runtime.outside.provider import THINKING, Provider, blocks_of
from runtime.outside.retiring import Retiring
from runtime.ports import Fault, Json, Reply, Request

OVERLOADED = ("rate_limit", "server_error")


@dataclass(frozen=True, slots=True)
class _Opened:
    route: Route
    provider: Provider
    options: Json
    pricer: Pricer | None
    attachments: Attachments = field(default_factory=Attachments)

    async def ask(self, request: Request) -> Reply:
        refused, untried = self.attachments.sort(request.messages)
        try:
            reply = await self._ask_without(request, refused)
        except Fault as refusal:
            if not untried or not may_have_caused(refusal) or request.bounds.attempts_left == refusal.attempts:
                raise
            try:
                reply = await self._ask_without(_after(request, refusal), refused | untried)
            except Fault as fault:
                raise replace(fault, attempts=refusal.attempts + fault.attempts) from None
            self.attachments.remember(untried, readable=False)
            return replace(reply, attempts=refusal.attempts + reply.attempts)
        self.attachments.remember(untried, readable=True)
        return reply

    async def _ask_without(self, request: Request, refused: set[int]) -> Reply:
        if not refused:
            return await self._send(request)
        return await _ask_aside(self._send, replace(request, messages=with_notes(request.messages, refused)))

    async def _send(self, request: Request) -> Reply:
        options = {**self.options, **request.options}
        if "max_completion_tokens" in options and (longest := _longest_reply(request.options)):
            # The profile says what its model calls the limit, and the request how long it is.
            options["max_completion_tokens"] = longest
        send = partial(self.provider.ask, request, options)
        reply, attempts = await attempt(self.route, Call(send, bounds=request.bounds))
        dollars = self.pricer(reply.usage) if self.pricer else None
        return replace(reply, usage=replace(reply.usage, dollars=dollars), attempts=attempts)


class ModelProfiles:
    def __init__(self, config: Config, clock: Clock) -> None:
        self._config = config
        self._profiles = config.settings.models
        self._clock = clock
        self._opened: dict[str, _Opened] = {}
        self._gates: dict[tuple[str, int, int], Gate] = {}
        """They outlast a reload, so that it lets no more requests out at once."""
        self._retiring = Retiring()

    async def start(self) -> None:
        """Load the SDKs now, so that the first message does not wait for them."""
        for name in self._profiles:
            # A profile that lacks its key says so to whoever asks it.
            with suppress(Fault):
                self._open(name)

    def adopt(self, config: Config) -> None:
        """Each profile is opened afresh, since its key may come from a variable that it does not name."""
        self._config, self._profiles = config, config.settings.models
        self._retire_all()

    async def close(self) -> None:
        self._retire_all()
        await self._retiring.close()

    def _retire_all(self) -> None:
        while self._opened:
            self._retiring.retire(self._opened.popitem()[1].provider)

    def identity(self, profile: str) -> str:
        found = self._profiles.get(profile)
        return _identity(found.provider, found.model) if found else ""

    async def ask(self, request: Request) -> Reply:
        opened = self._open(request.profile)
        fallback = self._profiles[request.profile].fallback
        try:
            with self._retiring.using(opened.provider):
                return await opened.ask(request)
        except Fault as fault:
            if fallback is None or fault.kind not in OVERLOADED or request.bounds.attempts_left == fault.attempts:
                raise
            return await self._fall_back(_after(request, fault), fallback, fault)

    async def _fall_back(self, request: Request, fallback: str, overload: Fault) -> Reply:
        # Other options are written for one model.
        options = {"max_tokens": longest} if (longest := _longest_reply(request.options)) else {}
        try:
            reply = await _ask_aside(self.ask, replace(request, profile=fallback, options=options))
        except Fault as fault:
            # The overload will pass, so its kind stands even where the fallback's fault is lasting.
            message = f"{overload.message} Its fallback failed too. {fault.message}"
            raise replace(overload, message=message, attempts=overload.attempts + fault.attempts) from None
        return replace(reply, attempts=overload.attempts + reply.attempts)

    def _open(self, name: str) -> _Opened:
        if name in self._opened:
            return self._opened[name]
        if (profile := self._profiles.get(name)) is None:
            raise Fault("rejected", f"There is no model profile {name}.")
        peer, secrets = f"The model profile {name}", self._config.secrets
        # Each SDK takes about a second to import, so only those in use are.
        provider: Provider
        if profile.provider == "openai_compatible":
            from runtime.outside.chat import ChatCompletions

            provider = ChatCompletions(peer, profile, secrets)
        else:
            from runtime.outside.claude import Claude

            provider = Claude(peer, profile, secrets)
        timeout = Limit("model_timeout", self._config.settings.execution.model_timeout)
        capacity = profile.concurrency, profile.queue_limit
        gate = self._gates.setdefault((name, *capacity), Gate(*capacity, self._clock))
        route = Route(peer, self._clock, secrets, timeout, profile.request_timeout, profile.retry, gate)
        self._opened[name] = _Opened(route, provider, profile.options.model_dump(), pricer(profile))
        return self._opened[name]


@cache
def _identity(provider: str, model: str) -> str:
    return hashlib.sha256(f"{provider} {model}".encode()).hexdigest()[:16]


def _longest_reply(options: Mapping[str, Any]) -> int | None:
    return options.get("max_completion_tokens") or options.get("max_tokens")


def _after(request: Request, fault: Fault) -> Request:
    left = request.bounds.attempts_left
    return (
        request
        if left is None
        else replace(request, bounds=replace(request.bounds, attempts_left=left - fault.attempts))
    )


async def _ask_aside(ask: Callable[[Request], Awaitable[Reply]], request: Request) -> Reply:
    """Thinking is bound to one model and one transcript. Where either differs, none is sent and none comes back."""
    messages = [message | {"content": _without_thinking(blocks_of(message))} for message in request.messages]
    reply = await ask(replace(request, messages=messages))
    return replace(reply, content=_without_thinking(reply.content))


def _without_thinking(blocks: list[Json]) -> list[Json]:
    return [block for block in blocks if block["type"] not in THINKING]
