"""A route as data, from which both its checks and its entry in the OpenAPI document are made."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from aiohttp import web
from pydantic import BaseModel

from bot.web.access import Caller, caller_of
from bot.web.reading import body_of, idempotency_of, object_in, shaped
from bot.web.shapes import Acknowledgement, Nothing, Shape
from runtime.config.config import Config
from runtime.desk.requests import Accepted, Idempotency, Refusal, target_of


@dataclass(frozen=True, slots=True)
class Call:
    request: web.Request
    config: Config
    """As it stood when the request came."""
    caller: Caller
    query: Any = None
    body: Any = None
    idempotency: Idempotency | None = None


@dataclass(frozen=True, slots=True)
class Route:
    method: Literal["GET", "POST"]
    path: str
    handler: Callable[[Call], Awaitable[Accepted | BaseModel | web.StreamResponse]]
    summary: str
    gives: type[BaseModel] | str = Acknowledgement
    """A shape, or a media type."""
    query: type[Shape] = Nothing
    body: type[Shape] | None = None
    idempotent: bool = False
    """It takes an Idempotency-Key."""
    access: Literal["key", "secret", "open"] = "key"
    """With anything but `key`, the handler checks all that there is to check."""
    refusals: tuple[int, ...] = ()
    """Beyond those that follow from the rest."""

    async def serve(self, request: web.Request, config: Config) -> web.StreamResponse:
        call = await self._read(request, config) if self.access == "key" else Call(request, config, Caller(None))
        try:
            answer = await self.handler(call)
        except Refusal as refusal:
            if refusal.run and not call.caller.reaches(target_of(refusal.run)):
                raise replace(refusal, run=None) from None
            raise
        if isinstance(answer, Accepted):
            headers = {"Location": f"/v1/runs/{answer.id}"}
            body = {"id": answer.id, "status": answer.status}
            return web.json_response(body, status=202 if answer.new else 200, headers=headers)
        return web.json_response(text=answer.model_dump_json()) if isinstance(answer, BaseModel) else answer

    async def _read(self, request: web.Request, config: Config) -> Call:
        call = Call(request, config, caller_of(request, config), shaped(self.query, request.query))
        if self.body is None:
            return call
        given = object_in(await body_of(request))
        idempotency = idempotency_of(request, given, call.caller.scope) if self.idempotent else None
        return replace(call, body=shaped(self.body, given), idempotency=idempotency)
