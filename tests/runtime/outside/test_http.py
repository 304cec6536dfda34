"""HTTP steps."""

import asyncio
import gzip

import pytest
from aiohttp import web

from runtime.config.http import HttpRequest
from runtime.outside.http import MOST_BYTES
from runtime.outside.tools import ToolProfiles
from tests.support.servers.outside import fault_of, forever, sending, settle
from tests.support.servers.web import Site

SECRET = "hunter2/hunter2"
RETRYING = {"tries": 2, "retry_on": ["rate_limit", "server_error", "timeout", "network"]}


@pytest.fixture
async def site():
    async with Site() as server:
        yield server


@pytest.fixture
async def send(site, open_outside, eager_clock):
    tools = await open_outside(ToolProfiles, {}, {"AUDIT_TOKEN": SECRET}, eager_clock)

    def send_(method="GET", path="/", data=None, bounds=None, before=None, **step):
        written = HttpRequest.model_validate(
            {"method": method, "url": site.url + path, "allow_insecure_http": True} | step
        )
        return tools.http(written.fill(data or {}), sending(written.strength, before, **bounds or {}))

    return send_


def replying(**response):
    return lambda request: web.Response(**response)


def drop(request):
    request.transport.abort()
    return web.Response()


async def cut(request):
    response = web.StreamResponse(headers={"Content-Length": "100"})
    await response.prepare(request)
    await response.write(b"half")
    request.transport.close()
    return response


async def test_data_stays_data_in_the_path_query_and_body(site, send):
    data = {"up": "..", "id": "a/b?c#d", "text": "$AUDIT_TOKEN"}
    query = {"q": "{{ id }}&x=1", "tag": ["a", 2], "none": None}
    result = await send("POST", "/{{ up }}/{{ id }}", data, query=query, json={"note": "{{ text }}"})
    got = site.requests[0]
    assert got.raw_path.startswith("/%2E%2E/a%2Fb%3Fc%23d?")
    assert list(got.query.items()) == [("q", "a/b?c#d&x=1"), ("tag", "a"), ("tag", "2")]
    assert (got.content_type, site.bodies) == ("application/json", [b'{"note": "$AUDIT_TOKEN"}'])
    assert (result.value, result.text) == ({"ok": True}, '{"ok": true}')


@pytest.mark.parametrize(
    ("body", "content_type", "value"),
    [
        (b"[1]", "application/problem+json", [1]),
        (b"[1]", "text/plain", {"text": "[1]"}),
        (b"", "application/json", {"text": ""}),
        (b"\xe9", "text/plain; charset=latin-1", {"text": "é"}),
        ("é".encode(), "text/plain; charset=unheard-of", {"text": "é"}),
    ],
)
async def test_a_result_is_the_json_or_else_the_text(site, send, body, content_type, value):
    site.answer = replying(body=body, headers={"Content-Type": content_type})
    assert (await send()).value == value


@pytest.mark.parametrize(
    ("step", "keys"),
    [
        ({"method": "GET"}, []),
        ({"method": "POST"}, ["key-1"]),
        ({"method": "PUT", "effect": "idempotent"}, ["key-1"]),
        ({"method": "POST", "headers": {"idempotency-key": "mine"}}, ["mine"]),
    ],
)
async def test_every_attempt_of_a_write_has_the_same_key(site, send, step, keys):
    site.answer = replying(status=429)
    await fault_of(send(bounds=RETRYING, **step))
    assert [got.headers.getall("Idempotency-Key", []) for got in site.requests] == [keys, keys]


@pytest.mark.parametrize(
    ("answer", "kind", "in_doubt", "repeatable", "write"),
    [
        (replying(status=429), "rate_limit", False, 2, 2),
        (replying(status=429, headers={"Retry-After": "3600"}), "rate_limit", False, 1, 1),
        *[(replying(status=status), "server_error", True, 2, 1) for status in (500, 502, 503, 504)],
        *[(replying(status=status), "rejected", False, 1, 1) for status in (400, 401, 404, 409)],
        (drop, "network", True, 2, 1),
        (cut, "network", True, 2, 1),
        (replying(text="{", content_type="application/json"), "invalid", True, 1, 1),
    ],
)
async def test_what_is_in_doubt_and_what_is_retried(site, send, answer, kind, in_doubt, repeatable, write):
    healthy = site.answer
    for effect, attempts in (("read", repeatable), ("idempotent", repeatable), ("write", write)):
        # This leaves a connection to reuse, which is when aiohttp would repeat a PUT unasked.
        site.answer = healthy
        await send()
        site.answer, site.requests = answer, []
        fault = await fault_of(send("PUT", effect=effect, bounds=RETRYING))
        assert (fault.kind, fault.in_doubt, fault.attempts, len(site.requests)) == (kind, in_doubt, attempts, attempts)


