"""What happened in a run, for the people who may see it."""

from dataclasses import dataclass

from runtime.desk.access import ANYONE, Standing
from runtime.desk.answers import Refused, confirming
from runtime.desk.history import History, family_history
from runtime.desk.requests import Refusal, find
from runtime.engine import limits
from runtime.engine.deployment import Deployment
from runtime.engine.moves import Scene
from runtime.record.run import Run
from runtime.record.values import Stop
from runtime.store import reads
from runtime.store.reads import RunRow


@dataclass(frozen=True, slots=True)
class Account:
    row: RunRow
    run: Run
    history: History
    """With its children's."""
    meters: list[Stop]
    """Its use against each limit, reached or not, as the config now has them."""


async def account_for(deployment: Deployment, person: Standing, id: str) -> Account:
    """Raises Refused or StoreError."""
    store, config, now = deployment.store, deployment.config, deployment.clock.now()
    if person.shut_out:
        raise Refused(person.shut_out)
    try:
        row, run = await find(store, id), await store.read(reads.run_state, id)
    except (Refusal, LookupError):
        raise Refused("The record of this run is no longer kept.") from None
    history = await family_history(store, id)
    with confirming():
        if not await person.among([*config.settings.slack.admins, *_involved(run, history)]):
            raise Refused("Only the person who started this run, its approvers or an admin can see what happened.")
    tallies = await store.read(reads.tally, limits.tallies_needed(run, config, now))
    return Account(row, run, history, _meters(Scene(run, config, now, run.clock, tallies, {})))


def _involved(run: Run, history: History) -> set[str | None]:
    """A record holds more than its cards showed, so a question that `anyone` may answer opens it only to who did."""
    people: set[str | None] = {run.started.requester, *run.askers}
    for deed in (line.deed for line in history.lines):
        if deed.what == "asked":
            people.update(deed.data.get("who", ()))
        elif deed.what in ("voted", "answered"):
            people.add(deed.by)
    return people - {ANYONE}


def _meters(scene: Scene) -> list[Stop]:
    run, execution, firing = scene.run, scene.execution, scene.execution.firing
    steps = [Stop("out_of_steps", "max_steps", run.turn.steps, execution.max_steps)] if run.steps else []
    caps = limits.caps(run, scene.config, scene.now)
    spend = [
        Stop("out_of_budget", f"{cap.limit} {cap.payer}".strip(), scene.tallies[cap.key], cap.dollars) for cap in caps
    ]
    if run.is_function:
        time = Stop("out_of_time", "run_timeout", run.clock, execution.run_timeout)
        return [time, limits.function_calls(scene), *steps, *spend]
    tokens, seconds, turn = limits.family_tokens(scene), run.clock - run.turn.began, scene.limits
    return [
        Stop("out_of_rounds", "turn.rounds", run.turn.rounds, turn.rounds),
        Stop("out_of_time", "turn.timeout", seconds, turn.timeout),
        Stop("out_of_tokens", "turn.tokens", tokens - run.turn.tokens_before, turn.tokens),
        *steps,
        Stop("out_of_turns", "firing.turns", run.firing.turns, firing.turns),
        Stop("out_of_time", "firing.timeout", run.firing.seconds + seconds * run.active, firing.timeout),
        Stop("out_of_tokens", "firing.tokens", tokens - run.firing.tokens_before, firing.tokens),
        *spend,
    ]
