"""What blocks amount to: the text that people see, their buttons, whom they notify and whether they hold a link."""

from collections.abc import Iterator
from typing import Any

from bot.playground import mrkdwn
from bot.playground.refusal import Json

_CHILDREN = ("label", "title", "text", "fields", "accessory", "elements", "rows", "tasks", "details", "output", "hint")
_RUNS = {"rich_text_section", "rich_text_preformatted", "rich_text_quote"}
_NOTIFIED = {"user": "user_id", "usergroup": "usergroup_id", "broadcast": "range"}


def walk(node: Any) -> Iterator[Json]:
    """Every object under `node`, itself included."""
    if isinstance(node, dict):
        yield node
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            if isinstance(child, dict | list):
                yield from walk(child)


def plain(node: Any) -> str:
    """Markdown stays as its source. Mentions read `<@U…>`, `<!subteam^S…>`, `<#C…>` and `<!here>`."""
    if isinstance(node, str):
        return node
    if isinstance(node, list):
        return "\n".join(filter(None, map(plain, node)))
    match node.get("type"):
        case "mrkdwn":
            return plain(mrkdwn.parse(node["text"]))
        case "plain_text" | "markdown":
            return mrkdwn.unescape(node["text"])
        case "user":
            return f"<@{node['user_id']}>"
        case "usergroup":
            return f"<!subteam^{node['usergroup_id']}>"
        case "channel":
            return f"<#{node['channel_id']}>"
        case "broadcast":
            return f"<!{node['range']}>"
        case "emoji":
            return f":{node['name']}:"
        case "link":
            return str(node.get("text") or node["url"])
        case "date":
            return str(node.get("fallback") or node["timestamp"])
        case kind if kind in _RUNS:
            return "".join(map(plain, node["elements"]))
    return plain([node[key] for key in _CHILDREN if node.get(key)])


def is_rich(block: Json) -> bool:
    """Slack keeps Markdown as rich text."""
    return block["type"] in ("rich_text", "markdown")


def buttons(blocks: list[Json]) -> Iterator[tuple[str, Json]]:
    """Each button, after the id of its block."""
    for block in blocks:
        for node in walk(block):
            if node.get("type") == "button":
                yield block["block_id"], node


def _live(blocks: list[Json]) -> Iterator[Json]:
    for node in walk(blocks):
        if node.get("type") in ("mrkdwn", "markdown"):
            yield from mrkdwn.literal(node["text"])
        else:
            yield node


def pings(blocks: list[Json]) -> set[str]:
    return {node[_NOTIFIED[node["type"]]] for node in _live(blocks) if node.get("type") in _NOTIFIED}


def has_link(blocks: list[Json]) -> bool:
    return any(
        node.get("type") == "link" or (node.get("type") == "text" and mrkdwn.URL.search(node["text"]))
        for node in _live(blocks)
    )
