import asyncio

import pytest

from bot.playground.model import Answer, call
from bot.slack.courier.previews import BETWEEN_SWEEPS, Previews
from bot.slack.courier.stream import QUICK
from runtime.store import signs
from tests.support.stores import until
from tests.support.team import Team


@pytest.fixture
async def team(tmp_path):
    async with Team(tmp_path / "config", agents_feature=True) as team:
        team.settings(slack={"agents_feature": True})
        team.agent("helper", "instructions: Be brief.\ntools: [erp.get_invoice]")
        team.release = asyncio.Event()

        async def get_invoice(arguments):
            await team.release.wait()
            return {"amount": 12}

        team.erp.add("get_invoice", get_invoice)
        yield team


def replies(team, thread):
    return [each for each in team.slack.messages(thread.channel, thread) if each.bot_id]


async def working(team, task="erp.get_invoice", text="How much?"):
    """Gives the thread and its stream, once that shows the task."""
    thread = await team.ask(text)
    await team.slack.until(lambda: team.slack.status(thread) == "processing")
    team.clock.skip(QUICK)
    return thread, await team.slack.posted(task, thread=thread)


async def cleared(team, thread):
    async def look():
        live = [each for each in replies(team, thread) if each.stream and each.stream.live(team.clock.now())]
        return not live and team.slack.status(thread) == "active" and not await team.store.read(signs.stale)

    await team.until(look, "the stream and the status to clear")


async def test_tools_show_as_tasks_and_the_answer_finishes_their_message(team):
    team.model.play(Answer("Let me look.", [("erp__get_invoice", {})]), "It is **12**.")
    await team.start()
    thread, stream = await working(team)
    assert (stream.blocks[0]["text"], stream.blocks[1]["status"]) == ("Let me look.", "in_progress")
    team.release.set()
    await team.slack.posted("It is **12**.")
    await cleared(team, thread)
    assert replies(team, thread) == [stream]
    assert (stream.plain, stream.blocks[0]["status"]) == ("erp.get_invoice\nIt is **12**.", "complete")


async def test_a_scripts_phases_show_as_tasks_until_its_card_takes_their_place(team):
    team.agent(
        "helper",
        """
        instructions: Be brief.
        script:
          read_bill: {call: erp.get_invoice, next: approve}
          approve: {ask: "Pay it?", timeout: 1h, on_timeout: done, options: {Yes: done}}
          done: {say: Done.}
        """,
    )
    await team.start()
    thread, _ = await working(team, "Read bill")
    team.release.set()
    card = await team.slack.posted("Pay it?")
    await cleared(team, thread)
    assert replies(team, thread) == [card]


async def test_a_stop_clears_the_stream_and_the_status(team):
    team.model.play(call("erp__get_invoice"))
    await team.start()
    thread, _ = await working(team)
    await team.reply(thread, "stop")
    told = await team.slack.posted("Stopped")
    await cleared(team, thread)
    assert replies(team, thread) == [told]


async def test_a_failure_clears_the_stream_and_the_status(team):
    team.model.play(call("erp__get_invoice"), Answer(status=401))
    await team.start()
    thread, _ = await working(team)
    team.release.set()
    told = await team.slack.posted("Failed", thread=thread)
    await cleared(team, thread)
    assert replies(team, thread) == [told]


async def test_after_sigkill_the_answer_comes_once_and_nothing_is_left_working(team):
    team.model.play(call("erp__get_invoice"), "It is 12.")
    await team.spawn()
    thread, _ = await working(team)
    await team.kill()
    team.release.set()
    await team.start()
    answer = await team.slack.posted("It is 12.")
    await team.rests(thread)
    team.clock.skip(BETWEEN_SWEEPS)
    await cleared(team, thread)
    assert replies(team, thread) == [answer]


ANSWER = "First half. Second one."


async def paused(team, user="U0CLERK"):
    """Gives the thread, once the model has written half of its answer."""
    team.model.play(Answer(ANSWER, pause=team.release))
    await team.start()
    thread = await team.ask("How much?", user)
    await team.slack.until(lambda: team.slack.status(thread) == "processing")
    team.clock.skip(QUICK)
    return thread


async def answered_once(team, thread):
    team.release.set()
    answer = await team.slack.posted(ANSWER)
    await cleared(team, thread)
    assert (replies(team, thread), answer.plain) == ([answer], ANSWER)
    return answer


