"""The recipes for invoice exceptions and the nightly sweep."""

import asyncio
from datetime import UTC, datetime

import pytest

from runtime.clock import Clock
from tests.support.recipes import hook, recipes, skip_to_slot
from tests.support.scripts import DAY, Gate, called, card, expect_unknown_people, made, runs_of, told
from tests.support.servers.ledger import Ledger
from tests.support.team import ADMIN, CLERK, CONTROLLER, MANAGER, Team

OWNER = "U0LEAD"


@pytest.fixture
def books():
    return {"amount": 0, "paid": False, "owner": "lead@example.com"}


@pytest.fixture
async def team(tmp_path, database, books):
    async with Team(tmp_path / "config", database, Clock(datetime(2030, 1, 1, 1, tzinfo=UTC).timestamp())) as team:
        recipes(team)
        team.erp.add("get_invoice", lambda asked: asked | books | {"vendor": "Print shop", "order": "PO-1"}, None)
        team.erp.add("get_order", lambda arguments: {"owner": books["owner"]}, None)
        team.erp.add("post_payment", lambda arguments: {"receipt": "R-1"}, None)
        yield team


async def raised(team, books, amount):
    books["amount"] = amount
    await team.start()
    return (await hook(team, "INV-1"))[1]


async def approve(team, person, question, amount=None):
    await team.slack.click(person, question, "Approve")
    await team.slack.until(lambda: team.slack.modal(person))
    assert not await team.slack.submit(person, {"Amount": str(amount)} if amount else {})


def amounts(team):
    return [payment["amount"] for payment in made(team, "post_payment")]


async def test_under_500_dollars_is_paid_at_once_and_once(team, books):
    run = await raised(team, books, 499.99)
    await team.slack.posted("Paid $499.99 on INV-1. Receipt R-1.", channel="#finance")
    assert await hook(team, "INV-1") == (200, run)
    assert made(team) == ["get_invoice", "get_order", "get_invoice", "post_payment"]
    assert not team.model.requests


@pytest.mark.parametrize(("billed", "corrected"), [(500, None), (10_000, None), (900, 850)])
async def test_one_approver_decides_up_to_10000_dollars_and_can_correct_the_amount(team, books, billed, corrected):
    run = await raised(team, books, billed)
    await approve(team, MANAGER, await card(team, "Pay it?"), corrected)
    await team.rests(run, "completed")
    assert amounts(team) == [corrected or billed]


async def test_over_10000_dollars_needs_two_of_whom_one_owns_the_order(team, books):
    run = await raised(team, books, 10_000.01)
    question = await card(team, "Pay it?")
    await approve(team, MANAGER, question)
    await approve(team, CONTROLLER, question)
    await team.restart()
    assert ((await team.rests(run)).reason, amounts(team)) == ("question", [])
    await approve(team, OWNER, question)
    await team.rests(run, "completed")
    assert amounts(team) == [10_000.01]


async def test_raising_the_amount_past_10000_dollars_cannot_dodge_the_second_approver(team, books):
    run = await raised(team, books, 900)
    await approve(team, MANAGER, await card(team, "Pay it?"), 12_000)
    question = await card(team, "corrected to $12,000.00")
    await approve(team, OWNER, question)
    await approve(team, MANAGER, question, 15_000)
    await team.slack.until(lambda: "15000" in question.plain.replace(",", ""))
    assert ((await team.rests(run)).reason, amounts(team)) == ("question", [])
    await approve(team, OWNER, question)
    await team.rests(run, "completed")
    assert amounts(team) == [15_000]


async def test_an_owner_whom_slack_does_not_know_fails_the_run(team, books):
    books["owner"] = "left@example.com"
    row = await team.rests(await raised(team, books, 20_000))
    assert "left@example.com" in row.summary.error.message
    assert not amounts(team)
    expect_unknown_people(team)


async def test_silence_pays_nothing(team, books):
    run = await raised(team, books, 900)
    await team.rests(run, "question")
    await team.slack.click("U0ENGINEER", await card(team, "Pay it?"), "Approve")
    await told(team, "U0ENGINEER", "may answer")
    team.clock.skip(2 * DAY)
    await team.rests(run, "failed")
    assert not amounts(team)


