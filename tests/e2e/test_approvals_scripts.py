"""A script's questions."""

import pytest

from tests.support.team import ADMIN, CLERK, CONTROLLER, MANAGER

ASK_THE_LEAD = {"ask": "Go on?", "who": ["U0LEAD"], "timeout": "1h", "on_timeout": "c", "options": {"Yes": "a"}}


@pytest.fixture
def asked(team):
    """Gives a function that starts a script whose question has these keys, and gives its thread and card."""
    team.erp.add("pay", lambda arguments: "paid", "write")
    team.erp.add("get_invoice", lambda arguments: {"amount": 100, "owner": "lead@example.com"})

    async def ask(agent_who=None, **keys):
        usual = {"who": ["@finance"], "timeout": "4h", "on_timeout": "give_up"}
        options = {"Approve": "pay", "Reject": {"to": "give_up", "reason": True}}
        higher = {"ask": "Nobody answered. Pay?", "who": ["U0ADMIN"], "options": {"Approve": "pay"}}
        script = {
            "bill": {"call": "erp.get_invoice", "next": "approve"},
            "approve": {"ask": "Pay {{ bill.amount }}?", "options": options} | usual | keys,
            "pay": {"call": "erp.pay", "with": {"amount": "{{ approve.amount | default(bill.amount) }}"}},
            "give_up": {"say": "Not paid: {{ approve.reason }}"},
        }
        script |= {"escalate": usual | higher} if "escalate" in str(keys) else {}
        team.agent("invoice", {"script": script, "who": agent_who, "tools": ["erp.get_invoice", "erp.pay"]})
        await team.start()
        thread = await team.ask("invoice: go")
        return thread, await team.slack.posted("Pay 100?")

    return ask


def paid(team):
    return [each.arguments["amount"] for each in team.erp.calls if each.tool == "pay"]


async def test_a_reason_reaches_the_card_and_the_script(team, asked):
    thread, card = await asked()
    await team.slack.click(MANAGER, card, "Reject")
    await team.slack.submit(MANAGER, {"Reason": "Billed twice <!channel>"})
    said = await team.slack.posted("Not paid: Billed twice", thread=thread)
    assert "Billed twice" in card.plain
    assert "channel" not in said.pings | card.pings


async def test_approvers_can_come_from_data_and_the_requester_is_not_among_them(team, asked):
    thread, card = await asked(who=["{{ bill.owner }}", CLERK])
    await team.slack.click(CLERK, card, "Approve")
    await team.slack.posted("You asked for this")
    await team.slack.click("U0LEAD", card, "Approve")
    await team.rests(thread, "completed")
    assert paid(team) == [100]


async def test_the_requester_may_answer_where_who_says_requester(team, asked):
    thread, card = await asked(who=["requester", "@controllers"])
    await team.slack.click(CLERK, card, "Approve")
    await team.rests(thread, "completed")
    assert paid(team) == [100]


async def test_data_can_name_a_channel_and_people_but_never_anyone(team, asked):
    thread, card = await asked(who=["{{ 'anyone' }}", "{{ bill.owner }}"], channel="{{ '#' ~ 'deploys' }}")
    assert card.channel == "C0DEPLOYS"
    await team.slack.click(MANAGER, card, "Approve")
    assert (await team.slack.posted("aren't one of the people")).ephemeral_to == MANAGER
    assert ((await team.rests(thread)).reason, paid(team)) == ("question", [])


async def test_with_no_who_and_no_requester_only_admins_may_answer(team):
    ask = {"ask": "Go?", "timeout": "1h", "on_timeout": "end", "options": {"Yes": "end"}}
    team.agent("job", {"script": {"ask": ask, "end": {"result": "{{ ask.by }}"}}})
    await team.start()
    run = await team.begin("agent.job", channel="#finance")
    card = await team.slack.posted("Go?")
    for user in (MANAGER, ADMIN):
        await team.slack.click(user, card, "Yes")
    assert (await team.rests(run, "completed")).summary.output == ADMIN


