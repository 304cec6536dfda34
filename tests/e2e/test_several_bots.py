"""Two bots on one PostgreSQL. Slack gives them events in turn."""

import asyncio
import signal

import pytest
from sqlalchemy import select

from bot.app import Bot
from bot.playground.model_answers import Answer, call
from runtime.config.loader import load
from runtime.engine import worker
from runtime.record import events as e
from runtime.store import schema
from tests.support.stores import count
from tests.support.team import ADMIN, CLERK, Team


@pytest.fixture
async def team(tmp_path, postgres_url):
    async with Team(tmp_path / "config", postgres_url) as team:
        yield team


@pytest.fixture
async def join(team):
    """Starts a bot beside the team's own."""
    bots = []

    async def join():
        bots.append(await Bot(load(team.folder, env=team.env), team.clock).__aenter__())
        await team.slack.connected(len(bots) + 1)
        return bots[-1]

    yield join
    for bot in bots:
        bot.grace = 0
        await bot.__aexit__()


@pytest.fixture
def no_polling(monkeypatch, team):
    """So that only a notification can tell another bot."""
    monkeypatch.setattr(worker, "POLL", 3600)
    team.settings(execution={"recovery": {"lease": 3600}})


async def test_either_bot_takes_a_message_or_a_click_and_each_thing_happens_once(team, join):
    team.erp.add("pay", lambda arguments: {}, "write")
    team.agent("helper", "tools: [erp.pay]")
    team.model.respond = lambda seen: "Paid." if seen.results else call("erp__pay")
    await team.start()
    await join()
    threads = await asyncio.gather(*(team.ask("Pay") for _ in range(8)))
    for thread in threads:
        card = (await team.slack.posted("Approve", thread=thread)).snapshot()
        await asyncio.gather(*(team.slack.click(CLERK, card, "Approve") for _ in range(2)))
    for thread in threads:
        await team.slack.posted("Paid.", thread=thread)
        assert len(team.slack.messages(thread.channel, thread)) == 3
    assert (len(team.erp.calls), len(team.model.requests)) == (8, 16)


async def test_work_that_a_full_bot_takes_in_starts_at_once_on_the_other(team, join, no_polling):
    team.settings(execution={"concurrency": 1})
    team.model.play(Answer("Never.", hold=asyncio.Event()), "Done.")
    await team.start()
    await join()
    await team.begin("agent.helper", message="One")
    await team.model.asked()
    assert (await team.rests(await team.begin("agent.helper", message="Two"))).status == "completed"


async def test_a_stop_reaches_the_bot_that_has_the_run_at_once(team, join, no_polling):
    team.model.play(Answer("Never.", hold=asyncio.Event()))
    await team.start()
    other = await join()
    run = await team.begin("agent.helper", message="Hello")
    await team.model.asked()
    team.url = other.url
    await team.http("POST", f"/v1/runs/{run}/cancel")
    await team.rests(run, "cancelled")


async def test_a_bot_that_shuts_down_hands_its_run_to_the_other_at_once(team, join, no_polling):
    team.model.play(Answer("Never.", hold=asyncio.Event()), "Done.")
    await team.start()
    thread = await team.ask("Hello")
    await team.model.asked()
    await join()
    await team.stop()
    await team.slack.posted("Done.", thread=thread)
    assert not any(isinstance(each, e.Faulted) for each in await team.events(thread))


async def test_a_slot_fires_once(team, join):
    team.agent("digest", {"script": {"only": {"say": "The digest."}}})
    team.trigger("yearly", {"agent": "digest", "schedule": "0 0 1 1 *", "channel": "#finance"})
    await team.start()
    await join()
    team.clock.skip(366 * 86_400)
    await team.slack.posted("The digest.")
    await asyncio.sleep(0.3)
    assert (await count(team.store, "runs"), len(team.slack.messages("#finance"))) == (1, 1)


async def test_a_run_outlasts_many_leases_while_its_bot_is_well(team, join):
    async def renewed():
        lapses = await team.store.read(lambda connection: connection.scalar(select(schema.runs.c.wake_at)))
        return lapses > team.clock.now() + 8

    team.settings(execution={"recovery": {"lease": 12}})
    team.model.play(Answer("Done.", hold=(release := asyncio.Event())))
    await team.start()
    await join()
    run = await team.begin("agent.helper", message="Hello")
    await team.model.asked()
    for _ in range(8):
        team.clock.skip(4)
        await team.until(renewed, "the lease to be renewed")
    release.set()
    await team.rests(run, "completed")
    assert len(team.model.requests) == 1


async def test_a_frozen_bot_loses_its_run_and_does_no_more_of_it_when_it_thaws(team, join):
    def freeze_once(arguments):
        if len(team.erp.calls) == 1:
            team.process.send_signal(signal.SIGSTOP)
        return {}

    team.settings(execution={"recovery": {"lease": 2}})
    team.erp.add("look", freeze_once)
    team.erp.add("pay", lambda arguments: {}, "write")
    phases = {"look": {"call": "erp.look", "next": "pay"}, "pay": {"call": "erp.pay", "next": "done"}}
    team.agent("helper", {"script": phases | {"done": {"say": "Paid."}}})
    await team.spawn()
    await team.ask("Pay", ADMIN)
    await team.erp.called("look")
    await join()
    paid = await team.slack.posted("Paid.")
    team.process.send_signal(signal.SIGCONT)
    async for line in team.process.stderr:
        if b"another worker has taken the run" in line:
            break
    assert [each.tool for each in team.erp.calls] == ["look", "look", "pay"]
    # It may have begun a preview, which it then deletes.
    await team.slack.until(lambda: team.slack.messages("#finance", paid)[1:] == [paid])
