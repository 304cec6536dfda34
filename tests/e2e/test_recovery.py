"""Backing off, giving up, shutting down, and a database that fails."""

import asyncio
import itertools
import re

import pytest

from bot.playground.model_answers import Answer, call
from runtime.record import events as e
from tests.support.team import ADMIN, Team

PAY = {"script": {"pay": {"call": "erp.pay", "next": "done"}, "done": {"say": "Paid."}}}
OVERLOADED = Answer(status=529)


def held_tool(team, name, effect):
    """It answers once the event that this gives is set."""
    release = asyncio.Event()

    async def handler(arguments):
        await release.wait()
        return {"receipt": "R-1"}

    team.erp.add(name, handler, effect)
    return release


async def backs_off(team, run, failures):
    """Wait for that failure in a row. Gives the seconds until the next try."""

    async def look():
        row = await team.row(run)
        state = row and row.status == "queued" and await team.state(run)
        return state if state and state.failures == failures and state.fault else None

    state = await team.until(look, f"failure {failures}")
    return state.fault.until - state.failed_at


# Passing and lasting faults


async def test_a_passing_fault_backs_off_doubling_and_ten_in_a_row_abandon_the_run_with_notice(team):
    team.model.respond = lambda seen: OVERLOADED
    await team.start()
    thread, delays = await team.ask("Hello"), []
    for failures in range(1, 10):
        delays.append(round(await backs_off(team, thread, failures)))
        team.clock.skip(delays[-1])
    assert delays == [2, 4, 8, 16, 32, 64, 128, 256, 512]
    assert (await team.rests(thread, "abandoned")).summary.error.limit == "recovery.max_failures"
    await team.slack.posted("10 tries in a row failed", thread=thread)
    await team.slack.posted("10 tries in a row failed", channel="#agent-ops")
    assert len(team.model.requests) == 10


async def test_a_run_that_keeps_failing_for_an_hour_is_abandoned(team):
    team.settings(execution={"recovery": {"max_failures": 100}})
    team.model.respond = lambda seen: OVERLOADED
    await team.start()
    thread, delays = await team.ask("Hello"), []
    while sum(delays) < 3000:
        delays.append(await backs_off(team, thread, len(delays) + 1))
        team.clock.skip(delays[-1])
    team.clock.skip(await backs_off(team, thread, len(delays) + 1))
    assert (await team.rests(thread, "abandoned")).summary.error.limit == "recovery.give_up_after"
    assert round(max(delays)) == 600
    await team.slack.posted("kept failing", thread=thread)


async def test_a_committed_step_resets_the_count_and_backing_off_uses_none_of_the_turn(team):
    team.erp.add("look", lambda arguments: {"amount": 1})
    team.agent("helper", {"tools": ["erp.look"], "limits": {"timeout": 30}})
    team.model.play(OVERLOADED, Answer("So", cut=True), call("erp__look"), OVERLOADED, "Done.")
    await team.start()
    thread = await team.ask("Hello")
    for failures in (1, 2, 1):
        await backs_off(team, thread, failures)
        team.clock.skip(100)
    await team.slack.posted("Done.", thread=thread)


async def test_a_lasting_fault_fails_the_turn_at_once_and_the_thread_stays_usable(team):
    team.model.play(Answer(status=401), "Hello again.")
    await team.start()
    thread = await team.ask("Hello")
    await team.rests(thread, "failed")
    await team.reply(thread, "And now?")
    await team.slack.posted("Hello again.", thread=thread)


# Kills and shutdowns


async def test_rounds_tokens_and_time_carry_on_after_a_kill(team):
    numbers, never = itertools.count(), asyncio.Event()
    team.erp.add("look", lambda arguments: team.clock.skip(10) or {"read": next(numbers)})
    team.agent("helper", {"tools": ["erp.look"], "limits": {"rounds": 3}})
    look = Answer(calls=[("erp__look", {})], input_tokens=100, output_tokens=10)
    team.model.play(look, look, Answer("Never.", hold=never), look)
    await team.start()
    thread = await team.ask("Hello")
    await team.model.asked(3)
    await team.kill()
    team.clock.skip(1800)
    await team.start()
    assert (await team.rests(thread)).reason == "out_of_rounds"
    state = await team.state(thread)
    assert (state.turn.rounds, state.usage.tokens, len(team.erp.calls)) == (3, 330, 3)
    assert 30 <= state.clock < 100


async def test_sigterm_ten_calls_into_a_turn_sees_the_call_through_and_repeats_none(team):
    async def look(arguments):
        if arguments["n"] == 9:
            team.process.terminate()
            # The worker is told straight after Slack's connection has closed, and gives no sign of it.
            await team.slack.until(lambda: not team.slack._state.delivery.connections)
            await asyncio.sleep(0.5)
        return arguments

    team.erp.add("look", look, "write")
    team.agent("helper", {"tools": [{"tool": "erp.look", "approval": "never"}]})
    team.model.play(*(call("erp__look", n=n) for n in range(10)), "All ten.")
    await team.spawn()
    thread = await team.ask("Hello")
    assert await team.process.wait() == 0
    assert (await team.row(thread)).status == "queued"
    await team.stop()
    await team.start()
    await team.slack.posted("All ten.", thread=thread)
    assert [each.arguments["n"] for each in team.erp.calls] == list(range(10))
    assert not any(isinstance(each, e.Faulted) for each in await team.events(thread))


