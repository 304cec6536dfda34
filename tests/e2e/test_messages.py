"""Messages, from Slack to the model and back."""

import asyncio

from bot.playground.model_answers import Answer, call
from tests.support.team import ADMIN, CLERK, MANAGER


async def test_a_mention_that_arrives_again_after_a_restart_is_still_one_turn(team):
    team.model.respond = lambda seen: "Hello."
    await team.start()
    thread = await team.ask("hi")
    await team.slack.posted("Hello.", thread=thread)
    await team.restart()
    await team.slack.redeliver(thread)
    await team.rests(thread, "completed")
    assert len(team.model.requests) == 1


async def test_a_group_dm_needs_a_mention_as_a_channel_does(team):
    group = team.slack.workspace.add_group_dm("C0GROUPDM", [CLERK, MANAGER])
    team.model.play("First.", "Second.")
    await team.start()
    chatter = await team.slack.say(MANAGER, group.id, "Lunch?")
    thread = await team.ask("one", channel=group.id)
    await team.slack.posted("First.", thread=thread)
    await team.reply(thread, "two")
    await team.slack.posted("Second.", thread=thread)
    assert (await team.row(chatter), len(team.model.requests)) == (None, 2)


async def test_what_is_said_during_a_turn_is_kept_in_order_for_the_next(team):
    hold = asyncio.Event()
    team.model.play(Answer("First.", hold=hold), "Second.")
    await team.start()
    thread = await team.slack.say(CLERK, "#finance", "@handrail one")
    await team.model.asked()
    await team.reply(thread, "two", MANAGER)
    await team.reply(thread, "three")
    await team.slack.say("U0LEAD", "#finance", "@handrail from a bot", thread, bot=True)
    hold.set()
    await team.slack.posted("Second.", thread=thread)
    told = team.model.requests[1].last_text
    assert told.index("not addressed to you:\n> two") < told.index("> three")
    assert "from a bot" not in told


async def test_called_into_a_thread_the_model_gets_its_messages_files_and_the_local_time(team):
    team.slack.workspace.people[CLERK].timezone = "Asia/Tokyo"
    team.model.play("Read.")
    await team.start()
    thread = await team.slack.say(MANAGER, "#finance", "INV-1 is late", files=[("inv.csv", "text/csv", b"INV-1,120")])
    await team.reply(thread, "why?", mention=True)
    await team.slack.posted("Read.", thread=thread)
    told = team.model.requests[0].last_text
    assert all(part in told for part in ("Asia/Tokyo", "Finance manager (U0MANAGER)", "INV-1 is late", "INV-1,120"))


async def test_a_full_queue_answers_busy_and_keeps_the_message(team):
    hold = asyncio.Event()
    team.settings(execution={"concurrency": 1, "queue_limit": 0})
    team.model.play("Earlier.", Answer("Slow.", hold=hold), "New thread.", "Old thread.")
    await team.start()
    old = await team.ask("zero")
    await team.rests(old, "completed")
    slow = await team.ask("one")
    new = await team.ask("two", MANAGER)
    await team.reply(old, "three")
    for thread in (new, old):
        await team.slack.posted("busy", thread=thread)
    hold.set()
    await team.rests(slow, "completed")

    for thread, user, kept, answer in ((new, MANAGER, "> two", "New thread."), (old, CLERK, "> three", "Old thread.")):
        await team.rests(thread)
        await team.reply(thread, "now?", user)
        await team.slack.posted(answer, thread=thread)
        await team.rests(thread)
        assert kept in team.model.requests[-1].transcript


async def test_a_script_whose_first_message_met_busy_starts_at_the_next(team):
    hold = asyncio.Event()
    team.settings(execution={"concurrency": 1, "queue_limit": 0})
    team.agent("echo", {"script": {"say": {"say": "Got {{ message }}"}}})
    team.model.play(Answer("Slow.", hold=hold))
    await team.start()
    slow = await team.ask("one")
    thread = await team.ask("echo: INV-1")
    await team.slack.posted("busy", thread=thread)
    hold.set()
    await team.rests(slow)
    await team.rests(thread)
    await team.reply(thread, "now?")
    await team.slack.posted("Got INV-1", thread=thread)


async def test_stop_cancels_at_once_and_names_the_write_in_flight(team):
    team.erp.add("pay", lambda arguments: asyncio.Event().wait(), "write")
    team.agent("helper", {"tools": [{"tool": "erp.pay", "approval": "never"}]})
    team.model.play(call("erp__pay"))
    await team.start()
    thread = await team.ask("pay")
    await team.erp.called("pay")
    await team.reply(thread, "STOP", ADMIN)
    await team.rests(thread, "cancelled")
    await team.slack.until(lambda: any("erp.pay" in (m := each.plain) and ADMIN in m for each in replies(team, thread)))
    await team.reply(thread, "stop")
    assert (await team.slack.posted("Nothing is running")).ephemeral_to == CLERK


def replies(team, thread):
    return team.slack.messages(thread.channel, thread)[1:]


async def test_status_says_where_the_run_stands_without_a_turn(team):
    team.erp.add("pay", lambda arguments: "paid", "write")
    team.agent("helper", {"tools": ["erp.pay"]})
    team.model.play(Answer(calls=[("erp__pay", {})], input_tokens=1200, output_tokens=34))
    await team.start()
    thread = await team.ask("pay")
    await team.rests(thread, "approval")
    await team.reply(thread, "Status")
    status = await team.slack.posted("helper: waiting for approval. 1 card open.", thread=thread)
    assert "1 turn, 1,234 tokens" in status.plain
    assert len(team.model.requests) == 1


async def test_only_the_starter_approvers_and_admins_may_continue(team):
    team.erp.add("look", lambda arguments: "seen")
    team.agent("helper", {"tools": ["erp.look"], "limits": {"rounds": 1}})
    team.model.play(call("erp__look"), "Done.")
    await team.start()
    thread = await team.ask("look")
    notice = await team.slack.posted("out of rounds")
    assert notice.pings == {CLERK}
    await team.reply(thread, "go on", MANAGER, mention=True)
    await team.slack.posted("can continue it")
    assert len(team.model.requests) == 1
    await team.reply(thread, "continue")
    await team.slack.posted("Done.", thread=thread)
    assert f"Continued by <@{CLERK}>" in notice.plain
