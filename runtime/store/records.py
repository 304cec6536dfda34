"""Events and letters as rows."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select

from runtime.ports import Json
from runtime.record import codec
from runtime.record.events import Briefed, Started
from runtime.record.fold import Entry
from runtime.store import prepared
from runtime.store.schema import documents, events, inbox
from runtime.store.transition import Letter, digest

_WITH_DOCUMENTS = select(events, documents.c.body.label("text")).outerjoin(
    documents, documents.c.id == events.c.document
)
_RECORDS = _WITH_DOCUMENTS.where(events.c.run.in_(bindparam("runs"))).order_by(events.c.run, events.c.seq)
_PAGE = (
    _WITH_DOCUMENTS.where(events.c.run == bindparam("run"), events.c.seq > bindparam("after"))
    .order_by(events.c.seq)
    .limit(bindparam("limit"))
)
_LETTERS = select(inbox).where(inbox.c.run.in_(bindparam("runs"))).order_by(inbox.c.id)


def event_row(run: str, entry: Entry, texts: dict[str, str]) -> Json:
    """The event's document, if it has one, goes into `texts`."""
    event, key = entry.event, None
    if isinstance(event, Started | Briefed) and event.document is not None:
        text = json.dumps(event.document, separators=(",", ":"))
        texts[key := digest(text)] = text
        event = replace(event, document=None)
    return {"run": run, "seq": entry.seq, "at": entry.at, "clock": entry.clock, "document": key} | stored(event)


def stored(value: object) -> Json:
    return {"kind": type(value).__name__, "body": codec.encode(value)}


def _entry(row: Row[Any]) -> Entry:
    event = codec.decode_event(row.kind, row.body)
    if isinstance(event, Started | Briefed) and row.text:
        event = replace(event, document=json.loads(row.text))
    return Entry(row.seq, row.at, row.clock, event)


def read_records(connection: Connection, runs: Sequence[str]) -> dict[str, Iterable[Entry]]:
    """Each is decoded as it is iterated, so one that cannot be read spoils no other."""
    rows = defaultdict(list)
    for row in connection.execute(_RECORDS, {"runs": runs}) if runs else ():
        rows[row.run].append(row)
    return {run: map(_entry, record) for run, record in rows.items()}


def read_page(connection: Connection, run: str, after: int, limit: int) -> list[Entry]:
    return [_entry(row) for row in connection.execute(_PAGE, {"run": run, "after": after, "limit": limit})]


def read_letters(connection: Connection, runs: Sequence[str]) -> dict[str, list[Letter]]:
    letters = defaultdict(list)
    for row in prepared.run(connection, _LETTERS, {"runs": runs}) if runs else ():
        letters[row.run].append(Letter(row.id, row.at, codec.decode_event(row.kind, row.body)))
    return letters
