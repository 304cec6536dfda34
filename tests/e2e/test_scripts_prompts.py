"""`prompt` phases."""

import asyncio

import pytest

from bot.playground.model_answers import Answer, call
from tests.support.scripts import card, made
from tests.support.team import CLERK

REVIEW = """
instructions: You work in accounts payable.
tools: [erp.other]
script:
  bill: {call: erp.get_invoice, next: review}
  review:
    prompt: Compare {{ bill.amount }} with its order.
    tools: [erp.get_order]
    output: {summary: string, score: {type: integer, maximum: 5, default: 3}}
    next: explain
    on_error: broken
  explain: {prompt: Explain it., result: {review: "{{ review }}", text: "{{ explain.text }}"}}
  broken: {say: "No review: {{ review.error }}"}
"""
DONE = call("finish_phase", summary="Too dear")
OUTPUT = {"review": {"summary": "Too dear", "score": 3}, "text": "It costs more."}


@pytest.fixture
def team(team):
    team.erp.add("get_invoice", lambda arguments: {"amount": 900, "vendor": "Print shop"})
    team.erp.add("get_order", lambda arguments: {"ordered": 700})
    team.erp.add("other", lambda arguments: {})
    team.agent("review", REVIEW)
    return team


async def test_each_phase_is_a_conversation_of_its_own(team):
    team.model.play(call("erp__get_order"), DONE, "It costs more.")
    await team.start()
    thread = await team.ask("review: mind the tax")
    await team.slack.posted("It costs more.", thread=thread)
    assert (await team.rests(thread)).summary.output == OUTPUT
    first, _, last = team.model.requests
    assert (first.tools, last.tools) == (["erp__get_order", "finish_phase"], [])
    for seen in (first, last):
        assert "accounts payable" in seen.system
        assert "mind the tax" in seen.transcript
        assert "Print shop" in seen.transcript
    assert "Compare 900" in first.transcript
    assert "Too dear" in last.transcript
    assert "ordered" not in last.transcript


async def test_fields_that_do_not_fit_go_back_to_the_model(team):
    team.model.play(call("finish_phase", summary="x", score=9), DONE, "It costs more.")
    await team.start()
    assert (await team.rests(await team.begin("agent.review"))).summary.output == OUTPUT
    (result,) = team.model.requests[1].results
    assert result.is_error
    assert "score" in result.text


async def test_prose_goes_to_the_person_and_the_phase_waits_across_a_restart(team):
    team.model.play("Which order?", DONE, "It costs more.")
    await team.start()
    thread = await team.ask("review: this")
    await team.slack.posted("Which order?", thread=thread)
    assert (await team.rests(thread, "message")).phase == "review"
    await team.restart()
    await team.reply(thread, "PO-7")
    assert (await team.rests(thread, "completed")).summary.output == OUTPUT
    assert "PO-7" in team.model.requests[1].last_text
    assert made(team) == ["get_invoice"]


async def test_a_message_that_comes_while_the_model_writes_is_heard_by_the_phase(team):
    hold = asyncio.Event()
    team.model.play(Answer("Which order?", hold=hold), DONE, "It costs more.")
    await team.start()
    thread = await team.ask("review: this")
    await team.model.asked()
    await team.reply(thread, "PO-7")
    hold.set()
    assert (await team.rests(thread, "completed")).summary.output == OUTPUT
    assert "PO-7" in team.model.requests[1].last_text


async def test_unattended_the_model_is_reminded_and_its_prose_is_not_posted(team):
    team.model.play("Which order?", DONE, "It costs more.")
    await team.start()
    await team.begin("agent.review", channel="#finance")
    posted = await team.slack.posted("It costs more.")
    assert team.slack.messages("#finance") == [posted]
    assert "finish_phase" in team.model.requests[1].last_text


async def test_unattended_reminders_end_at_the_firings_bound(team):
    team.settings(execution={"turn": {"rounds": 2}, "firing": {"turns": 3}})
    team.model.respond = lambda seen: "Which order?"
    await team.start()
    row = await team.rests(await team.begin("agent.review", channel="#finance"), "out_of_turns")
    assert (row.phase, len(team.model.requests), made(team)) == ("review", 6, ["get_invoice"])


async def test_a_rejected_request_goes_to_on_error(team):
    team.model.play(Answer("Too odd", status=400))
    await team.start()
    await team.begin("agent.review", channel="#finance")
    assert "Too odd" in (await team.slack.posted("No review:")).plain


async def test_a_write_that_the_model_chooses_in_a_phase_asks_first(team):
    team.erp.add("get_order", lambda arguments: {}, "write")
    team.model.play(call("erp__get_order"), DONE, "It costs more.")
    await team.start()
    thread = await team.ask("review: this")
    question = await card(team, "get_order", thread)
    assert made(team) == ["get_invoice"]
    await team.slack.click(CLERK, question, "Approve")
    assert (await team.rests(thread, "completed")).summary.output == OUTPUT


async def test_a_loop_stops_out_of_steps_and_continues_where_it_was(team):
    team.agent(
        "count",
        """
        script:
          count:
            set: {n: "{{ count.n + 1 if count is defined else 1 }}"}
            next: [{when: count.n < 40, to: count}, {to: done}]
          done: {result: "{{ count.n }}"}
        """,
    )
    await team.start()
    thread = await team.ask("count: go")
    await team.rests(thread, "out_of_steps")
    assert (await team.state(thread)).results == {"count": {"n": 32}}
    await team.slack.click(CLERK, await card(team, "out of steps", thread), "Continue")
    assert (await team.rests(thread, "completed")).summary.output == 40
