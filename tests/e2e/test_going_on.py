"""What takes a stopped or waiting run further, and what must not."""

import asyncio
from datetime import UTC, datetime

import pytest

from bot.playground.model_answers import Answer, call
from runtime.clock import Clock
from runtime.config.loader import load
from runtime.engine.decide import decide
from runtime.engine.moves import Hold, Scene, Send
from runtime.record import events as e
from tests.support.scripts import DAY, HOUR, Gate, called, card, made, told
from tests.support.team import ADMIN, CLERK, MANAGER, Team
from tests.support.work import cast, only_run, player, recorded, stop_of

LOOK = call("erp__look")


@pytest.fixture
async def team(tmp_path, database):
    async with Team(tmp_path / "config", database, Clock(datetime(2027, 3, 10, 12, tzinfo=UTC).timestamp())) as team:
        team.erp.add("look", lambda arguments: {"n": len(team.erp.calls)})
        yield team


async def count(team, run, kind):
    return sum(isinstance(event, kind) for event in await team.events(run))


# Messages at a limit


async def test_a_turn_has_99_rounds_unless_the_config_says_otherwise(team):
    player(team, "helper", "erp.look")
    team.model.respond = lambda seen: Answer(calls=LOOK.calls, input_tokens=1, output_tokens=1)
    await team.start()
    assert await stop_of(team, await team.ask("Go"), "out_of_rounds") == ("turn.rounds", 99, 99)
    assert (len(team.model.requests), len(team.erp.calls)) == (99, 99)


@pytest.mark.parametrize(
    ("execution", "phase", "reason"),
    [
        ({"max_steps": 2}, {"call": "erp.look"}, "out_of_steps"),
        ({"spend": {"day": 0}}, {"prompt": "Hm."}, "out_of_budget"),
    ],
)
async def test_a_message_that_no_model_takes_up_continues_a_run_only_once(team, execution, phase, reason):
    team.settings(execution=execution)
    again = [{"when": "run.id", "to": "round"}, {"to": "end"}]
    team.agent("helper", {"script": {"round": phase | {"next": again}, "end": {"set": {}}}})
    await team.start()
    thread = await team.ask("Go")
    await card(team, "Continue", thread)
    await team.reply(thread, "Carry on, please")
    await recorded(team, thread, e.Stopped, 2)
    await team.rests(thread, reason)
    assert await count(team, thread, e.Stopped) == 2


async def test_the_message_of_someone_who_may_not_continue_is_kept_for_the_next_turn(team):
    player(team, "helper", "erp.look", limits={"rounds": 1})
    team.model.play(LOOK, "Done.")
    await team.start()
    thread = await team.ask("Go")
    notice = await card(team, "Continue", thread)
    await team.reply(thread, "Mind the credit note", MANAGER, mention=True)
    await told(team, MANAGER, "I kept your message")
    assert len(team.model.requests) == 1
    await team.slack.click(CLERK, notice, "Continue")
    await team.slack.posted("Done.", thread=thread)
    assert "Mind the credit note" in team.model.requests[-1].transcript


async def test_the_starters_reply_continues_a_child_and_a_bystanders_does_not(team):
    team.settings(execution={"firing": {"tokens": 1000}})
    player(team, "expert", "erp.look")
    player(team, "helper", script={"ask": {"call": "agent.expert", "with": {"message": "Go"}}})
    cast(team, expert=[Answer(calls=LOOK.calls, input_tokens=1000), "Found."], helper=["It waits.", "Going on."])
    await team.start()
    thread = await team.ask("Go")
    notice = await card(team, "or reply", thread)
    await team.reply(thread, "What now?", MANAGER, mention=True)
    await team.slack.posted("It waits.", thread=thread)
    assert (await team.row(await only_run(team, "agent.expert"))).reason == "out_of_tokens"
    await team.reply(thread, "Carry on, please")
    await team.rests(thread, "completed")
    await team.slack.until(lambda: f"Continued by <@{CLERK}>" in notice.plain)


async def test_the_message_that_continued_a_list_withdraws_none_of_its_later_calls(team):
    team.erp.add("pay", lambda arguments: {}, "write")
    team.settings(execution={"max_steps": 1})
    each = {"for_each": [1], "prompt": "Pay it.", "tools": ["erp.pay"]}
    player(team, "helper", script={"first": {"set": {}, "next": "each"}, "each": each})
    team.model.play(call("erp__pay"), "It waits for approval.")
    await team.start()
    thread = await team.ask("Go")
    await card(team, "Continue", thread)
    await team.reply(thread, "Carry on, please")
    await team.rests(thread, "approval")


# Stops and the messages around them


async def test_a_stop_cancels_a_turn_that_is_still_in_the_queue(team):
    team.settings(execution={"concurrency": 1})
    team.model.play("Hello.", Answer("Held.", hold=(hold := asyncio.Event())), "Paid.")
    await team.start()
    thread = await team.ask("Hello")
    await team.rests(thread, "completed")
    other = await team.ask("Take the only place", MANAGER)
    await team.model.asked(2)
    await team.reply(thread, "Pay them all")
    await team.reply(thread, "stop")
    await team.rests(thread, "cancelled")
    hold.set()
    await team.rests(other, "completed")
    assert len(team.model.requests) == 2


