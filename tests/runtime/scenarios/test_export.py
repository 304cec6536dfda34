"""Runs of the whole bot, exported and then played."""

import asyncio

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from bot.playground.model_answers import Answer, call
from runtime.config.document import read
from tests.support.team import CLERK, CONTROLLER, MANAGER

SETTLES = """
    who: ["@finance"]
    input: {invoice: string}
    script:
      bill: {call: erp.get, with: {invoice: "{{ input.invoice }}"}, next: review}
      review: {prompt: Explain it., tools: [erp.get], output: {summary: string}, next: first}
      first: {ask: "Pay? {{ review.summary }}", who: [U0ADMIN], timeout: 4h, on_timeout: second, options: {Pay: pay}}
      second:
        ask: Pay {{ bill.amount }}?
        who: ["@controllers"]
        timeout: 1h
        on_timeout: done
        options:
          Pay: {to: rest, form: {amount: {type: number, default: "{{ bill.amount }}"}}}
      rest: {wait: 1d, next: pay}
      pay: {call: erp.pay, with: {amount: "{{ second.amount }}", run: "{{ run.id }}"}, next: done}
      done: {say: "Run {{ run.id }}: {{ pay.receipt }}", result: {paid: true}}
"""


@pytest.fixture
def handrail(team):
    return lambda *words: asyncio.to_thread(
        CliRunner().invoke, app, [*words, "--config", str(team.folder)], catch_exceptions=False
    )


@pytest.fixture
def replayed(team, handrail):
    """Exports a run, and sees that it passes with the bot stopped. Gives the scenario."""

    async def replay(run):
        id = (await team.row(run)).id
        await team.stop()
        result = await handrail("runs", "export", "--scenario", id)
        assert (result.exit_code, result.stderr) == (0, ""), result.stdout
        team.write("scenarios/real.yaml", result.stdout)
        before = len(team.erp.calls), len(team.model.requests)
        assert (await handrail("test")).stdout == "ok    real\n\n1 passed, 0 failed.\n"
        assert (len(team.erp.calls), len(team.model.requests)) == before
        return read(team.folder, "scenarios/real.yaml").data

    return replay


async def test_a_script_with_a_timeout_a_form_and_a_wait_passes_until_it_is_changed(team, replayed, handrail):
    awkward = {"amount": 120, "code": "00123", "on": "yes", "note": "a: b # c\n  {{ d }} é", "none": None, "tiny": 1e-7}
    team.erp.add("get", lambda arguments: awkward)
    team.erp.add("pay", lambda arguments: {"receipt": "R-1"}, "write")
    team.agent("settle", SETTLES)
    finish = "finish_phase"
    team.model.play(call(finish, invoice="INV-1"), call("erp__get", order="PO-1"), call(finish, summary="Too much."))
    await team.start()
    thread = await team.ask("settle: INV-1")
    await team.slack.posted("Too much.")
    await team.rests(thread, "question")
    team.clock.skip(9 * 3600)
    await team.slack.click(CONTROLLER, await team.slack.posted("Pay 120?"), "Pay")
    assert await team.slack.submit(CONTROLLER, {"amount": "100"}) == {}
    await team.rests(thread, "timer")
    team.clock.skip(86_400)
    await team.rests(thread, "completed")

    scenario = await replayed(thread)
    assert scenario["steps"][:-1] == [
        {"mention": "settle: INV-1", "by": CLERK},
        {"wait": "4h"},
        {"click": "Pay", "by": CONTROLLER, "form": {"amount": 100}},
        {"wait": "1d"},
    ]
    assert scenario["tools"]["erp.get"]["calls"][0]["returns"] == awkward
    assert scenario["steps"][-1]["expect"]["writes"] == [{"call": "erp.pay", "with": {"amount": 100, "run": "..."}}]
    team.agent("settle", SETTLES.replace("{{ second.amount }}", "{{ bill.amount }}"))
    changed = await handrail("test")
    assert (changed.exit_code, 'no result for erp.pay with {"amount": 120' in changed.stdout) == (1, True)
    assert (
        "does not pass as it stands"
        in (await handrail("runs", "export", "--scenario", (await team.row(thread)).id)).stderr
    )


async def test_a_chat_with_a_limit_two_approvals_and_a_second_turn_passes(team, replayed):
    def refuse(arguments):
        raise ValueError("No such invoice.")

    team.erp.add("get", refuse)
    team.erp.add("pay", lambda arguments: "Sent.", "write")
    team.agent("helper", "{tools: [erp.get, {tool: erp.pay, approval: {who: '@finance'}}], limits: {tokens: 1000}}")
    both = Answer("Paying.", [("erp__pay", {"to": "first"}), ("erp__pay", {"to": "second"})], None, 1, 1)
    team.model.play(Answer("", [("erp__get", {})], None, 2000, 5), both, "One is paid.", "You're welcome.")
    await team.start()
    thread = await team.ask("Pay both")
    await team.slack.click(CLERK, await team.slack.posted("Continue"), "Continue")
    await team.slack.click(MANAGER, await team.slack.posted("second"), "Approve")
    await team.slack.click(MANAGER, await team.slack.posted("first"), "Deny")
    await team.slack.posted("One is paid.")
    await team.reply(thread, "Thanks")
    await team.slack.posted("You're welcome.")
    await team.rests(thread, "completed")
    assert (await replayed(thread))["steps"][-1]["expect"]["writes"] == [{"call": "erp.pay", "with": {"to": "second"}}]


async def test_a_function_with_parallel_prompts_and_a_child_agent_passes(team, replayed, handrail):
    team.erp.add("tag", lambda arguments: arguments, "idempotent")
    team.settings(mcp={"erp": {"effects": {"tag": "idempotent"}}})
    team.function(
        "f",
        """
        steps:
          name: {for_each: [1, 10, 100], prompt: "Name {{ item }}"}
          tag: {for_each: "{{ name }}", call: erp.tag, with: {name: "{{ item.value.text }}"}}
        """,
    )
    team.agent("boss", "script: {all: {call: function.f, next: ask}, ask: {call: agent.helper, with: {message: Hi}}}")
    team.model.play("One.", "Two.", "Three.", "Hello.")
    await team.start()
    await team.rests(run := await team.begin("agent.boss"), "completed")
    child = next(iter((await team.state(run)).children))
    assert "export that one" in (await handrail("runs", "export", "--scenario", child)).stderr
    assert len((await replayed(run))["steps"][-1]["expect"]["writes"]) == 3


async def test_a_write_lost_in_a_crash_and_run_again_passes(team, replayed):
    async def pay(arguments):
        await (asyncio.Event().wait() if len(team.erp.calls) == 1 else asyncio.sleep(0))
        return {"receipt": "R-2"}

    team.erp.add("pay", pay, "write")
    team.agent("helper", "script: {pay: {call: erp.pay}}")
    await team.start()
    thread = await team.ask("Go")
    await asyncio.wait_for(team.erp.called("pay"), 20)
    await team.restart()
    await team.slack.click(CLERK, await team.slack.posted("Run it again"), "Run it again")
    await team.rests(thread, "completed")
    assert len((await replayed(thread))["steps"][-1]["expect"]["writes"]) == 2
