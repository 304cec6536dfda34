"""What a large database costs."""

import asyncio
import logging
import sys
import time
from asyncio.subprocess import PIPE
from collections.abc import Awaitable, Callable
from statistics import median

import aiohttp

from benchmarks.process import API_KEY, Process, configure, environment, running
from benchmarks.report import Failed, Figure, Options, growth, medians, spread
from benchmarks.seed import multiply, store_of
from benchmarks.world import World, new_world, since
from bot import logs
from bot.app import Bot
from runtime.clock import Clock
from runtime.config.loader import load
from runtime.config.values import HOUR
from runtime.engine import starts
from runtime.store.listing import Filter, list_runs

Trial = Callable[[Process], Awaitable[dict[str, float]]]
PAGE = 50
IDLE_SECONDS = 20


async def _alternate(worlds: dict[str, World], trial: Trial, repeats: int) -> dict[str, dict[str, float]]:
    """The medians by measure, and then by world."""
    samples: dict[str, list[dict[str, float]]] = {name: [] for name in worlds}
    for _ in range(repeats):
        for name, world in worlds.items():
            async with running(world) as bot:
                bot.name = f"handrail-{name}"
                samples[name].append(await trial(bot))
    results = {name: medians(each) for name, each in samples.items()}
    return {measure: {name: results[name][measure] for name in worlds} for measure in next(iter(results.values()))}


async def parked(options: Options) -> list[Figure]:
    """100,000 runs that wait for approval, against none."""

    async def trial(bot: Process) -> dict[str, float]:
        world, clicks = bot.world, options.size(40)
        await world.crowd(world.converse, 3)
        async with bot.measure("conversations", clicks):
            click = median(await world.crowd(world.converse, clicks))
        async with bot.measure("idle seconds", seconds := options.size(IDLE_SECONDS)) as idle:
            await asyncio.sleep(seconds)
        return {"memory": bot.memory, "idle": 100 * idle.bot / idle.wall, "start": bot.start_up, "click": click}

    async with new_world(options) as empty, new_world(options) as full:
        for world, runs in ((empty, 0), (full, options.size(100_000))):
            configure(world)
            # Both are migrated before a start is timed.
            async with running(world):
                if runs:
                    await world.card(asked := await world.send(world.person(0), "Pay", 0))
            if runs:
                await multiply(world, [asked], runs=runs)
        found = await _alternate({"none": empty, "parked": full}, trial, options.repeats)
    memory, idle = found["memory"], found["idle"]
    return [
        Figure("Memory, MB", memory, memory["parked"] - memory["none"], " MB more", at_most=20),
        Figure("Idle CPU, %", idle, idle["parked"], "%", at_most=0.5),
        growth("Start-up, ms", found["start"], at_most=1.2),
        growth("Click to answer, ms", found["click"], at_most=1.2),
    ]


