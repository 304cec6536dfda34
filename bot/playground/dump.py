"""The workspace as text, for the message of a wait that timed out."""

from textwrap import indent, shorten

from bot.playground.api import WebApi
from bot.playground.messages import Message
from bot.playground.state import State
from bot.playground.views import View

_LAST = 15


def _entry(head: str, shown: Message | View, depth: int) -> str:
    text = shown.plain if len(shown.plain) <= 800 else shown.plain[:800] + "…"
    buttons = f"  {shown.buttons}" if shown.buttons else ""
    return indent(f"{head}: " + text.replace("\n", "\n    ") + buttons, "  " * depth)


def dump(state: State, api: WebApi) -> str:
    lines = []
    for channel in state.workspace.channels.values():
        if messages := state.history.under(channel.id, None):
            lines.append(f"{'DM with ' if channel.dm_with else '#'}{channel.name} ({channel.id})")
        for parent in messages[-_LAST:]:
            lines.append(_entry(f"{parent.ts} {parent.user}", parent, 1))
            replies = state.history.under(channel.id, parent.ts)
            if len(replies) > _LAST:
                lines.append(f"    ({len(replies) - _LAST} earlier replies)")
            lines += [_entry(f"↳ {reply.user}", reply, 2) for reply in replies[-_LAST:]]
    for user, ephemerals in state.history.ephemerals.items():
        lines += [_entry(f"Only for {user} in {each.channel}", each, 0) for each in ephemerals[-_LAST:]]
    lines += [_entry(f"Home of {user}", home, 0) for user, home in state.homes.items() if home.blocks]
    lines += [_entry(f"Modal of {user}", stack[-1], 0) for user, stack in state.modals.items() if stack]
    for refused in api.rejections[-_LAST:]:
        lines.append(shorten(f"Refused {refused.method}: {refused.error} {'; '.join(refused.details)}", 400))
    lines.append(f"Last calls: {', '.join(call.method for call in api.calls[-_LAST:]) or 'none'}")
    lines.append(f"Connections: {state.delivery.connections}. Unacked events: {len(state.delivery.unacked)}.")
    return "\n".join(lines)
