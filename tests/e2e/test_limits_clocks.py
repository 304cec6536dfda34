"""Each time under `execution`: work that ends just inside it is done, and at it the setting is named."""

import asyncio

import pytest

from bot.playground.model_answers import Answer, call
from runtime.record import events as e
from tests.support.work import Held, called, cast, limit_of, only_run, player, recorded, stop_of, view

MARGIN = 10
"""Real time also passes."""
DAY = 86_400


@pytest.fixture(params=[False, True], ids=["inside", "past"])
def over(request):
    return request.param


@pytest.fixture
def held(team):
    """`erp.slow`, under no timeout but those that the test sets."""
    team.erp.add("slow", held := Held())
    team.function("f", "steps: {go: {call: erp.slow}}")
    team.settings(
        execution={"tool_timeout": 3600, "model_timeout": 3600},
        mcp={"erp": {"request_timeout": 3600}},
        models={"default": {"request_timeout": 3600}},
    )
    return held


def wait_out(team, seconds, over, finish):
    team.clock.skip(seconds if over else seconds - MARGIN)
    if not over:
        finish()


async def outcome(team, run):
    ended = await view(team, run, "completed", "failed")
    return "completed" if ended["status"] == "completed" else limit_of(ended)


async def test_run_timeout_covers_nested_functions(team, held, over):
    team.erp.add("first", first := Held())
    team.function("outer", "steps: {first: {call: erp.first}, each: {for_each: [1], call: function.f}}")
    await team.start()
    run = await team.begin("function.outer")
    await called(team, "first")
    team.clock.skip(200)
    first.let_go()
    await called(team, "slow")
    wait_out(team, 100, over, held.let_go)
    assert await outcome(team, run) == ("run_timeout" if over else "completed")


async def test_a_steps_retries_add_no_time_to_its_function(team, held):
    team.function("f", "steps: {go: {call: erp.slow, timeout: 200, retry: 3}}")
    await team.start()
    run = await team.begin("function.f")
    for attempt, seconds in ((1, 200), (2, 100)):
        await called(team, "slow", attempt)
        team.clock.skip(seconds)
    assert (await outcome(team, run), len(team.erp.calls)) == ("run_timeout", 2)


async def test_run_timeout_counts_time_in_the_queue(team, held, over):
    team.settings(execution={"concurrency": 1, "turn": {"timeout": 900}})
    team.agent("ahead", "script: {go: {call: erp.slow}}")
    await team.start()
    await team.begin("agent.ahead")
    await called(team, "slow")
    run = await team.begin("function.f")
    team.clock.skip(300 if over else 300 - MARGIN)
    held.let_go()
    assert (await outcome(team, run), len(team.erp.calls)) == (("run_timeout", 1) if over else ("completed", 2))


@pytest.mark.parametrize(("deployment", "profile", "limit"), [(60, 60, "model_timeout"), (60, 40, "request_timeout")])
async def test_model_timeout_or_the_profiles_if_that_is_smaller(team, over, deployment, profile, limit):
    team.settings(execution={"model_timeout": deployment}, models={"default": {"request_timeout": profile}})
    team.function("f", "steps: {go: {prompt: Hm.}}")
    team.model.play(Answer("Yes.", hold=(free := asyncio.Event())))
    await team.start()
    run = await team.begin("function.f")
    await team.model.asked()
    wait_out(team, profile, over, free.set)
    assert await outcome(team, run) == (limit if over else "completed")


async def test_tool_timeout(team, held, over):
    team.settings(execution={"tool_timeout": 30})
    await team.start()
    run = await team.begin("function.f")
    await called(team, "slow")
    wait_out(team, 30, over, held.let_go)
    assert await outcome(team, run) == ("tool_timeout" if over else "completed")


async def test_turn_timeout(team, held, over):
    player(team, "helper", "erp.slow")
    team.model.play(call("erp__slow"), "Seen.")
    await team.start()
    thread = await team.ask("Go")
    await called(team, "slow")
    wait_out(team, 240, over, held.let_go)
    if over:
        assert await stop_of(team, thread, "out_of_time") == ("turn.timeout", 240, 240)
    else:
        await team.slack.posted("Seen.", thread=thread)


async def test_firing_timeout_adds_up_the_turns(team, held, over):
    team.agent("job", "script: {go: {call: erp.slow}}")
    await team.start()
    run = await team.begin("agent.job")
    for turn in (1, 2, 3):
        await called(team, "slow", turn)
        team.clock.skip(240)
    await called(team, "slow", 4)
    wait_out(team, 900 - 3 * 240, over, held.let_go)
    if over:
        assert await stop_of(team, run, "out_of_time") == ("firing.timeout", 900, 900)
    else:
        assert await outcome(team, run) == "completed"


