"""`make chaos`. Exits 1 if the checker finds a fault, or with `--without` if it finds none."""

import argparse
import asyncio
import logging
import random
import shutil
import signal
import sys
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

from benchmarks.chaos import jobs
from benchmarks.chaos.check import check
from benchmarks.chaos.fleet import Fleet
from benchmarks.chaos.people import People, posts
from benchmarks.chaos.sabotage import SAFEGUARDS
from tests.support.postgres import Postgres
from tests.support.team import Team

LEASE = 3.0
AT_ONCE = 60
"""Jobs that have been given and are not finished."""
MODEL_FAULT_RATE = 0.03
SLACK_METHODS = ("chat.postMessage", "chat.update", "conversations.replies", "chat.stopStream")
SLACK_FAULTS = ({"status": 500}, {"error": "internal_error"}, {"retry_after": 1}, {"drop_reply": True})


class Chaos:
    def __init__(self, options, team, server):
        self.options, self.team, self.server = options, team, server
        self.fleet = Fleet(team, options.folder, options.without)
        self.people = People(team, self.fleet.urls)
        self.jobs = jobs.plan(options.runs)
        self.counts = Counter()
        self._given = 0
        self._at_work = set()

    async def run(self):
        places = 3 if self.server else 1
        lasting = [asyncio.create_task(self.fleet.supervise()) for _ in range(places)]
        lasting.append(asyncio.create_task(self.people.watch()))
        faults = [self._kill, self._upset_slack, self._pause, *([self._restart_database] if self.server else [])]
        tasks = [asyncio.create_task(fault()) for fault in faults]
        try:
            await self._give_work()
            await self._until(lambda: self.counts["SIGKILLs"] >= self.options.kills)
            for task in tasks:
                task.cancel()
            self.team.slack.heal()
            await self._settle()
        finally:
            for task in (*tasks, *lasting, *self._at_work):
                task.cancel()
            for ending in await asyncio.gather(*tasks, *lasting, return_exceptions=True):
                if isinstance(ending, Exception):
                    raise ending

    async def _until(self, condition, patience=None):
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                while not condition():  # noqa: ASYNC110
                    await asyncio.sleep(0.02)

    async def _give_work(self):
        """Work and faults keep in step, so that a slow machine meets the same storm as a fast one."""
        for job in self.jobs:
            await self._until(lambda: self.counts["SIGKILLs"] >= int(self._progress * self.options.kills))
            # Jobs that are stuck must not keep the rest from being tried.
            await self._until(lambda: len(self._at_work) < AT_ONCE, patience=5 * LEASE)
            task = asyncio.create_task(self.people.see_through(job))
            self._at_work.add(task)
            task.add_done_callback(self._at_work.discard)
            self._given += 1
            if self._given % 100 == 0:
                print(f"{self._given} given, {len(self._at_work)} at work, {dict(self.counts)}", file=sys.stderr)
            await asyncio.sleep(random.uniform(0, 0.1))

    @property
    def _progress(self):
        return self._given / len(self.jobs)

    async def _is_due(self, fault, total):
        await self._until(lambda: self._given and self.counts[fault] < min(self._progress * total + 1, total))

    async def _settle(self):
        await self._until(lambda: not self._at_work, self.options.patience)
        # Whatever a paused or dead process had in hand comes out by then.
        await asyncio.sleep(4 * LEASE)

    async def _victim(self):
        """Half of the time it is chosen just as the ledger gets a call, which is when a fault can do most harm."""
        calls, before = self.team.erp.calls, len(self.team.erp.calls)
        await self._until(lambda: len(calls) > before, patience=random.choice((0, 1)))
        await self._until(lambda: self.fleet.working)
        return random.choice(self.fleet.working)

    async def _kill(self):
        while True:
            await self._is_due("SIGKILLs", self.options.kills)
            await asyncio.sleep(random.uniform(0, 0.4))
            bot = await self._victim()
            bot.signal(signal.SIGKILL)
            bot.url = None
            self.counts["SIGKILLs"] += 1

    async def _pause(self):
        while True:
            await self._is_due("pauses", self.options.pauses)
            bot = await self._victim()
            try:
                bot.paused = True
                bot.signal(signal.SIGSTOP)
                self.counts["pauses"] += 1
                await asyncio.sleep(LEASE * random.uniform(1.5, 2.5))
            finally:
                bot.signal(signal.SIGCONT)
            # It is spared for a moment, to do what harm it can.
            await asyncio.sleep(1)
            bot.paused = False

    async def _upset_slack(self):
        while True:
            await self._is_due("Slack faults", len(self.jobs) // 5)
            if random.random() < 0.02:
                await self.team.slack.disconnect()
            else:
                self.team.slack.fail(random.choice(SLACK_METHODS), **random.choice(SLACK_FAULTS))
            self.counts["Slack faults"] += 1

    async def _restart_database(self):
        await self._until(lambda: self._progress > 0.5)

        def restart():
            self.server.stop()
            time.sleep(2 * LEASE)
            self.server.start()

        self.counts["PostgreSQL restarts"] += 1
        await asyncio.to_thread(restart)


def evidence(name, shown, team):
    marks = {name, *(post.ts for post in shown), *(post.root for post in shown)}
    calls = [str(each) for each in (*team.erp.calls, *team.slack.calls)]
    lines = [f"{post.ts} {post.plain!r} {post.buttons} {post.metadata} {post.stream}" for post in shown]
    return "\n".join([*lines, "", *(call for call in calls if any(mark in call for mark in marks))])


async def main(options, server):
    began = time.monotonic()
    async with Team(options.folder / "config", server and server.create()) as team:
        jobs.configure(team, LEASE, MODEL_FAULT_RATE)
        team.save()
        chaos = Chaos(options, team, server)
        await chaos.run()
        seen = posts(team.slack)
        found = check(chaos.jobs, team.erp.calls, seen)
        for name in {name for names in found.values() for name in names}:
            (options.folder / f"{name}.txt").write_text(evidence(name, seen[name], team))
        texts = [post.plain for each in seen.values() for post in each]
        chaos.counts["writes"] = sum(call.tool == "pay" for call in team.erp.calls)
        chaos.counts["writes asked about"] = sum("It happened" in text or "Run it again" in text for text in texts)
        chaos.counts["posts"] = len(texts)
        # Repeating a delete or the end of a stream is refused, and does no harm.
        refused = [*(f"{each.method}: {each.error}" for each in team.slack.rejections), *team.model.rejections]
        print(f"Refused: {dict(Counter(refused))}", file=sys.stderr)
        team.slack.rejections.clear()
        team.model.rejections.clear()
    print(f"{options.database}, {len(chaos.jobs):,} runs in {time.monotonic() - began:.0f} s. Logs: {options.folder}")
    print(", ".join(f"{count:,} {what}" for what, count in chaos.counts.items()))
    for fault, names in found.items():
        print(f"{len(names):>5} {fault} {' '.join(names[:8])}".rstrip())
    return any(found.values()) != bool(options.without)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="make chaos ARGS=...", description=__doc__)
    parser.add_argument("--database", choices=("postgresql", "sqlite"), default="postgresql")
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--pauses", type=int, default=20, help="each is longer than the lease")
    parser.add_argument("--patience", type=float, default=300, help="seconds that runs get once the faults are over")
    parser.add_argument("--without", choices=SAFEGUARDS, help="switch off this safeguard")
    given = parser.parse_args()
    if given.without == "fencing" and given.database == "sqlite":
        parser.error("one process has nobody to be fenced from")
    given.folder = Path("build/chaos", "-".join(filter(None, (given.database, given.without)))).absolute()
    shutil.rmtree(given.folder, ignore_errors=True)
    given.folder.mkdir(parents=True)
    # The stand-ins would log every connection that a kill cuts.
    logging.disable()
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres(durable=True)) if given.database == "postgresql" else None
        sys.exit(asyncio.run(main(given, postgres)))
