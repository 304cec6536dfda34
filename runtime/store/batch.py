"""Applying transitions. Each is checked against what the ones before it did, as if it had a transaction to itself."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from sqlalchemy import Connection, bindparam, select

from runtime.record import codec
from runtime.record.events import Ended, Settled
from runtime.record.fold import Entry
from runtime.record.notices import NOWHERE, Card
from runtime.record.questions import Question, Verdict
from runtime.record.values import ENDINGS
from runtime.store import locks, pauses, prepared, schema
from runtime.store.database import SHARING, one_at_a_time
from runtime.store.pending import Pending, queue_tally
from runtime.store.records import event_row, stored
from runtime.store.schema import storable
from runtime.store.transition import Advance, Change, Mail, NewRun, Once, Post, Priority, Receipt, Renewal, Transition

_ONCE = select(schema.once).where(schema.once.c.key.in_(bindparam("keys")))
_TALLIES = select(schema.tallies).where(schema.tallies.c.key.in_(bindparam("keys")))
_WAITS = (
    select(schema.waits.c.id, schema.waits.c.version, schema.waits.c.body)
    .where(schema.waits.c.id.in_(bindparam("keys")), schema.waits.c.open)
    .order_by(schema.waits.c.id)
    .with_for_update()
)


def _reads_what_others_change(transition: Transition) -> bool:
    """Locks, and sums that it adds to, have no one row that a transaction could hold from the start."""
    counts = transition.room or any(key in transition.charges for key in transition.tallies)
    return bool(counts or transition.lock or transition.unlock)


class Batch:
    def __init__(self, connection: Connection, now: float, transitions: Sequence[Transition]) -> None:
        self.now = now
        self.pending = Pending(connection)
        self.born: dict[str, list[Entry]] = {}
        """The records of the runs that it starts."""
        self.signals: set[tuple[str, str]] = set()
        """What listeners are told once it is committed."""
        self.frees_work = False
        """Whether a worker might now take something that it could not before."""

        if any(map(_reads_what_others_change, transitions)):
            # Before any row, so that waiting for it can be no part of a deadlock.
            one_at_a_time(connection, SHARING)
        renewed = [run for each in transitions if each.renewal for run in each.renewal.runs]
        advancing = [each.advance.run for each in transitions if each.advance]
        mailed = [mail.run for each in transitions for mail in each.mail]
        changed = [change.question for each in transitions for change in each.changes]
        self.pending.load({*advancing, *renewed, *mailed, *(question.run for question in changed)})
        asked = [*(question.id for question in changed), *(id for each in transitions for id in each.closes)]
        self._waits = {id: (version, body) for id, version, body in self._read(_WAITS, asked)}
        keys = [once.key for each in transitions for once in each.once]
        self._once = {row.key: (Once(row.key, row.run, row.digest), row.expires) for row in self._read(_ONCE, keys)}
        wanted = {key for each in transitions for key in each.tallies}
        wanted |= {queue_tally(queue) for each in transitions if each.room for queue in each.room[0]}
        self._tallies: dict[str, Any] = Counter(dict(self._read(_TALLIES, list(wanted))))

    def _read(self, statement: Any, keys: list[str]) -> Sequence[Any]:
        return prepared.run(self.pending.connection, statement, {"keys": keys}) if keys else ()

    def apply(self, transition: Transition) -> Receipt:
        receipt = self._check(transition)
        if receipt.refusal:
            return receipt
        pending, prompt = self.pending, transition.prompt
        for once in transition.once:
            self._spend(once)
        for new in transition.starts:
            self._start(new)
        # What was said comes before the card that follows from it.
        for post in transition.posts:
            self._post(post, prompt)
        for question in transition.asks:
            self._ask(question, prompt)
        for change in transition.changes:
            self._change(change, prompt)
        for id, verdict in transition.closes.items():
            self._close(id, verdict, prompt)
        for mail in transition.mail:
            self._mail(mail)
        if transition.lock:
            receipt.holder = locks.acquire(pending.connection, transition.lock)
        for mail in locks.release(pending.connection, transition.unlock) if transition.unlock else ():
            self._mail(mail)
        if transition.advance:
            self._advance(transition.advance)
        if transition.renewal:
            receipt.lost = self._renew(transition.renewal)
        if transition.frees:
            pending.rows["free_once"].append({"which": transition.frees[0], "expires": transition.frees[1]})
        for key, amount in transition.charges.items():
            pending.charges[key] += amount
            self._tallies[key] += amount
        receipt.tallies = {key: self._tallies[key] for key in transition.tallies}
        receipt.value = transition.also(pending.connection) if transition.also else None
        return receipt

    def _check(self, transition: Transition) -> Receipt:
        if advance := transition.advance:
            row = self.pending.runs.get(advance.run)
            if row is None or row["token"] != advance.token or row["holder"] is None:
                return Receipt("fenced")
        for once in transition.once:
            first, expires = self._once.get(once.key, (None, None))
            if first and (expires is None or expires > self.now):
                return Receipt("duplicate", first)
        for change in transition.changes:
            if self._waits.get(change.question.id, (None,))[0] != change.version:
                return Receipt("stale")
        is_input = not (transition.advance or transition.also or transition.starts)
        if is_input and any(mail.run not in self.pending.runs for mail in transition.mail):
            # Retention has removed the run since it was read.
            return Receipt("stale")
        if transition.room:
            queues, places = transition.room
            over = sum(self._tallies[queue_tally(queue)] for queue in queues) - places
            if over >= 0 and (over >= pauses.ROOM or "backlog" in queues or not self._paused):
                return Receipt("full")
        return Receipt()

    @cached_property
    def _paused(self) -> bool:
        return pauses.read(self.pending.connection).current is not None

    def _spend(self, once: Once) -> None:
        if once.key in self._once:
            self.pending.rows["forget_once"].append({"which": once.key})
        self._once[once.key] = once, None
        self.pending.rows["once"].append({"key": once.key, "run": once.run, "digest": once.digest})

    # Runs

    def _start(self, new: NewRun) -> None:
        started = new.started
        ancestors = started.lineage.ancestors if started.lineage else []
        names = ("kind", "name", "origin", "trigger", "requester", "channel", "thread", "dry")
        self.pending.runs[new.id] = (
            {name: getattr(started, name) for name in names}
            | dict.fromkeys(("reason", "phase", "summary", "queue", "holder", "ended"))
            | {"id": new.id, "parent": ancestors[-1] if ancestors else None, "root": [*ancestors, new.id][0]}
            | {"status": "queued", "priority": int(new.priority), "wake_at": self.now, "created": self.now}
            | {"token": 0, "mail": 0, "deadline": self.now + started.timeout if started.timeout else None}
        )
        self._enqueue(self.pending.runs[new.id], new.queue)
        record = [Entry(seq, self.now, 0.0, event) for seq, event in enumerate([started, *new.events], 1)]
        self._append(new.id, record)
        self.born[new.id], self.frees_work = record, True

    def _enqueue(self, row: dict[str, Any], queue: str | None) -> None:
        if queue and row["queue"] is None:
            row["queue"] = queue
            self._tallies[queue_tally(queue)] += 1

    def _append(self, run: str, entries: list[Entry]) -> None:
        self.pending.rows["events"] += [event_row(run, entry, self.pending.documents) for entry in entries]

    def _mail(self, mail: Mail) -> None:
        self.pending.load([mail.run])
        if (row := self.pending.runs.get(mail.run)) is None:
            return
        self.pending.rows["inbox"].append({"run": mail.run, "at": self.now} | stored(mail.event))
        waiting = row["holder"] is not None or (row["wake_at"] is not None and row["wake_at"] <= self.now)
        row["priority"] = int(min(row["priority"], mail.priority) if waiting else mail.priority)
        row["mail"] += 1
        self._enqueue(row, mail.queue)
        if mail.rouses and row["status"] != "running":
            row["status"], row["reason"] = "queued", None
        if row["holder"]:
            self.signals.add(("mail", mail.run))
        else:
            row["wake_at"], self.frees_work = row["wake_at"] if waiting else self.now, True

    def _advance(self, advance: Advance) -> None:
        row = self.pending.runs[advance.run]
        self._append(advance.run, advance.entries)
        self.pending.rows["read"] += [{"which": id} for id in advance.read]
        row["mail"] -= len(advance.read)
        row["phase"] = advance.phase
        if any(isinstance(entry.event, Ended) for entry in advance.entries):
            row["ended"] = self.now
        if (release := advance.release) is None:
            row["status"], row["reason"] = advance.status, advance.reason
            return
        row["holder"], row["summary"], self.frees_work = None, codec.encode(release.summary), True
        if row["mail"]:
            # It came while the worker was letting go.
            row["status"], row["reason"], row["wake_at"] = "queued", None, self.now
            row["priority"] = int(min(row["priority"], release.priority))
            return
        row["status"], row["reason"] = advance.status, advance.reason
        row["wake_at"], row["priority"] = release.wake_at, int(release.priority)
        if advance.status != "queued" and row["queue"]:
            self._tallies[queue_tally(row["queue"])] -= 1
            row["queue"] = None
        if advance.status in ENDINGS or advance.status == "parked":
            self.signals.add(("rested", advance.run))

    def _renew(self, renewal: Renewal) -> list[str]:
        lost = []
        for run in renewal.runs:
            if (row := self.pending.runs.get(run)) and row["holder"] == renewal.holder:
                row["wake_at"] = self.now + renewal.seconds
            else:
                lost.append(run)
        return lost

    # Questions and posts

    def _ask(self, question: Question, prompt: bool) -> None:
        body = codec.encode(question)
        row = {"id": question.id, "root": question.root, "open": True, "version": 0, "created": self.now, "body": body}
        self.pending.rows["waits"].append(row)
        entries = {*question.who, *question.always}.union(*(choice.require for choice in question.choices))
        self.pending.rows["askees"] += [
            {"question": question.id, "entry": entry, "created": self.now} for entry in set(map(storable, entries))
        ]
        self._waits[question.id] = 0, body
        self._draw(question, prompt, pointer=True)

    def _change(self, change: Change, prompt: bool) -> None:
        question, version, body = change.question, change.version + 1, codec.encode(change.question)
        is_open = question.verdict is None
        self.pending.rows["change_wait"].append(
            {"which": question.id, "open": is_open, "version": version, "body": body}
        )
        self._waits[question.id] = version, body
        if not is_open:
            del self._waits[question.id]
            self.pending.rows["forget_askees"].append({"which": question.id})
        self._draw(question, prompt, pointer=not is_open)
        for event in change.events:
            self._mail(Mail(question.run, event, Priority.PERSON if prompt else Priority.UNATTENDED, not is_open))

    def _close(self, id: str, verdict: Verdict, prompt: bool) -> None:
        if id in self._waits:
            version, body = self._waits[id]
            question = replace(codec.decode(Question, body), verdict=verdict)
            self._change(Change(question, version, [Settled(id, verdict)]), prompt)

    def _draw(self, question: Question, prompt: bool, *, pointer: bool) -> None:
        self._post(Post(question.channel or question.home or NOWHERE, Card(question.id), question.root), prompt)
        if pointer and question.home and question.channel not in (None, question.home):
            self._post(Post(question.home, Card(question.id, pointer=True), question.root), prompt)

    def _post(self, post: Post, prompt: bool) -> None:
        row = {"lane": post.lane, "priority": int(not prompt), "run": post.run, "created": self.now}
        self.pending.rows["outbox"].append(row | stored(post.notice))
        self.signals.add(("outbox", storable(post.lane)))
