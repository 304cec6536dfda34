"""A script's path: input, phases, questions, results and what follows its end."""

import asyncio
from dataclasses import replace

import pytest

from bot.playground import reading
from bot.playground.model_answers import call
from tests.support.scripts import DAY, HOUR, Gate, called, card, expect_unknown_people, made, refuses, told
from tests.support.team import CLERK, CONTROLLER, MANAGER

INVOICE = """
instructions: You work in accounts payable.
input: {invoice: string}
script:
  bill:
    call: erp.get_invoice
    with: {invoice: "{{ input.invoice }}"}
    next: [{when: bill.amount <= 500, to: pay}, {to: approve}]
  approve:
    ask: "Pay {{ bill.amount }} for {{ input.invoice }}?"
    who: ["@finance"]
    timeout: 4h
    on_timeout: give_up
    options: {Approve: pay, Reject: {to: give_up, reason: true}}
  pay:
    call: erp.pay
    with: {invoice: "{{ input.invoice }}", amount: "{{ bill.amount }}"}
    next: done
    on_error: refused
  done: {say: "Paid. Receipt {{ pay.receipt }}.", result: {paid: true}}
  refused: {say: "Refused: {{ pay.error }}"}
  give_up: {say: Not paid., result: "{{ approve }}"}
"""


@pytest.fixture
def team(team):
    team.erp.add("get_invoice", lambda arguments: {"amount": 120 if arguments["invoice"] == "00123" else 900})
    team.erp.add("pay", lambda arguments: {"receipt": "R-1"}, "write")
    team.agent("invoice", INVOICE)
    return team


async def asked(team):
    team.model.play(call("finish_phase", invoice="INV-1"))
    thread = await team.ask("invoice: settle INV-1")
    question = await card(team, "Pay 900 for INV-1?", thread)
    await team.rests(thread, "question")
    return thread, question


# Input


async def test_the_model_collects_the_input_over_several_messages_and_a_restart(team):
    team.model.play("Which invoice?", call("finish_phase", invoice=123), call("finish_phase", invoice="00123", x=1))
    await team.start()
    thread = await team.ask("invoice: settle one")
    await team.slack.posted("Which invoice?", thread=thread)
    await team.rests(thread, "message")
    await team.restart()
    await team.reply(thread, "00123")
    await team.slack.posted("Paid. Receipt R-1.", thread=thread)
    assert made(team, "pay") == [{"invoice": "00123", "amount": 120}]
    assert team.model.requests[0].tools == ["finish_phase"]
    assert team.model.requests[2].results[0].is_error
    assert (await team.state(thread)).context["input"] == {"invoice": "00123"}


async def test_a_failure_while_collecting_leaves_the_script_ready_to_start(team):
    team.model.play(replace(call("x"), status=400), call("finish_phase", invoice="00123"))
    await team.start()
    thread = await team.ask("invoice: settle 00123")
    await team.rests(thread, "failed")
    await team.reply(thread, "again")
    await team.slack.posted("Paid.", thread=thread)


async def test_a_callers_input_is_checked_and_gets_defaults_and_keeps_other_keys(team):
    result = {"input": "{{ input }}", "message": "{{ message }}", "by": "{{ requester }}", "run": "{{ run.id }}"}
    fields = {"n": "integer", "unit": {"type": "string", "default": "kg"}}
    team.agent("echo", {"input": fields, "script": {"only": {"result": result}}})
    await team.start()
    status, _ = await team.http("POST", "/v1/runs", {"agent": "echo", "input": {"n": "many"}})
    assert status in (400, 422)
    run = await team.begin("agent.echo", {"n": 1, "more": [2]}, message="Hello")
    output = (await team.rests(run)).summary.output
    assert output == {"input": {"n": 1, "unit": "kg", "more": [2]}, "message": "Hello", "by": None, "run": run}


# Questions


