"""Starting a run for a program or an operator. Each function returns once the run is committed."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from runtime.config.agents import Agent
from runtime.config.config import Config
from runtime.config.values import suggest
from runtime.engine import starts
from runtime.ports import Json
from runtime.record.values import Status
from runtime.store import keys, reads, retention
from runtime.store.reads import RunRow
from runtime.store.store import Store
from runtime.store.transition import NewRun, Once, Priority, Queue, Transition, digest

RUN_ID = r"[A-Za-z0-9_-]{1,64}"


@dataclass(eq=False)
class Refusal(Exception):
    """Nothing was changed. The message names the cause, and is fit to show."""

    code: Literal["not_found", "invalid_input", "key_reused", "wrong_state", "queue_full"]
    message: str
    run: RunRow | None = None
    """The run that stands in the way."""

    def __str__(self) -> str:
        return self.message


class Accepted(NamedTuple):
    id: str
    status: Status
    new: bool
    """False when a key showed it to be a repeat."""


@dataclass(frozen=True, slots=True)
class Idempotency:
    key: str
    request: Any
    """All that was asked for, as JSON. Its spacing and the order of its keys do not matter."""
    scope: str = ""
    """Whose set of keys it is in: a webhook's, or that of the callers with the same reach."""

    def once(self, run: str) -> Once:
        return Once(digest("idempotency", self.scope, self.key), run, digest(json.dumps(self.request, sort_keys=True)))

    def keys(self, run: str, target: str) -> list[Once]:
        """The target has a set too, so a retry is safe from any caller, and callers meet only where both reach."""
        return [replace(self, scope=target).once(run), self.once(run)]


def target_of(row: RunRow) -> str:
    return f"{row.kind}.{row.name}"


def api_room(config: Config) -> tuple[list[Queue], int]:
    execution = config.settings.execution
    return ["api", "chat"], execution.concurrency + execution.queue_limit


def no_run(id: str) -> Refusal:
    return Refusal("not_found", f"There is no run {id}." if re.fullmatch(RUN_ID, id) else "That is not a run's id.")


async def find(store: Store, id: str) -> RunRow:
    if re.fullmatch(RUN_ID, id) and (row := await store.glance(reads.run_row, id)):
        return row
    raise no_run(id)


async def start(
    config: Config, store: Store, target: str, input: Json, idempotency: Idempotency | None = None, **about: Any
) -> Accepted:
    """An API run of `agent.NAME` or `function.NAME`. `about` gives its `message`, `channel` and `timeout`."""
    id = starts.new_id(store.clock.now())
    once = idempotency.keys(id, target) if idempotency else []
    try:
        definition = starts.definition_of(config, target)
    except starts.CannotStart as error:
        return await known_or(Refusal("not_found", str(error)), store, once)
    try:
        if isinstance(definition, Agent) and not (definition.script or input or about.get("message", "").strip()):
            raise starts.CannotStart(f"{target} has no script, so it needs a `message` or an `input`.")
        input = starts.checked_input(config, target, input)
        new = NewRun(id, starts.starting(config, target, "api", input, **about), Priority.UNATTENDED, "api")
    except starts.CannotStart as error:
        return await known_or(Refusal("invalid_input", str(error)), store, once)
    return await submit(store, Transition(once=once, room=api_room(config), starts=[new]), id)


async def trigger(
    config: Config,
    store: Store,
    name: str,
    origin: Literal["webhook", "schedule", "dry_run"],
    input: Json,
    idempotency: Idempotency | None = None,
) -> Accepted:
    if name not in config.triggers:
        raise Refusal("not_found", f"There is no trigger `{name}`{suggest(name, config.triggers)}")
    id = starts.new_id(store.clock.now())
    once = idempotency.once(id) if idempotency else None
    try:
        transition = starts.triggered(config, name, origin, input, id, once, dry=id if origin == "dry_run" else None)
    except starts.CannotStart as error:
        return await known_or(Refusal("invalid_input", str(error)), store, [once] if once else [])
    return await submit(store, transition, id)


async def submit(store: Store, transition: Transition, run: str) -> Accepted:
    receipt = await store.commit(transition)
    if first := receipt.first:
        return await repeat(store, first, next(once for once in transition.once if once.key == first.key))
    if receipt.refusal == "stale":
        raise no_run(run)
    if receipt.refusal and transition.room:
        queues, places = transition.room
        setting = "backlog" if "backlog" in queues else "concurrency and queue_limit"
        raise Refusal("queue_full", f"The queue is full: all {places:,} places ({setting}) are taken. Try again soon.")
    return Accepted(run, "queued", new=True)


async def known_or(refusal: Refusal, store: Store, known: Sequence[Once]) -> Accepted:
    """A known key is never refused, even if the config or the run has changed since it was first sent."""
    for once in known:
        if first := await store.glance(keys.spent, once.key):
            return await repeat(store, first, once)
    raise refusal


async def repeat(store: Store, first: Once, again: Once) -> Accepted:
    id = first.run or ""
    row = await store.glance(reads.run_row, id)
    if first.digest != again.digest:
        raise Refusal("key_reused", "This Idempotency-Key was first sent with another request.", row)
    if (status := row.status if row else await store.read(retention.ending_of, id)) is None:
        raise no_run(id)
    return Accepted(id, status, new=False)
