import pytest

from runtime.record.notices import Card, Reminder
from runtime.record.questions import DM, Choice, Verdict, Vote
from runtime.record.values import Place
from runtime.store import people, reads
from tests.support.post_office import post_office

YES = Verdict("answered", 0, "Yes", "U0MANAGER")


def dm(office, user):
    return office.slack.messages(office.slack.dm(user))


async def test_a_card_is_posted_once_and_redrawn_only_when_it_changes(office):
    await office.courier()
    run, asked = await office.chat()
    question = await office.ask(run)
    await office.post(run, Card(question.id))
    await office.emptied()
    _, card = office.slack.messages("#finance", asked)
    assert (card.buttons, office.calls("chat.update")) == (["Yes", "No"], [])
    await office.change(question, verdict=YES)
    await office.emptied()
    assert (card.buttons, len(office.calls("chat.update")), len(office.calls("chat.postMessage"))) == ([], 1, 1)


async def test_a_card_can_open_its_runs_thread(office):
    await office.courier()
    run = await office.run("#finance")
    await office.ask(run)
    await office.emptied()
    (card,) = office.slack.messages("#finance")
    assert (await office.store.read(reads.run_in, Place(card.channel, card.ts))).id == run


async def test_a_question_asked_elsewhere_leaves_a_pointer_that_shows_the_outcome(office):
    await office.courier()
    run, asked = await office.chat()
    question = await office.ask(run, channel="#deploys")
    await office.emptied()
    (card,), (_, pointer) = office.slack.messages("#deploys"), office.slack.messages("#finance", asked)
    assert (card.buttons, pointer.buttons) == (["Yes", "No"], [])
    await office.change(question, verdict=YES)
    await office.emptied()
    assert card.buttons == []
    assert "chosen by <@U0MANAGER>" in pointer.plain


async def test_by_dm_each_answerer_gets_a_card_and_all_are_closed(office):
    await office.courier()
    run, _ = await office.chat()
    office.slack.fail("chat.postMessage", drop_reply=True, channel=office.slack.dm("U0MANAGER"))
    question = await office.ask(run, ["@finance"], channel=DM, barred=["U0CLERK"])
    await office.emptied(step=0.1)
    cards = dm(office, "U0MANAGER") + dm(office, "U0CONTROLLER")
    assert ([card.buttons for card in cards], dm(office, "U0CLERK")) == ([["Yes", "No"]] * 2, [])
    await office.change(question, verdict=YES)
    await office.emptied()
    assert [card.buttons for card in cards] == [[], []]


@pytest.mark.parametrize("restart", [False, True])
async def test_a_card_takes_replies_while_the_others_are_held_up_and_they_still_get_out(office, restart):
    first = await office.courier()
    run, asked = await office.chat(office.slack.dm("U0CLERK"))
    office.slack.fail("chat.postMessage", status=503, times=None, channel=office.slack.dm("U0LEAD"))
    question = await office.ask(run, ["U0MANAGER", "U0LEAD"])
    await office.called("chat.postMessage", 3)
    (card,) = dm(office, "U0MANAGER")
    assert (await office.store.read(people.thread, Place(card.channel, card.ts))).posted == {question.id: card.ts}
    if restart:
        await first.close()
        await office.courier()
    office.slack.heal()
    await office.emptied(step=0.5)
    cards = office.slack.messages(asked.channel, asked)[1:] + dm(office, "U0MANAGER") + dm(office, "U0LEAD")
    assert [each.buttons for each in cards] == [["Yes", "No"]] * 3
    await office.change(question, verdict=YES)
    await office.emptied()
    assert [each.buttons for each in cards] == [[]] * 3


async def test_a_card_notifies_those_who_may_answer_and_nobody_whom_its_data_names(office):
    await office.courier()
    run, _ = await office.chat()
    text = [("Pay <@U0LEAD> for ", False), ("<@U0ADMIN> <!channel>", True)]
    await office.ask(run, ["@finance", "oncall@example.com"], text=text, choices=[Choice("<@U0GUEST>", quorum=2)])
    card = await office.slack.posted("Pay")
    assert card.notifies == card.pings == {"U0LEAD", "S0FINANCE", "U0ONCALL"}


async def test_approvers_who_cannot_see_a_dm_thread_get_the_card_in_their_own(office):
    await office.courier()
    run, asked = await office.chat(office.slack.dm("U0CLERK"))
    await office.ask(run, ["U0CLERK", "U0MANAGER"])
    await office.emptied()
    assert (len(office.said(asked.channel, asked)), office.said(asked.channel)) == (1, [])
    assert [card.buttons for card in dm(office, "U0MANAGER")] == [["Yes", "No"]]


