import asyncio
from contextlib import asynccontextmanager
from datetime import datetime

from sqlalchemy import select

from runtime.clock import Clock
from runtime.desk.schedules import Scheduler
from runtime.record import codec
from runtime.store.schema import outbox
from runtime.store.slots import list_gaps
from tests.support.front import all_runs, configure, deployed, set_status

HOUR = 3600


def at(time):
    return datetime.fromisoformat(f"2027-06-01T{time}Z").timestamp()


def files(schedule="0 * * * *", **more):
    trigger = {"agent": "helper", "message": "Go", "schedule": schedule} | more
    return {"agents/helper": {"instructions": "Help."}, "triggers/tick": trigger}


@asynccontextmanager
async def started(folder, time, *schedule, **more):
    """A scheduler that has taken its first look, and takes another only when told."""
    async with deployed(folder, files(*schedule, **more), Clock(at(time))) as deployment:
        scheduler = Scheduler(deployment)
        await scheduler.look()
        yield scheduler, deployment


async def visit(folder, time, *schedule, **more):
    """Gives the number of firings so far, and the gaps."""
    async with started(folder, time, *schedule, **more) as (_, deployment):
        await set_status(deployment.store, "completed")
        return len(await all_runs(deployment.store)), await gaps(deployment)


async def gaps(deployment):
    return [(gap.kind, gap.first, gap.last, gap.slots) for gap in await deployment.store.read(list_gaps, 100)]


async def alerts(deployment):
    rows = await deployment.store.read(lambda connection: connection.execute(select(outbox)).all())
    return [codec.decode_notice(row.kind, row.body).detail for row in rows]


async def test_a_new_trigger_owes_nothing_and_a_restart_repeats_nothing(tmp_path):
    assert await visit(tmp_path, "21:00:05") == (0, [])
    assert await visit(tmp_path, "22:00") == (1, [])
    assert await visit(tmp_path, "22:30") == (1, [])


async def test_after_downtime_the_newest_slot_runs_and_the_rest_are_one_record(tmp_path):
    await visit(tmp_path, "08:30")
    async with started(tmp_path, "12:30", timezone="UTC") as (scheduler, deployment):
        assert len(await all_runs(deployment.store)) == 1
        assert await gaps(deployment) == [("missed", at("09:00"), at("11:00"), 3)]
        [alert] = await alerts(deployment)
        assert alert.startswith("3 slots, from Tue 2027-06-01 09:00 UTC to Tue 2027-06-01 11:00 UTC, were missed.")
        assert scheduler.next_slot() == at("13:00")


async def test_missed_skip_runs_only_a_slot_that_is_on_time(tmp_path):
    await visit(tmp_path, "08:30", missed="skip")
    assert await visit(tmp_path, "10:01", missed="skip") == (0, [("missed", at("09:00"), at("10:00"), 2)])
    assert (await visit(tmp_path, "11:00:30", missed="skip"))[0] == 1


async def test_a_month_of_missed_minutes_costs_one_row(tmp_path):
    async with started(tmp_path, "00:00:01", "* * * * *") as (scheduler, deployment):
        deployment.clock.skip(30 * 24 * HOUR)
        await scheduler.look()
        assert [gap[3] for gap in await gaps(deployment)] == [30 * 24 * 60 - 1]
        assert len(await alerts(deployment)) == 1


async def test_a_slot_is_skipped_while_the_last_firing_is_at_work_but_not_while_it_is_parked(tmp_path):
    async with started(tmp_path, "08:00:01") as (scheduler, deployment):
        for status in (None, "queued", "running", "parked"):
            if status:
                await set_status(deployment.store, status)
            deployment.clock.skip(HOUR)
            await scheduler.look()
        first, _ = await all_runs(deployment.store)
        assert await gaps(deployment) == [("skipped", at(time), at(time), 1) for time in ("11:00", "10:00")]
        assert all(first.id in alert for alert in await alerts(deployment))


async def test_a_clock_that_is_set_back_fires_nothing_again(tmp_path):
    await visit(tmp_path, "08:30")
    assert [(await visit(tmp_path, time))[0] for time in ("09:00", "08:50", "09:00", "10:00")] == [1, 1, 1, 2]


async def test_processes_share_each_slot_and_each_record_even_when_their_schedules_differ(tmp_path):
    async with (
        started(tmp_path, "08:30") as one,
        started(tmp_path, "08:30") as two,
        started(tmp_path, "08:30", "0 0-23 * * *") as three,
    ):
        for count, hours in enumerate([1, 3, 1, 1], 1):
            for _, deployment in (one, two, three):
                deployment.clock.skip(hours * HOUR)
            await asyncio.gather(*(scheduler.look() for scheduler, _ in (one, two, three)))
            await set_status(deployment.store, "completed")
            assert len(await all_runs(deployment.store)) == count
        assert await gaps(deployment) == [("missed", at("10:00"), at("11:00"), 2)]


async def test_a_reloaded_or_restored_schedule_starts_from_now(tmp_path):
    async with started(tmp_path, "08:30", "0 9 * * *") as (scheduler, deployment):
        for changed in (files("0 8 * * *"), {"triggers/tick": None}, files("0 9 * * *")):
            deployment.config = configure(tmp_path, changed)
            await scheduler.look()
            deployment.clock.skip(HOUR)
        assert (await all_runs(deployment.store), await gaps(deployment)) == ([], [])
        assert scheduler.next_slot() == at("09:00") + 24 * HOUR


async def test_a_slot_that_cannot_start_is_recorded_with_the_cause(tmp_path):
    async with started(tmp_path, "08:30", message="{{ input.absent }}") as (scheduler, deployment):
        deployment.clock.skip(HOUR)
        await scheduler.look()
        [alert] = await alerts(deployment)
        assert "absent" in alert
        assert scheduler.next_slot() == at("10:00")
