"""Builds `rich_text` blocks. Slack reads no markup in their text, so data in them stays literal."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from typing import Any
from urllib.parse import quote

from bot.slack.markdown import Span, cut
from runtime.ports import Json

Pieces = Sequence[Sequence[Any]]
"""`(text, is_data)` pairs."""

_DATA = "\0"
_USER_ID = re.compile(r"[UW][A-Z0-9]+")
_SCHEME = r"(?:https?://|mailto:)"
_BLOCK = re.compile(
    r"```(?:[\w+-]*\n)?(?P<code>(?s:.+?))\n?```\n?|(?P<quote>^>(?: .*)?$(?:\n>(?: .*)?$)*)\n?", re.MULTILINE
)
_INLINE = re.compile(
    r"`(?P<code>[^`\n]+)`"
    rf"|<@(?P<user>{_USER_ID.pattern}|\0+)(?:\|[^<>\n]*)?>"
    r"|<#(?P<channel>[CDG][A-Z0-9]+)(?:\|[^<>\n]*)?>"
    r"|<!subteam\^(?P<group>S[A-Z0-9]+)(?:\|[^<>\n]*)?>"
    r"|<!(?P<audience>here|channel|everyone)(?:\|[^<>\n]*)?>"
    rf"|<(?P<slack_url>{_SCHEME}[^\s<>|]+)(?:\|(?P<slack_label>[^<>\n]*))?>"
    rf"|\[(?P<label>[^\[\]\n]+)\]\((?P<url>{_SCHEME}(?:[^\s()]|\([^\s()]*\))+)\)"
    r"|(?P<bare_url>https?://[^\s<>]*[^\s<>.,;:!?)*_~`'\"])"
    r"|(?<![\w\0]):(?P<emoji>[a-z][a-z0-9_+-]*|[+-]1|100):(?![\w\0])"
    r"|(?<![\w\0])(?P<mark>\*\*|[*_~])(?!\s)(?!(?P=mark))(?P<inner>.+?)(?<=\S)(?P=mark)(?![^\W_]|\0|(?P=mark))"
)
_STYLES = {"**": "bold", "*": "bold", "_": "italic", "~": "strike"}
_AUTHORS_HOST = re.compile(r"https?://[^/?#\0]+[/?#]")
_FENCE_HEAD, _FENCE_TAIL = "```\n", "\n```"

_INDENT = "    "
_SHORTEST_VALUE = 40
# Fillers, selectors and blanks that Python calls printable, though they show as nothing.
_BLANKS = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
_MISTAKABLE = re.compile(r"|[\s\"\[{].*|.*\s|true|false|null|[-+]?[\d.,]+(?:e[-+]?\d+)?", re.IGNORECASE | re.DOTALL)


def text(s: str, bold: bool = False, italic: bool = False, code: bool = False) -> Json:
    style = {name: True for name, wanted in (("bold", bold), ("italic", italic), ("code", code)) if wanted}
    return _styled({"type": "text", "text": s}, style)


def user(id: str) -> Json:
    return {"type": "user", "user_id": id}


def group(id: str) -> Json:
    return {"type": "usergroup", "usergroup_id": id}


def channel(id: str) -> Json:
    return {"type": "channel", "channel_id": id}


def link(url: str, label: str) -> Json:
    return {"type": "link", "url": url, **({"text": label} if label else {})}


def date(timestamp: float) -> Json:
    """Shown in the reader's time zone."""
    utc = f"{datetime.fromtimestamp(timestamp, UTC):%Y-%m-%d %H:%M} UTC"
    return {"type": "date", "timestamp": int(timestamp), "format": "{date_short} at {time}", "fallback": utc}


def paragraph(*elements: Json | str) -> Json:
    given = (text(each) if isinstance(each, str) else each for each in elements)
    # Slack refuses empty text, and a section without any.
    kept = [each for each in given if each.get("text") != ""] or [text(" ")]
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": kept}]}


def _styled(element: Json, style: Json) -> Json:
    return {**element, "style": style} if style else element


