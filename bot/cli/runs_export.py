"""The audit export, a line at a time, so that its memory does not grow with the number of runs."""

import csv
from collections.abc import AsyncIterator
from typing import Any, TextIO

from runtime.desk.history import Line, compact, family_history, read_histories
from runtime.desk.views import stamp
from runtime.ports import Json
from runtime.store.listing import Filter, list_runs
from runtime.store.reads import RunRow
from runtime.store.store import Store

COLUMNS = ("at", "run", "seq", "agent", "version", "phase", "what", "by", "subject", "text", "data")
_PAGE = 100


def as_row(line: Line) -> Json:
    return {name: getattr(line.deed if name in line.deed._fields else line, name) for name in COLUMNS} | {
        "at": stamp(line.at)
    }


async def named_lines(store: Store, rows: list[RunRow]) -> AsyncIterator[Line]:
    for row in rows:
        for line in (await family_history(store, row.id)).lines:
            yield line


async def matching_lines(store: Store, wanted: Filter) -> AsyncIterator[Line]:
    """Children go with the run that called them, so that an agent's export has the writes of its functions."""
    after = None
    told: set[str] = set()
    while rows := await store.read(list_runs, wanted, _PAGE, after, oldest_first=True):
        after = rows[-1]
        for row, history in zip(rows, await read_histories(store, [row.id for row in rows]), strict=True):
            if row.id in told:
                told.remove(row.id)
                continue
            whole = await family_history(store, row.id) if history.children else history
            told.update(whole.children)
            for line in whole.lines:
                yield line


async def write_json_lines(lines: AsyncIterator[Line], out: TextIO) -> None:
    async for line in lines:
        out.write(compact(as_row(line)) + "\n")


async def write_csv(lines: AsyncIterator[Line], out: TextIO) -> None:
    writer = csv.writer(out)
    writer.writerow(COLUMNS)
    async for line in lines:
        writer.writerow(map(_cell, as_row(line).values()))


def _cell(value: Any) -> str:
    text = "" if value is None else value if isinstance(value, str) else compact(value)
    # A spreadsheet would run these as formulas.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text
