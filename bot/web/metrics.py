"""Prometheus metrics. Counters and histograms are this process's; gauges are the whole database's."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeVar

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

from runtime.engine.deployment import Watcher
from runtime.ports import Usage
from runtime.record import events as e
from runtime.record.fold import Entry
from runtime.record.run import Run
from runtime.store.figures import asked_at, figures
from runtime.store.store import Store

T = TypeVar("T")

_WORK = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 240, 600)
_PEOPLE = (10, 60, 300, 900, 3600, 4 * 3600, 86400, 7 * 86400)
_REMEMBERED = 10_000
"""Another process may finish what this one saw begin, and nobody may ever scrape."""


class Metrics(Watcher):
    def __init__(self, store: Store) -> None:
        self._store = store
        self._registry = registry = CollectorRegistry()
        self._turns: OrderedDict[str, float] = OrderedDict()
        """By run, when its open turn began, on its own clock."""
        self._heard: OrderedDict[str, float] = OrderedDict()
        """By run, when its oldest unanswered message came."""
        self._answers: OrderedDict[str, tuple[str, float]] = OrderedDict()
        """By question, its agent and when it was answered. Only the store knows when it was asked."""

        def counter(name: str, help: str, *labels: str) -> Callable[..., Counter]:
            return cache(Counter(f"handrail_{name}", help, labels, registry=registry).labels)

        def gauge(name: str, help: str, *labels: str) -> Gauge:
            return Gauge(f"handrail_{name}", help, labels, registry=registry)

        def histogram(name: str, help: str, buckets: Sequence[float]) -> Callable[[str], Histogram]:
            made = Histogram(f"handrail_{name}_seconds", help, ["agent"], registry=registry, buckets=buckets)
            return cache(made.labels)

        self._open = gauge("runs", "Runs that have not ended.", "status")
        self._queue_age = gauge("queue_age_seconds", "How long the oldest due run has waited.", "priority")
        self._posts = gauge("outbox_posts", "Posts and callbacks not yet delivered.")
        self._post_age = gauge("outbox_age_seconds", "How long the oldest of them has waited.")
        self._turn = histogram("turn", "A turn's working time.", _WORK)
        self._reply = histogram("reply", "From a message to the agent's next post.", _WORK)
        self._answer = histogram("answer", "From a question to a person's answer.", _PEOPLE)
        self._settled = counter("questions", "Questions, by how they ended.", "agent", "outcome")
        self._ended = counter("runs_ended", "Endings. A chat run has one for each answer.", "agent", "status")
        self._stops = counter("limit_stops", "Stops and failures at a limit.", "agent", "limit")
        self._tokens = counter("tokens", "Model tokens.", "agent", "kind")
        self._spend = counter("spend_dollars", "Spend on models whose price is known.", "agent")
        self._unpriced = counter("unpriced_replies", "Replies from models whose price is unknown.", "agent")
        self.responses = counter("http_responses", "HTTP responses.", "route", "status")

    def committed(self, run: Run, entries: Sequence[Entry]) -> None:
        agent = run.started.name
        for _, at, clock, event in entries:
            if isinstance(event, e.TurnBegan | e.Stopped | e.Parked | e.Concluded) and run.id in self._turns:
                self._turn(agent).observe(clock - self._turns.pop(run.id))
            if isinstance(event, e.Said | e.Asked) and run.id in self._heard:
                self._reply(agent).observe(at - self._heard.pop(run.id))
            match event:
                case e.TurnBegan():
                    _remember(self._turns, run.id, clock)
                    if run.started.origin == "chat" and run.turns == 1:
                        _remember(self._heard, run.id, run.created)
                case e.Heard(turn=True):
                    _remember(self._heard, run.id, at)
                case e.Replied(usage=usage) | e.Summarised(usage=usage):
                    self._spent(agent, usage)
                case e.Stopped(stop=stop):
                    self._stops(agent, stop.limit).inc()
                case e.Settled(question=question, verdict=verdict):
                    self._settled(agent, verdict.how).inc()
                    if verdict.how == "answered":
                        _remember(self._answers, question, (agent, verdict.at))
                case e.Ended(status=status, error=error):
                    self._ended(agent, status).inc()
                    self._heard.pop(run.id, None)
                    if error and error.limit:
                        self._stops(agent, error.limit).inc()

    def _spent(self, agent: str, usage: Usage) -> None:
        for kind in ("input", "output", "cache_write", "cache_read"):
            self._tokens(agent, kind).inc(getattr(usage, f"{kind}_tokens"))
        if usage.dollars is None:
            self._unpriced(agent).inc()
        else:
            self._spend(agent).inc(usage.dollars)

    async def scrape(self) -> bytes:
        now = await self._store.read(figures, self._store.clock.now())
        for status, count in now.runs.items():
            self._open.labels(status).set(count)
        for priority, age in now.queue_age.items():
            self._queue_age.labels(priority.name.lower()).set(age)
        self._posts.set(now.posts)
        self._post_age.set(now.post_age)
        for question, asked in (await self._store.read(asked_at, list(self._answers))).items():
            if answer := self._answers.pop(question, None):
                self._answer(answer[0]).observe(answer[1] - asked)
        return generate_latest(self._registry)


def _remember(memory: OrderedDict[str, T], key: str, value: T) -> None:
    memory.setdefault(key, value)
    if len(memory) > _REMEMBERED:
        memory.popitem(last=False)
