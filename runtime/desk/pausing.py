"""Pausing and resuming all work, from Slack or the command line."""

import re

from runtime.config.config import Config
from runtime.desk.access import Standing
from runtime.desk.answers import Refused
from runtime.desk.arrival import Arrival
from runtime.record.notices import Say
from runtime.record.values import Pieces
from runtime.store import pauses
from runtime.store.store import Store
from runtime.store.transition import Once, Post, Receipt, Transition

LONGEST_REASON = 200

# "Pause all campaigns" is a request for an agent, so a reason comes after a colon.
_COMMAND = re.compile(r"[*_`]*(pause|resume)\s+all[*_`.!]*\s*(?::[*_`]*(.*))?", re.IGNORECASE | re.DOTALL)
_PAUSED = "Messages, answers and webhooks are kept, and `stop` still works. `resume all` goes on."


async def switch(
    config: Config, store: Store, *, paused: bool, by: str | None = None, reason: str = "", once: Once | None = None
) -> bool | None:
    """False if that is how things stood already, and None if `once` is spent. Raises StoreError."""
    now, reason = store.clock.now(), " ".join(config.secrets.scrub(reason).split())[:LONGEST_REASON]
    transition = Transition(
        once=[once] if once else [],
        also=lambda connection: (
            pauses.begin(connection, now, by, reason) if paused else pauses.end(connection, now, by)
        ),
    )
    changed: bool | None = (await store.commit(transition)).value
    await store.read_pauses()
    if changed and (ops := config.settings.slack.ops_channel):
        await store.commit(Transition(posts=[Post(ops, Say(_announcement(paused, by, reason)))]))
    return changed


def _announcement(paused: bool, by: str | None, reason: str) -> Pieces:
    who: Pieces = [(" by <@", False), (by, True), (">", False)] if by else [(" from the command line", False)]
    if not paused:
        return [(":arrow_forward: *Work was resumed*", False), *who, (".", False)]
    why = f" ({reason})" if reason else ""
    return [(":double_vertical_bar: *All work was paused*", False), *who, (why, True), (f". {_PAUSED}", False)]


async def require_admin(config: Config, person: Standing) -> None:
    """Raises Refused or Unconfirmed."""
    if person.shut_out or not await person.among(config.settings.slack.admins):
        raise Refused("Only an admin can pause or resume all work.")


def is_command(text: str) -> bool:
    return _COMMAND.fullmatch(text) is not None


async def obey(arrival: Arrival) -> Receipt | None:
    command, deployment = _COMMAND.fullmatch(arrival.text), arrival.deployment
    assert command
    await require_admin(deployment.config, await arrival.afresh())
    paused, by = command[1].casefold() == "pause", arrival.message.by
    changed = await switch(
        deployment.config, deployment.store, paused=paused, by=by, reason=command[2] or "", once=arrival.once
    )
    if changed is None:
        return None
    if paused:
        text = f"All work is paused{'' if changed else ' already'}. {_PAUSED}"
    else:
        text = "Work goes on." if changed else "Work is not paused."
    return await deployment.store.commit(Transition(posts=[arrival.reply([(text, False)])]))