async def test_a_message_just_after_a_stop_is_answered(team):
    team.erp.add("grant", grant := Gate(), "write")
    script = {"grant": {"call": "erp.grant", "finally": "undo"}, "undo": {"call": "erp.look"}}
    player(team, "helper", script=script)
    team.model.play("It was undone.")
    await team.start()
    thread = await team.ask("Go")
    await called(team, "grant")
    await team.reply(thread, "stop")
    await team.reply(thread, "Was it undone?")
    await recorded(team, thread, e.Heard, 2)
    grant.open()
    await team.slack.posted("It was undone.", thread=thread)


# Waking from a child or a lock


async def test_waiting_for_children_spends_no_turn(team):
    team.settings(execution={"firing": {"turns": 2}, "function": {"parallel": 1}})
    team.agent("nap", "script: {nap: {wait: 1h}}")
    team.agent("job", {"script": {"each": {"for_each": [1, 2, 3, 4], "call": "agent.nap"}}})
    await team.start()
    run = await team.begin("agent.job")
    for n in range(1, 5):
        await recorded(team, run, e.Parked, n)
        team.clock.skip(HOUR)
    assert (await team.rests(run, "completed", "out_of_turns")).status == "completed"


async def test_waiting_for_children_renews_no_limit_of_the_turn(team):
    team.settings(execution={"max_steps": 3})
    team.agent("nap", "script: {nap: {wait: 1h}}")
    again = [{"when": "run.id", "to": "round"}, {"to": "end"}]
    team.agent("helper", {"script": {"round": {"call": "agent.nap", "next": again}, "end": {"set": {}}}})
    await team.start()
    thread = await team.ask("Go")
    await team.rests(thread, "child")
    for n in range(1, 4):
        await recorded(team, thread, e.Parked, n)
        team.clock.skip(HOUR)
    assert await stop_of(team, thread, "out_of_steps") == ("max_steps", 3, 3)


async def test_waiting_for_a_lock_spends_no_turn(team):
    team.settings(execution={"firing": {"turns": 1}})
    team.agent("holder", "script: {hold: {lock: ledger, wait: 1h}}")
    team.agent("job", "script: {go: {lock: ledger, call: erp.look}}")
    await team.start()
    await team.rests(await team.begin("agent.holder"), "timer")
    run = (await team.rests(await team.begin("agent.job"), "lock")).id
    team.clock.skip(HOUR)
    assert (await team.rests(run, "completed", "out_of_turns")).status == "completed"


# Budget


@pytest.mark.parametrize("how", ["reload", "restart"])
async def test_a_raised_cap_lets_parked_runs_go_on(team, how):
    team.settings(execution={"spend": {"month": 0}})
    team.model.respond = lambda seen: "Done."
    await team.start()
    runs = [await team.begin("agent.helper", message="Go", channel="#finance") for _ in range(3)]
    for run in runs:
        await team.rests(run, "out_of_budget")
    notice = await card(team, "goes on by itself")
    team.settings(execution={"spend": {"month": 5}})
    team.save()
    await (team.restart() if how == "restart" else team.bot.reload(lambda: load(team.folder, env=team.env)))
    for run in runs:
        await team.rests(run, "completed")
    await team.slack.until(lambda: not notice.buttons)


async def test_a_new_day_renews_the_budget_and_no_other_limit(team):
    team.settings(execution={"spend": {"day": 1}}, models={"default": {"price": {"input": 10_000, "output": 0}}})
    player(team, "helper", "erp.look", limits={"rounds": 2})
    team.model.play(Answer(calls=LOOK.calls, input_tokens=100), Answer(calls=LOOK.calls, input_tokens=1))
    await team.start()
    run = (await team.rests(await team.begin("agent.helper", message="Go"), "out_of_budget")).id
    team.clock.skip(DAY)
    assert await stop_of(team, run, "out_of_rounds") == ("turn.rounds", 2, 2)
    assert not (await team.state(run)).attended


# Functions that write


def checked_payment(team, paid, *steps):
    team.erp.add("check", lambda arguments: {"paid": paid and "pay" in made(team)})
    team.erp.add("reserve", lambda arguments: {}, "write")
    team.erp.add("pay", pay := Gate(), "write")
    team.function("send", {"steps": {name: {"call": f"erp.{name}"} for name in (*steps, "pay")}})
    team.function("outer", {"steps": {"send": {"call": "function.send"}}})
    return pay


async def run_it_again(team, pay, target, **more):
    check = {"call": "erp.check", "next": [{"when": "check.paid", "to": "done"}, {"to": "pay"}]}
    phase = {"call": target, "resume_from": "check", "on_error": "wrong"} | more
    team.agent("job", {"script": {"check": check, "pay": phase, "done": {"set": {}}, "wrong": {"fail": "No."}}})
    await team.start()
    run = await team.begin("agent.job", channel="#finance")
    await called(team, "pay")
    await team.restart()
    pay.open()
    await team.slack.click(ADMIN, await card(team, "It happened"), "Run it again")
    await team.rests(run, "completed")
    assert len({each.key for each in team.erp.calls if each.tool == "pay"}) == 1
    return " ".join(made(team))