async def test_a_question_is_answered_after_the_process_was_killed(team):
    await team.spawn()
    thread, question = await asked(team)
    await team.restart()
    await team.slack.click(MANAGER, question, "Approve")
    await team.slack.posted("Paid. Receipt R-1.", thread=thread)
    assert (await team.rests(thread, "completed")).summary.output == {"paid": True}
    assert made(team) == ["get_invoice", "pay"]


async def test_a_timeout_that_falls_during_an_outage_reaches_its_fallback(team):
    await team.start()
    thread, question = await asked(team)
    await team.kill()
    team.clock.skip(4 * HOUR)
    await team.start()
    await team.slack.posted("Not paid.", thread=thread)
    output = (await team.rests(thread, "completed")).summary.output
    assert output == {"choice": None, "by": None, "voters": [], "reason": "", "timed_out": True}
    await team.slack.until(lambda: not question.buttons)
    assert not made(team, "pay")


async def test_two_simultaneous_clicks_make_one_write(team):
    await team.start()
    thread, question = await asked(team)
    await asyncio.gather(*(team.slack.click(each, question, "Approve") for each in (MANAGER, CONTROLLER)))
    await team.rests(thread, "completed")
    winner = (await team.state(thread)).results["approve"]["by"]
    await told(team, ({MANAGER, CONTROLLER} - {winner}).pop(), "already answered")
    assert len(made(team, "pay")) == 1


async def test_a_questions_result_has_the_choice_the_person_and_the_reason(team):
    await team.start()
    thread, question = await asked(team)
    await team.slack.click(MANAGER, question, "Reject")
    await team.slack.until(lambda: team.slack.modal(MANAGER))
    await team.slack.submit(MANAGER, {"Reason": "Billed twice"})
    output = (await team.rests(thread, "completed")).summary.output
    assert [output[key] for key in ("choice", "by", "reason", "timed_out")] == [
        "Reject",
        MANAGER,
        "Billed twice",
        False,
    ]


async def test_next_message_waits_for_the_starter_and_nobody_else(team):
    team.agent("invoice", INVOICE.replace("timeout: 4h", "timeout: 4h\n    resume: next_message"))
    await team.start()
    thread, question = await asked(team)
    await team.slack.click(MANAGER, question, "Approve")
    await team.rests(thread, "message")
    await team.restart()
    team.model.play("It waits for the clerk.")
    await team.reply(thread, "Is it paid?", MANAGER, mention=True)
    await team.slack.posted("It waits for the clerk.")
    await team.rests(thread, "message")
    assert not made(team, "pay")
    await team.reply(thread, "Go ahead")
    await team.slack.posted("Paid.", thread=thread)


async def test_next_message_does_not_hold_up_a_run_that_nobody_started_in_chat(team):
    team.agent("invoice", INVOICE.replace("timeout: 4h", "timeout: 4h\n    resume: next_message"))
    await team.start()
    run = await team.begin("agent.invoice", {"invoice": "INV-1"}, channel="#finance")
    await team.slack.click(MANAGER, await card(team, "Pay 900"), "Approve")
    assert (await team.rests(run, "completed")).summary.output == {"paid": True}


async def test_a_run_that_is_parked_for_31_days_is_abandoned_with_notice(team):
    team.model.play("Which invoice?")
    await team.start()
    thread = await team.ask("invoice: settle one")
    await team.rests(thread, "message")
    team.clock.skip(31 * DAY - 60)
    await team.restart()
    assert (await team.row(thread)).status == "parked"
    team.clock.skip(60)
    assert (await team.rests(thread, "abandoned")).summary.error.limit == "abandon_after"
    assert "Reply here to go on" not in (await team.slack.posted("parked for 31d", thread=thread)).plain
    await team.slack.posted("was abandoned", channel="#agent-ops")


async def test_the_longest_timeout_reaches_its_fallback_rather_than_abandonment(team):
    team.agent("invoice", INVOICE.replace("4h", "31d"))
    await team.start()
    thread, _ = await asked(team)
    team.clock.skip(40 * DAY)
    assert (await team.rests(thread, "completed", "abandoned")).summary.output["timed_out"]


