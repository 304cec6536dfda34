"""Ended runs are removed after `retention`, and nothing else is."""

import asyncio

from bot.playground.model_answers import call
from tests.support.stores import count
from tests.support.team import CLERK

DAY = 86_400


async def is_gone(team, run):
    return await team.row(run) is None


async def test_an_ended_run_goes_with_its_children_and_a_parked_or_recent_one_stays(team):
    team.settings(retention="7d")
    team.erp.add("pay", lambda arguments: {}, "write")
    team.agent("helper", "tools: [agent.payer]")
    team.agent("payer", "tools: [erp.pay]")
    team.agent("sleeper", {"script": {"sleep": {"wait": "20d"}}})
    team.model.play(call("agent__payer", message="Pay"), call("erp__pay"), "Paid.", "All done.", "Recent.", "Afresh.")
    await team.start()
    old = await team.ask("Pay")
    await team.slack.click(CLERK, await team.slack.posted("Approve"), "Approve")
    await team.slack.posted("All done.")
    first = await team.rests(old, "completed")
    await team.rests(parked := await team.begin("agent.sleeper"), "timer")
    await team.stop()
    team.clock.skip(6 * DAY)
    await team.start()
    await team.rests(recent := await team.ask("Hello"), "completed")
    assert not await is_gone(team, old)
    team.clock.skip(2 * DAY)
    await team.until(lambda: is_gone(team, old), "the run to be removed")

    assert [await count(team.store, table) for table in ("runs", "waits", "cards")] == [2, 0, 0]
    assert await count(team.store, "events") == len(await team.events(parked)) + len(await team.events(recent))
    await team.slack.redeliver(old)
    assert await is_gone(team, old)
    await team.reply(old, "And again", mention=True)
    await team.slack.posted("Afresh.", thread=old)
    assert (await team.row(old)).id != first.id


async def test_a_key_outlives_its_run(team):
    team.settings(retention="1d")
    team.agent("once", {"script": {"only": {"fail": "No."}}})
    team.settings(slack={"ops_channel": None})
    await team.start()

    def send(**more):
        return team.http("POST", "/v1/runs", {"agent": "once"} | more, {"Idempotency-Key": "key"})

    id = (await send())[1]["id"]
    await team.rests(id)
    await team.stop()
    team.clock.skip(2 * DAY)
    await team.start()
    await team.until(lambda: is_gone(team, id), "the run to be removed")
    assert await send() == (200, {"id": id, "status": "failed"})
    assert (await send(message="Another"))[0] == 409
    assert (await team.http("GET", f"/v1/runs/{id}"))[0] == 404
    assert await count(team.store, "runs") == 0


async def test_without_the_setting_nothing_is_removed(team):
    team.agent("once", {"script": {"only": {"set": {"done": True}}}})
    await team.start()
    await team.rests(id := await team.begin("agent.once"))
    team.clock.skip(4000 * DAY)
    await team.restart()
    await asyncio.sleep(0.1)
    assert not await is_gone(team, id)
