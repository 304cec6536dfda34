"""What a program or an operator can do to a run. None of it answers a question."""

from dataclasses import replace
from functools import partial

from runtime.config.config import Config
from runtime.desk.requests import Accepted, Idempotency, Refusal, api_room, find, known_or, submit, target_of
from runtime.engine import starts
from runtime.record.events import Halted, Heard, Resumed, Started
from runtime.record.run import Run
from runtime.record.values import ENDINGS, Place
from runtime.store import keys, reads
from runtime.store.reads import RunRow
from runtime.store.store import Store
from runtime.store.transition import Mail, NewRun, Once, Priority, Transition, digest, thread_key

_WAITS_FOR = {
    "question": "an answer, which only a person can give, in Slack",
    "approval": "an approval, which only a person can give, in Slack",
    "unknown_outcome": "a person to say, in Slack, whether a write happened",
    "message": "a message",
    "timer": "its timer",
    "lock": "a lock",
    "child": "a run that it called",
}


async def cancel(store: Store, row: RunRow) -> Accepted:
    # A run whose turn is over can still have tasks at work.
    if row.status in ENDINGS and not (await store.read(reads.run_state, row.id)).working:
        raise Refusal("wrong_state", f"Run {row.id} has already ended: it is {row.status}.")
    return await submit(store, Transition(mail=[Mail(row.id, Halted(), Priority.AT_ONCE)]), row.id)


async def resume(store: Store, row: RunRow) -> Accepted:
    if row.status in ENDINGS:
        raise Refusal("wrong_state", f"Run {row.id} has ended: it is {row.status}. Rerun it to start again.")
    if not _can_resume(await store.read(reads.run_state, row.id)):
        state = f"is waiting for {_WAITS_FOR[row.reason]}" if row.reason in _WAITS_FOR else f"is {row.status}"
        raise Refusal("wrong_state", f"There is nothing to resume: run {row.id} {state}.")
    return await submit(store, Transition(mail=[Mail(row.id, Resumed())]), row.id)


def _can_resume(run: Run) -> bool:
    # An answered question under `resume: next_message` parks as `message`, and so does a model that asked for one.
    answered = run.parked == "message" and run.visit and run.visit.asking
    return bool(run.stop or run.fault or answered)


async def tell(config: Config, store: Store, row: RunRow, text: str, idempotency: Idempotency | None) -> Accepted:
    if row.kind == "function":
        raise Refusal("wrong_state", f"Run {row.id} is a function's, and a function takes no messages.")
    _refuse_child(row, "send the message to")
    mail = Mail(row.id, Heard(config.secrets.scrub(text)), Priority.UNATTENDED, queue="api")
    once = idempotency.keys(row.id, target_of(row)) if idempotency else []
    # Only a new turn is new work. Any other message is one that the run may be waiting for.
    room = api_room(config) if row.status in ENDINGS else None
    return await submit(store, Transition(once=once, room=room, mail=[mail]), row.id)


async def rerun(
    config: Config, store: Store, row: RunRow, idempotency: Idempotency | None = None, *, queued: bool = False
) -> Accepted:
    """A new run in the same thread, under today's definition. With `queued`, a full queue refuses it."""
    id = starts.new_id(store.clock.now())
    once = idempotency.keys(id, target_of(row)) if idempotency else []
    try:
        started, latest = await plan_rerun(config, store, row)
    except Refusal as refusal:
        return await known_or(refusal, store, once)
    # Two reruns at once would make each write twice, so a run has only one successor.
    succession = Once(_successor_key(latest.id), id)
    transition = Transition(
        once=[*once, succession],
        room=api_room(config) if queued else None,
        starts=[NewRun(id, started, Priority.UNATTENDED, "api" if queued else None)],
    )
    if started.channel and started.thread:
        transition.also = partial(keys.hand_over, key=thread_key(Place(started.channel, started.thread)), run=id)
    accepted = await submit(store, transition, id)
    if not accepted.new:
        return await known_or(_still_going(row, await find(store, accepted.id)), store, once)
    return accepted


async def plan_rerun(config: Config, store: Store, row: RunRow) -> tuple[Started, RunRow]:
    """The rerun's first event, and the last run of this one's line. Raises Refusal."""
    _refuse_child(row, "rerun")
    if row.status not in ENDINGS:
        raise Refusal("wrong_state", f"Run {row.id} is still {row.status}. Cancel it, or let it end, before a rerun.")
    latest = [row, *await reruns_of(store, row)][-1]
    if latest.status not in ENDINGS:
        raise _still_going(row, latest)
    run = await store.read(reads.run_state, row.id)
    about = {"message": run.started.message, "requester": row.requester, "trigger": row.trigger, "rerun_of": row.id}
    try:
        input = starts.checked_input(config, target_of(row), run.context["input"])
        started = starts.starting(config, target_of(row), "rerun", input, **about)
    except starts.CannotStart as error:
        raise Refusal("wrong_state", f"Run {row.id} cannot be rerun. {error}") from None
    return replace(started, channel=latest.channel, thread=latest.thread, dry=row.dry), latest


async def reruns_of(store: Store, row: RunRow) -> list[RunRow]:
    """Oldest first."""
    found: list[RunRow] = []
    id = row.id
    while (once := await store.glance(keys.spent, _successor_key(id))) and once.run:
        # Retention may have removed it.
        found += filter(None, [await store.glance(reads.run_row, id := once.run)])
    return found


def _successor_key(run: str) -> str:
    return digest("rerun", run)


def _still_going(row: RunRow, latest: RunRow) -> Refusal:
    return Refusal("wrong_state", f"Run {row.id} already has a rerun, {latest.id}, which is {latest.status}.", latest)


def _refuse_child(row: RunRow, instead: str) -> None:
    if row.parent:
        raise Refusal("wrong_state", f"Run {row.id} is part of run {row.root}; {instead} that one.")
