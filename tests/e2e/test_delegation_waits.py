"""What people can do in a thread whose run is waiting for a child, and what kills do to a family of runs."""

import random

import pytest

from bot.playground.model_answers import call
from runtime.desk import answers
from runtime.desk.answers import Answer
from runtime.record.questions import AGAIN, HAPPENED
from runtime.record.values import ENDINGS
from runtime.store import reads
from tests.support.team import ADMIN
from tests.support.work import Held, called, player, requests_of, view

DELEGATE = call("agent__expert", message="Pay it")


async def test_the_requesters_next_message_withdraws_a_childs_call_and_is_then_answered(team):
    team.erp.add("pay", lambda arguments: {}, "write")
    player(team, "helper", "agent.expert")
    player(team, "expert", "erp.pay")
    team.model.play(DELEGATE, call("erp__pay"))
    team.model.respond = lambda seen: "Understood." if "Never mind" in seen.transcript else "Not paid."
    await team.start()
    thread = await team.ask("Pay")
    card = await team.slack.posted("Approve", thread=thread)
    await team.rests(thread, "child")
    await team.reply(thread, "Never mind")
    await team.slack.posted("Understood.", thread=thread)
    await team.rests(thread, "completed")
    await team.slack.until(lambda: not card.buttons)
    assert "Withdrawn" in requests_of(team, "expert")[1].results[0].text
    assert "Never mind" in requests_of(team, "helper")[-1].transcript
    assert not team.erp.calls


async def test_a_message_during_a_childs_question_is_answered_knowing_that_question(team):
    ask = {"ask": "Pay 120 to Acme?", "timeout": "1h", "on_timeout": "done", "options": {"Yes": "done"}}
    team.agent("expert", {"script": {"ask": ask, "done": {"result": "Paid"}}})
    player(team, "helper", "agent.expert")
    team.model.play(DELEGATE, "Because it is due.", "All done.")
    await team.start()
    thread = await team.ask("Pay")
    await team.slack.posted("Pay 120", thread=thread)
    await team.rests(thread, "child")
    await team.reply(thread, "Why?")
    await team.slack.posted("Because it is due.", thread=thread)
    assert "Pay 120 to Acme?" in team.model.requests[1].transcript
    await team.reply(thread, "yes")
    await team.slack.posted("All done.", thread=thread)


async def test_stopping_a_run_whose_child_is_ending_over_a_lost_write_does_not_wait(team):
    team.settings(execution={"concurrency": 1, "delegation": {"timeout": 10}})
    team.erp.add("pay", Held(), "write")
    team.function("pay", "steps: {pay: {call: erp.pay}}")
    team.agent("expert", "script: {go: {call: function.pay}}")
    team.agent("job", "script: {go: {call: agent.expert}}")
    await team.start()
    run = await team.begin("agent.job")
    await called(team, "pay")
    team.clock.skip(31)
    card = await team.slack.posted("It happened", "#agent-ops")
    await team.rests(run, "child")
    await team.http("POST", f"/v1/runs/{run}/cancel")
    await team.rests(run, "cancelled")
    assert (await team.state(run)).doubts == ["erp.pay {}"]
    await team.slack.until(lambda: not card.buttons)


@pytest.mark.parametrize("seed", range(3))
async def test_however_often_a_family_is_killed_each_write_is_sent_once(team, seed):
    count, chance = 12, random.Random(seed)
    team.erp.add("look", lambda arguments: arguments)
    team.erp.add("pay", lambda arguments: arguments, "write")
    n = {"with": {"n": "{{ input.n }}"}}
    team.function(
        "pay", {"steps": {"look": {"call": "erp.look"} | n, "pay": {"call": "erp.pay"} | n}, "result": "{{ look.n }}"}
    )
    team.agent("one", {"script": {"go": {"call": "function.pay", "result": "{{ go }}"} | n}})
    each = {"for_each": list(range(count)), "call": "agent.one", "with": {"input": {"n": "{{ item }}"}}}
    team.agent("job", {"script": {"each": each | {"result": "{{ each }}"}}})
    await team.start()
    run = await team.begin("agent.job", channel="#finance")
    kills = sorted(chance.sample(range(1, 2 * count - 2), 2))
    answered = set()

    async def tend():
        if kills and len(team.erp.calls) >= kills[0]:
            kills.pop(0)
            await team.restart()
        for wait in await team.store.read(reads.open_waits, run):
            question = wait.question
            if question.id not in answered:
                answered.add(question.id)
                sent = any(each[:2] == ("pay", question.arguments) for each in team.erp.calls)
                await answers.give(team.bot.deployment, Answer(question.id, ADMIN, HAPPENED if sent else AGAIN, 0))
        return (await team.row(run)).status in ENDINGS

    await team.until(tend, "the list to end")
    assert [item["value"] for item in (await view(team, run))["output"]] == list(range(count))
    assert sorted(each.arguments["n"] for each in team.erp.calls if each.tool == "pay") == list(range(count))
