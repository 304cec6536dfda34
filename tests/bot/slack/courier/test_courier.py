import asyncio
import random

import pytest

from bot.slack.courier import courier as courier_module
from runtime.record.events import Undelivered
from runtime.record.notices import Answer, Over, Say, note
from runtime.record.values import Failure, Place
from runtime.store import reads, schema
from runtime.store.transition import Post, Transition
from tests.support.post_office import post_office


async def test_an_answer_is_one_call_that_pings_nobody_and_unfurls_nothing(office):
    await office.courier()
    run, asked = await office.chat()
    before = len(office.slack.calls)
    await office.post(run, Answer("<!channel> <@U0ADMIN> @here see https://example.com ![x](https://example.com/x)"))
    await office.emptied()
    _, answer = office.slack.messages("#finance", asked)
    assert (answer.pings, answer.unfurls) == (set(), False)
    assert [call.method for call in office.slack.calls[before:]] == ["chat.postMessage"]


async def test_a_first_post_opens_the_thread_and_says_whose_it_is(office):
    await office.courier()
    run = await office.run("#finance", origin="schedule", trigger="monday")
    await office.post(run, Answer("one " * 4000), note("two"))
    await office.emptied()
    (first,) = office.slack.messages("#finance")
    assert first.plain.endswith("helper · started by the schedule monday")
    thread = office.said("#finance", first)
    assert (len(thread), " ".join(thread).count("one"), thread[-1]) == (3, 4000, "two")
    found = await office.store.read(reads.run_in, Place("C0FINANCE", first.ts))
    assert (found.id, found.channel, found.thread) == (run, "C0FINANCE", first.ts)


async def test_a_notice_goes_to_its_own_place_or_to_one_person(office):
    await office.courier()
    run, asked = await office.chat()
    other = await office.slack.say("U0MANAGER", "#general", "why?")
    await office.post(run, Answer("because", Place(other.channel, other.ts)), note("only you", to="U0CLERK"))
    await office.emptied()
    assert (office.said("#general", other), office.said("#finance", asked)) == (["because"], [])
    assert [(each.plain, each.thread_ts) for each in office.slack.ephemerals("U0CLERK")] == [("only you", asked.ts)]


async def test_a_person_overtakes_the_backlog_but_not_their_own_thread(office):
    runs = [await office.run("#finance") for _ in range(4)]
    for run in runs:
        await office.post(run, note(f"{run} first"), prompt=False)
    await office.post(runs[2], note("urgent"))
    await office.courier()
    await office.emptied()
    order = [call["text"] for call in office.calls("chat.postMessage")]
    assert order == ["run3 first", "urgent", "run1 first", "run2 first", "run4 first"]


async def test_retry_after_is_obeyed_and_holds_up_no_other_channel(office):
    await office.courier()
    (slow, asked), (quick, _) = await office.chat(), await office.chat("#general")
    office.slack.fail("chat.postMessage", retry_after=120, channel="#finance")
    await office.post(slow, note("one"))
    await office.called("chat.postMessage")
    office.clock.skip(100)
    await office.post(slow, note("two"))
    await office.post(quick, note("elsewhere"))
    await office.slack.posted("elsewhere")
    assert len(office.calls("chat.postMessage")) == 2
    await office.emptied(step=5)
    assert office.said("#finance", asked) == ["one", "two"]
    assert not office.calls("conversations.replies")


@pytest.mark.parametrize("in_thread", [True, False])
async def test_a_post_whose_reply_was_lost_is_found_and_not_sent_again(office, in_thread):
    await office.courier()
    run = (await office.chat())[0] if in_thread else await office.run("#finance")
    office.slack.fail("chat.postMessage", drop_reply=True)
    await office.post(run, note("one"), note("two"))
    await office.emptied(step=0.1)
    (parent,) = office.slack.messages("#finance")
    assert [text[:3] for text in office.said("#finance", parent)] == ["one", "two"]
    assert len(office.calls("chat.postMessage")) == 2


async def test_a_successor_finds_what_was_in_flight_even_behind_more_urgent_posts(office):
    first = await office.courier()
    backlog, (chat, asked) = await office.run("C0FINANCE"), await office.chat()
    office.slack.fail("chat.postMessage", drop_reply=True)
    office.slack.fail("conversations.history", status=503, times=None)
    await office.post(backlog, note("digest"), prompt=False)
    await office.called("chat.postMessage")
    await first.close()
    office.slack.heal()
    await office.post(chat, note("urgent"))
    await office.courier()
    await office.emptied()
    assert (len(office.said("#finance")), office.said("#finance", asked)) == (1, ["urgent"])


@pytest.mark.parametrize("seed", range(3))
async def test_under_any_mix_of_faults_and_restarts_each_post_appears_once_and_in_order(office, seed):
    chance, courier = random.Random(seed), await office.courier()
    chats = [await office.chat(channel) for channel in ("#finance", "#finance", "#general")]
    faults = [{"drop_reply": True}, {"retry_after": 2}, {"status": 503}, {"error": "internal_error"}]
    for number in range(12):
        office.slack.fail(chance.choice(["chat.postMessage"] * 3 + ["conversations.replies"]), **chance.choice(faults))
        for run, _ in chats:
            await office.post(run, Answer(f"{number}"), prompt=chance.random() < 0.5)
        office.clock.skip(1)
        if chance.random() < 0.3:
            await courier.close()
            courier = await office.courier()
    await office.emptied(step=1)
    for _, asked in chats:
        assert office.said(asked.channel, asked) == [str(number) for number in range(12)]


