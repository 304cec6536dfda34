"""One YAML 1.2 file as JSON values, with the line of each."""

import math
import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from runtime.config.config import Problem
from runtime.config.values import Where

MOST_BYTES = 512 * 1024
MOST_VALUES = 20_000
DEEPEST = 40

_WORDS = {
    **dict.fromkeys(("null", "Null", "NULL", "~")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
# A leading zero or plus marks an invoice or phone number far more often than an amount.
_INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,99})|0x[0-9a-fA-F]{1,16}|0o[0-7]{1,22}")
_FLOAT = re.compile(r"-?((0|[1-9][0-9]*)?\.[0-9]+([eE][-+]?[0-9]+)?|[1-9][0-9]*[eE][-+]?[0-9]+)")
_CUT_SHORT = re.compile(r"[ \t]+#[^\s#]")
_HINTS = {
    "'@'": 'put quotes around a value that starts with @, as in "@finance"',
    "'`'": "remove the ``` lines around a pasted example, or put quotes around a value that starts with `",
    "'\\t'": "indent with spaces, not tabs",
    "mapping values are not allowed": "check the indentation, and put quotes around text that holds `: `",
}
_QUOTE_TEMPLATE = 'put quotes around a value that starts with {{, as in "{{ input.name }}"'


@dataclass
class Document:
    file: str
    data: dict[str, Any] = field(default_factory=dict)
    lines: dict[Where, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    def locate(self, where: Where) -> Where:
        """The parts of a long-form path that the author wrote, whose file may use shorthand."""
        found: Where = ()
        for key in where:
            if (*found, key) in self.lines:
                found = (*found, key)
        return found

    def error(self, where: Where, message: str) -> None:
        self.problems.append(self.problem(where, message))

    def warn(self, where: Where, message: str) -> None:
        self.warnings.append(self.problem(where, message))

    def problem(self, where: Where, message: str) -> Problem:
        found = self.locate(where)
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in found).removeprefix(".")
        return Problem(self.file, self.lines.get(found, 1), f"{path}: {message}" if path else message)


class _Unreadable(Exception):
    def __init__(self, line: int, message: str) -> None:
        self.line, self.message = line, message


def read(folder: Path, file: str) -> Document:
    """Never raises: a file that cannot be read has a problem and no data."""
    document = Document(file)
    try:
        with (folder / file).open("rb") as stream:
            raw = stream.read(MOST_BYTES + 1)
        document.data = _parse(raw, document)
    except OSError as error:
        document.error((), f"cannot be read: {error.strerror}")
    except _Unreadable as error:
        hint = "; the file has no-break spaces, which YAML does not take as spaces" if b"\xc2\xa0" in raw else ""
        document.problems.append(Problem(file, error.line, error.message + hint))
    return document


def _parse(raw: bytes, document: Document) -> dict[str, Any]:
    if len(raw) > MOST_BYTES:
        raise _Unreadable(1, f"is larger than {MOST_BYTES // 1024} KiB")
    try:
        return _Builder(document, YAML(typ="safe", pure=True).parse(raw)).build()
    except ReaderError as error:
        line = raw.count(b"\n", 0, error.position) + 1
        raise _Unreadable(line, "holds a byte that is not text; save the file as UTF-8") from None
    except MarkedYAMLError as error:
        # The library's own text quotes the line, which may hold a secret.
        hint = next((f"; {hint}" for sign, hint in _HINTS.items() if sign in error.problem), "")
        began = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
        raise _Unreadable(error.problem_mark.line + 1, f"not valid YAML: {error.problem}{began}{hint}") from None
    except (ValueError, OverflowError, AssertionError):
        raise _Unreadable(1, "not valid YAML: an escape or a %YAML line is out of range") from None


