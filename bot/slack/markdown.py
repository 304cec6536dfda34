"""A model's Markdown, made safe for Slack and cut into messages."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt

LIMIT = 12_000
EMPTY = "(no text)"

_FALLBACK_LENGTH = 300
_JOINER = "\u2060"
_AUDIENCES = ("here", "channel", "everyone")
_BEGUN = "|".join(word[:length] for word in _AUDIENCES for length in range(len(word)))
# Only what is live is touched: an escaped `>` is no block quote, and an escaped `&` breaks a link's query.
# What is unfinished at the end counts as live, since more may be appended.
_LIVE = re.compile(
    r"<(?=[@#]|!(?!--|doctype|\[)|\Z)"
    rf"|(?<![^\W_])(?<!/)@(?=(?:{'|'.join(_AUDIENCES)})(?![^\W_])|(?:{_BEGUN})\Z)"
    r"|(?<=!)\[",
    re.IGNORECASE,
)
_DEFUSED = {"<": "&lt;", "@": f"@{_JOINER}", "[": f"{_JOINER}["}
_UNDECIDED = re.compile(r"[<@]\S{0,8}\Z")
_CODE_OR_IMAGE = re.compile(r"(```.*?```|`[^`\n]*`)|!(?=\[[^\]]*\][(\[])", re.DOTALL)
_MOST_BRACKETS = 400
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table")

_FENCE = re.compile(r"([ \t>]*)(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?=[^`]*\Z)|~{3,})")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[ \t|:-]+\s?")
_LONGEST_HEAD = LIMIT // 4
_LONGEST_TAIL = 64


class Span(NamedTuple):
    """A stretch of text. If it has to be cut, `tail` closes it and `head` opens it again."""

    start: int
    end: int
    head: str = ""
    tail: str = ""


def messages(text: str) -> list[str]:
    """The text of one `markdown` block for each message. There is always at least one."""
    text = _LIVE.sub(lambda live: _DEFUSED[live[0]], text)
    parts = (
        part.head + text[part.start : part.end].removesuffix("\n") + part.tail
        for part in cut(text, list(_blocks(text)), LIMIT, _LONGEST_TAIL)
    )
    return [_tidy_images(part).strip("\n") for part in parts if part.strip()] or [EMPTY]


def fallback(text: str) -> str:
    """For a message's `text`, which notifications show."""
    words = " ".join(text.split(maxsplit=_FALLBACK_LENGTH)[:_FALLBACK_LENGTH]) or EMPTY
    if len(words) > _FALLBACK_LENGTH:
        words = words[: _FALLBACK_LENGTH - 1] + "…"
    escaped = words.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _LIVE.sub(lambda live: _DEFUSED[live[0]], escaped)


class Preview:
    """Escapes a stream, holding back the few characters whose meaning depends on the next chunk."""

    def __init__(self) -> None:
        # The first character has been given out already, and is kept as context.
        self._text = " "

    def feed(self, chunk: str) -> str:
        self._text += chunk
        undecided = _UNDECIDED.search(self._text, 1)
        return self._release(undecided.start() if undecided else len(self._text))

    def flush(self) -> str:
        """What was held back. Feeding may go on afterwards."""
        return self._release(len(self._text))

    def _release(self, end: int) -> str:
        characters = list(self._text[:end])
        for live in _LIVE.finditer(self._text, 1):
            if live.start() < end:
                characters[live.start()] = _DEFUSED[live[0]]
        self._text = self._text[end - 1 :]
        return "".join(characters[1:])


def cut(text: str, whole: Sequence[Span], limit: int, reserve: int) -> Iterator[Span]:
    """Parts of at most `limit` characters, head and tail included.

    `whole` holds what is best not cut, in order and without overlaps. No tail is longer than `reserve`.
    """
    start, head = 0, ""
    while len(head) + len(text) - start > limit:
        reach = start + max(1, limit - len(head) - reserve)
        end, reopened = _break(text, start, reach), Span(0, 0)
        before = bisect_left(whole, end, key=lambda span: span.start)
        if before and end < (span := whole[before - 1]).end:
            if span.end <= reach:
                end = span.end
            elif span.start > start and (
                span.end - span.start <= limit - reserve or end <= span.start + len(span.head)
            ):
                end = span.start
            else:
                reopened = span
        yield Span(start, end, head, reopened.tail)
        start, head = end, reopened.head
    yield Span(start, len(text), head)


def _break(text: str, start: int, reach: int) -> int:
    # Only the later half is searched, so that every part makes headway.
    middle = (start + reach + 1) // 2
    for gap in ("\n\n", "\n", " "):
        if (found := text.rfind(gap, middle, reach)) >= 0:
            return found + len(gap)
    entity = text.rfind("&lt;", max(middle, reach - 3), reach + 3)
    return entity if entity >= 0 else reach


def _blocks(text: str) -> Iterator[Span]:
    """The code fences and the tables."""
    lines = [*re.findall(r".*\n|.+", text), ""]
    row = position = 0
    while row < len(lines) - 1:
        line, last, head, tail = lines[row], row, "", ""
        if fence := _FENCE.match(line):
            head, tail, last = line, f"\n{fence[1]}{fence[2]}", row + 1
            while lines[last] and not _closes(lines[last], fence):
                last += 1
        elif "|" in line and _TABLE_RULE.fullmatch(lines[row + 1]):
            head, last = line + lines[row + 1], row + 1
            while "|" in lines[last + 1] and not _FENCE.match(lines[last + 1]):
                last += 1
        end = position + sum(map(len, lines[row : last + 1]))
        if head and len(head) <= _LONGEST_HEAD and len(tail) <= _LONGEST_TAIL:
            yield Span(position, end, head, tail)
        row, position = last + 1, end


def _closes(line: str, fence: re.Match[str]) -> bool:
    bare = line.lstrip(" \t>")
    nested = len(line) - len(bare) > fence.start(2) + 3
    return not nested and bare.startswith(fence[2]) and not bare.rstrip().strip(fence[2][0])


def _tidy_images(message: str) -> str:
    """Gives code its `![` back, and drops an image's `!`, where a parser agrees that no image results."""
    restored = message.replace(f"!{_JOINER}[", "![")
    # The parser is slow on a mass of brackets.
    if restored == message or message.count("[") > _MOST_BRACKETS:
        return message
    tidy = _CODE_OR_IMAGE.sub(lambda found: found[1] or "", restored)
    inline = (child for token in _PARSER.parse(tidy) for child in token.children or ())
    return message if any(child.type == "image" for child in inline) else tidy
