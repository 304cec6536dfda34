"""A crash at each commit of a run in turn, judged as the chaos run is: by the ledger and Slack alone."""

import asyncio
import itertools

import pytest

from benchmarks.chaos import jobs
from benchmarks.chaos.check import FAULTS, check
from benchmarks.chaos.people import People, posts
from runtime.store import figures
from runtime.store.database import StoreError


class Trap:
    """The bot dies at the chosen commit: either before it is applied, or before hearing that it was."""

    def __init__(self, store, number, applied):
        self.sprung = asyncio.Event()
        self._store, self._commit = store, store.commit
        self._left, self._applied = number, applied
        store.commit = self.commit

    def commit(self, transition):
        self._left -= transition.renewal is None
        if self._left > 0:
            return self._commit(transition)
        last = self._commit(transition) if self._left == 0 and self._applied else None
        return asyncio.ensure_future(self._die(last))

    async def _die(self, last):
        if last:
            await last
        self._store.claimant = None
        self.sprung.set()
        raise StoreError("killed")


async def is_idle(team):
    found = await team.store.read(figures.figures, 0.0)
    return not found.posts and not any(found.runs.values())


@pytest.mark.timeout(300)
@pytest.mark.parametrize("applied", [False, True], ids=["before", "after"])
@pytest.mark.parametrize("kind", jobs.KINDS)
async def test_a_run_ends_right_or_asks_about_its_write_whichever_commit_is_its_last(team, kind, applied):
    jobs.configure(team, lease=60, pace=0)
    people, done = People(team, lambda: [team.url] if team.bot else [], look_every=0.01), []
    watching = asyncio.create_task(people.watch())

    async def finish(job):
        await people.see_through(job)
        await team.until(lambda: is_idle(team), "the bot to be idle")

    await team.start()
    for number in itertools.count(1):
        trap = Trap(team.bot.deployment.store, number, applied)
        done.append(jobs.Job(number, kind, approve=True))
        work, crash = asyncio.create_task(finish(done[-1])), asyncio.create_task(trap.sprung.wait())
        await asyncio.wait([work, crash], timeout=20, return_when=asyncio.FIRST_COMPLETED)
        crash.cancel()
        if trap.sprung.is_set():
            await team.restart()
        await asyncio.wait([work], timeout=20)
        assert work.done(), f"Stuck after a crash at commit {number}.\n\n{team.slack.dump()}"
        work.result()
        if not trap.sprung.is_set():
            break
    watching.cancel()

    seen = posts(team.slack)
    assert check(done, team.erp.calls, seen) == {fault: [] for fault in FAULTS}, team.slack.dump()
    paid = [call.arguments["id"] for call in team.erp.calls if call.tool == "pay"]
    assert sorted(paid) == [id for job in done for id in job.writes]
    assert len(done) > 5
    # The crash between a write's intent and its result is among those tried.
    asked = any("It happened" in post.plain or "Run it again" in post.plain for each in seen.values() for post in each)
    assert asked == (kind != "chat")
