"""The agents of `config/`, with its own servers and the demo's scripted model."""

from datetime import UTC, datetime

import pytest

from bot.playground import scripted
from runtime.clock import Clock
from tests.support.recipes import adopt, hook, skip_to_slot
from tests.support.scripts import HOUR, card, told
from tests.support.team import CLERK, CONTROLLER, MANAGER, Team

WHY, PAY, SETTLE, DEPLOY, AUDIT = scripted.SUGGESTIONS


@pytest.fixture
async def team(tmp_path, database):
    async with Team(tmp_path / "config", database, Clock(datetime(2030, 1, 1, tzinfo=UTC).timestamp())) as team:
        servers = adopt(team, "config")["mcp"]
        team.settings(mcp=servers | {"erp": servers["erp"] | {"url": None, "allow_insecure_http": None}})
        team.model.respond = scripted.respond
        await team.start()
        yield team


def send(team, suggestion):
    return team.slack.say(suggestion.user, suggestion.channel, suggestion.text)


async def test_the_helper_explains_an_invoice_and_pays_one_with_approval(team):
    await team.slack.posted("It bills $4,920.00 for 12 monitors", thread=await send(team, WHY))
    thread = await send(team, PAY)
    question = await card(team, "INV-1001", thread)
    await team.slack.click(CLERK, question, "Approve")
    await told(team, CLERK, "someone else")
    await team.slack.click(MANAGER, question, "Approve")
    await team.slack.posted("Paid Paper supplier $1,300.00 for INV-1001. Receipt PAY-1001.", thread=thread)


async def test_the_audit_runs_out_of_rounds_and_continues(team):
    thread = await send(team, AUDIT)
    await team.slack.click(CLERK, await card(team, "out of rounds", thread), "Continue")
    await team.slack.posted("I audited 6 invoices.", thread=thread)


async def test_an_invoice_is_settled_once(team):
    thread = await send(team, SETTLE)
    question = await card(team, "Pay Hardware supplier $4,920.00 for INV-1002?", thread)
    assert "12 were delivered" in question.plain
    await team.slack.click(MANAGER, question, "Approve")
    await team.slack.posted("Paid INV-1002. Receipt PAY-1002.", thread=thread)
    await team.slack.posted("INV-1002 is already paid.", thread=await send(team, SETTLE))


async def test_the_script_asks_which_invoice_and_an_approver_can_ask_why(team):
    thread = await team.ask("invoice: settle one")
    await team.slack.posted("Which invoice?", thread=thread)
    await team.reply(thread, "INV-1003")
    question = await card(team, "INV-1003?", thread)
    await team.reply(thread, "why is it on hold?", MANAGER, mention=True)
    await team.slack.until(
        lambda: sum("16 were delivered" in m.plain for m in team.slack.messages("#finance", thread)) > 1
    )
    assert question.buttons


async def test_a_webhooks_question_escalates_to_the_controllers(team):
    _, run = await hook(team, "INV-1003")
    first = await card(team, "Pay Furniture supplier $12,400.00")
    team.clock.skip(4 * HOUR)
    await team.slack.until(lambda: not first.buttons)
    second = await card(team, "Pay Furniture supplier $12,400.00", first)
    await team.slack.click(MANAGER, second, "Approve")
    await told(team, MANAGER, "may answer")
    await team.slack.click(CONTROLLER, second, "Approve")
    await team.slack.posted("Receipt PAY-1003.", thread=first)
    assert await hook(team, "INV-1003") == (200, run)


async def test_a_deploy_needs_two_approvers_besides_its_author(team):
    thread = await send(team, DEPLOY)
    question = await card(team, "Deploy checkout at 4f9c2ab", thread)
    await team.slack.click(DEPLOY.user, question, "Deploy")
    await told(team, DEPLOY.user, "someone else")
    await team.slack.click("U0ONCALL", question, "Deploy")
    assert (await team.rests(thread)).reason == "question"
    await team.slack.click("U0LEAD", question, "Deploy")
    await team.slack.posted("Deployed checkout at 4f9c2ab.", thread=thread)


async def test_the_digest_is_posted_on_monday(team):
    skip_to_slot(team)
    await team.slack.posted("Unpaid invoices: 6, for $22,380.00 in all", channel="#finance")
