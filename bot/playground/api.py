"""The Web API's front door: tokens, scopes, rates, injected faults and the log of calls."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from aiohttp import web

from bot.playground import api_chat, api_conversations, api_people, api_streams, api_views, files
from bot.playground.arguments import Arguments
from bot.playground.refusal import Json, Refusal
from bot.playground.state import State

BOT_TOKEN = "xoxb-playground"
APP_TOKEN = "xapp-playground"


class Rate(NamedTuple):
    per_minute: int
    burst: int
    per_channel: bool = False


class Method(NamedTuple):
    act: Callable[[State, Arguments], Json]
    rate: Rate | None
    scope: str | None = None
    """None where it needs no scope, or where the kind of channel decides."""
    token: str = BOT_TOKEN


TIER_2, TIER_3, TIER_4 = Rate(20, 10), Rate(50, 20), Rate(100, 40)

METHODS = {
    "auth.test": Method(api_people.auth_test, None),
    "apps.connections.open": Method(api_people.open_connection, TIER_3, token=APP_TOKEN),
    "chat.postMessage": Method(api_chat.post_message, Rate(60, 5, per_channel=True), "chat:write"),
    "chat.postEphemeral": Method(api_chat.post_ephemeral, TIER_4, "chat:write"),
    "chat.update": Method(api_chat.update, TIER_3, "chat:write"),
    "chat.delete": Method(api_chat.delete, TIER_3, "chat:write"),
    "chat.getPermalink": Method(api_chat.get_permalink, None),
    "reactions.add": Method(api_chat.add_reaction, TIER_3, "reactions:write"),
    "reactions.remove": Method(api_chat.remove_reaction, TIER_2, "reactions:write"),
    "chat.startStream": Method(api_streams.start_stream, TIER_2, "chat:write"),
    "chat.appendStream": Method(api_streams.append_stream, TIER_4, "chat:write"),
    "chat.stopStream": Method(api_streams.stop_stream, TIER_2, "chat:write"),
    "agents.sessions.setStatus": Method(api_streams.set_status, TIER_3, "chat:write"),
    "conversations.list": Method(api_conversations.list_channels, TIER_2),
    "conversations.info": Method(api_conversations.info, TIER_3),
    "conversations.open": Method(api_conversations.open_dm, TIER_3, "im:write"),
    "conversations.members": Method(api_conversations.members, TIER_4),
    "conversations.history": Method(api_conversations.history, TIER_3),
    "conversations.replies": Method(api_conversations.replies, TIER_3),
    "files.info": Method(api_conversations.file_info, TIER_4, "files:read"),
    "users.info": Method(api_people.user_info, TIER_4, "users:read"),
    "users.lookupByEmail": Method(api_people.lookup_by_email, TIER_3, "users:read.email"),
    "usergroups.list": Method(api_people.list_groups, TIER_2, "usergroups:read"),
    "usergroups.users.list": Method(api_people.group_members, TIER_2, "usergroups:read"),
    "views.open": Method(api_views.open_view, TIER_4),
    "views.update": Method(api_views.update_view, TIER_4),
    "views.publish": Method(api_views.publish_view, TIER_4),
}
_FORMS_ONLY = {
    *("conversations.list", "conversations.info", "conversations.members", "conversations.replies", "files.info"),
    *("users.info", "users.lookupByEmail", "usergroups.list", "usergroups.users.list", "chat.getPermalink"),
}
"""These ignore a JSON body."""
RESPONSE_URL = "response_url"
DOWNLOAD = "download"
_ALREADY_SO = ("already_reacted", "no_reaction")
"""No mistake of the caller's: it cannot know how far its predecessor got."""


class Call(NamedTuple):
    method: str
    args: Json


class Rejection(NamedTuple):
    method: str
    error: str
    details: tuple[str, ...]
    args: Json


@dataclass(slots=True, eq=False)
class Fault:
    method: str
    error: str | None
    status: int | None
    retry_after: float | str | None
    drop_reply: bool
    times: float
    channel: str | None

    def response(self) -> web.Response:
        status = self.status or (200 if self.retry_after is None and self.error != "ratelimited" else 429)
        if status == 429:
            return _slow_down(1 if self.retry_after is None else self.retry_after)
        headers = {} if self.retry_after is None else {"Retry-After": str(self.retry_after)}
        if status != 200 and self.error is None:
            return web.Response(status=status, text="Slack is having trouble.", headers=headers)
        return web.json_response(Refusal(self.error or "internal_error").body(), status=status, headers=headers)


class _RateLimited(Refusal):
    def __init__(self, retry_after: int) -> None:
        super().__init__("ratelimited")
        self.retry_after = retry_after


