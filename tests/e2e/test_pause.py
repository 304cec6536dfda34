import asyncio
import json

from bot.playground.model_answers import Answer, call
from runtime.desk import pausing
from tests.support.operating import handrail, held
from tests.support.team import ADMIN, CLERK, MANAGER
from tests.support.unattended import hook, payments, with_invoices

HOUR = 3600
ACCESS = """
script:
  grant: {call: erp.grant, finally: revoke, next: hold}
  hold: {wait: 1h, next: revoke}
  revoke: {call: erp.revoke}
"""


async def switch(team, paused, reason=""):
    deployment = team.bot.deployment
    assert await pausing.switch(deployment.config, deployment.store, paused=paused, reason=reason)


async def start_invoice(team, invoice="INV-1"):
    await hook(team, invoice)
    return (await team.http("GET", "/v1/runs"))[1]["runs"][0]["id"]


async def test_an_admin_pauses_from_slack_and_a_message_waits_with_the_reason(team):
    team.model.play("Twelve.")
    await team.start()
    command = await team.ask("Pause all: the ERP is <!channel> down", ADMIN)
    await team.slack.posted("All work is paused.", thread=command)
    announced = await team.slack.posted("All work was paused", channel="#agent-ops")
    assert "the ERP is @channel down" in announced.plain and announced.pings == {ADMIN}

    thread = await team.ask("How much?")
    await team.slack.posted("paused all work (the ERP is @channel down)", thread=thread)
    await held(team, thread)
    await team.reply(thread, "status")
    await team.slack.posted("queued. An admin has paused all work", thread=thread)
    assert not team.model.requests

    await team.ask("*resume all*", ADMIN)
    await team.slack.posted("Twelve.", thread=thread)
    await team.slack.posted("Work was resumed", channel="#agent-ops")


async def test_only_an_admin_pauses_and_a_request_that_begins_alike_goes_to_the_agent(team):
    team.model.play("Which ones?")
    await team.start()
    await team.ask("pause all", CLERK)
    await team.slack.until(lambda: any("Only an admin" in each.plain for each in team.slack.ephemerals(CLERK)))
    await team.slack.posted("Which ones?", thread=await team.ask("pause all campaigns", ADMIN))
    assert team.bot.deployment.store.pauses.current is None


async def test_a_pause_from_the_command_line_holds_across_a_restart_and_loses_no_webhook(team):
    with_invoices(team)
    team.save()
    assert json.loads(await handrail(team, "pause", "--json")) == {"paused": True, "changed": True}
    assert "already" in await handrail(team, "pause")
    await team.start()
    run = await start_invoice(team)
    await team.restart()
    # A chat message is taken and handed back, so the worker has looked at what is due.
    await held(team, await team.ask("Hello?"))
    assert (await team.row(run)).status == "queued" and not team.erp.calls

    team.model.play("Hello.")
    assert "goes on" in await handrail(team, "resume")
    await team.rests(run, "question")
    assert "not paused" in await handrail(team, "resume")


async def test_an_answer_counts_during_a_pause_and_its_write_waits(team):
    with_invoices(team)
    await team.start()
    run = await start_invoice(team)
    card = await team.slack.posted("Pay 120", channel="#finance")
    await switch(team, True)
    await team.slack.click(MANAGER, card, "Approve")
    await team.slack.posted("this goes on by itself when work resumes", thread=card)
    await held(team, run)
    team.clock.skip(40 * 24 * HOUR)
    assert payments(team) == []

    await switch(team, False)
    assert (await team.rests(run, "completed")).summary.output == {"paid": True}
    assert len(payments(team)) == 1


async def test_a_deadline_that_a_card_showed_stands_through_a_pause(team):
    with_invoices(team)
    await team.start()
    run = await start_invoice(team)
    card = await team.slack.posted("Pay 120", channel="#finance")
    await switch(team, True)
    team.clock.skip(5 * HOUR)
    await team.slack.click(MANAGER, card, "Approve")
    await switch(team, False)
    assert (await team.rests(run, "completed")).summary.output == {"paid": False}


async def test_a_write_in_flight_lands_and_one_that_waits_for_a_place_does_not_leave(team):
    let_go = asyncio.Event()

    async def pay(arguments):
        await let_go.wait()
        return {"paid": arguments["n"]}

    team.erp.add("pay", pay, "write")
    team.settings(mcp={"erp": {"concurrency": 1}})
    team.function("pay_all", 'steps: {pay: {for_each: [1, 2, 3], call: erp.pay, with: {n: "{{ item }}"}}}')
    await team.start()
    run = await team.begin("function.pay_all")
    await team.erp.called("pay")
    await switch(team, True)
    await team.until(lambda: _has(team, run, "Held"))
    let_go.set()
    await held(team, run)
    assert len(payments(team)) == 1

    team.clock.skip(HOUR)
    await switch(team, False)
    assert [each["ok"] for each in (await team.rests(run, "completed")).summary.output] == [True] * 3
    assert sorted(each["n"] for each in payments(team)) == [1, 2, 3]


