"""The most that one run can take, when the model spends all that it may and every call takes its whole timeout."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from math import ceil, inf

from runtime.analysis.cost import Cost, call_seconds, either
from runtime.analysis.flow import END, Flow
from runtime.analysis.graphs import components, dearest, is_loop
from runtime.config.agents import Agent
from runtime.config.config import Config
from runtime.config.steps import Approval, Phase, Step, ToolEntry
from runtime.outside.prices import pricer
from runtime.ports import Usage

CALLS_IN_A_ROUND = 64


@dataclass(frozen=True)
class Worst:
    cost: Cost
    limits: dict[str, tuple[float, float]] = field(default_factory=dict)
    """By setting: what the run could ask for, and what it is allowed."""
    loops: tuple[str, ...] = ()
    """Questions and waits that a run can come back to. Each time round can take as much again."""

    @property
    def reached(self) -> dict[str, float]:
        """The limits that it can reach, the soonest first."""
        share = {name: allowed / wanted for name, (wanted, allowed) in self.limits.items() if wanted > allowed}
        return {name: self.limits[name][1] for name in sorted(share, key=share.__getitem__)}


class WorstCases:
    def __init__(
        self,
        config: Config,
        flows: Mapping[str, Flow],
        only_reads: Callable[[str], bool],
        timings: Mapping[str, float] | None = None,
    ) -> None:
        """`timings` stand in for timeouts: seconds by call target, or for `http` or `prompt`."""
        self._config, self._flows, self._only_reads, self._timings = config, flows, only_reads, timings or {}
        self._limits = config.settings.execution
        self.function = cache(self._function)
        self.agent = cache(self._agent)
        self._prices = cache(self._dearest_tokens)

    def ceiling(self, step: Step) -> int:
        """The longest list that a `for_each` accepts."""
        most = self._limits.backlog if step.kind == "start" else self._limits.function.items
        return min(step.max_items or most, most)

    def lanes(self, flow: Flow, step: Step) -> int:
        """How many of its items run at once."""
        settings = self._config.settings
        server = settings.mcp.get((step.call or "").partition(".")[0])
        profile = settings.models[self._config.profiles_for(flow.owner, step)[0]] if step.prompt else server
        return min(self._limits.function.parallel, profile.concurrency if profile else 1024)

    def item(self, flow: Flow, step: Step, depth: int = 0) -> Cost:
        """One item of a step, or the whole of a step without `for_each`."""
        if step.call:
            return self._call(step.call, step, depth)
        if step.http:
            return self._call("http", step, depth)
        if step.prompt:
            requests = min(step.max_iterations, self._limits.model_requests_per_step)
            calls = min(self._limits.tool_calls_per_step, requests * CALLS_IN_A_ROUND)
            return self._request(flow, step) * requests + self._chosen(step.tools, calls, depth)
        return Cost(starts=int(step.kind == "start"))

    def _step(self, flow: Flow, step: Step, depth: int) -> Cost:
        one = self.item(flow, step, depth)
        if step.for_each is None:
            return one + Cost(steps=1)
        items = min(self.ceiling(step), len(step.for_each) if isinstance(step.for_each, list) else inf)
        seconds = one.seconds * ceil(items / self.lanes(flow, step))
        at_once = one.at_once * min(items, self._limits.function.parallel)
        return replace(one * items, seconds=seconds, steps=one.steps + 1, at_once=at_once)

    def _call(self, target: str, step: Step | None, depth: int) -> Cost:
        kind, limits = target.partition(".")[0], self._limits
        if kind == "function":
            cost = self.function(target).cost
        elif kind == "agent":
            cost = self.agent(target, True, depth + 1).cost if depth < limits.delegation.depth else Cost()
        else:
            server = None if target == "http" else self._config.settings.mcp[kind]
            cost = Cost(call_seconds(limits.tool_timeout, server, step), calls=1)
        return replace(cost, seconds=self._timings.get(target, cost.seconds))

    def _chosen(self, tools: list[ToolEntry], calls: int, depth: int) -> Cost:
        """That many calls of a model's choice."""
        one = either(self._call(entry.tool, None, depth) + Cost(waiting=self._approval(entry)) for entry in tools)
        return replace(one * calls, at_once=one.at_once * calls)

    def _approval(self, entry: ToolEntry) -> float:
        if isinstance(entry.approval, Approval):
            return entry.approval.timeout
        unasked = entry.approval == "never" or entry.tool.startswith("agent.") or self._only_reads(entry.tool)
        return 0 if unasked else min(Approval().timeout, self._limits.abandon_after)

    def _request(self, flow: Flow, step: Step | None) -> Cost:
        options = flow.owner.model.options | (step.model.options if step and step.model else {})
        cost = Cost(requests=1, at_once=1)
        for name in self._config.profiles_for(flow.owner, step):
            profile = self._config.settings.models[name]
            reply = max(profile.options.max_tokens, options.get("max_tokens", 0))
            seconds = call_seconds(self._limits.model_timeout, profile, step)
            cost += self._prices(name) + Cost(
                seconds, request_tokens=profile.context_window + reply, reply_tokens=reply
            )
        return replace(cost, tokens=cost.request_tokens, seconds=self._timings.get("prompt", cost.seconds))

    def _dearest_tokens(self, name: str) -> Cost:
        profile = self._config.settings.models[name]
        if (price := pricer(profile)) is None:
            return Cost(input_price=inf)
        # A long request may be charged at a higher rate.
        full = profile.context_window
        read = (Usage(full), Usage(cache_write_tokens=full), Usage(cache_read_tokens=max(full, 10)))
        output = (price(Usage(full, output_tokens=1000)) - price(Usage(full))) / 1000
        counted = max(price(usage) / usage.tokens for usage in read)
        return Cost(context_price=max(map(price, read)), input_price=counted, output_price=output)

    def _function(self, target: str) -> Worst:
        flow, limits = self._flows[target], self._limits
        wanted = sum((self._step(flow, step, 0) for step in flow.steps.values()), Cost())
        budget = limits.function.calls
        return Worst(
            wanted.within(seconds=limits.run_timeout, requests=budget, calls=budget, steps=limits.max_steps),
            {
                "run_timeout": (wanted.seconds, limits.run_timeout),
                "function.calls": (wanted.requests + wanted.calls, budget),
                "max_steps": (wanted.steps, limits.max_steps),
            },
        )

    def _agent(self, target: str, unattended: bool, depth: int = 0) -> Worst:
        """A script runs in stretches, from one question or `wait` to the next. Each has the limits afresh."""
        flow = self._flows[target]
        pauses = {name: step for name, step in flow.steps.items() if step.kind in ("ask", "wait")}
        stretch = self._stretches(flow, set(pauses), unattended, depth)

        def after(name: str) -> Cost:
            if not isinstance(phase := pauses.get(name), Phase):
                return Cost()
            resumed = either(stretch(to, False).cost for to in flow.graph[name])
            return resumed + Cost(waiting=phase.wait or phase.timeout or 0)

        later = dearest(flow.graph, lambda group, onward: sum(map(after, group), either(onward)))
        reachable = flow.walk(True, lambda *_: True, max, bool)
        cleanups = {to for name, to in flow.cleanups.items() if name in reachable}
        first = stretch(flow.first, True)
        cost = sum((stretch(to, False).cost + later[to] for to in cleanups), first.cost + later[flow.first])
        limits = dict(first.limits)
        for start in {*cleanups, *(to for name in pauses if name in reachable for to in flow.graph[name])}:
            limits |= {k: max(v, limits.get(k, v)) for k, v in stretch(start, False).limits.items()}
        looping = {name for group in components(flow.graph) if is_loop(group, flow.graph) for name in group}
        return Worst(cost, limits, tuple(name for name in pauses if name in looping and name in reachable))

    def _stretches(self, flow: Flow, pauses: set[str], unattended: bool, depth: int) -> Callable[[str, bool], Worst]:
        agent, limits = flow.owner, self._limits
        assert isinstance(agent, Agent)
        ways = {
            name: [edge for edge in edges if name not in pauses or edge.way in ("skipped", "on_error")]
            for name, edges in flow.edges.items()
        }
        whole = {name: [edge.to for edge in edges] for name, edges in ways.items()}
        forward = {name: [edge.to for edge in edges if edge.way != "resume_from"] for name, edges in ways.items()}
        fixed, rounds = {END: Cost()}, {END: Cost()}
        for name, phase in agent.script.items():
            talks = phase.kind == "prompt" and phase.for_each is None
            own = Cost() if talks else self._step(flow, phase, depth)
            fixed[name] = replace(own, steps=1) + Cost(lingers=bool(phase.lock or phase.resume == "next_message"))
            rounds[name] = self._round(flow, phase, phase.tools, depth) if talks else Cost()

        def dearest_ahead(costs: Mapping[str, Cost]) -> dict[str, Cost]:
            return dearest(whole, lambda group, onward: either([*onward, *(costs[name] for name in group)]))

        @cache
        def paths(turns: int) -> dict[str, Cost]:
            def through(group: list[str], onward: list[Cost]) -> Cost:
                own = either(fixed[name] for name in group)
                return either(onward) + (own * (turns * limits.max_steps) if is_loop(group, forward) else own)

            once = dearest(forward, through)
            # Each new turn can send a run back to a `resume_from`.
            back = {name: either(once[e.to] for e in edges if e.way == "resume_from") for name, edges in ways.items()}
            return {name: once[name] + replace(again * turns, steps=0) for name, again in dearest_ahead(back).items()}

        round_from = dearest_ahead(rounds)

        @cache
        def stretch(start: str, opens: bool) -> Worst:
            round_ = round_from[start]
            if opens and (not agent.script or (agent.input and not unattended)):
                round_ |= self._round(flow, None, agent.tools, depth)
            # Whatever parks a run ends its turn, and no person need act for the next to begin.
            goes_on = unattended and bool(agent.script)
            turns = limits.firing.turns if goes_on or round_.parks or paths(1)[start].parks else 1
            # Input is collected before the first phase, so no phase can give that conversation more turns.
            talks = turns if round_from[start].requests or round_.parks else int(round_.requests > 0)
            return self._bounded(agent, paths(turns)[start], round_, turns, talks, goes_on, delegated=depth > 0)

        return stretch

    def _round(self, flow: Flow, phase: Step | None, tools: list[ToolEntry], depth: int) -> Cost:
        calls = self._chosen(tools, CALLS_IN_A_ROUND, depth)
        return self._request(flow, phase) + replace(calls, waiting=calls.waiting / CALLS_IN_A_ROUND)

    def _bounded(
        self, agent: Agent, fixed: Cost, round_: Cost, turns: int, talks: int, goes_on: bool, *, delegated: bool
    ) -> Worst:
        """`fixed` is all of a stretch but its model conversations, which can go on in `talks` of its `turns`."""
        limits, turn = self._limits, agent.turn_limits(self._limits)
        rounds = talks * turn.rounds
        wanted = fixed + replace(round_ * rounds, waiting=round_.waiting * turns)
        clocks = {"firing.timeout": limits.firing.timeout} | (
            {"delegation.timeout": limits.delegation.timeout} if delegated else {}
        )
        tokens = limits.firing.tokens + wanted.overshoot
        if not any(target.startswith(("agent.", "function.")) for target in agent.targets):
            tokens = min(tokens, (turns if fixed.tokens else talks) * (turn.tokens + wanted.overshoot))
        seconds = min(turns * turn.timeout, talks * turn.timeout + fixed.seconds, *clocks.values())
        cost = wanted.within(seconds=seconds, tokens=tokens)

        # A model or a loop that has used its whole allowance can still want more.
        in_a_turn: dict[str, tuple[float, float]] = {
            "turn.timeout": (wanted.seconds / max(talks, 1), turn.timeout),
            "turn.tokens": (wanted.tokens / max(talks, 1), turn.tokens),
            "turn.rounds": (rounds and turn.rounds + 1, turn.rounds),
            "max_steps": (
                fixed.steps + (fixed.steps >= turns * limits.max_steps > len(agent.script)),
                limits.max_steps,
            ),
        }
        in_a_firing = {name: (wanted.seconds, allowed) for name, allowed in clocks.items()}
        in_a_firing["firing.tokens"] = wanted.tokens, limits.firing.tokens
        if not goes_on:
            return Worst(cost, in_a_turn)
        needed = max(need / allowed for need, allowed in in_a_turn.values()) * max(talks, 1)
        return Worst(cost, in_a_firing | {"firing.turns": (needed, turns)})
