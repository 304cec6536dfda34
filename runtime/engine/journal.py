"""A held run's record: events are added up at once, and committed together."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from runtime.engine import effects, limits, spending
from runtime.engine.deployment import Deployment
from runtime.engine.moves import Act, Scene
from runtime.record import events as e
from runtime.record.fold import Entry, fold
from runtime.record.run import Run
from runtime.record.values import Reason, Status
from runtime.store.database import Outage
from runtime.store.transition import Advance, Letter, Receipt, Release, Transition

_REPEATABLE = (
    *(e.TurnBegan, e.Took, e.Read, e.Began, e.Briefed, e.Told),
    *(e.Entered, e.Listed, e.Planned, e.Finished, e.Produced, e.Retried),
)
"""Deciding again after a crash gives these again, so an act need not wait for their commit."""

_RETRY_EVERY, _LONGEST_HOLD = 0.5, 300.0


class Fenced(Exception):
    """Another worker has the run now."""


class Journal:
    def __init__(self, deployment: Deployment, run: Run, token: int, on_mail: Callable[[], None]) -> None:
        self.run = run
        self.token = token
        self.flying: dict[str, Act] = {}
        self.transition = Transition(advance=Advance(run.id, token))
        """What is not yet committed."""
        self.must_commit = False
        """Before the next act."""
        self.tallies: dict[str, float] = {}
        self._deployment = deployment
        self._on_mail = on_mail
        # A function's clock also runs in the queue, but not while the bot is down.
        queued = run.is_function and token == 1
        began = max(run.created, deployment.store.opened) if queued else deployment.clock.now()
        self._clock_offset = run.clock - began - deployment.store.pauses.seconds(began, deployment.clock.now())
        self._taken: set[int] = set()
        self._untold: list[Entry] = []
        self._committing = asyncio.Lock()
        self._broken: BaseException | None = None

    def scene(self) -> Scene:
        now, charges = self._deployment.clock.now(), self.transition.charges
        tallies: Mapping[str, float] = self.tallies
        if charges and tallies:
            tallies = {key: value + charges.get(key, 0) for key, value in tallies.items()}
        config, pauses = self._deployment.config, self._deployment.store.pauses
        return Scene(self.run, config, now, now + self._clock_offset, tallies, self.flying, pauses)

    def record(self, events: Iterable[e.Event], scene: Scene | None = None) -> None:
        scene = scene or self.scene()
        for event in events:
            self._append(scene, event, scene.now)
            # A run that may be what kills its worker must show how far it got.
            self.must_commit |= not isinstance(event, _REPEATABLE) or self.run.failures > 0
            # A stop may come before the run is decided again, and must find the `finally` phase owed.
            self.must_commit |= isinstance(event, e.Entered) and bool(self.run.cleanups)

    def take(self, letters: Iterable[Letter]) -> None:
        """A letter stays in the inbox until the commit, so nothing waits for that."""
        for letter in letters:
            if letter.id not in self._taken:
                self._taken.add(letter.id)
                self._advance.read.append(letter.id)
                self._append(self.scene(), letter.event, letter.at)
                self._on_mail()

    @property
    def _advance(self) -> Advance:
        assert self.transition.advance
        return self.transition.advance

    def _append(self, scene: Scene, event: e.Event, at: float) -> None:
        effects.add(scene, event, self.transition)
        entry = Entry(self.run.seq + 1, at, scene.clock, event)
        fold(self.run, entry)
        self._advance.entries.append(entry)
        self._untold.append(entry)

    def tell_watchers(self) -> None:
        entries, self._untold = self._untold, []
        for watcher in self._deployment.watchers if entries else ():
            watcher.committed(self.run, entries)

    async def commit(self, release: Release | None = None, **more: object) -> Receipt:
        """Raises Fenced or StoreError, and after either commits nothing more."""
        # An act that is cut off must not leave a commit half heard.
        return await asyncio.shield(self._commit(release, more)) if self.flying else await self._commit(release, more)

    async def _commit(self, release: Release | None, more: dict[str, object]) -> Receipt:
        async with self._committing:
            if self._broken:
                raise self._broken
            run, deployment, advance = self.run, self._deployment, self._advance
            (advance.status, advance.reason), advance.phase = _standing(run, release), run.phase
            if run.held and advance.entries and isinstance(advance.entries[-1].event, e.HandedBack):
                # What it was parked for has come, and only the pause is in its way.
                advance.status, advance.reason = "queued", None
            advance.release = release
            transition = replace(self.transition, **more) if more else self.transition  # type: ignore[arg-type]
            transition.prompt = run.prompt
            transition.tallies = limits.tallies_needed(run, deployment.config, deployment.clock.now())
            self.transition, self.must_commit = Transition(advance=Advance(run.id, self.token)), False
            try:
                receipt = await self._outlast(transition)
                if receipt.refusal:
                    raise Fenced
            except Exception as error:
                self._broken = error
                raise
            self.tallies = dict(receipt.tallies)
            if transition.charges:
                spending.warn(deployment, run, self.tallies)
            self.tell_watchers()
            self.take(receipt.letters)
            return receipt

    async def _outlast(self, transition: Transition) -> Receipt:
        """Commit, and hold on to a call's result through an outage, since losing it means asking a person.

        Should a try that failed have been applied after all, the next one is refused: its events are there.
        """
        store, clock = self._deployment.store, self._deployment.clock
        lease = self._deployment.config.settings.execution.recovery.lease
        assert transition.advance
        entries, began = transition.advance.entries, clock.now()
        while True:
            tried = clock.now()
            try:
                receipt = await store.commit(transition)
                break
            except Outage:
                if tried > began + _LONGEST_HOLD or not any(isinstance(entry.event, e.Returned) for entry in entries):
                    raise
                await clock.sleep(_RETRY_EVERY)
                self._clock_offset -= clock.now() - tried
        # The process may have been frozen, and a write is about to leave on the strength of this commit.
        if clock.now() - tried > lease / 2 and not receipt.refusal and not transition.advance.release:
            probe = replace(transition.advance, entries=[], read=[])
            receipt.refusal = (await store.commit(Transition(advance=probe))).refusal
        return receipt


def _standing(run: Run, release: Release | None) -> tuple[Status, Reason | None]:
    # Closing the Continue card takes a commit, and whoever has just resumed the run must not see it parked again.
    going_on = not release and run.stop and (run.resumed or run.unread)
    if run.parked and not going_on:
        return "parked", run.parked
    if run.ending and not run.aside:
        return run.ending.status, None
    return "queued" if release else "running", None