async def _has(team, run, kind):
    return any(type(event).__name__ == kind for event in await team.events(run))


async def test_time_queued_in_a_pause_counts_against_no_limit(team):
    team.erp.add("get", lambda arguments: {"n": 1})
    team.function("get", "steps: {get: {call: erp.get}}")
    await team.start()
    await switch(team, True)
    run = await team.begin("function.get")
    team.clock.skip(HOUR)
    await switch(team, False)
    assert (await team.rests(run)).status == "completed"


async def test_paused_time_does_not_bring_a_parked_run_nearer_to_being_abandoned(team):
    team.settings(execution={"abandon_after": "2h"})
    team.agent("slow", "script: {think: {prompt: Ask., output: {n: integer}}}")
    team.model.play("Which number?", call("finish_phase", n=3))
    await team.start()
    thread = await team.ask("slow: go")
    await team.rests(thread, "message")
    await switch(team, True)
    team.clock.skip(3 * HOUR)
    await switch(team, False)
    # Context makes a worker look at the run, and is no turn.
    await team.reply(thread, "Lunch?", MANAGER)

    async def looked():
        return sum(type(event).__name__ == "Heard" for event in await team.events(thread)) == 2

    await team.until(looked)
    await team.reply(thread, "Three.")
    await team.rests(thread, "completed")
    assert (await team.state(thread)).results["think"] == {"n": 3}


async def test_paused_time_does_not_make_a_run_that_is_backing_off_give_up(team):
    team.model.play(*[Answer(status=529)] * 2, "At last.")
    await team.start()
    thread = await team.ask("Hello?")
    await team.until(lambda: _has(team, thread, "Faulted"))
    await switch(team, True)
    team.clock.skip(2 * HOUR)
    await switch(team, False)

    async def failed_again():
        return (await team.state(thread)).failures == 2

    await team.until(failed_again)
    team.clock.skip(10)
    await team.slack.posted("At last.", thread=thread)


async def test_a_running_bot_heeds_a_pause_from_the_command_line(team):
    await team.start()
    await handrail(team, "pause", "--reason", "quarter\nend")
    await team.slack.posted("paused from the command line (quarter end)", channel="#agent-ops")

    async def heeded():
        return team.bot.deployment.store.pauses.current

    await team.until(heeded)
    await held(team, await team.ask("Hello?"))
    assert not team.model.requests


async def test_stop_works_during_a_pause_on_a_run_and_its_child(team):
    with_invoices(team)
    team.agent("outer", "script: {inner: {call: agent.invoice, with: {input: {invoice: INV-1}}}}")
    await team.start()
    thread = await team.ask("outer: go")
    await team.slack.posted("Pay 120", thread=thread)
    await team.rests(thread, "child")
    await switch(team, True)
    await team.reply(thread, "stop")
    await team.rests(thread, "cancelled")
    await team.slack.posted("no longer waits for an answer", thread=thread)


async def test_a_finally_phase_waits_for_the_pause_to_end_and_the_thread_is_told(team):
    for tool in ("grant", "revoke"):
        team.erp.add(tool, lambda arguments: {}, "write")
    team.agent("access", ACCESS)
    await team.start()
    thread = await team.ask("access: go")
    await team.rests(thread, "timer")
    await switch(team, True)
    await team.reply(thread, "stop")
    await team.slack.posted("its clean-up (revoke) waits", thread=thread)
    await held(team, thread)
    assert [each.tool for each in team.erp.calls] == ["grant"]
    await switch(team, False)
    await team.rests(thread, "cancelled")
    assert [each.tool for each in team.erp.calls] == ["grant", "revoke"]


async def test_nobody_is_turned_away_as_busy_during_a_pause(team):
    team.settings(execution={"concurrency": 1, "queue_limit": 0})
    team.model.play(*["Done."] * 5)
    await team.start()
    await switch(team, True)
    threads = [await team.ask(f"Question {n}") for n in range(3)]
    runs = [await team.begin("agent.helper", message="Hello") for _ in range(2)]
    await switch(team, False)
    for thread in threads:
        await team.slack.posted("Done.", thread=thread)
    assert [(await team.rests(run)).status for run in runs] == ["completed"] * 2
