"""Which limit, if any, a run has reached."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from runtime.config.config import Config
from runtime.config.values import DAY
from runtime.engine.moves import End, Scene
from runtime.ports import Usage
from runtime.record.fold_run import begins_firing, resumes_turn
from runtime.record.run import Run, Talk
from runtime.record.values import Stop

FIRING_TOKENS = "firing.tokens"

_LONGEST_CYCLE = 4
_TOGETHER = 0.05
_PERIODS = {"day": "%Y-%m-%d", "month": "%Y-%m"}
_LASTING = ("firing.", "spend.", "delegation.", "timeout")


class Cap(NamedTuple):
    key: str
    limit: str
    payer: str
    """An agent, or nobody for the deployment."""
    dollars: float

    def spent(self, tallies: Mapping[str, float]) -> float:
        """Rounded, since 0.7 + 0.1 is less than 0.8."""
        return round(tallies.get(self.key, 0), 9)


# Tallies


def spend_key(period: str, now: float, payer: str = "") -> str:
    return f"spend:{_period(period, now // DAY)}:{payer}"


@lru_cache(maxsize=8)
def _period(period: str, day: float) -> str:
    return datetime.fromtimestamp(day * DAY, UTC).strftime(_PERIODS[period])


def tokens_key(run: str) -> str:
    return f"tokens:{run}"


def calls_key(run: Run) -> str:
    lineage = run.started.lineage
    return f"calls:{lineage.budget if lineage and lineage.budget else run.id}"


def keys_of(run: str) -> list[str]:
    """The tallies that may be that run's own."""
    return [tokens_key(run), f"calls:{run}"]


def payers(run: Run) -> list[str]:
    inherited = run.started.lineage.payers if run.started.lineage else []
    return inherited if run.is_function or run.started.name in inherited else [*inherited, run.started.name]


def caps(run: Run, config: Config, now: float) -> Iterator[Cap]:
    for payer in ("", *payers(run)):
        if payer and payer not in config.agents:
            continue
        spend = config.agents[payer].limits.spend if payer else config.settings.execution.spend
        if spend.day is not None:
            yield Cap(spend_key("day", now, payer), "spend.day", payer, spend.day)
        if spend.month is not None:
            yield Cap(spend_key("month", now, payer), "spend.month", payer, spend.month)


def tallies_needed(run: Run, config: Config, now: float) -> list[str]:
    families = [*(run.started.lineage.ceilings if run.started.lineage else ()), *([run.id] if run.children else ())]
    calls = [calls_key(run)] if run.is_function else []
    return [*(cap.key for cap in caps(run, config, now)), *map(tokens_key, families), *calls]


def charges(run: Run, usage: Usage, now: float) -> dict[str, float]:
    families = [*run.ancestors, *([run.id] if run.children else ())]
    spend = [spend_key(period, now, payer) for period in _PERIODS for payer in ("", *payers(run))]
    return dict.fromkeys(map(tokens_key, families), usage.tokens) | dict.fromkeys(spend, usage.dollars or 0.0)


def family_tokens(scene: Scene) -> float:
    """The run's own, and those of its children."""
    return scene.run.untallied + scene.tallies.get(tokens_key(scene.run.id), 0)


# Limits


def _first_reached(*stops: Stop) -> Stop | None:
    return next((stop for stop in stops if stop.used >= stop.allowed), None)


def is_of_one_turn(stop: Stop) -> bool:
    """Whether a fresh turn would get past it."""
    return not stop.limit.startswith(_LASTING)


def time_limit(scene: Scene) -> Stop:
    """The one with the least time left, whether or not it is reached."""
    run, execution, lineage = scene.run, scene.execution, scene.run.started.lineage
    clocks = []
    if run.is_function:
        clocks += [("run_timeout", scene.clock, execution.run_timeout)]
    else:
        used = scene.clock - run.turn.began
        clocks += [("turn.timeout", used, scene.limits.timeout)]
        clocks += [("firing.timeout", run.firing.seconds + used, execution.firing.timeout)]
    if lineage and lineage.seconds is not None and not run.conclusion:
        clocks += [(lineage.limit, scene.clock, lineage.seconds)]
    limit, used, allowed = clocks.pop()
    for other in reversed(clocks):
        # Of two that end together, the lasting one is the one to name.
        if other[2] - other[1] < allowed - used - _TOGETHER:
            limit, used, allowed = other
    return Stop("out_of_time", limit, min(used, allowed), allowed)


