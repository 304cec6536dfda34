"""The base model and the small value types that every config file shares."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

import pytimeparse2  # type: ignore[import-untyped]
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, SecretStr

from runtime.templates import is_template

MINUTE, HOUR, DAY = 60.0, 3600.0, 86400.0

Where = tuple[str | int, ...]
"""The keys and list positions that lead to a value."""

NAME = r"[A-Za-z0-9][A-Za-z0-9_-]{0,53}"
"""With `function__` before it, a name still fits the 64 characters of a tool's name."""


class Model(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, hide_input_in_errors=True, defer_build=True
    )

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        copy = super().model_copy(update=update, deep=deep)
        # A cached property describes the original.
        for cached in copy.__dict__.keys() - type(self).model_fields.keys():
            del copy.__dict__[cached]
        return copy


class Misfit(ValueError):
    """Values that do not go together. `where` leads from the model to the one to blame."""

    def __init__(self, message: str, *where: str | int) -> None:
        super().__init__(message)
        self.where: Where = where


def suggest(word: str, known: Iterable[str], *, otherwise: str | None = None) -> str:
    """The end of a message about a name that does not exist."""
    names = {name.lower(): name for name in sorted(known)}
    if close := get_close_matches(word.lower(), names, n=1):
        return f"; did you mean `{names[close[0]]}`?"
    return otherwise or (f"; choose from {', '.join(names.values())}" if names else "")


def reference(value: object) -> str | None:
    """The variable that a whole value `$NAME` stands for."""
    found = isinstance(value, str) and re.fullmatch(r"\$([A-Za-z_]\w*)", value, re.ASCII)
    return found[1] if found else None


def leaves(value: Any, where: Where = ()) -> Iterator[tuple[Where, Any]]:
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*where, key))
    else:
        yield where, value


def reachable(starts: Iterable[str], edges: Mapping[str, Iterable[str]]) -> set[str]:
    found: set[str] = set()
    waiting = list(starts)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += edges.get(name, ())
    return found


def put(tree: Any, where: Where, value: Any) -> None:
    for key in where[:-1]:
        tree = tree[key]
    tree[where[-1]] = value


def spell(seconds: float) -> str:
    for unit, size in (("d", DAY), ("h", HOUR), ("m", MINUTE)):
        if seconds and seconds % size == 0:
            return f"{seconds / size:g}{unit}"
    return f"{seconds:.10g}s"


def short_for(key: str) -> Callable[[Any], Any]:
    """Reads anything but a mapping as the value of `key`."""
    return lambda value: value if isinstance(value, dict | BaseModel) else {key: value}


def matching(pattern: str, expected: str, *, templates: bool = False) -> AfterValidator:
    def check(value: str) -> str:
        if re.fullmatch(pattern, value) or (templates and is_template(value)):
            return value
        raise ValueError(f"`{value}` is not {expected}")

    return AfterValidator(check)


def require_tls(url: str | None, allowed: bool, key: str) -> None:
    if url and url.lower().startswith("http://") and not allowed:
        raise Misfit("http:// is not encrypted; use https://, or add `allow_insecure_http: true`", key)


def _seconds(value: Any) -> Any:
    if not isinstance(value, str):
        return _number(value)
    # 1:30 is an hour and a half to some people, and a minute and a half to others.
    seconds = None if ":" in value else pytimeparse2.parse(value)
    if seconds is None:
        raise ValueError(f"`{value}` is not a duration; write seconds, or text such as 90s, 5m, 1h30m or 2 days")
    return seconds


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number, not true or false")
    return value


def _text(value: Any) -> Any:
    return str(value).lower() if isinstance(value, int) else value


def _filled(value: str) -> str:
    if not value.strip():
        raise ValueError("must not be empty")
    return value


def _url(value: str) -> str:
    try:
        parts = urlsplit(value)
        fit = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and " " not in parts.netloc
    except ValueError:
        # Its message quotes the URL, which may hold a password.
        fit = False
    if not fit and reference(value) is None:
        raise ValueError("must be a URL such as https://HOST/PATH or https://HOST:PORT/PATH")
    return value


Listed = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)

Whole = Annotated[int, BeforeValidator(_number)]
Count = Annotated[Whole, Field(ge=1)]
SmallCount = Annotated[Whole, Field(ge=1, le=1024)]
Dollars = Annotated[float, BeforeValidator(_number), Field(ge=0)]
Seconds = Annotated[float, BeforeValidator(_seconds), Field(ge=0, le=3650 * DAY)]
Duration = Annotated[Seconds, Field(gt=0)]
Timeout = Annotated[Duration, Field(le=HOUR)]

Text = Annotated[str, BeforeValidator(_text)]
Words = Annotated[Text, AfterValidator(_filled)]
Secret = Annotated[SecretStr, BeforeValidator(_text)]
Key = Annotated[Secret, Field(min_length=1)]
Url = Annotated[str, AfterValidator(_url)]
Name = Annotated[Text, matching(NAME, "a name: use up to 54 letters, digits, _ and -")]
Target = Annotated[str, matching(rf"{NAME}\.[\w./-]+", "SERVER.TOOL, function.NAME or agent.NAME")]

PERSON = r"[UW][A-Z0-9_]+|[^@\s,<>]+@[^@\s,<>]+\.[^@\s,<>]+"
PEOPLE = rf"{PERSON}|S[A-Z0-9_]+|@[^@\s,<>]+"
_A_PERSON = "a user id (U…), an email, a group (S… or @handle)"
CHANNEL, _A_CHANNEL = r"#[^\s#,<>]+|[CGD][A-Z0-9_]+", 'a channel: write "#name" or its id (C…)'

Requester = Annotated[str, matching(PERSON, "a user id (U…) or an email", templates=True)]
Member = Annotated[str, matching(PEOPLE, _A_PERSON)]
User = Annotated[str, matching(rf"{PEOPLE}|anyone", f"{_A_PERSON} or anyone")]
Named = Annotated[str, matching(rf"{PEOPLE}|requester", f"{_A_PERSON} or requester", templates=True)]
Answerer = Annotated[str, matching(rf"{PEOPLE}|requester|anyone", f"{_A_PERSON}, requester or anyone", templates=True)]
People = Annotated[list[Named], Listed]
Who = Annotated[list[Answerer], Field(min_length=1), Listed]
Channel = Annotated[str, matching(CHANNEL, _A_CHANNEL)]
ChannelTemplate = Annotated[str, matching(CHANNEL, _A_CHANNEL, templates=True)]
AskIn = Annotated[str, matching(rf"{CHANNEL}|dm", f"{_A_CHANNEL}, or dm", templates=True)]


def is_group(entry: str) -> bool:
    return entry.startswith("@") or (entry.startswith("S") and "@" not in entry)
