"""Reading a request's body, query and Idempotency-Key, within bounds."""

import asyncio
from collections.abc import Mapping
from typing import Any, TypeVar

from aiohttp import web
from aiohttp.http import HttpProcessingError
from pydantic import ValidationError

from bot.web.errors import HttpError
from bot.web.shapes import Shape
from runtime.config.settings import MIB
from runtime.config.values import suggest
from runtime.desk.requests import Idempotency
from runtime.desk.strict_json import read_object
from runtime.ports import Json

S = TypeVar("S", bound=Shape)

MAX_BODY = MIB
MAX_KEY = 255
BODY_TIMEOUT = 30.0
_MOST_FIELDS = 20


async def body_of(request: web.Request) -> bytes:
    too_large = HttpError(413, "too_large", "The body is over 1 MiB.")
    if (request.content_length or 0) > MAX_BODY:
        raise too_large
    try:
        async with asyncio.timeout(BODY_TIMEOUT):
            return await request.read()
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
    except TimeoutError:
        raise HttpError(408, "too_slow", f"The body took over {BODY_TIMEOUT:g} seconds to arrive.") from None
    except (web.RequestPayloadError, HttpProcessingError, ConnectionError):
        raise HttpError(400, "malformed", "The body is cut short, or is not encoded as its headers say.") from None


def object_in(body: bytes) -> Json:
    try:
        return read_object(body)
    except ValueError as error:
        raise HttpError(400, "malformed", f"The body {error}.") from None


def shaped(shape: type[S], given: Mapping[str, Any]) -> S:
    if (unknown := next((key for key in given if key not in shape.model_fields), None)) is not None:
        hint = suggest(unknown[:64], shape.model_fields)
        raise HttpError(400, "invalid_request", f"Unknown field `{unknown[:64]}`{hint}")
    try:
        return shape.model_validate(dict(given))
    except ValidationError as error:
        causes = [(each["loc"][:1], each["msg"].removeprefix("Value error, ")) for each in error.errors()]
        message = "; ".join(f"{at[0]}: {cause}" if at else cause for at, cause in causes[:_MOST_FIELDS])
        raise HttpError(400, "invalid_request", message) from None


def idempotency_of(
    request: web.Request, asked: Json, scope: str = "", otherwise: str | None = None
) -> Idempotency | None:
    if (key := request.headers.get("Idempotency-Key", otherwise)) is None:
        return None
    if not 0 < len(key := key.strip()) <= MAX_KEY:
        raise HttpError(400, "invalid_request", f"An Idempotency-Key has 1 to {MAX_KEY} characters.")
    return Idempotency(key, [request.path, asked], scope)
