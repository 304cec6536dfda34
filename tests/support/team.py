"""The whole bot, between the playground, the model stand-in and a real MCP server.

    async def test_a_mention_is_answered(team):
        team.erp.add("get_invoice", lambda arguments: {"amount": 12})
        team.agent("helper", "tools: [erp.get_invoice]")
        team.model.play(call("erp__get_invoice"), "It is 12.")
        await team.start()
        thread = await team.ask("How much?")
        await team.slack.posted("It is 12.", thread=thread)
        assert (await team.rests(thread)).status == "completed"

Leaving fails the test if Slack or the model rejected a request, unless the test has cleared their `rejections`.
"""

import asyncio
import json
import os
import signal
import sys
from contextlib import AsyncExitStack, suppress
from textwrap import dedent

import aiohttp
from sqlalchemy import select

from bot.app import Bot
from bot.playground.model import ModelServer
from bot.playground.slack import Playground
from runtime.clock import Clock
from runtime.config.loader import load
from runtime.record.values import Place
from runtime.store import claims, reads, schema
from runtime.store.database import StoreError
from runtime.store.records import read_page
from runtime.store.store import Store
from tests.support.servers.ledger import Ledger

CLERK, MANAGER, CONTROLLER, ADMIN = "U0CLERK", "U0MANAGER", "U0CONTROLLER", "U0ADMIN"
API_KEY = "key-of-the-tests"
PATIENCE = 20
_ENDED_ALREADY = {("chat.delete", "message_not_found"), ("chat.stopStream", "message_not_in_streaming_state")}


def merged(base, changes):
    both = isinstance(base, dict) and isinstance(changes, dict)
    return base | {key: merged(base.get(key), value) for key, value in changes.items()} if both else changes