@pytest.mark.parametrize("key", ["exclude", "require"])
@pytest.mark.parametrize("who", ["nobody@example.com", "U0NOBODY", "@nobodies", "anyone", "", None, "Pat Doe"])
async def test_a_rule_that_names_nobody_real_fails_the_run_before_anyone_is_asked(team, key, who):
    old, new = {
        "exclude": ("timeout: 4h", 'timeout: 4h\n    exclude: ["{{ input.who }}"]'),
        "require": ("Approve: pay", 'Approve: {to: pay, require: ["{{ input.who }}"]}'),
    }[key]
    team.agent("invoice", INVOICE.replace(old, new))
    await team.start()
    run = await team.begin("agent.invoice", {"invoice": "INV-1", "who": who}, channel="#finance")
    message = (await team.rests(run)).summary.error.message
    assert f"`{key}`" in message
    assert "names nobody" in message
    assert not (await team.state(run)).asked
    expect_unknown_people(team)


async def test_an_exclude_that_could_not_be_checked_at_first_is_checked_at_the_click(team):
    team.agent("invoice", INVOICE.replace("timeout: 4h", "timeout: 4h\n    exclude: [nobody@example.com]"))
    await team.start()
    team.slack.fail("users.lookupByEmail", "internal_error", times=None)
    run = await team.begin("agent.invoice", {"invoice": "INV-1"}, channel="#finance")
    await team.rests(run, "question")
    team.slack.heal()
    await team.slack.click(MANAGER, await card(team, "Pay 900"), "Approve")
    await told(team, MANAGER, "names nobody")
    assert not made(team, "pay")
    expect_unknown_people(team)


# Errors


async def test_on_error_gets_the_error(team):
    team.erp.add("pay", refuses, "write")
    await team.start()
    run = await team.begin("agent.invoice", {"invoice": "00123"}, channel="#finance")
    assert "The ledger is closed" in (await team.slack.posted("Refused:")).plain
    assert (await team.rests(run)).status == "completed"


async def test_without_on_error_the_run_fails_and_says_where_and_why(team):
    team.erp.add("get_invoice", refuses)
    await team.start()
    run = await team.begin("agent.invoice", {"invoice": "00123"}, channel="#finance")
    assert "The ledger is closed" in (await team.slack.posted("Phase bill", channel="#finance")).plain
    assert (await team.rests(run)).status == "failed"


@pytest.mark.parametrize("invoice", [{}, {"amount": "many"}, {"amount": None}])
async def test_a_branch_that_cannot_be_read_fails_rather_than_guess(team, invoice):
    team.erp.add("get_invoice", lambda arguments: invoice | {"other": 1})
    await team.start()
    row = await team.rests(await team.begin("agent.invoice", {"invoice": "INV-1"}))
    assert (row.status, row.summary.error.code, made(team)) == ("failed", "template", ["get_invoice"])


async def test_filled_in_data_is_never_a_template_a_mention_or_markup(team):
    note = "{{ 7 * 7 }} <!channel> <@U0ADMIN> *bold*"
    team.erp.add("get_invoice", lambda arguments: note)
    team.agent(
        "echo",
        """
        script:
          bill: {call: erp.get_invoice, next: kept}
          kept: {set: {items: "{{ bill.text }}"}, next: tell}
          tell: {say: "Note: {{ kept.items }}"}
        """,
    )
    await team.start()
    await team.begin("agent.echo", channel="#finance")
    posted = await team.slack.posted(f"Note: {note}")
    assert not reading.pings(posted.blocks)


# A changed config


async def test_a_run_keeps_the_script_that_it_started_with(team):
    await team.start()
    thread, question = await asked(team)
    team.agent("invoice", INVOICE.replace("Paid. Receipt", "Changed.").replace("Approve: pay", "Approve: give_up"))
    await team.restart()
    await team.slack.click(MANAGER, question, "Approve")
    await team.slack.posted("Paid. Receipt R-1.", thread=thread)


