"""Beside rich text or Markdown, Slack notifies only those whom a message's top-level `text` mentions."""

import re
from collections.abc import Iterator

from runtime.ports import Json

MOST = 100

_TOKEN = re.compile(r"<(?:@|!subteam\^)[A-Z0-9]+>")


def repeated(text: str, blocks: list[Json]) -> str:
    """The text, followed by the mentions that the blocks show."""
    return " ".join([text, *list(dict.fromkeys(_mentions(blocks)))[:MOST]])


def _mentions(nodes: list[Json]) -> Iterator[str]:
    """Text from outside is never one of these elements, and is escaped in mrkdwn."""
    for node in nodes:
        match node:
            case {"type": "user", "user_id": id}:
                yield f"<@{id}>"
            case {"type": "usergroup", "usergroup_id": id}:
                yield f"<!subteam^{id}>"
            case {"type": "broadcast", "range": audience}:
                yield f"<!{audience}>"
            case {"type": "mrkdwn", "text": text} | {"type": "section", "text": {"type": "mrkdwn", "text": text}}:
                yield from _TOKEN.findall(text)
            case {"elements": elements}:
                yield from _mentions(elements)
