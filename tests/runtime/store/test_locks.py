import pytest

from runtime.store.records import read_letters
from runtime.store.transition import LockRequest, Transition
from tests.support.stores import count, start


@pytest.fixture
async def ask(store):
    for id in "abc":
        await store.commit(start(id))

    async def ask(name, *family):
        holder = (await store.commit(Transition(lock=LockRequest(name, family)))).holder
        return holder and (holder.run, holder.deadlock)

    return ask


async def granted(store, *family):
    """Who has been told of a lock, once that run has given up its own."""
    await store.commit(Transition(unlock=family))
    return sorted(await store.read(read_letters, list("abc")))


async def test_runs_get_a_lock_in_the_order_in_which_they_asked(store, ask):
    assert [await ask("prod", run) for run in "acbca"] == [None, ("a", False), ("a", False), ("a", False), None]
    assert await granted(store, "a") == ["c"]
    assert await ask("prod", "b") == ("c", False)
    assert await granted(store, "c") == ["b", "c"]


async def test_a_run_that_ends_while_waiting_leaves_the_queue(store, ask):
    for run in "abc":
        await ask("prod", run)
    assert await granted(store, "b") == []
    assert await granted(store, "a") == ["c"]


async def test_waiting_that_could_never_end_is_refused(store, ask):
    await ask("one", "a")
    await ask("two", "b")
    assert await ask("two", "a") == ("b", False)
    assert await ask("one", "b") == ("a", True)
    assert await ask("one", "a", "c") == ("a", True)
    assert await count(store, "locks") == 3
