"""Streamed messages, and an agent's status in a thread."""

from bot.playground import block_kit, checks
from bot.playground.api_chat import draft, existing, receipt, writable
from bot.playground.arguments import Arguments
from bot.playground.messages import Message, Stream
from bot.playground.refusal import Json, Refusal
from bot.playground.state import State
from bot.playground.workspace import BOT_ID

STREAM_LIFE = 300
_STATUSES = ("processing", "active", "suspended", "closed")


def _chunks(stream: Stream, args: Arguments) -> tuple[str | None, list[Json]]:
    modes = [mode for mode in ("chunks", "markdown_text") if args.get(mode)]
    if not modes:
        return stream.mode, []
    if len({*modes, stream.mode or modes[0]}) > 1:
        raise Refusal("streaming_mode_mismatch")
    chunks = args.get("chunks") or [{"type": "markdown_text", "text": args.text("markdown_text")}]
    checks.conform(block_kit.Chunks, {"chunks": chunks}, "invalid_chunks")
    return modes[0], chunks


def _task_card(chunk: Json) -> Json:
    card = {"type": "task_card", "task_id": chunk["id"], "title": chunk["title"], "status": chunk["status"]}
    for key in ("details", "output"):
        if chunk.get(key):
            section = {"type": "rich_text_section", "elements": [{"type": "text", "text": chunk[key]}]}
            card[key] = {"type": "rich_text", "elements": [section]}
    return card


def _merge(blocks: list[Json], new: Json, *identity: str) -> None:
    for position, block in enumerate(blocks):
        if all(block.get(key) == new[key] for key in identity):
            blocks[position] = block | new
            return
    blocks.append(new)


def _grown(state: State, blocks: list[Json], chunks: list[Json]) -> tuple[str, list[Json]]:
    """The message's text and blocks after these chunks. Text is joined, so a token split between chunks is live."""
    blocks = list(blocks)
    for chunk in chunks:
        match chunk["type"]:
            case "markdown_text" if blocks and blocks[-1]["type"] == "markdown":
                blocks[-1] = blocks[-1] | {"text": blocks[-1]["text"] + chunk["text"]}
            case "markdown_text" if chunk["text"]:
                blocks.append({"type": "markdown", "text": chunk["text"]})
            case "task_update":
                _merge(blocks, _task_card(chunk), "type", "task_id")
            case "plan_update":
                _merge(blocks, {"type": "plan", "title": chunk["title"]}, "type")
            case "blocks":
                blocks += chunk["blocks"]
    if len(blocks) > 50:
        raise Refusal("msg_blocks_too_many")
    text = "".join(block["text"] for block in blocks if block["type"] == "markdown")
    return text, checks.message_blocks(blocks, state.workspace.mentions, "msg_too_long")


def _streaming(state: State, args: Arguments) -> tuple[Message, Stream]:
    message = existing(state, args)
    writable(state, message.channel)
    if message.bot_id != BOT_ID:
        raise Refusal("message_not_owned_by_app")
    stream = message.stream
    if stream is None or not stream.live(state.clock.now()):
        raise Refusal((stream and stream.ended) or "message_not_in_streaming_state")
    return message, stream


def start_stream(state: State, args: Arguments) -> Json:
    channel = writable(state, state.known_channel(args.required("channel")).id)
    if state.history.find(channel.id, args.required("thread_ts")) is None:
        raise Refusal("invalid_thread_ts")
    if not channel.dm_with:
        for name in ("recipient_user_id", "recipient_team_id"):
            if not args.text(name):
                raise Refusal(f"missing_{name}")
        recipient = state.workspace.people.get(args.text("recipient_user_id"))
        if recipient is None or recipient.team != args["recipient_team_id"]:
            raise Refusal("user_not_found")
    if args.get("task_display_mode", "timeline") not in ("timeline", "plan"):
        raise Refusal("invalid_arguments", "task_display_mode must be timeline or plan")
    stream = Stream(state.clock.now() + STREAM_LIFE)
    mode, chunks = _chunks(stream, args)
    stream.mode = mode or "markdown_text"
    message = draft(state, channel.id, args, *_grown(state, [], chunks), stream=stream)
    state.post(message)
    return {"channel": channel.id, "ts": message.ts}


def append_stream(state: State, args: Arguments) -> Json:
    message, stream = _streaming(state, args)
    mode, chunks = _chunks(stream, args)
    if not chunks:
        raise Refusal("no_text")
    message.rewrite(*_grown(state, message.blocks, chunks))
    stream.mode = mode
    state.history.touched.append(message)
    return {"channel": message.channel, "ts": message.ts}


def stop_stream(state: State, args: Arguments) -> Json:
    message, stream = _streaming(state, args)
    _, chunks = _chunks(stream, args)
    closing = checks.message_blocks(args.get("blocks", []), state.workspace.mentions)
    text, blocks = _grown(state, message.blocks, [*chunks, {"type": "blocks", "blocks": closing}])
    metadata = checks.metadata(args.get("metadata"))
    if state.agents_feature:
        _set_status(state, message.channel, message.root, args.text("session_status") or "active")
    message.metadata, stream.ended = metadata, "message_not_in_streaming_state"
    state.edit(message, text, blocks)
    return receipt(state, message)


def _set_status(state: State, channel: str, thread: str, status: str) -> None:
    if status not in _STATUSES:
        raise Refusal("invalid_status")
    state.sessions[channel, thread] = status, state.clock.now()


def set_status(state: State, args: Arguments) -> Json:
    if not state.agents_feature:
        raise Refusal("feature_disabled")
    channel = state.known_channel(args.required("channel_id"))
    if not args.text("thread_ts"):
        raise Refusal("thread_ts_required")
    _set_status(state, channel.id, args.text("thread_ts"), args.required("status"))
    return {}
