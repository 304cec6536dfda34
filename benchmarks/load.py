"""What long turns and many turns cost."""

import asyncio
import time
from collections import defaultdict
from contextlib import AsyncExitStack
from statistics import median

from benchmarks.process import configure, cpu_of, disk, running
from benchmarks.report import Figure, Options, growth, spread
from benchmarks.world import World, new_world, since


async def rounds(options: Options) -> list[Figure]:
    """Turns of 99 rounds: the bot's CPU between one model request and the next, and the disk that a round takes."""
    turns, stored = options.size(20), {}
    marks: defaultdict[int, list[float]] = defaultdict(list)
    async with new_world(options) as world:
        configure(world)
        async with running(world) as bot:

            async def mark(number: int) -> None:
                marks[number].append(cpu_of(bot.pid))

            await world.chat(world.person(0), 3)
            for length in (11, 33, 99):
                marks.clear()
                world.on_request, before, times = mark, disk(world), turns * 99 // length
                async with bot.measure(f"rounds in turns of {length}", times * length):
                    await world.crowd(lambda person, lookups=length - 1: world.chat(person, lookups), times)
                stored[f"of {length}"] = (disk(world) - before) / times / length
    cost = {f"round {n}": median(b - a for a, b in zip(marks[n - 1], marks[n], strict=True)) for n in (5, 50, 99)}
    return [
        growth("Bot CPU per round, ms", cost, at_most=1.5),
        growth("Disk per round, in turns of that many, KB", stored, at_most=1.1),
    ]


async def _wave(world: World, people: int, seconds: float) -> list[float]:
    """Gives each acknowledgement's milliseconds, from when its message was due to be sent."""

    async def one(person: str, due: float) -> float:
        await asyncio.sleep(due - time.perf_counter())
        asked = await world.send(person, "Check", 0)
        acknowledged = since(due)
        await world.answer(asked)
        return acknowledged

    ids, start = [world.person(number) for number in range(people)], time.perf_counter()
    return await asyncio.gather(*(one(id, start + seconds * n / people) for n, id in enumerate(ids)))


async def burst(options: Options) -> list[Figure]:
    """500 turns at once, each from another person, against a model that takes 2 s."""
    people, figures, thinking, most = options.size(500), [], 0, 0

    async def think(_: int) -> None:
        nonlocal thinking, most
        most = max(most, thinking := thinking + 1)
        await asyncio.sleep(2)
        thinking -= 1

    async with new_world(options) as world:
        configure(world, min(people, 1024))
        async with running(world) as bot:
            await world.converse(world.person(0))
            world.on_request = think
            for name, seconds in (
                ("new people over 1 s", 1),
                ("known people over 1 s", 1),
                ("known people at once", 0),
            ):
                most = 0
                async with bot.measure(name, people) as used:
                    acks = spread(await _wave(world, people, seconds))
                turns = {"at the model": most, "seconds": used.wall * people / 1000, "CPU ms each": used.bot}
                figures += [
                    Figure(f"Acknowledgement, {name}, ms", acks, acks["p99"], " ms", at_most=100),
                    Figure("  Their turns", turns | {"stand-ins' ms": used.world, "MB": bot.memory}),
                ]
    async with new_world(options) as world, running(world, "floor"):
        await world.converse(world.person(0))
        world.on_request = think
        figures.append(Figure("The floor's, at once, ms", spread(await _wave(world, people, 0))))
    return figures


async def postgres(options: Options) -> list[Figure]:
    """Two processes on PostgreSQL against one, each with a concurrency of 4 and a model that takes half a second."""
    from tests.support.postgres import Postgres

    async def rate(processes: int) -> float:
        total = options.size(48) * processes
        async with new_world(options) as world, AsyncExitStack() as stack:
            configure(world, 4, server.create())
            bot, *_ = [await stack.enter_async_context(running(world)) for _ in range(processes)]
            await world.slack.connected(processes)
            await world.crowd(world.converse, 16, 16)
            world.on_request = lambda _: asyncio.sleep(0.5)
            async with bot.measure(f"turns with {processes} running", total) as used:
                await world.crowd(world.chat, total, 16)
        return 1000 / used.wall

    with Postgres(durable=True) as server:
        trials = [(await rate(1), await rate(2)) for _ in range(options.repeats)]
    one, two = map(median, zip(*trials, strict=True))
    return [growth("Turns a second", {"one process": one, "two": two}, at_least=1.8)]