@pytest.mark.parametrize(
    ("target", "paid", "calls"),
    [
        ("function.send", True, "check look pay check"),
        ("function.send", False, "check look pay check look pay"),
        ("function.outer", False, "check look pay check look pay"),
    ],
)
async def test_run_it_again_inside_a_function_checks_afresh_and_keeps_the_key(team, target, paid, calls):
    assert await run_it_again(team, checked_payment(team, paid, "look"), target) == calls


async def test_a_function_that_has_made_another_write_is_not_begun_again(team):
    assert (
        await run_it_again(team, checked_payment(team, False, "reserve"), "function.outer") == "check reserve pay pay"
    )


@pytest.mark.parametrize(
    ("first", "calls"), [("look", "check look pay check look pay"), ("reserve", "check reserve pay pay")]
)
async def test_an_earlier_nested_function_rules_out_going_back_only_if_it_wrote(team, first, calls):
    pay = checked_payment(team, False)
    team.function("first", {"steps": {"go": {"call": f"erp.{first}"}}})
    team.function("outer", {"steps": {"first": {"call": "function.first"}, "send": {"call": "function.send"}}})
    assert await run_it_again(team, pay, "function.outer") == calls


@pytest.mark.parametrize("target", ["function.hold", "function.deeper"])
async def test_going_back_keeps_the_keys_of_the_functions_under_a_functions_own_list(team, target):
    pay = checked_payment(team, False)
    team.erp.add("hold", lambda arguments: {}, "idempotent")
    team.function("hold", {"steps": {"go": {"call": "erp.hold"}}})
    team.function("deeper", {"steps": {"go": {"call": "function.hold"}}})
    team.function("outer", {"steps": {"each": {"for_each": [1, 2], "call": target}, "pay": {"call": "erp.pay"}}})
    assert await run_it_again(team, pay, "function.outer") == "check hold hold pay check hold hold pay"
    keys = [each.key for each in team.erp.calls if each.tool == "hold"]
    assert set(keys[:2]) == set(keys[2:]) and len(set(keys)) == 2


async def test_a_function_under_a_list_is_not_begun_again(team):
    assert await run_it_again(team, checked_payment(team, False), "function.send", for_each=[1]) == "check pay pay"


async def test_a_function_that_was_offered_as_a_read_makes_no_write_after_a_reload(team):
    team.erp.add("pay", lambda arguments: {}, "write")
    team.function("inner", "steps: {go: {call: erp.look}}")
    team.function("outer", "steps: {go: {call: function.inner}}")
    player(team, "helper", "function.outer")
    team.model.play(Answer(calls=call("function__outer").calls, hold=(hold := asyncio.Event())), "Done.")
    await team.start()
    thread = await team.ask("Go")
    await team.model.asked()
    team.function("inner", "steps: {go: {call: erp.pay}}")
    await team.bot.reload(lambda: load(team.folder, env=team.env))
    hold.set()
    await team.rests(thread, "completed")
    assert made(team) == []
    assert "no longer a read" in team.model.requests[-1].results[0].text


# Deadlines


async def test_a_deadline_that_has_passed_sets_no_timer_while_a_write_lands(team):
    team.erp.add("grant", Gate(), "write")
    team.agent("job", "script: {grant: {call: erp.grant, finally: undo}, undo: {call: erp.look}}")
    await team.start()
    id = await team.begin("agent.job", timeout=10)
    await called(team, "grant")
    run = await team.state(id)
    flying = {key: Send(key, each) for key, each in run.calls.items()}
    moves = decide(Scene(run, team.bot.deployment.config, run.created + 11, 11, {}, flying))
    assert moves == [Hold()]


# API keys


async def test_a_limited_key_neither_learns_of_nor_blocks_the_idempotency_keys_of_other_agents(team):
    narrow = {"key": "key-for-two-agents", "allow": ["agent.a", "agent.b"]}
    team.settings(http={"api_keys": ["key-of-the-tests", narrow]})
    for name in ("a", "b", "payroll"):
        team.agent(name, "script: {go: {set: {}}}")
    await team.start()

    async def send(agent, key, bearer="key-of-the-tests"):
        headers = {"Idempotency-Key": key, "Authorization": f"Bearer {bearer}"}
        return (await team.http("POST", "/v1/runs", {"agent": agent}, headers))[0]

    assert [await send("a", "first", narrow["key"]), await send("payroll", "first")] == [202, 202]
    assert [await send("payroll", "second"), await send("a", "second", narrow["key"])] == [202, 202]
    # A retry is safe under any key that reaches the agent, and reuse by one caller is still refused.
    assert [await send("a", "first"), await send("b", "first", narrow["key"]), await send("b", "first")] == [
        200,
        409,
        409,
    ]
