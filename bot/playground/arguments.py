"""A Web API call's arguments, which mean the same in JSON, in a form and in a query string."""

import base64
import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeVar

from aiohttp import web

from bot.playground.refusal import Json, Refusal

Item = TypeVar("Item")
_STRUCTURED = ("blocks", "attachments", "metadata", "chunks", "view")


class Arguments(dict[str, Any]):
    @classmethod
    async def of(cls, request: web.Request, takes_json: bool) -> "Arguments":
        given: Json = dict(request.query)
        if request.content_type != "application/json":
            given.update(await request.post())
        elif takes_json and (body := await request.read()):
            try:
                decoded = json.loads(body)
            except ValueError:
                raise Refusal("invalid_json") from None
            if not isinstance(decoded, dict):
                raise Refusal("json_not_object")
            given.update(decoded)
        for name in _STRUCTURED:
            # What does not parse stays text, which the method refuses under its own error name.
            if isinstance(given.get(name), str):
                with suppress(ValueError):
                    given[name] = json.loads(given[name])
        return cls({name: value for name, value in given.items() if value is not None})

    def text(self, name: str) -> str:
        value = self.get(name, "")
        if isinstance(value, dict | list):
            raise Refusal("invalid_arguments", f"{name} must be a string")
        return str(value)

    def required(self, name: str) -> str:
        if value := self.text(name):
            return value
        raise Refusal("invalid_arguments", f"missing required field: {name}")

    def flag(self, name: str, default: bool = False) -> bool:
        return self.text(name).lower() in ("1", "true") if name in self else default

    def page(self, items: Sequence[Item]) -> tuple[Sequence[Item], Json]:
        """The part that `cursor` and `limit` ask for, and the fields that lead to the next."""
        limit = self.text("limit") or "0"
        if not limit.isdecimal():
            raise Refusal("invalid_limit")
        try:
            start = int(base64.b64decode(self.text("cursor"), validate=True) or 0)
        except ValueError:
            raise Refusal("invalid_cursor") from None
        end = start + min(int(limit) or 100, 1000)
        cursor = base64.b64encode(b"%d" % end).decode() if end < len(items) else ""
        return items[start:end], {"has_more": bool(cursor), "response_metadata": {"next_cursor": cursor}}
