"""The bot without its worker: the real listeners, store and courier. A test plants questions, and reads the inbox."""

from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from itertools import count

import aiohttp

from bot.playground.slack import Playground
from bot.slack.courier.courier import Courier
from bot.slack.listeners import Listeners
from bot.slack.workspace import Workspace, identify
from runtime.clock import Clock
from runtime.config.loader import load
from runtime.engine.deployment import Deployment
from runtime.record.questions import Choice, Question
from runtime.record.values import Place
from runtime.store import reads
from runtime.store.records import read_letters, read_records
from runtime.store.store import Store
from runtime.store.transition import Transition

SECRET = "signing-secret-123"
AGENTS = {
    "helper": "description: Answers questions",
    "Books": "description: Keeps the books\nwho: ['@finance']\nchannels: ['#deploys']",
}
_numbers = count()


@dataclass
class Desk:
    slack: Playground
    deployment: Deployment
    workspace: Workspace
    listeners: Listeners

    async def run_in(self, thread):
        return await self.deployment.store.read(reads.run_in, Place(thread.channel, thread.root))

    async def events(self, thread):
        """The run's record, and then its inbox."""
        store, id = self.deployment.store, (await self.run_in(thread)).id
        record, letters = await store.read(read_records, [id]), await store.read(read_letters, [id])
        return [each.event for each in (*record[id], *letters.get(id, ()))]

    async def ask(self, thread=None, **fields):
        """Gives the card of a question in a thread of the clerk's, which @finance may answer."""
        thread = thread or await self.slack.say("U0CLERK", "#finance", "@handrail pay it")
        run, id = await self.run_in(thread), f"q{next(_numbers)}"
        defaults = {
            "kind": "question",
            "choices": [Choice("Approve"), Choice("Reject")],
            "deadline": self.slack.clock.now() + 3600,
            "who": ["@finance"],
            "barred": ["U0CLERK"],
            "requester": "U0CLERK",
            "home": thread.channel,
            "text": [(f"Pay {id}?", False)],
        }
        question = Question(id=id, run=run.id, root=run.id, agent=run.name, **defaults | fields)
        await self.deployment.store.commit(Transition(asks=[question]))
        card = await self.slack.posted(f"Pay {id}?")
        card.question = id
        return card

    async def question(self, card):
        return (await self.deployment.store.read(reads.wait, card.question)).question

    async def told(self, user, text):
        """Waits for a reply that only this person sees."""
        found = lambda: next((each for each in self.slack.ephemerals(user) if text in each.plain), None)  # noqa: E731
        return await self.slack.until(found, what=f"{user} to be told {text!r}")


@asynccontextmanager
async def open_desk(folder, slack_settings="app_token: $APP", settings="", **playground):
    clock = Clock()
    slack = Playground(clock, rate_limits=False, **playground)
    (folder / "agents").mkdir()
    for name, text in AGENTS.items():
        (folder / "agents" / f"{name}.yaml").write_text(text)
    common = "bot_token: $BOT, default_agent: helper, admins: [U0ADMIN]"
    (folder / "settings.yaml").write_text(f"slack: {{{common}, {slack_settings}}}\n{settings}")
    async with AsyncExitStack() as stack:
        await slack.start()
        stack.push_async_callback(slack.close)
        env = {"BOT": slack.bot_token, "APP": slack.app_token, "SECRET": SECRET, "SLACK_API_URL": slack.api_url}
        config = load(folder, env=env | {"ANTHROPIC_API_KEY": "sk-ant-unused"})
        store = await Store(config.database_url, clock).open()
        stack.push_async_callback(store.close)
        workspace = await identify(config, clock, await stack.enter_async_context(aiohttp.ClientSession()))
        deployment = Deployment(config, clock, store, None, None, workspace.directory)
        listeners = Listeners(deployment, workspace)
        for part in (Courier(deployment, workspace), listeners):
            await part.start()
            stack.push_async_callback(part.close)
        if config.settings.slack.app_token:
            await slack.connected()
        yield Desk(slack, deployment, workspace, listeners)
        assert not slack.rejections
