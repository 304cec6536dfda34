"""Guards and batching."""

import asyncio
import sqlite3
from contextlib import closing
from dataclasses import replace
from unittest.mock import patch

import pytest
from sqlalchemy import text
from sqlalchemy.util import await_only

from runtime.record import events as e
from runtime.record.notices import note
from runtime.record.questions import Verdict
from runtime.store import outbox, people, prepared, reads
from runtime.store.database import StoreError
from runtime.store.transition import Change, Mail, Once, Post, Transition
from tests.support.stores import Taker, count, let_go, new, question, start, step

AWKWARD = ["a\0b", "half \ud83d of a pair", "".join(chr(0x4E00 + n * 7919 % 20000) for n in range(5000))]


async def refusals(store, *transitions):
    return [receipt.refusal for receipt in await asyncio.gather(*map(store.commit, transitions))]


async def test_a_key_is_spent_once_within_a_batch_and_across_batches(store):
    assert await refusals(store, *(start(id, once=[Once("key", id)]) for id in "ab")) == [None, "duplicate"]
    again = await store.commit(start("c", once=[Once("key", "c")]))
    assert (again.refusal, again.first.run) == ("duplicate", "a")
    assert await count(store, "runs") == 1


async def test_a_freed_key_can_be_spent_once_more_when_its_time_has_come(store):
    await store.commit(Transition(once=[Once("key")], frees=("key", store.clock.now() + 100)))
    assert await refusals(store, Transition(once=[Once("key")])) == ["duplicate"]
    store.clock.skip(101)
    assert await refusals(store, *[Transition(once=[Once("key")])] * 2) == [None, "duplicate"]


async def test_a_refused_transition_changes_nothing(store):
    await store.commit(start("a", queue="api"))
    more = {"once": [Once("key")], "posts": [Post("C1", note("Hello"))], "charges": {"spend": 1}}
    assert await refusals(store, start("b", queue="api", room=(["api"], 1), **more)) == ["full"]
    assert [await count(store, table) for table in ("runs", "events", "once", "outbox")] == [1, 1, 0, 0]
    assert await store.read(reads.tally, ["spend"]) == {"spend": 0}


async def test_a_place_in_a_queue_is_free_once_its_run_rests(store):
    taker, room = Taker(store), (["api"], 2)
    assert await refusals(store, *(start(id, queue="api", room=room) for id in "abc")) == [None, None, "full"]
    await store.commit(let_go(taker.claims[0]))
    assert await refusals(store, *(start(id, queue="api", room=room) for id in "de")) == [None, "full"]


async def test_only_the_first_of_two_answers_to_a_question_counts(store):
    asked = question("a")
    await store.commit(start("a", asks=[asked]))
    verdicts = [Verdict("answered", 0, by=who) for who in ("U1", "U2")]
    changes = [Change(replace(asked, verdict=verdict), 0, [e.Settled(asked.id, verdict)]) for verdict in verdicts]
    timeout = Transition(closes={asked.id: Verdict("expired", 0)})
    assert await refusals(store, *(Transition(changes=[each]) for each in changes), timeout) == [None, "stale", None]
    assert (await store.read(reads.wait, asked.id)).question.verdict.by == "U1"
    assert (await count(store, "inbox"), await count(store, "askees")) == (1, 0)


async def test_a_message_for_a_run_that_is_gone_is_refused_rather_than_dropped(store):
    assert await refusals(store, Transition(once=[Once("key")], mail=[Mail("gone", e.Heard("Hello"))])) == ["stale"]


async def test_concurrent_transitions_share_one_transaction_and_their_statements(store):
    with patch.object(prepared, "run", wraps=prepared.run) as run:
        await refusals(store, *(start(f"run{n}", once=[Once(f"key{n}")]) for n in range(100)))
    assert 0 < run.call_count <= 9
    assert (await count(store, "runs"), await count(store, "documents")) == (100, 1)


async def test_each_transition_in_a_batch_reads_the_sums_as_the_earlier_ones_left_them(store):
    receipts = await asyncio.gather(*(store.commit(Transition(charges={"n": 2}, tallies=["n"])) for _ in range(3)))
    assert [receipt.tallies["n"] for receipt in receipts] == [2, 4, 6]


async def test_a_transition_that_fails_takes_no_other_with_it_and_leaves_nothing(store):
    bad = start("bad", also=lambda connection: connection.execute(text("SELECT * FROM nowhere")))
    results = await asyncio.gather(*map(store.commit, [start("a"), bad, start("b")]), return_exceptions=True)
    assert [isinstance(result, StoreError) for result in results] == [False, True, False]
    assert await store.read(reads.run_row, "bad") is None
    assert await count(store, "runs") == 2


async def test_a_commit_is_applied_though_its_caller_stops_waiting(store):
    store.commit(start("a")).cancel()
    await store.commit(Transition())
    assert await count(store, "runs") == 1


async def test_a_step_that_is_committed_again_is_refused_whole(store):
    taker = Taker(store)
    await store.commit(start("a"))
    transition = step(taker.claims[0], posts=[Post("C1", note("Hello"))])
    await store.commit(transition)
    with pytest.raises(StoreError):
        await store.commit(transition)
    assert await count(store, "outbox") == 1


@pytest.mark.parametrize("awkward", AWKWARD, ids=["NUL", "surrogate", "long"])
async def test_text_that_a_database_refuses_fails_no_commit_and_no_query(store, awkward):
    run = new("a", message=awkward, input={"value": awkward}, requester=awkward, channel=awkward, trigger=awkward)
    asked = question("a", who=[awkward, awkward + "!"])
    await store.commit(Transition(starts=[run], asks=[asked], posts=[Post(awkward, note(awkward), "a")]))
    assert (await store.read(reads.run_state, "a")).started.message == awkward.replace("\ud83d", "?")
    assert [row.id for row in await store.read(people.runs_for, [awkward], 5)] == ["a"]
    assert len(await store.read(people.waits_naming, [awkward], 5)) == 1
    assert (await store.read(outbox.head, awkward)).run == "a"
    assert await store.read(reads.wait, awkward) is None


async def test_a_glance_sees_one_moment(url, store, open_store):
    other = await open_store(url)
    await store.commit(start("a"))

    def look_twice(connection):
        before = reads.run_row(connection, "a").phase
        change = "UPDATE runs SET phase = 'later'"
        if store.url.database:
            with closing(sqlite3.connect(store.url.database, isolation_level=None)) as beside:
                beside.execute(change)
        else:
            await_only(other.write(lambda beside: beside.execute(text(change))))
        return before, reads.run_row(connection, "a").phase

    assert await store.glance(look_twice) == (None, None)
    assert (await store.glance(reads.run_row, "a")).phase == "later"


async def test_input_for_a_run_that_is_gone_is_refused_with_or_without_a_key(store):
    mail = [Mail("gone", e.Heard("Go on"))]
    assert await refusals(store, Transition(mail=mail), Transition(once=[Once("key")], mail=mail)) == ["stale"] * 2
