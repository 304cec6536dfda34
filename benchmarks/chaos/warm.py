"""Imported by the process that bots are forked from. One run of each kind loads what every start would load again."""

import asyncio
import gc
import tempfile
from pathlib import Path

import asyncpg  # noqa: F401
import structlog

import bot.cli.main
import bot.cli.run  # noqa: F401
from benchmarks.chaos import jobs
from benchmarks.chaos.people import People
from tests.support.team import Team


async def _one_of_each(folder):
    async with Team(folder) as team:
        jobs.configure(team, lease=60, pace=0)
        await team.start()
        people = People(team, lambda: [team.url], look_every=0.02)
        watching = asyncio.create_task(people.watch())
        await asyncio.gather(*map(people.see_through, jobs.plan(len(jobs.KINDS))))
        watching.cancel()


structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
with tempfile.TemporaryDirectory() as folder:
    asyncio.run(_one_of_each(Path(folder)))
gc.collect()
gc.freeze()
