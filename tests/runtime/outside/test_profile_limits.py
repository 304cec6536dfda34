"""Each limit of a model profile and of an MCP server, at the limit and one past it."""

import asyncio
from functools import reduce
from types import SimpleNamespace

import pytest
from pydantic import ValidationError
from starlette.responses import Response

from bot.playground.model import Answer
from runtime.clock import Clock
from runtime.config.settings import MIB, McpProfile, ModelProfile
from runtime.outside.tools import ToolProfiles
from tests.support.servers.outside import fault_of, sending, settle
from tests.support.servers.outside import request as plain_request

SHARED_RANGES = [
    ("concurrency", 1, 0),
    ("concurrency", 1024, 1025),
    ("queue_limit", 0, -1),
    ("queue_limit", 10_000, 10_001),
    ("request_timeout", 3600, 3601),
    ("retry.max_attempts", 1, 0),
    ("retry.max_attempts", 8, 9),
    ("retry.initial_delay_seconds", 0, -1),
    ("retry.initial_delay_seconds", 60, 61),
    ("retry.max_delay_seconds", 0.25, 0.24),
    ("retry.max_delay_seconds", 300, 301),
]


@pytest.mark.parametrize(
    ("kind", "key", "last", "past"),
    [
        *[(kind, *row) for kind in (ModelProfile, McpProfile) for row in SHARED_RANGES],
        (ModelProfile, "options.max_tokens", 1, 0),
        (McpProfile, "output_limit_bytes", 64 * MIB, 64 * MIB + 1),
    ],
)
def test_a_value_past_its_range_is_refused_by_name(kind, key, last, past):
    path = tuple(key.split("."))

    def profile(value):
        given = {"model": "m"} if kind is ModelProfile else {"command": "c"}
        if path[0] == "retry":
            return kind(**given, retry={"max_delay_seconds": 300, path[1]: value})
        return kind(**given, **reduce(lambda inner, name: {name: inner}, reversed(path), value))

    assert reduce(getattr, path, profile(last)) == last
    with pytest.raises(ValidationError) as caught:
        profile(past)
    [error] = caught.value.errors()
    assert error["loc"] + getattr(error.get("ctx", {}).get("error"), "where", ()) == path


class WatchedClock(Clock):
    def __init__(self):
        super().__init__()
        self.sleepers = set()

    async def sleep(self, seconds):
        self.sleepers.add(asyncio.current_task())
        await super().sleep(seconds)


@pytest.fixture
def clock():
    return WatchedClock()


@pytest.fixture(params=["model", "mcp"])
async def peer(request, model, ledger, open_models, open_outside, clock):
    """A model or an MCP server with default limits, which holds its answers until `release` is set."""
    peer = SimpleNamespace(release=asyncio.Event())
    # The deployment's timeouts are raised, so that the profile's own is the smallest.
    execution = {"model_timeout": 3600, "tool_timeout": 3600}

    async def held(*_):
        await peer.release.wait()
        return "Done."

    async def open_model(clock=clock, **profile):
        models = await open_models(execution, clock=clock, **profile)
        return lambda: models.ask(plain_request())

    async def open_server(clock=clock, **profile):
        settings = {"mcp": {"erp": {"url": ledger.url, "allow_insecure_http": True, **profile}}, "execution": execution}
        tools = await open_outside(ToolProfiles, settings, clock=clock)
        await tools.describe("erp.look")
        return lambda: tools.call("erp.look", {}, sending())

    if request.param == "model":
        model.respond = held
        peer.open, peer.reached, peer.count, peer.timeout = open_model, model.asked, lambda: len(model.requests), 60
        peer.refuse = lambda wait: setattr(model, "respond", lambda seen: Answer(status=429, retry_after=wait))
    else:
        ledger.add("look", held)
        peer.open, peer.reached, peer.timeout = open_server, lambda n: ledger.called("look", n), 30
        peer.count = lambda: len(ledger.calls) + ledger.intercepted
        peer.refuse = lambda wait: ledger.answer_calls_with(Response(None, 429, {"Retry-After": str(wait)}))
    return peer


async def test_concurrency_and_queue_limit(peer, clock):
    call = await peer.open()
    calls = [asyncio.create_task(call()) for _ in range(4 + 16 + 1)]
    await peer.reached(4)
    await settle()
    assert (peer.count(), clock.sleepers) == (4, {calls[-1]})
    peer.release.set()
    assert {outcome.attempts for outcome in await asyncio.gather(*calls)} == {1}


async def test_request_timeout(peer, clock):
    call = await peer.open()
    late = asyncio.create_task(call())
    await peer.reached(1)
    clock.skip(10)
    in_time = asyncio.create_task(call())
    await peer.reached(2)
    clock.skip(peer.timeout - 10)
    fault = await fault_of(late)
    assert (fault.kind, fault.limit, fault.allowed) == ("timeout", "request_timeout", peer.timeout)
    peer.release.set()
    assert (await in_time).attempts == 1


@pytest.mark.parametrize(
    ("retry", "wait", "attempts"), [({}, 0, 1), ({"max_attempts": 8}, 5, 8), ({"max_attempts": 8}, 6, 1)]
)
async def test_retry(peer, eager_clock, retry, wait, attempts):
    call = await peer.open(eager_clock, retry=retry)
    peer.refuse(wait)
    fault = await fault_of(call())
    assert (fault.kind, fault.attempts, peer.count()) == ("rate_limit", attempts, attempts)
    assert eager_clock.slept == [wait] * (attempts - 1)


@pytest.mark.parametrize("provider", ["anthropic", "openai_compatible"])
@pytest.mark.parametrize(("tokens", "stop_reason"), [(4096, "end_turn"), (4097, "max_tokens")])
async def test_max_tokens(model, open_models, provider, tokens, stop_reason):
    def respond(seen):
        room = seen.body["max_tokens"]
        return Answer("Long", output_tokens=min(tokens, room), stop_reason="max_tokens" if tokens > room else None)

    model.respond = respond
    reply = await (await open_models(provider=provider)).ask(plain_request())
    assert (reply.stop_reason, reply.max_tokens, reply.usage.output_tokens) == (stop_reason, 4096, 4096)


async def test_output_limit_bytes(ledger, open_tools):
    ledger.add("big", lambda arguments: "x" * arguments["size"])
    tools = await open_tools(url=ledger.url)
    assert len((await tools.call("erp.big", {"size": MIB}, sending())).text) == MIB
    fault = await fault_of(tools.call("erp.big", {"size": MIB + 1}, sending()))
    assert (fault.limit, fault.allowed) == ("output_limit_bytes", MIB)
