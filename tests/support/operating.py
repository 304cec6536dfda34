"""What an operator does beside the team's bot."""

import asyncio
import sys
from asyncio.subprocess import PIPE

from runtime.record.events import Held


async def handrail(team, *arguments):
    """Gives what it printed to standard output."""
    command = [sys.executable, "-c", "from bot.cli.main import app; app()", *arguments, "--config", team.folder]
    process = await asyncio.create_subprocess_exec(*command, stdout=PIPE, stderr=PIPE)
    out, error = await process.communicate()
    assert process.returncode == 0, error.decode()
    return out.decode()


async def held(team, run):
    """Wait until the pause has made a worker hand the run back."""

    async def look():
        row = await team.row(run)
        return row and row.status == "queued" and any(isinstance(event, Held) for event in await team.events(run))

    await team.until(look, "the run to be held")
