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
from dotenv import dotenv_values

from bot import logs
from bot.app import Bot, CannotRun
from bot.cli.run import on_interruption
from bot.cli.shared import fail, load_or_exit
from bot.example_config import example_folder
from bot.playground import scripted
from bot.playground.model import ModelServer
from bot.playground.slack import Playground
from runtime.clock import Clock
from runtime.config.config import Config
from runtime.config.loader import ConfigError, load
from runtime.config.settings import ModelProfile
from runtime.store import reads

_SCRIPTED = "No ANTHROPIC_API_KEY is set, so a scripted model answers. It can play the suggested messages."


def command(
    folder: Annotated[
        Path | None, typer.Option("--config", metavar="DIR", help="Default: ./config, or the example.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65_535, help="Of the page. Default: any that is free.")] = 0,
) -> None:
    """Run the bot against the playground, a local stand-in for Slack, with a database that is thrown away."""
    folder = folder or (Path("config") if Path("config/settings.yaml").exists() else example_folder())
    load_or_exit(folder, offline=True)
    with TemporaryDirectory(prefix="handrail-demo-") as scratch:
        try:
            asyncio.run(_serve(folder, port, Path(scratch)))
        except (ConfigError, CannotRun) as error:
            fail(error)
        except OSError as error:
            fail(f"Cannot open the playground on port {port}: {error.strerror}")


async def _serve(folder: Path, port: int, scratch: Path) -> None:
    interrupted, clock = on_interruption(), Clock()
    async with AsyncExitStack() as parts:
        slack = Playground(clock)
        parts.push_async_callback(slack.close)
        await slack.start(port)
        # Whatever the folder says, the demo reaches no real workspace and no real database.
        own = {"SLACK_API_URL": slack.api_url, "SLACK_BOT_TOKEN": slack.bot_token, "SLACK_APP_TOKEN": slack.app_token}
        made_up = {name: secrets.token_hex(16) for name in ("HANDRAIL_API_KEY", "FINANCE_HOOK_SECRET")}
        given = {name: value for name, value in (dotenv_values(folder / ".env") | os.environ).items() if value}
        config = load(folder, env=made_up | given | own)
        _confine(config, slack, scratch)
        slack.suggestions = [each for each in scripted.SUGGESTIONS if config.agents.keys() >= {"helper", "invoice"}]
        if any(_lacks_key(config, profile) for profile in config.settings.models.values()):
            _use_script(config, await parts.enter_async_context(ModelServer(scripted.respond, record=False)))
            slack.banner = _SCRIPTED
        logs.configure(config.secrets, logging.WARNING)
        bot = await parts.enter_async_context(Bot(config, clock))
        http = config.settings.http.model_copy(update={"public_url": bot.url})
        config.settings = config.settings.model_copy(update={"http": http})
        slack.next_timer = lambda: _next_timer(bot)
        keys = " ".join(f"{name}={value}" for name, value in made_up.items() if name not in given)
        lines = [f"The playground is at {slack.url}", slack.banner, f"The HTTP API is at {bot.url} {keys}"]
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


def _lacks_key(config: Config, profile: ModelProfile) -> bool:
    return profile.provider == "anthropic" and not (profile.api_key or config.secrets.get("ANTHROPIC_API_KEY"))


def _use_script(config: Config, model: ModelServer) -> None:
    local = ModelProfile.model_validate({"model": "-", "api_key": model.api_key})
    update = {"api_key": local.api_key, "base_url": model.url, "allow_insecure_http": True}
    models = config.settings.models.items()
    scripted_models = {name: p.model_copy(update=update) if _lacks_key(config, p) else p for name, p in models}
    config.settings = config.settings.model_copy(update={"models": scripted_models})


async def _next_timer(bot: Bot) -> tuple[float, str] | None:
    timers = [(await bot.deployment.store.read(reads.next_wake), "timeout"), (bot.scheduler.next_slot(), "schedule")]
    return min(((when, what) for when, what in timers if when is not None), default=None)
