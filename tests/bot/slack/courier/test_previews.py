"""The engine's part is played by hand here, so that each fault falls at a known moment."""

import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.playground import reading
from bot.slack import markdown
from bot.slack.courier.draft import Draft, Shown
from runtime.ports import Usage
from runtime.record import events as e
from runtime.record.fold import Entry, fold
from runtime.record.notices import Answer, Over, note
from runtime.record.values import Outcome, refused
from runtime.store import reads, schema
from tests.support.post_office import post_office

BRIEF = {"offers": {"erp__get": {"target": "erp.get", "effect": "read"}}}


class Turn:
    def __init__(self, office):
        self.office, self.slack = office, office.slack

    async def begin(self, channel="#finance"):
        self.courier = await self.office.courier()
        self.watcher = self.office.deployments[-1].watchers[0]
        self.id, self.asked = await self.office.chat(channel)
        await self.hold("worker")
        self.run = await self.office.store.read(reads.run_state, self.id)
        self.commit(e.TurnBegan(), e.Began("chat", "chat"), e.Briefed("chat", BRIEF))
        self.watcher.asking(self.run, "chat")
        return self

    async def hold(self, holder):
        await self.office.store.write(lambda connection: connection.execute(schema.runs.update().values(holder=holder)))

    def commit(self, *events):
        entries = [Entry(self.run.seq + n, 0, 0, event) for n, event in enumerate(events, 1)]
        for entry in entries:
            fold(self.run, entry)
        self.watcher.committed(self.run, entries)

    def call_tools(self, count):
        use = {"type": "tool_use", "id": "use", "name": "erp__get", "input": {}}
        self.commit(e.Replied("chat", [use] * count, "tool_use", Usage()))
        return list(self.run.calls)

    @property
    def replies(self):
        return self.slack.messages(self.asked.channel, self.asked)[1:]

    async def until(self, look, step=0.5):
        try:
            async with asyncio.timeout(20):
                while not look():
                    self.office.clock.skip(step)
                    await asyncio.sleep(0.01)
        except TimeoutError:
            raise AssertionError(self.slack.dump()) from None

    async def write(self, piece):
        self.watcher.text(self.run, "chat", piece)
        await self.until(lambda: any(piece.strip() in each.plain for each in self.replies))

    async def end(self, notice, event):
        await self.office.post(self.id, notice)
        self.commit(event)
        self.watcher.left(self.run)
        await self.hold(None)

    async def answer(self, text):
        await self.end(Answer(text), e.Said(text, talk="chat"))
        return await self.settled()

    async def settled(self):
        await self.office.emptied(step=0.5)
        await self.office.emptied(step=0.5, table=schema.signs)
        assert not [each for each in self.replies if each.stream and each.stream.live(self.office.clock.now())]
        assert self.slack.status(self.asked) in (None, "active")
        return [each.plain for each in self.replies]

    async def die(self):
        """As a kill: it gets no chance to clear anything."""
        for task in self.watcher.close():
            task.cancel()
        await self.courier.close()
        await self.hold(None)


@pytest.fixture
async def office(tmp_path):
    async with post_office(tmp_path, agents_feature=True) as office:
        yield office


@pytest.fixture
async def turn(office):
    return await Turn(office).begin()


async def test_a_quick_answer_is_one_post_and_no_stream(office, turn):
    turn.watcher.text(turn.run, "chat", "Hi")
    turn.commit(e.Said("Hi", talk="chat"))
    await turn.end(Answer("Hi"), e.Concluded("completed"))
    assert await turn.settled() == ["Hi"]
    assert not office.calls("chat.startStream")


@pytest.mark.parametrize("channel", ["#finance", "U0CLERK"])
async def test_a_slow_answer_streams_under_its_tasks_and_is_finished_in_place(office, channel):
    turn = await Turn(office).begin(channel)
    await turn.until(lambda: turn.slack.status(turn.asked) == "processing")
    first, second = turn.call_tools(2)
    turn.commit(e.Returned(first, Outcome()))
    await turn.until(lambda: turn.replies and turn.replies[0].plain == "erp.get (1 of 2)")
    turn.commit(e.Returned(second, refused("no")))
    turn.watcher.asking(turn.run, "chat")
    await turn.write("The total ")
    assert await turn.answer("The total is 5.") == ["erp.get (2 times), 1 failed\nThe total is 5."]
    assert office.calls("chat.postMessage") == office.calls("chat.update") == office.slack.rejections == []


async def test_what_the_model_said_before_its_calls_is_no_part_of_the_answer(turn):
    await turn.write("Let me look.")
    turn.commit(e.Returned(turn.call_tools(1)[0], Outcome()))
    turn.watcher.asking(turn.run, "chat")
    await turn.write("Found")
    assert await turn.answer("Found it.") == ["erp.get\nFound it."]


