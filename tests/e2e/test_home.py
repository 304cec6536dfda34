"""App Home and the modals."""

import pytest

from bot.playground.model_answers import call
from tests.support.browser import browse
from tests.support.team import CLERK, CONTROLLER, MANAGER

SCHEMA = {"type": "object", "properties": {"amount": {"type": "number"}, "memo": {"type": "string"}}}


@pytest.fixture
def asked(team):
    team.erp.add("pay", lambda arguments: "paid", "write", SCHEMA)

    async def ask(memo="Freight", **approval):
        team.agent("helper", {"tools": [{"tool": "erp.pay", "approval": {"who": ["@finance"]} | approval}]})
        team.model.play(call("erp__pay", amount=100, memo=memo), "Paid.")
        await team.start()
        thread = await team.ask("Pay it")
        await team.rests(thread, "approval")
        return await team.slack.posted("Run erp.pay?", thread=thread)

    return ask


async def home_of(team, user, text=""):
    await team.slack.open_home(user)
    return await shows(team, user, text)


async def shows(team, user, text):
    home = team.slack.home(user)
    await team.slack.until(lambda: home.blocks and text in home.plain, what=f"App Home to show {text!r}")
    return home


async def test_people_see_only_their_own_questions_and_runs(team, asked):
    await asked(require=["U0LEAD"])
    for user in (MANAGER, "U0LEAD"):
        home = await home_of(team, user, "You have no runs")
        assert home.buttons == ["Approve", "Deny", "Edit"]
    assert (await home_of(team, CLERK, "helper, waiting for approval")).buttons == ["What happened"]
    assert "erp.pay" not in (await home_of(team, "U0ENGINEER", "Nothing is waiting on you")).plain
    assert "Waiting on you" not in (await home_of(team, "U0GUEST", "Guests")).plain


async def test_a_card_for_anyone_is_not_shown_outside_its_channel(team, asked):
    await asked(who=["anyone"])
    assert not (await home_of(team, MANAGER)).buttons


async def test_answers_there_meet_the_same_rules(team, asked):
    card = await asked(quorum=2)
    homes = {user: await home_of(team, user) for user in (MANAGER, CONTROLLER)}
    await team.slack.click(MANAGER, homes[MANAGER], "Approve")
    assert not (await shows(team, MANAGER, "Your vote for Approve is counted")).buttons
    team.slack.workspace.set_members("finance", [MANAGER])
    await team.slack.click(CONTROLLER, homes[CONTROLLER], "Approve")
    assert not (await shows(team, CONTROLLER, "aren't one of the people")).buttons
    assert card.buttons
    assert not team.erp.calls


async def test_in_a_browser_a_long_call_is_read_edited_and_approved_from_app_home(team, asked):
    card = await asked(memo="Freight. " * 300 + "The end.")
    async with browse(team.slack.url) as tab:
        await tab.be(MANAGER)
        await tab.home()
        await tab.see("more characters")
        await tab.click("Show all")
        await tab.see("The end.", tab.dialog)
        await tab.click("Close")

        await tab.click("Edit")
        await tab.fill("amount", "ninety")
        await tab.submit()
        await tab.see("not a number", tab.dialog)
        await tab.fill("amount", "90")
        await tab.fill("memo", "Less freight")
        await tab.submit()
        await tab.see("Saved. It still needs approval.")
        await tab.click("Approve")
        await tab.see("Nothing is waiting on you")

        await team.rests(card, "completed")
        await tab.be(CLERK)
        await tab.home()
        await tab.see("helper, completed")
    assert [each.arguments for each in team.erp.calls] == [{"amount": 90, "memo": "Less freight"}]