class _Builder:
    """Works from the parser's events, so that a file is refused as soon as it passes a bound."""

    def __init__(self, document: Document, stream: Iterator[Any]) -> None:
        self._document, self._stream = document, stream
        self._anchors: dict[str, tuple[Any, Where]] = {}
        self._characters = 0

    def build(self) -> dict[str, Any]:
        data = None
        for event in self._stream:
            if not isinstance(event, events.NodeEvent) or _is_blank(event):
                continue
            if data is not None:
                raise _Unreadable(_line(event), "a second YAML document starts here; keep one in each file")
            if not isinstance(event, events.MappingStartEvent):
                raise _Unreadable(_line(event), "must be a mapping: lines of `key: value`")
            data = self._value(event, (), _line(event))
        return data or {}

    def _note(self, where: Where, line: int) -> None:
        self._document.lines[where] = line
        if len(where) > DEEPEST:
            raise _Unreadable(line, f"is nested more than {DEEPEST} deep")
        if len(self._document.lines) > MOST_VALUES or self._characters > 4 * MOST_BYTES:
            raise _Unreadable(line, f"is too large: at most {MOST_VALUES:,} values, counting each use of an alias")

    def _value(self, event: Any, where: Where, line: int) -> Any:
        self._note(where, line)
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                raise _Unreadable(line, "no such anchor; put quotes around text that starts with *")
            return self._copy(*self._anchors[event.anchor], where)
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise _Unreadable(line, "YAML tags are not read; put quotes around text that starts with !")
        value: Any
        if isinstance(event, events.ScalarEvent):
            value = self._scalar(event, where)
        elif isinstance(event, events.MappingStartEvent):
            value = self._mapping(where)
        else:
            value = [self._value(item, (*where, index), _line(item)) for index, item in enumerate(self._members())]
        if event.anchor:
            self._anchors[event.anchor] = value, where
        return value

    def _members(self) -> Iterator[Any]:
        while not isinstance(event := next(self._stream), events.CollectionEndEvent):
            yield event

    def _mapping(self, where: Where) -> dict[str, Any]:
        own: dict[str, Any] = {}
        for event in self._members():
            if not isinstance(event, events.ScalarEvent):
                raise _Unreadable(_line(event), _QUOTE_TEMPLATE)
            key = _text(event)
            first = self._document.lines.get((*where, key))
            self._note((*where, key), _line(event))
            if key in own:
                self._document.error((*where, key), f"duplicate key; the first is on line {first}")
            own[key] = self._value(next(self._stream), (*where, key), _line(event))
        return self._merged(own, where) if "<<" in own else own

    def _merged(self, own: dict[str, Any], where: Where) -> dict[str, Any]:
        at = (*where, "<<")
        given = own.pop("<<")
        sources = {(*at, index): one for index, one in enumerate(given)} if isinstance(given, list) else {at: given}
        for origin, source in sources.items():
            if not isinstance(source, dict):
                raise _Unreadable(self._document.lines[at], "`<<` takes a mapping, or a list of them")
            own |= {k: self._copy(v, (*origin, k), (*where, k)) for k, v in source.items() if k not in own}
        return own

    def _copy(self, value: Any, origin: Where, where: Where) -> Any:
        def claim(inner: Any, path: Where) -> None:
            self._characters += len(inner) if isinstance(inner, str) else 0
            self._note((*where, *path), self._document.lines[*origin, *path])
            if isinstance(inner, dict | list):
                for key, member in inner.items() if isinstance(inner, dict) else enumerate(inner):
                    claim(member, (*path, key))

        claim(value, ())
        return deepcopy(value)

    def _scalar(self, event: Any, where: Where) -> Any:
        text = _text(event)
        if event.style or event.tag:
            return text
        if not text:
            self._document.error(where, 'has no value; remove it, or put quotes around a value such as "#finance"')
            return None
        if _CUT_SHORT.match(event.end_mark.buffer, event.end_mark.pointer):
            self._document.warn(where, "YAML drops everything from # on; put quotes around the value to keep it")
        if _INTEGER.fullmatch(text):
            return int(text, 0)
        if _FLOAT.fullmatch(text) and math.isfinite(float(text)):
            return float(text)
        return _WORDS.get(text, text)


def _text(event: Any) -> str:
    # JSON writes an emoji as two escapes, which the parser leaves apart.
    return str(event.value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _is_blank(event: Any) -> bool:
    return isinstance(event, events.ScalarEvent) and not event.value
