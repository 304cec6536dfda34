import asyncio

import pytest

from runtime.record.events import Edited, Heard, Settled
from runtime.record.questions import Choice
from tests.support.desk import open_desk

AMOUNT = {"type": "object", "properties": {"amount": {"type": "number", "minimum": 1}}, "required": ["amount"]}
APPROVAL = {
    "kind": "approval",
    "tool": "erp.pay",
    "arguments": {"amount": 100},
    "choices": [Choice("Approve", quorum=2), Choice("Deny"), Choice("Edit", form=AMOUNT)],
}


async def closed(slack, card):
    await slack.until(lambda: not card.buttons, what="the card to close")


@pytest.mark.parametrize(
    ("fields", "user"),
    [
        ({"who": ["U0ENGINEER"]}, "U0ENGINEER"),
        ({"who": ["Engineer@Example.com"]}, "U0ENGINEER"),
        ({"who": ["S0RELEASE"]}, "U0ENGINEER"),
        ({"who": ["@Release"]}, "U0ENGINEER"),
        ({"who": ["anyone"]}, "U0ENGINEER"),
        ({"always": ["U0CLERK"], "exclude": ["@finance"]}, "U0CLERK"),
        ({"choices": [Choice("Approve", require=["U0LEAD"])]}, "U0LEAD"),
    ],
)
async def test_those_named_may_answer(desk, slack, fields, user):
    card = await desk.ask(**fields)
    assert await slack.click(user, card, "Approve")
    assert (await desk.question(card)).verdict.by == user
    await closed(slack, card)


@pytest.mark.parametrize(
    ("fields", "user", "why"),
    [
        ({}, "U0ENGINEER", "aren't one of the people"),
        ({}, "U0ADMIN", "aren't one of the people"),
        ({}, "U0CLERK", "You asked for this"),
        ({"who": ["anyone"], "barred": ["clerk@example.com"]}, "U0CLERK", "You asked for this"),
        ({"exclude": ["@controllers"]}, "U0CONTROLLER", "excluded"),
        ({"who": ["anyone"]}, "U0GUEST", "Guests"),
        ({"who": ["U0PARTNER"]}, "U0PARTNER", "other organisations"),
        ({"choices": [Choice("Approve"), Choice("No", require=["U0LEAD"])]}, "U0LEAD", "aren't one of the people"),
    ],
)
@pytest.mark.parametrize("typed", [False, True])
async def test_anyone_else_is_told_why_not_in_private(desk, slack, fields, user, why, typed):
    card = await desk.ask(**fields)
    await (slack.say(user, "#finance", "approve", card) if typed else slack.click(user, card, "Approve"))
    assert (await desk.told(user, why)).thread_ts == card.root
    assert not (await desk.question(card)).votes


async def test_settings_can_admit_guests(tmp_path):
    async with open_desk(tmp_path, "app_token: $APP, allow_guests: true") as desk:
        card = await desk.ask(who=["anyone"])
        await desk.slack.click("U0GUEST", card, "Approve")
        assert (await desk.question(card)).verdict.by == "U0GUEST"


async def test_groups_are_read_at_click_time(desk, slack):
    card = await desk.ask()
    slack.workspace.set_members("finance", ["U0LEAD"])
    await slack.click("U0MANAGER", card, "Approve")
    await desk.told("U0MANAGER", "aren't one of the people")
    await slack.click("U0LEAD", card, "Approve")
    assert (await desk.question(card)).verdict.by == "U0LEAD"


@pytest.mark.parametrize("method", ["users.info", "usergroups.users.list"])
async def test_someone_whom_slack_cannot_confirm_is_refused(desk, slack, method):
    card = await desk.ask()
    slack.fail(method, status=500)
    await slack.click("U0MANAGER", card, "Approve")
    await desk.told("U0MANAGER", "couldn't confirm")
    assert not (await desk.question(card)).votes


async def test_a_card_says_when_nobody_could_answer_it(desk):
    assert "Nobody can answer this" in (await desk.ask(who=["U0CLERK", "U0GUEST", "@no-such-group"])).plain
    assert "Too few people" in (await desk.ask(choices=[Choice("Approve", quorum=3)])).plain


async def test_of_two_clicks_at_once_one_wins_and_the_other_is_told(desk, slack):
    card = await desk.ask()
    await asyncio.gather(slack.click("U0MANAGER", card, "Approve"), slack.click("U0CONTROLLER", card, "Reject"))
    (settled,) = [event for event in await desk.events(card) if isinstance(event, Settled)]
    (loser,) = {"U0MANAGER", "U0CONTROLLER"} - {settled.verdict.by}
    await desk.told(loser, f"<@{settled.verdict.by}> chose {settled.verdict.choice}")


async def test_a_click_after_the_deadline_is_refused_before_the_engine_has_expired_it(desk, slack):
    card = await desk.ask()
    slack.clock.skip(3600)
    await slack.click("U0MANAGER", card, "Approve")
    await desk.told("U0MANAGER", "run out")
    assert (await desk.question(card)).verdict is None


