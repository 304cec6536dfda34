"""People, groups and channels, as Slack knows them."""

import asyncio
import re
from collections import OrderedDict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, Generic, TypeVar

from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from bot.slack.faults import FAULTS, reply_in
from runtime.clock import Clock
from runtime.ports import Json, Person, Unconfirmed

Value = TypeVar("Value")

KEPT_FOR = 300.0
DEADLINE = 2.0
"""A click has to be acknowledged in 3 s."""
LISTING_DEADLINE = 60.0
RELIST_AFTER = 60.0
MOST_KEPT = 10_000

_NOT_FOUND = {"user_not_found", "users_not_found", "no_such_subteam", "subteam_not_found", "channel_not_found"}
_CONVERSATION_ID = re.compile(r"[CDGUW][A-Z0-9]+")
_GROUP_ID = re.compile(r"S[A-Z0-9]+")
_SLACKBOT = "USLACKBOT"


def is_dm(channel: str) -> bool:
    return channel.startswith("D")


class _MissingScope(Unconfirmed):
    pass


@asynccontextmanager
async def _within(clock: Clock, seconds: float) -> AsyncIterator[None]:
    try:
        async with clock.timeout_at(clock.now() + seconds):
            yield
    except TimeoutError:
        raise Unconfirmed(f"Slack did not answer within {seconds:g} s") from None


class _Cache(Generic[Value]):
    """Keeps answers and not failures. Those who ask for one key at once share a request."""

    def __init__(self, clock: Clock, fetch: Callable[[str], Awaitable[Value]], deadline: float = DEADLINE) -> None:
        self._clock, self._fetch, self._deadline = clock, fetch, deadline
        self._kept: OrderedDict[str, tuple[float, Value]] = OrderedDict()
        self._asking: dict[str, asyncio.Task[Value]] = {}

    async def get(self, key: str = "", *, fresh: bool = False, max_age: float = KEPT_FOR) -> Value:
        kept = self._kept.get(key)
        if kept and not fresh and self._clock.now() - kept[0] < max_age:
            return kept[1]
        if key not in self._asking:
            self._asking[key] = asyncio.create_task(self._ask(key))
            # Everyone who waited may have been cancelled, and asyncio would then log the failure as lost.
            self._asking[key].add_done_callback(lambda task: task.cancelled() or task.exception())
        return await asyncio.shield(self._asking[key])

    async def _ask(self, key: str) -> Value:
        try:
            async with _within(self._clock, self._deadline):
                value = await self._fetch(key)
        finally:
            del self._asking[key]
        self._kept[key] = (self._clock.now(), value)
        self._kept.move_to_end(key)
        if len(self._kept) > MOST_KEPT:
            self._kept.popitem(last=False)
        return value


