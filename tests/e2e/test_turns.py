"""Chat turns, and the limits that stop them."""

import asyncio
import itertools
import re

import pytest

from bot.playground.model_answers import Answer, call
from tests.support.team import CLERK

LOOK = "erp__get_invoice"


@pytest.fixture
def helper(team):
    """Gives a function that starts the bot with these limits."""
    numbers = itertools.count()
    team.erp.add("get_invoice", lambda arguments: {"amount": 120, "read": next(numbers)})

    async def start(**limits):
        team.agent("helper", {"instructions": "Be brief.", "tools": ["erp.get_invoice"], "limits": limits})
        await team.start()

    return start


async def test_a_mention_is_answered_in_its_thread_after_a_look_up(team, helper):
    team.model.play(call(LOOK, invoice="INV-1"), "It is 120.")
    await helper()
    thread = await team.ask("How much is INV-1?")
    await team.slack.posted("It is 120.", thread=thread)
    row = await team.rests(thread)
    assert (row.status, row.summary.output) == ("completed", {"text": "It is 120."})
    assert row.summary.usage.dollars > 0
    assert [each.arguments for each in team.erp.calls] == [{"invoice": "INV-1"}]


async def test_a_reply_is_a_new_turn_of_the_same_conversation(team, helper):
    team.model.play("First.", "Second.")
    await helper()
    thread = await team.ask("One")
    await team.slack.posted("First.")
    await team.reply(thread, "Two")
    await team.slack.posted("Second.", thread=thread)
    assert len(team.model.requests) == 2


async def test_a_write_waits_for_approval_and_survives_a_kill(team):
    team.erp.add("pay", lambda arguments: {"receipt": "R-1"}, "write")
    team.agent("helper", "tools: [erp.pay]")
    team.model.play(call("erp__pay", amount=5), "Paid.")
    await team.spawn()
    thread = await team.ask("Pay it")
    card = await team.slack.posted("Approve")
    await team.rests(thread, "approval")
    await team.restart()
    assert not team.erp.calls
    await team.slack.click(CLERK, card, "Approve")
    await team.slack.posted("Paid.", thread=thread)
    assert len(team.erp.calls) == 1


async def test_messages_that_arrive_during_a_turn_are_kept_in_order_for_the_next(team, helper):
    release = asyncio.Event()
    team.model.play(Answer("First.", hold=release), "Second.")
    await helper()
    thread = await team.ask("One")
    await team.model.asked()
    await team.reply(thread, "Two")
    await team.reply(thread, "Three")
    release.set()
    await team.slack.posted("Second.")
    assert re.findall("> (One|Two|Three)", team.model.requests[1].transcript) == ["One", "Two", "Three"]
    assert len(team.model.requests) == 2


async def test_reads_of_one_round_run_side_by_side_and_writes_one_at_a_time(team):
    both, writing, overlaps = asyncio.Barrier(2), set(), []

    async def read(arguments):
        await both.wait()
        return "read"

    async def write(arguments):
        writing.add(arguments["n"])
        await team.erp.called("look", 2)
        overlaps.append(len(writing))
        writing.clear()
        return "written"

    team.erp.add("look", read)
    team.erp.add("put", write, "write")
    team.agent("helper", "tools: [erp.look, {tool: erp.put, approval: never}]")
    calls = [(name, {"n": n}) for name in ("erp__put", "erp__look") for n in (1, 2)]
    team.model.play(Answer(calls=calls), "Done.")
    await team.start()
    await team.ask("Go")
    await team.slack.posted("Done.")
    assert overlaps == [1, 1]
    assert [each.arguments["n"] for each in team.erp.calls if each.tool == "put"] == [1, 2]


async def test_the_model_sees_only_the_listed_tools_and_any_other_is_refused(team, helper):
    team.erp.add("pay", lambda arguments: "paid", "write")
    made_up = ["erp__pay", "finish_phase", "agent__helper", "http"]
    team.model.play(Answer(calls=[(name, {}) for name in made_up]), "Sorry.")
    await helper()
    await team.ask("Pay")
    await team.slack.posted("Sorry.")
    assert list(team.model.requests[0].tools) == [LOOK]
    assert team.model.requests[1].transcript.count("There is no tool named") == 4
    assert not team.erp.calls


