"""The words for a run and its record that the terminal, Slack and the run page share."""

from datetime import UTC, datetime

from runtime.desk.history import Line, compact
from runtime.ports import Usage
from runtime.store.reads import RunRow


def utc(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d %H:%M:%S}"


def origin_of(row: RunRow) -> str:
    words = [row.origin.replace("_", " "), row.trigger, row.parent and f"of {row.parent}"]
    return " ".join(filter(None, [*words, "(dry run)" if row.dry and row.origin != "dry_run" else ""]))


def used(usage: Usage) -> str:
    return f"{usage.tokens:,} tokens, {'cost unknown' if usage.dollars is None else f'${usage.dollars:,.4f}'}"


def deed_of(line: Line, row: RunRow) -> str:
    """A child's is given with its name."""
    return line.deed.what if line.run == row.id else f"{line.agent}: {line.deed.what}"


def subject_of(line: Line) -> str:
    # A question's id means nothing to a reader, and its text follows.
    return "" if line.run in line.deed.subject else line.deed.subject


def by_or_from(line: Line) -> str:
    return "from" if line.deed.what == "heard" else "by"


def data_of(line: Line) -> str:
    return compact(line.deed.data) if line.deed.data else ""


def visible(text: str) -> str:
    """What a model, a tool or a webhook wrote can neither start a line, hide a letter nor drive a terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
