"""What happened in a run, for the people who may see it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

from runtime.desk.access import ANYONE, Standing
from runtime.desk.answers import Refused, confirming
from runtime.desk.history import Deed, History, Line, family_history
from runtime.desk.requests import Refusal, find
from runtime.engine import limits
from runtime.engine.deployment import Deployment
from runtime.engine.moves import Scene
from runtime.record.events import TurnBegan
from runtime.record.fold import Entry, fold, replay
from runtime.record.run import Run
from runtime.record.values import Stop
from runtime.store import reads
from runtime.store.reads import RunRow
from runtime.store.records import read_records


@dataclass(frozen=True, slots=True)
class Account:
    row: RunRow
    run: Run
    history: History
    """With its children's."""
    meters: list[Stop]
    """The most that it has used of each limit, as the config now has them."""


async def account_for(deployment: Deployment, person: Standing, id: str) -> Account:
    """Raises Refused or StoreError."""
    store, config, now = deployment.store, deployment.config, deployment.clock.now()
    if person.shut_out:
        raise Refused(person.shut_out)
    try:
        row, record = await find(store, id), list((await store.read(read_records, [id]))[id])
    except (Refusal, LookupError):
        raise Refused("The record of this run is no longer kept.") from None
    run, history = replay(id, record), await family_history(store, id)
    with confirming():
        if not await person.among([*config.settings.slack.admins, *_involved(run, history)]):
            raise Refused("Only the person who started this run, its approvers or an admin can see what happened.")
    tallies = await store.read(reads.tally, limits.tallies_needed(run, config, now))
    meters = _meters(Scene(run, config, now, run.clock, tallies, {}), record)
    return Account(row, run, replace(history, lines=list(_without_echoes(history.lines))), meters)


def _involved(run: Run, history: History) -> set[str | None]:
    """A record holds more than its cards showed, so a question that `anyone` may answer opens it only to who did."""
    people: set[str | None] = {run.started.requester, *run.askers}
    for deed in (line.deed for line in history.lines):
        if deed.what == "asked":
            people.update(deed.data.get("who", ()))
        elif deed.what in ("voted", "answered"):
            people.add(deed.by)
    return people - {ANYONE}


def _without_echoes(lines: list[Line]) -> Iterator[Line]:
    """An audit has the first message twice, and the deciding vote beside its answer. A reader needs each once."""
    for line, following in zip_longest(lines, lines[1:]):
        deed, next_deed = line.deed, following.deed if following else Deed("")
        same = (deed.by, deed.text) == (next_deed.by, next_deed.text)
        if not (same and (deed.what, next_deed.what) in (("started", "heard"), ("voted", "answered"))):
            yield line


def _meters(scene: Scene, record: list[Entry]) -> list[Stop]:
    run, execution = scene.run, scene.execution
    spend = [
        Stop("out_of_budget", f"{cap.limit} {cap.payer}".strip(), scene.tallies[cap.key], cap.dollars)
        for cap in limits.caps(run, scene.config, scene.now)
    ]
    if run.is_function:
        time = Stop("out_of_time", "run_timeout", run.clock, execution.run_timeout)
        return [time, limits.function_calls(scene), *_steps(scene, run), *spend]
    return [*(max(each, key=lambda stop: stop.used) for each in zip(*_turns(scene, record), strict=True)), *spend]


def _turns(scene: Scene, record: list[Entry]) -> Iterator[list[Stop]]:
    """The meters as each turn left them."""
    run, worked_until = replay(scene.run.id, record[:1]), 0.0
    for entry in record[1:]:
        worked_until = entry.clock if run.active else worked_until
        if isinstance(entry.event, TurnBegan):
            yield _of_turn(scene, run, worked_until, entry.event.tokens)
        fold(run, entry)
    yield _of_turn(scene, run, worked_until, limits.family_tokens(scene))


def _of_turn(scene: Scene, run: Run, clock: float, tokens: float) -> list[Stop]:
    turn, firing, seconds = scene.limits, scene.execution.firing, max(clock - run.turn.began, 0)
    return [
        Stop("out_of_rounds", "turn.rounds", run.turn.rounds, turn.rounds),
        Stop("out_of_time", "turn.timeout", seconds, turn.timeout),
        Stop("out_of_tokens", "turn.tokens", tokens - run.turn.tokens_before, turn.tokens),
        *_steps(scene, run),
        Stop("out_of_turns", "firing.turns", run.firing.turns, firing.turns),
        Stop("out_of_time", "firing.timeout", run.firing.seconds + seconds * run.active, firing.timeout),
        Stop("out_of_tokens", "firing.tokens", tokens - run.firing.tokens_before, firing.tokens),
    ]


def _steps(scene: Scene, run: Run) -> list[Stop]:
    return [Stop("out_of_steps", "max_steps", run.turn.steps, scene.execution.max_steps)] if run.steps else []
