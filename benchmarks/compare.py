"""Handrail beside its rivals. They take turns, each time in a new process with a new database."""

from functools import partial
from statistics import median

from benchmarks.process import configure, disk, running
from benchmarks.report import Figure, Options, medians
from benchmarks.world import new_world

AT_ONCE = 32
REST = 0.02
"""Seconds in which the bot finishes with what came before, and the cores go idle."""
CPU, RATE = f"Bot CPU per conversation, {AT_ONCE} at once, ms", f"Conversations a second, {AT_ONCE} at once"
MESSAGE, CLICK = "Message to answer, alone, ms", "Click to answer, alone, ms"
DISK, MEMORY = "Disk per conversation, KB", "Memory, MB"
TARGETS = {CPU: 4, RATE: 4, MESSAGE: 2, CLICK: 2, DISK: 5, MEMORY: 1}
"""How many times better than the baseline."""


async def _trial(options: Options, name: str) -> dict[str, float]:
    alone, many = options.size(40), options.size(10 * AT_ONCE)
    async with new_world(options) as world:
        configure(world, AT_ONCE)
        async with running(world, name) as bot:
            # Imports, connections and what the bot knows of each person are not part of a conversation.
            await world.crowd(world.converse, AT_ONCE, AT_ONCE)
            async with bot.measure("messages alone", alone):
                messages = await world.crowd(world.chat, alone)
            async with bot.measure("conversations alone", alone):
                clicks = await world.crowd(world.converse, alone)
            rested_messages = await world.crowd(partial(world.chat, rest=REST), alone)
            rested_clicks = await world.crowd(partial(world.converse, rest=REST), alone)
            before = disk(world)
            async with bot.measure(f"conversations {AT_ONCE} at once", many) as used:
                await world.crowd(world.converse, many, AT_ONCE)
            return {
                CPU: used.bot,
                RATE: 1000 / used.wall,
                MESSAGE: median(messages),
                CLICK: median(clicks),
                "Message to answer, after a rest, ms": median(rested_messages),
                "Click to answer, after a rest, ms": median(rested_clicks),
                DISK: (disk(world) - before) / many,
                MEMORY: bot.memory,
                "Slack and model CPU per conversation, ms": used.world,
                "MCP server CPU per conversation, ms": used.erp,
                "Share of a core: the bot, %": 100 * used.bot / used.wall,
                "Share of a core: all stand-ins, %": 100 * (used.world + used.erp) / used.wall,
            }


async def compare(options: Options) -> list[Figure]:
    """Handrail, Bolt with LangGraph, and the floor, on the same conversations."""
    trials = [{name: await _trial(options, name) for name in options.bots} for _ in range(options.repeats)]
    results = {name: medians(trial[name] for trial in trials) for name in options.bots}
    figures = []
    for measure in results[options.bots[0]]:
        values, gain = {name: result[measure] for name, result in results.items()}, None
        if measure in TARGETS and {"handrail", "baseline"} <= values.keys():
            gain = (values["baseline"] / values["handrail"]) ** (-1 if measure == RATE else 1)
        figures.append(Figure(measure, values, gain, "x better", at_least=TARGETS.get(measure)))
    return figures
