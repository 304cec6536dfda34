"""Schedules, with the whole bot."""

import asyncio
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from bot.playground.model_answers import Answer
from runtime.clock import Clock
from runtime.store.listing import Filter, list_runs
from runtime.store.slots import list_gaps
from tests.support.front import all_runs
from tests.support.team import Team


def clock_at(time):
    return Clock(datetime.fromisoformat(time).timestamp())


def to_next_slot(team):
    team.clock.skip(max(team.bot.scheduler.next_slot() - team.clock.now(), 0))


async def test_a_digest_is_posted_once_across_a_restart_and_its_thread_goes_on(tmp_path):
    async with Team(tmp_path, clock=clock_at("2027-06-01T20:30Z")) as team:
        digest = {"schedule": "0 22 * * *", "timezone": "Europe/London", "channel": "#finance", "message": "Sum up."}
        team.trigger("digest", {"agent": "helper"} | digest)
        team.model.play("All is paid.", "Yes, all of it.")
        await team.start()
        to_next_slot(team)
        post = await team.slack.posted("All is paid.", "#finance")
        await team.until(lambda: team.row(post))
        team.clock.skip(1800)
        await team.restart()
        await team.reply(post, "Really?", mention=True)
        await team.slack.posted("Yes, all of it.", thread=post)
        assert "All is paid." in team.model.requests[1].transcript
        assert len(await all_runs(team.store)) == len(team.slack.messages("#finance")) == 1
        assert team.bot.scheduler.next_slot() == datetime.fromisoformat("2027-06-02T21:00Z").timestamp()


async def test_a_full_queue_takes_a_slot_and_an_overlapping_slot_is_told_as_skipped(tmp_path):
    async with Team(tmp_path, clock=clock_at("2027-06-01T08:00:50Z")) as team:
        team.settings(execution={"concurrency": 1, "queue_limit": 0, "model_timeout": 600})
        team.settings(models={"default": {"request_timeout": 600}})
        team.trigger("tick", {"agent": "helper", "schedule": "* * * * *", "channel": "#finance", "message": "Go."})
        team.model.play(slow := Answer("Done.", hold=asyncio.Event()), "Ticked.")
        await team.start()
        await team.begin("agent.helper", message="Take the only place")
        await team.model.asked()
        to_next_slot(team)
        [firing] = await team.until(lambda: team.store.read(list_runs, Filter(trigger="tick"), 5))
        team.clock.skip(60)
        await team.until(lambda: team.store.read(list_gaps, 5))
        slow.hold.set()
        await team.slack.posted("Ticked.", "#finance")
        team.clock.skip(20)
        assert firing.id in (await team.slack.posted("skipped", "#agent-ops")).plain


@pytest.mark.timeout(600)
async def test_a_year_of_slots_in_three_zones_each_fire_once_through_restarts(tmp_path):
    # London skips and repeats its time, New York skips its, and Lord Howe repeats its by half an hour.
    times = {"Europe/London": (1, 30), "America/New_York": (2, 30), "Australia/Lord_Howe": (1, 45)}
    async with Team(tmp_path, clock=clock_at("2027-01-01T12:00Z")) as team:
        team.settings(slack={"bot_token": None, "app_token": None}, mcp=None)
        team.agent("quiet", "script: {done: {set: {ran: true}}}")
        for number, (zone, (hour, minute)) in enumerate(times.items()):
            team.trigger(f"t{number}", {"agent": "quiet", "schedule": f"{minute} {hour} * * *", "timezone": zone})
        await team.start()

        async def at_rest():
            [last] = await team.store.read(list_runs, Filter(), 1) or [None]
            return team.bot.scheduler.next_slot() > team.clock.now() and last and last.status == "completed"

        for slot in range(3 * 365):
            to_next_slot(team)
            # Restarts fall before the slot is seen, while it is being dealt with, and afterwards.
            if slot % 50 == 0:
                await asyncio.sleep(slot % 3 * 0.004)
                await team.restart()
            await team.until(at_rest)

        rows = await all_runs(team.store)
        assert await team.store.read(list_gaps, 5) == []
        for number, (zone, time) in enumerate(times.items()):
            fired = [datetime.fromtimestamp(row.created, ZoneInfo(zone)) for row in rows if row.trigger == f"t{number}"]
            assert [at.date() for at in fired] == [fired[0].date() + timedelta(days) for days in range(365)]
            moved = [f"{at:%m-%d %H:%M}" for at in fired if (at.hour, at.minute) != time]
            assert moved == [["03-28 02:00"], ["03-14 03:00"], []][number]
