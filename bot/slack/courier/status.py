"""Showing the working status, and clearing it and unwanted streams away."""

from contextlib import suppress

from bot.slack.courier.api import Api, Refused
from bot.slack.courier.posting import SKEW
from runtime.store import signs
from runtime.store.signs import Sign
from runtime.store.store import Store

REACTION = "eyes"


async def show(api: Api, sign: Sign, working: bool) -> None:
    if sign.kind == "session":
        status = "processing" if working else "active"
        await api.call("agents.sessions.setStatus", channel_id=sign.channel, thread_ts=sign.thread, status=status)
    else:
        method = "reactions.add" if working else "reactions.remove"
        await api.call(method, channel=sign.channel, timestamp=sign.ts, name=REACTION)


async def clear(api: Api, store: Store, sign: Sign, item: int | None = None) -> None:
    """Raises Later or StoreError, and the sign is then left for a sweep. `item` is the answer that claimed it."""
    if sign.kind == "stream" and not await store.write(signs.discard, sign.id, item):
        return
    with suppress(Refused):
        if sign.kind in ("reaction", "session"):
            await show(api, sign, working=False)
        elif ts := sign.ts or await _unnamed(api, sign):
            await _delete(api, sign.channel, ts)
    await store.write(signs.forget, sign.id)


async def _unnamed(api: Api, sign: Sign) -> str | None:
    """A stream whose `ts` was lost. An answer has been completed, and has metadata."""
    async for message in api.own_messages(sign.channel, sign.thread, sign.created - SKEW):
        if message.get("streaming_state") in ("in_progress", "errored") and not message.get("metadata"):
            return str(message["ts"])
    return None


async def _delete(api: Api, channel: str, ts: str) -> None:
    try:
        await api.call("chat.delete", channel=channel, ts=ts)
    except Refused as refusal:
        if refusal.code != "streaming_state_conflict":
            raise
        await api.call("chat.stopStream", channel=channel, ts=ts)
        await api.call("chat.delete", channel=channel, ts=ts)
