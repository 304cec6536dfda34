import json

from aiohttp import web
from aiohttp.test_utils import TestServer
from sqlalchemy import select

from bot.playground.model_answers import call
from runtime.store import schema
from tests.support.operating import handrail
from tests.support.team import MANAGER
from tests.support.unattended import hook, payments, with_invoices

INPUT = ("--input", '{"invoice": "INV-1"}')


async def dry_run(team, trigger, *more):
    return json.loads(await handrail(team, "fire", trigger, "--dry-run", "--json", *more))


def writes(shown):
    return [(write["target"], write["arguments"]) for write in shown["writes"]]


async def test_a_dry_run_reads_asks_and_shows_its_write_and_every_message_is_marked(team):
    with_invoices(team)
    await team.start()
    run = (await dry_run(team, "bill", *INPUT))["id"]
    card = await team.slack.posted("Pay 120", channel="#finance")
    assert "Dry run." in card.plain
    await team.slack.click(MANAGER, card, "Approve")
    await team.slack.posted("Paid INV-1", thread=card)
    await team.rests(run, "completed")

    messages = [*team.slack.messages("#finance"), *team.slack.messages("#finance", card)]
    assert all(each.text.startswith("[Dry run]") and "This is not real" in each.plain for each in messages)
    assert [each.tool for each in team.erp.calls] == ["get_invoice"]
    shown = await handrail(team, "runs", "show", run)
    assert 'erp.pay  not sent  {"invoice": "INV-1", "amount": 120}' in shown and "dry run" in shown


async def test_no_kind_of_write_leaves_a_dry_run_its_children_or_the_runs_that_it_starts(team):
    received = []

    async def serve(request):
        received.append(request.method)
        return web.json_response({})

    app = web.Application()
    app.router.add_route("*", "/", serve)
    async with TestServer(app) as server:
        url = str(server.make_url("/"))
        insecure = {"allow_insecure_http": True}
        team.erp.add("pay", lambda arguments: {}, "write")
        team.erp.add("mark", lambda arguments: {}, "idempotent")
        steps = {"look": {"http": {"url": url} | insecure}, "post": {"http": {"method": "POST", "url": url} | insecure}}
        team.function("report", {"steps": steps})
        team.agent("chooser", {"tools": [{"tool": "erp.pay", "approval": "never"}]})
        team.agent("payer", {"script": {"pay": {"call": "erp.pay", "with": {"n": "{{ input.n }}"}}}})
        team.trigger("each", {"agent": "payer", "key": "{{ input.n }}", "callback": url} | insecure)
        script = {
            "mark": {"call": "erp.mark", "next": "report"},
            "report": {"call": "function.report", "next": "choose"},
            "choose": {"call": "agent.chooser", "with": {"message": "Pay."}, "next": "fan"},
            "fan": {"start": "each", "for_each": [1, 2, 2], "with": {"n": "{{ item }}"}},
        }
        team.agent("sweep", {"script": script})
        team.trigger("sweep", {"agent": "sweep", "schedule": "0 0 1 1 *"})
        team.model.play(call("erp__pay", n=0), "Paid.")
        await team.start()
        shown = await dry_run(team, "sweep")

        assert [run["status"] for run in shown["runs"]] == ["completed"] * 5
        assert [target for target, _ in writes(shown)] == ["erp.mark", "http", "erp.pay", "erp.pay", "erp.pay"]
        assert sorted(arguments["n"] for target, arguments in writes(shown) if target == "erp.pay") == [0, 1, 2]
        assert await team.store.read(lambda connection: connection.execute(select(schema.outbox)).all()) == []
        assert not team.erp.calls and received == ["GET"]

        # The real runs find their keys unused.
        team.model.play("Nothing to pay.")
        await handrail(team, "fire", "sweep")
        await team.erp.called("pay", 2)


async def test_a_dry_run_neither_takes_nor_waits_for_a_lock_nor_uses_the_webhooks_key(team):
    with_invoices(team)
    team.agent(
        "invoice", "script: {hold: {lock: books, next: pay}, pay: {call: erp.pay, next: rest}, rest: {wait: 1h}}"
    )
    await team.start()
    assert (await dry_run(team, "bill", *INPUT))["runs"][0]["reason"] == "timer"
    await hook(team)
    await team.erp.called("pay")
    assert writes(await dry_run(team, "bill", *INPUT)) == [("erp.pay", {})]
    assert len(payments(team)) == 1


async def test_a_reply_or_a_rerun_does_not_make_a_dry_run_real(team):
    team.erp.add("pay", lambda arguments: {}, "write")
    team.agent("helper", {"tools": [{"tool": "erp.pay", "approval": "never"}]})
    team.trigger("daily", {"agent": "helper", "schedule": "0 0 1 1 *", "message": "Go.", "channel": "#finance"})
    team.model.play("Shall I pay?", call("erp__pay"), "Paid once.", call("erp__pay"), "Paid twice.")
    await team.start()
    run = (await dry_run(team, "daily"))["id"]
    thread = await team.slack.posted("Shall I pay?", channel="#finance")
    await team.reply(thread, "Yes", mention=True)
    assert "Dry run" in (await team.slack.posted("Paid once.", thread=thread)).plain
    await team.rests(run, "completed")
    await handrail(team, "runs", "rerun", run, "--yes")
    assert "Dry run" in (await team.slack.posted("Paid twice.", thread=thread)).plain
    assert not team.erp.calls


async def test_a_dry_run_that_needs_a_writes_result_says_so_and_raises_no_alert(team):
    team.erp.add("pay", lambda arguments: {}, "write")
    team.agent("payer", 'script: {pay: {call: erp.pay, next: use}, use: {set: {n: "{{ pay.n + 1 }}"}}}')
    team.trigger("pay", {"agent": "payer", "schedule": "0 0 1 1 *"})
    await team.start()
    printed = await handrail(team, "fire", "pay", "--dry-run")
    assert "It would have sent" in printed and "needs the result of erp.pay, which was not sent" in printed
    assert await team.store.read(lambda connection: connection.execute(select(schema.outbox)).all()) == []
    assert team.slack.messages("#agent-ops") == []


async def test_without_a_bot_the_command_says_what_it_waited_for(team):
    with_invoices(team)
    team.save()
    assert "is `handrail run` running?" in await handrail(team, "fire", "bill", "--dry-run", "--wait", "0", *INPUT)