@pytest.mark.parametrize("user", ["U0CLERK", "U0PARTNER"])
async def test_an_answer_shows_as_it_is_written_and_is_finished_in_place(team, user):
    team.settings(slack={"allow_external": True})
    thread = await paused(team, user)
    stream = await team.slack.posted("First half.")
    assert stream.plain != ANSWER
    assert await answered_once(team, thread) is stream
    assert not {"chat.postMessage", "chat.update"} & {call.method for call in team.slack.calls}


async def test_an_answer_whose_stream_has_expired_arrives_whole(team):
    thread = await paused(team)
    stream = await team.slack.posted("First half.")
    stream.stream.expires = 0
    await answered_once(team, thread)
    assert [each.error for each in team.slack.rejections] == ["message_not_in_streaming_state"]
    team.slack.rejections.clear()


@pytest.mark.parametrize("method", ["chat.startStream", "chat.stopStream"])
async def test_an_answer_does_not_wait_for_a_spent_stream_quota(team, method):
    team.slack.fail(method, retry_after=600, times=None)
    thread = await paused(team)
    await team.slack.until(lambda: any(call.method == "chat.startStream" for call in team.slack.calls))
    assert (await answered_once(team, thread)).stream is None
    assert [call.method for call in team.slack.calls].count(method) == 1


async def test_the_status_outlasts_a_streamed_answer_while_the_script_goes_on(team):
    team.agent("helper", "script: {explain: {prompt: Explain., next: read}, read: {call: erp.get_invoice}}")
    go_on = asyncio.Event()
    team.model.play(Answer(ANSWER, pause=go_on))
    await team.start()
    thread, _ = await working(team, "First half.")
    go_on.set()
    await team.slack.posted(ANSWER)
    await team.slack.until(lambda: team.slack.status(thread) == "processing")
    team.release.set()
    await cleared(team, thread)


async def test_the_reaction_is_on_the_message_that_is_being_answered(team):
    team.settings(slack={"agents_feature": False})
    first, second = asyncio.Event(), asyncio.Event()
    team.model.play(Answer("One.", hold=first), Answer("Two.", hold=second))
    await team.start()
    thread = await team.ask("First?")
    await team.slack.until(lambda: thread.reactions)
    later = await team.reply(thread, "Second?")
    context = await team.reply(thread, "Mind the date.", "U0MANAGER")
    first.set()
    await team.slack.until(lambda: later.reactions)
    assert (thread.reactions, later.reactions, context.reactions) == ([], ["eyes"], [])
    second.set()
    await team.slack.until(lambda: not later.reactions)


async def test_no_reaction_is_added_while_slack_will_not_take_one_off(team):
    async def held_turn():
        team.model.play(Answer("Done.", hold=(hold := asyncio.Event())))
        return await team.ask("Well?"), hold

    team.settings(slack={"agents_feature": False})
    team.slack.fail("reactions.remove", retry_after=1, times=None)
    await team.start()
    [previews] = [each for each in team.bot.deployment.watchers if isinstance(each, Previews)]
    first, hold = await held_turn()
    await team.slack.until(lambda: first.reactions)
    hold.set()
    await until(lambda: previews._behind)

    second, hold = await held_turn()
    await until(lambda: len(team.model.requests) == 2 and not previews._statuses)
    hold.set()
    await team.slack.posted("Done.", thread=second)
    assert sum(call.method == "reactions.add" for call in team.slack.calls) == 1

    team.slack.heal()
    await until(lambda: team.clock.skip(1) or not (previews._behind or first.reactions))
    third, hold = await held_turn()
    await team.slack.until(lambda: third.reactions)
    hold.set()


async def test_a_stream_that_is_to_be_deleted_is_not_taken_for_the_answer_after_a_restart(team):
    team.slack.fail("chat.stopStream", drop_reply=True)
    team.slack.fail("chat.stopStream", retry_after=600)
    for method in ("chat.delete", "chat.postMessage"):
        team.slack.fail(method, status=500, times=None)
    go_on = asyncio.Event()
    team.model.play(Answer(ANSWER, pause=go_on))
    await team.start()
    thread, stream = await working(team, "First half.")
    go_on.set()
    await team.slack.until(lambda: any(call.method == "chat.postMessage" for call in team.slack.calls))
    await team.restart()
    team.slack.heal()
    team.slack.fail("chat.delete", status=500, times=None)
    await team.slack.until(lambda: [each for each in replies(team, thread) if each is not stream])
    team.slack.heal()
    team.clock.skip(10)
    await team.slack.until(lambda: stream.deleted)
    assert [each.plain for each in replies(team, thread)] == [ANSWER]
    team.slack.rejections.clear()
