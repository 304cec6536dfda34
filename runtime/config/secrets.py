"""Values from the environment, and keeping them out of everything that is stored or shown."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote, quote_plus, unquote

BLANK = "[secret]"

_SHORTEST = 8
"""A shorter value would also blank ordinary words and numbers."""


def is_credential(name: object) -> bool:
    """Whether a variable, setting or header is named like one that holds a key or a token."""
    return bool(re.search(r"(?i)(^|[_-])((api)?key|token|secret|password|authorization)$|bearer_token", str(name)))


class Secrets:
    def __init__(self, env: Mapping[str, str] | None = None, hidden: Iterable[str] = ()) -> None:
        """Hides `hidden`, and each variable that is named like a key or a token: SDKs read those unasked."""
        self._env = dict(env or {})
        values = {*hidden, *(value for name, value in self._env.items() if is_credential(name))}
        self._hide({form for value in values for form in _forms(value.strip())})

    def adopt(self, newer: "Secrets") -> None:
        """Take its variables, and hide its secrets beside these: one that was replaced may still be valid."""
        self._env = newer._env
        self._hide(self._hidden | newer._hidden)

    def _hide(self, forms: set[str]) -> None:
        self._hidden = forms
        # Longest first, so that a secret which holds another is blanked whole.
        self._pattern = re.compile("|".join(map(re.escape, sorted(forms, key=len, reverse=True)))) if forms else None

    def get(self, name: str) -> str | None:
        """None if the variable is missing or empty."""
        return self._env.get(name) or None

    def scrub(self, value: Any) -> Any:
        """A string or JSON value with every secret blanked."""
        if self._pattern is None:
            return value
        if isinstance(value, str):
            return self._pattern.sub(BLANK, value)
        if isinstance(value, dict):
            return {self.scrub(key): self.scrub(inner) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return [self.scrub(inner) for inner in value]
        return value


def url_password(url: str) -> str:
    found = re.match(r"[\w+]+://[^:/@]*:([^/]*)@", url)
    return unquote(found[1]) if found else ""


def _forms(value: str) -> Iterable[str]:
    """The ways in which a server or a library might echo a value."""
    for part in (value, re.sub(r"(?i)^(bearer|basic|token) +", "", value), url_password(value)):
        if len(part) >= _SHORTEST:
            raw = part.encode(errors="surrogateescape")
            yield from (part, quote(raw, safe=""), quote_plus(raw), json.dumps(part)[1:-1])
