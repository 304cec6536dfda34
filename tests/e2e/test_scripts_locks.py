"""`lock`."""

import asyncio

import pytest

from tests.support.scripts import DAY, HOUR, card, made, refuses, runs_of
from tests.support.team import ADMIN

HOLD = """
script:
  hold:
    lock: "deploy {{ input.name }}"
    call: erp.enter
    with: {n: "{{ input.n }}"}
    next: approve
  approve:
    ask: "Go on with {{ input.n }}?"
    timeout: 1h
    on_timeout: done
    options: {Finish: done, Fail: failed, Break: broken}
  done: {set: {}}
  failed: {fail: No.}
  broken: {call: erp.broken}
"""
CROSSING = """
script:
  first: {lock: "{{ input.first }}", wait: 1h, next: second}
  second: {lock: "{{ input.second }}"}
"""


@pytest.fixture
def team(team):
    team.erp.add("enter", lambda arguments: {})
    team.erp.add("broken", refuses)
    team.agent("hold", HOLD)
    team.agent("crossing", CROSSING)
    return team


async def hold(team, n, reason, name="api", **body):
    run = await team.begin("agent.hold", {"name": name, "n": n}, channel="#deploys", **body)
    await team.rests(run, reason)
    return run


async def test_others_park_in_order_across_a_restart_and_are_told_who_has_it(team):
    await team.start()
    runs = [await hold(team, 0, "question"), *[await hold(team, n, "lock") for n in (1, 2, 3)]]
    assert runs[0] in (await team.slack.posted("Waiting for deploy api")).plain
    await team.restart()
    for n, run in enumerate(runs):
        await team.rests(run, "question")
        assert made(team, "enter") == [{"n": each} for each in range(n + 1)]
        await team.slack.click(ADMIN, await card(team, f"Go on with {n}?"), "Finish")


async def test_a_name_is_the_same_in_any_case_and_spacing_and_other_names_are_free(team):
    await team.start()
    await hold(team, 0, "question")
    await hold(team, 1, "lock", " API ")
    await hold(team, 2, "question", "web")
    assert made(team, "enter") == [{"n": 0}, {"n": 2}]


async def test_of_many_runs_at_once_exactly_one_has_it(team):
    await team.start()
    runs = await asyncio.gather(*(team.begin("agent.hold", {"name": "api", "n": n}) for n in range(12)))
    assert sorted([(await team.rests(run)).reason for run in runs]) == ["lock"] * 11 + ["question"]


@pytest.mark.parametrize(
    ("how", "status"),
    [("Finish", "completed"), ("Fail", "failed"), ("Break", "failed"), ("cancel", "cancelled"), ("deadline", "failed")],
)
async def test_it_is_released_at_every_ending(team, how, status):
    await team.start()
    first, second = await hold(team, 0, "question", timeout=600), await hold(team, 1, "lock")
    if how == "cancel":
        await team.http("POST", f"/v1/runs/{first}/cancel")
    elif how == "deadline":
        team.clock.skip(600)
    else:
        await team.slack.click(ADMIN, await card(team, "Go on with 0?"), how)
    await team.rests(second, "question")
    assert (await team.row(first)).status == status


async def test_it_is_released_at_abandonment(team):
    team.agent("stuck", "script: {a: {lock: deploy api, prompt: Ask., output: {done: boolean}}}")
    team.model.play("Anything else?")
    await team.start()
    thread = await team.ask("stuck: go")
    await team.rests(thread, "message")
    team.clock.skip(DAY)
    second = await hold(team, 1, "lock")
    assert "stuck" in (await team.slack.posted("Waiting for deploy api")).plain
    team.clock.skip(30 * DAY)
    await team.rests(second, "question")
    assert (await team.row(thread)).status == "abandoned"


async def test_a_run_that_gives_up_waiting_leaves_the_line(team):
    await team.start()
    first, second, third = await hold(team, 0, "question"), await hold(team, 1, "lock"), await hold(team, 2, "lock")
    for run in (second, first):
        await team.http("POST", f"/v1/runs/{run}/cancel")
        await team.rests(run, "cancelled")
    await team.rests(third, "question")
    assert made(team, "enter") == [{"n": 0}, {"n": 2}]


async def test_a_run_can_take_its_own_lock_again(team):
    await team.start()
    run = await team.begin("agent.crossing", {"first": "a", "second": "a"})
    await team.rests(run, "timer")
    team.clock.skip(HOUR)
    assert (await team.rests(run, "completed", "failed", "lock")).status == "completed"


@pytest.mark.parametrize("pairs", [["ab", "ba"], ["ab", "bc", "ca"]])
async def test_of_runs_that_would_wait_for_each_other_one_fails_and_the_rest_go_on(team, pairs):
    await team.start()
    runs = [await team.begin("agent.crossing", {"first": first, "second": second}) for first, second in pairs]
    for run in runs:
        await team.rests(run, "timer")
    team.clock.skip(HOUR)
    rows = [await team.rests(run, "completed", "failed") for run in runs]
    assert [row.summary.error.code for row in rows if row.status == "failed"] == ["deadlock"]


async def test_a_child_that_wants_its_parents_lock_gets_an_error(team):
    team.agent("outer", "script: {a: {lock: deploy api, call: agent.hold, with: {input: {name: api, n: 0}}}}")
    await team.start()
    row = await team.rests(await team.begin("agent.outer"), "failed")
    assert (row.summary.error.code, made(team)) == ("deadlock", [])


async def test_a_circle_through_a_child_is_an_error_too(team):
    team.agent("outer", "script: {a: {lock: b, call: agent.hold, with: {input: {name: api, n: 0}}}}")
    await team.start()
    other = await team.begin("agent.crossing", {"first": "deploy api", "second": "b"})
    await team.rests(other, "timer")
    outer = await team.begin("agent.outer")
    await team.rests(outer, "child")
    team.clock.skip(HOUR)
    assert (await team.rests(other, "failed")).summary.error.code == "deadlock"
    await team.rests((await runs_of(team, "hold"))[0].id, "question")


async def test_stopping_a_parent_releases_its_childs_lock(team):
    team.agent("outer", "script: {a: {call: agent.hold, with: {input: {name: api, n: 0}}}}")
    await team.start()
    outer = await team.begin("agent.outer")
    await team.rests(outer, "child")
    second = await hold(team, 1, "lock")
    await team.http("POST", f"/v1/runs/{outer}/cancel")
    await team.rests(second, "question")


async def test_a_name_that_comes_to_nothing_is_an_error(team):
    await team.start()
    row = await team.rests(await team.begin("agent.crossing", {"first": " ", "second": "b"}))
    assert (row.status, row.summary.error.code) == ("failed", "template")
