"""The bot processes, and a supervisor that starts each again when it dies."""

import asyncio
import itertools
import multiprocessing
import os
import re
import signal
from dataclasses import dataclass

from benchmarks.chaos.sabotage import SAFEGUARDS

# Each is forked from a process that has loaded the libraries, which saves seconds at every start.
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["benchmarks.chaos.warm", __name__])


def _run(folder, env, log, without):
    from bot.cli.main import app

    os.dup2(os.open(log, os.O_WRONLY), 2)
    os.environ.clear()
    os.environ.update(env)
    os.chdir(folder)
    if without:
        SAFEGUARDS[without]()
    app(["run", "--config", str(folder)])


@dataclass(eq=False)
class Bot:
    process: multiprocessing.Process
    url: str | None = None
    paused: bool = False

    def signal(self, number):
        if self.process.is_alive():
            os.kill(self.process.pid, number)


class Fleet:
    def __init__(self, team, logs, without):
        self.bots = []
        self._team, self._logs, self._without = team, logs, without
        self._lives = itertools.count()

    def urls(self):
        return [bot.url for bot in self.bots if bot.url]

    @property
    def working(self):
        return [bot for bot in self.bots if bot.url and not bot.paused]

    async def supervise(self):
        """One place in the fleet, until cancelled."""
        while True:
            log = self._logs / f"bot-{next(self._lives):04}.log"
            log.write_text("")
            bot = Bot(_FORKS.Process(target=_run, args=(self._team.folder, self._team.env, log, self._without)))
            bot.process.start()
            self.bots.append(bot)
            try:
                while bot.process.is_alive():
                    if bot.url is None and (found := re.search(r'"http": "(.*?)"', log.read_text())):
                        bot.url = found[1]
                    await asyncio.sleep(0.03)
            finally:
                bot.signal(signal.SIGKILL)
                self.bots.remove(bot)
