"""The small print of cards and views, in Slack's mrkdwn."""

import re
from collections.abc import Iterable

from bot.slack import richtext
from runtime.ports import Json

HAPPENED = "happened"
"""What the `action_id` of a button that shows a run starts with."""

DRY_RUN = richtext.paragraph(
    {"type": "emoji", "name": "test_tube"},
    richtext.text(" Dry run.", bold=True),
    " This is not real: no write is sent, whatever it says or you answer.",
)

_MOST_NAMED = 8
_LONGEST_NAME = 80
_LONGEST_LINE = 3000


def short(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def name(entry: str) -> str:
    """An id becomes a mention. A handle or an email stays text."""
    if re.fullmatch(r"[UW][A-Z0-9]{1,30}", entry):
        return f"<@{entry}>"
    if re.fullmatch(r"S[A-Z0-9]{1,30}", entry):
        return f"<!subteam^{entry}>"
    return short(escaped(entry), _LONGEST_NAME)


def names(entries: Iterable[str], last: str = "and") -> str:
    words = [name(entry) for entry in dict.fromkeys(entries)]
    if len(words) > _MOST_NAMED + 1:
        words[_MOST_NAMED:] = [f"{len(words) - _MOST_NAMED:,} others"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def channel(id_or_name: str) -> str:
    return f"<#{id_or_name}>" if re.fullmatch(r"[CG][A-Z0-9]{1,30}", id_or_name) else name(id_or_name)


def date(timestamp: float) -> str:
    element = richtext.date(timestamp)
    return f"<!date^{element['timestamp']}^{element['format']}|{element['fallback']}>"


def mrkdwn(text: str) -> Json:
    return {"type": "mrkdwn", "text": short(text, _LONGEST_LINE), "verbatim": True}


def section(text: str) -> Json:
    return {"type": "section", "text": mrkdwn(text)}


def small(*lines: str) -> Json:
    return {"type": "context", "elements": [mrkdwn("\n".join(filter(None, lines)))]}


def what_happened(run: str, label: str = "What happened") -> Json:
    return {"type": "button", "text": plain(label, 75), "action_id": f"{HAPPENED}:{run}", "value": run}


def rehearsed(text: str, blocks: list[Json]) -> tuple[str, list[Json]]:
    """A dry run's message."""
    return f"[Dry run] {text}", [DRY_RUN, *blocks] if blocks else []


def plain(text: str, longest: int) -> Json:
    return {"type": "plain_text", "text": short(text, longest), "emoji": False}
