"""A bot as a process of its own, and what it uses."""

import asyncio
import ctypes
import json
import os
import signal
import sqlite3
import sys
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from benchmarks.report import OUTPUT, Failed, show_profile
from benchmarks.rivals.front import INSTRUCTIONS, MODEL
from benchmarks.world import PATIENCE, World, since

HERE = Path(__file__).parent
API_KEY = "key-of-the-benchmarks"
HANDRAIL = ("benchmarks.handrail", "run", "--config", ".")


def configure(
    world: World, concurrency: int = 32, database: str = "sqlite:///bot.db", limits: dict | None = None, **files: Any
) -> None:
    """Write Handrail's config. Each of `files` is a folder's definitions, by name."""
    room = {"concurrency": concurrency, "queue_limit": 10_000}
    model = {"model": MODEL, "base_url": world.model.url, "allow_insecure_http": True}
    settings = {
        "database": database,
        "slack": {"bot_token": "$SLACK_BOT_TOKEN", "app_token": "$SLACK_APP_TOKEN", "default_agent": "helper"},
        "http": {"listen": "127.0.0.1:0", "api_keys": [API_KEY]},
        "models": {"default": model | room},
        "mcp": {"erp": {"command": "python", "args": [str(HERE / "erp.py")]} | room},
        "execution": room | (limits or {}),
    }
    (world.folder / "settings.yaml").write_text(json.dumps(settings))
    helper = {"instructions": INSTRUCTIONS, "tools": ["erp.get_invoice", "erp.post_payment"]}
    for folder, definitions in (files | {"agents": {"helper": helper} | files.get("agents", {})}).items():
        (world.folder / folder).mkdir(exist_ok=True)
        for name, definition in definitions.items():
            (world.folder / folder / f"{name}.yaml").write_text(json.dumps(definition))


def environment(world: World) -> dict[str, str]:
    """Nothing else is inherited, so no real key, proxy or tracing service can be reached."""
    return {
        "PATH": os.environ["PATH"],
        "PYTHONPATH": str(HERE.parent),
        "SLACK_API_URL": world.slack.api_url,
        "SLACK_BOT_TOKEN": world.slack.bot_token,
        "SLACK_APP_TOKEN": world.slack.app_token,
        "ANTHROPIC_BASE_URL": world.model.url,
        "ANTHROPIC_API_KEY": world.model.api_key,
        "ERP_SERVER": str(HERE / "erp.py"),
        "LANGSMITH_TRACING": "false",
    }


def cpu_of(pid: int) -> float:
    """Milliseconds, in all its threads. The figures in /proc move in steps of ten."""
    clock = ctypes.c_int()
    if ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise Failed(f"Process {pid} has gone.")
    return time.clock_gettime(clock.value) * 1000


def disk(world: World) -> float:
    """The database's kilobytes, as they will be once its write-ahead log is folded in."""
    with closing(sqlite3.connect(world.folder / "bot.db")) as database:
        return (
            database.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]
            / 1e3
        )


@dataclass
class Used:
    """Milliseconds for each unit of work: on the clock, and of CPU in the bot, the stand-ins and the MCP server."""

    wall: float = 0
    bot: float = 0
    world: float = 0
    erp: float = 0


@dataclass
class Process:
    name: str
    world: World
    pid: int
    url: str | None
    start_up: float
    """Milliseconds."""

    @property
    def memory(self) -> float:
        """Resident megabytes."""
        return psutil.Process(self.pid).memory_info().rss / 1e6

    def _clocks(self) -> tuple[float, ...]:
        erp = sum(cpu_of(child.pid) for child in psutil.Process(self.pid).children())
        return since(0), cpu_of(self.pid), cpu_of(os.getpid()), erp

    @asynccontextmanager
    async def measure(self, what: str, units: int) -> AsyncIterator[Used]:
        """The result is filled in on leaving. With `--profile`, this is the stretch that is profiled."""
        used, calls, profiling = Used(), len(self.world.slack.calls), self.world.options.profile
        if profiling:
            os.kill(self.pid, signal.SIGUSR1)
        before = self._clocks()
        yield used
        used.wall, used.bot, used.world, used.erp = (
            (b - a) / units for a, b in zip(before, self._clocks(), strict=True)
        )
        if profiling:
            file = self.world.folder / "profile.json"
            os.kill(self.pid, signal.SIGUSR2)
            async with asyncio.timeout(PATIENCE):
                while not file.exists():  # noqa: ASYNC110
                    await asyncio.sleep(0.05)
            made = Counter(call.method for call in self.world.slack.calls[calls:])
            show_profile(f"{self.name}, {what}", json.loads(file.read_text()), made, units)
            file.unlink()
            stacks = file.with_suffix(".folded").rename(OUTPUT / f"{self.name}-{what.replace(' ', '-')}.folded")
            print(f"  Stacks for a flame graph: {stacks}\n")


@asynccontextmanager
async def running(world: World, name: str = "handrail") -> AsyncIterator[Process]:
    """A warning that the bot logs is passed on, and an error fails the benchmark."""
    command = HANDRAIL if name == "handrail" else (f"benchmarks.rivals.{name}",)
    probe = ("benchmarks.probe", "profile.json") if world.options.profile else ()
    start = time.perf_counter()
    child = await asyncio.create_subprocess_exec(
        sys.executable, "-m", *probe, *command, cwd=world.folder, env=environment(world), stderr=asyncio.subprocess.PIPE
    )
    ready: asyncio.Future[str | None] = asyncio.Future()

    async def read() -> None:
        async for line in child.stderr:
            if b'"event": "running"' in line:
                ready.set_result(json.loads(line)["http"])
            elif b'"level": "error"' in line:
                world.abort(f"{name} logged {line.decode()}")
            elif b'"level": "info"' not in line:
                print(f"{name}: {line.decode()}", end="", file=sys.stderr)
        if not ready.done():
            ready.set_exception(Failed(f"{name} did not start."))

    reading = asyncio.create_task(read())
    try:
        url = await asyncio.wait_for(ready, PATIENCE)
        await world.slack.connected()
        yield Process(name, world, child.pid, url, since(start))
    finally:
        with suppress(ProcessLookupError):
            child.terminate()
            await asyncio.wait([reading], timeout=30)
            if not reading.done():
                child.kill()
        await child.wait()
