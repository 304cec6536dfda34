"""How what a scenario says is compared with what happened."""

import re
from typing import Any

ANY_TEXT = "..."
_GAP = re.compile(r"\.{3,}")


def mentions(text: str, wanted: str) -> bool:
    """Whether the words are somewhere in the text, however either is wrapped."""
    return _after(" ".join(text.split()), _GAP.split(" ".join(wanted.split())), 0) is not None


def fits(value: Any, wanted: Any) -> bool:
    """A mapping may have more keys than are wanted."""
    if isinstance(wanted, dict):
        return isinstance(value, dict) and all(key in value and fits(value[key], wanted[key]) for key in wanted)
    if isinstance(wanted, list):
        return isinstance(value, list) and len(value) == len(wanted) and all(map(fits, value, wanted))
    if isinstance(wanted, str):
        return isinstance(value, str) and _spells(value, wanted)
    # Python takes `true` for 1.
    return bool(value == wanted) and isinstance(value, bool) == isinstance(wanted, bool)


def _spells(text: str, pattern: str) -> bool:
    if text == pattern or ANY_TEXT not in pattern:
        return text == pattern
    first, *middle, last = _GAP.split(pattern)
    at = _after(text, middle, len(first)) if text.startswith(first) else None
    return at is not None and text[at:].endswith(last)


def _after(text: str, parts: list[str], at: int) -> int | None:
    """Where the last of the parts ends, if they are all there in order."""
    for part in parts:
        if (at := text.find(part, at)) < 0:
            return None
        at += len(part)
    return at
