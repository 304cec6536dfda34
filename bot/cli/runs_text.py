"""Runs as text for a terminal."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

import typer

from bot.cli.shared import print_json
from runtime.desk.history import History, Line, Write, compact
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
    cells = [(row.id, _time(row.created), row.name, _origin(row), _status(row), row.phase or "") for row in rows]
    return _table([("RUN", "STARTED (UTC)", "AGENT", "FROM", "STATUS", "PHASE"), *cells])


def gaps_table(gaps: Sequence[Gap]) -> str:
    cells = [(gap.trigger, gap.kind, f"{gap.slots:,}", _time(gap.first), _time(gap.last), gap.cause) for gap in gaps]
    return _table([("TRIGGER", "WHAT", "SLOTS", "FIRST (UTC)", "LAST (UTC)", "CAUSE"), *cells])


def writes_table(writes: Sequence[Write]) -> str:
    """Arguments are never shortened here: someone is deciding whether to send them again."""
    return _table([_time(write.at), write.target, write.outcome, compact(write.arguments)] for write in writes)


def run_text(row: RunRow, history: History) -> str:
    usage, error = row.summary.usage, row.summary.error
    cost = "cost unknown" if usage.dollars is None else f"${usage.dollars:,.4f}"
    facts = {
        "Run": row.id,
        row.kind.capitalize(): f"{row.name}, version {history.lines[0].version}",
        "Status": _status(row) + (f", at {row.phase}" if row.phase else ""),
        "From": _origin(row),
        "For": row.requester,
        "Channel": row.channel,
        "Used": f"{usage.tokens:,} tokens, {cost}",
        "Output": None if row.summary.output is None else _short(compact(row.summary.output)),
        "Error": error and error.message,
    }
    parts = [_table((name, value) for name, value in facts.items() if value)]
    parts += [f"Writes (UTC)\n{writes_table(history.writes)}"] if history.writes else []
    return "\n\n".join([*parts, f"What happened (UTC)\n{_table(_step(line, row) for line in history.lines)}"])


def _step(line: Line, row: RunRow) -> Sequence[str]:
    deed = line.deed
    # A question's id means nothing to a reader, and its text follows.
    subject = "" if line.run in deed.subject else deed.subject
    words = [subject, deed.by and f"by {deed.by}", deed.text, deed.data and compact(deed.data)]
    what = deed.what if line.run == row.id else f"{line.agent}: {deed.what}"
    return _time(line.at), what, _short("  ".join(filter(None, words)))


def _origin(row: RunRow) -> str:
    return " ".join(filter(None, [row.origin, row.trigger, row.parent and f"of {row.parent}"]))


def _status(row: RunRow) -> str:
    return f"{row.status} ({row.reason})" if row.reason else row.status


def _time(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d %H:%M:%S}"


def _short(text: str) -> str:
    return text if len(text) <= _WIDEST else f"{text[:_WIDEST]}…"


def _plain(text: str) -> str:
    """What a model, a tool or a webhook wrote can neither start a line nor drive the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _table(rows: Iterable[Sequence[str]]) -> str:
    cells = [[_plain(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join([*map(str.ljust, row[:-1], widths), row[-1]]).rstrip() for row in cells)
