import asyncio
import gzip
import hmac
import io
import json
import time

import pytest
from aiohttp import web
from slack_sdk.signature import SignatureVerifier

from tests.support.front import HOOK_SECRET, KEY, all_runs, configure, serving

MIB = 1024 * 1024
DOORS = pytest.mark.parametrize(("path", "key"), [("/v1/runs", KEY), ("/hooks/note", HOOK_SECRET), ("/mcp", KEY)])


def nested(depth):
    return b'{"a":' * depth + b"1" + b"}" * depth


def signed(body, secret=HOOK_SECRET):
    return {"X-Hub-Signature-256": "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()}


@DOORS
async def test_a_bad_body_is_refused_with_its_cause_and_starts_nothing(api, path, key):
    for body, status, cause in [
        (b'{"agent": ', 400, "not valid JSON"),
        (b'{"a": "\xff"}', 400, "not valid JSON"),
        (b'{"a": "\\ud800"}', 400, "not valid JSON"),
        (b'{"a": NaN}', 400, "not valid JSON"),
        (b'{"a": [1e999]}', 400, "does not fit"),
        (b'{"a": 18446744073709551616}', 400, "does not fit"),
        (b"[]", 400, "must be a JSON object"),
        (nested(65), 400, "more than 64 levels"),
        (nested(300), 400, "more than 64 levels"),
        (b'{"a": "\\"' + b"[" * 300, 400, "not valid JSON"),
        (b"[" * 500_000, 400, "more than 64 levels"),
        (b" " * (MIB + 1), 413, "over 1 MiB"),
    ]:
        reply = await api.send("POST", path, key=key, data=io.BytesIO(body))
        assert (reply.status, cause in reply.cause) == (status, True), (body[:30], reply.body)
    assert await all_runs(api.store) == []


@DOORS
async def test_the_size_limit_holds_for_chunked_and_compressed_bodies(api, path, key):
    async def chunks():
        for _ in range(17):
            yield b" " * 65536

    zipped = {"key": key, "headers": {"Content-Encoding": "gzip"}}
    assert (await api.send("POST", path, key=key, data=chunks())).status == 413
    assert (await api.send("POST", path, data=gzip.compress(b" " * 50 * MIB), **zipped)).status == 413
    assert (await api.send("POST", path, data=b"not gzip at all", **zipped)).status == 400


async def test_a_body_at_each_limit_is_taken_and_reads_back_whole(api):
    at_limits = [nested(64), b'{"a":"' + b"x" * (MIB - 8) + b'"}', b'{"a":[-9223372036854775808,1e308,"\\u0000"]}']
    for body in at_limits:
        reply = await api.send("POST", "/hooks/note", key=HOOK_SECRET, data=io.BytesIO(body))
        events = (await api.get(f"/v1/runs/{reply.body['id']}/events")).body["events"]
        assert events[0]["data"]["input"] == json.loads(body)


async def test_a_request_as_people_type_it_is_taken(api):
    body = b'\xef\xbb\xbf{"agent": " helper ", "message": "Hi",\r\n "input": null, "timeout": "5m"}\r\n'
    reply = await api.send("POST", "/v1/runs", data=body, headers={"Authorization": f"bearer  {KEY} "})
    assert reply.status == 202


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"message": "Hi"}, 400, "agent: Field required"),
        ({"agent": "helper", "mesage": "Hi"}, 400, "did you mean `message`"),
        ({"agent": "helper", "message": "Hi", "": 1}, 400, "Unknown field"),
        ({"agent": "helper", "message": "Hi", "requester": "U0ADMIN"}, 400, "Unknown field `requester`"),
        ({"agent": "helpr", "message": "Hi"}, 404, "did you mean `helper`"),
        ({"agent": "help\0er", "message": "Hi"}, 400, "agent:"),
        ({"agent": "helper", "message": "  "}, 400, "needs a `message`"),
        ({"agent": "helper", "message": "Hi", "channel": "finance"}, 400, "channel:"),
        ({"agent": "helper", "message": "Hi", "channel": "#a\0"}, 400, "control character"),
        ({"agent": "helper", "message": "Hi", "timeout": 0}, 400, "timeout:"),
        ({"agent": "helper", "message": "Hi", "timeout": "soon"}, 400, "not a duration"),
        ({"agent": "helper", "message": "Hi", "timeout": "nan"}, 400, "timeout:"),
        ({"agent": "invoice", "input": {"invoice": 7}}, 400, "invoice: 7 is not of type 'string'"),
    ],
)
async def test_a_bad_field_is_named(api, body, status, cause):
    reply = await api.post("/v1/runs", body)
    assert reply.status == status
    assert cause in reply.cause
    assert await all_runs(api.store) == []


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/v1/runs/a%00b", 404),
        ("/v1/runs/nobody", 404),
        ("/v1/runs?agent=a%00", 400),
        ("/v1/runs?status=asleep", 400),
        ("/v1/runs?limit=0", 400),
        ("/v1/runs?after=nobody", 404),
        ("/v1/runs/x?wait=nan", 400),
        ("/v1/runs/x/events?after=99999999999999999999", 400),
        ("/v2", 404),
        ("/hooks/bill", 405),
    ],
)
async def test_a_bad_address_gets_a_json_error(api, path, status):
    reply = await api.get(path)
    assert reply.status == status
    assert reply.cause