async def test_a_request_that_is_made_again_starts_its_preview_afresh(turn):
    await turn.write("First try")
    turn.watcher.asking(turn.run, "chat")
    await turn.write("Second try")
    assert [each.plain for each in turn.replies] == ["Second try"]
    assert await turn.answer("Second try.") == ["Second try."]


async def test_a_long_answer_goes_on_in_further_messages(turn):
    await turn.write("word " * 100)
    turn.watcher.text(turn.run, "chat", "word " * 5900)
    await turn.until(lambda: len(turn.replies[0].plain) > 10_000)
    shown = await turn.answer("word " * 6000)
    assert (len(shown), " ".join(shown).split()) == (3, ["word"] * 6000)


@pytest.mark.parametrize("more", [True, False])
async def test_a_stream_that_slack_has_closed_loses_and_repeats_nothing(office, turn, more):
    await turn.write("one ")
    office.clock.skip(301)
    if more:
        await turn.write("two ")
        assert [each.plain for each in turn.replies] == ["one two "]
    assert await turn.answer("one two three") == ["one two three"]


async def test_a_stream_that_slack_closes_early_is_replaced(turn):
    await turn.write("one ")
    turn.replies[0].stream.expires = 0
    await turn.write("two ")
    turn.replies[0].stream.expires = 0
    assert await turn.answer("one two three") == ["one two three"]


@pytest.mark.parametrize("method", ["chat.startStream", "chat.appendStream", "chat.stopStream", "chat.update"])
@pytest.mark.parametrize(
    "fault",
    [
        {"drop_reply": True},
        {"status": 503},
        {"retry_after": 3000, "times": None},
        {"error": "feature_disabled", "times": None},
    ],
    ids=["lost", "down", "spent", "off"],
)
async def test_whatever_befalls_the_stream_the_answer_arrives_whole_and_once(office, turn, method, fault):
    office.slack.fail(method, **fault)
    turn.watcher.text(turn.run, "chat", "Hmm " if method == "chat.update" else "one ")
    await turn.until(lambda: office.calls("chat.startStream"))
    turn.watcher.text(turn.run, "chat", "two ")
    await turn.until(lambda: office.calls(method) or office.calls("chat.appendStream"))
    assert await turn.answer("one two three") == ["one two three"]
    assert office.calls(method)


async def test_a_stream_whose_start_went_unanswered_is_cleared_before_another_begins(office, turn):
    office.slack.fail("chat.startStream", drop_reply=True)
    office.slack.fail("conversations.replies", status=503, times=None)
    await turn.write("one ")
    (lost,) = turn.replies
    await turn.until(lambda: len(office.calls("conversations.replies")) > 3)
    assert turn.replies == [lost]
    office.slack.heal()
    await turn.until(lambda: lost.deleted and turn.replies)
    assert await turn.answer("one two") == ["one two"]


async def test_a_stream_never_overtakes_a_post_that_is_waiting(office, turn):
    office.slack.fail("chat.postMessage", retry_after=30)
    await office.post(turn.id, note("earlier"))
    await turn.write("later")
    assert await turn.answer("later") == ["earlier", "later"]


async def test_a_stop_takes_the_preview_and_the_status_away(turn):
    await turn.write("Half a tho")
    await turn.end(Over("cancelled", None), e.Concluded("cancelled"))
    (told,) = await turn.settled()
    assert "Stopped" in told


@pytest.mark.parametrize("answered", [True, False])
async def test_the_next_process_clears_up_after_a_kill(office, turn, answered):
    await turn.write("one ")
    await turn.until(lambda: turn.slack.status(turn.asked) == "processing")
    await turn.die()
    assert (turn.slack.status(turn.asked), len(turn.replies)) == ("processing", 1)
    if answered:
        await office.post(turn.id, Answer("one two"))
    await office.courier()
    assert await turn.settled() == ["one two"] * answered


async def test_without_the_agents_feature_the_status_is_a_reaction(tmp_path):
    async with post_office(tmp_path) as office:
        turn = await Turn(office).begin()
        await turn.until(lambda: turn.asked.reactions == ["eyes"])
        await turn.answer("Done")
        assert turn.asked.reactions == []


PIECES = st.sampled_from(["<", "!", "@", "here", "channel", "U0ADMIN", ">", " ", "\n", "```", "[", "](x)", "a" * 3000])


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.one_of(PIECES, st.sampled_from(["flush", "again"])), max_size=40))
def test_however_text_is_cut_a_stream_pings_nobody_and_fits_a_message(steps):
    draft, shown, text = Draft(), Shown(), ""
    draft.ask("chat")
    for step in [*steps, "flush"]:
        if step == "again":
            draft.ask("chat")
        elif step == "flush":
            chunks, shown = draft.beyond(shown)
            text += "".join(chunk["text"] for chunk in chunks)
            assert reading.pings([{"type": "markdown", "text": text}]) == set()
        else:
            draft.write("chat", step)
    assert shown.length == len(text) <= markdown.LIMIT
