"""Slack's own text format. It is read into rich text, so that one reader and one painter serve both."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby

from bot.playground.refusal import Json

TOKEN = re.compile(r"<([@#!][^<>\n]+|[a-zA-Z][\w+.-]*:[^<>\n]+)>")
URL = re.compile(r"https?://[^\s<>]*[^\s<>.,;:!?)*_~`'\"]")
_MENTION = re.compile(r"(<(?:[@#][A-Z0-9]+|!(?:here|channel|everyone|subteam\^[A-Z0-9]+))(?:\|[^<>]*)?>)")
_NAME = re.compile(r"<[^<>]*>|(?<![\w/&@#])[@#]\w+(?:-\w+)*")
# A styled run is bounded, or text full of unclosed marks would take quadratic time.
_STYLED = r"(?<![\w*~`])(?P<mark>[*_~])(?=\S)(?P<inner>(?:<[^<>\n]*>|[^<\n]){1,1000}?)(?<=\S)(?P=mark)(?![^\W_])"
_INLINE = re.compile(
    rf"{TOKEN.pattern}|(?P<url>{URL.pattern})|`(?P<code>[^`\n]+)`|{_STYLED}|:(?P<emoji>[a-z][a-z0-9_]+):"
)
_QUOTE = re.compile(r"^(?:>|&gt;) ?")
_STYLES = {"*": "bold", "_": "italic", "~": "strike"}


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def unescape(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def link_names(text: str, mentions: Mapping[str, str]) -> str:
    """Slack's automatic parsing of `@name` and `#name`."""
    return _NAME.sub(lambda name: mentions.get(name[0].lower(), name[0]), text)


def typed(text: str, mentions: Mapping[str, str]) -> str:
    """What a person typed, as an app receives it."""
    parts = _MENTION.split(text)
    parts[::2] = [link_names(URL.sub(r"<\g<0>>", escape(part)), mentions) for part in parts[::2]]
    return "".join(parts)


def token(body: str) -> Json:
    """The rich text element for what stands between `<` and `>`."""
    target, _, label = unescape(body).partition("|")
    match target[0], target[1:].split("^"):
        case "@", [user]:
            return {"type": "user", "user_id": user}
        case "#", [channel]:
            return {"type": "channel", "channel_id": channel}
        case "!", ["here" | "channel" | "everyone" as audience]:
            return {"type": "broadcast", "range": audience}
        case "!", ["subteam", group]:
            return {"type": "usergroup", "usergroup_id": group}
        case "!", ["date", stamp, pattern, *_] if stamp.isdecimal():
            return {"type": "date", "timestamp": int(stamp), "format": pattern, "fallback": label}
        case (("!" | "@" | "#"), _):
            return {"type": "text", "text": label or f"<{target}>"}
    return {"type": "link", "url": target, "text": label}


def literal(text: str, style: Json | None = None) -> Iterator[Json]:
    """Text without formatting, in which tokens are still live, as they are inside code."""
    for position, part in enumerate(TOKEN.split(text)):
        if part:
            element = token(part) if position % 2 else {"type": "text", "text": unescape(part)}
            yield {**element, "style": style or {}}


def _inline(text: str, style: Json) -> Iterator[Json]:
    done = 0
    for found in _INLINE.finditer(text):
        yield from literal(text[done : found.start()], style)
        done = found.end()
        if found["mark"]:
            yield from _inline(found["inner"], {**style, _STYLES[found["mark"]]: True})
        elif found["code"]:
            yield from literal(found["code"], {**style, "code": True})
        elif found["emoji"]:
            yield {"type": "emoji", "name": found["emoji"]}
        else:
            yield {**token(found["url"] or found[1]), "style": style}
    yield from literal(text[done:], style)


def parse(text: str) -> Json:
    """As a `rich_text` block."""
    parts: list[Json] = []
    for position, piece in enumerate(re.split(r"\n?```\n?(.+?)\n?```\n?", text, flags=re.DOTALL)):
        if position % 2:
            parts.append({"type": "rich_text_preformatted", "elements": list(literal(piece))})
        elif piece:
            for quoted, lines in groupby(piece.split("\n"), lambda line: bool(_QUOTE.match(line))):
                run = "\n".join(_QUOTE.sub("", line) for line in lines)
                kind = "rich_text_quote" if quoted else "rich_text_section"
                parts.append({"type": kind, "elements": list(_inline(run, {}))})
    return {"type": "rich_text", "elements": parts}
