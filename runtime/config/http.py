"""An HTTP step's request. The author chooses where it goes; data fills only its path, query and body."""

# pydantic copies a default for each instance.
# ruff: noqa: RUF012

import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote

from pydantic import BeforeValidator, Field, field_validator, model_validator

from runtime.config.secrets import Secrets
from runtime.config.values import Misfit, Model, Text, Url, Where, leaves, put, reference, require_tls
from runtime.ports import Effect, Json
from runtime.templates import fill, fill_pieces, fill_text, is_template

Method = Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]

_ORIGIN = re.compile(r"https?://[^/?#{}\s\\]+(?=[/?#]|\Z)", re.IGNORECASE)


class HttpRequest(Model):
    method: Annotated[Method, BeforeValidator(lambda method: str(method).upper())] = "GET"
    url: Url
    headers: dict[str, Text] = {}
    query: dict[str, Any] = {}
    json_: Any = Field(default=None, alias="json")
    body: Text | None = None
    effect: Effect | None = None
    allow_insecure_http: bool = False

    @field_validator("url", mode="before")
    @classmethod
    def _authors_host(cls, url: Any) -> Any:
        if isinstance(url, str) and reference(url) is None and not _ORIGIN.match(url):
            raise ValueError("must start with https://HOST/ written out; templates may fill only the path and query")
        return url

    @model_validator(mode="after")
    def _sendable(self) -> Self:
        require_tls(self.url, self.allow_insecure_http, "url")
        if self.json_ is not None and self.body is not None:
            raise Misfit("give `json` or `body`, not both", "body")
        for name, value in self.headers.items():
            if is_template(value):
                raise Misfit("a header takes no template", "headers", name)
            if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) or not value.isprintable():
                raise Misfit("a header is a name without spaces and one line of text", "headers", name)
        return self

    @property
    def strength(self) -> Effect:
        return self.effect or ("read" if self.method == "GET" else "write")

    def parts(self) -> Json:
        """What the author wrote of the request, by the keys of the file."""
        optional = {"headers": self.headers or None, "query": self.query or None, "json": self.json_, "body": self.body}
        return {"method": self.method, "url": self.url} | {k: v for k, v in optional.items() if v is not None}

    def references(self) -> Iterator[tuple[Where, str]]:
        """Where each `$NAME` stands, and its name."""
        return ((where, name) for where, value in leaves(self.parts()) if (name := reference(value)))

    def fill(self, context: Mapping[str, Any]) -> Json:
        """The request, fit to store. `secrets` lists the author's `$NAME`s, so that data never passes for one."""
        fillers = {"url": _fill_url, "body": fill_text}
        filled = {key: fillers.get(key, fill)(part, context) for key, part in self.parts().items()}
        return filled | {"secrets": [list(where) for where, _ in self.references()]}


def reveal(filled: Json, secrets: Secrets) -> Json:
    """A copy of what `HttpRequest.fill` gave, with its `$NAME`s read. Raises LookupError for one that is not set."""
    request = deepcopy(filled)
    paths = [tuple(path) for path in request.pop("secrets", ())]
    for where, written in list(leaves(request)):
        if where in paths:
            if (value := secrets.get(written.removeprefix("$"))) is None:
                raise LookupError(f"{written} is not set")
            put(request, where, value)
    return request


def _fill_url(template: str, context: Mapping[str, Any]) -> str:
    origin = _ORIGIN.match(template)
    if origin is None:
        return template
    pieces = fill_pieces(template[origin.end() :], context)
    return origin[0] + "".join(
        _encode(text) if is_data else quote(text, safe="%/?#[]@!$&'()*+,;=:") for text, is_data in pieces
    )


def _encode(data: str) -> str:
    # Dots alone would be a step up the path.
    return quote(data, safe="") if data.strip(".") else data.replace(".", "%2E")