def before_turn(scene: Scene) -> Stop | None:
    run, firing = scene.run, scene.execution.firing
    if run.is_function or begins_firing(run) or resumes_turn(run):
        return None
    return _first_reached(
        Stop("out_of_turns", "firing.turns", run.firing.turns, firing.turns),
        Stop("out_of_time", "firing.timeout", run.firing.seconds, firing.timeout),
        firing_tokens(scene),
    )


def steps_allowed(scene: Scene) -> int:
    lineage = scene.run.started.lineage
    return scene.execution.max_steps if lineage is None or lineage.steps is None else lineage.steps


def before_step(scene: Scene) -> Stop | None:
    most = scene.execution.max_steps
    # A nested function has what its callers left.
    return _first_reached(Stop("out_of_steps", "max_steps", scene.run.turn.steps + most - steps_allowed(scene), most))


def function_calls(scene: Scene) -> Stop:
    used = scene.tallies.get(calls_key(scene.run), 0) + scene.charges
    return Stop("out_of_steps", "function.calls", used, scene.execution.function.calls)


def spend(scene: Scene) -> Stop | None:
    """No cap can keep a `finally` phase from running."""
    if scene.run.cleaning:
        return None
    found = caps(scene.run, scene.config, scene.now)
    return _first_reached(*(Stop("out_of_budget", c.limit, c.spent(scene.tallies), c.dollars) for c in found))


def renewal(cap: Stop, now: float) -> float:
    """When the period of a cap that `spend` gave is over."""
    today = now // DAY * DAY
    if cap.limit == "spend.day":
        return today + DAY
    return (datetime.fromtimestamp(today, UTC).replace(day=1) + timedelta(days=31)).replace(day=1).timestamp()


def firing_tokens(scene: Scene) -> Stop:
    used = family_tokens(scene) - scene.run.firing.tokens_before
    return Stop("out_of_tokens", FIRING_TOKENS, used, scene.execution.firing.tokens)


def _inherited(scene: Scene) -> Stop | End | None:
    """Past a firing's tokens it waits for a person. Past a turn's it fails, and the model that called it is told."""
    run, lineage = scene.run, scene.run.started.lineage
    # Once a person has acted on a child, it is past the turn that started it.
    if lineage is None or run.attended or run.conclusion:
        return None
    for ancestor, ceiling in lineage.ceilings.items():
        if (over := scene.tallies.get(tokens_key(ancestor), 0) - ceiling.at) >= 0:
            stop = Stop("out_of_tokens", ceiling.limit, ceiling.allowed + over, ceiling.allowed)
            message = f"It reached its caller's limit {stop.limit}: {stop.figures}."
            return stop if stop.limit == FIRING_TOKENS else End("failed", replace(stop.failure, message=message))
    return None


def before_request(scene: Scene, talk: Talk) -> Stop | End | None:
    """The limits of the whole run."""
    run = scene.run
    stops = []
    if not run.is_function:
        tokens = family_tokens(scene)
        stops += [
            firing_tokens(scene),
            _repeats(scene, talk),
            Stop("out_of_rounds", "turn.rounds", run.turn.rounds + scene.asks, scene.limits.rounds),
            Stop("out_of_tokens", "turn.tokens", tokens - run.turn.tokens_before, scene.limits.tokens),
        ]
    return spend(scene) or _inherited(scene) or _first_reached(*stops)


def of_step(scene: Scene, talk: Talk) -> Stop | None:
    """The limits of one `prompt` step, or one item of a phase."""
    assert scene.run.visit
    return _first_reached(
        Stop("out_of_rounds", "max_iterations", talk.rounds, scene.run.visit.step.max_iterations),
        Stop("out_of_rounds", "model_requests_per_step", talk.requests, scene.execution.model_requests_per_step),
    )


def of_aside(scene: Scene, talk: Talk) -> Stop | None:
    """An aside has a turn's limits to itself."""
    return spend(scene) or _first_reached(
        _repeats(scene, talk),
        Stop("out_of_rounds", "turn.rounds", talk.rounds, scene.limits.rounds),
        Stop("out_of_tokens", "turn.tokens", talk.tokens, scene.limits.tokens),
    )


def _repeats(scene: Scene, talk: Talk) -> Stop:
    times, seen = scene.limits.repeats, talk.signatures
    cycles = (n for n in range(1, _LONGEST_CYCLE + 1) if len(seen) >= n * times)
    repeating = any(seen[-n * times :] == seen[-n:] * times for n in cycles)
    return Stop("repeating", "turn.repeats", times if repeating else 0, times)
