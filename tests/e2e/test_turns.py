"""Chat turns, and the limits that stop them."""

import itertools

import pytest

from bot.playground.model_answers import call

LOOK = "erp__get_invoice"


@pytest.fixture
def helper(team):
    """Gives a function that starts the bot with these limits."""
    numbers = itertools.count()
    team.erp.add("get_invoice", lambda arguments: {"amount": 120, "read": next(numbers)})

    async def start(**limits):
        team.agent("helper", {"instructions": "Be brief.", "tools": ["erp.get_invoice"], "limits": limits})
        await team.start()

    return start


async def test_a_mention_is_answered_in_its_thread_after_a_look_up(team, helper):
    team.model.play(call(LOOK, invoice="INV-1"), "It is 120.")
    await helper()
    thread = await team.ask("How much is INV-1?")
    await team.slack.posted("It is 120.", thread=thread)
    row = await team.rests(thread)
    assert (row.status, row.summary.output) == ("completed", {"text": "It is 120."})
    assert row.summary.usage.dollars > 0
    assert [each.arguments for each in team.erp.calls] == [{"invoice": "INV-1"}]


async def test_a_reply_is_a_new_turn_of_the_same_conversation(team, helper):
    team.model.play("First.", "Second.")
    await helper()
    thread = await team.ask("One")
    await team.slack.posted("First.")
    await team.reply(thread, "Two")
    await team.slack.posted("Second.", thread=thread)
    assert len(team.model.requests) == 2


async def test_a_write_waits_for_approval_and_survives_a_kill(team):
    team.erp.add("pay", lambda arguments: {"receipt": "R-1"}, "write")
    team.agent("helper", "tools: [erp.pay]")
    team.model.play(call("erp__pay", amount=5), "Paid.")
    await team.spawn()
    thread = await team.ask("Pay it")
    card = await team.slack.posted("Approve")
    await team.rests(thread, "approval")
    await team.restart()
    assert not team.erp.calls
    await team.slack.click("U0CLERK", card, "Approve")
    await team.slack.posted("Paid.", thread=thread)
    assert len(team.erp.calls) == 1
