"""`handrail db`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.runs_store import with_store
from bot.cli.shared import CONFIG, ConfigOption, fail
from runtime.clock import Clock
from runtime.config.config import Config
from runtime.store import copying, database
from runtime.store.database import StoreError
from runtime.store.store import Store

command = typer.Typer()


def _require_sqlite(config: Config, otherwise: str) -> Path:
    """Opening a database that is not there would make an empty one, and that would pass for the real one."""
    if (file := database.sqlite_file(database.parse(config.database_url))) is None:
        fail(otherwise)
    if not file.is_file():
        fail(f"There is no database at {file}.")
    return file


@command.command()
def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file that does not exist yet.")],
    folder: ConfigOption = CONFIG,
) -> None:
    """Copy the SQLite database to a file. The bot can keep running, and one started on the copy is paused."""
    if file.exists():
        fail(f"{file} exists already. Name a new file.")
    if not file.parent.is_dir():
        fail(f"There is no folder {file.parent}.")
    with_store(
        folder,
        lambda _, store: store.read(copying.back_up, file, store.clock.now()),
        lambda config: _require_sqlite(config, "The database is PostgreSQL. Back it up with pg_dump."),
    )
    typer.echo(f"Saved {file} ({file.stat().st_size:,} bytes).")


@command.command()
def copy(
    url: Annotated[str, typer.Argument(metavar="URL", help="postgresql://USER@HOST/NAME. PGPASSWORD is read too.")],
    folder: ConfigOption = CONFIG,
) -> None:
    """Copy the SQLite database into an empty PostgreSQL one. Stop the bot first."""
    if not re.match(r"postgres(ql)?(\+asyncpg)?://", url := url.strip()):
        fail("The copy goes to a URL of the form postgresql://USER@HOST/NAME.")

    def check(config: Config) -> Path:
        return _require_sqlite(config, "The database in settings.yaml is PostgreSQL already.")

    async def work(config: Config, source: Store) -> dict[str, int]:
        if not await source.become_only_bot():
            raise StoreError("The bot is running. Stop it first, or the copy would miss what it does next.")
        target = await Store(url, Clock()).open()
        try:
            return await target.read(copying.copy_from, check(config))
        finally:
            await target.close()

    counts = with_store(folder, work, check)
    by_status = ", ".join(f"{count:,} {status}" for status, count in sorted(counts.items()))
    typer.echo(f"Runs copied: {by_status or 'none'}.")
    typer.echo("Set `database` to that URL before you start the bot. On the SQLite file it would do their work again.")
