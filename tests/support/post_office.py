"""A courier with a store and the playground, and no engine: tests put posts in the outbox themselves."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import replace
from itertools import count

import aiohttp
from sqlalchemy import func, select

from bot.playground.slack import Playground
from bot.slack.courier.courier import Courier
from bot.slack.workspace import identify
from runtime.clock import Clock
from runtime.config.agents import Agent
from runtime.config.config import Config, Secrets
from runtime.config.settings import Settings
from runtime.config.triggers import Trigger
from runtime.engine.deployment import Deployment
from runtime.engine.starts import starting
from runtime.record.questions import Choice, Question
from runtime.store import reads, schema
from runtime.store.records import read_letters
from runtime.store.store import Store
from runtime.store.transition import Change, NewRun, Post, Priority, Transition


class Office:
    def __init__(self, slack, config, store, workspace):
        self.slack, self.clock, self.config, self.store, self.workspace = slack, slack.clock, config, store, workspace
        self.couriers, self.deployments, self.stores = [], [], [store]
        self._ids = count(1)

    async def courier(self, *, own_store=False, connected=True):
        """With `own_store` it is as another process."""
        if own_store:
            self.stores.append(await Store(self.config.database_url, self.clock).open())
        store = self.stores[-1] if own_store else self.store
        deployment = Deployment(self.config, self.clock, store, None, None, self.workspace.directory)
        self.deployments.append(deployment)
        self.couriers.append(Courier(deployment, self.workspace if connected else None))
        await self.couriers[-1].start()
        return self.couriers[-1]

    async def run(self, channel=None, thread=None, origin="api", **about):
        id = f"run{next(self._ids)}"
        started = starting(self.config, "agent.helper", origin, channel=channel, thread=thread, **about)
        await self.store.commit(Transition(starts=[NewRun(id, started, Priority.PERSON)]))
        return id

    async def chat(self, channel="#finance", user="U0CLERK"):
        """A run in a person's thread, and their message."""
        asked = await self.slack.say(user, channel, "hello")
        return await self.run(asked.channel, asked.ts, "chat", requester=user), asked

    async def post(self, run, *notices, lane=None, prompt=True):
        lane = lane or (await self.store.read(reads.run_row, run)).channel
        await self.store.commit(Transition(posts=[Post(lane, notice, run) for notice in notices], prompt=prompt))

    async def ask(self, run, who=("U0MANAGER",), **about):
        home = (await self.store.read(reads.run_row, run)).channel
        about = {"choices": [Choice("Yes"), Choice("No")], "text": [("Pay it?", False)], "home": home} | about
        deadline = self.clock.now() + 3600
        question = Question(
            f"q{next(self._ids)}", "question", run, run, "helper", deadline=deadline, who=[*who], **about
        )
        await self.store.commit(Transition(asks=[question]))
        return question

    async def change(self, question, **changes):
        wait = await self.store.read(reads.wait, question.id)
        await self.store.commit(Transition(changes=[Change(replace(wait.question, **changes), wait.version, [])]))

    async def letters(self, run):
        return [letter.event for letter in (await self.store.read(read_letters, [run]))[run]]

    async def rows(self, table):
        return await self.store.read(lambda connection: connection.scalar(select(func.count()).select_from(table)))

    async def emptied(self, step=0.0, table=schema.outbox):
        """Wait until the outbox is empty, moving the clock by `step` at each look."""
        try:
            async with asyncio.timeout(30):
                while await self.rows(table):
                    await asyncio.sleep(0.01)
                    self.clock.skip(step)
        except TimeoutError:
            raise AssertionError(f"The {table.name} table was not emptied.\n\n{self.slack.dump()}") from None

    def calls(self, method):
        return [call.args for call in self.slack.calls if call.method == method]

    async def called(self, method, times=1):
        await self.slack.until(lambda: len(self.calls(method)) >= times, what=f"{times} calls of {method}")

    def said(self, channel, thread=None):
        return [message.plain for message in self.slack.messages(channel, thread) if message.bot_id]


@asynccontextmanager
async def post_office(folder, *, database=None, rate_limits=False, scopes=None, triggers=None, **slack_settings):
    clock = Clock()
    slack = Playground(clock, rate_limits, scopes, slack_settings.get("agents_feature", False))
    await slack.start()
    given = {"bot_token": slack.bot_token, "app_token": slack.app_token, "admins": ["U0ADMIN"]} | slack_settings
    config = Config(
        folder,
        Settings.model_validate({"slack": given} | ({"database": database} if database else {})),
        {"helper": Agent.model_validate({"description": "Helps", "instructions": "Help."})},
        triggers={name: Trigger.model_validate(trigger) for name, trigger in (triggers or {}).items()},
        secrets=Secrets({"SLACK_API_URL": slack.api_url}),
    )
    async with aiohttp.ClientSession() as session:
        store = await Store(config.database_url, clock).open()
        office = Office(slack, config, store, await identify(config, clock, session))
        try:
            yield office
        finally:
            for each in (*office.couriers, *office.stores, slack):
                await each.close()
