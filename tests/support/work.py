"""For tests of functions, delegation and limits, on the `team` fixture."""

import asyncio
from collections import deque

from runtime.store import listing


class Held:
    """A tool's handler that answers only once it is let go."""

    def __init__(self, result=None):
        self._result = result or {"done": True}
        self._free = asyncio.Event()

    def let_go(self):
        self._free.set()

    async def __call__(self, arguments):
        await self._free.wait()
        return self._result


def cast(team, **parts):
    """Give each agent its own answers. An agent is known by its instructions: see `player`."""
    left = {name: deque(answers) for name, answers in parts.items()}
    team.model.respond = lambda seen: left[speaker(seen)].popleft()


def player(team, name, *tools, **more):
    team.agent(name, {"instructions": name, "tools": list(tools)} | more)


def speaker(seen):
    return seen.system.split()[0]


def requests_of(team, name):
    return [seen for seen in team.model.requests if speaker(seen) == name]


async def view(team, run, *expected):
    """The run as the API gives it, once it rests."""
    row = await team.rests(run, *expected)
    return (await team.http("GET", f"/v1/runs/{row.id}"))[1]


async def ran(team, target, input=None, **body):
    return await view(team, await team.begin(target, input, **body), "completed", "failed", "cancelled")


def limit_of(run):
    """The setting that a run failed at."""
    assert (run["status"], run["error"] and run["error"]["code"]) == ("failed", "budget_exhausted"), run
    return run["error"]["limit"]


async def stop_of(team, run, reason):
    """The setting that a run is parked at, what it used, and what is allowed."""
    await team.rests(run, reason)
    stop = (await team.state(run)).stop
    return stop.limit, stop.used, stop.allowed


async def runs_of(team, target, count=0):
    """Oldest first, once there are at least that many."""

    async def look():
        rows = await team.store.read(listing.list_runs, listing.Filter([target]), 10_000, oldest_first=True)
        return [rows] if len(rows) >= count else None

    return (await team.until(look, f"{count} runs of {target}"))[0]


async def only_run(team, target):
    [row] = await runs_of(team, target, 1)
    return row.id


async def recorded(team, run, kind, count=1):
    async def look():
        return sum(isinstance(event, kind) for event in await team.events(run)) >= count

    await team.until(look, f"{count} of {kind.__name__}")


async def called(team, tool, count=1):
    async def look():
        return sum(call.tool == tool for call in team.erp.calls) >= count

    await team.until(look, f"{count} calls of {tool}")
