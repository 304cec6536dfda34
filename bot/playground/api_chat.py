"""Posting, editing and deleting messages."""

from typing import Any

from bot.playground import checks, mrkdwn, reading
from bot.playground.arguments import Arguments
from bot.playground.messages import Message
from bot.playground.refusal import Json, Refusal
from bot.playground.state import Grant, State
from bot.playground.workspace import BOT_ID, BOT_USER, Channel

POSTED_TEXT_LIMIT = 40_000
EDITED_TEXT_LIMIT = 4_000


def writable(state: State, name: str) -> Channel:
    channel = state.workspace.find_channel(name)
    if channel is None or not channel.visible_to(BOT_USER):
        raise Refusal("channel_not_found")
    if channel.archived:
        raise Refusal("is_archived")
    if BOT_USER not in channel.members and "chat:write.public" not in (state.scopes or ()):
        raise Refusal("not_in_channel")
    return channel


def existing(state: State, args: Arguments, key: str = "ts") -> Message:
    message = state.history.find(state.known_channel(args.required("channel")).id, args.required(key))
    if message is None:
        raise Refusal("message_not_found")
    return message


def draft(state: State, channel: str, args: Arguments, text: str, blocks: list[Json], **fields: Any) -> Message:
    # Slack posts at the top level, with no error, when the thread does not exist.
    parent = state.history.find(channel, args.text("thread_ts"))
    thread = parent.root if parent else None
    return Message(channel, state.history.next_ts(), BOT_USER, text, blocks, thread, bot_id=BOT_ID, **fields)


def receipt(state: State, message: Message) -> Json:
    return {"channel": message.channel, "ts": message.ts, "message": state.history.wire(message)}


def _content(state: State, args: Arguments, too_long: str = "msg_blocks_too_long") -> tuple[str, list[Json]]:
    text, blocks = args.text("text")[:POSTED_TEXT_LIMIT], args.get("blocks", [])
    if markdown := args.text("markdown_text"):
        if text or blocks:
            raise Refusal("markdown_text_conflict")
        text, blocks, too_long = markdown, [{"type": "markdown", "text": markdown}], "msg_too_long"
    if not text and not blocks:
        raise Refusal("no_text")
    if args.flag("link_names") or args.get("parse") == "full":
        text = mrkdwn.link_names(text, state.workspace.mentions)
    return text, checks.message_blocks(blocks, state.workspace.mentions, too_long)


def _post(state: State, channel: str, args: Arguments, ephemeral_to: str | None = None) -> Message:
    message = draft(state, channel, args, *_content(state, args), ephemeral_to=ephemeral_to)
    message.metadata = checks.metadata(args.get("metadata"))
    message.previews = not ephemeral_to and (args.flag("unfurl_links", True) or args.flag("unfurl_media", True))
    state.post(message)
    return message


def post_message(state: State, args: Arguments) -> Json:
    return receipt(state, _post(state, writable(state, args.required("channel")).id, args))


def post_ephemeral(state: State, args: Arguments) -> Json:
    channel, user = writable(state, args.required("channel")), args.required("user")
    if user not in channel.members or state.workspace.people[user].deactivated:
        raise Refusal("user_not_in_channel")
    return {"message_ts": _post(state, channel.id, args, user).ts}


def update(state: State, args: Arguments) -> Json:
    message = existing(state, args)
    if message.bot_id != BOT_ID:
        raise Refusal("cant_update_message")
    if state.workspace.channels[message.channel].archived:
        raise Refusal("is_inactive")
    if message.stream and message.stream.live(state.clock.now()):
        raise Refusal("streaming_state_conflict")
    if len(args.text("text")) > EDITED_TEXT_LIMIT:
        raise Refusal("msg_too_long")
    text, blocks = _content(state, args, "msg_too_long")
    if (
        message.blocks
        and all(map(reading.is_rich, message.blocks))
        and blocks
        and not any(map(reading.is_rich, blocks))
    ):
        raise Refusal("block_mismatch")
    if "metadata" in args:
        message.metadata = checks.metadata(args["metadata"])
    message.edited = state.history.next_ts()
    state.edit(message, text, blocks)
    return {**receipt(state, message), "text": text}


def delete(state: State, args: Arguments) -> Json:
    message = existing(state, args)
    if message.bot_id != BOT_ID:
        raise Refusal("cant_delete_message")
    state.delete(message)
    return {"channel": message.channel, "ts": message.ts}


def add_reaction(state: State, args: Arguments) -> Json:
    message, name = existing(state, args, "timestamp"), args.required("name")
    writable(state, message.channel)
    if name in message.reactions:
        raise Refusal("already_reacted")
    message.reactions.append(name)
    return {}


def remove_reaction(state: State, args: Arguments) -> Json:
    message, name = existing(state, args, "timestamp"), args.required("name")
    if name not in message.reactions:
        raise Refusal("no_reaction")
    message.reactions.remove(name)
    return {}


def get_permalink(state: State, args: Arguments) -> Json:
    message = existing(state, args, "message_ts")
    link = f"{state.url}/archives/{message.channel}/p{message.ts.replace('.', '')}"
    if message.thread_ts:
        link += f"?thread_ts={message.thread_ts}&cid={message.channel}"
    return {"channel": message.channel, "permalink": link}


def respond(state: State, grant: Grant | None, args: Arguments) -> Json:
    """A post to a click's `response_url`, which replaces the clicked message unless told otherwise."""
    if grant is None or grant.message is None:
        raise Refusal("invalid_url")
    if state.clock.now() > grant.expires:
        raise Refusal("expired_url")
    if not grant.uses:
        raise Refusal("used_url")
    grant.uses -= 1
    deleting = args.flag("delete_original")
    if not deleting and not args.flag("replace_original", True):
        _post(state, grant.message.channel, args, None if args.get("response_type") == "in_channel" else grant.user)
        return {}
    original = state.history.find(grant.message.channel, grant.message.ts, grant.user)
    if original is None:
        raise Refusal("message_not_found")
    if deleting:
        state.delete(original)
    else:
        state.edit(original, *_content(state, args))
    return {}
