"""Serves the web page: its files, a socket that keeps it current, and what a person does on it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol, TypeVar
from urllib.parse import urlencode

from aiohttp import WSCloseCode, web
from pydantic import Base64Bytes, BaseModel, Field, ValidationError

from bot.playground import reading
from bot.playground.actions import NO_ANSWER, Actions
from bot.playground.messages import Message
from bot.playground.refusal import Json
from bot.playground.scene import Place, Suggestion, scene
from bot.playground.state import State
from bot.playground.views import View

Body = TypeVar("Body", bound=BaseModel)

STATIC = Path(__file__).with_name("static")
REQUEST_LIMIT = 32 * 1024 * 1024
LONGEST_SKIP = 366 * 86_400
_FRAME = 0.04
_TICK = 1
# The platform's own table of types can be wrong, and a browser refuses a module that is served as plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Host(Protocol):
    """What the program that runs the playground adds to the page."""

    banner: str
    suggestions: list[Suggestion]
    next_timer: Callable[[], Awaitable[tuple[float, str] | None]] | None


class Act(BaseModel):
    user: str


class InChannel(Act):
    channel: str


class Say(InChannel):
    text: str
    thread: str | None = None
    files: list[tuple[str, str, Base64Bytes]] = Field(default=[], max_length=10)


class Stop(InChannel):
    thread: str


class Click(InChannel):
    on: str
    """A message's `ts`, or a view's id."""
    block_id: str
    action_id: str


class Choice(BaseModel):
    value: str


class Submit(Act):
    view: str
    values: dict[str, str | Choice | list[Choice] | None]


class Skip(BaseModel):
    seconds: float | None = Field(default=None, gt=0, le=LONGEST_SKIP)
    """None goes to the next timer."""


def _route(name: str, shape: type[Body], act: Callable[[Body], Awaitable[Any]]) -> web.RouteDef:
    async def handle(request: web.Request) -> web.Response:
        try:
            body = shape.model_validate_json(await request.clone(client_max_size=REQUEST_LIMIT).read())
            return web.json_response({"result": await act(body)})
        except web.HTTPRequestEntityTooLarge:
            error = f"That is too large. The page sends at most {REQUEST_LIMIT >> 20} MiB at once."
        except ValidationError as invalid:
            error = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in invalid.errors())
        except (LookupError, PermissionError, ConnectionError) as refused:
            error = str(refused)
        return web.json_response({"error": error}, status=400)

    return web.post(f"/page/{name}", handle)


class Page:
    def __init__(self, state: State, actions: Actions, host: Host) -> None:
        self._state = state
        self._actions = actions
        self._host = host
        self._places: dict[web.WebSocketResponse, Place] = {}
        self._files = {path.name: path for path in STATIC.iterdir() if path.suffix in _TYPES}

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/", self._file),
            web.get("/static/{name}", self._file),
            web.get(r"/archives/{channel}/p{seconds:\d+}{micros:\d{6}}", self._permalink),
            web.get("/page/live", self._live),
            _route("say", Say, self._say),
            _route("click", Click, self._click),
            _route("submit", Submit, self._submit),
            _route("skip", Skip, self._skip),
            _route("dismiss", Act, lambda act: self._actions.dismiss(act.user)),
            _route("home", Act, lambda act: self._actions.open_home(act.user)),
            _route("stop", Stop, lambda stop: self._actions.press_stop(stop.user, stop.channel, stop.thread)),
        ]

    async def close(self) -> None:
        await asyncio.gather(*(socket.close(code=WSCloseCode.GOING_AWAY) for socket in self._places))

    async def _file(self, request: web.Request) -> web.FileResponse:
        path = self._files.get(request.match_info.get("name", "index.html"))
        if path is None:
            raise web.HTTPNotFound
        return web.FileResponse(path, headers={**_HEADERS, "Content-Type": f"{_TYPES[path.suffix]}; charset=utf-8"})

    async def _permalink(self, request: web.Request) -> web.Response:
        path = request.match_info
        place = {"channel": path["channel"], "thread": f"{path['seconds']}.{path['micros']}"}
        raise web.HTTPFound(f"/#{urlencode(place)}")

    async def _live(self, request: web.Request) -> web.WebSocketResponse:
        """The page sends its place whenever it moves, and gets a scene whenever what it shows has changed."""
        socket = web.WebSocketResponse(timeout=1, compress=False)
        await socket.prepare(request)
        self._places[socket] = Place()
        pushing = asyncio.create_task(self._push(socket))
        try:
            async for frame in socket:
                with suppress(ValidationError):
                    self._places[socket] = Place.model_validate_json(frame.data)
                    self._state.changes.notify()
        finally:
            # It is left to end by itself, because the host may be in the middle of a query for the next timer.
            del self._places[socket]
            self._state.changes.notify()
            await pushing
        return socket

    async def _push(self, socket: web.WebSocketResponse) -> None:
        sent = None
        try:
            while place := self._places.get(socket):
                changed = self._state.changes.next
                shown: Json = {"timer": await self._next_timer(), "banner": self._host.banner}
                shown |= scene(self._state, place, self._host.suggestions)
                if shown != sent:
                    await socket.send_json(sent := shown)
                await asyncio.sleep(_FRAME)
                # The time, the banner and the host's timers change without notice.
                with suppress(TimeoutError):
                    await asyncio.wait_for(changed.wait(), _TICK)
        except ConnectionError:
            pass
        finally:
            await socket.close()

    async def _next_timer(self) -> tuple[float, str] | None:
        return await self._host.next_timer() if self._host.next_timer else None

    async def _say(self, say: Say) -> str:
        if not say.text.strip() and not say.files:
            raise LookupError("There is nothing to send.")
        return (await self._actions.say(say.user, say.channel, say.text, say.thread, files=say.files)).ts

    async def _click(self, click: Click) -> None:
        state, user = self._state, self._actions.person(click.user).id
        views = {view.id: view for view in (state.home(user), state.modal(user)) if view}
        on: Message | View | None = views.get(click.on) or state.history.find(click.channel, click.on, user)
        for block_id, button in reading.buttons(on.blocks if on else []):
            if on and (block_id, button["action_id"]) == (click.block_id, click.action_id):
                if not await self._actions.click(user, on, block_id, button):
                    raise ConnectionError(NO_ANSWER)
                return
        raise LookupError("That button is no longer there.")

    async def _submit(self, submit: Submit) -> Json:
        if self._actions.open_modal(submit.user).id != submit.view:
            raise LookupError("That form is no longer open.")
        return await self._actions.submit(submit.user, submit.model_dump()["values"])

    async def _skip(self, skip: Skip) -> None:
        clock, seconds = self._state.clock, skip.seconds
        if seconds is None:
            timer = await self._next_timer()
            if timer is None:
                raise LookupError("No timer is waiting.")
            seconds = max(0, timer[0] - clock.now())
        clock.skip(seconds)
        self._state.changes.notify()
