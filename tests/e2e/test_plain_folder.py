"""The agents, function and triggers that the config tests load, run as they are written. Only addresses are changed."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from bot.playground.model_answers import call
from runtime.clock import Clock
from tests.support.scripts import HOUR, card, made, refuses, told
from tests.support.servers.web import Site
from tests.support.team import CLERK, MANAGER, Team

FOLDER = Path(__file__).parents[1] / "runtime/config/example"
SECRET = "secret-of-the-hook"
REVIEW = [call("erp__get_order", order="PO-1"), call("finish_phase", summary="Freight was added.")]


@pytest.fixture
async def site():
    async with Site() as server:
        yield server


@pytest.fixture
async def team(tmp_path, database, site):
    monday = datetime(2027, 6, 7, 7, 30, tzinfo=UTC).timestamp()
    async with Team(tmp_path / "config", database, Clock(monday)) as team:
        shutil.copytree(FOLDER, team.folder, dirs_exist_ok=True)
        function = team.folder / "functions/fetch_orders.yaml"
        local = f'"{site.url}/flags", allow_insecure_http: true'
        function.write_text(function.read_text().replace('"https://audit.example.com/flags"', local))
        assert site.url in function.read_text()
        team.env["FINANCE_HOOK_SECRET"] = SECRET
        team.erp.add("get_invoice", lambda arguments: {"amount": int(arguments["invoice"])})
        team.erp.add("get_order", lambda arguments: {"amount": 400})
        team.erp.add("post_payment", lambda arguments: {"receipt": "R-1"}, None)
        await team.start()
        yield team


async def mismatch(team, invoice):
    body, secret = {"invoice": invoice, "raised_by": CLERK}, {"Authorization": f"Bearer {SECRET}"}
    status, answer = await team.http("POST", "/hooks/po_mismatch", body, secret)
    return status, answer["id"]


async def test_a_webhooks_invoice_is_paid_once_after_someone_else_approves(team):
    team.model.play(*REVIEW)
    _, run = await mismatch(team, "00900")
    question = await card(team, "Pay 900 for 00900? Freight was added.")
    assert await mismatch(team, "00900") == (200, run)
    await team.slack.click(CLERK, question, "Approve")
    await told(team, CLERK, "someone else")
    await team.slack.click(MANAGER, question, "Approve")
    await team.slack.posted("Paid. Receipt R-1.")
    assert (await team.rests(run, "completed")).summary.output == {"paid": True}
    assert made(team, "post_payment") == [{"invoice": "00900", "amount": 900}]


async def test_a_small_invoice_asks_nobody_and_a_refused_payment_is_told(team):
    team.erp.add("post_payment", refuses, None)
    team.model.play(*REVIEW)
    _, run = await mismatch(team, "500")
    await team.slack.posted("500 was not paid.")
    assert (await team.rests(run, "completed")).summary.output == {"paid": False}


async def test_the_helper_uses_the_function_and_the_agent(team, site):
    fetch, settle = call("function__fetch_orders", invoices=["12"]), call("agent__invoice", input={"invoice": "12"})
    team.model.play(fetch, call("finish_phase", odd=True), settle, *REVIEW, "It is settled.")
    thread = await team.ask("Settle 12")
    await team.slack.click(CLERK, await card(team, "fetch_orders", thread), "Approve")
    await team.slack.posted("It is settled.", thread=thread)
    assert (len(site.bodies), made(team, "post_payment")) == (1, [{"invoice": "12", "amount": 12}])
    assert team.model.requests[-1].results[0].text == '{"paid": true}'


async def test_the_digest_is_posted_at_nine_in_london(team):
    team.model.play("No exceptions.")
    team.clock.skip(HOUR / 2)
    await team.slack.posted("No exceptions.", "#finance")
    assert "last week's exceptions" in team.model.requests[0].transcript
