"""Reading JSON from outside, and refusing what could not be stored and read back as it was sent."""

import re
from codecs import BOM_UTF8
from itertools import accumulate
from math import isfinite
from typing import Any

from pydantic_core import from_json

MAX_DEPTH = 64
_WHOLE = range(-(2**63), 2**64)
_TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep"
_ALL_BUT_BRACKETS = re.compile(rb'(?:"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]++)++', re.DOTALL)


def read_object(data: bytes) -> dict[str, Any]:
    """Nothing at all is an empty object. Raises ValueError, with a message that reads on from "The body"."""
    try:
        value = from_json(data.removeprefix(BOM_UTF8).strip() or b"{}", allow_inf_nan=False)
    except ValueError as error:
        raise ValueError(_TOO_DEEP if _opens_too_many(data) else f"is not valid JSON: {error}") from None
    if not isinstance(value, dict):
        raise ValueError("must be a JSON object")
    level: list[Any] = [value]
    for _ in range(MAX_DEPTH):
        inside = [each for outer in level for each in (outer.values() if isinstance(outer, dict) else outer)]
        if not all(map(_fits, inside)):
            raise ValueError("holds a number that does not fit in 64 bits; send it as text")
        if not (level := [each for each in inside if isinstance(each, dict | list)]):
            return value
    raise ValueError(_TOO_DEEP)


def _opens_too_many(data: bytes) -> bool:
    """The parser has a limit of its own, and raises the same error there as for bad syntax."""
    depths = accumulate(1 if bracket in b"[{" else -1 for bracket in _ALL_BUT_BRACKETS.sub(b"", data))
    return any(depth > MAX_DEPTH for depth in depths)


def _fits(value: Any) -> bool:
    return isfinite(value) if isinstance(value, float) else not isinstance(value, int) or value in _WHOLE
