"""Finding channels, and reading what was said in them."""

from decimal import Decimal, InvalidOperation

from bot.playground.arguments import Arguments
from bot.playground.messages import Message
from bot.playground.refusal import Json, Refusal
from bot.playground.state import State
from bot.playground.workspace import BOT_USER, Channel

_TYPES = {"public_channel": "channels:read", "private_channel": "groups:read", "im": "im:read", "mpim": "mpim:read"}


def _wire(channel: Channel) -> Json:
    body = {"id": channel.id, "is_im": bool(channel.dm_with), "is_archived": channel.archived}
    if channel.dm_with:
        return {**body, "user": channel.dm_with}
    return {
        **body,
        "name": channel.name,
        "is_channel": True,
        "is_mpim": channel.group_dm,
        "is_private": channel.private,
        "is_member": BOT_USER in channel.members,
        "is_ext_shared": channel.shared,
        "num_members": len(channel.members),
    }


def _channel(state: State, args: Arguments, action: str) -> Channel:
    channel = state.known_channel(args.required("channel"))
    state.require(channel.scope(action))
    if action == "history" and BOT_USER not in channel.members:
        raise Refusal("not_in_channel")
    return channel


def list_channels(state: State, args: Arguments) -> Json:
    types = [name.strip() for name in (args.text("types") or "public_channel").split(",")]
    if not set(types) <= set(_TYPES):
        raise Refusal("invalid_types")
    if (limit := args.text("limit")).isdecimal() and int(limit) >= 1000:
        raise Refusal("invalid_limit")
    scopes = [_TYPES[name] for name in types]
    for scope in scopes:
        state.require(scope)
    channels, paging = args.page(
        [
            channel
            for channel in state.workspace.channels.values()
            if channel.scope("read") in scopes
            and channel.visible_to(BOT_USER)
            and not (channel.archived and args.flag("exclude_archived"))
        ]
    )
    return {"channels": [_wire(channel) for channel in channels], **paging}


def info(state: State, args: Arguments) -> Json:
    return {"channel": _wire(_channel(state, args, "read"))}


def members(state: State, args: Arguments) -> Json:
    found, paging = args.page(sorted(_channel(state, args, "read").members))
    return {"members": found, **paging}


def open_dm(state: State, args: Arguments) -> Json:
    if args.text("channel"):
        return {"channel": _wire(state.known_channel(args.text("channel")))}
    if not args.text("users"):
        raise Refusal("users_list_not_supplied")
    person = state.workspace.people.get(args.text("users"))
    if person is None:
        raise Refusal("user_not_found")
    if person.deactivated:
        raise Refusal("user_disabled")
    return {"channel": _wire(state.workspace.dm(person.id))}


def file_info(state: State, args: Arguments) -> Json:
    file = state.files.get(args.required("file"))
    if file is None or not state.workspace.channels[file.channel].visible_to(BOT_USER):
        raise Refusal("file_not_found")
    return {"file": file.wire()}


def _bound(args: Arguments, name: str, default: str) -> Decimal:
    try:
        bound = Decimal(args.text(name) or 0)
    except InvalidOperation:
        raise Refusal(f"invalid_ts_{name}") from None
    if not bound.is_finite():
        raise Refusal(f"invalid_ts_{name}")
    return bound or Decimal(default)


def _between(messages: list[Message], args: Arguments) -> list[Message]:
    oldest, latest = _bound(args, "oldest", "0"), _bound(args, "latest", "Infinity")
    if args.flag("inclusive"):
        return [message for message in messages if oldest <= Decimal(message.ts) <= latest]
    return [message for message in messages if oldest < Decimal(message.ts) < latest]


def _page(state: State, args: Arguments, messages: list[Message]) -> Json:
    found, paging = args.page(messages)
    payloads = args.flag("include_all_metadata")
    return {"messages": [state.history.wire(message, payloads=payloads) for message in found], **paging}


def history(state: State, args: Arguments) -> Json:
    channel = _channel(state, args, "history")
    return _page(state, args, _between(state.history.under(channel.id, None), args)[::-1])


def replies(state: State, args: Arguments) -> Json:
    channel = _channel(state, args, "history")
    parent = state.history.find(channel.id, args.required("ts"))
    if parent is None:
        raise Refusal("thread_not_found")
    # The parent comes first whatever the bounds are.
    return _page(state, args, [parent, *_between(state.history.under(channel.id, parent.ts), args)])
