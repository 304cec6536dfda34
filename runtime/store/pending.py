"""The rows that one transaction has read and will write, so that each kind of statement runs once for all."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Any

from sqlalchemy import Connection, Executable, Text, bindparam, delete, func, insert, select, update

from runtime.ports import Json
from runtime.store import prepared, schema
from runtime.store.database import upsert
from runtime.store.schema import runs

STATE = ("status", "reason", "phase", "queue", "priority", "wake_at", "holder", "token", "mail", "ended")
RUN_STATE = select(runs.c.id, *(runs.c[name] for name in STATE))

_READ_RUNS = RUN_STATE.where(runs.c.id.in_(bindparam("ids"))).order_by(runs.c.id).with_for_update()
_UPDATE_RUN = (
    update(runs)
    .where(runs.c.id == bindparam("run"))
    .values(summary=func.coalesce(bindparam("new_summary", type_=Text), runs.c.summary))
)
_INSERT_RUN = insert(runs)
_BY_ID: Any = bindparam("which")

# In the order in which they run.
_STATEMENTS: dict[str, Executable] = {
    # Another process may have spent the key afresh since it was read, and then the insert has to fail.
    "forget_once": delete(schema.once).where(schema.once.c.key == _BY_ID, schema.once.c.expires.is_not(None)),
    "once": insert(schema.once),
    "free_once": update(schema.once).where(schema.once.c.key == _BY_ID),
    "events": insert(schema.events),
    "read": delete(schema.inbox).where(schema.inbox.c.id == _BY_ID),
    "inbox": insert(schema.inbox),
    "waits": insert(schema.waits),
    "askees": insert(schema.askees),
    "change_wait": update(schema.waits).where(schema.waits.c.id == _BY_ID),
    "forget_askees": delete(schema.askees).where(schema.askees.c.question == _BY_ID),
    "outbox": insert(schema.outbox),
}


@cache
def _upserts(dialect: str) -> tuple[Executable, Executable]:
    charge = upsert(dialect, schema.tallies)
    added = {"value": schema.tallies.c.value + charge.excluded.value}
    keep = upsert(dialect, schema.documents).on_conflict_do_nothing()
    return charge.on_conflict_do_update(index_elements=["key"], set_=added), keep


class Pending:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.runs: dict[str, Json] = {}
        self.rows: dict[str, list[Json]] = defaultdict(list)
        """The parameters for each of the statements above."""
        self.documents: dict[str, str] = {}
        self.charges: dict[str, Any] = Counter()
        self._as_read: dict[str, Json] = {}

    def load(self, ids: Iterable[str]) -> None:
        if missing := [id for id in ids if id not in self.runs]:
            self.adopt(prepared.run(self.connection, _READ_RUNS, {"ids": missing}))

    def adopt(self, rows: Iterable[Any]) -> None:
        for id, *state in rows:
            if id not in self.runs:
                self._as_read[id] = dict(zip(STATE, state, strict=True))
                self.runs[id] = dict(self._as_read[id])

    def write(self, stored_documents: set[str]) -> None:
        new, changed = [], []
        for id, row in self.runs.items():
            before = self._as_read.get(id)
            if row != before:
                self.charge_queue(before["queue"] if before else None, -1)
                self.charge_queue(row["queue"], 1)
                if before is None:
                    new.append(row)
                else:
                    changed.append({name: row[name] for name in STATE} | {"run": id, "new_summary": row.get("summary")})
        charge, keep = _upserts(self.connection.dialect.name)
        texts = [{"id": id, "body": text} for id, text in sorted(self.documents.items()) if id not in stored_documents]
        # Sorted, so that two processes take these rows' locks in the same order.
        charges = [{"key": key, "value": value} for key, value in sorted(self.charges.items()) if value]
        work = [(_INSERT_RUN, new), (_UPDATE_RUN, changed), (keep, texts)]
        work += [(statement, self.rows[name]) for name, statement in _STATEMENTS.items() if name in self.rows]
        for statement, parameters in [*work, (charge, charges)]:
            if parameters:
                prepared.run(self.connection, statement, *parameters)

    def charge_queue(self, queue: str | None, places: int) -> None:
        if queue:
            self.charges[queue_tally(queue)] += places


def queue_tally(queue: str) -> str:
    return f"queue:{queue}"