async def test_every_route_but_health_needs_the_key(api):
    paths = (await api.get("/openapi.json")).body["paths"]
    for path, methods in (paths | {"/mcp": ["post"]}).items():
        for method in methods:
            for key in (None, "wrong", "clé", KEY[:-1]):
                reply = await api.send(method, path.format(id="r1", name="bill"), key=key)
                assert reply.status == (200 if path in ("/healthz", "/readyz") else 401), path


async def test_keys_and_secrets_open_only_their_own_doors(api):
    assert "secret is wrong" in (await api.post("/hooks/note", {}, key=KEY)).cause
    assert "key is wrong" in (await api.get("/v1/runs", key=HOOK_SECRET)).cause


async def test_a_reload_that_removes_the_keys_closes_the_api(api, tmp_path):
    api.deployment.config = configure(tmp_path, {"settings": {"http": {"api_keys": []}}})
    reply = await api.get("/v1/runs")
    assert (reply.status, "API is closed" in reply.cause) == (401, True)


async def test_a_webhook_takes_only_the_signature_of_its_own_body(api):
    body = b'{"invoice": "INV-1"}'
    for headers in (signed(b"{}"), signed(body, "another"), {"X-Hub-Signature-256": "é"}):
        reply = await api.send("POST", "/hooks/bill", key=None, data=body, headers=headers)
        assert (reply.status, "not this body's signature" in reply.cause) == (401, True)
    assert await all_runs(api.store) == []
    assert (await api.send("POST", "/hooks/bill", key=None, data=body, headers=signed(body))).status == 202


async def test_a_delivery_that_github_repeats_starts_one_run_and_a_like_event_another(api):
    async def deliver(id):
        headers = signed(b"{}") | {"X-GitHub-Delivery": id}
        return await api.send("POST", "/hooks/note", key=None, data=b"{}", headers=headers)

    first, again, other = [await deliver(id) for id in ("72d3162e", "72d3162e", "9b1f40aa")]
    assert (first.status, again.status, other.status) == (202, 200, 202)
    assert first.body["id"] == again.body["id"] != other.body["id"]


async def test_a_secret_in_a_request_is_neither_stored_nor_echoed(api):
    id = await api.start(message=f"Use {KEY}", input={"secret": HOOK_SECRET})
    await api.post(f"/v1/runs/{id}/messages", {"message": KEY})
    refusal = await api.post("/v1/runs", {"agent": "helper", "timeout": KEY})
    stored = b"".join(file.read_bytes() for file in api.deployment.config.folder.glob("handrail.db*"))
    assert id.encode() in stored
    assert KEY.encode() not in stored
    assert HOOK_SECRET.encode() not in stored
    assert "[secret]" in refusal.cause


async def test_a_key_with_a_stray_carriage_return_does_not_reach_the_log(api, caplog):
    reader, writer = await asyncio.open_connection("127.0.0.1", int(api.url.rpartition(":")[2]))
    writer.write(f"GET /v1/runs HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {KEY}\r\r\n\r\n".encode())
    assert b" 400 " in await reader.read()
    writer.close()
    assert KEY not in caplog.text


async def test_slack_events_need_a_fresh_signature_and_a_readable_body(tmp_path):
    seen = []

    async def events(request):
        seen.append(await request.text())
        return web.Response()

    def post(body, age=0, secret="secret-of-slack"):
        sent = str(int(time.time() - age))
        signature = SignatureVerifier(secret).generate_signature(timestamp=sent, body=body)
        headers = {"X-Slack-Request-Timestamp": sent, "X-Slack-Signature": signature}
        return api.send("POST", "/slack/events", data=body, headers=headers | {"Content-Type": "application/json"})

    async with serving(tmp_path, events) as api:
        assert "missing" in (await api.post("/slack/events", {})).cause
        assert "stale" in (await post("{}", age=301)).cause
        assert "not this body's signature" in (await post("{}", secret="another")).cause
        assert "not valid JSON" in (await post("{")).cause
        assert (await post('{"type": "é"}')).status == 200
    assert seen == ['{"type": "é"}']
