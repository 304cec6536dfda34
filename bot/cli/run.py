"""`handrail run`."""

import asyncio
import signal

import structlog

from bot import logs
from bot.cli.shared import CONFIG, ConfigOption, fail, load_or_exit
from runtime.clock import Clock
from runtime.config.config import Config

log = structlog.get_logger()


def command(folder: ConfigOption = CONFIG) -> None:
    """Run the bot: Slack, the worker, timers and HTTP. SIGTERM or Ctrl-C hands its runs back."""
    config = load_or_exit(folder)
    logs.configure(config.secrets)
    for warning in config.warnings:
        log.warning(str(warning))
    asyncio.run(_serve(config))


def on_interruption() -> asyncio.Event:
    interrupted = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, interrupted.set)
    return interrupted


async def _serve(config: Config) -> None:
    # A bad config is refused without waiting for these imports.
    from bot.app import Bot, CannotRun

    interrupted = on_interruption()
    try:
        async with Bot(config, Clock()) as bot:
            log.info("running", http=bot.url, slack=config.settings.slack.bot_token is not None)
            await interrupted.wait()
            log.info("stopping")
    except CannotRun as error:
        fail(error)
