import pytest
from sqlalchemy import event

from runtime.desk import requests
from runtime.store import claims, figures, slots
from runtime.store.listing import Filter, list_runs
from tests.support.front import FILES, all_runs, deployed


@pytest.fixture
async def store(tmp_path):
    async with deployed(tmp_path, FILES) as deployment:
        await requests.start(deployment.config, deployment.store, "agent.helper", {}, message="Hello")
        yield deployment.store


def plans(connection, query, *arguments, **options):
    seen = []
    event.listen(connection, "before_cursor_execute", lambda _, __, sql, values, *___: seen.append((sql, values)))
    query(connection, *arguments, **options)
    explained = [connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}", values) for sql, values in list(seen)]
    return [row.detail for plan in explained for row in plan]


@pytest.mark.parametrize("oldest_first", [False, True])
@pytest.mark.parametrize(
    ("wanted", "index"),
    [
        (Filter(), "runs_by_age"),
        (Filter(since=1, until=2), "runs_by_age"),
        (Filter(status="parked"), "runs_by_status"),
        (Filter(trigger="bill"), "runs_by_trigger"),
        (Filter(["agent.helper", "function.fetch"]), "runs_by_name"),
    ],
)
async def test_a_page_of_runs_is_read_from_an_index_without_sorting(store, wanted, index, oldest_first):
    [after] = await all_runs(store)
    steps = await store.read(plans, list_runs, wanted, 50, after, oldest_first=oldest_first)
    assert steps
    assert all(step.startswith(f"SEARCH runs USING INDEX {index} ") for step in steps), steps


async def test_metrics_and_schedules_search_the_runs_and_never_scan_them(store):
    steps = await store.read(plans, figures.figures, 0.0) + await store.read(plans, slots.standing, ("bill", ""))
    assert sum(step.startswith("SEARCH runs") for step in steps) == 6
    assert not [step for step in steps if step.startswith("SCAN runs") or "TEMP B-TREE" in step]


async def test_overdue_runs_are_found_without_a_look_at_the_others(store):
    [step] = await store.read(plans, claims.hurry_overdue, 0.0)
    assert "runs_by_deadline" in step


@pytest.mark.parametrize(("trigger", "index"), [(None, "gaps_by_age"), ("bill", "gaps_by_trigger")])
async def test_slots_that_did_not_fire_are_read_from_an_index(store, trigger, index):
    [step] = await store.read(plans, slots.list_gaps, 5, trigger, 0.0)
    assert index in step