async def test_a_reply_can_make_64_calls(team, helper):
    team.model.play(Answer(calls=[(LOOK, {"n": n}) for n in range(66)]), "Done.")
    await helper()
    await team.ask("All")
    await team.slack.posted("Done.")
    assert sorted(each.arguments["n"] for each in team.erp.calls) == list(range(64))
    assert team.model.requests[1].transcript.count("at most 64 calls") == 2


async def test_a_turn_calls_a_third_party_server(team):
    team.settings(mcp={"time": {"command": "python", "args": ["-m", "mcp_server_time", "--local-timezone", "UTC"]}})
    team.agent("helper", "tools: [time.convert_time]")
    team.model.play(
        call("time__convert_time", source_timezone="UTC", time="12:00", target_timezone="Asia/Tokyo"), "Ok."
    )
    await team.start()
    await team.ask("What is noon in Tokyo?")
    await team.slack.posted("Ok.", timeout=60)
    assert "T21:00:00+09:00" in team.model.requests[1].transcript


# The four stops


async def stopped(team, thread, reason, *figures):
    card = await team.slack.posted("Continue", thread=thread)
    await team.rests(thread, reason)
    for figure in figures:
        assert figure in card.plain
    return card


async def goes_on(team, thread, card, how):
    team.model.play("Finished.")
    if how == "button":
        await team.slack.click(CLERK, card, "Continue")
    else:
        await team.reply(thread, "Carry on")
    await team.slack.posted("Finished.", thread=thread)
    await team.rests(thread, "completed")
    await team.slack.until(lambda: not any(block["type"] == "actions" for block in card.blocks))
    assert ("Carry on" in team.model.requests[-1].transcript) == (how == "message")


both_ways = pytest.mark.parametrize("how", ["button", "message"])


@both_ways
async def test_out_of_rounds_is_told_and_goes_on_with_all_that_it_did(team, helper, how):
    team.model.play(call(LOOK), call(LOOK))
    await helper(rounds=2)
    thread = await team.ask("Audit")
    card = await stopped(team, thread, "out_of_rounds", "ut of rounds", "2 of 2 rounds", "erp.get_invoice 2 times")
    await team.restart()
    await goes_on(team, thread, card, how)
    assert len(team.erp.calls) == 2
    assert team.model.requests[-1].transcript.count("120") == 2


@both_ways
async def test_out_of_time_cuts_a_read_off_and_tells_the_model(team, how):
    team.erp.add("slow", lambda arguments: asyncio.Event().wait())
    team.agent("helper", {"tools": ["erp.slow"], "limits": {"timeout": 20}})
    team.model.play(call("erp__slow"))
    await team.start()
    thread = await team.ask("Wait")
    await team.erp.called("slow")
    team.clock.skip(21)
    card = await stopped(team, thread, "out_of_time", "ut of time", "20 of 20 seconds")
    await goes_on(team, thread, card, how)
    assert "cut off" in team.model.requests[-1].transcript
    assert len(team.erp.calls) == 1


@both_ways
async def test_a_slow_model_is_out_of_time(team, helper, how):
    team.model.play(Answer("Late.", hold=asyncio.Event()))
    await helper()
    thread = await team.ask("Think")
    await team.model.asked()
    team.clock.skip(61)
    await goes_on(team, thread, await stopped(team, thread, "out_of_time", "model_timeout"), how)


@both_ways
async def test_out_of_tokens_is_checked_before_each_request(team, helper, how):
    team.model.play(Answer(calls=[(LOOK, {})], input_tokens=900, output_tokens=100))
    await helper(tokens=1000)
    thread = await team.ask("Audit")
    card = await stopped(team, thread, "out_of_tokens", "ut of tokens", "1,000 of 1,000 tokens")
    assert len(team.model.requests) == 1
    await goes_on(team, thread, card, how)


@both_ways
async def test_a_reply_that_hits_max_tokens_runs_no_call_and_keeps_its_text(team, helper, how):
    team.model.play(Answer("The first half", calls=[(LOOK, {})], stop_reason="max_tokens", output_tokens=4096))
    await helper()
    thread = await team.ask("Write")
    card = await stopped(team, thread, "out_of_tokens", "4,096 of 4,096 tokens", "max_tokens")
    await team.slack.posted("The first half")
    await goes_on(team, thread, card, how)
    assert not team.erp.calls


