"""Agents that call agents."""

import asyncio
import json
import re

import pytest

from bot.playground.model_answers import Answer, call
from runtime.record import events as e
from tests.support.team import CLERK, MANAGER
from tests.support.work import Held, called, cast, only_run, player, ran, recorded, requests_of, runs_of, view

DELEGATE = call("agent__expert", message="Find the total")
ASKS = {
    "ask": "Pay it?",
    "who": ["@finance"],
    "timeout": "4h",
    "on_timeout": "done",
    "options": {"Yes": "done", "No": "done"},
}
ASKER = {"approve": ASKS, "done": {"result": {"choice": "{{ approve.choice }}"}}}


@pytest.fixture
def pair(team):
    team.settings(execution={"model_timeout": 3600}, models={"default": {"request_timeout": 3600}})
    player(team, "helper", "agent.expert")
    player(team, "expert")


async def slow_task(team, *then):
    """Gives the thread, and the event that lets the child answer, once the parent's model has a task id."""
    free, answers = asyncio.Event(), iter(then)

    def respond(seen):
        if seen.system.startswith("expert"):
            return Answer("The total is 12.", hold=free)
        if not (task := re.search(r'task "(\w+)"', seen.transcript)):
            return DELEGATE
        answer = next(answers)
        return call("check_task", task_id=task[1]) if answer == "check" else answer

    team.model.respond = respond
    await team.start()
    thread = await team.ask("How much?")
    await team.model.asked(2)
    team.clock.skip(30)
    await recorded(team, thread, e.Replied, 2)
    return thread, free


async def test_a_childs_answer_goes_to_its_parent_alone_and_its_usage_with_it(team, pair):
    used = {"input_tokens": 100, "output_tokens": 10}
    delegate = Answer(calls=DELEGATE.calls, **used)
    cast(team, helper=[delegate, Answer("It says 12.", **used)], expert=[Answer("The total is 12.", **used)])
    await team.start()
    thread = await team.ask("A private question")
    await team.slack.posted("It says 12.", thread=thread)
    parent, child = await view(team, thread), await view(team, await only_run(team, "agent.expert"))
    assert (child["parent"], child["requester"]) == (parent["id"], CLERK)
    assert (parent["usage"]["tokens"], child["usage"]["tokens"]) == (330, 110)
    assert requests_of(team, "helper")[1].results[0].text == "The total is 12."
    assert "A private question" not in requests_of(team, "expert")[0].transcript
    assert len(team.slack.messages("#finance", thread)) == 2


async def test_checking_a_task_waits_as_long_again_and_is_never_repeating(team, pair):
    thread, free = await slow_task(team, *["check"] * 5, "Collected.")
    for replies in range(3, 7):
        team.clock.skip(30)
        await recorded(team, thread, e.Replied, replies)
    free.set()
    await team.slack.posted("Collected.", thread=thread)
    assert team.model.requests[-1].results[0].text == "The total is 12."
    await team.rests(thread, "completed")
    assert len(team.slack.messages("#finance", thread)) == 2


async def test_an_uncollected_result_is_posted_once_and_the_next_turn_knows_it(team, pair):
    thread, free = await slow_task(team, "It is being worked on.", "As posted.")
    await team.rests(thread, "completed")
    await team.stop()
    await team.start()
    free.set()
    await team.slack.posted("The total is 12.", thread=thread)
    await team.reply(thread, "Thanks")
    await team.slack.posted("As posted.")
    assert "The total is 12." in team.model.requests[-1].transcript
    assert sum("The total is 12." in each.plain for each in team.slack.messages("#finance", thread)) == 1


async def test_a_task_ends_at_its_own_timeout_and_the_thread_is_told(team, pair):
    thread, _ = await slow_task(team, "It is being worked on.")
    await team.rests(thread, "completed")
    team.clock.skip(200)
    assert (await team.row(child := await only_run(team, "agent.expert"))).status == "running"
    team.clock.skip(10)
    await team.slack.posted("delegation.timeout", thread=thread)
    assert (await view(team, child))["error"]["limit"] == "delegation.timeout"


