"""Whether a list of a given length fits in one run."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import ceil

from runtime.analysis.bounds import items_in_budget
from runtime.analysis.flow import Flow
from runtime.analysis.worst_case import WorstCases
from runtime.config.agents import Agent


@dataclass(frozen=True)
class Batch:
    phase: str
    items: int
    at_once: int
    calls: float
    """Of tools and models."""
    seconds: float
    recorded: bool
    """Whether `seconds` comes from timings. If not, it is the most."""
    item_seconds_allowed: float
    """The average at which the list just fits the run's clock."""
    over: dict[str, float]
    """The limits that the list passes. The clock is among them only on recorded timings."""
    one_run_per_item: bool


def batches(flow: Flow, items: int, cases: WorstCases, timings: Mapping[str, float]) -> Iterator[Batch]:
    limits = flow.config.settings.execution
    clock = "run_timeout", limits.run_timeout
    if isinstance(flow.owner, Agent):
        # With nobody to press Continue, a script gets all the turns of a firing.
        turns = limits.firing.turns * flow.owner.turn_limits(limits).timeout
        clock = (
            "firing.timeout" if limits.firing.timeout <= turns else "firing.turns",
            min(turns, limits.firing.timeout),
        )
    for name, step in flow.steps.items():
        if not isinstance(step.for_each, str):
            continue
        one, lanes, ceiling = cases.item(flow, step), cases.lanes(flow, step), cases.ceiling(step)
        waves, recorded = ceil(items / lanes), (step.call or step.kind) in timings
        over: dict[str, float] = {}
        if items > ceiling:
            over["max_items" if ceiling == step.max_items else "backlog" if one.starts else "function.items"] = ceiling
        if not isinstance(flow.owner, Agent) and items > items_in_budget(flow, step, cases):
            over["function.calls"] = limits.function.calls
        if recorded and waves * one.seconds > clock[1]:
            over[clock[0]] = limits.firing.turns if clock[0] == "firing.turns" else clock[1]
        calls, split = items * (one.calls + one.requests), bool(over) and step.kind != "start"
        yield Batch(name, items, lanes, calls, waves * one.seconds, recorded, clock[1] / waves, over, split)
