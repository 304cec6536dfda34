"""Runs as text for a terminal."""

from collections.abc import Iterable, Sequence

import typer

from bot.cli.shared import print_json
from runtime.desk.history import History, Line, Write, compact
from runtime.desk.phrases import data_of, deed_of, origin_of, subject_of, used, utc, visible
from runtime.desk.requests import Accepted
from runtime.store.reads import RunRow
from runtime.store.slots import Gap

_WIDEST = 200


def tell_accepted(accepted: Accepted, text: str, as_json: bool) -> None:
    if as_json:
        print_json({"id": accepted.id, "status": accepted.status})
    else:
        typer.echo(text)


def runs_table(rows: Sequence[RunRow]) -> str:
    cells = [(row.id, utc(row.created), row.name, origin_of(row), _status(row), row.phase or "") for row in rows]
    return _table([("RUN", "STARTED (UTC)", "AGENT", "FROM", "STATUS", "PHASE"), *cells])


def gaps_table(gaps: Sequence[Gap]) -> str:
    cells = [(gap.trigger, gap.kind, f"{gap.slots:,}", utc(gap.first), utc(gap.last), gap.cause) for gap in gaps]
    return _table([("TRIGGER", "WHAT", "SLOTS", "FIRST (UTC)", "LAST (UTC)", "CAUSE"), *cells])


def writes_table(writes: Sequence[Write]) -> str:
    """Arguments are never shortened here: someone is deciding whether to send them again."""
    return _table([utc(write.at), write.target, write.outcome, compact(write.arguments)] for write in writes)


def run_text(row: RunRow, history: History) -> str:
    error = row.summary.error
    facts = {
        "Run": row.id,
        row.kind.capitalize(): f"{row.name}, version {history.lines[0].version}",
        "Status": _status(row) + (f", at {row.phase}" if row.phase else ""),
        "From": origin_of(row),
        "For": row.requester,
        "Channel": row.channel,
        "Used": used(row.summary.usage),
        "Output": None if row.summary.output is None else _short(compact(row.summary.output)),
        "Error": error and error.message,
    }
    parts = [_table((name, value) for name, value in facts.items() if value)]
    parts += [f"Writes (UTC)\n{writes_table(history.writes)}"] if history.writes else []
    return "\n\n".join([*parts, f"What happened (UTC)\n{_table(_step(line, row) for line in history.lines)}"])


def _step(line: Line, row: RunRow) -> Sequence[str]:
    deed = line.deed
    words = [subject_of(line), deed.by and f"by {deed.by}", deed.text, data_of(line)]
    return utc(line.at), deed_of(line, row), _short("  ".join(filter(None, words)))


def _status(row: RunRow) -> str:
    return f"{row.status} ({row.reason})" if row.reason else row.status


def _short(text: str) -> str:
    return text if len(text) <= _WIDEST else f"{text[:_WIDEST]}…"


def _table(rows: Iterable[Sequence[str]]) -> str:
    cells = [[visible(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join([*map(str.ljust, row[:-1], widths), row[-1]]).rstrip() for row in cells)
