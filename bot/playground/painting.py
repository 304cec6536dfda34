"""Turns the markup inside blocks into trees, so that the page builds nodes and never parses HTML."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

from bot.playground import mrkdwn
from bot.playground.refusal import Json

_DEEPEST = 20
_BARE_URL = re.compile(f"({mrkdwn.URL.pattern})")


def _slack_token(state: StateInline, silent: bool) -> bool:
    """Runs before entities are decoded, so `<@U…>` is a mention and `&lt;@U…&gt;` is text."""
    found = mrkdwn.TOKEN.match(state.src, state.pos, state.posMax)
    if found is None:
        return False
    if not silent:
        state.push("slack", "", 0).content = found[1]
    state.pos = found.end()
    return True


_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_PARSER.inline.ruler.before("autolink", "slack", _slack_token)


def _element(tag: str, children: list[Json], **attributes: Any) -> Json:
    return {"type": "element", "tag": tag, "elements": children, **attributes}


def _children(parent: SyntaxTreeNode, linked: bool = False) -> list[Json]:
    return [each for child in parent.children for each in _nodes(child, linked)]


def _nodes(node: SyntaxTreeNode, linked: bool) -> Iterator[Json]:
    match node.type:
        case "text" | "text_special":
            for position, part in enumerate([node.content] if linked else _BARE_URL.split(node.content)):
                yield {"type": "link", "url": part} if position % 2 else {"type": "plain_text", "text": part}
        case "slack":
            yield mrkdwn.token(node.content)
        case "softbreak" | "hardbreak":
            yield _element("br", [])
        case "code_inline":
            yield _element("code", list(mrkdwn.literal(node.content)))
        case "fence" | "code_block":
            yield _element("pre", list(mrkdwn.literal(node.content.removesuffix("\n"))))
        case "link":
            yield {"type": "link", "url": node.attrs["href"], "elements": _children(node, True)}
        case "image":
            yield {"type": "image", "image_url": node.attrs["src"], "alt_text": node.content}
        case _ if node.type == "inline" or node.hidden:
            yield from _children(node, linked)
        case _:
            align = str(node.attrs.get("style", "")).removeprefix("text-align:")
            yield _element(node.tag, _children(node, linked), align=align, start=node.attrs.get("start"))


@lru_cache(maxsize=1024)
def _parsed(kind: str, text: str) -> list[Json]:
    if kind == "mrkdwn":
        return list(mrkdwn.parse(text)["elements"])
    tokens = _PARSER.parse(text)
    # The parser bounds the nesting of blocks, but not of emphasis.
    if any(inline.level > _DEEPEST for token in tokens for inline in token.children or ()):
        return [{"type": "text", "text": text}]
    return _children(SyntaxTreeNode(tokens))


def paintable(node: Any) -> Any:
    """The same blocks, with `elements` in place of the text of each `mrkdwn` and `markdown`."""
    match node:
        case {"type": "mrkdwn" | "markdown" as kind, "text": str(text)}:
            return {"type": kind, "elements": _parsed(kind, text)}
        case {"type": "plain_text", "text": str(text)}:
            return {**node, "text": mrkdwn.unescape(text)}
        case dict():
            return {key: paintable(value) for key, value in node.items()}
        case list():
            return [paintable(each) for each in node]
    return node
