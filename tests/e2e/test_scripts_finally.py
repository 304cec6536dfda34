"""`finally` runs once, at any ending."""

import asyncio

import pytest

from bot.playground.model_answers import Answer
from tests.support.scripts import DAY, HOUR, Gate, called, card, made, refuses
from tests.support.team import ADMIN, CLERK

WAIT = {"wait": "4h"}
ASK = {"ask": "Done?", "timeout": "1h", "on_timeout": "last", "options": {"Yes": "last"}}


@pytest.fixture
def team(team):
    team.erp.add("grant", lambda arguments: {"id": "G-1"}, "write")
    team.erp.add("revoke", lambda arguments: {}, "write")
    return team


async def begin(team, middle=WAIT, grant=None, revoke=None, **more):
    script = {
        "grant": {"call": "erp.grant", "finally": "revoke", "next": "middle"} | (grant or {}),
        "middle": middle,
        "revoke": {"call": "erp.revoke"} | (revoke or {}),
        "last": {"set": {}},
    }
    team.agent("access", {"script": script | more})
    await team.start()
    return await team.ask("access: please")


async def stop(team, thread):
    """A run that is waiting for a call gives no sign of having heard, so this leaves it a moment."""
    await team.reply(thread, "stop")
    await asyncio.sleep(0.2)


async def alarmed(team, thread):
    assert (await team.rests(thread, "failed", "cancelled", "completed")).summary.error.code == "cleanup_failed"
    await team.slack.posted("could not clean up", channel="#agent-ops")
    await team.slack.posted("check by hand", thread=thread)


@pytest.mark.parametrize(
    ("middle", "status"),
    [
        ({"set": {}}, "completed"),
        ({"next": "revoke"}, "completed"),
        ({"fail": "No."}, "failed"),
        ({"say": "{{ grant.missing }}"}, "failed"),
    ],
)
async def test_it_runs_once_when_the_script_ends_and_keeps_the_status(team, middle, status):
    thread = await begin(team, middle)
    assert ((await team.rests(thread)).status, made(team)) == (status, ["grant", "revoke"])


async def test_it_does_not_run_if_its_phase_never_began(team):
    thread = await begin(team, {"set": {}}, grant={"when": "false"})
    assert ((await team.rests(thread)).status, made(team)) == ("completed", [])


async def test_it_runs_when_its_own_phase_fails(team):
    team.erp.add("grant", refuses, "write")
    thread = await begin(team)
    assert ((await team.rests(thread)).status, made(team)) == ("failed", ["grant", "revoke"])


@pytest.mark.parametrize("middle", [WAIT, ASK])
async def test_it_runs_at_a_stop_after_a_restart(team, middle):
    thread = await begin(team, middle)
    await team.rests(thread, "timer", "question")
    await team.restart()
    await team.reply(thread, "stop")
    await team.rests(thread, "cancelled")
    assert made(team) == ["grant", "revoke"]


async def test_it_runs_at_abandonment(team):
    team.model.play("Anything else?")
    thread = await begin(team, {"prompt": "Ask.", "output": {"done": "boolean"}})
    await team.rests(thread, "message")
    team.clock.skip(31 * DAY)
    await team.rests(thread, "abandoned")
    assert made(team) == ["grant", "revoke"]


async def test_it_runs_when_recovery_gives_up(team):
    team.settings(execution={"recovery": {"max_failures": 1}})
    team.model.play(Answer(status=529))
    thread = await begin(team, {"prompt": "Think."})
    await team.rests(thread, "abandoned")
    assert made(team) == ["grant", "revoke"]


async def test_it_runs_at_the_callers_deadline(team):
    await team.rests(await begin(team), "timer")
    run = await team.begin("agent.access", timeout=600)
    await team.rests(run, "timer")
    team.clock.skip(600)
    assert (await team.rests(run, "failed")).summary.error.limit == "timeout"
    assert made(team) == ["grant", "grant", "revoke"]


