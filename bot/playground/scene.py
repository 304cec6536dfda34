"""What one person sees from one place in the workspace, as the page draws it."""

from dataclasses import dataclass

from pydantic import BaseModel, Field

from bot.playground.messages import Message
from bot.playground.painting import paintable
from bot.playground.refusal import Json
from bot.playground.state import State
from bot.playground.views import View
from bot.playground.workspace import BOT_USER, Channel, Person, Workspace


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A message that the page offers to send with one click."""

    text: str
    channel: str
    user: str


class Place(BaseModel):
    """Where a page is looking. What does not exist, or is hidden from the person, gives way to what does."""

    serial: int = 0
    """Echoed in the scene, so that the page can tell one which predates its last move."""
    user: str = ""
    channel: str = ""
    thread: str = ""
    limit: int = Field(default=100, ge=1)


def scene(state: State, place: Place, suggestions: list[Suggestion]) -> Json:
    workspace = state.workspace
    offered = [
        Suggestion(each.text, channel.id, each.user)
        for each in suggestions
        if (channel := workspace.find_channel(each.channel))
    ]
    people = {id: each for id, each in workspace.people.items() if not each.bot and not each.deactivated}
    opening = offered[0] if offered else Suggestion("", "", "")
    user = next(id for id in (place.user, opening.user, *people) if id in people)
    dm = workspace.dm(user)
    channels = {id: each for id, each in workspace.channels.items() if each.visible_to(user)}
    wanted = workspace.channels.get(place.channel or opening.channel)
    channel = dm if wanted and wanted.dm_with else channels.get(wanted.id if wanted else "")
    channel = channel or next(iter(channels.values()))
    parent = state.history.find(channel.id, place.thread)
    return {
        "serial": place.serial,
        "user": user,
        "bot": BOT_USER,
        "dm": dm.id,
        "connected": state.delivery.reachable,
        "now": state.clock.now() // 60 * 60,
        "people": {id: _person(workspace, each) | {"playable": id in people} for id, each in workspace.people.items()},
        "groups": {id: group.handle for id, group in workspace.groups.items()},
        "channels": {id: _channel(state, each, user) for id, each in channels.items()},
        "channel": channel.id,
        "feed": _feed(state, user, channel.id, None, place.limit),
        "thread": parent and _thread(state, user, channel.id, parent.root, place.limit),
        "home": _view(state.home(user)),
        "modal": (modal := state.modal(user)) and _view(modal),
        "suggestions": [{"text": each.text, "channel": each.channel, "user": each.user} for each in offered],
    }


def _person(workspace: Workspace, person: Person) -> Json:
    notes = [f"@{group.handle}" for group in workspace.groups.values() if person.id in group.members]
    if person.guest or person.external:
        notes.append("guest" if person.guest else "another organisation")
    return {"name": person.name, "handle": person.handle, "timezone": person.timezone, "note": ", ".join(notes)}


def _channel(state: State, channel: Channel, user: str) -> Json:
    parents = state.history.under(channel.id, None)
    ends = ((state.history.under(channel.id, parent.ts) or [parent])[-1] for parent in parents)
    return {
        "name": channel.name,
        "dm": bool(channel.dm_with),
        "members": len(channel.members),
        "writable": user in channel.members and not channel.archived,
        "latest": max((each.ts for each in ends if each.user != user), default=""),
    }


def _visible(state: State, user: str, channel: str, thread: str | None) -> list[Message]:
    private = [each for each in state.history.ephemerals[user] if (each.channel, each.thread_ts) == (channel, thread)]
    return sorted([*state.history.under(channel, thread), *private], key=lambda message: message.ts)


def _feed(state: State, user: str, channel: str, thread: str | None, limit: int) -> Json:
    messages = _visible(state, user, channel, thread)
    return {"messages": [_message(state, user, each) for each in messages[-limit:]], "more": len(messages) > limit}


def _thread(state: State, user: str, channel: str, root: str, limit: int) -> Json:
    parent = state.history.find(channel, root)
    return {
        "ts": root,
        "parent": parent and _message(state, user, parent),
        "status": state.status(channel, root),
        **_feed(state, user, channel, root, limit),
    }


def _message(state: State, user: str, message: Message) -> Json:
    replies = [] if message.thread_ts else _visible(state, user, message.channel, message.ts)
    return {
        "ts": message.ts,
        "user": message.user,
        "app": bool(message.bot_id),
        "blocks": paintable(message.shown),
        "files": [{"name": file.name, "size": len(file.content)} for file in message.files],
        "reactions": list(message.reactions),
        "ephemeral": bool(message.ephemeral_to),
        "streaming": bool(message.stream and message.stream.live(state.clock.now())),
        "working": state.status(message.channel, message.ts) == "processing",
        "replies": len(replies),
        "repliers": list(dict.fromkeys(reply.user for reply in replies))[:4],
    }


def _view(view: View) -> Json:
    return {**paintable(view.body), "id": view.id}