@pytest.mark.parametrize("fault", [{"status": 503}, {"error": "invalid_auth"}])
async def test_posts_wait_in_order_however_long_slack_is_down(office, fault):
    courier = await office.courier(connected=False)
    run, asked = await office.chat()
    office.slack.fail("chat.postMessage", times=None, **fault)
    await office.post(run, note("one"), note("two"))
    courier.workspace = office.workspace
    await office.called("chat.postMessage")
    office.clock.skip(86_400)
    await office.called("chat.postMessage", 2)
    office.slack.heal()
    await office.emptied(step=1)
    assert office.said("#finance", asked) == ["one", "two"]


@pytest.mark.parametrize(
    ("channel", "spoil", "remedy"),
    [
        ("#finance", lambda workspace: workspace.remove_bot("#finance"), "Invite it there"),
        ("#finance", lambda workspace: workspace.archive("#finance"), "Unarchive it"),
        ("#finanse", lambda workspace: None, "Correct its name"),
    ],
)
async def test_a_lasting_refusal_is_recorded_and_reported_with_its_remedy(office, channel, spoil, remedy):
    await office.courier()
    spoil(office.slack.workspace)
    run = await office.run(channel, origin="schedule", trigger="monday")
    await office.post(run, Answer("digest"))
    alert = await office.slack.posted(f"Could not deliver to {channel}", "#agent-ops")
    assert remedy in alert.plain
    assert run in alert.plain
    (letter,) = await office.letters(run)
    assert isinstance(letter, Undelivered)
    assert letter.channel == channel


async def test_a_name_that_cannot_be_looked_up_is_reported_rather_than_waited_for_without_end(tmp_path):
    async with post_office(tmp_path, scopes=["chat:write", "im:write", "users:read"]) as office:
        await office.courier()
        await office.post(await office.run("#finance"), note("digest"))
        await office.emptied(step=courier_module.UNCONFIRMED_FOR / 10)
        assert "lacks the scope channels:read" in office.said(office.slack.dm("U0ADMIN"))[0]


async def test_an_answer_whose_blocks_are_refused_arrives_as_plain_text(office):
    await office.courier()
    run, asked = await office.chat()
    office.slack.fail("chat.postMessage", error="invalid_blocks")
    await office.post(run, Answer("long " * 500 + "<@U0ADMIN> end"))
    await office.emptied()
    _, answer = office.slack.messages("#finance", asked)
    assert (answer.blocks, answer.pings, answer.plain.count("long")) == ([], set(), 500)
    assert answer.plain.endswith("<@U0ADMIN> end")


async def test_a_post_that_cannot_be_read_is_reported_and_holds_up_nothing(office):
    run, asked = await office.chat()
    await office.store.commit(Transition(posts=[Post(asked.channel, Say([]), run)]))
    await office.store.write(lambda connection: connection.execute(schema.outbox.update().values(kind="Unheard")))
    await office.post(run, note("next"))
    await office.courier()
    await office.slack.posted("could not send a notice", "#agent-ops")
    await office.emptied()
    assert office.said("#finance", asked) == ["next"]


@pytest.mark.parametrize(
    ("notice", "words"),
    [
        (Over("failed", Failure("rejected", "No <!channel> *key*")), ["Failed. No <!channel> *key*.", "Reply here to"]),
        (Over("cancelled", None, "U0CLERK", ["erp.pay"]), ["Stopped by <@U0CLERK>", "erp.pay was sent and may have"]),
        (Over("completed", None, doubts=["erp.pay"] * 2), ["Finished.", "erp.pay (2 calls) were sent"]),
        (Over("abandoned", Failure("abandoned", "Parked too long"), scripted=True), ["Abandoned", "runs rerun run1"]),
    ],
)
async def test_an_ending_says_what_happened_and_how_to_go_on(office, notice, words):
    await office.courier()
    run, asked = await office.chat()
    await office.post(run, notice)
    await office.emptied()
    _, told = office.slack.messages("#finance", asked)
    assert [each for each in words if each not in told.plain] == []
    assert told.pings <= {"U0CLERK"}


async def test_a_backlog_at_a_channels_rate_limit_leaves_room_for_a_person(tmp_path):
    async with post_office(tmp_path, rate_limits=True) as office:
        await office.courier()
        await office.post(await office.run("#finance"), *(note(f"{n}") for n in range(200)), prompt=False)
        run, asked = await office.chat()
        while len(office.calls("chat.postMessage")) < 20:
            await asyncio.sleep(0.005)
            office.clock.skip(0.2)
        office.clock.skip(0.2)
        await office.post(run, note("for you"))
        await office.slack.posted("for you", thread=asked)
        assert [each.error for each in office.slack.rejections] == ["ratelimited"]
