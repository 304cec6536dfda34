import asyncio
import socket

import pytest

from bot.web.server import WebServer
from runtime.store.database import StoreError
from tests.support.front import HOOK_SECRET, NARROW_KEY, all_runs, configure, serving, set_status

HELLO = {"agent": "helper", "message": "Hello"}
BILL = {"agent": "invoice", "input": {"invoice": "INV-1"}}


async def test_a_run_is_committed_before_its_202(api):
    reply = await api.post("/v1/functions/fetch/runs", {"input": {"n": 1}})
    [row] = await all_runs(api.store)
    assert (reply.status, reply.body) == (202, {"id": row.id, "status": "queued"})
    run = (await api.get(reply.headers["Location"])).body
    assert (run["agent"], run["kind"], run["origin"], run["error"]) == ("fetch", "function", "api", None)


async def test_twenty_requests_at_once_with_one_key_start_one_run(api):
    replies = await asyncio.gather(*(api.post("/v1/runs", HELLO, once="k") for _ in range(20)))
    [row] = await all_runs(api.store)
    assert sorted(reply.status for reply in replies) == [200] * 19 + [202]
    assert {reply.body["id"] for reply in replies} == {row.id}


async def test_a_key_with_another_request_is_a_conflict_that_names_the_run(api):
    first = (await api.post("/v1/runs", HELLO, once="k")).body["id"]
    respelt = await api.send("POST", "/v1/runs", once="k", data='{ "message":"Hello" , "agent":"helper" }')
    assert (respelt.status, respelt.body["id"]) == (200, first)
    for path, body in [("/v1/runs", BILL), ("/v1/runs", {"agent": "gone"}), ("/v1/functions/fetch/runs", {})]:
        reply = await api.post(path, body, once="k")
        assert (reply.status, reply.body["error"]["run"], first in reply.cause) == (409, first, True)
    assert len(await all_runs(api.store)) == 1


@pytest.mark.parametrize("key", ["", "k" * 256])
async def test_an_idempotency_key_that_cannot_be_used_is_not_ignored(api, key):
    assert "1 to 255" in (await api.post("/v1/runs", HELLO, once=key)).cause


async def test_a_full_queue_answers_429_but_never_to_a_known_key(tmp_path):
    async with serving(tmp_path, concurrency=2, queue_limit=3) as api:
        replies = await asyncio.gather(*(api.post("/v1/runs", HELLO, once=str(n)) for n in range(8)))
        assert sorted(reply.status for reply in replies) == [202] * 5 + [429] * 3
        assert all(int(reply.headers["Retry-After"]) > 0 for reply in replies if reply.status == 429)
        again = [(await api.post("/v1/runs", HELLO, once=str(n))).status for n in range(8)]
        assert again == [200 if reply.status == 202 else 429 for reply in replies]
        assert (await api.post("/hooks/note", {}, key=HOOK_SECRET)).status == 202


async def test_a_known_key_outlives_its_agent(api, tmp_path):
    first = await api.post("/v1/runs", HELLO, once="k")
    api.deployment.config = configure(tmp_path, {"agents/helper": None, "triggers/note": None})
    again = await api.post("/v1/runs", HELLO, once="k")
    assert (again.status, again.body) == (200, first.body)


async def test_a_full_backlog_refuses_only_new_webhooks(tmp_path):
    async with serving(tmp_path, backlog=2, concurrency=1, queue_limit=0) as api:
        replies = [await api.post("/hooks/bill", {"invoice": name}, key=HOOK_SECRET) for name in "abca"]
        assert [reply.status for reply in replies] == [202, 202, 429, 200]
        assert "backlog" in replies[2].cause
        assert (await api.post("/v1/runs", HELLO)).status == 202


async def test_a_webhook_key_ignores_the_rest_of_the_body_and_an_idempotency_key_does_not(api):
    def hook(name, body, once=None):
        return api.post(f"/hooks/{name}", body, key=HOOK_SECRET, once=once)

    first, again = await hook("bill", {"invoice": "a", "try": 1}), await hook("bill", {"invoice": "a", "try": 2})
    assert (again.status, again.body) == (200, first.body)
    assert [(await hook("note", {"n": n}, "k")).status for n in (1, 1, 2)] == [202, 200, 409]
    assert (await api.post("/v1/runs", HELLO, once="k")).status == 202
    assert "invoice: is required" in (await hook("bill", {})).cause
    assert "is empty" in (await hook("bill", {"invoice": " "})).cause
    assert (await hook("nothing", {})).status == 404


