import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from bot.playground.model import Answer
from runtime.record.events import Undelivered
from runtime.store import outbox
from tests.support.team import CLERK

ASKING = """
    instructions: Be brief.
    script:
      intro: {say: Looking., next: approve}
      approve: {ask: "Pay it?", timeout: 1h, on_timeout: done, options: {Yes: done}}
      done: {say: Paid.}
"""
SECRET = "secret-of-the-hook"


async def hook(team, body=None):
    status, answer = await team.http("POST", "/hooks/hook", body or {}, {"Authorization": f"Bearer {SECRET}"})
    assert status == 202, answer
    return answer["id"]


def trigger(team, **more):
    team.trigger("hook", {"agent": "helper", "webhook": {"secret": SECRET}, "message": "Go."} | more)


async def delivered(team):
    async def look():
        team.clock.skip(0.1)
        return not await team.store.read(outbox.waiting_lanes, None)

    await team.until(look, "the outbox to empty")


@pytest.mark.parametrize("fault", [{"drop_reply": True}, {"retry_after": 1}, {"status": 503}])
async def test_each_post_and_card_appears_once_and_in_order_through_faults_and_a_disconnect(team, fault):
    team.agent("helper", ASKING)
    await team.start()
    team.slack.fail("chat.postMessage", times=2, **fault)
    team.slack.fail("chat.update", **fault)
    thread = await team.ask("Pay")
    await team.rests(thread, "question")
    await delivered(team)
    await team.slack.disconnect()
    await team.slack.connected()
    card = await team.slack.posted("Pay it?")
    await team.slack.click(CLERK, card, "Yes")
    await team.rests(thread, "completed")
    await delivered(team)
    shown = team.slack.messages("#finance", thread)[1:]
    assert [each.plain.split("\n")[0] for each in shown] == ["Looking.", "Pay it?", "Paid."]
    assert card.buttons == []


async def test_a_digest_that_went_out_just_before_a_kill_is_not_sent_again_and_its_thread_works(team):
    trigger(team, channel="#finance")
    team.model.play("The digest.", "More detail.")
    await team.start()
    team.slack.fail("chat.postMessage", drop_reply=True)
    team.slack.fail("conversations.history", status=503, times=None)
    run = await hook(team)
    digest = await team.slack.posted("The digest.")
    await team.kill()
    team.slack.heal()
    await team.start()
    await delivered(team)
    assert team.slack.messages("#finance") == [digest]
    assert "helper · started by the webhook hook" in digest.plain
    await team.reply(digest, "Why?", mention=True)
    await team.slack.posted("More detail.", thread=digest)
    assert (await team.row(digest)).id == run


async def test_a_firing_whose_channel_refuses_the_post_is_recorded_and_reported(team):
    trigger(team, channel="#finance")
    team.model.play("The digest.")
    team.slack.workspace.remove_bot("#finance")
    await team.start()
    run = await hook(team)
    assert "Invite it there" in (await team.slack.posted("Could not deliver to #finance", "#agent-ops")).plain

    async def recorded():
        return [event for event in await team.events(run) if isinstance(event, Undelivered)]

    assert [event.channel for event in await team.until(recorded)] == ["#finance"]
    assert (await team.rests(run)).status == "completed"
    assert [each.error for each in team.slack.rejections] == ["not_in_channel"]
    team.slack.rejections.clear()


async def test_a_burst_of_failures_is_one_message_in_the_ops_channel(team):
    team.agent("helper", "instructions: Be brief.\nscript: {check: {fail: The ledger is locked.}}")
    trigger(team)
    await team.start()
    for run in await asyncio.gather(*(hook(team) for _ in range(40))):
        await team.rests(run, "failed")
    await delivered(team)
    (alert,) = team.slack.messages("#agent-ops")
    assert "40 runs of helper failed\nThe ledger is locked." in alert.plain


async def test_a_callback_is_told_how_each_run_ended(team):
    bodies = asyncio.Queue()

    async def receive(request):
        bodies.put_nowait(await request.json())
        return web.Response()

    async with RawTestServer(receive) as server:
        trigger(team, callback=str(server.make_url("/")), allow_insecure_http=True)
        team.model.play("Fine.", Answer(status=401))
        await team.start()
        for status in ("completed", "failed"):
            run, body = await hook(team), await bodies.get()
            assert (body["id"], body["status"], body["error"] is None) == (run, status, status == "completed")


async def test_without_slack_the_posts_of_ended_runs_are_dropped_and_an_open_question_is_kept(team):
    team.settings(slack={"bot_token": None, "app_token": None})
    team.agent("teller", "script: {done: {say: Done.}}")
    team.agent("asker", "script: {q: {ask: Pay?, timeout: 1d, on_timeout: z, options: {Yes: z}}, z: {say: Paid.}}")
    await team.start()
    for agent in ("teller", "asker"):
        await team.rests(await team.begin(f"agent.{agent}", channel="#finance"))

    async def first_is(kind):
        return (await team.store.read(outbox.head, "#finance")).kind == kind

    assert await first_is("Say")
    team.clock.skip(3700)
    await team.until(lambda: first_is("Card"))
    await team.stop()
    team.settings(slack={"bot_token": team.slack.bot_token, "app_token": team.slack.app_token})
    await team.start()
    assert [await team.slack.posted("Pay?")] == team.slack.messages("#finance")