async def test_delegation_wait(team, held, over):
    team.agent("one", "script: {go: {call: erp.slow, result: Finished}}")
    player(team, "helper", "agent.one")
    cast(team, helper=[call("agent__one", message="Go"), "Over."])
    await team.start()
    thread = await team.ask("Go")
    await called(team, "slow")
    wait_out(team, 30, over, held.let_go)
    await team.slack.posted("Over.", thread=thread)
    assert ("check_task" if over else "Finished") in team.model.requests[-1].results[0].text


async def test_delegation_timeout(team, held, over):
    team.agent("one", "script: {go: {call: erp.slow}}")
    team.agent("job", "script: {go: {call: agent.one}}")
    await team.start()
    run = await team.begin("agent.job")
    await called(team, "slow")
    wait_out(team, 240, over, held.let_go)
    assert await outcome(team, run) == ("delegation.timeout" if over else "completed")
    await only_run(team, "agent.one")


async def test_recovery_lease_is_renewed_for_as_long_as_the_work_takes(team, held):
    await team.start()
    run = await team.begin("function.f")
    await called(team, "slow")
    team.clock.skip(61)
    await team.http("GET", f"/v1/runs/{run}?wait=0.2")
    held.let_go()
    assert (await outcome(team, run), len(team.erp.calls)) == ("completed", 1)


async def test_recovery_give_up_after(team, held, over):
    team.model.play(Answer(status=529, retry_after=600), Answer(status=529, retry_after=600), "Back.")
    await team.start()
    run = await team.begin("agent.helper", message="Go")
    await recorded(team, run, e.Faulted)
    team.clock.skip(3600 if over else 3600 - MARGIN)
    await recorded(team, run, e.Faulted, 2)
    team.clock.skip(MARGIN)
    ended = await view(team, run)
    assert (ended["status"], ended["error"] and ended["error"]["limit"]) == (
        ("abandoned", "recovery.give_up_after") if over else ("completed", None)
    )


async def test_abandon_after(team, over):
    team.settings(execution={"max_steps": 1})
    team.agent("helper", "script: {one: {say: One., next: two}, two: {say: Two.}}")
    await team.start()
    thread = await team.ask("Go")
    card = await team.slack.posted("Continue", thread=thread)
    await team.rests(thread, "out_of_steps")
    team.clock.skip(31 * DAY - (0 if over else MARGIN))
    if over:
        assert (await view(team, thread, "abandoned"))["error"]["limit"] == "abandon_after"
        await team.slack.posted("abandoned", "#agent-ops")
    else:
        await team.slack.click("U0CLERK", card, "Continue")
        await team.slack.posted("Two.", thread=thread)
    await team.slack.until(lambda: not card.buttons)


# A caller's deadline


@pytest.mark.parametrize(("timeout", "ends", "limit"), [(50, 50, "timeout"), (3000, 300, "run_timeout")])
async def test_a_deadline_shortens_a_run_and_never_lengthens_it(team, held, over, timeout, ends, limit):
    team.function("outer", "steps: {go: {call: function.f}}")
    await team.start()
    run = await team.begin("function.outer", timeout=timeout)
    await called(team, "slow")
    wait_out(team, ends, over, held.let_go)
    assert await outcome(team, run) == (limit if over else "completed")
    await team.rests(await only_run(team, "function.f"), "completed", "cancelled", "failed")


@pytest.mark.parametrize("answer", ["It happened", "Run it again"])
async def test_a_deadline_that_cuts_a_write_off_asks_about_it_and_does_nothing_more(team, held, answer):
    team.erp.add("slow", held, "write")
    await team.start()
    run = await team.begin("function.f", timeout=50)
    await called(team, "slow")
    team.clock.skip(50)
    await team.rests(run, "unknown_outcome")
    await team.slack.click("U0ADMIN", await team.slack.posted("It happened", "#agent-ops"), answer)
    assert (await outcome(team, run), len(team.erp.calls)) == ("timeout", 1)


async def test_a_deadline_leaves_a_childs_open_question_about_a_write_and_frees_the_place(team, held):
    team.erp.add("slow", held, "write")
    team.function("outer", "steps: {go: {call: function.f}}")
    await team.start()
    run = await team.begin("function.outer", timeout=50)
    await called(team, "slow")
    await team.restart()
    await team.rests(run, "child")
    team.clock.skip(50)
    await recorded(team, run, e.Paused, 2)
    await team.rests(run, "child")
    await team.slack.click("U0ADMIN", await team.slack.posted("It happened", "#agent-ops"), "It happened")
    assert await outcome(team, run) == "timeout"
