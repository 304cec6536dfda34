"""`handrail fire` and `handrail runs`, each a process of its own beside a running bot."""

import asyncio
import csv
import io
import json
import sys
from asyncio.subprocess import PIPE

from bot.playground.model_answers import call
from tests.support.team import CLERK, MANAGER
from tests.support.unattended import INVOICE, hook, payments, with_invoices


async def handrail(team, *arguments, typed=""):
    command = [sys.executable, "-c", "from bot.cli.main import app; app()", *arguments, "--config", team.folder]
    process = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, stderr=PIPE)
    out, error = await process.communicate(typed.encode())
    return process.returncode, out.decode(), error.decode()


async def paid(team):
    id = (await hook(team)).body["id"]
    await team.slack.click(MANAGER, await team.slack.posted("Pay 120"), "Approve")
    await team.rests(id, "completed")
    return id


async def test_the_bot_takes_up_a_firing_a_resume_and_a_cancel(team):
    with_invoices(team)
    team.agent("helper", "{tools: [erp.get_invoice], limits: {rounds: 1}}")
    team.trigger("digest", "{agent: helper, message: Look., channel: '#finance'}")
    team.model.respond = lambda seen: call("erp__get_invoice")
    await team.start()
    id = json.loads((await handrail(team, "fire", "digest", "--json"))[1])["id"]
    await team.rests(id, "out_of_rounds")
    assert "parked (out_of_rounds)" in (await handrail(team, "runs", "list"))[1]
    await handrail(team, "runs", "resume", id)
    await team.rests(id, "out_of_rounds")
    assert len(team.model.requests) == 2
    await handrail(team, "runs", "cancel", id)
    await team.rests(id, "cancelled")


async def test_rerun_shows_the_writes_of_a_run_and_its_children_and_silence_starts_nothing(team):
    with_invoices(team)
    team.function("settle", "steps: {pay: {call: erp.pay, with: {amount: 120}}}")
    team.agent("invoice", INVOICE.replace("call: erp.pay", "call: function.settle"))
    await team.start()
    id = await paid(team)
    code, out, error = await handrail(team, "runs", "rerun", id)
    assert (code, out.strip()) == (1, "")
    assert 'erp.pay  done  {"amount": 120}' in error
    _, out, _ = await handrail(team, "runs", "rerun", id, "--json", typed="y\n")
    await team.rests(json.loads(out)["id"], "question")
    assert len(payments(team)) == 1
    for filter in ([], ["--agent", "invoice"]):
        rows = [json.loads(line) for line in (await handrail(team, "runs", "export", *filter))[1].splitlines()]
        assert [row["agent"] for row in rows if row["what"] == "sent"] == ["settle"]


async def test_the_export_says_who_asked_what_was_shown_who_decided_and_what_ran(team):
    with_invoices(team, requester=CLERK)
    await team.start()
    id = await paid(team)
    rows = list(csv.DictReader(io.StringIO((await handrail(team, "runs", "export", "--format", "csv"))[1])))
    row = {each["what"]: each for each in rows}
    assert (row["started"]["by"], row["started"]["subject"]) == (CLERK, "webhook")
    assert row["asked"]["text"] == "Pay 120 for INV-1?"
    assert (row["answered"]["by"], row["answered"]["text"]) == (MANAGER, "Approve")
    assert json.loads(row["sent"]["data"]) == {"arguments": {"invoice": "INV-1", "amount": 120}}
    assert json.loads(row["called"]["data"])["result"] == {"receipt": "R-1"}
    [version] = {each["version"] for each in rows}
    shown = (await handrail(team, "runs", "show", id))[1]
    assert f"invoice, version {version}" in shown
    assert f"by {MANAGER}  Approve" in shown


async def test_missed_slots_are_listed_under_the_runs(team):
    team.trigger("tick", "{agent: helper, message: Go., schedule: '0 * * * *'}")
    team.model.play("Done.")
    team.clock.skip(-team.clock.now() % 3600 + 1800)
    await team.start()
    team.clock.skip(4 * 3600)
    await team.slack.posted("3 slots", "#agent-ops")
    assert "tick     missed  3" in (await handrail(team, "runs", "list"))[1]
    [gap] = json.loads((await handrail(team, "runs", "slots", "--json"))[1])
    assert (gap["trigger"], gap["slots"]) == ("tick", 3)