async def test_someone_who_was_asked_may_later_continue_the_run(team):
    team.settings(execution={"max_steps": 2})
    team.agent("job", {"script": {"ask": ASK_THE_LEAD, "a": {"next": "b"}, "b": {"next": "c"}, "c": {"say": "Done."}}})
    await team.start()
    thread = await team.ask("job: go")
    await team.slack.click("U0LEAD", await team.slack.posted("Go on?"), "Yes")
    notice = await team.slack.posted("out of steps", thread=thread)
    await team.slack.click(MANAGER, notice, "Continue")
    await team.slack.click("U0LEAD", notice, "Continue")
    await team.slack.posted("Continued by <@U0LEAD>", thread=thread)
    await team.slack.posted("Done.", thread=thread)


async def test_silence_is_reminded_and_then_escalates(team, asked):
    thread, card = await asked(remind="3h", on_timeout="escalate")
    await team.rests(thread, "question")
    team.clock.skip(3 * 3600)
    await team.slack.until(lambda: any(MANAGER in each.pings for each in team.slack.messages("#finance", thread)))
    team.clock.skip(3600)
    higher = await team.slack.posted("Nobody answered. Pay?")
    assert "Expired" in card.plain
    assert not card.buttons
    await team.slack.click("U0ADMIN", higher, "Approve")
    await team.rests(thread, "completed")
    assert paid(team) == [100]


async def test_a_corrected_amount_meets_the_same_rules(team, asked):
    form = {"amount": {"type": "number", "default": "{{ bill.amount }}"}}
    routes = [{"when": "approve.amount > 500", "to": "escalate"}, {"to": "pay"}]
    thread, card = await asked(options={"Correct": {"to": routes, "form": form}})
    await team.slack.click(MANAGER, card, "Correct")
    await team.slack.submit(MANAGER, {"amount": "900"})
    higher = await team.slack.posted("Nobody answered. Pay?")
    assert not paid(team)
    await team.slack.click("U0ADMIN", higher, "Approve")
    await team.rests(thread, "completed")
    assert paid(team) == [900]


async def test_a_field_that_is_emptied_shows_the_default_that_will_be_used(team, asked):
    form = {"amount": {"type": "number", "default": "{{ bill.amount }}"}}
    thread, card = await asked(options={"Pay": {"to": "pay", "form": form, "quorum": 2}})
    await team.slack.click(MANAGER, card, "Pay")
    await team.slack.submit(MANAGER, {"amount": ""})
    assert "amount: 100" in (await team.slack.posted("1 of 2")).plain
    await team.reply(thread, "pay", CONTROLLER)
    await team.rests(thread, "completed")
    assert paid(team) == [100]


async def test_a_question_asked_elsewhere_is_discussed_there_and_its_outcome_comes_home(team, asked):
    thread, card = await asked(channel="#agent-ops", who=["U0LEAD"], agent_who=["@finance"])
    team.model.play("It matches the order.")
    await team.reply(card, "why?", "U0LEAD", mention=True)
    await team.slack.posted("It matches the order.", thread=card)
    assert team.model.requests[0].tools == []
    await team.slack.click("U0LEAD", card, "Approve")
    await team.slack.posted("Approve, chosen by <@U0LEAD>", thread=thread)
    await team.rests(thread, "completed")
    assert paid(team) == [100]


async def test_the_starters_message_is_answered_with_read_tools_and_leaves_the_question_open(team, asked):
    thread, card = await asked()
    team.model.play("Finance has it.")
    await team.reply(thread, "any news?")
    await team.slack.posted("Finance has it.", thread=thread)
    assert "erp__get_invoice" in team.model.requests[0].tools
    assert "erp__pay" not in team.model.requests[0].tools
    await team.rests(thread, "question")
    assert card.buttons == ["Approve", "Reject"]


async def test_on_message_hands_the_text_to_the_script(team, asked):
    thread, _ = await asked(on_message="give_up")
    await team.reply(thread, "ask for a credit note", MANAGER)
    await team.slack.posted("Not paid: ask for a credit note", thread=thread)
    assert not team.model.requests


async def test_with_resume_next_message_the_answer_waits_for_the_starter(team, asked):
    thread, card = await asked(resume="next_message")
    await team.slack.click(MANAGER, card, "Approve")
    await team.rests(thread, "message")
    await team.slack.posted(f"It goes on when <@{CLERK}> next writes")
    assert not paid(team)
    await team.reply(thread, "go on")
    await team.rests(thread, "completed")
    assert paid(team) == [100]
