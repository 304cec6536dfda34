"""How what a scenario says is compared with what happened."""

from typing import Any

ANY_TEXT = "..."


def mentions(text: str, wanted: str) -> bool:
    """Whether the words are somewhere in the text, however either is wrapped."""
    return _spells(" ".join(text.split()), ANY_TEXT + " ".join(wanted.split()) + ANY_TEXT)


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
    first, *middle, last = pattern.split(ANY_TEXT)
    if not text.startswith(first):
        return False
    at = len(first)
    for part in middle:
        if (at := text.find(part, at)) < 0:
            return False
        at += len(part)
    return text[at:].endswith(last)