@both_ways
@pytest.mark.parametrize("cycle", [1, 2])
async def test_the_same_calls_with_the_same_results_are_repeating(team, how, cycle):
    team.erp.add("get_invoice", lambda arguments: "the same")
    team.agent("helper", "tools: [erp.get_invoice]")
    team.model.play(*(call(LOOK, n=n % cycle) for n in range(3 * cycle)))
    await team.start()
    thread = await team.ask("Loop")
    await goes_on(team, thread, await stopped(team, thread, "repeating", "epeating itself", "3 times"), how)


async def test_the_same_call_with_new_results_is_not_repeating(team, helper):
    team.model.play(*[call(LOOK)] * 5, "Ready.")
    await helper()
    await team.ask("Poll")
    await team.slack.posted("Ready.")
    assert len(team.erp.calls) == 5


async def test_stop_on_a_limit_notice_cancels_and_the_thread_stays_usable(team, helper):
    team.model.play(call(LOOK), "Again.")
    await helper(rounds=1)
    thread = await team.ask("Audit")
    await team.slack.click(CLERK, await stopped(team, thread, "out_of_rounds"), "Stop")
    await team.rests(thread, "cancelled")
    await team.reply(thread, "Hello")
    await team.slack.posted("Again.")


async def test_stop_cancels_at_once_and_names_the_write_in_flight(team):
    team.erp.add("pay", lambda arguments: asyncio.Event().wait(), "write")
    team.agent("helper", "tools: [{tool: erp.pay, approval: never}]")
    team.model.play(call("erp__pay", invoice="INV-7"), "Noted.")
    await team.start()
    thread = await team.ask("Pay")
    await team.erp.called("pay")
    await team.reply(thread, "Stop")
    assert "erp.pay" in (await team.slack.posted("INV-7", thread=thread)).plain
    await team.rests(thread, "cancelled")
    await team.reply(thread, "What now?")
    await team.slack.posted("Noted.")
    assert "may have taken effect" in team.model.requests[-1].transcript
    assert len(team.erp.calls) == 1


# Stop reasons and faults


@pytest.mark.parametrize(
    "answers",
    [
        [Answer("So far.", stop_reason="pause_turn")],
        [Answer(calls=[(LOOK, {})], stop_reason="a_new_reason")],
        [Answer(stop_reason="model_context_window_exceeded"), "A summary."],
    ],
)
async def test_a_reply_that_did_not_end_is_followed_up_and_runs_no_call(team, helper, answers):
    team.model.play(*answers, "The answer.")
    await helper()
    await team.ask("Hello")
    await team.slack.posted("The answer.")
    assert not team.erp.calls


@pytest.mark.parametrize(
    ("answers", "told"),
    [
        ([Answer(stop_reason="refusal")], "declined"),
        ([Answer(status=401)], "401"),
        ([Answer(status=400)], "400"),
        ([Answer(stop_reason="a_new_reason")] * 3, "no usable reply"),
        ([Answer("")], "empty answer"),
        ([Answer(calls=[(LOOK, {})], stop_reason="end_turn")], "empty answer"),
    ],
)
async def test_a_turn_with_no_answer_says_why_and_the_thread_stays_usable(team, helper, answers, told):
    team.model.play(*answers, "Better.")
    await helper()
    thread = await team.ask("Hello")
    await team.slack.posted(told, thread=thread)
    await team.reply(thread, "Try again")
    await team.slack.posted("Better.", thread=thread)
    await team.rests(thread, "completed")
    assert not team.erp.calls


async def test_a_crowd_of_turns_all_run_at_once(team):
    room, everyone = {"concurrency": 60}, asyncio.Event()
    team.settings(execution=room, models={"default": room})
    team.model.respond = lambda seen: Answer("Here.", hold=everyone)
    await team.start()
    runs = await asyncio.gather(*(team.begin("agent.helper", message="Hello") for _ in range(60)))
    await team.model.asked(60)
    everyone.set()
    assert {(await team.rests(run)).status for run in runs} == {"completed"}