async def test_an_invoice_that_was_paid_while_the_card_waited_is_not_paid_again(team, books):
    await raised(team, books, 900)
    question = await card(team, "Pay it?")
    books["paid"] = True
    await approve(team, CLERK, question)
    await team.slack.posted("INV-1 is already paid.")
    assert not amounts(team)


async def test_an_outage_between_the_check_and_the_payment_repeats_the_check(team, books):
    checked, listing = asyncio.Event(), asyncio.Event()
    async with Ledger() as bank:
        # The payment goes to a server of its own, which holds it up before it is sent.
        async def hang(scope, receive, send):
            checked.set()
            await listing.wait()

        bank.add("post_payment", lambda arguments: {"receipt": "R-1"}, None)
        bank.intercept = hang
        recipe = team.folder / "agents/invoice.yaml"
        recipe.write_text(recipe.read_text().replace("call: erp.post_payment", "call: bank.post_payment"))
        team.settings(mcp={"bank": {"url": bank.url, "allow_insecure_http": True}})
        run = await raised(team, books, 100)

        async def about_to_pay():
            return checked.is_set() and (await team.row(run)).phase == "pay"

        await team.until(about_to_pay)
        await team.kill()
        books["paid"], bank.intercept = True, None
        await team.start()
        await team.slack.posted("INV-1 is already paid.")
        assert not bank.calls


async def test_run_it_again_finds_that_the_lost_payment_went_through(team, books):
    team.erp.add("post_payment", Gate(), None)
    await raised(team, books, 100)
    await called(team, "post_payment")
    books["paid"] = True
    await team.restart()
    await team.slack.click(ADMIN, await card(team, "It happened"), "Run it again")
    await team.slack.posted("INV-1 is already paid.")
    assert amounts(team) == [100]


# The sweep


async def test_a_sweep_of_4000_loses_and_doubles_none_through_a_full_queue_a_crash_and_the_next_night(team):
    invoices = [f"INV-{n}" for n in range(4000)]
    team.erp.add("list_exceptions", lambda arguments: {"invoices": invoices}, None)
    # The invoices' runs are slow, so that they take every place and most are still waiting the next night.
    team.erp.add("get_invoice", lambda asked: asyncio.sleep(1, asked | {"paid": True}), None)
    team.settings(execution={"queue_limit": 0})
    await team.start()
    await hook(team, "INV-7")
    skip_to_slot(team)
    await runs_of(team, "invoice", 200)
    await team.kill()
    assert len(await runs_of(team, "invoice")) < 4000
    await team.start()
    await team.slack.posted("3999 started, and 1 already had a run", timeout=60)

    await team.stop()
    invoices[0] = "INV-NEW"
    team.clock.skip(DAY)
    team.erp.add("list_stale_backups", lambda arguments: {"databases": []}, None)
    await team.start()
    await team.slack.posted("1 started, and 3999 already had a run", timeout=60)
    assert len(await runs_of(team, "invoice")) == 4001


async def test_each_swept_invoice_is_settled(team, books):
    books["amount"] = 100
    team.erp.add("list_exceptions", lambda arguments: {"invoices": [f"INV-{n}" for n in range(30)]}, None)
    team.settings(execution={"queue_limit": 0})
    await team.start()
    skip_to_slot(team)
    for row in await runs_of(team, "invoice", 30):
        await team.rests(row.id, "completed")
    assert sorted(each["invoice"] for each in made(team, "post_payment")) == sorted(f"INV-{n}" for n in range(30))


async def test_a_longer_list_fails_the_sweep_before_it_starts_any_run(team):
    team.erp.add("list_exceptions", lambda arguments: {"invoices": [f"INV-{n}" for n in range(4001)]}, None)
    await team.start()
    skip_to_slot(team)
    await team.slack.posted("max_items", channel="#agent-ops")
    assert not await runs_of(team, "invoice")