@dataclass(frozen=True, slots=True)
class _Marked:
    """Markup is looked for only in `mask`, where each character of data is blanked out."""

    source: str
    mask: str

    @classmethod
    def of(cls, pieces: Pieces) -> "_Marked":
        mask = "".join(_DATA * len(piece) if is_data else piece for piece, is_data in pieces)
        return cls("".join(piece for piece, _ in pieces), mask)

    def part(self, start: int, end: int | None = None) -> "_Marked":
        return _Marked(self.source[start:end], self.mask[start:end])

    def pieces(self) -> list[tuple[str, bool]]:
        runs = re.finditer(r"(\0+)|[^\0]+", self.mask)
        return [(self.source[run.start() : run.end()], bool(run[1])) for run in runs]


def authored(pieces: Pieces) -> list[Json]:
    """An author's `say` or `ask`. Empty text gives no block."""
    marked = _Marked.of(pieces)
    parts: list[tuple[str, list[Json]]] = []
    done = 0
    for found in _BLOCK.finditer(marked.mask):
        before = marked.mask[done : found.start()].removesuffix("\n")
        parts.append(("section", list(_inline(marked.part(done, done + len(before)), {}))))
        if found["code"]:
            parts.append(("preformatted", [text(marked.part(*found.span("code")).source)]))
        else:
            quoted = marked.part(*found.span("quote"))
            lines = (quoted.part(*line.span(1)) for line in re.finditer(r"^> ?(.*\n?)", quoted.mask, re.MULTILINE))
            parts.append(("quote", [element for line in lines for element in _inline(line, {})]))
        done = found.end()
    parts.append(("section", list(_inline(marked.part(done, max(done, len(marked.mask.rstrip("\n")))), {}))))
    elements = [{"type": f"rich_text_{kind}", "elements": inner} for kind, inner in parts if inner]
    return [{"type": "rich_text", "elements": elements}] if elements else []


def plain(pieces: Pieces) -> str:
    """The words without their markup. They are not escaped: `markdown.fallback` does that."""
    parts = (part for block in authored(pieces) for part in block["elements"])
    return "\n".join("".join(map(_words, part["elements"])) for part in parts)


def split(pieces: Pieces, limit: int) -> list[Pieces]:
    """Parts of at most `limit` characters. A fence, quote or style that has to be cut is opened again."""
    marked = _Marked.of(pieces)
    parts: list[Pieces] = []
    for part in cut(marked.source, list(_markup(marked.mask)), limit, len(_FENCE_TAIL)):
        inner = [(part.head, False), *marked.part(part.start, part.end).pieces(), (part.tail, False)]
        parts.append([piece for piece in inner if piece[0]])
    return parts


def _markup(mask: str) -> Iterator[Span]:
    done = 0
    for block in [*_BLOCK.finditer(mask), None]:
        for found in _INLINE.finditer(mask, done, block.start() if block else len(mask)):
            mark = "`" if found["code"] else found["mark"] or ""
            yield Span(*found.span(), mark, mark)
        if block:
            yield Span(*block.span(), _FENCE_HEAD, _FENCE_TAIL) if block["code"] else Span(*block.span(), "> ")
            done = block.end()


def _inline(marked: _Marked, style: Json) -> Iterator[Json]:
    done = 0
    for found in _INLINE.finditer(marked.mask):
        if done < found.start():
            yield _styled(text(marked.source[done : found.start()]), style)
        done = found.end()
        if found["mark"]:
            yield from _inline(marked.part(*found.span("inner")), {**style, _STYLES[found["mark"]]: True})
        elif found["code"]:
            yield _styled(text(marked.part(*found.span("code")).source), {**style, "code": True})
        elif found["emoji"]:
            yield {"type": "emoji", "name": found["emoji"]}
        elif found["audience"]:
            yield {"type": "broadcast", "range": found["audience"]}
        else:
            yield _styled(_reference(marked, found) or text(marked.source[found.start() : done]), style)
    if rest := marked.source[done:]:
        yield _styled(text(rest), style)


