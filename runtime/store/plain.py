"""Columns for text from outside, which must never be what makes a commit fail."""

import re

from sqlalchemy import Dialect, Text, TypeDecorator

_REFUSED = re.compile("[\0\ud800-\udfff]")
_LONGEST = 500
"""Characters. An entry of a PostgreSQL index holds 2,704 bytes."""


def storable(text: str) -> str:
    return _REFUSED.sub("\ufffd", text[:_LONGEST])


class Plain(TypeDecorator[str]):
    """What is looked for is changed in the same way, so it is still found."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and storable(value)
