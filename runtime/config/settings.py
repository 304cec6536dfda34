"""settings.yaml: the database, Slack, the HTTP server, model profiles and MCP servers."""

# pydantic copies a default for each instance.
# ruff: noqa: RUF012

import re
from difflib import get_close_matches
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from runtime.config.limits import Execution
from runtime.config.values import (
    NAME,
    Channel,
    Count,
    Dollars,
    Duration,
    Key,
    Listed,
    Member,
    Misfit,
    Model,
    Name,
    Seconds,
    Secret,
    SmallCount,
    Text,
    Timeout,
    Url,
    Whole,
    Words,
    matching,
    require_tls,
    short_for,
    suggest,
)
from runtime.ports import Effect

MIB = 1024 * 1024
QueueLimit = Annotated[Whole, Field(ge=0, le=10_000)]


class SlackSettings(Model):
    bot_token: Key | None = None
    app_token: Key | None = None
    signing_secret: Key | None = None
    default_agent: Name | None = None
    admins: Annotated[list[Member], Listed] = []
    ops_channel: Channel | None = None
    allow_guests: bool = False
    allow_external: bool = False
    agents_feature: bool = False


Callee = Annotated[str, matching(rf"(agent|function)\.{NAME}", "agent.NAME or function.NAME")]


class ApiKey(Model):
    key: Key
    allow: Annotated[list[Callee], Listed] | None = None
    """None reaches everything."""


class HttpSettings(Model):
    listen: Text = "127.0.0.1:8080"
    api_keys: Annotated[list[Annotated[ApiKey, BeforeValidator(short_for("key"))]], Listed] = []
    public_url: Url | None = None
    allow_insecure_http: bool = False

    @model_validator(mode="after")
    def _fit_for_links(self) -> Self:
        if self.public_url and re.search(r"[?#@\s]", self.public_url):
            raise Misfit("must be an address such as https://bot.example.com, with no query or password", "public_url")
        require_tls(self.public_url, self.allow_insecure_http, "public_url")
        return self

    @field_validator("listen")
    @classmethod
    def _host_and_port(cls, listen: str) -> str:
        found = re.fullmatch(r"(?:[\w.-]+|\[[\da-fA-F:.]+\]):(\d{1,5})", listen)
        if not found or int(found[1]) > 65_535:
            raise ValueError("must be HOST:PORT, such as 127.0.0.1:8080")
        return listen

    @property
    def host(self) -> str:
        return self.listen.rpartition(":")[0].strip("[]")

    @property
    def port(self) -> int:
        return int(self.listen.rpartition(":")[2])


class ProfileRetry(Model):
    max_attempts: Annotated[Whole, Field(ge=1, le=8)] = 1
    initial_delay_seconds: Annotated[Seconds, Field(le=60)] = 0.25
    max_delay_seconds: Annotated[Seconds, Field(le=300)] = 5.0

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.max_delay_seconds < self.initial_delay_seconds:
            raise Misfit("must be at least initial_delay_seconds", "max_delay_seconds")
        return self


class Price(Model):
    """US dollars for a million tokens."""

    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None
    cache_write: Dollars | None = None


class ModelOptions(Model):
    """Other keys go to the provider as they are."""

    model_config = ConfigDict(extra="allow")

    max_tokens: Count = 4096
    max_completion_tokens: Count | None = Field(default=None, exclude_if=lambda value: value is None)

    @model_validator(mode="after")
    def _passable(self) -> Self:
        for key in self.model_extra or ():
            if key in ("model", "messages", "system", "tools", "stream"):
                raise Misfit("is set by Handrail, and cannot be an option", key)
            if get_close_matches(key.lower(), ["max_tokens"], cutoff=0.85):
                raise Misfit("unknown key; did you mean `max_tokens`?", key)
        return self


class ModelProfile(Model):
    provider: Literal["anthropic", "openai_compatible", "bedrock", "vertex"] = "anthropic"
    model: Words
    api_key: Key | None = None
    base_url: Url | None = None
    allow_insecure_http: bool = False
    output_mode: Literal["native", "tool"] = "tool"
    supports_tools: bool = True
    region: Words | None = None
    project: Words | None = None
    fallback: Name | None = None
    price: Price | None = None
    context_window: Count = 200_000
    concurrency: SmallCount = 4
    queue_limit: QueueLimit = 16
    request_timeout: Timeout = 60.0
    retry: ProfileRetry = ProfileRetry()
    options: ModelOptions = ModelOptions()

    @model_validator(mode="after")
    def _reachable(self) -> Self:
        if self.provider == "openai_compatible" and self.base_url is None:
            raise ValueError("an openai_compatible profile needs `base_url`")
        require_tls(self.base_url, self.allow_insecure_http, "base_url")
        return self


class McpProfile(Model):
    command: Words | None = None
    args: list[Text] = []
    env: dict[str, Secret] = {}
    url: Url | None = None
    headers: dict[str, Secret] = {}
    allow_insecure_http: bool = False
    effects: dict[str, Effect] = {}
    concurrency: SmallCount = 4
    queue_limit: QueueLimit = 16
    request_timeout: Timeout = 30.0
    retry: ProfileRetry = ProfileRetry()
    output_limit_bytes: Annotated[Count, Field(le=64 * MIB)] = MIB

    @model_validator(mode="after")
    def _one_transport(self) -> Self:
        if (self.command is None) == (self.url is None):
            raise ValueError("needs either `command` or `url`")
        for key, transport in (("args", "command"), ("env", "command"), ("headers", "url")):
            if getattr(self, key) and getattr(self, transport) is None:
                raise Misfit(f"goes only with `{transport}`", key)
        require_tls(self.url, self.allow_insecure_http, "url")
        return self


def _server_name(name: str) -> str:
    if name in ("agent", "function") or "__" in name:
        raise ValueError("a server cannot be named agent or function, or have __ in its name")
    return name


class Settings(Model):
    database: str = Field(default="sqlite:///handrail.db", repr=False)
    retention: Duration | None = None
    slack: SlackSettings = SlackSettings()
    http: HttpSettings = HttpSettings()
    models: dict[Name, ModelProfile] = {"default": ModelProfile(model="claude-sonnet-5-6")}
    mcp: dict[Annotated[Name, AfterValidator(_server_name)], McpProfile] = {}
    execution: Execution = Execution()

    @field_validator("database")
    @classmethod
    def _supported(cls, url: str) -> str:
        if not re.match(r"sqlite(\+aiosqlite)?:///.|postgres(ql)?(\+asyncpg)?://", url):
            raise ValueError("must be sqlite:///FILE or postgresql://USER@HOST/NAME")
        return url

    @model_validator(mode="after")
    def _fallbacks_end(self) -> Self:
        for name, profile in self.models.items():
            chain = [name]
            while (fallback := profile.fallback) is not None:
                where = ("models", chain[-1], "fallback")
                if fallback not in self.models:
                    raise Misfit(f"no model profile `{fallback}`{suggest(fallback, self.models)}", *where)
                if fallback in chain:
                    raise Misfit(f"profiles fall back in a circle: {' -> '.join([*chain, fallback])}", *where)
                chain.append(fallback)
                profile = self.models[fallback]
        return self
