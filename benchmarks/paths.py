"""Every other way in, at a usual size and at ten times that."""

import asyncio
import sys
import time
from asyncio.subprocess import DEVNULL

import aiohttp

from benchmarks.process import API_KEY, configure, environment, running
from benchmarks.report import Failed, Figure, Options, growth
from benchmarks.seed import multiply
from benchmarks.world import World, new_world, since
from bot.playground.model import Answer

_LOOK = {"call": "erp.get_invoice", "with": {"invoice": "{{ item }}"}}
_BATCH = {"steps": {"each": {"for_each": "{{ input.invoices }}", **_LOOK}}}
_NOTE = {"script": {"count": {"set": {"lines": "{{ input.lines | length }}"}, "result": "{{ count.lines }}"}}}
_QUESTION = {"ask": "Pay?", "who": ["anyone"], "timeout": "1h", "on_timeout": "no", "options": {"Yes": "pay"}}
_PAYING = {"script": {"q": _QUESTION, "pay": {"call": "erp.post_payment"}, "no": {"say": "Not paid."}}}
_PARAGRAPH = (
    "## Findings\n\nThe invoice **matches** its order.\n\n```\nINV-1 1300.00\n```\n\n" + "All is well. " * 10 + "\n\n"
)


async def _ending(session: aiohttp.ClientSession, path: str, body: object) -> object:
    async with session.post(path, json=body) as response:
        id = (await response.json())["id"]
    async with session.get(f"/v1/runs/{id}?wait=60") as response:
        run = await response.json()
    if run["status"] != "completed":
        raise Failed(f"{path} ended as {run['status']}: {run['error']}")
    return run["output"]


async def _streamed(world: World, person: str, text: str) -> None:
    """The model holds back its last piece until Slack is showing the others."""
    world.model.respond = lambda _: Answer(text, pause=rest)
    rest = asyncio.Event()
    asked = await world.slack.say(person, world.slack.dm(person), "Check INV-0 after 0 look-ups")
    await world.until(
        asked.channel, lambda: any(m.stream for m in world.slack.messages(asked.channel, asked)), "a stream"
    )
    rest.set()
    await world.answer(asked)


async def _command(world: World, *words: object) -> float:
    start, command = time.perf_counter(), (sys.executable, "-m", "benchmarks.handrail", *map(str, words))
    options = {"env": environment(world), "stdout": DEVNULL, "stderr": DEVNULL}
    if await (await asyncio.create_subprocess_exec(*command, "--config", world.folder, **options)).wait():
        raise Failed(f"`handrail {words[0]}` failed.")
    return since(start)


async def _trial(options: Options, times: int) -> dict[str, float]:
    took, items = {}, options.size(1000) * times
    async with new_world(options) as world:
        agents = {"note": _NOTE} | {f"payer{n}": _PAYING for n in range(10 * times)}
        triggers = {"note": {"agent": "note", "webhook": {"secret": API_KEY}}}
        limits = {"function": {"items": items, "calls": items}}
        configure(world, limits=limits, agents=agents, functions={"batch": _BATCH}, triggers=triggers)
        headers = {"Authorization": f"Bearer {API_KEY}"}
        async with running(world) as bot, aiohttp.ClientSession(bot.url, headers=headers) as session:
            await world.answer(answered := await world.send(person := world.person(0), "Check", 3))
            await _ending(session, "/hooks/note", {"lines": []})

            start = time.perf_counter()
            await _ending(session, "/hooks/note", {"lines": [{"sku": f"SKU-{n}", "count": n} for n in range(items)]})
            took["A webhook of 1,000 lines, to its ending"] = since(start)

            start, invoices = time.perf_counter(), [f"INV-{n}" for n in range(items)]
            results = await _ending(session, "/v1/functions/batch/runs", {"input": {"invoices": invoices}})
            took["A function of 1,000 items"] = since(start)
            if sum(result["ok"] for result in results) != items:
                raise Failed("An item failed.")

            text = _PARAGRAPH * 80 * times + "Done with INV-0."
            world.model.respond = lambda _: text
            start = time.perf_counter()
            await world.answer(await world.slack.say(person, world.slack.dm(person), "Check INV-0 after 0 look-ups"))
            took["An answer of 16,000 characters"] = since(start)

            async with bot.measure("a streamed answer", 1) as used:
                await _streamed(world, world.person(1), text)
            took["The same, streamed to Slack: bot CPU"] = used.bot
        await multiply(world, [answered], runs=items)
        for name, words in {
            "`check --offline`, 10 scripts": ("check", "--offline"),
            "`manifest`": ("manifest",),
            "`fire`": ("fire", "note"),
            "`runs list`, 1,000 runs": ("runs", "list"),
            "`runs export`": ("runs", "export"),
            "`db backup`": ("db", "backup", world.folder / "copy.db"),
        }.items():
            took[name] = await _command(world, *words)
    return took


async def paths(options: Options) -> list[Figure]:
    """A webhook, a function, a long answer and the commands, at a usual size and at ten times that."""
    usual, large = await _trial(options, 1), await _trial(options, 10)
    return [growth(f"{name}, ms", {"usual": usual[name], "tenfold": large[name]}, at_most=12) for name in usual]