@pytest.mark.parametrize("then", ["check", "It is being worked on."])
async def test_stop_cancels_a_task_during_the_turn_or_after_it(team, pair, then):
    thread, _ = await slow_task(team, then)
    if then != "check":
        await team.rests(thread, "completed")
    await team.reply(thread, "stop")
    await team.rests(await only_run(team, "agent.expert"), "cancelled")
    await team.slack.posted("Stopped", thread=thread)


async def test_a_made_up_task_id_is_refused(team, pair):
    cast(team, helper=[call("check_task", task_id="r1"), "Sorry."])
    await team.start()
    await team.slack.posted("Sorry.", thread=await team.ask("Check"))
    assert team.model.requests[-1].results[0].is_error


async def test_cancelling_reaches_every_level_at_once_and_names_the_write_in_flight(team, pair):
    team.erp.add("pay", Held(), "write")
    team.function("pay", "steps: {pay: {call: erp.pay, with: {invoice: INV-7}}}")
    team.agent("expert", "script: {go: {call: function.pay}}")
    team.model.play(DELEGATE)
    await team.start()
    thread = await team.ask("Pay")
    await called(team, "pay")
    await team.reply(thread, "stop")
    await team.slack.posted("INV-7", thread=thread)
    for run in (thread, await only_run(team, "agent.expert"), await only_run(team, "function.pay")):
        await team.rests(run, "cancelled")


async def test_a_childs_question_is_asked_in_the_thread_and_the_wait_costs_neither_run_time(team, pair):
    team.agent("expert", {"script": ASKER})
    team.model.play(DELEGATE, "They said yes.")
    await team.start()
    thread = await team.ask("Pay")
    card = await team.slack.posted("Pay it?", thread=thread)
    await team.rests(thread, "child")
    await team.restart()
    team.clock.skip(3 * 3600)
    await team.slack.click(CLERK, card, "No")
    await team.slack.click(MANAGER, card, "Yes")
    await team.slack.posted("They said yes.", thread=thread)
    assert json.loads(team.model.requests[-1].results[0].text) == {"choice": "Yes"}


async def test_cancelling_closes_a_childs_card(team, pair):
    team.agent("expert", {"script": ASKER})
    team.model.play(DELEGATE)
    await team.start()
    thread = await team.ask("Pay")
    card = await team.slack.posted("Pay it?", thread=thread)
    await team.rests(thread, "child")
    await team.reply(thread, "stop")
    await team.rests(thread, "cancelled")
    await team.slack.until(lambda: not card.buttons)


async def test_delegating_asks_nobody_but_the_childs_write_does(team, pair):
    team.erp.add("pay", lambda arguments: {"receipt": "R-1"}, "write")
    player(team, "expert", "erp.pay")
    cast(team, helper=[DELEGATE, "All done."], expert=[call("erp__pay", amount=5), "Paid."])
    await team.start()
    thread = await team.ask("Pay")
    card = await team.slack.posted("Approve", thread=thread)
    assert "erp.pay" in card.plain
    assert not team.erp.calls
    await team.slack.click(CLERK, card, "Approve")
    await team.slack.posted("All done.", thread=thread)
    assert len(team.erp.calls) == 1


@pytest.mark.parametrize(("answer", "status"), [("It happened", "completed"), ("Stop", "cancelled")])
async def test_a_childs_unknown_outcome_parks_the_parent_and_is_never_an_error_to_its_model(team, pair, answer, status):
    team.erp.add("pay", Held(), "write")
    team.agent("expert", "script: {pay: {call: erp.pay}}")
    team.model.play(DELEGATE, "All done.")
    await team.start()
    thread = await team.ask("Pay")
    await called(team, "pay")
    await team.restart()
    card = await team.slack.posted("It happened", thread=thread)
    await team.rests(thread, "child")
    await team.slack.click(CLERK, card, answer)
    await team.rests(thread, status)
    assert not any(result.is_error for seen in team.model.requests for result in seen.results)
    assert len(team.erp.calls) == 1


