"""`handrail demo`."""

import asyncio
import logging
import os
import secrets
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from bot import logs
from bot.app import Bot, CannotRun
from bot.cli.demo_world import populate, real_systems
from bot.cli.run import on_interruption
from bot.cli.shared import CONFIG, fail, load_or_exit
from bot.example_config import example_folder
from bot.playground import scripted
from bot.playground.model import ModelServer
from bot.playground.slack import Playground
from runtime.clock import Clock
from runtime.config.config import Config
from runtime.config.loader import ConfigError, environment, load
from runtime.config.settings import ModelProfile
from runtime.store import reads

_SCRIPTED = (
    "No ANTHROPIC_API_KEY is set, so a scripted model answers. It can play any suggested message. "
    "For a script of your own, write its input in the message, such as amount=20."
)
_NOT_NEEDED = ("database", "slack", "http")


def command(
    folder: Annotated[
        Path | None, typer.Option("--config", metavar="DIR", help="Default: ./config, or the example.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65_535, help="Of the page. Default: any that is free.")] = 0,
    real_tools: Annotated[
        bool, typer.Option("--real-tools", help="Let it call the config's own servers, HTTP steps and callbacks.")
    ] = False,
) -> None:
    """Run the bot against the playground, a local stand-in for Slack, with a database that is thrown away."""
    has_own = any(CONFIG.glob("settings.y*ml")) or (CONFIG / "agents").is_dir()
    folder = folder or (CONFIG if has_own else example_folder())
    draft = load_or_exit(folder, offline=True)
    if not real_tools and (real := real_systems(draft)):
        fail(
            f"The demo would really call {', '.join(real)}. In it, anyone on this machine can approve as anyone, "
            "and schedules fire.\nIf those are safe to call, add --real-tools. `handrail test` calls nothing."
        )
    with TemporaryDirectory(prefix="handrail-demo-") as scratch:
        try:
            asyncio.run(_serve(draft, port, Path(scratch)))
        except (ConfigError, CannotRun) as error:
            fail(error)
        except OSError as error:
            fail(f"Cannot open the playground on port {port}: {os.strerror(error.errno) if error.errno else error}.")


async def _serve(draft: Config, port: int, scratch: Path) -> None:
    interrupted, clock = on_interruption(), Clock()
    async with AsyncExitStack() as parts:
        slack = Playground(clock)
        parts.push_async_callback(slack.close)
        await slack.start(port)
        # Whatever the folder says, the demo reaches no real workspace and no real database.
        own = {"SLACK_API_URL": slack.api_url, "SLACK_BOT_TOKEN": slack.bot_token, "SLACK_APP_TOKEN": slack.app_token}
        keys = {each.name: secrets.token_hex(16) for each in draft.unset if {"api_keys", "webhook"} & {*each.where}}
        config = load(draft.folder, env=keys | environment(draft.folder) | own, offline=True)
        if needed := [each.problem for each in config.unset if each.where[0] not in _NOT_NEEDED]:
            raise ConfigError(needed)
        _confine(config, slack, scratch)
        populate(slack.workspace, config)
        slack.suggestions = [each for each in scripted.SUGGESTIONS if config.agents.keys() >= {"helper", "invoice"}]
        if any(config.lacks_key(profile) for profile in config.settings.models.values()):
            _use_script(config, await parts.enter_async_context(ModelServer(scripted.respond, record=False)))
            slack.banner = _SCRIPTED
        logs.configure(config.secrets, logging.WARNING)
        bot = await parts.enter_async_context(Bot(config, clock))
        http = config.settings.http.model_copy(update={"public_url": bot.url})
        config.settings = config.settings.model_copy(update={"http": http})
        slack.next_timer = lambda: _next_timer(bot)
        lines = [f"The playground is at {slack.url}", slack.banner, f"The HTTP API is at {bot.url}"]
        lines += [f"  {name}={value}" for name, value in keys.items()]
        typer.echo("\n".join([*filter(None, lines), "Ctrl-C stops it."]))
        await interrupted.wait()


def _confine(config: Config, slack: Playground, scratch: Path) -> None:
    settings = config.settings
    tokens = type(settings.slack).model_validate({"bot_token": slack.bot_token, "app_token": slack.app_token})
    changes = {
        "database": f"sqlite:///{scratch / 'demo.db'}",
        "slack": settings.slack.model_copy(update={"bot_token": tokens.bot_token, "app_token": tokens.app_token}),
        "http": settings.http.model_copy(update={"listen": "127.0.0.1:0"}),
    }
    config.settings = settings.model_copy(update=changes)


def _use_script(config: Config, model: ModelServer) -> None:
    local = ModelProfile.model_validate({"model": "-", "api_key": model.api_key})
    update = {"api_key": local.api_key, "base_url": model.url, "allow_insecure_http": True}
    models = config.settings.models.items()
    scripted_models = {name: p.model_copy(update=update) if config.lacks_key(p) else p for name, p in models}
    config.settings = config.settings.model_copy(update={"models": scripted_models})


async def _next_timer(bot: Bot) -> tuple[float, str] | None:
    timers = [(await bot.deployment.store.read(reads.next_wake), "timeout"), (bot.scheduler.next_slot(), "schedule")]
    return min(((when, what) for when, what in timers if when is not None), default=None)