class SlackDirectory:
    """Every method raises Unconfirmed when Slack cannot say."""

    def __init__(self, client: AsyncWebClient, clock: Clock, team_id: str, enterprise_id: str | None = None) -> None:
        self._client, self._clock, self._team, self._enterprise = client, clock, team_id, enterprise_id
        self._people = _Cache(clock, self._fetch_person)
        self._groups = _Cache(clock, self._fetch_groups)
        self._members = _Cache(clock, self._fetch_members)
        self._channels = _Cache(clock, self._fetch_channels, LISTING_DEADLINE)
        self._conversations = _Cache(clock, self._fetch_conversation)
        self._dms = _Cache(clock, self._fetch_dm)
        self._teams = _Cache(clock, self._fetch_team)

    async def person(self, who: str, *, fresh: bool = False) -> Person | None:
        who = who.strip()
        return await self._people.get(who.lower() if "@" in who else who, fresh=fresh) if who else None

    async def members(self, group: str, *, fresh: bool = False) -> frozenset[str]:
        async with _within(self._clock, DEADLINE):
            id = await self.group_id(group, fresh=fresh)
            return await self._members.get(id, fresh=fresh) if id else frozenset()

    async def group_id(self, handle_or_id: str, *, fresh: bool = False) -> str | None:
        if _GROUP_ID.fullmatch(handle_or_id):
            return handle_or_id
        return await self._find(self._groups, handle_or_id.removeprefix("@"), fresh)

    async def channel_id(self, name_or_id: str) -> str | None:
        """Listing a large workspace's channels can take up to LISTING_DEADLINE."""
        if _CONVERSATION_ID.fullmatch(name_or_id):
            return name_or_id
        return await self._find(self._channels, name_or_id.removeprefix("#"))

    async def channel_name(self, id: str) -> str | None:
        """Without the `#`. A DM has none."""
        return None if is_dm(id) else (await self._conversations.get(id)).get("name")

    async def is_group_dm(self, id: str) -> bool:
        """Its id looks like a channel's."""
        return not is_dm(id) and bool((await self._conversations.get(id)).get("is_mpim"))

    async def group_dm_members(self, id: str) -> frozenset[str]:
        """It holds at most nine people, so one page has them all."""
        async with _within(self._clock, DEADLINE):
            reply = await self._get("conversations.members", channel=id) or {}
        return frozenset(reply.get("members", ()))

    async def dm(self, user: str) -> str:
        return await self._dms.get(user)

    async def team(self, user: str) -> str:
        """The id of the workspace that they belong to."""
        return await self._teams.get(user)

    async def _find(self, listing: _Cache[dict[str, str]], name: str, fresh: bool = False) -> str | None:
        name = name.lower()
        return (await listing.get(fresh=fresh)).get(name) or (await listing.get(max_age=RELIST_AFTER)).get(name)

    async def _fetch_person(self, who: str) -> Person | None:
        asking = self._get("users.lookupByEmail", email=who) if "@" in who else self._get("users.info", user=who)
        if (reply := await asking) is None:
            return None
        user = reply["user"]
        profile = user.get("profile") or {}
        enterprise = (user.get("enterprise_user") or {}).get("enterprise_id")
        ours = user.get("team_id") == self._team or (bool(self._enterprise) and enterprise == self._enterprise)
        return Person(
            id=user["id"],
            name=profile.get("real_name") or profile.get("display_name") or user.get("name") or user["id"],
            email=profile.get("email"),
            timezone=user.get("tz"),
            guest=bool(user.get("is_restricted") or user.get("is_ultra_restricted")),
            external=bool(user.get("is_stranger")) or not ours,
            active=not (user.get("deleted") or user.get("is_bot") or user["id"] == _SLACKBOT),
        )

    async def _fetch_team(self, user: str) -> str:
        reply = await self._get("users.info", user=user)
        return str((reply and reply["user"].get("team_id")) or self._team)

    async def _fetch_groups(self, _: str) -> dict[str, str]:
        reply = await self._get("usergroups.list") or {}
        return {group["handle"].lower(): group["id"] for group in reply.get("usergroups", ())}

    async def _fetch_members(self, group: str) -> frozenset[str]:
        reply = await self._get("usergroups.users.list", usergroup=group) or {}
        return frozenset(reply.get("users", ()))

    async def _fetch_channels(self, _: str) -> dict[str, str]:
        try:
            return await self._list_channels("public_channel,private_channel")
        except _MissingScope:
            return await self._list_channels("public_channel")

    async def _list_channels(self, types: str) -> dict[str, str]:
        ids: dict[str, str] = {}
        page: Json = {}
        while True:
            reply = await self._get("conversations.list", types=types, limit=999, **page) or {}
            ids |= {channel["name"].lower(): channel["id"] for channel in reply.get("channels", ())}
            if not (cursor := reply.get("response_metadata", {}).get("next_cursor")):
                return ids
            page = {"cursor": cursor}

    async def _fetch_conversation(self, id: str) -> Json:
        reply = await self._get("conversations.info", channel=id)
        return dict(reply["channel"]) if reply else {}

    async def _fetch_dm(self, user: str) -> str:
        if (reply := await self._get("conversations.open", users=user)) is None:
            raise Unconfirmed(f"Slack knows no user {user}")
        return str(reply["channel"]["id"])

    async def _get(self, method: str, **params: Any) -> Json | None:
        """None if Slack says that there is no such thing."""
        try:
            reply = (await self._client.api_call(method, params=params)).data
        except SlackApiError as error:
            status, refusal = reply_in(error)
            code = refusal.get("error")
            if code in _NOT_FOUND:
                return None
            if code == "missing_scope":
                needed = refusal.get("needed", "that it needs")
                raise _MissingScope(f"the Slack app lacks the scope {needed}, for {method}") from None
            raise Unconfirmed(f"Slack answered {method} with {code or f'HTTP {status}'}") from None
        except FAULTS as error:
            raise Unconfirmed(f"Slack could not be reached for {method} ({type(error).__name__})") from None
        if not isinstance(reply, dict):
            raise Unconfirmed(f"Slack's reply to {method} could not be read")
        return reply
