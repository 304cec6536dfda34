"""Reading `$NAME` values from the environment, and noting which values must stay hidden."""

import re
from collections.abc import Mapping
from secrets import token_hex

from runtime.config.config import Unset
from runtime.config.document import Document
from runtime.config.http import HttpRequest
from runtime.config.secrets import Secrets, is_credential, url_password
from runtime.config.values import Where, leaves, put, reference

_INSIDE_TEXT = re.compile(r"\$\{[A-Za-z_]\w*\}|(?<![\w$])\$[A-Z][A-Z0-9_]{2,}\b")
_WHOLE_ONLY = "a variable is read only as a whole value, $NAME; put all of the text in the variable"


class Variables:
    def __init__(self, env: Mapping[str, str], *, offline: bool) -> None:
        self._env, self._offline = env, offline
        self._read: dict[str, str] = {}
        self._written: set[str] = set()
        self.unset: list[Unset] = []

    def substitute(self, document: Document, under: Where = ()) -> set[Where]:
        """Replaces each `$NAME` at or below `under`. Gives the places whose variable is not set."""
        unset = set()
        for where, written in list(leaves(document.data)):
            if where[: len(under)] != under or not isinstance(written, str):
                continue
            credential = is_credential(where[-1]) or ("api_keys" in where and "allow" not in where)
            if (name := reference(written)) is None:
                self._written.add(written if credential else url_password(written))
                # A server's arguments may be a shell script with variables of its own.
                if _INSIDE_TEXT.search(written) and "args" not in where:
                    document.error(where, _WHOLE_ONLY)
            elif (value := self._value(name, document, where)) is not None:
                put(document.data, where, value)
            else:
                unset.add(where)
                if credential:
                    # Left as written, the variable's name would be a key that works.
                    put(document.data, where, token_hex())
        return unset

    def note(self, request: HttpRequest, document: Document, where: Where) -> None:
        """An HTTP step keeps its `$NAME`s unread, because a run stores its definition."""
        for inside, name in request.references():
            value = self._value(name, document, (*where, *inside))
            if value is not None and inside == ("url",):
                schemes = ("https://", "http://") if request.allow_insecure_http else ("https://",)
                if not value.lower().startswith(schemes):
                    advice = "http:// needs `allow_insecure_http: true`"
                    document.error((*where, "url"), f"${name} must be a URL that starts with https://; {advice}")
        for inside, written in leaves({"url": request.url, "query": request.query, "headers": request.headers}):
            if not isinstance(written, str) or reference(written):
                continue
            if _INSIDE_TEXT.search(written):
                document.error((*where, *inside), _WHOLE_ONLY)
            elif inside[0] == "headers" and is_credential(inside[-1]):
                document.warn((*where, *inside), "is stored with each run; write $NAME to keep it out")

    def secrets(self) -> Secrets:
        return Secrets(self._env, [*self._read.values(), *self._written])

    def unread(self, message: str) -> str:
        """Puts a variable's name back where a message quotes its value, however short that is."""
        for name, value in self._read.items():
            message = message.replace(f"`{value}`", f"`${name}`")
        return message

    def _value(self, name: str, document: Document, where: Where) -> str | None:
        if value := self._env.get(name):
            self._read[name] = value
            return value
        cause = f"${name} is not set; set it in the environment or in .env"
        self.unset.append(Unset(name, where, document.problem(where, cause)))
        if not self._offline:
            document.error(where, cause)
        return None
