"""MCP over streamable HTTP."""

import asyncio
import json

import pytest
from mcp import types
from starlette.responses import Response, StreamingResponse

from runtime.outside.tools import ToolProfiles
from runtime.ports import Fault
from tests.support.servers.ledger import Ledger
from tests.support.servers.outside import fault_of, forever, sending, settle

AT_ONCE = {"max_attempts": 2, "initial_delay_seconds": 0}


def noting(notes, note="before"):
    async def before():
        notes.append(note)

    return before


def rpc_error(code, status=200):
    body = {"jsonrpc": "2.0", "id": None, "error": {"code": code, "message": "No"}}
    return Response(json.dumps(body), status, media_type="application/json")


async def test_effects_come_from_the_override_then_the_hints_across_pages(open_tools):
    async with Ledger(page_size=2) as ledger:
        for name, effect in [("a", "read"), ("b", "idempotent"), ("c", "write"), ("d", None), ("e.f", "read")]:
            ledger.add(name, str, effect, {"type": "object", "title": name})
        tools = await open_tools(url=ledger.url, effects={"e.f": "write"})
        found = [await tools.describe(f"erp.{name}") for name in ("a", "b", "c", "d", "e.f")]
        assert [tool.effect for tool in found] == ["read", "idempotent", "write", "write", "write"]
        assert found[0].schema == {"type": "object", "title": "a"}


async def test_an_endless_tool_list_is_refused(open_tools):
    async with Ledger(page_size=0) as ledger:
        ledger.add("a", str)
        assert "more than 100 pages" in (await fault_of((await open_tools(url=ledger.url)).describe("erp.a"))).message


async def test_a_new_tool_is_found_and_an_unknown_one_is_named(ledger, open_tools):
    ledger.add("get_invoice", str)
    tools = await open_tools(url=ledger.url)
    fault = await fault_of(tools.describe("erp.get_invoise"))
    assert fault.kind == "rejected" and "get_invoice" in fault.message
    ledger.add("get_order", str)
    assert (await tools.describe("erp.get_order")).effect == "read"
    assert (await fault_of(tools.describe("crm.get_order"))).kind == "rejected"


@pytest.mark.parametrize("json_response", [True, False])
async def test_results_and_the_key(open_tools, json_response):
    picture = types.ImageContent(data="aGk=", mime_type="image/png")
    async with Ledger(json_response=json_response) as ledger:
        ledger.add("data", lambda arguments: {"got": arguments["n"]})
        ledger.add("words", lambda arguments: "Plain")
        ledger.add("mixed", lambda arguments: types.CallToolResult(content=[types.TextContent(text="See"), picture]))
        tools = await open_tools(url=ledger.url)
        data, words, mixed = [await tools.call(f"erp.{n}", {"n": "é"}, sending()) for n in ("data", "words", "mixed")]
    assert (data.value, data.text) == ({"got": "é"}, '{"got": "é"}')
    assert (words.value, words.text) == ({"text": "Plain"}, "Plain")
    assert mixed.text == "See\n[image of type image/png, not shown]"
    assert ledger.calls[0] == ("data", {"n": "é"}, "key-1")


async def test_headers_are_sent_and_secrets_never_come_back(ledger, open_tools):
    secret, seen = "hunter2hunter2", []

    def fail(arguments):
        raise ValueError(f"{secret} may not")

    async def look(scope, receive, send):
        seen.append(dict(scope["headers"])[b"authorization"])
        await Response(status_code=401)(scope, receive, send)

    ledger.add("echo", lambda arguments: {"said": [f"Bearer {secret}"]})
    ledger.add("fail", fail)
    tools = await open_tools(url=ledger.url, headers={"Authorization": secret}, env={"ERP_TOKEN": secret})
    assert secret not in repr(await tools.call("erp.echo", {}, sending()))
    fault = await fault_of(tools.call("erp.fail", {}, sending("write")))
    assert (fault.kind, fault.message, fault.in_doubt) == ("rejected", "[secret] may not", False)
    ledger.intercept = look
    await fault_of(tools.call("erp.echo", {}, sending()))
    assert seen == [secret.encode()]