async def test_a_quorum_needs_different_people_and_the_required_one(desk, slack):
    card = await desk.ask(who=["@release"], choices=[Choice("Approve", quorum=2, require=["@controllers"])])
    for user in ("U0LEAD", "U0LEAD", "U0ONCALL"):
        await slack.click(user, card, "Approve")
    await desk.told("U0LEAD", "already counted")
    await slack.posted("2 so far (<@U0LEAD> and <@U0ONCALL>). Still needs")
    await slack.click("U0CONTROLLER", card, "Approve")
    assert (await desk.question(card)).verdict.voters == ["U0LEAD", "U0ONCALL", "U0CONTROLLER"]


async def test_a_vote_that_is_moved_no_longer_counts_where_it_was(desk, slack):
    card = await desk.ask(choices=[Choice("Yes", quorum=2), Choice("No", quorum=2)])
    for user, label in (("U0MANAGER", "Yes"), ("U0MANAGER", "No"), ("U0CONTROLLER", "Yes")):
        await slack.click(user, card, label)
    assert (await desk.question(card)).verdict is None


async def test_an_edit_is_checked_approves_nothing_and_voids_what_came_before(desk, slack):
    card = await desk.ask(**APPROVAL)
    await slack.click("U0MANAGER", card, "Approve")
    old = card.snapshot()
    await slack.click("U0MANAGER", card, "Edit")
    await slack.click("U0CONTROLLER", card, "Edit")
    assert "minimum" in (await slack.submit("U0CONTROLLER", {"amount": "0"}))["amount"]
    assert not await slack.submit("U0CONTROLLER", {"amount": "1,250.50"})
    question = await desk.question(card)
    assert (question.arguments, question.votes, question.verdict) == ({"amount": 1250.5}, [], None)

    await slack.click("U0MANAGER", old, "Approve")
    await desk.told("U0MANAGER", "edited after you saw it")
    await slack.submit("U0MANAGER", {"amount": "7"})
    assert "edited after you saw it" in slack.modal("U0MANAGER").plain

    await slack.posted("amount: 1250.5")
    for user in ("U0MANAGER", "U0CONTROLLER"):
        await slack.click(user, card, "Approve")
    assert (await desk.question(card)).verdict.values == {"amount": 1250.5}


async def test_an_edit_that_changes_nothing_keeps_the_votes(desk, slack):
    card = await desk.ask(**APPROVAL)
    await slack.click("U0MANAGER", card, "Approve")
    await slack.click("U0CONTROLLER", card, "Edit")
    await slack.submit("U0CONTROLLER")
    assert len((await desk.question(card)).votes) == 1
    assert not any(isinstance(event, Edited) for event in await desk.events(card))


async def test_a_changed_form_value_leaves_only_its_own_vote(desk, slack):
    card = await desk.ask(choices=[Choice("Pay", quorum=2, form=AMOUNT, values={"amount": 100})])
    for user, entered in (("U0MANAGER", {}), ("U0CONTROLLER", {"amount": "90"})):
        await slack.click(user, card, "Pay")
        await slack.submit(user, entered)
    await slack.posted("1 of 2 (<@U0CONTROLLER>)")
    await slack.click("U0MANAGER", card, "Pay")
    assert slack.modal("U0MANAGER").inputs == {"amount": "90"}
    await slack.submit("U0MANAGER")
    assert (await desk.question(card)).verdict.values == {"amount": 90}


async def test_a_form_is_ruled_on_again_when_it_is_submitted(desk, slack):
    card = await desk.ask(choices=[Choice("Reject", reason=True)])
    await slack.click("U0ENGINEER", card, "Reject")
    assert slack.modal("U0ENGINEER") is None
    await slack.click("U0MANAGER", card, "Reject")
    slack.fail("users.info", status=500)
    assert "couldn't confirm" in (await slack.submit("U0MANAGER", {"Reason": "Twice"}))["Reason"]
    slack.workspace.set_members("finance", [])
    await slack.submit("U0MANAGER", {"Reason": "Twice"})
    assert "aren't one of the people" in slack.modal("U0MANAGER").plain
    assert (await desk.question(card)).verdict is None


async def test_a_reason_is_shown_without_its_secrets(desk, slack):
    card = await desk.ask(choices=[Choice("Reject", reason=True)])
    await slack.click("U0MANAGER", card, "Reject")
    await slack.submit("U0MANAGER", {"Reason": f"It leaks {slack.bot_token}"})
    await slack.posted("It leaks [secret]")


async def test_a_modal_that_slack_does_not_open_is_reported(desk, slack):
    card = await desk.ask(choices=[Choice("Reject", reason=True)])
    slack.fail("views.open", error="expired_trigger_id")
    await slack.click("U0MANAGER", card, "Reject")
    await desk.told("U0MANAGER", "Press the button again")


@pytest.mark.parametrize(
    "text", ["approve", "  APPROVE ", "@handrail Approve", "*Approve*", "approve.", "@handrail, approve"]
)
async def test_a_typed_label_is_that_click_once(desk, slack, text):
    card = await desk.ask(choices=[Choice("Approve", reason=True)])
    await slack.redeliver(await slack.say("U0MANAGER", "#finance", text, card))
    verdict = (await desk.question(card)).verdict
    assert (verdict.choice, verdict.by, verdict.reason) == ("Approve", "U0MANAGER", "")
    assert sum(isinstance(event, Heard) for event in await desk.events(card)) == 1


