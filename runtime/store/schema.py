"""The tables. Times are seconds since the epoch, and a `body` is JSON text, in which NUL is an escape."""

import re

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Double,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)

_REFUSED = re.compile("[\0\ud800-\udfff]")
_LONGEST = 500
"""Characters. An entry of a PostgreSQL index holds 2,704 bytes."""


def storable(text: str) -> str:
    return _REFUSED.sub("\ufffd", text[:_LONGEST])


class Plain(TypeDecorator[str]):
    """Text from outside, which must never fail a commit. What is looked for is changed alike, so it is still found."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and storable(value)


metadata = MetaData()

# Only a column of type INTEGER counts up by itself in SQLite.
Serial = BigInteger().with_variant(Integer, "sqlite")

runs = Table(
    "runs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("origin", Text, nullable=False),
    Column("trigger", Plain),
    Column("requester", Plain),
    Column("parent", Text),
    Column("root", Text, nullable=False),
    # As it was configured until the first post opens a thread, and then the id.
    Column("channel", Plain),
    Column("thread", Plain),
    Column("status", Text, nullable=False),
    Column("reason", Text),
    Column("phase", Plain),
    # Output, error and usage, as they stood when a worker last let go.
    Column("summary", Text),
    # The queue in which it takes up a place, until it parks or ends.
    Column("queue", Text),
    Column("priority", Integer, nullable=False),
    # When a worker should next take it. While one holds it, that is when the lease lapses.
    Column("wake_at", Double),
    Column("holder", Text),
    # Goes up with every claim, so that an earlier holder can commit nothing.
    Column("token", Integer, nullable=False),
    # How many rows it has in the inbox.
    Column("mail", Integer, nullable=False),
    Column("created", Double, nullable=False),
    Column("ended", Double),
    # The caller's.
    Column("deadline", Double),
    # The dry run that it is, or that it came from.
    Column("dry", Text),
)


def _partial(name: str, column: Column[str] | Column[float], *columns: str) -> Index:
    present = column.is_not(None)
    return Index(name, *(column.table.c[each] for each in columns), sqlite_where=present, postgresql_where=present)


_partial("runs_due", runs.c.wake_at, "priority", "wake_at")
_partial("runs_held", runs.c.holder, "holder")
_partial("runs_by_requester", runs.c.requester, "requester", "created")
_partial("runs_by_trigger", runs.c.trigger, "trigger", "created", "id")
_TIMED = runs.c.deadline.is_not(None) & runs.c.ended.is_(None)
Index("runs_by_deadline", runs.c.deadline, sqlite_where=_TIMED, postgresql_where=_TIMED)
_partial("runs_by_root", runs.c.parent, "root")
_partial("runs_by_dry", runs.c.dry, "dry")
Index("runs_by_age", runs.c.created, runs.c.id)
Index("runs_by_status", runs.c.status, runs.c.created, runs.c.id)
Index("runs_by_name", runs.c.name, runs.c.created, runs.c.id)

events = Table(
    "events",
    metadata,
    Column("run", Text, primary_key=True),
    Column("seq", Integer, primary_key=True, autoincrement=False),
    Column("at", Double, nullable=False),
    Column("clock", Double, nullable=False),
    Column("kind", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("document", Text),
)

# Definitions and briefs, which many runs share, by the digest of their body.
documents = Table(
    "documents",
    metadata,
    Column("id", Text, primary_key=True),
    Column("body", Text, nullable=False),
)

inbox = Table(
    "inbox",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("run", Text, nullable=False, index=True),
    Column("at", Double, nullable=False),
    Column("kind", Text, nullable=False),
    Column("body", Text, nullable=False),
    sqlite_autoincrement=True,
)

# Whatever may happen only once: a message, a thread's run, a schedule's slot, an idempotency key.
once = Table(
    "once",
    metadata,
    Column("key", Text, primary_key=True),
    Column("run", Text),
    Column("digest", Text),
    Column("expires", Double),
    sqlite_with_rowid=False,
)

# What is left of a run after retention, for a key that names it.
removed = Table(
    "removed",
    metadata,
    Column("id", Text, primary_key=True),
    Column("status", Text, nullable=False),
    sqlite_with_rowid=False,
)

waits = Table(
    "waits",
    metadata,
    Column("id", Plain, primary_key=True),
    Column("root", Text, nullable=False, index=True),
    Column("open", Boolean, nullable=False),
    Column("version", Integer, nullable=False),
    Column("created", Double, nullable=False),
    Column("body", Text, nullable=False),
)

# Each entry of an open question's `who` and `always`, so that nobody's list needs a look at every question.
askees = Table(
    "askees",
    metadata,
    Column("question", Text, primary_key=True),
    Column("entry", Plain, primary_key=True),
    Column("created", Double, nullable=False),
    Index("askees_by_entry", "entry", "created"),
    sqlite_with_rowid=False,
)

# The messages that show a question.
cards = Table(
    "cards",
    metadata,
    Column("question", Text, primary_key=True),
    Column("channel", Plain, primary_key=True),
    Column("pointer", Boolean, primary_key=True),
    Column("ts", Text, nullable=False),
    # Where replies to it arrive: its thread, or its own `ts`.
    Column("thread", Plain, nullable=False),
    # A digest of what it shows.
    Column("drawn", Text),
    Index("cards_by_thread", "channel", "thread"),
    sqlite_with_rowid=False,
)

outbox = Table(
    "outbox",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("lane", Plain, nullable=False),
    Column("priority", Integer, nullable=False),
    # The run whose thread it belongs in.
    Column("run", Text),
    Column("kind", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("created", Double, nullable=False),
    # Some process may have sent it already.
    Column("tried", Boolean),
    Index("outbox_by_lane", "lane", "priority", "id"),
    Index("outbox_by_run", "run", "id"),
    sqlite_autoincrement=True,
)

# Which process delivers each lane of the outbox. SQLite has only one, and leaves this empty.
lanes = Table(
    "lanes",
    metadata,
    Column("lane", Plain, primary_key=True),
    Column("holder", Text, nullable=False),
    Column("until", Double, nullable=False),
)

# Signs of work in a thread, a status or a stream, which have to be cleared even if their process dies.
signs = Table(
    "signs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("run", Text, nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("channel", Plain, nullable=False),
    Column("thread", Plain, nullable=False),
    # The message, once Slack has named it.
    Column("ts", Text),
    Column("created", Double, nullable=False),
    # The run's, when the sign was made. Once that claim is over, nobody is left to clear it.
    Column("token", Integer, nullable=False),
    # The answer in the outbox that is finishing this stream.
    Column("item", BigInteger),
)

# Those who hold a name or wait for it, in order.
locks = Table(
    "locks",
    metadata,
    Column("id", Serial, primary_key=True),
    # A digest, since a name can be any length.
    Column("name", Text, nullable=False),
    Column("run", Text, nullable=False),
    Column("root", Text, nullable=False, index=True),
    # The run and its ancestors, who wait as long as it does.
    Column("family", Text, nullable=False),
    Column("held", Boolean, nullable=False),
    # The event that tells the run when it has the lock.
    Column("body", Text, nullable=False),
    Index("locks_by_name", "name", "id"),
    sqlite_autoincrement=True,
)

# Sums that several runs share: spend, a family's tokens, a function's calls, the length of a queue.
tallies = Table(
    "tallies",
    metadata,
    Column("key", Text, primary_key=True),
    Column("value", Double, nullable=False),
    sqlite_with_rowid=False,
)

# How far each schedule has been dealt with. While processes differ over a trigger's schedule, each has its own row.
cursors = Table(
    "cursors",
    metadata,
    Column("trigger", Plain, primary_key=True),
    Column("schedule", Text, primary_key=True),
    Column("until", Double, nullable=False),
)

# Stretches in which an admin had paused all work. At most one has not ended.
pauses = Table(
    "pauses",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("began", Double, nullable=False),
    # None for the command line.
    Column("by", Plain),
    Column("reason", Plain, nullable=False),
    Column("ended", Double),
    Column("ended_by", Plain),
)

# Stretches of a schedule's slots that did not fire.
gaps = Table(
    "gaps",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("trigger", Plain, nullable=False),
    Column("kind", Text, nullable=False),
    Column("first", Double, nullable=False),
    Column("last", Double, nullable=False),
    Column("slots", Integer, nullable=False),
    Column("cause", Text, nullable=False),
    Index("gaps_by_age", "last"),
    Index("gaps_by_trigger", "trigger", "last"),
)