def _reference(marked: _Marked, found: re.Match[str]) -> Json | None:
    """A mention or a link. None if data would make it something that its author did not write."""
    if found["channel"]:
        return channel(found["channel"])
    if found["group"]:
        return group(found["group"])
    if found["user"]:
        id = marked.part(*found.span("user")).source
        return user(id) if _USER_ID.fullmatch(id) else None
    url = marked.part(*found.span(next(name for name in ("slack_url", "url", "bare_url") if found[name])))
    label = marked.part(*found.span("label" if found["label"] else "slack_label")).source
    pieces = url.pieces()
    # Dots alone climb the path, and browsers read them so even when they are percent-encoded.
    climbs = any(is_data and not piece.strip(".") for piece, is_data in pieces)
    if _DATA in url.mask and (climbs or not _AUTHORS_HOST.match(url.mask)):
        return None
    return link("".join(quote(s, safe="", errors="replace") if is_data else s for s, is_data in pieces), label)


def _words(element: Json) -> str:
    match element:
        case {"text": str(words)} | {"url": str(words)}:
            return words
        case {"channel_id": id}:
            return f"#{id}"
        case {"user_id": id} | {"usergroup_id": id} | {"range": id}:
            return f"@{id}"
    return f":{element['name']}:"


def arguments(values: Json, limit: int) -> tuple[list[Json], bool]:
    """A tool call's arguments in at most `limit` characters, and whether that is all of them."""
    if not values:
        return [paragraph(text("No arguments", italic=True))], True
    # Long values give way first, so that one of them does not push the other arguments out of sight.
    longest = limit
    while True:
        elements, fitted = _fit(_rows(values, longest), limit)
        if fitted or longest <= _SHORTEST_VALUE:
            return [paragraph(*elements)], fitted and longest == limit
        longest = max(_SHORTEST_VALUE, longest * 2 // 3)


def _fit(elements: Iterator[Json], limit: int) -> tuple[list[Json], bool]:
    kept: list[Json] = []
    left = limit
    for element in elements:
        left -= len(element["text"])
        if left < 0:
            while kept and left + len(element["text"]) < 1:
                left += len(kept.pop()["text"])
            return [*kept, text("…", italic=True)], False
        kept.append(element)
    return kept, True


def _rows(values: Json, longest: int) -> Iterator[Json]:
    # A stack, since arguments can be nested more deeply than Python recurses.
    stack: list[Iterator[tuple[Any, Any]]] = [iter(values.items())]
    newline = ""
    while stack:
        if (entry := next(stack[-1], None)) is None:
            stack.pop()
            continue
        (name, value), indent = entry, _INDENT * (len(stack) - 1)
        yield text(newline + indent)
        newline = "\n"
        if isinstance(name, int):
            yield text(f"{name}.")
        else:
            yield from _visible(_quoted(name), bold=True)
            yield text(":")
        if value and isinstance(value, dict | list):
            stack.append(iter(value.items()) if isinstance(value, dict) else enumerate(value, 1))
        else:
            yield from _value(value, indent, longest)


def _value(value: Any, indent: str, longest: int) -> Iterator[Json]:
    if not isinstance(value, str):
        yield text(f" {json.dumps(value)}")
        return
    shown = value[:longest]
    if "\n" in shown:
        for line in shown.split("\n"):
            yield text(f"\n{indent}{_INDENT}│ ")
            yield from _visible(line)
    else:
        yield text(" ")
        yield from _visible(_quoted(shown))
    if shown != value:
        yield text(f"… ({len(value) - longest:,} more characters)", italic=True)


def _quoted(s: str) -> str:
    """Quotes text that could be taken for another kind of value, or whose ends would not show."""
    return f'"{s}"' if _MISTAKABLE.fullmatch(s) else s


def _visible(s: str, bold: bool = False) -> Iterator[Json]:
    for shows, run in groupby(s, lambda character: character.isprintable() and not _BLANKS.match(character)):
        if shows:
            yield text("".join(run), bold=bold)
        else:
            yield text("".join(f"⟨U+{ord(character):04X}⟩" for character in run), bold=bold, code=True)