async def test_a_limited_key_reaches_only_its_agents_and_their_runs(api):
    other = (await api.post("/v1/runs", HELLO, once="k")).body["id"]
    api.key = NARROW_KEY
    own = await api.start(**BILL)
    assert [run["id"] for run in (await api.get("/v1/runs")).body["runs"]] == [own]
    for path in (f"/v1/runs/{other}", f"/v1/runs/{other}/events", f"/v1/runs?after={other}"):
        assert (await api.get(path)).status == 404
    for control, body in [("cancel", {}), ("resume", {}), ("rerun", {}), ("messages", {"message": "Hi"})]:
        assert (await api.post(f"/v1/runs/{other}/{control}", body)).status == 404
    forbidden = [api.post("/v1/runs", HELLO), api.post("/v1/functions/fetch/runs"), api.get("/v1/runs?agent=helper")]
    assert [reply.status for reply in await asyncio.gather(*forbidden, api.get("/metrics"))] == [403] * 4
    assert (await api.post("/v1/runs", BILL, once="k")).status == 202


async def test_pages_hold_each_run_once_though_many_share_a_moment_and_more_arrive(api):
    await asyncio.gather(*(api.post("/hooks/bill", {"invoice": str(n)}, key=HOOK_SECRET) for n in range(25)))
    expected = [row.id for row in reversed(await all_runs(api.store))]
    seen, query = [], {"limit": 5}
    for _ in range(5):
        page = (await api.get("/v1/runs", params=query)).body
        seen, query["after"] = seen + [run["id"] for run in page["runs"]], page["next"]
        await api.start()
    assert (seen, page["next"]) == (expected, None)
    for filter, count in [("agent=helper", 5), ("trigger=bill", 25), ("status=parked", 0), ("function=helper", 0)]:
        assert len((await api.get(f"/v1/runs?{filter}")).body["runs"]) == count


async def waiting_on(api, id):
    poll = asyncio.create_task(api.get(f"/v1/runs/{id}?wait=600"))
    while ("rested", id) not in api.store._listeners:  # noqa: ASYNC110
        await asyncio.sleep(0.005)
    return poll


async def test_a_wait_sees_an_ending_that_another_process_commits(api):
    poll = await waiting_on(api, id := await api.start())
    await set_status(api.store, "completed", id)
    api.deployment.clock.skip(2)
    assert (await poll).body["status"] == "completed"


async def test_a_wait_ends_at_its_time_or_when_the_server_closes(api):
    poll = await waiting_on(api, id := await api.start())
    api.deployment.clock.skip(600)
    assert (await poll).body["status"] == "queued"
    poll = await waiting_on(api, id)
    await api.server.close()
    assert (await poll).body["status"] == "queued"


async def test_reruns_at_once_start_one_run(api):
    await set_status(api.store, "failed", id := await api.start())
    replies = await asyncio.gather(*(api.post(f"/v1/runs/{id}/rerun") for _ in range(10)))
    assert sorted(reply.status for reply in replies) == [202] + [409] * 9
    [_, second] = await all_runs(api.store)
    assert {reply.body["error"]["run"] for reply in replies if reply.status == 409} == {second.id}
    await set_status(api.store, "failed")
    assert [(await api.post(f"/v1/runs/{id}/rerun", once="k")).status for _ in range(2)] == [202, 200]


async def test_readiness_names_what_is_wrong_and_health_does_not_depend_on_it(api, monkeypatch):
    assert (await api.get("/readyz", key=None)).status == 200
    api.not_ready = "Slack is not connected."
    assert (await api.get("/readyz", key=None))[:2] == (503, {"error": {"code": "not_ready", "message": api.not_ready}})

    async def outage(*_):
        raise StoreError("The database cannot be used: db.internal refused")

    monkeypatch.setattr(api.store, "read", outage)
    for reply in (await api.get("/readyz", key=None), await api.get("/v1/runs")):
        assert (reply.status, reply.cause) == (503, "The database cannot be used. Try again soon.")
    assert (await api.get("/healthz", key=None)).status == 200


async def test_a_port_in_use_is_an_os_error(api, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        settings = {"http": {"listen": f"127.0.0.1:{taken.getsockname()[1]}"}}
        api.deployment.config = configure(tmp_path, {"settings": settings})
        with pytest.raises(OSError, match="in use"):
            await WebServer(api.deployment, slack_events=None, ready=None).start()
