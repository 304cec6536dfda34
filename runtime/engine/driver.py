"""Driving one held run: decide, commit, act, until it has nothing to do."""

import asyncio
from collections.abc import Iterable
from math import inf

import structlog

from runtime.engine import acts, limits, recovery
from runtime.engine.decide import decide
from runtime.engine.deployment import Deployment
from runtime.engine.journal import Fenced, Journal
from runtime.engine.moves import Act, Close, Cut, Hold, Move, Send, Wake
from runtime.record import events as e
from runtime.record.fold import replay
from runtime.record.fold_work import failure_of
from runtime.record.run import Run
from runtime.store import reads
from runtime.store.claims import Claim
from runtime.store.database import StoreError
from runtime.store.transition import Priority, Release, Summary

log = structlog.get_logger()

_DECISIONS_AT_A_STRETCH = 200
"""Phases that call nothing must not keep the process from its other work."""


class Driver:
    def __init__(self, deployment: Deployment, claim: Claim, run: Run | None) -> None:
        self.claim = claim
        self.run = run
        self.giving_way = False
        """It starts nothing more, and hands the run back once what is in flight has landed."""
        self._closing = False
        self._deployment = deployment
        self._tasks: dict[str, asyncio.Task[list[e.Event]]] = {}
        self._stirred = asyncio.Event()
        self._has_mail = False

    def poke(self) -> None:
        self._has_mail = True
        self._stirred.set()

    def give_way(self, *, closing: bool = False) -> None:
        self.giving_way, self._closing = True, closing
        self._stirred.set()

    async def drive(self) -> None:
        """Raises Fenced or StoreError."""
        deployment, claim = self._deployment, self.claim
        if claim.entries is not None:
            self.run = replay(claim.run, claim.entries)
        self.run = run = self.run or await deployment.store.read(reads.run_state, claim.run)
        self._journal = journal = Journal(deployment, run, claim.token, self._stirred.set)
        try:
            if claim.lapsed:
                journal.record([recovery.taken_over(journal.scene())])
                await journal.commit()
            journal.take(claim.letters)
            decisions = 0
            while not await self._step():
                if (decisions := decisions + 1) % _DECISIONS_AT_A_STRETCH == 0:
                    await asyncio.sleep(0)
        finally:
            for task in self._tasks.values():
                task.cancel()
            for watcher in deployment.watchers:
                watcher.left(run)

    async def _step(self) -> bool:
        """True once the run is released."""
        journal = self._journal
        self._stirred.clear()
        self._harvest()
        scene = journal.scene()
        needed = limits.tallies_needed(journal.run, scene.config, scene.now)
        if self._has_mail or any(key not in journal.tallies for key in needed):
            self._has_mail = False
            await journal.commit()
            return False
        moves = decide(scene)
        if self._starts_nothing():
            moves = [Hold() if isinstance(move, e.Spawned) else move for move in moves]
        changes = [move for move in moves if isinstance(move, e.Event | Cut | Close)]
        if changes:
            self._cut(key for move in changes if isinstance(move, Cut) for key in move.keys)
            journal.record([move for move in changes if isinstance(move, e.Event)], scene)
            if closes := {move.question: move.verdict for move in changes if isinstance(move, Close)}:
                journal.transition.closes |= closes
                await journal.commit()
            return False
        return await self._act(moves)

    async def _act(self, moves: list[Move]) -> bool:
        journal = self._journal
        new = [move for move in moves if isinstance(move, Act)]
        working = bool(new) or any(isinstance(move, Hold) for move in moves)
        wake_at = min((move.at for move in moves if isinstance(move, Wake)), default=None)
        if self._closing:
            # A request costs only tokens to make again. A call is seen through, so that it need not be.
            self._cut([key for key, act in journal.flying.items() if not isinstance(act, Send)])
            working |= journal.run.active or journal.run.aside is not None
        paused = self._deployment.store.pauses.current is not None
        if paused or self._starts_nothing():
            new = []
            # Children at work are left to finish: waiting for them could keep a person waiting for minutes.
            if working and not self._tasks:
                journal.record([e.HandedBack()])
                return await self._release(self._deployment.clock.now())
        if not working and not self._tasks:
            return await self._rest(wake_at)
        if journal.must_commit and not await self._commit_undisturbed(wake_at):
            return False
        journal.tell_watchers()
        for act in new:
            journal.flying[act.key] = act
            self._tasks[act.key] = task = asyncio.create_task(acts.perform(self._deployment, journal, act))
            task.add_done_callback(lambda _: self._stirred.set())
        await self._deployment.clock.wait(self._stirred, wake_at)
        return False

    async def _commit_undisturbed(self, wake_at: float | None) -> bool:
        """Whether deciding again would give the same moves."""
        before, seq = self._journal.scene(), self._journal.run.seq
        await self._journal.commit()
        after = self._journal.scene()
        unchanged = after.config is before.config and after.pauses is before.pauses and after.tallies == before.tallies
        return unchanged and after.run.seq == seq and not self._stirred.is_set() and after.now < (wake_at or inf)

    def _starts_nothing(self) -> bool:
        return self.giving_way and (self._closing or not self._would_go_stale())

    def _would_go_stale(self) -> bool:
        visit = self._journal.run.visit
        return visit is not None and getattr(visit.step, "resume_from", None) is not None

    def _harvest(self) -> None:
        journal = self._journal
        for key in [key for key, task in self._tasks.items() if task.done()]:
            del journal.flying[key]
            try:
                events = self._tasks.pop(key).result()
            except (Fenced, StoreError):
                raise
            except Exception as error:
                log.exception("act failed", run=journal.run.id)
                events = [recovery.faulted(journal.scene(), f"A fault in Handrail ({type(error).__name__}).")]
            journal.record(events)

    def _cut(self, keys: Iterable[str]) -> None:
        for key in keys:
            self._tasks.pop(key).cancel()
            del self._journal.flying[key]

    async def _rest(self, wake_at: float | None) -> bool:
        run = self._journal.run
        backing_off = run.fault is not None and run.fault.until > self._deployment.clock.now()
        if run.failures and not backing_off:
            self._journal.record([e.Recovered()])
        return await self._release(wake_at)

    async def _release(self, wake_at: float | None) -> bool:
        run, priority = self._journal.run, self.claim.priority
        # Its parent has given up its place.
        held_up = run.parent and run.failures >= recovery.HELD_UP
        if run.parked or run.ending or held_up or priority == Priority.BACKLOG:
            priority = Priority.UNATTENDED
        elif priority == Priority.AT_ONCE and not run.parent:
            priority = Priority.PERSON
        summary = Summary(run.output, failure_of(run.ending) if run.ending else None, run.usage)
        await self._journal.commit(Release(wake_at, priority, summary))
        return True