async def test_a_child_that_runs_out_of_time_over_a_nested_write_asks_before_its_parent_goes_on(team):
    team.settings(execution={"delegation": {"timeout": 10}})
    team.erp.add("pay", Held(), "write")
    team.function("pay", "steps: {pay: {call: erp.pay}}")
    team.agent("expert", "script: {go: {call: function.pay}}")
    team.agent("job", "script: {go: {call: agent.expert, on_error: other}, other: {result: other}}")
    await team.start()
    run = await team.begin("agent.job", channel="#finance")
    await called(team, "pay")
    team.clock.skip(10)
    await recorded(team, await only_run(team, "agent.expert"), e.Dismissed)
    team.clock.skip(20)
    card = await team.slack.posted("It happened", "#finance")
    await team.rests(run, "child")
    await team.slack.click("U0ADMIN", card, "It happened")
    assert (await view(team, run, "completed"))["output"] == "other"


async def test_a_parents_limit_stop_neither_cancels_nor_restarts_its_child(team):
    team.erp.add("look", held := Held({"total": 12}))
    team.function("slow", "steps: {look: {call: erp.look}}")
    player(team, "helper", "function.slow", limits={"timeout": 10})
    team.model.play(call("function__slow"), "It is 12.")
    await team.start()
    thread = await team.ask("How much?")
    await called(team, "look")
    team.clock.skip(10)
    card = await team.slack.posted("Continue", thread=thread)
    held.let_go()
    await team.rests(await only_run(team, "function.slow"), "completed")
    await team.slack.click(CLERK, card, "Continue")
    await team.slack.posted("It is 12.", thread=thread)
    assert (team.model.requests[-1].results[0].text, len(team.erp.calls)) == ('{"total": 12}', 1)


async def test_a_childs_long_recovery_costs_its_parent_no_time(team):
    player(team, "expert")
    team.agent(
        "job", {"script": {"go": {"call": "agent.expert", "with": {"message": "Go"}, "result": "{{ go.text }}"}}}
    )
    team.model.play(*[Answer(status=529, retry_after=wait) for wait in (1, 1, 600)], "Back.")
    team.settings(execution={"firing": {"timeout": 100}})
    await team.start()
    run = await team.begin("agent.job")
    child = await only_run(team, "agent.expert")
    for faults in (1, 2):
        await recorded(team, child, e.Faulted, faults)
        team.clock.skip(4)
    await team.rests(run, "child")
    team.clock.skip(600)
    assert (await view(team, run, "completed", "out_of_time"))["output"] == "Back."


# Nothing is gained by delegating


@pytest.mark.parametrize(("user", "allowed"), [(CLERK, False), ("U0CONTROLLER", True)])
async def test_the_requester_must_be_allowed_the_child(team, pair, user, allowed):
    player(team, "expert", who=["@controllers"])
    cast(team, helper=[DELEGATE, "Over."], expert=["12"])
    await team.start()
    await team.slack.posted("Over.", thread=await team.ask("How much?", user))
    assert team.model.requests[-1].results[0].is_error != allowed
    assert len(await runs_of(team, "agent.expert")) == allowed


async def test_someone_who_joins_a_thread_does_not_delegate_with_its_starters_access(team, pair):
    player(team, "expert", who=["@controllers"])
    cast(team, helper=["Hello.", DELEGATE, "Over."])
    await team.start()
    await team.slack.posted("Hello.", thread=(thread := await team.ask("Hi", "U0CONTROLLER")))
    await team.reply(thread, "How much?", CLERK, mention=True)
    await team.slack.posted("Over.")
    assert not await runs_of(team, "agent.expert")