@pytest.mark.parametrize(
    ("reply", "kind", "in_doubt", "read_attempts", "write_attempts"),
    [
        (Response(status_code=429), "rate_limit", False, 2, 2),
        (Response(status_code=429, headers={"Retry-After": "later"}), "rate_limit", False, 1, 1),
        *[(Response(status_code=status), "server_error", True, 2, 1) for status in (500, 502, 503, 529)],
        (Response(status_code=504), "server_error", True, 1, 1),
        *[(Response(status_code=status), "rejected", False, 1, 1) for status in (400, 401, 403, 404)],
        (Response(status_code=202), "invalid", True, 1, 1),
        (Response(status_code=303, headers={"Location": "/elsewhere"}), "invalid", True, 1, 1),
        (Response("<html>", media_type="text/html"), "invalid", True, 1, 1),
        (Response("{", media_type="application/json"), "invalid", True, 1, 1),
        (Response("data: {\n\n", media_type="text/event-stream"), "invalid", True, 1, 1),
        (Response(": nothing\n\n", media_type="text/event-stream"), "network", True, 1, 1),
        (rpc_error(types.INVALID_PARAMS), "rejected", False, 1, 1),
        (rpc_error(types.METHOD_NOT_FOUND), "rejected", False, 1, 1),
        (rpc_error(types.INTERNAL_ERROR), "server_error", True, 1, 1),
        (rpc_error(types.INTERNAL_ERROR, 400), "rejected", False, 1, 1),
        (rpc_error(types.INVALID_PARAMS, 500), "server_error", True, 2, 1),
    ],
)
async def test_what_is_in_doubt_and_what_is_retried(
    ledger, open_tools, reply, kind, in_doubt, read_attempts, write_attempts
):
    ledger.add("pay", str)
    tools = await open_tools(url=ledger.url, retry=AT_ONCE)
    await tools.describe("erp.pay")
    ledger.answer_calls_with(reply)
    for effect, attempts in (("read", read_attempts), ("write", write_attempts)):
        notes, earlier = [], ledger.intercepted
        fault = await fault_of(tools.call("erp.pay", {}, sending(effect, noting(notes))))
        assert (fault.kind, fault.in_doubt, fault.attempts, notes) == (kind, in_doubt, attempts, ["before"])
        assert ledger.intercepted - earlier == attempts


@pytest.mark.parametrize(("size", "allowed"), [(1000, True), (1001, False)])
@pytest.mark.parametrize("structured", [True, False])
async def test_output_limit_bytes(ledger, open_tools, structured, size, allowed):
    ledger.add("big", lambda arguments: {"a": "é" + "x" * (size - 11)} if structured else "é" + "x" * (size - 2))
    calling = (await open_tools(url=ledger.url, output_limit_bytes=1000)).call("erp.big", {}, sending("write"))
    if allowed:
        assert len((await calling).text.encode()) == size
    else:
        fault = await fault_of(calling)
        assert (fault.kind, fault.limit, fault.allowed, fault.in_doubt) == ("invalid", "output_limit_bytes", 1000, True)


async def test_an_endless_reply_is_cut_off(ledger, open_tools):
    async def endless():
        while True:
            yield b" " * 65536
            await asyncio.sleep(0)

    tools = await open_tools(url=ledger.url, output_limit_bytes=1000)
    ledger.answer_calls_with(StreamingResponse(endless(), media_type="application/json"))
    fault = await fault_of(tools.call("erp.big", {}, sending("write")))
    assert (fault.limit, fault.in_doubt) == ("output_limit_bytes", True)


@pytest.mark.parametrize(
    ("profile", "limit", "allowed"), [({}, "tool_timeout", 30), ({"request_timeout": 20}, "request_timeout", 20)]
)
async def test_a_write_that_hangs_is_in_doubt_and_never_sent_again(ledger, open_tools, clock, profile, limit, allowed):
    ledger.add("pay", forever, "write")
    ledger.add("look", str)
    tools = await open_tools(url=ledger.url, retry=AT_ONCE, **profile)
    paying = asyncio.create_task(tools.call("erp.pay", {}, sending("write", tries=3, retry_on=["timeout"])))
    await ledger.called("pay")
    clock.skip(allowed - 10)
    await settle()
    assert not paying.done()
    clock.skip(10)
    fault = await fault_of(paying)
    assert (fault.kind, fault.limit, fault.allowed, fault.in_doubt) == ("timeout", limit, allowed, True)
    await tools.call("erp.look", {}, sending())
    assert [call.tool for call in ledger.calls] == ["pay", "look"]


async def test_before_waits_for_a_place_and_its_time_is_not_the_calls(ledger, open_tools, clock):
    release, notes = asyncio.Event(), []

    async def slow(arguments):
        await release.wait()
        return "Done"

    async def before():
        notes.append(len(ledger.calls))
        clock.skip(3600)
        await settle()

    ledger.add("slow", slow)
    tools = await open_tools(url=ledger.url)
    reads = [asyncio.create_task(tools.call("erp.slow", {}, sending())) for _ in range(4)]
    await ledger.called("slow", 4)
    reads += [asyncio.create_task(tools.call("erp.slow", {}, sending("write", noting(notes))))]
    await settle()
    assert notes == []
    release.set()
    await asyncio.gather(*reads)
    assert (await tools.call("erp.slow", {}, sending("write", before))).text == "Done"
    assert notes == ["before", 5]