@pytest.mark.parametrize(("timeout", "limit", "allowed"), [(None, "tool_timeout", 30), (20, "timeout", 20)])
async def test_a_write_that_hangs_is_in_doubt_and_never_sent_again(site, send, eager_clock, timeout, limit, allowed):
    site.answer = forever
    posting = asyncio.create_task(send("POST", bounds=RETRYING | {"timeout": timeout}))
    await site.arrived.wait()
    eager_clock.skip(allowed - 10)
    await settle()
    assert not posting.done()
    eager_clock.skip(10)
    fault = await fault_of(posting)
    assert (fault.limit, fault.allowed, fault.in_doubt, len(site.requests)) == (limit, allowed, True, 1)


async def test_a_server_that_is_down_leaves_no_doubt(site, send):
    await site.close()
    fault = await fault_of(send("POST"))
    assert (fault.kind, fault.in_doubt) == ("network", False)


async def test_the_intent_is_committed_once_before_anything_is_sent(site, send):
    sent_by_then = []

    async def before():
        sent_by_then.append(len(site.requests))

    site.answer = replying(status=429)
    assert (await fault_of(send("POST", bounds=RETRYING, before=before))).attempts == 2
    assert sent_by_then == [0]


@pytest.mark.parametrize(("pack", "headers"), [(bytes, {}), (gzip.compress, {"Content-Encoding": "gzip"})])
async def test_a_response_at_the_cap_and_one_byte_past_it(site, send, pack, headers):
    site.answer = replying(body=pack(b"x" * MOST_BYTES), headers=headers)
    assert len((await send()).text) == MOST_BYTES
    site.answer = replying(body=pack(b"x" * (MOST_BYTES + 1)), headers=headers)
    fault = await fault_of(send("POST"))
    assert (fault.kind, fault.in_doubt) == ("invalid", True) and "1,048,576 bytes" in fault.message


async def test_an_endless_response_is_cut_off(site, send):
    async def endless(request):
        response = web.StreamResponse()
        await response.prepare(request)
        while True:
            await response.write(b"x" * 65536)

    site.answer = endless
    assert (await fault_of(send())).kind == "invalid"


async def test_only_a_read_follows_a_redirect_and_only_on_its_own_server(site, send):
    def redirect(request):
        if "to" not in request.query:
            return web.Response(text="Here")
        return web.Response(status=307, headers={"Location": request.query["to"] or request.raw_path})

    site.answer = redirect
    async with Site() as other:
        for elsewhere in (other.url, site.url.replace("127.0.0.1", "localhost")):
            assert "another host" in (await fault_of(send(query={"to": elsewhere}))).message
    assert (await fault_of(send("POST", query={"to": "/moved"}))).status == 307
    assert (len(site.requests), other.requests) == (3, [])
    assert (await send(query={"to": "/moved"})).text == "Here"
    assert "more than 5 times" in (await fault_of(send(query={"to": ""}))).message


async def test_no_cookie_passes_from_one_step_to_the_next(site, send):
    site.answer = replying(headers={"Set-Cookie": "session=1"})
    for _ in range(2):
        await send(url=site.url.replace("127.0.0.1", "localhost"))
    assert "Cookie" not in site.requests[1].headers


@pytest.mark.parametrize("status", [200, 400, 500])
async def test_a_secret_is_sent_and_never_comes_back(site, send, status):
    site.answer = lambda got: web.json_response({got.headers["Authorization"]: got.raw_path}, status=status)
    sent = send(headers={"Authorization": "$AUDIT_TOKEN"}, query={"key": "$AUDIT_TOKEN"})
    outcome = repr(await (sent if status == 200 else fault_of(sent)))
    assert site.requests[0].headers["Authorization"] == site.requests[0].query["key"] == SECRET
    assert "[secret]" in outcome and "hunter2" not in outcome


@pytest.mark.parametrize(
    ("step", "cause"),
    [({"headers": {"Authorization": "$UNSET"}}, "$UNSET is not set"), ({"url": "$AUDIT_TOKEN"}, "url")],
)
async def test_a_request_that_cannot_be_made_says_why(site, send, step, cause):
    fault = await fault_of(send("POST", **step))
    assert (fault.kind, fault.in_doubt, site.requests) == ("rejected", False, [])
    assert cause in fault.message and "hunter2" not in fault.message