@pytest.mark.parametrize("then", [None, "note"])
async def test_a_spend_cap_does_not_hold_it_up_even_if_it_needs_a_model(team, then):
    team.settings(execution={"spend": {"day": 0.01}})
    team.model.play(Answer("Dear.", input_tokens=100_000), "Noted.")
    middle = {"prompt": "Think."} | ({"next": then} if then else {})
    thread = await begin(team, middle, grant={"finally": "note"}, note={"prompt": "Note it.", "next": "revoke"})
    assert ((await team.rests(thread)).status, made(team)) == ("completed", ["grant", "revoke"])


async def test_it_runs_when_a_run_that_is_out_of_budget_is_stopped(team):
    team.settings(execution={"spend": {"day": 0.01}})
    team.model.play(Answer("Dear.", input_tokens=100_000))
    thread = await begin(team, {"prompt": "Think.", "next": "middle"})
    await team.slack.click(CLERK, await card(team, "out of budget", thread), "Stop")
    await team.rests(thread, "cancelled")
    assert made(team) == ["grant", "revoke"]


async def test_it_has_steps_of_its_own(team):
    team.settings(execution={"max_steps": 2})
    thread = await begin(team, {"set": {}}, revoke={"next": "a"}, a={"next": "b"}, b={"say": "All undone."})
    await team.slack.posted("All undone.")
    assert (await team.rests(thread)).status == "completed"


# A change in flight


@pytest.mark.parametrize("effect", ["write", "idempotent"])
async def test_a_stop_lets_the_change_land_so_that_it_is_undone_with_its_result(team, effect):
    team.erp.add("grant", grant := Gate({"id": "G-1"}), effect)
    thread = await begin(team, revoke={"with": {"id": "{{ grant.id }}"}})
    await called(team, "grant")
    await stop(team, thread)
    grant.open()
    await team.rests(thread, "cancelled", "failed")
    assert made(team, "revoke") == [{"id": "G-1"}]


async def test_a_stop_lets_a_functions_write_land_first(team):
    team.erp.add("grant", grant := Gate(), "write")
    team.erp.add("revoke", lambda arguments: {"after": grant.answered}, "write")
    team.function("grant", "steps: {grant: {call: erp.grant}}")
    thread = await begin(team, grant={"call": "function.grant"})
    await called(team, "grant")
    await stop(team, thread)
    grant.open()
    await team.rests(thread, "cancelled")
    assert (await team.state(thread)).results["revoke"] == {"after": 1}


async def test_a_deadline_that_passes_during_a_crash_still_undoes_an_idempotent_change(team):
    await team.rests(await begin(team), "timer")
    team.erp.add("grant", Gate(), "idempotent")
    await team.restart()
    run = await team.begin("agent.access", timeout=600)
    await called(team, "grant", 2)
    await team.kill()
    team.clock.skip(600)
    await team.start()
    await team.rests(run, "failed")
    assert made(team) == ["grant", "grant", "revoke"]


async def test_it_runs_when_the_write_was_lost_and_someone_presses_stop(team):
    team.erp.add("grant", Gate(), "write")
    thread = await begin(team)
    await called(team, "grant")
    await team.restart()
    await team.slack.click(CLERK, await card(team, "It happened", thread), "Stop")
    await team.slack.posted("may have happened", thread=thread)
    assert made(team) == ["grant", "revoke"]


# While it runs


@pytest.mark.parametrize("middle", [{"set": {}}, {"next": "revoke"}])
async def test_a_stop_does_not_cut_it_off(team, middle):
    team.erp.add("revoke", revoke := Gate(), "write")
    thread = await begin(team, middle)
    await called(team, "revoke")
    await stop(team, thread)
    revoke.open()
    await team.rests(thread, "completed", "cancelled")
    assert (await team.state(thread)).results["revoke"] == {"done": True}
    assert made(team) == ["grant", "revoke"]


