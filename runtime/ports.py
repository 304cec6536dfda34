"""What the engine asks of the outside world: models, tools and a directory of people."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

Json = dict[str, Any]
Effect = Literal["read", "idempotent", "write"]
FaultKind = Literal["rate_limit", "server_error", "timeout", "network", "rejected", "invalid", "too_long"]


@dataclass(eq=False)
class Fault(Exception):
    """An outside call gave no result. The message is fit to show to people, and holds no secret.

    `rejected` is a refusal, `invalid` an unreadable or oversized reply, `too_long` a full context window.
    """

    kind: FaultKind
    message: str
    in_doubt: bool = False
    """The request was sent and was neither answered nor refused, so it may have taken effect."""
    status: int | None = None
    retry_after: str | None = None
    limit: str | None = None
    """The setting that ended the call, such as `model_timeout`."""
    allowed: float | None = None
    attempts: int = 1

    def __str__(self) -> str:
        return self.message


class NoSuchTool(Fault):
    """The server listed its tools, and this is not among them."""


@dataclass(frozen=True, slots=True)
class Bounds:
    """What one piece of work adds to the profile's and the deployment's own bounds."""

    timeout: float | None = None
    """A step's `timeout`, for each attempt."""
    tries: int = 1
    """A step's `retry.attempts`."""
    retry_on: Sequence[str] = ()
    attempts_left: int | None = None
    """The most requests that may be sent, whoever retries."""


@dataclass(frozen=True, slots=True)
class Usage:
    input_tokens: int = 0
    """Those neither read from the cache nor written to it."""
    output_tokens: int = 0
    cache_write_tokens: int = 0
    cache_read_tokens: int = 0
    dollars: float | None = 0.0
    """None when the price is unknown."""

    @property
    def tokens(self) -> int:
        """What counts against a limit. Cache reads recur every round, and cost a tenth."""
        return self.input_tokens + self.cache_write_tokens + self.output_tokens + self.cache_read_tokens // 10

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cache_write_tokens + other.cache_write_tokens,
            self.cache_read_tokens + other.cache_read_tokens,
            None if self.dollars is None or other.dollars is None else self.dollars + other.dollars,
        )


@dataclass(frozen=True, slots=True)
class Request:
    """Messages and tools have the shape of Anthropic's Messages API, whatever the provider."""

    profile: str
    system: str
    messages: Sequence[Json]
    tools: Sequence[Json] = ()
    """Each is `{name, description, input_schema}`. Structured output is the tool named `finish_phase`."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Overrides the profile's."""
    bounds: Bounds = Bounds()
    on_text: Callable[[str], None] | None = None
    """Told each piece of the answer's text as it arrives."""


@dataclass(frozen=True, slots=True)
class Reply:
    content: list[Json]
    """The blocks as received, fit to replay: none is blank, unsigned or cut short, but for text."""
    stop_reason: str
    usage: Usage
    max_tokens: int
    detail: str = ""
    """Why the model refused."""
    attempts: int = 1


class Models(Protocol):
    def identity(self, profile: str) -> str:
        """A digest that changes when the profile's provider or model does."""

    async def ask(self, request: Request) -> Reply:
        """Raises Fault."""


@dataclass(frozen=True, slots=True)
class Tool:
    description: str
    schema: Json
    """As the server gave it."""
    effect: Effect


@dataclass(frozen=True, slots=True)
class Result:
    value: Any
    """The structured content, else `{"text": ...}`."""
    text: str
    """The same, as a model should read it."""
    attempts: int = 1


@dataclass(frozen=True, slots=True)
class Sending:
    """How one call is sent."""

    key: str
    """The same whenever this call is repeated, for servers that can drop a duplicate."""
    effect: Effect
    bounds: Bounds = Bounds()
    before: Callable[[], Awaitable[None]] | None = None
    """Awaited once, after admission and connecting and just before the first request. It commits a write's intent."""


class Tools(Protocol):
    def known(self, name: str) -> Tool | None:
        """What `describe` gives, if that needs no waiting."""

    async def describe(self, name: str) -> Tool:
        """`name` is `SERVER.TOOL`. Raises NoSuchTool, or another Fault."""

    async def call(self, name: str, arguments: Json, sending: Sending) -> Result:
        """Raises Fault. An error result is `rejected`."""

    async def http(self, request: Json, sending: Sending) -> Result:
        """`request` is what `HttpRequest.fill` gave, with its `$NAME` values still unread. Raises Fault."""


@dataclass(frozen=True, slots=True)
class Person:
    id: str
    name: str
    email: str | None = None
    timezone: str | None = None
    guest: bool = False
    external: bool = False
    active: bool = True
    """False for bots and for deactivated accounts."""


class Unconfirmed(Exception):
    """The directory could not say who someone is, or who is in a group."""


class Directory(Protocol):
    async def person(self, who: str, *, fresh: bool = False) -> Person | None:
        """By id or email. None if there is no such person. Raises Unconfirmed."""

    async def members(self, group: str, *, fresh: bool = False) -> frozenset[str]:
        """By `S…` or `@handle`. Empty if there is no such group. Raises Unconfirmed."""