async def history(options: Options) -> list[Figure]:
    """Pages with a million events, half of them in parked runs, against just enough runs to fill those pages."""

    async def trial(bot: Process) -> dict[str, float]:
        world, person = bot.world, bot.world.person(0)

        async def get(path: str, listed: str) -> dict:
            async with session.get(path) as response:
                if response.status != 200 or not (page := await response.json())[listed]:
                    raise Failed(f"{path} gave {await response.text()}")
                return page

        async def home() -> None:
            world.slack.home(person).rewrite({"type": "home", "blocks": []})
            await world.slack.open_home(person)
            await world.until(person, lambda: "Approve" in world.slack.home(person).buttons, "App Home")

        async def command() -> None:
            arguments = (sys.executable, "-m", "benchmarks.handrail", "runs", "list", "--config", world.folder)
            child = await asyncio.create_subprocess_exec(*arguments, env=environment(world), stdout=PIPE)
            if b"helper" not in (await child.communicate())[0]:
                raise Failed("`runs list` showed no run.")

        async def timed(name: str, act: Callable[[], Awaitable[object]], times: int) -> float:
            await act()
            took = []
            async with bot.measure(name, times):
                for _ in range(times):
                    start = time.perf_counter()
                    await act()
                    took.append(since(start))
            return median(took)

        async with aiohttp.ClientSession(bot.url, headers={"Authorization": f"Bearer {API_KEY}"}) as session:
            last = (await get("/v1/runs", "runs"))["next"]
            pages = {
                "API runs": lambda: get("/v1/runs", "runs"),
                "API runs, next page": lambda: get(f"/v1/runs?after={last}", "runs"),
                "API runs by status and agent": lambda: get("/v1/runs?status=parked&agent=helper", "runs"),
                "API events": lambda: get(f"/v1/runs/{last}/events", "events"),
                "App Home": home,
            }
            results = {name: await timed(name, act, 20) for name, act in pages.items()}
        return results | {"runs list": await timed("runs list", command, 1)}

    async with new_world(options) as small, new_world(options) as large:
        for world, events in ((small, 0), (large, options.size(1_000_000))):
            configure(world)
            async with running(world):
                await world.answer(answered := await world.send(world.person(0), "Check", 3))
                await world.card(waiting := await world.send(world.person(0), "Pay", 3))
            await multiply(world, [answered, waiting], runs=PAGE + 1, events=events)
        found = await _alternate({"few": small, "many": large}, trial, options.repeats)
    return [growth(f"{name}, ms", values, at_most=2) for name, values in found.items()]


async def timeouts(options: Options) -> list[Figure]:
    """10,000 questions whose timeouts are all due when the bot starts, while one person chats."""
    total = options.size(10_000)
    question = {"ask": "Go ahead?", "who": ["anyone"], "timeout": "1h", "on_timeout": "late", "options": {"Yes": "go"}}
    script = {"asking": question, "go": {"say": "Going."}, "late": {"say": "Nobody answered."}}
    trigger = {"agent": "asker", "channel": "C0FINANCE", "webhook": {"secret": API_KEY}}
    async with new_world(options) as world:
        configure(world, agents={"asker": {"instructions": "Ask.", "script": script}}, triggers={"ask": trigger})
        # A bot whose clock is two hours behind asks them, so that every card is really in Slack.
        config, clock = load(world.folder, env=environment(world)), Clock(time.time() - 2 * HOUR)
        logs.configure(config.secrets, logging.WARNING)
        async with Bot(config, clock) as earlier:
            ids = (starts.new_id(clock.now()) for _ in range(total))
            commit = earlier.deployment.store.commit
            await asyncio.gather(*(commit(starts.triggered(config, "ask", "webhook", {}, id)) for id in ids))
            for count in range(1, total + 1):
                await world.until("C0FINANCE", lambda n=count: len(world.slack.messages("C0FINANCE")) >= n, "a card")
        cards, person = world.slack.messages("C0FINANCE"), world.person(0)

        async def all_told() -> None:
            for card in cards:

                def told(card=card) -> bool:
                    return not card.buttons and world.slack.messages(card.channel, card)[-1].plain == "Nobody answered."

                await world.until(card.channel, told, "a timeout to be told")

        async with running(world) as bot:
            async with bot.measure("timeouts", total) as used:
                telling, busy = asyncio.create_task(all_told()), []
                first = await world.chat(person)
                while not (busy and telling.done()):
                    busy.append(await world.chat(person))
                    await asyncio.wait([telling], timeout=0.1)
                await telling
            quiet = await world.crowd(world.chat, 40)
        async with store_of(world) as store:
            fired = len(await store.read(list_runs, Filter(["agent.asker"], "completed"), total + 1))
        if fired != total or any(len(world.slack.messages(card.channel, card)) != 2 for card in cards):
            raise Failed(f"{fired:,} of {total:,} runs completed, or some thread was told twice.")
    return [
        Figure(
            "Timeouts fired and told", {"runs": fired, "seconds": used.wall * total / 1000, "CPU ms each": used.bot}
        ),
        Figure("Message to answer meanwhile, ms", spread(busy) | {"first of all": first}),
        Figure("Message to answer afterwards, ms", spread(quiet)),
    ]
