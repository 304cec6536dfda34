"""What a running process cannot change, and telling the operators how a reload went."""

from contextlib import suppress
from functools import reduce
from typing import Any, TypeVar

import structlog
from pydantic import BaseModel

from runtime.config.config import Config, ConfigError
from runtime.engine.deployment import Deployment
from runtime.record.notices import note
from runtime.store.database import StoreError
from runtime.store.transition import Post, Transition

M = TypeVar("M", bound=BaseModel)
log = structlog.get_logger()

AT_START_ONLY = (
    "database",
    "http.listen",
    "slack.bot_token",
    "slack.app_token",
    "slack.agents_feature",
    "execution.recovery.lease",
)
_MOST_PROBLEMS = 10


def keep_fixed(old: Config, new: Config) -> list[str]:
    """Gives `new` the old value of each setting that is read only at the start, and names those that differed."""
    changed = []
    for name in AT_START_ONLY:
        path = name.split(".")
        before, after = (reduce(getattr, path, config.settings) for config in (old, new))
        if before != after:
            changed.append(name)
            new.settings = _with(new.settings, path, before)
    return changed + [name for name in ("SLACK_API_URL",) if old.secrets.get(name) != new.secrets.get(name)]


def _with(model: M, path: list[str], value: Any) -> M:
    name, *rest = path
    return model.model_copy(update={name: _with(getattr(model, name), rest, value) if rest else value})


async def tell_refused(deployment: Deployment, error: ConfigError) -> None:
    problems = [deployment.config.secrets.scrub(str(problem)) for problem in error.problems]
    log.error("config not reloaded; the old one stays in force", problems=problems)
    more = [f"And {len(problems) - _MOST_PROBLEMS:,} more, in the log."] if problems[_MOST_PROBLEMS:] else []
    lines = ["The config was not reloaded, so the old one stays in force.", *problems[:_MOST_PROBLEMS], *more]
    await _post(deployment, "\n".join(lines))


async def tell_done(deployment: Deployment, waiting: list[str]) -> None:
    for warning in deployment.config.warnings:
        log.warning(str(warning))
    if waiting:
        log.warning("config reloaded, but for what needs a restart", needs_restart=waiting)
        await _post(deployment, f"The config was reloaded. These change only at a restart: {', '.join(waiting)}.")
    else:
        log.info("config reloaded")


async def _post(deployment: Deployment, text: str) -> None:
    slack = deployment.config.settings.slack
    if slack.bot_token and slack.ops_channel:
        # The log has it too.
        with suppress(StoreError):
            await deployment.store.commit(Transition(posts=[Post(slack.ops_channel, note(text))]))
