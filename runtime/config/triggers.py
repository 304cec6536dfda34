"""triggers/NAME.yaml: what starts an agent when no person does."""

# pydantic copies a default for each instance.
# ruff: noqa: RUF012

from datetime import UTC, datetime
from functools import cache
from typing import Any, Literal, Self
from zoneinfo import available_timezones

from cronsim import CronSim, CronSimError
from pydantic import field_validator, model_validator

from runtime.config.values import (
    ChannelTemplate,
    Duration,
    Key,
    Misfit,
    Model,
    Name,
    Requester,
    Text,
    Url,
    Words,
    require_tls,
    suggest,
)

_timezones = cache(available_timezones)


class Webhook(Model):
    secret: Key
    key: Words | None = None
    key_for: Duration | None = None


class Trigger(Model):
    agent: Name
    schedule: str | None = None
    timezone: str = "UTC"
    missed: Literal["latest", "skip"] = "latest"
    webhook: Webhook | None = None
    channel: ChannelTemplate | None = None
    message: Text | None = None
    input: dict[str, Any] = {}
    requester: Requester | None = None
    key: Words | None = None
    callback: Url | None = None
    allow_insecure_http: bool = False

    @property
    def key_template(self) -> str | None:
        return self.key or (self.webhook.key if self.webhook else None)

    @field_validator("schedule")
    @classmethod
    def _cron(cls, schedule: str | None) -> str | None:
        if schedule is None:
            return None
        if len(schedule.split()) != 5:
            raise ValueError('must be five cron fields (minute, hour, day, month, weekday), such as "0 9 * * mon"')
        try:
            next(CronSim(schedule, datetime(2000, 1, 1, tzinfo=UTC)))
        except CronSimError as error:
            raise ValueError(f"`{schedule}` is not a cron schedule: {str(error).lower()}") from None
        except StopIteration:
            raise ValueError(f"`{schedule}` never falls") from None
        return schedule

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, zone: str) -> str:
        if zone not in _timezones():
            hint = suggest(zone, _timezones(), otherwise="; write one such as Europe/London")
            raise ValueError(f"no time zone `{zone}`{hint}")
        return zone

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.key and self.webhook and self.webhook.key:
            raise Misfit("is also given under `webhook`; keep one", "key")
        require_tls(self.callback, self.allow_insecure_http, "callback")
        return self
