"""Several processes on one PostgreSQL, and a server that comes and goes."""

import asyncio
import threading
import time

import pytest
from sqlalchemy import event

from runtime.clock import Clock
from runtime.record import events as e
from runtime.record.notices import note
from runtime.store import reads
from runtime.store.database import Outage, StoreError
from runtime.store.store import Store
from runtime.store.transition import LockRequest, Mail, Once, Post, Transition
from tests.support.stores import Taker, count, let_go, start, step, until

LISTENERS = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%'"
CUT_OFF = (
    "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
    " WHERE datname = current_database() AND pid <> pg_backend_pid()"
)


@pytest.fixture
async def stores(postgres_url, open_store):
    """They start at once, on an empty database."""
    clock = Clock()
    return await asyncio.gather(*(open_store(postgres_url, clock) for _ in range(3)))


async def everywhere(stores, make, times=10):
    """Each store commits in turn, all of them at once."""

    async def commits(number, store):
        return [await store.commit(make(f"run{number}x{turn}", turn)) for turn in range(times)]

    return [receipt for each in await asyncio.gather(*map(commits, range(3), stores)) for receipt in each]


async def test_a_key_is_spent_once_among_processes(stores):
    receipts = await everywhere(stores, lambda id, turn: start(id, once=[Once(f"key{turn}", id)]))
    assert sum(receipt.refusal is None for receipt in receipts) == await count(stores[0], "runs") == 10


async def test_a_freed_key_is_spent_once_among_processes(stores):
    for turn in range(10):
        await stores[0].commit(Transition(once=[Once(f"key{turn}")], frees=(f"key{turn}", 0)))
    await everywhere(stores, lambda id, turn: start(id, once=[Once(f"key{turn}", id)]))
    assert await count(stores[0], "runs") == 10


async def test_a_queue_and_a_budget_are_exact_among_processes(stores):
    await everywhere(stores, lambda id, _: start(id, queue="api", room=(["api"], 13)))
    assert await count(stores[0], "runs") == 13
    receipts = await everywhere(stores, lambda *_: Transition(charges={"calls": 1}, tallies=["calls"]))
    assert sorted(receipt.tallies["calls"] for receipt in receipts) == list(range(1, 31))


async def test_a_lock_has_one_holder_among_processes(stores):
    await everywhere(stores, lambda id, _: start(id))
    receipts = await everywhere(stores, lambda id, turn: Transition(lock=LockRequest(f"name{turn}", [id])))
    assert sum(receipt.holder is None for receipt in receipts) == 10


async def test_each_run_is_claimed_by_one_process(stores):
    await asyncio.gather(*(stores[0].commit(start(f"run{n}")) for n in range(60)))
    takers = [Taker(store, f"taker{number}", room=20) for number, store in enumerate(stores)]
    while any(taker.room for taker in takers):
        await asyncio.gather(*(taker.look() for taker in takers))
    assert sorted(claim.run for taker in takers for claim in taker.claims) == sorted(f"run{n}" for n in range(60))


async def test_other_processes_hear_of_work_mail_posts_and_endings_also_after_a_cut(stores, postgres, postgres_url):
    here, there, _ = stores
    await until(lambda: postgres.sql(LISTENERS, postgres_url) == "3")
    postgres.sql(CUT_OFF, postgres_url)
    await until(lambda: postgres.sql(LISTENERS, postgres_url) == "3")
    heard = []
    with (
        there.listening("work", lambda _: heard.append("work")),
        there.listening("mail", heard.append),
        there.listening("outbox", heard.append),
        here.listening("rested", lambda run: heard.append(f"{run} rested")),
    ):
        await here.commit(start("a"))
        await until(lambda: heard == ["work"])
        [claim] = await Taker(there).look()
        await here.commit(Transition(mail=[Mail("a", e.Resumed())], posts=[Post("C1", note("Hello"))]))
        await until(lambda: sorted(heard) == ["C1", "a", "work"])
        receipt = await there.commit(step(claim))
        await there.commit(let_go(claim, read=receipt.letters))
        await until(lambda: heard[3:] == ["a rested"])


@pytest.mark.parametrize("error", [3600, -3600])
async def test_a_machine_whose_clock_is_wrong_neither_steals_nor_overstays(postgres_url, open_store, error):
    wrong, right = await open_store(postgres_url), await open_store(postgres_url)

    def go_wrong():
        wrong.clock.follow(time.time() + error, wrong.clock.now())
        assert abs(wrong.clock.now() - right.clock.now()) > 3000

    takers = Taker(wrong, "wrong"), Taker(right, "right")
    go_wrong()
    await wrong.commit(start("a"))
    await right.commit(start("b"))
    go_wrong()
    assert [await taker.look() for taker in takers] == [[], []]
    right.clock.skip(61)
    assert "a" in [claim.run for claim in await takers[1].look()]


async def test_a_process_that_freezes_in_a_transaction_does_not_hold_up_the_others(postgres_url, open_store):
    store, frozen, thawed = await open_store(postgres_url), threading.Event(), threading.Event()
    await store.commit(start("a"))

    def freeze(connection):
        frozen.set()
        thawed.wait(20)

    async def other_process():
        other = await Store(postgres_url, Clock()).open()
        Taker(other, room=0).lease = 1
        await other.commit(Transition(mail=[Mail("a", e.Heard("late"))], also=freeze))
        await other.close()

    other = asyncio.create_task(asyncio.to_thread(asyncio.run, other_process()))
    await until(frozen.is_set)
    await store.commit(Transition(mail=[Mail("a", e.Heard("early"))]))
    thawed.set()
    await other
    [claim] = await Taker(store).look()
    assert [letter.event.text for letter in claim.letters] == ["early", "late"]


async def test_a_server_that_is_down_is_an_outage_and_one_that_has_restarted_is_not(postgres, postgres_url, open_store):
    store = await open_store(postgres_url)
    await store.commit(start("a"))
    postgres.stop()
    try:
        with pytest.raises(Outage):
            await store.commit(start("b"))
        with pytest.raises(Outage):
            await store.read(reads.run_row, "a")
    finally:
        postgres.start()
    assert await count(store, "runs") == 1
    postgres.sql(CUT_OFF, postgres_url)
    await store.commit(start("b"))
    postgres.sql(CUT_OFF, postgres_url)
    assert await count(store, "runs") == 2


async def test_a_commit_that_may_have_been_applied_is_not_sent_again(postgres, postgres_url, open_store):
    store, commits = await open_store(postgres_url), []

    @event.listens_for(store._engine.sync_engine, "before_cursor_execute")
    def cut_off(connection, cursor, statement, *_):
        if statement == "COMMIT":
            commits.append(postgres.sql(CUT_OFF, postgres_url))

    with pytest.raises(Outage):
        await store.commit(Transition(charges={"spend": 1}))
    assert len(commits) == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda url: url + "_missing", "does not exist"),
        (lambda url: url + "?sslmode=require", "SSL"),
        (lambda url: url.replace("postgres@", "nobody:hunter2@"), 'role "nobody" does not exist'),
        (lambda url: url.replace("postgres@", "127.0.0.1:hunter2/x@"), "URL cannot be read"),
    ],
)
async def test_a_url_that_does_not_work_is_explained_without_its_password(postgres_url, open_store, change, cause):
    with pytest.raises(StoreError, match=cause) as raised:
        await open_store(change(postgres_url))
    assert "hunter2" not in str(raised.value)
