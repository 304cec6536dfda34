"""Events, notices and questions as stored JSON text."""

from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

from runtime.record import events, notices

T = TypeVar("T")


@cache
def _adapter(cls: type) -> TypeAdapter[Any]:
    return TypeAdapter(cls)


def encode(value: object) -> str:
    """A field at its default is left out, so changing a default changes the format."""
    return _adapter(type(value)).dump_json(value, exclude_defaults=True).decode()


def as_json(value: object) -> Any:
    return _adapter(type(value)).dump_python(value, mode="json")


def decode(cls: type[T], text: str) -> T:
    value: T = _adapter(cls).validate_json(text)
    return value


def decode_event(kind: str, text: str) -> events.Event:
    event: events.Event = decode(getattr(events, kind), text)
    return event


def decode_notice(kind: str, text: str) -> notices.Notice:
    notice: notices.Notice = decode(getattr(notices, kind), text)
    return notice
