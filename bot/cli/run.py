"""`handrail run`."""

import asyncio
import gc
import logging
import signal
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import structlog
import typer
import uvloop

from bot import logs
from bot.cli.shared import CONFIG, ConfigOption, fail, load_or_exit
from runtime.clock import Clock
from runtime.config.config import Config
from runtime.config.loader import load

if TYPE_CHECKING:
    from bot.app import Bot

log = structlog.get_logger()

_STRONG_KEY = 16


def command(
    folder: ConfigOption = CONFIG,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Log every call, and MCP servers' standard error, which may quote text.")
    ] = False,
) -> None:
    """Run the bot: Slack, the worker, timers and HTTP. SIGHUP reloads the config. SIGTERM hands its runs back."""
    # By default it would end a process that is still starting.
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    config = load_or_exit(folder)
    logs.configure(config.secrets, logging.DEBUG if verbose else logging.INFO)
    for warning in (*config.warnings, *gaps(config)):
        log.warning(str(warning))
    uvloop.run(_serve(config))


def gaps(config: Config) -> Iterator[str]:
    """What the bot can run without, but nobody is likely to have left out on purpose."""
    if config.settings.slack.bot_token is None:
        yield "settings.yaml has no slack.bot_token, so nothing is posted and no question can be answered"
    for name in sorted(config.profiles_used(config.callees)):
        if config.lacks_key(config.settings.models[name]):
            yield f"the model profile `{name}` has no key, so its requests will fail; set ANTHROPIC_API_KEY in .env"
    keys = {f"http.api_keys[{index}]": each.key for index, each in enumerate(config.settings.http.api_keys)}
    keys |= {f"the secret of webhook {name}": t.webhook.secret for name, t in config.triggers.items() if t.webhook}
    for name, key in keys.items():
        if len(key.get_secret_value()) < _STRONG_KEY:
            yield f"{name} could be guessed; use {_STRONG_KEY} random characters or more"


def on_interruption() -> asyncio.Event:
    interrupted = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, interrupted.set)
    return interrupted


async def _reload_on(hung_up: asyncio.Event, bot: "Bot") -> None:
    """One at a time, so the last signal always gets the files as they last stood."""
    while await hung_up.wait():
        hung_up.clear()
        try:
            await bot.reload(lambda: load(bot.deployment.config.folder))
        except Exception:
            log.exception("the reload failed")


async def _serve(config: Config) -> None:
    hung_up = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, hung_up.set)
    # A bad config is refused without waiting for these imports.
    from bot.app import Bot, CannotRun

    interrupted = on_interruption()
    try:
        async with Bot(config, Clock()) as bot:
            # Most of what exists now lasts for good.
            gc.freeze()
            log.info("running", http=bot.url, slack=config.settings.slack.bot_token is not None)
            if bot.deployment.store.pauses.current:
                log.warning("all work is paused; `handrail resume` goes on")
            reloading = asyncio.create_task(_reload_on(hung_up, bot))
            await interrupted.wait()
            reloading.cancel()
            log.info("stopping")
    except CannotRun as error:
        fail(error)