def _slow_down(seconds: float | str) -> web.Response:
    return web.json_response(Refusal("ratelimited").body(), status=429, headers={"Retry-After": str(seconds)})


def _bearer(request: web.Request) -> str:
    return request.headers.get("Authorization", "").removeprefix("Bearer ")


def _authenticate(token: str, expected: str) -> None:
    if not token:
        raise Refusal("not_authed")
    if token != expected:
        raise Refusal("not_allowed_token_type" if token in (BOT_TOKEN, APP_TOKEN) else "invalid_auth")


class WebApi:
    def __init__(self, state: State, rate_limits: bool) -> None:
        self._state = state
        self._buckets: dict[tuple[str, str | None], tuple[float, float]] = {}
        """Tokens left, and when they were counted."""
        self.rate_limits = rate_limits
        self.faults: list[Fault] = []
        self.calls: list[Call] = []
        self.rejections: list[Rejection] = []

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/{method}", self._serve),
            web.post("/api/{method}", self._serve),
            web.post("/actions/{grant}", self._serve),
            web.get("/files-pri/{file}/{name:.*}", self._download),
            web.get("/signin", files.sign_in),
        ]

    async def _download(self, request: web.Request) -> web.Response:
        file = self._state.files.get(request.match_info["file"])
        if file is None:
            raise web.HTTPNotFound
        args = Arguments(file=file.id, channel=file.channel)
        self.calls.append(Call(DOWNLOAD, args))
        self._state.changes.notify()
        if fault := self._take_fault(DOWNLOAD, args):
            if fault.drop_reply and request.transport:
                request.transport.close()
            return fault.response()
        try:
            _authenticate(_bearer(request), BOT_TOKEN)
            self._state.require("files:read")
            self._state.known_channel(file.channel)
        except Refusal as refusal:
            self.rejections.append(Rejection(DOWNLOAD, refusal.error, refusal.details, args))
            raise web.HTTPFound("/signin") from None
        return file.response()

    async def _serve(self, request: web.Request) -> web.Response:
        name = request.match_info.get("method", RESPONSE_URL)
        args, fault = Arguments(), None
        try:
            args = await Arguments.of(request, takes_json=name not in _FORMS_ONLY)
            token = _bearer(request) or args.text("token")
            args.pop("token", None)
            self.calls.append(Call(name, args))
            fault = self._take_fault(name, args)
            if fault and not fault.drop_reply:
                return fault.response()
            if grant := request.match_info.get("grant"):
                result = api_chat.respond(self._state, self._state.response_urls.get(grant), args)
            else:
                result = self._admit(name, token, args).act(self._state, args)
            response = web.json_response({"ok": True, **result})
        except Refusal as refusal:
            if refusal.error not in _ALREADY_SO:
                self.rejections.append(Rejection(name, refusal.error, refusal.details, args))
            if isinstance(refusal, _RateLimited):
                response = _slow_down(refusal.retry_after)
            else:
                response = web.json_response(refusal.body(), status=404 if name == RESPONSE_URL else 200)
        finally:
            self._state.changes.notify()
        if self._state.scopes is not None:
            response.headers["X-OAuth-Scopes"] = ",".join(sorted(self._state.scopes))
        if fault and request.transport:
            request.transport.close()
        return response

    def _channel_of(self, args: Arguments) -> str | None:
        channel = self._state.workspace.find_channel(args.text("channel") or args.text("channel_id"))
        return channel.id if channel else None

    def _take_fault(self, name: str, args: Arguments) -> Fault | None:
        for fault in self.faults:
            if fault.method == name and fault.times > 0 and fault.channel in (None, self._channel_of(args)):
                fault.times -= 1
                return fault
        return None

    def _admit(self, name: str, token: str, args: Arguments) -> Method:
        method = METHODS.get(name)
        if method is None:
            raise Refusal("unknown_method", req_method=name)
        _authenticate(token, method.token)
        if method.scope:
            self._state.require(method.scope)
        if method.rate and self.rate_limits:
            self._spend((name, self._channel_of(args) if method.rate.per_channel else None), method.rate)
        return method

    def _spend(self, bucket: tuple[str, str | None], rate: Rate) -> None:
        now, per_second = self._state.clock.now(), rate.per_minute / 60
        tokens, counted = self._buckets.get(bucket, (rate.burst, now))
        tokens = min(rate.burst, tokens + (now - counted) * per_second)
        if tokens < 1:
            raise _RateLimited(math.ceil((1 - tokens) / per_second))
        self._buckets[bucket] = tokens - 1, now
