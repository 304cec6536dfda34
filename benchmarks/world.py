"""All that a bot talks to: Slack, the people in it and the model. They run in the benchmark's own process."""

import asyncio
import re
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from benchmarks.report import OUTPUT, Failed, Options
from bot.playground.model import Answer, ModelServer, Seen, call
from bot.playground.model_answers import text_of
from bot.playground.slack import Message, Playground
from runtime.clock import Clock

T = TypeVar("T")
PATIENCE = 120
_REQUEST = re.compile(r"(Check|Pay) (INV-\d+) after (\d+) look-ups")
_FINDING = "The invoice matches its purchase order, and all forty boxes were delivered."
_HARMLESS = {("chat.delete", "message_not_found"), ("chat.getPermalink", "message_not_found")}
"""A preview may be deleted twice, and the copies of a run have no messages in Slack."""


def since(start: float) -> float:
    """Milliseconds."""
    return (time.perf_counter() - start) * 1000


class World:
    def __init__(self, folder: Path, options: Options) -> None:
        self.folder, self.options = folder, options
        self.slack = Playground(Clock(), rate_limits=False)
        self.model = ModelServer(self._respond, record=False)
        self.on_request: Callable[[int], Awaitable[object]] | None = None
        """Awaited with the round's number before the model answers."""
        self.approved: list[str] = []
        self._fault = ""
        self._invoices = count(1)
        self._news: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)

    async def _respond(self, seen: Seen) -> Answer | str:
        verb, invoice, lookups = _REQUEST.search(text_of(seen.messages[0]["content"])).groups()
        done = sum(message["role"] == "assistant" for message in seen.messages)
        if self.on_request:
            await self.on_request(done + 1)
        if done and not any(invoice in result.text and not result.is_error for result in seen.results):
            return f"Failed: {seen.results}"
        if done < int(lookups):
            return call("erp__get_invoice", invoice=f"{invoice}-{done}")
        if verb == "Pay" and done == int(lookups):
            return call("erp__post_payment", invoice=invoice, amount=1300)
        return f"{_FINDING} Done with {invoice}."

    async def relay(self) -> None:
        """Wake only the person whom a call concerns, so that waiting costs the same however many wait."""
        calls, seen = self.slack.calls, 0
        while True:
            await self.slack.until(lambda seen=seen: len(calls) > seen, timeout=None)
            for _, args in calls[seen:]:
                self._news[args.get("channel") or args.get("user_id")].set()
            seen = len(calls)

    def abort(self, fault: str) -> None:
        self._fault = fault
        for news in self._news.values():
            news.set()

    async def until(self, place: str, look: Callable[[], T | None], what: str) -> T:
        """One watcher at a time for each channel, or each person's App Home."""
        try:
            async with asyncio.timeout(PATIENCE):
                while not (found := look()):
                    if self._fault:
                        raise Failed(self._fault)
                    self._news[place].clear()
                    await self._news[place].wait()
                return found
        except TimeoutError:
            raise Failed(f"Waited {PATIENCE} s for {what}.") from None

    def person(self, number: int) -> str:
        if (id := f"U0P{number:05}") not in self.slack.workspace.people:
            self.slack.workspace.add_person(id, f"Person {number}")
        return id

    async def send(self, person: str, verb: str, lookups: int) -> Message:
        """A direct message. Returns once the bot has acknowledged it."""
        text = f"{verb} INV-{next(self._invoices)} after {lookups} look-ups"
        return await self.slack.say(person, self.slack.dm(person), text)

    async def _reply(self, asked: Message, wanted: Callable[[Message], bool], what: str) -> Message:
        def look() -> Message | None:
            return next(filter(wanted, self.slack.messages(asked.channel, asked)[1:]), None)

        try:
            return await self.until(asked.channel, look, what)
        except Failed as failure:
            thread = [message.plain for message in self.slack.messages(asked.channel, asked)]
            raise Failed(f"{failure} The thread: {thread}") from None

    async def answer(self, asked: Message) -> None:
        done = f"Done with {_REQUEST.search(asked.text)[2]}."
        await self._reply(asked, lambda message: done in message.plain, "the answer")

    async def card(self, asked: Message) -> Message:
        return await self._reply(asked, lambda message: "Approve" in message.buttons, "the card")

    async def chat(self, person: str, lookups: int = 0, rest: float = 0) -> float:
        """Gives the milliseconds from message to answer."""
        await asyncio.sleep(rest)
        start = time.perf_counter()
        await self.answer(await self.send(person, "Check", lookups))
        return since(start)

    async def converse(self, person: str, rest: float = 0) -> float:
        """A message, three look-ups, a click, a write and an answer. Gives the milliseconds from click to answer."""
        card = await self.card(asked := await self.send(person, "Pay", 3))
        await asyncio.sleep(rest)
        self.approved.append(_REQUEST.search(asked.text)[2])
        start = time.perf_counter()
        await self.slack.click(person, card, "Approve")
        await self.answer(asked)
        took = since(start)
        await self.until(asked.channel, lambda: not card.buttons, "the card to close")
        return took

    async def crowd(self, act: Callable[[str], Awaitable[float]], total: int, at_once: int = 1) -> list[float]:
        turns, results = iter(range(total)), []

        async def one(person: str) -> None:
            for _ in turns:
                results.append(await act(person))

        await asyncio.gather(*(one(self.person(number)) for number in range(at_once)))
        return results

    def verify(self) -> None:
        if self._fault:
            raise Failed(self._fault)
        file = self.folder / "payments.txt"
        paid, approved = Counter(file.read_text().split() if file.exists() else ()), Counter(self.approved)
        if paid != approved:
            raise Failed(f"Paid too often: {list(paid - approved)}. Not paid: {list(approved - paid)}.")
        refused = [each for each in self.slack.rejections if (each.method, each.error) not in _HARMLESS]
        if rejected := [*refused, *self.model.rejections]:
            raise Failed(f"{len(rejected)} requests were rejected. The first: {rejected[0]}")


@asynccontextmanager
async def new_world(options: Options) -> AsyncIterator[World]:
    """Leaving checks that each approved write ran once, that no other did, and that no request was rejected."""
    OUTPUT.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=OUTPUT) as folder:
        world = World(Path(folder), options)
        await world.slack.start()
        relay = asyncio.create_task(world.relay())
        try:
            async with world.model:
                yield world
        finally:
            relay.cancel()
            await world.slack.close()
        world.verify()