async def test_after_sigkill_during_a_write_a_person_is_asked(team):
    held_tool(team, "pay", "write")
    team.agent("helper", PAY)
    await team.spawn()
    thread = await team.ask("Pay")
    await team.erp.called("pay")
    await team.restart()
    await team.slack.click(ADMIN, await team.slack.posted("It happened", thread=thread), "It happened")
    await team.slack.posted("Paid.", thread=thread)
    assert len(team.erp.calls) == 1


async def test_time_in_the_queue_while_the_bot_is_down_does_not_count_against_a_function(team):
    release = held_tool(team, "look", "read")
    team.settings(execution={"concurrency": 1})
    team.function("fetch", {"steps": {"look": {"call": "erp.look"}}})
    await team.start()
    runs = [await team.begin("function.fetch") for _ in range(2)]
    await team.erp.called("look")
    await team.kill()
    team.clock.skip(1800)
    release.set()
    await team.start()
    assert [(await team.rests(run)).status for run in runs] == ["completed"] * 2


async def test_a_run_that_kills_its_worker_every_time_is_abandoned_and_the_others_finish(team):
    poisoned, never = asyncio.Event(), asyncio.Event()

    async def poison(arguments):
        poisoned.set()
        await never.wait()

    async def slow(arguments):
        await team.clock.sleep(5)
        return {}

    for name, handler in (("poison", poison), ("slow", slow)):
        team.erp.add(name, handler)
        team.agent(name, {"script": {"only": {"call": f"erp.{name}"}}})
    await team.start()
    others = [await team.begin("agent.slow") for _ in range(3)]
    killer, kills = await team.begin("agent.poison", channel="#finance"), 0

    async def dies_or_ends():
        rows = [await team.row(run) for run in (killer, *others)]
        if poisoned.is_set() or all(row.ended for row in rows):
            return True
        # A call that is on its way to the server must not time out.
        if rows[0].status != "running":
            team.clock.skip(1 if any(row.status == "running" for row in rows) else 10)
        return False

    while await team.until(dies_or_ends) and poisoned.is_set():
        await team.kill()
        poisoned.clear()
        kills += 1
        await team.start()
    assert (kills, (await team.row(killer)).status) == (10, "abandoned")
    assert [(await team.row(run)).status for run in others] == ["completed"] * 3
    await team.slack.posted("10 tries in a row failed", channel="#finance")


# The database


@pytest.fixture
async def on_postgres(tmp_path, postgres_url):
    async with Team(tmp_path / "config", postgres_url) as team:
        yield team


@pytest.fixture
async def on_sqlite(tmp_path):
    async with Team(tmp_path / "config") as team:
        yield team


async def refuses_everything(team):
    """Gives a message that has not been acknowledged."""
    status, answer = await team.http("POST", "/v1/runs", {"agent": "helper", "message": "Hello " * 5000})
    assert (status, answer["error"]["code"]) == (503, "unavailable")
    message = await team.slack.say("U0CLERK", "#finance", f"<@{team.slack.bot_user_id}> {'Hi ' * 5000}", wait=False)
    await asyncio.sleep(0.3)
    assert [each["ts"] for each in team.slack.unacked].count(message.ts) == 2
    return message


async def test_while_the_database_is_down_nothing_is_acknowledged_and_no_result_is_lost(on_postgres, postgres):
    team = on_postgres
    release = held_tool(team, "pay", "write")
    team.agent("payer", PAY)
    team.model.play("Heard.")
    await team.start()
    paying = await team.ask("payer: Pay")
    await team.erp.called("pay")
    postgres.stop()
    try:
        release.set()
        message = await refuses_everything(team)
        assert (await team.http("GET", "/readyz"))[0] == 503
    finally:
        postgres.start()
    await team.slack.redeliver(message)
    await team.slack.posted("Heard.", thread=message)
    await team.slack.posted("Paid.", thread=paying)
    assert (len(team.erp.calls), len(team.model.requests)) == (1, 1)


async def test_while_the_database_is_full_nothing_is_acknowledged(on_sqlite):
    team = on_sqlite
    team.model.play("Heard.")
    await team.start()

    def limit(connection, pages):
        # SQLite raises this to the size that the file has.
        connection.exec_driver_sql(f"PRAGMA max_page_count = {pages}")

    await team.bot.deployment.store.write(limit, 1)
    message = await refuses_everything(team)
    await team.bot.deployment.store.write(limit, 10**6)
    await team.slack.redeliver(message)
    await team.slack.posted("Heard.", thread=message)
    assert len(team.model.requests) == 1


async def test_a_nul_and_half_a_surrogate_pair_from_anywhere_wedge_nothing(team):
    team.erp.add("look", lambda arguments: {"note": "tool\0text"})
    team.agent("helper", "tools: [erp.look]")
    team.model.play(call("erp__look", note="model\0text"), "Done\0 \ud83d.")
    await team.start()
    thread = await team.ask("person\0text \ud83d")
    await team.slack.posted("Done", thread=thread)
    assert (await team.rests(thread)).status == "completed"
    assert re.search(r"person.?text", team.model.requests[0].transcript)
    assert (await team.http("GET", "/v1/runs?trigger=a%00b"))[0] < 500
