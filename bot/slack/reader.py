"""Fetches what a message only refers to: its files, and the thread that the bot was called into."""

import asyncio
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from slack_sdk.errors import SlackApiError

from bot.slack import cards
from bot.slack.directory import DEADLINE
from bot.slack.faults import FAULTS, reply_in
from bot.slack.files import MOST_FILES, attachments
from bot.slack.incoming import readable
from bot.slack.workspace import Workspace
from runtime.config.config import Config
from runtime.desk.arrival import local_time, signature
from runtime.ports import Json, Person, Unconfirmed
from runtime.record.transcript import text_block
from runtime.record.values import Place

MOST_MESSAGES = 100
MOST_CHARACTERS = 50_000
LONGEST_MESSAGE = 10_000
THREAD_SECONDS = 20

_PAGE, _MOST_PAGES = 200, 10
_FILE_KEYS = ("id", "name", "title", "mimetype", "size", "url_private", "is_external", "file_access")
_ATTACHMENT_KEYS = ("author_name", "pretext", "title", "text")


def references(message: Json) -> list[Json]:
    """What is kept of a message's files until they are read."""
    return [{key: file[key] for key in _FILE_KEYS if key in file} for file in message.get("files") or ()]


def written(message: Json) -> str:
    """A message's markup. A forwarded message is in its attachments, and many an alert in those or its blocks."""
    parts = list(dict.fromkeys([message.get("text") or "", *_laid_out(message)]))
    for attachment in message.get("attachments") or ():
        lines = [attachment[key] for key in _ATTACHMENT_KEYS if attachment.get(key)]
        lines += [f"{field.get('title')}: {field.get('value')}" for field in attachment.get("fields") or ()]
        lines += _laid_out(attachment)
        parts.append("\n".join(["Attached:", *(lines or [attachment.get("fallback") or ""])]))
    return "\n".join(parts)


def _laid_out(holder: Json) -> Iterator[str]:
    """What an app's blocks say. A person's message has rich text only, which its `text` repeats."""
    for block in holder.get("blocks") or ():
        if block.get("type") in ("header", "section", "context"):
            parts = [block.get("text") or {}, *(block.get("fields") or ()), *(block.get("elements") or ())]
            yield from (part["text"] for part in parts if part.get("text"))


async def revision_seen(workspace: Workspace, place: Place, at: float, card: str) -> int | None:
    """The revision on a card's buttons, if it has not been redrawn since that time. Only Slack's clock is used."""
    with suppress(*FAULTS):
        async with asyncio.timeout(DEADLINE):
            page = await workspace.client.conversations_replies(
                channel=place.channel, ts=place.thread or card, oldest=card, latest=card, inclusive=True
            )
        for message in page["messages"]:
            # Slack gives an edit's time in whole seconds, so it may have been up to a second later.
            drawn = float(message["edited"]["ts"]) + 1 if message.get("edited") else float(message["ts"])
            if message["ts"] == card and drawn < at:
                return cards.revision_of(message.get("blocks") or [])
    return None


class SlackReader:
    def __init__(self, workspace: Workspace, config: Config) -> None:
        self._workspace, self._config = workspace, config

    async def read(self, more: Json) -> list[Json]:
        blocks, files = [], list(more.get("files", ()))
        if earlier := more.get("earlier"):
            text, older = await self._thread(**earlier)
            blocks.append(text_block(text))
            files += older[::-1][: max(0, MOST_FILES - len(files))]
        client = self._workspace.client
        files[:MOST_FILES] = await asyncio.gather(*map(self._described, files[:MOST_FILES]))
        blocks += await attachments(files, self._workspace.session, client.token or "", client.base_url)
        scrub = self._config.secrets.scrub
        return [text_block(scrub(block["text"])) if block["type"] == "text" else block for block in blocks]

    async def _described(self, file: Json) -> Json:
        """In a channel shared with another organisation, an event gives only a file's id."""
        if file.get("file_access") == "check_file_info":
            with suppress(*FAULTS):
                return dict((await self._workspace.client.files_info(file=file["id"]))["file"])
        return file

    async def _thread(self, channel: str, thread: str, before: str) -> tuple[str, list[Json]]:
        try:
            async with asyncio.timeout(THREAD_SECONDS):
                messages, complete = await self._messages(channel, thread, before)
        except FAULTS as error:
            reply = reply_in(error)[1] if isinstance(error, SlackApiError) else {}
            cause = reply.get("error", type(error).__name__)
            return f"That message is a reply, and the thread before it could not be read ({cause}).", []
        lines = await asyncio.gather(*map(self._line, messages))
        # The first message says what the thread is about, and the last ones where it has got to.
        while len(lines) > 2 and sum(map(len, lines)) > MOST_CHARACTERS:
            del lines[1], messages[1]
            complete = False
        head = "The thread before that message, oldest first" + ("" if complete else ", with some of it left out")
        return "\n\n".join([f"{head}:", *lines]), [file for message in messages for file in references(message)]

    async def _messages(self, channel: str, thread: str, before: str) -> tuple[list[Json], bool]:
        first: list[Json] = []
        replies: deque[Json] = deque(maxlen=MOST_MESSAGES - 1)
        cursor, count = None, 0
        for _ in range(_MOST_PAGES):
            page = await self._workspace.client.conversations_replies(
                channel=channel, ts=thread, latest=before, limit=_PAGE, cursor=cursor
            )
            for message in page["messages"]:
                if message["ts"] == thread:
                    first = [message]
                elif float(message["ts"]) < float(before):
                    replies.append(message)
                    count += 1
            if not (cursor := (page.get("response_metadata") or {}).get("next_cursor")):
                break
        return [*first, *replies], not cursor and count == len(replies)

    async def _line(self, message: Json) -> str:
        directory, me = self._workspace.directory, self._workspace.bot_user_id
        id = message.get("user") or message.get("bot_id") or "unknown"
        person = Person(id, "Someone")
        if message.get("bot_id"):
            app = (message.get("bot_profile") or {}).get("name") or message.get("username") or "An app"
            person = Person(id, "You" if id == me else f"{app} [bot]")
        else:
            with suppress(Unconfirmed):
                person = await directory.person(id) or person
        # Before it is cut, so that no secret is cut in two.
        text = self._config.secrets.scrub(await readable(written(message), directory, me))
        text = text if len(text) <= LONGEST_MESSAGE else f"{text[:LONGEST_MESSAGE]}… (cut short)"
        text += "".join(f"\n(File: {file.get('name')})" for file in references(message))
        quoted = "\n".join(f"> {line}" for line in text.splitlines())
        return f"{signature(person)} ({id}) wrote, {local_time(float(message['ts']), person.timezone)}:\n{quoted}"