@pytest.mark.parametrize(
    ("ops", "who", "where"),
    [("#agent-ops", "U0MANAGER", "#agent-ops"), (None, "U0MANAGER", "U0MANAGER"), (None, "anyone", "U0ADMIN")],
)
async def test_a_run_with_no_channel_asks_in_the_ops_channel_or_else_by_dm(tmp_path, ops, who, where):
    async with post_office(tmp_path, ops_channel=ops) as office:
        await office.courier()
        await office.ask(await office.run(), [who])
        await office.emptied()
        assert [card.buttons for card in office.slack.messages(where)] == [["Yes", "No"]]
        assert len(office.calls("chat.postMessage")) == 1


async def test_a_card_closed_before_delivery_is_shown_only_in_its_runs_thread(office):
    run, asked = await office.chat()
    for channel in (None, "#deploys"):
        await office.change(await office.ask(run, channel=channel), verdict=YES)
    await office.courier()
    await office.emptied()
    shown = office.slack.messages("#finance", asked)[1:]
    assert [("chosen by" in each.plain, each.buttons) for each in shown] == [(True, [])] * 2
    assert office.said("#deploys") == []


async def test_a_card_that_got_out_just_before_a_restart_is_still_closed(office):
    first = await office.courier()
    run, _ = await office.chat()
    office.slack.fail("chat.postMessage", drop_reply=True, channel="#deploys")
    office.slack.fail("conversations.history", status=503, times=None)
    question = await office.ask(run, channel="#deploys")
    await office.slack.posted("Pay it?", "#deploys")
    await first.close()
    office.slack.heal()
    await office.change(question, verdict=YES)
    await office.courier()
    await office.emptied()
    assert [card.buttons for card in office.slack.messages("#deploys")] == [[]]


@pytest.mark.parametrize(
    ("who", "quorum", "warned"), [("@controllers", 1, False), ("@controllers", 2, True), ("@nobody", 1, True)]
)
async def test_a_card_says_when_too_few_people_can_answer(office, who, quorum, warned):
    await office.courier()
    run, asked = await office.chat()
    await office.ask(run, [who], choices=[Choice("Yes", quorum=quorum), Choice("No")])
    card = await office.slack.posted("Pay it?", thread=asked)
    assert ("can answer this" in card.plain) is warned


async def test_a_card_that_slack_will_not_draw_does_not_vanish(office):
    await office.courier()
    run, asked = await office.chat()
    office.slack.fail("chat.postMessage", error="invalid_blocks")
    await office.ask(run)
    await office.slack.posted("Could not deliver to #finance", "#agent-ops")
    _, stand_in = office.slack.messages("#finance", asked)
    assert "Slack refused its card" in stand_in.plain
    assert stand_in.buttons == []


async def test_the_thread_is_told_when_the_asked_channel_refuses_the_card(office):
    await office.courier()
    run, asked = await office.chat()
    office.slack.workspace.remove_bot("#deploys")
    await office.ask(run, channel="#deploys")
    told = await office.slack.posted("could not be shown in #deploys", thread=asked)
    assert "Invite it there" in told.plain


async def test_an_open_card_that_was_deleted_is_posted_again(office):
    await office.courier()
    run, asked = await office.chat()
    question = await office.ask(run, choices=[Choice("Yes", quorum=2)])
    card = await office.slack.posted("Pay it?")
    await office.workspace.client.chat_delete(channel=card.channel, ts=card.ts)
    await office.change(question, votes=[Vote("U0MANAGER", "Yes")])
    await office.emptied()
    await office.change(question, verdict=YES)
    await office.emptied()
    _, again = office.slack.messages("#finance", asked)
    assert "chosen by" in again.plain


async def test_a_reminder_goes_under_an_open_card_to_those_who_have_not_voted(office):
    await office.courier()
    run, _ = await office.chat()
    votes = [Vote("U0MANAGER", "Yes")]
    question = await office.ask(run, ["@finance"], channel="#deploys", barred=["U0CLERK"], votes=votes)
    await office.post(run, Reminder(question.id), lane="#deploys")
    await office.emptied()
    await office.change(question, verdict=YES)
    await office.post(run, Reminder(question.id), lane="#deploys")
    await office.emptied()
    (card,) = office.slack.messages("#deploys")
    _, reminder = office.slack.messages("#deploys", card)
    assert reminder.pings == reminder.notifies == {"U0CONTROLLER"}
