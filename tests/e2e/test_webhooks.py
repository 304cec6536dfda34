"""Webhooks, from the request to the callback."""

import asyncio

from aiohttp import web
from aiohttp.test_utils import RawTestServer

from tests.support.front import all_runs
from tests.support.team import CLERK, MANAGER
from tests.support.unattended import client, hook, payments, with_invoices


async def test_a_webhook_sent_again_and_again_is_paid_once_under_its_card(team):
    with_invoices(team, requester="{{ input.raised_by }}")
    await team.start()
    replies = await asyncio.gather(*(hook(team, raised_by="clerk@example.com") for _ in range(20)))
    [id] = {reply.body["id"] for reply in replies}
    card = await team.slack.posted("Pay 120 for INV-1?", "#finance")
    await team.slack.click(CLERK, card, "Approve")
    await team.slack.until(lambda: team.slack.ephemerals(CLERK), what="the requester to be refused")
    await team.slack.click(MANAGER, card, "Approve")
    await team.slack.posted("Paid INV-1.", thread=card)
    await team.rests(id, "completed")
    assert (await hook(team, raised_by=CLERK))[:2] == (200, {"id": id, "status": "completed"})
    assert len(payments(team)) == 1


async def test_every_acknowledged_webhook_outlives_a_kill(team):
    with_invoices(team)
    await team.spawn()
    replies = await asyncio.gather(*(hook(team, f"INV-{n}") for n in range(30)))
    await team.kill()
    await team.start()
    for reply in replies:
        await team.rests(reply.body["id"], "question")
    again = await asyncio.gather(*(hook(team, f"INV-{n}") for n in range(30)))
    assert [reply.body["id"] for reply in again] == [reply.body["id"] for reply in replies]
    assert len(await all_runs(team.store)) == 30


async def test_key_for_frees_a_key_that_long_after_its_run_ends(team):
    with_invoices(team, {"key_for": "1h"})
    await team.start()
    await team.rests(id := (await hook(team)).body["id"], "question")
    team.clock.skip(2 * 3600)
    assert (await hook(team)).status == 200
    await client(team).post(f"/v1/runs/{id}/cancel")
    await team.rests(id, "cancelled")
    team.clock.skip(3500)
    assert (await hook(team)).status == 200
    team.clock.skip(101)
    assert [(await hook(team)).status for _ in range(2)] == [202, 200]


async def test_a_callback_hears_how_the_run_ended(team):
    heard = asyncio.Queue()

    async def receive(request):
        heard.put_nowait(await request.json())
        return web.Response()

    async with RawTestServer(receive) as server:
        with_invoices(team, callback=str(server.make_url("/")), allow_insecure_http=True)
        await team.start()
        id = (await hook(team)).body["id"]
        await team.slack.click(MANAGER, await team.slack.posted("Pay 120"), "Reject")
        body = await team.until(heard.get)
    assert (body["id"], body["status"], body["output"]) == (id, "completed", {"paid": False})