@pytest.mark.parametrize("error", [RuntimeError("fenced"), TimeoutError(), Fault("rate_limit", "mine", status=429)])
async def test_an_error_from_before_comes_back_untouched_with_nothing_sent(ledger, open_tools, error):
    async def before():
        raise error

    ledger.add("pay", str, "write")
    tools = await open_tools(url=ledger.url, concurrency=1, retry=AT_ONCE)
    with pytest.raises(type(error)) as caught:
        await tools.call("erp.pay", {}, sending("write", before))
    assert caught.value is error and ledger.calls == []
    await tools.call("erp.pay", {}, sending("write"))


@pytest.mark.parametrize("json_response", [True, False])
async def test_a_server_that_exits_during_a_call_leaves_doubt_and_is_reconnected(open_tools, json_response):
    ledger = Ledger(json_response=json_response)
    ledger.add("pay", forever, "write")
    ledger.add("look", lambda arguments: "Back")
    async with ledger:
        tools = await open_tools(url=ledger.url)
        paying = asyncio.create_task(tools.call("erp.pay", {}, sending("write")))
        await ledger.called("pay")
    fault = await fault_of(paying)
    assert (fault.kind, fault.in_doubt) == ("network", True)
    async with ledger:
        assert (await tools.call("erp.look", {}, sending())).text == "Back"


async def test_a_server_that_died_idle_is_still_described_and_leaves_no_doubt(open_tools):
    notes = []
    async with Ledger() as ledger:
        ledger.add("pay", str, "write")
        tools = await open_tools(url=ledger.url)
        await tools.describe("erp.pay")
    fault = await fault_of(tools.call("erp.pay", {}, sending("write", noting(notes))))
    assert (fault.kind, fault.in_doubt, notes) == ("network", False, [])
    assert (await tools.describe("erp.pay")).effect == "write"


async def test_a_server_that_never_listed_is_waited_for_once_and_found_when_it_recovers(ledger, open_tools, clock):
    reached = asyncio.Event()

    async def hang(scope, receive, send):
        reached.set()
        await asyncio.Event().wait()

    ledger.add("look", str)
    ledger.intercept = hang
    tools = await open_tools(url=ledger.url)
    describing = asyncio.create_task(tools.describe("erp.look"))
    await reached.wait()
    clock.skip(30)
    assert (await fault_of(describing)).limit == "tool_timeout"
    again = asyncio.create_task(tools.describe("erp.other"))
    await settle()
    assert again.done() and (again.exception().kind, again.exception().in_doubt) == ("timeout", False)

    ledger.intercept = None
    while isinstance((await asyncio.gather(tools.describe("erp.look"), return_exceptions=True))[0], Fault):
        clock.skip(0.1)
        await settle()


async def test_cancelling_a_call_harms_no_other(ledger, open_tools):
    release = asyncio.Event()

    async def slow(arguments):
        await release.wait()
        return "Done"

    ledger.add("slow", slow)
    tools = await open_tools(url=ledger.url)
    opener, dropped, kept = [asyncio.create_task(tools.call("erp.slow", {}, sending("write"))) for _ in range(3)]
    await asyncio.sleep(0)
    opener.cancel()
    await ledger.called("slow", 2)
    dropped.cancel()
    await settle()
    release.set()
    assert (await kept).text == "Done"
    assert opener.cancelled() and dropped.cancelled() and len(ledger.calls) == 2


async def test_a_slow_server_costs_only_the_calls_to_it(ledger, open_outside, clock):
    async with Ledger() as slow, Ledger() as mute:
        ledger.add("look", lambda arguments: "Quick")
        slow.add("look", forever)
        mute.intercept = forever
        urls = {"erp": ledger.url, "slow": slow.url, "mute": mute.url}
        profiles = {name: {"url": url, "allow_insecure_http": True, "concurrency": 1} for name, url in urls.items()}
        tools = await open_outside(ToolProfiles, {"mcp": profiles})
        stuck = [asyncio.create_task(tools.call(f"{name}.look", {}, sending())) for name in ("slow", "mute")]
        await slow.called("look")
        assert (await tools.call("erp.look", {}, sending())).text == "Quick"
        assert not any(task.done() for task in stuck)
        clock.skip(30)
        assert [(await fault_of(task)).limit for task in stuck] == ["tool_timeout"] * 2
        assert (await tools.call("erp.look", {}, sending())).text == "Quick"
