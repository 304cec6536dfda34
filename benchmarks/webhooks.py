"""A flood of invoice webhooks, each sent twice, with people chatting in the same channel meanwhile.

    python -m benchmarks.webhooks [INVOICES]

The bot is `handrail run` in a process of its own, on SQLite with default limits. This process is the sender, Slack
with its rate limits, an instant model and the MCP server. Each run reads its invoice, then parks behind a card.
"""

import asyncio
import random
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from runtime.record.events import Asked
from runtime.record.values import text_of
from runtime.store.figures import figures
from runtime.store.records import read_records
from tests.support.front import all_runs
from tests.support.team import Team
from tests.support.unattended import hook, with_invoices

SENDERS = 32
CHAT_EVERY = 3.0
"""Slack allows a channel about one post a second, so a faster chat would wait behind itself."""


async def send(team, invoices):
    """Gives each invoice's replies, and the seconds that each took."""
    twice = invoices * 2
    random.Random(1).shuffle(twice)
    replies, seconds = defaultdict(list), []

    async def sender():
        while twice:
            invoice, began = twice.pop(), time.perf_counter()
            reply = await hook(team, invoice)
            seconds.append(time.perf_counter() - began)
            replies[invoice].append(reply)

    await asyncio.gather(*(sender() for _ in range(SENDERS)))
    return replies, seconds


async def chat(team, seconds):
    while True:
        await asyncio.sleep(CHAT_EVERY)
        began = time.perf_counter()
        await team.slack.posted("At your service.", thread=await team.ask("Are you there?"))
        seconds.append(time.perf_counter() - began)


async def drained(team, count):
    while (now := await team.store.read(figures, time.time())).runs["parked"] < count:  # noqa: ASYNC110
        await asyncio.sleep(0.25)
    return now


async def check(team, replies):
    rows = [row for row in await all_runs(team.store) if row.origin == "webhook"]
    records = await team.store.read(read_records, [row.id for row in rows])
    assert len(rows) == len(replies)
    assert Counter(call.arguments["invoice"] for call in team.erp.calls) == Counter(replies.keys())
    for invoice, pair in replies.items():
        assert sorted(reply.status for reply in pair) == [200, 202]
        [id] = {reply.body["id"] for reply in pair}
        asked = [text_of(entry.event.question.text) for entry in records[id] if isinstance(entry.event, Asked)]
        assert asked == [f"Pay 120 for {invoice}?"]


async def main(count, folder):
    async with Team(folder, rate_limits=True) as team:
        with_invoices(team)
        team.model.respond = lambda seen: "At your service."
        await team.spawn()
        # A full pipe would stop the bot.
        log = asyncio.create_task(team.process.stderr.read())
        answers = []
        chatting = asyncio.create_task(chat(team, answers))
        began = time.perf_counter()
        replies, seconds = await send(team, [f"INV-{number}" for number in range(count)])
        accepted, while_sending = time.perf_counter() - began, len(answers)
        left = await drained(team, count)
        parked = time.perf_counter() - began
        if chatting.done():
            chatting.result()
        chatting.cancel()
        await check(team, replies)
        team.process.terminate()
        await log
        # Slack publishes no burst size, so the bot learns of the limit by meeting it.
        limited = [each for each in team.slack.rejections if each.error == "ratelimited"]
        for each in limited:
            team.slack.rejections.remove(each)

    slowest = quantiles(seconds, n=100)[-1]
    print(f"{2 * count:,} requests became {count:,} runs, each with its own record and one call")
    print(f"acknowledged in {accepted:.1f} s: median {median(seconds) * 1000:.0f} ms, p99 {slowest * 1000:.0f} ms")
    print(f"all parked after {parked:.1f} s; cards waiting for Slack: {left.posts:,}; its 429s: {len(limited)}")
    if answers:
        print(f"{len(answers)} chat messages, {while_sending} of them while sending")
        print(f"answered in: median {median(answers):.2f} s, slowest {max(answers):.2f} s")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 4000, Path(folder)))
