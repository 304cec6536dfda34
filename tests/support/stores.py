"""Transitions and a claimant, for testing the store without an engine."""

import asyncio

from sqlalchemy import func, select

from runtime.record import events as e
from runtime.record.fold import Entry
from runtime.record.questions import Choice, Question
from runtime.store import schema
from runtime.store.transition import Advance, NewRun, Priority, Release, Summary, Transition


def new(id, priority=Priority.PERSON, queue=None, **about):
    return NewRun(id, e.Started("agent", "helper", "api", {"instructions": "Help."}, **about), priority, queue)


def start(id, priority=Priority.PERSON, queue=None, **more):
    return Transition(starts=[new(id, priority, queue)], **more)


def step(claim, seq=2, **more):
    return Transition(Advance(claim.run, claim.token, entries=[Entry(seq, 0, 0, e.Recovered())]), **more)


def let_go(claim, status="parked", wake_at=None, read=()):
    release = Release(wake_at, Priority.UNATTENDED, Summary())
    return Transition(Advance(claim.run, claim.token, status, read=[letter.id for letter in read], release=release))


def question(run, who=("U0MANAGER",)):
    about = {"run": run, "root": run, "agent": "helper", "kind": "question", "text": [("Go?", False)]}
    return Question(f"{run}.1", **about, choices=[Choice("Yes")], who=list(who), deadline=1e12)


async def count(store, table):
    return await store.read(
        lambda connection: connection.scalar(select(func.count()).select_from(schema.metadata.tables[table]))
    )


async def until(look):
    async with asyncio.timeout(20):
        while not look():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


class Taker:
    """Claims runs, and does nothing with them."""

    lease = 60.0

    def __init__(self, store, id="taker", room=100):
        self.store, self.id, self.room = store, id, room
        self.claims = []
        self.people_waiting = 0
        store.claimant = self

    async def look(self):
        """The claims that one more look brings."""
        before = len(self.claims)
        self.store.look_for_work()
        await self.store.commit(Transition())
        return self.claims[before:]

    def places(self, leaving):
        return self.room

    def holds(self, run, token):
        return False

    def remembers(self, run, token):
        return False

    def take(self, offer):
        self.claims += offer.claims
        self.room -= sum(claim.priority != Priority.AT_ONCE for claim in offer.claims)
        self.people_waiting = offer.people_waiting
