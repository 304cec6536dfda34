"""Opening the database from a command, beside a bot that may be running."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

from bot.cli.shared import fail, load_or_exit
from runtime.clock import Clock
from runtime.config.config import Config
from runtime.config.document import read
from runtime.config.values import reference
from runtime.desk.requests import Refusal
from runtime.store.database import StoreError
from runtime.store.store import Store

T = TypeVar("T")


def with_store(
    folder: Path, work: Callable[[Config, Store], Awaitable[T]], check: Callable[[Config], object] | None = None
) -> T:
    """It needs no secret but the database's. `check` comes before the database is opened."""
    config = load_or_exit(folder, offline=True)
    # Offline, a `database` whose variable is not set would fall back to the default, which is another database.
    for file in folder.glob("settings.[yY]*"):
        if (name := reference(read(folder, file.name).data.get("database"))) and not config.secrets.get(name):
            fail(f"{file.name}: ${name} is not set; set it in the environment or in .env")
    if check:
        check(config)

    async def run() -> T:
        store = await Store(config.database_url, Clock()).open()
        try:
            return await work(config, store)
        finally:
            await store.close()

    try:
        return asyncio.run(run())
    except (Refusal, StoreError) as error:
        fail(config.secrets.scrub(str(error)))
