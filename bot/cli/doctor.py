"""`handrail doctor`."""

import asyncio
import os
import time
from collections.abc import AsyncIterator
from dataclasses import replace
from pathlib import Path

import typer

from bot.cli.check_servers import ask_servers
from bot.cli.doctor_slack import Verdict, examine_slack
from bot.cli.shared import CONFIG, ConfigOption, JsonOption, load_or_exit, print_json
from runtime.clock import Clock
from runtime.config.config import Config
from runtime.outside.models import ModelProfiles
from runtime.ports import Bounds, Fault, Request
from runtime.store.database import StoreError, parse, sqlite_file
from runtime.store.figures import figures
from runtime.store.peek import peek


def command(folder: ConfigOption = CONFIG, as_json: JsonOption = False) -> None:
    """Check tokens, scopes, channels, people, models, servers and the database. Exits 1 if any fails.

    It posts nothing and calls no tool. Each model profile in use gets one short request.
    """
    config = load_or_exit(folder)
    verdicts = [verdict._replace(detail=config.secrets.scrub(verdict.detail)) for verdict in asyncio.run(_all(config))]
    failed = sum(not verdict.ok for verdict in verdicts)
    if as_json:
        print_json({"ok": not failed, "checks": [verdict._asdict() for verdict in verdicts]})
    else:
        width = max(len(verdict.subject) for verdict in verdicts)
        for subject, ok, detail in verdicts:
            typer.echo(
                f"{typer.style('ok  ', 'green') if ok else typer.style('FAIL', 'red')}  {subject:<{width}}  {detail}"
            )
        typer.echo(
            f"\n{failed} of {len(verdicts)} checks failed." if failed else f"\nAll {len(verdicts)} checks passed."
        )
    raise typer.Exit(1 if failed else 0)


async def _all(config: Config) -> list[Verdict]:
    async def collect(verdicts: AsyncIterator[Verdict]) -> list[Verdict]:
        return [verdict async for verdict in verdicts]

    # Loading a model's SDK holds up the loop for longer than a look-up in Slack may take.
    slack = await collect(examine_slack(config))
    models, servers = await asyncio.gather(collect(_models(config)), collect(_servers(config)))
    return [*slack, *models, *servers, await _database(config)]


async def _database(config: Config) -> Verdict:
    file = sqlite_file(parse(config.database_url))
    try:
        found = await peek(config.database_url, lambda connection: figures(connection, time.time()))
        if file and (cause := _unwritable(file)):
            return Verdict("database", False, cause)
    except StoreError as error:
        return Verdict("database", False, str(error))
    if found is None:
        return Verdict("database", True, "is not set up for this version yet; `handrail run` does that")
    return Verdict("database", True, ", ".join(f"{count:,} {status}" for status, count in found.runs.items()))


def _unwritable(file: Path) -> str | None:
    """SQLite keeps its journal beside the file."""
    if not (folder := next(filter(os.path.exists, file.parents))).is_dir():
        return f"{folder} is not a folder"
    shut = (path for path in (file, folder) if os.path.exists(path) and not os.access(path, os.W_OK))
    return next((f"{path} cannot be written by this user" for path in shut), None)


async def _models(config: Config) -> AsyncIterator[Verdict]:
    # A fallback would answer for a profile that is down.
    alone = {name: profile.model_copy(update={"fallback": None}) for name, profile in config.settings.models.items()}
    models = ModelProfiles(replace(config, settings=config.settings.model_copy(update={"models": alone})), Clock())

    async def ask(name: str) -> Verdict:
        question = [{"role": "user", "content": "Reply with the word OK."}]
        try:
            reply = await models.ask(Request(name, "", question, bounds=Bounds(attempts_left=1)))
        except Fault as fault:
            return Verdict(f"model {name}", False, fault.message)
        return Verdict(f"model {name}", True, "answers" + ("; its price is unknown" * (reply.usage.dollars is None)))

    try:
        for verdict in await asyncio.gather(*map(ask, sorted(config.profiles_used(config.callees)))):
            yield verdict
    finally:
        await models.close()


async def _servers(config: Config) -> AsyncIterator[Verdict]:
    found = await ask_servers(config)
    for name in config.settings.mcp:
        causes = [cause for tool, cause in found.missing.items() if tool.startswith(f"{name}.")]
        for cause in [found.down[name]] if name in found.down else causes:
            yield Verdict(f"server {name}", False, cause)
        if name not in found.down and not causes:
            yield Verdict(f"server {name}", True, "has every tool that the config names")