@pytest.mark.parametrize("middle", [{"set": {}}, {"next": "revoke"}])
async def test_its_failure_raises_an_alarm_even_if_a_stop_races_it(team, middle):
    gate = Gate()

    async def revoke(arguments):
        refuses(await gate(arguments))

    team.erp.add("revoke", revoke, "write")
    thread = await begin(team, middle)
    await called(team, "revoke")
    await stop(team, thread)
    gate.open()
    await alarmed(team, thread)
    assert made(team) == ["grant", "revoke"]


async def test_an_idempotent_one_is_repeated_after_a_crash(team):
    team.erp.add("revoke", revoke := Gate(), "idempotent")
    thread = await begin(team, {"fail": "No."})
    await called(team, "revoke")
    await team.restart()
    revoke.open()
    assert (await team.rests(thread)).summary.error.message == "No."
    assert made(team) == ["grant", "revoke", "revoke"]


@pytest.mark.parametrize("middle", [{"set": {}}, {"next": "revoke"}])
@pytest.mark.parametrize("then", ["stop", "silence"])
async def test_its_lost_write_is_never_sent_again_unasked_and_raises_an_alarm(team, middle, then):
    team.erp.add("revoke", Gate(), "write")
    thread = await begin(team, middle)
    await called(team, "revoke")
    await team.restart()
    question = await card(team, "It happened", thread)
    if then == "stop":
        await team.slack.click(ADMIN, question, "Stop")
    else:
        team.clock.skip(31 * DAY)
    await alarmed(team, thread)
    assert made(team) == ["grant", "revoke"]


# Several


async def test_several_run_newest_first_and_one_failure_skips_no_other(team):
    team.erp.add("unmount", refuses, "write")
    middle = {"finally": "unmount", "wait": "4h"}
    thread = await begin(team, middle, unmount={"call": "erp.unmount"})
    await team.rests(thread, "timer")
    await team.reply(thread, "stop")
    await alarmed(team, thread)
    assert made(team) == ["grant", "unmount", "revoke"]


async def test_a_loop_that_grants_again_revokes_again(team):
    again = [{"when": "count.n < 2", "to": "grant"}, {"to": "last"}]
    count = {"set": {"n": "{{ 2 if count is defined else 1 }}"}, "next": again}
    thread = await begin(team, {"next": "revoke"}, revoke={"next": "count"}, count=count)
    await team.rests(thread, "completed")
    assert made(team) == ["grant", "revoke"] * 2


async def test_a_childs_runs_before_its_parents(team):
    team.erp.add("unmount", lambda arguments: {}, "write")
    team.agent("inner", "script: {hold: {wait: 4h, finally: unmount}, unmount: {call: erp.unmount}}")
    thread = await begin(team, {"call": "agent.inner"})
    await team.rests(thread, "child")
    await team.reply(thread, "stop")
    await team.rests(thread, "cancelled")
    assert made(team) == ["grant", "unmount", "revoke"]


# Locks


async def test_a_run_that_is_still_waiting_for_the_lock_undoes_nothing(team):
    first = await begin(team, grant={"lock": "db"})
    await team.rests(first, "timer")
    second, third = await team.ask("access: me too"), await team.ask("access: and me")
    await asyncio.gather(team.rests(second, "lock"), team.rests(third, "lock"))
    await team.reply(second, "stop")
    await team.rests(second, "cancelled")
    assert made(team) == ["grant"]
    team.clock.skip(4 * HOUR)
    await team.rests(third, "timer")
    await team.reply(third, "stop")
    await team.rests(third, "cancelled")
    assert made(team) == ["grant", "revoke"] * 2


async def test_an_earlier_phases_runs_when_a_wait_for_a_lock_is_stopped(team):
    first = await begin(team, WAIT | {"lock": "db"})
    await team.rests(first, "timer")
    second = await team.ask("access: me too")
    await team.rests(second, "lock")
    await team.reply(second, "stop")
    await team.rests(second, "cancelled")
    assert made(team) == ["grant", "grant", "revoke"]