class Team:
    def __init__(self, folder, database=None, clock=None, **playground):
        self.folder = folder
        self.clock = clock or Clock()
        self.slack = Playground(self.clock, **{"rate_limits": False} | playground)
        self.model = ModelServer()
        self.erp = Ledger()
        self.database = database or f"sqlite:///{folder / 'handrail.db'}"
        self.env = {}
        self.bot = self.process = None
        self._settings = {}
        self._parts = AsyncExitStack()

    async def __aenter__(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        await self.slack.start()
        self._parts.push_async_callback(self.slack.close)
        await self._parts.enter_async_context(self.model)
        await self._parts.enter_async_context(self.erp)
        self.session = await self._parts.enter_async_context(aiohttp.ClientSession())
        self.store = await Store(self.database, self.clock).open()
        """For looking, beside the bot's own."""
        self._parts.push_async_callback(self.store.close)
        self.env["SLACK_API_URL"] = self.slack.api_url
        return self

    async def __aexit__(self, *_):
        if self.bot or self.process:
            await self.kill()
        await self._parts.aclose()
        mistakes = [each for each in self.slack.rejections if not self._is_repeat(each)] + self.model.rejections
        assert not mistakes, mistakes

    def _is_repeat(self, rejection):
        """A preview is ended a second time by a sweep that meets it, or by a bot that cannot know how far one got."""
        calls = [(each.method, each.args.get("ts")) for each in self.slack.calls]
        again = calls.count((rejection.method, rejection.args.get("ts"))) > 1
        return again and (rejection.method, rejection.error) in _ENDED_ALREADY

    # The config. Changes take effect at the next start.

    def settings(self, **changes):
        """Merged into the defaults, and into earlier changes."""
        self._settings = merged(self._settings, changes)

    def write(self, path, content):
        """YAML text, or data."""
        (self.folder / path).parent.mkdir(exist_ok=True)
        (self.folder / path).write_text(dedent(content) if isinstance(content, str) else json.dumps(content))

    def agent(self, name, content="instructions: Be brief."):
        self.write(f"agents/{name}.yaml", content)

    def function(self, name, content):
        self.write(f"functions/{name}.yaml", content)

    def trigger(self, name, content):
        self.write(f"triggers/{name}.yaml", content)

    def save(self):
        if not (self.folder / "agents/helper.yaml").exists():
            self.agent("helper")
        local = {"allow_insecure_http": True}
        model = {"model": "claude-sonnet-5-6", "base_url": self.model.url, "api_key": self.model.api_key}
        defaults = {
            "database": self.database,
            "slack": {"bot_token": self.slack.bot_token, "app_token": self.slack.app_token}
            | {"default_agent": "helper", "admins": [ADMIN], "ops_channel": "#agent-ops"},
            "http": {"listen": "127.0.0.1:0", "api_keys": [API_KEY]},
            "models": {"default": model | local},
            "mcp": {"erp": {"url": self.erp.url} | local},
        }
        self.write("settings.yaml", _without_nulls(merged(defaults, self._settings)))

    # The bot

    async def start(self):
        self.save()
        config = load(self.folder, env=self.env)
        self.bot = await Bot(config, self.clock).__aenter__()
        self.url = self.bot.url
        if config.settings.slack.app_token and self.bot.deployment.reader:
            await self.slack.connected()

    async def spawn(self):
        """`handrail run` as a process of its own, on the real clock."""
        self.save()
        command = [sys.executable, "-c", "from bot.cli.main import app; app()", "run", "--config", self.folder]
        env = {"PATH": os.environ["PATH"]} | self.env
        self.process = await asyncio.create_subprocess_exec(*command, env=env, stderr=asyncio.subprocess.PIPE)
        seen = []
        async for line in self.process.stderr:
            seen.append(line.decode())
            if '"running"' in seen[-1]:
                self.url = json.loads(line)["http"]
                return await self.slack.connected()
        raise AssertionError("".join(seen))

    async def stop(self):
        """As SIGTERM does."""
        await self._end(signal.SIGTERM)

    async def kill(self):
        """SIGKILL for a process. A bot in this one loses its database first, so that it can save nothing more."""
        if self.bot:
            store, self.bot.grace = self.bot.deployment.store, 0
            store.claimant, store.commit = None, _refuse
        await self._end(signal.SIGKILL)
        if self.database.startswith("postgresql"):
            await self.store.write(_lapse_leases, self.clock.now())

    async def _end(self, number):
        bot, process, self.bot, self.process = self.bot, self.process, None, None
        if process:
            with suppress(ProcessLookupError):
                process.send_signal(number)
            await process.communicate()
        else:
            await bot.__aexit__()

    async def restart(self):
        await self.kill()
        await self.start()

    # People and programs

    async def ask(self, text, user=CLERK, channel="#finance"):
        """Mention the bot. Gives the message, which stands for its thread."""
        return await self.slack.say(user, channel, f"<@{self.slack.bot_user_id}> {text}")

    async def reply(self, thread, text, user=CLERK, mention=False):
        text = f"<@{self.slack.bot_user_id}> {text}" if mention else text
        return await self.slack.say(user, thread.channel, text, thread=thread)

    async def http(self, method, path, body=None, headers=None):
        """Gives the status and the JSON."""
        headers = {"Authorization": f"Bearer {API_KEY}"} | (headers or {})
        async with self.session.request(method, self.url + path, json=body, headers=headers) as response:
            return response.status, await response.json()

    async def begin(self, target, input=None, **body):
        """Start `agent.NAME` or `function.NAME` through the API. Gives the run's id."""
        kind, name = target.split(".")
        path, agent = ("/v1/runs", {"agent": name}) if kind == "agent" else (f"/v1/functions/{name}/runs", {})
        status, answer = await self.http("POST", path, agent | body | ({"input": input} if input else {}))
        assert status == 202, answer
        return answer["id"]

    # The record. A run is given by its id, or by a message in its thread.

    async def row(self, run):
        if isinstance(run, str):
            return await self.store.read(reads.run_row, run)
        return await self.store.read(reads.run_in, Place(run.channel, run.root))

    async def state(self, run):
        return await self.store.read(reads.run_state, (await self.row(run)).id)

    async def events(self, run):
        return [entry.event for entry in await self.store.read(read_page, (await self.row(run)).id, 0, 10**6)]

    async def until(self, look, what="the condition"):
        """Await `look()` until it gives something."""
        __tracebackhide__ = True
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE):
                while not (found := await look()):  # noqa: ASYNC110
                    await asyncio.sleep(0.005)
                return found
        raise AssertionError(f"Waited for {what}.\n\n{self.slack.dump()}")

    async def rests(self, run, *expected):
        """Wait until it has one of these statuses or reasons, or without any until it parks or ends. Gives its row."""
        __tracebackhide__ = True
        last = None

        async def look():
            nonlocal last
            last = await self.row(run)
            if not last or await self.store.read(_is_stirring, last.id, self.clock.now()):
                return None
            row = last = await self.row(last.id)
            resting = row and row.status not in ("queued", "running")
            return row if resting and (not expected or {row.status, row.reason} & {*expected}) else None

        try:
            return await self.until(look, f"the run to rest as {expected}")
        except AssertionError as error:
            record = "\n".join(str(event)[:300] for event in (await self.events(run))[-25:]) if last else ""
            raise AssertionError(f"{error}\n\n{last}\n\n{record}") from None


def _is_stirring(connection, run, now):
    """A run that has been woken keeps its old status until its next commit."""
    runs = schema.runs.c
    return connection.scalar(select(runs.holder.is_not(None) | (runs.wake_at <= now)).where(runs.id == run))


def _lapse_leases(connection, now):
    """On PostgreSQL the next bot would wait for that. Moving the clock instead would set off the test's timers."""
    claims.take_back(connection, now)
    connection.execute(schema.lanes.delete())


def _refuse(transition):
    refusal = asyncio.get_running_loop().create_future()
    refusal.set_exception(StoreError("killed"))
    return refusal


def _without_nulls(value):
    return {k: _without_nulls(v) for k, v in value.items() if v is not None} if isinstance(value, dict) else value