async def test_a_model_with_no_requester_cannot_reach_an_agent_for_certain_people(team, pair):
    player(team, "expert", who=["@controllers"])
    cast(team, helper=[DELEGATE, "Over."])
    await team.start()
    await ran(team, "agent.helper", message="How much?")
    assert "no requester" in team.model.requests[-1].results[0].text


async def test_neither_agent_can_call_the_others_tools(team, pair):
    for tool in ("mine", "yours"):
        team.erp.add(tool, lambda arguments: {})
    player(team, "helper", "agent.expert", "erp.mine")
    player(team, "expert", "erp.yours")
    cast(team, helper=[call("erp__yours"), DELEGATE, "Over."], expert=[call("erp__mine"), "No."])
    await team.start()
    await ran(team, "agent.helper", message="Go")
    assert requests_of(team, "expert")[0].tools == ["erp__yours"]
    assert not team.erp.calls


async def test_after_a_script_only_agents_that_reach_no_write_are_offered(team):
    team.erp.add("look", lambda arguments: {})
    team.erp.add("pay", lambda arguments: {}, "write")
    player(team, "reader", "erp.look")
    player(team, "payer", "erp.pay")
    player(team, "broker", "agent.payer", "agent.broker")
    player(team, "helper", "agent.reader", "agent.broker", script={"done": {"say": "Done."}})
    cast(team, helper=[call("agent__reader", message="Look"), "It looked."], reader=["Seen."])
    await team.start()
    await team.slack.posted("Done.", thread=(thread := await team.ask("Go")))
    await team.reply(thread, "What now?")
    await team.slack.posted("It looked.", thread=thread)
    assert team.model.requests[0].tools == ["agent__reader"]


async def spendthrift(team, group):
    """The parent and then the child spend 300 tokens a round, of 1,000."""
    numbers = iter(range(99))
    team.erp.add("look", lambda arguments: {"n": next(numbers)})
    team.settings(execution={group: {"tokens": 1000}})
    player(team, "expert", "erp.look")
    costly = {"input_tokens": 290, "output_tokens": 10}
    looks = [Answer(calls=[("erp__look", {})], **costly)] * 3
    cast(team, helper=[Answer(calls=DELEGATE.calls, **costly), "Over."], expert=[*looks, "Found."])
    await team.start()
    return await team.ask("Go")


async def test_a_child_has_only_the_tokens_that_its_parents_turn_has_left(team, pair):
    await team.rests(await spendthrift(team, "turn"), "out_of_tokens")
    error = (await view(team, await only_run(team, "agent.expert")))["error"]
    assert (error["limit"], "1,200 of 1,000" in error["message"]) == ("turn.tokens", True)
    assert len(team.model.requests) == 4


async def test_a_child_waits_for_a_person_once_the_firings_tokens_are_spent(team, pair):
    thread = await spendthrift(team, "firing")
    card = await team.slack.posted("1,200 of 1,000", thread=thread)
    await team.rests(thread, "child")
    assert ("firing.tokens" in card.plain, len(team.model.requests)) == (True, 4)
    await team.slack.click(CLERK, card, "Continue")
    await team.slack.posted("Over.", thread=thread)
    assert team.model.requests[-1].results[0].text == "Found."


async def test_a_script_gives_each_item_to_an_agent_a_few_at_a_time(team):
    team.settings(execution={"concurrency": 1, "delegation": {"children": 2}})
    team.agent("double", {"input": {"n": "integer"}, "script": {"go": {"result": "{{ input.n * 2 }}"}}})
    each = {"for_each": [1, 2, 3, 4, "x"], "call": "agent.double", "with": {"input": {"n": "{{ item }}"}}}
    team.agent("job", {"script": {"each": each | {"result": "{{ each }}"}}})
    await team.start()
    assert [item.get("value") for item in (await ran(team, "agent.job"))["output"]] == [2, 4, 6, 8, None]
