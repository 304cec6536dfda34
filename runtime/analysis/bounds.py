"""Numbers that an author wrote, and that a smaller number elsewhere overrules."""

from collections.abc import Iterable, Iterator
from math import inf

from runtime.analysis.flow import Finding, Flow
from runtime.analysis.worst_case import WorstCases
from runtime.config.agents import Agent
from runtime.config.config import Config
from runtime.config.steps import Step
from runtime.config.values import Where, spell


def hidden_in_settings(config: Config, flows: Iterable[Flow]) -> Iterator[Finding]:
    settings, limits, source = config.settings, config.settings.execution, config.sources["settings"]
    sends_http = any(step.http for flow in flows for step in flow.steps.values())

    def hidden(where: Where, seconds: float, smaller: dict[str, float]) -> Iterator[Finding]:
        if where in source.lines and (message := _hidden(seconds, smaller)):
            yield Finding(source.problem(where, message), "hidden_timeout")

    for section, key, profiles in (("models", "model_timeout", settings.models), ("mcp", "tool_timeout", settings.mcp)):
        overall = getattr(limits, key)
        for name, profile in profiles.items():
            yield from hidden(
                (section, name, "request_timeout"), profile.request_timeout, {f"execution.{key}": overall}
            )
        # One that no profile's `request_timeout` makes use of was raised in vain.
        short = {f"{section}.{name}.request_timeout": profile.request_timeout for name, profile in profiles.items()}
        used = any(profile.request_timeout * profile.retry.max_attempts >= overall for profile in profiles.values())
        if not used and not (section == "mcp" and sends_http):
            yield from hidden(("execution", key), overall, short)
        longest = max(limits.turn.timeout, limits.run_timeout if config.functions else 0)
        clock = "execution.turn.timeout" if longest == limits.turn.timeout else "execution.run_timeout"
        yield from hidden(("execution", key), overall, {clock: longest})
    firing = {"execution.firing.timeout": limits.firing.timeout}
    yield from hidden(("execution", "turn", "timeout"), limits.turn.timeout, firing)
    yield from hidden(("execution", "delegation", "timeout"), limits.delegation.timeout, firing)
    turn = {"execution.turn.timeout": limits.turn.timeout}
    yield from hidden(("execution", "delegation", "wait"), limits.delegation.wait, turn)


def overruled(flow: Flow, cases: WorstCases) -> Iterator[Finding]:
    limits, in_function = flow.config.settings.execution, not isinstance(flow.owner, Agent)
    for name, step in flow.steps.items():
        if step.timeout and step.kind != "ask" and (message := _hidden(step.timeout, _timeouts_around(flow, step))):
            yield flow.found(flow.at(name, "timeout"), "hidden_timeout", message)
        if "max_iterations" in step.model_fields_set and step.max_iterations > limits.model_requests_per_step:
            message = f"is never reached: execution.model_requests_per_step is {limits.model_requests_per_step}"
            yield flow.found(flow.at(name, "max_iterations"), "hidden_limit", message)
        ceiling = cases.ceiling(step)
        if step.max_items and step.max_items > ceiling:
            limit = "backlog" if step.kind == "start" else "function.items"
            message = f"is never reached: execution.{limit} is {ceiling:,}"
            yield flow.found(flow.at(name, "max_items"), "hidden_limit", message)
        if isinstance(step.for_each, list) and len(step.for_each) > ceiling:
            message = f"has {len(step.for_each):,} items, and more than {ceiling:,} are refused"
            yield flow.found(flow.at(name, "for_each"), "items_over_budget", message, error=True)
        elif in_function and step.for_each is not None and (fit := items_in_budget(flow, step, cases)) < inf:
            items = len(step.for_each) if isinstance(step.for_each, list) else ceiling
            if fit < items:
                message = f"takes {items:,} items, but execution.function.calls, {limits.function.calls:,}, "
                message += f"may run out after {fit:,.0f}; lower `max_items` or raise the budget"
                yield flow.found(flow.at(name, "for_each"), "items_over_budget", message)
    if in_function and len(flow.steps) > limits.max_steps:
        message = f"has {len(flow.steps)} steps, and cannot finish within execution.max_steps, {limits.max_steps}"
        yield flow.found(("steps",), "hidden_limit", message, error=True)


def items_in_budget(flow: Flow, step: Step, cases: WorstCases) -> float:
    """How many items a function's calls are sure to cover, if each of its lists is that long."""
    costs = [(cases.item(flow, each), each.for_each is not None) for each in flow.steps.values()]
    once, for_each = (sum(c.requests + c.calls for c, repeated in costs if repeated is r) for r in (False, True))
    own = cases.item(flow, step)
    budget = flow.config.settings.execution.function.calls
    return max(budget - once, 0) // for_each if own.requests + own.calls else inf


def _timeouts_around(flow: Flow, step: Step) -> dict[str, float]:
    settings, limits = flow.config.settings, flow.config.settings.execution
    kind = (step.call or "").partition(".")[0]
    if kind in ("function", "agent"):
        child = (
            ("run_timeout", limits.run_timeout)
            if kind == "function"
            else ("delegation.timeout", limits.delegation.timeout)
        )
        return {f"execution.{child[0]}": child[1]}
    around = {"execution.run_timeout": limits.run_timeout}
    if isinstance(flow.owner, Agent):
        around = {"turn.timeout": flow.owner.turn_limits(limits).timeout}
    if step.prompt:
        name = flow.config.profiles_for(flow.owner, step)[0]
        around["execution.model_timeout"] = limits.model_timeout
        around[f"models.{name}.request_timeout"] = settings.models[name].request_timeout
    else:
        around["execution.tool_timeout"] = limits.tool_timeout
        if step.call:
            around[f"mcp.{kind}.request_timeout"] = settings.mcp[kind].request_timeout
    return around


def _hidden(seconds: float, others: dict[str, float]) -> str:
    smaller = [f"{name} is {spell(bound)}" for name, bound in others.items() if bound < seconds]
    return f"{spell(seconds)} is never reached: {' and '.join(smaller)}" if smaller else ""