@pytest.mark.parametrize("whole_agent", [False, True])
async def test_a_removed_tool_is_refused_in_an_old_run(team, whole_agent):
    await team.start()
    thread, question = await asked(team)
    team.agent("invoice", INVOICE.replace("erp.pay", "erp.get_invoice"))
    if whole_agent:
        (team.folder / "agents/invoice.yaml").unlink()
    await team.restart()
    await team.slack.click(MANAGER, question, "Approve")
    await team.slack.posted("erp.pay is no longer among the tools", thread=thread)
    assert not made(team, "pay")


# A lost result


async def happened(team, script):
    team.erp.add("pay", Gate(), "write")
    team.agent("invoice", script)
    await team.start()
    run = await team.begin("agent.invoice", {"invoice": "00123"}, channel="#finance")
    await called(team, "pay")
    await team.restart()
    await team.slack.click("U0ADMIN", await card(team, "It happened"), "It happened")
    row = await team.rests(run, "completed", "failed")
    assert len(made(team, "pay")) == 1
    return row


async def test_a_lost_write_that_nobody_answers_about_is_abandoned_and_never_sent_again(team):
    team.erp.add("pay", Gate(), "write")
    await team.start()
    run = await team.begin("agent.invoice", {"invoice": "00123"}, channel="#finance")
    await called(team, "pay")
    await team.restart()
    question = await card(team, "It happened")
    await team.rests(run, "unknown_outcome")
    _, seen = await team.http("GET", f"/v1/runs/{run}")
    assert [seen[key] for key in ("status", "reason", "phase")] == ["parked", "unknown_outcome", "pay"]
    team.clock.skip(31 * DAY)
    assert (await team.rests(run, "abandoned")).summary.error.limit == "abandon_after"
    await team.slack.until(lambda: not question.buttons)
    assert len(made(team, "pay")) == 1


async def test_after_it_happened_a_say_reads_unknown(team):
    assert (await happened(team, INVOICE)).summary.output == {"paid": True}
    await team.slack.posted("Paid. Receipt unknown.")


@pytest.mark.parametrize(
    "use",
    [
        'result: "{{ pay.receipt }}"',
        'set: {a: "R {{ pay.receipt }}"}',
        'call: erp.get_invoice, with: {invoice: "{{ pay.receipt }}"}',
        'call: erp.get_invoice, for_each: [1], with: {invoice: "{{ pay.receipt }}"}',
        'prompt: "Check {{ pay.receipt }}"',
        'lock: "{{ pay.receipt }}"',
        "say: Fine, when: pay.receipt",
        "next: [{when: pay.receipt == 'R-1', to: refused}, {to: refused}]",
    ],
)
async def test_after_it_happened_any_other_use_fails_and_says_that_the_write_happened(team, use):
    done = 'say: "Paid. Receipt {{ pay.receipt }}.", result: {paid: true}'
    row = await happened(team, INVOICE.replace(done, f"{use}, on_error: refused"))
    assert row.status == "failed"
    assert "erp.pay happened" in row.summary.error.message


# Afterwards


async def test_a_message_after_a_script_is_answered_with_read_tools_and_starts_nothing(team):
    team.agent("invoice", INVOICE + "tools: [erp.get_invoice, {tool: erp.pay, approval: never}]")
    team.model.play(call("finish_phase", invoice="00123"), call("erp__pay"), "It was paid once.")
    await team.start()
    thread = await team.ask("invoice: settle 00123")
    await team.rests(thread, "completed")
    await team.reply(thread, "Pay it again", CLERK)
    await team.slack.posted("It was paid once.", thread=thread)
    seen = team.model.requests[1]
    assert seen.tools == ["erp__get_invoice"]
    assert "R-1" in seen.transcript
    assert (await team.rests(thread)).summary.output == {"paid": True}
    assert len(made(team, "pay")) == 1