@pytest.mark.parametrize("text", ["approve?", "don't approve", "@handrail approve if it matches"])
async def test_more_than_a_label_is_no_answer(desk, slack, text):
    card = await desk.ask()
    await slack.say("U0MANAGER", "#finance", text, card)
    assert not (await desk.question(card)).votes


async def test_a_label_is_no_answer_when_two_cards_are_open(desk, slack):
    first = await desk.ask()
    second = await desk.ask(first)
    await slack.say("U0MANAGER", "#finance", "approve", first)
    await desk.told("U0MANAGER", "More than one card")
    assert [(await desk.question(card)).votes for card in (first, second)] == [[], []]


async def test_a_label_is_no_answer_while_the_card_still_shows_what_was_edited_away(desk, slack):
    card = await desk.ask(**APPROVAL)
    slack.fail("chat.update", retry_after=60)
    await slack.click("U0CONTROLLER", card, "Edit")
    await slack.submit("U0CONTROLLER", {"amount": "9000"})
    await slack.say("U0MANAGER", "#finance", "approve", card)
    assert "amount: 100" in card.plain
    assert not (await desk.question(card)).votes
    slack.clock.skip(60)
    await desk.told("U0MANAGER", "did not count")
    await slack.posted("amount: 9000")
    slack.clock.skip(1)
    await slack.say("U0MANAGER", "#finance", "approve", card)
    assert len((await desk.question(card)).votes) == 1


async def test_a_label_cannot_skip_a_form_that_is_incomplete(desk, slack):
    card = await desk.ask(choices=[Choice("Pay", form=AMOUNT)])
    await slack.say("U0MANAGER", "#finance", "pay", card)
    await desk.told("U0MANAGER", "has a form")
    assert not (await desk.question(card)).votes


async def test_a_card_asked_elsewhere_is_answered_there_and_not_under_its_pointer(desk, slack):
    thread = await slack.say("U0CLERK", "#finance", "@handrail pay it")
    card = await desk.ask(thread, channel="#agent-ops")
    await slack.say("U0MANAGER", "#finance", "approve", thread)
    await desk.told("U0MANAGER", "asked somewhere else")
    await slack.say("U0ENGINEER", "#agent-ops", "@handrail why?", card)
    await desk.told("U0ENGINEER", "Only the people who may answer")
    await slack.say("U0MANAGER", "#agent-ops", "@handrail why?", card)
    assert (await desk.events(thread))[-1].place.thread == card.ts
    await slack.say("U0MANAGER", "#agent-ops", "approve", card)
    await slack.posted("chosen by <@U0MANAGER>", thread=thread)
    await slack.say("U0CONTROLLER", "#agent-ops", "@handrail reject", card)
    await desk.told("U0CONTROLLER", "already answered")
    assert await desk.run_in(card) is None


async def test_a_label_sent_beside_a_card_in_a_direct_message_is_not_taken_for_a_request(desk, slack):
    await desk.ask(channel="dm", who=["U0MANAGER"])
    await slack.posted("The outcome will appear here")
    card = await slack.posted("Pay q", slack.dm("U0MANAGER"))
    await slack.say("U0MANAGER", card.channel, "why?", card)
    beside = await slack.say("U0MANAGER", card.channel, "Approve")
    await slack.posted("did not count as an answer", thread=beside)
    assert await desk.run_in(beside) is None


async def test_only_the_requesters_message_withdraws_a_call(desk, slack):
    card = await desk.ask(**APPROVAL)
    await slack.say("U0MANAGER", "#finance", "@handrail why?", card)
    await slack.say("U0CLERK", "#finance", "status", card)
    assert (await desk.question(card)).verdict is None
    await slack.say("U0CLERK", "#finance", "make it 90", card)
    assert (await desk.question(card)).verdict.how == "withdrawn"


async def test_on_message_closes_only_for_those_who_may_answer(desk, slack):
    card = await desk.ask(on_message=True)
    await slack.say("U0ENGINEER", "#finance", "looks odd", card)
    assert (await desk.question(card)).verdict is None
    await slack.say("U0MANAGER", "#finance", "make it shorter", card)
    verdict = (await desk.question(card)).verdict
    assert (verdict.how, verdict.reason) == ("message", "make it shorter")


async def test_an_approver_outside_the_agents_who_may_ask_but_is_not_trusted(desk, slack):
    thread = await slack.say("U0CLERK", "#finance", "@handrail books: pay it")
    await desk.ask(thread, who=["U0LEAD"])
    await slack.say("U0ENGINEER", "#finance", "@handrail why?", thread)
    await desk.told("U0ENGINEER", "may use Books")
    await slack.say("U0LEAD", "#finance", "@handrail why?", thread)
    assert [(heard.by, heard.trusted) for heard in (await desk.events(thread))[2:]] == [("U0LEAD", False)]
