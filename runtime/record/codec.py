"""Events, notices and questions as stored JSON text."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter
from pydantic_core import PydanticSerializationError

from runtime.record import events, notices

T = TypeVar("T")


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def encode(value: object) -> str:
    """A field at its default is left out, so changing a default changes the format."""
    adapter = _adapter(type(value))
    try:
        return adapter.serializer.to_json(value, exclude_defaults=True).decode()
    except PydanticSerializationError:
        # JSON from outside can hold half a surrogate pair, which is not text.
        plain = adapter.dump_python(value, exclude_defaults=True)
        return json.dumps(plain, ensure_ascii=False).encode(errors="replace").decode()


def as_stored(value: T) -> T:
    """The value as it will read back. Raises ValueError for one that would not, such as one nested too deeply."""
    return decode(type(value), encode(value))


def as_json(value: object) -> Any:
    return _adapter(type(value)).dump_python(value, mode="json")


def decode(cls: type[T], text: str) -> T:
    value: T = _adapter(cls).validator.validate_json(text)
    return value


def decode_event(kind: str, text: str) -> events.Event:
    event: events.Event = decode(getattr(events, kind), text)
    return event


def decode_notice(kind: str, text: str) -> notices.Notice:
    notice: notices.Notice = decode(getattr(notices, kind), text)
    return notice
