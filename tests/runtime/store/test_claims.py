"""Claims, leases and fencing."""

import asyncio

import pytest

from runtime.record import events as e
from runtime.record.notices import note
from runtime.store import reads
from runtime.store.database import StoreError
from runtime.store.transition import Mail, Post, Priority, Renewal, Transition
from tests.support.stores import Taker, count, let_go, start, step


async def held(store):
    taker = Taker(store)
    await store.commit(start("a"))
    return taker, taker.claims[0]


async def test_a_run_is_claimed_with_its_record_in_the_commit_that_starts_it(store):
    _, claim = await held(store)
    assert (claim.token, claim.lapsed, [type(entry.event) for entry in claim.entries]) == (1, False, [e.Started])
    assert (await store.read(reads.run_row, "a")).status == "running"


async def test_people_come_first_and_nested_work_needs_no_place(store):
    for priority in sorted(Priority, reverse=True):
        await store.commit(start(priority.name, priority))
    taker = Taker(store, room=0)
    assert ([claim.run for claim in await taker.look()], taker.people_waiting) == (["AT_ONCE"], 1)
    taker.room = 2
    assert [claim.run for claim in await taker.look()] == ["PERSON", "UNATTENDED"]


async def test_after_its_lease_a_run_is_taken_over_and_the_old_holder_commits_nothing(store):
    _, old = await held(store)
    other = Taker(store, "other")
    store.clock.skip(50)
    assert await other.look() == []
    store.clock.skip(11)
    [new] = await other.look()
    assert (new.token, new.lapsed) == (2, True)
    assert (await store.commit(step(old, posts=[Post("C1", note("Late"))]))).refusal == "fenced"
    assert (await store.commit(let_go(old))).refusal == "fenced"
    assert (await store.commit(Transition(renewal=Renewal("taker", ["a"], 60)))).lost == ["a"]
    assert (await count(store, "events"), await count(store, "outbox")) == (1, 0)
    assert (await store.commit(step(new))).refusal is None


async def test_a_holder_that_has_let_go_commits_nothing(store):
    _, claim = await held(store)
    await store.commit(let_go(claim))
    assert (await store.commit(step(claim))).refusal == "fenced"


async def test_a_renewal_holds_though_its_batch_changes_the_run_too(store):
    await held(store)
    store.clock.skip(50)
    mail, renewal = Transition(mail=[Mail("a", e.Resumed())]), Transition(renewal=Renewal("taker", ["a"], 60))
    await asyncio.gather(store.commit(mail), store.commit(renewal))
    store.clock.skip(50)
    assert await Taker(store, "other").look() == []


async def test_a_timer_makes_a_parked_run_due(store):
    taker, claim = await held(store)
    await store.commit(let_go(claim, wake_at=store.clock.now() + 3600))
    assert await taker.look() == []
    store.clock.skip(3600)
    assert [(each.token, each.lapsed) for each in await taker.look()] == [(2, False)]


async def test_mail_that_comes_as_a_worker_lets_go_is_not_left_unread(store):
    taker, claim = await held(store)
    await store.commit(Transition(mail=[Mail("a", e.Heard(text)) for text in ("one", "two")]))
    await store.commit(let_go(claim))
    again = taker.claims[1]
    assert [letter.event.text for letter in again.letters] == ["one", "two"]
    await store.commit(let_go(again, read=again.letters))
    assert (len(taker.claims), await count(store, "inbox")) == (2, 0)


async def test_on_sqlite_a_bot_takes_back_its_predecessors_runs_and_admits_no_second(tmp_path, open_store):
    url = f"sqlite:///{tmp_path}/handrail.db"
    first = await open_store(url, as_bot=True)
    await held(first)
    with pytest.raises(StoreError, match="Another Handrail is using"):
        await open_store(url, as_bot=True)
    await first.close()
    assert [claim.lapsed for claim in await Taker(await open_store(url, as_bot=True)).look()] == [True]
