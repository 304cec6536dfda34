"""Slack's markup, as text that a model can read."""

import asyncio
import re
from contextlib import suppress

from bot.slack.directory import SlackDirectory
from runtime.ports import Unconfirmed

MOST_LOOKUPS = 20

_TOKEN = re.compile(r"<([^<>|\s][^<>|]*)(?:\|([^<>]*))?>")


async def readable(text: str, directory: SlackDirectory, bot_user_id: str) -> str:
    text = re.sub(rf"<@{re.escape(bot_user_id)}(?:\|[^<>]*)?> *", "", text)
    unnamed = (target for target, label in _TOKEN.findall(text) if target[0] == "@" or (target[0] == "#" and not label))
    targets = list(dict.fromkeys(unnamed))[:MOST_LOOKUPS]
    found = await asyncio.gather(*(_name(target, directory) for target in targets))
    names = dict(zip(targets, found, strict=True))
    text = _TOKEN.sub(lambda token: _words(token[1], names.get(token[1]) or token[2] or ""), text)
    # Slack escapes these three and no others.
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()


async def _name(target: str, directory: SlackDirectory) -> str | None:
    with suppress(Unconfirmed):
        if target[0] == "#":
            return await directory.channel_name(target[1:])
        if person := await directory.person(target[1:]):
            return " ".join(person.name.split())
    return None


def _words(target: str, label: str) -> str:
    match target[0], target[1:].split("^"):
        case ("@", [id]) | ("!", ["subteam", id]):
            return f"@{label.removeprefix('@')} ({id})" if label else f"@{id}"
        case "#", [id]:
            return f"#{label} ({id})" if label else f"#{id}"
        case "!", ["here" | "channel" | "everyone" as audience]:
            return f"@{audience}"
        case "!", _:
            return label or target[1:]
    address = re.sub(r"^(?:mailto|tel):", "", target)
    # Slack makes a link of `example.com`, and keeps what was typed as its label.
    typed = label in (address, address.partition("://")[2])
    return (label or address) if typed or not label else f"{label} ({address})"
