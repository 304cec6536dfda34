"""The most that one run can take, when the model spends all that it may and every call takes its whole timeout."""

from collections.abc import Callable, Collection, Mapping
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


@dataclass(frozen=True)
class _Manner:
    unattended: bool
    delegated: bool = False
    cleaning: bool = False
    """It is the run's `finally` phases, which nobody attends and no caller's clock cuts short."""

    def goes_on(self, agent: Agent) -> bool:
        """Whether it takes another turn by itself at a turn's limit."""
        return self.unattended and bool(agent.script)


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
        self._asks = cache(self._can_ask)
        self._prices = cache(self._dearest_tokens)

    def ceiling(self, step: Step) -> int:
        """The longest list that a `for_each` accepts."""
        most = self._limits.backlog if step.kind == "start" else self._limits.function.items
        return min(step.max_items or most, most)

    def lanes(self, flow: Flow, step: Step) -> int:
        """How many of its items run at once."""
        settings = self._config.settings
        if (step.call or "").startswith("agent."):
            return min(self._limits.function.parallel, self._limits.delegation.children)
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
            request, chosen = self._request(flow, step), self._chosen(step.tools, calls, depth)
            cost = replace(request * requests + chosen, at_once=request.at_once + chosen.at_once)
            return replace(cost, seconds=self._timings.get("prompt", cost.seconds))
        return Cost(starts=int(step.kind == "start"))

    def _step(self, flow: Flow, step: Step, depth: int) -> Cost:
        one = self.item(flow, step, depth)
        if step.for_each is None:
            return one + Cost(steps=1)
        items = min(self.ceiling(step), len(step.for_each) if isinstance(step.for_each, list) else inf)
        # Whatever the items call, they may all have to queue for.
        servers = self._config.settings.mcp
        targets = [target.partition(".")[0] for target in (step.call, *(entry.tool for entry in step.tools)) if target]
        lanes = min(
            self.lanes(flow, step), *(servers[name].concurrency if name in servers else 1 for name in targets), inf
        )
        seconds = one.seconds * ceil(items / lanes)
        at_once = one.at_once * min(items, self._limits.function.parallel)
        return replace(one * items, seconds=seconds, steps=one.steps + 1, at_once=at_once)

    def _call(self, target: str, step: Step | None, depth: int) -> Cost:
        kind, limits = target.partition(".")[0], self._limits
        if kind == "function":
            cost = self.function(target).cost
            cost = cost.within(seconds=step.timeout + cost.overtime) if step and step.timeout else cost
        elif kind == "agent":
            cost = self.agent(target, True, depth + 1).cost if depth < limits.delegation.depth else Cost()
        else:
            server = None if target == "http" else self._config.settings.mcp[kind]
            seconds = call_seconds(limits.tool_timeout, server, step)
            reads = step.http.strength == "read" if step and step.http else self._only_reads(target)
            return Cost(self._timings.get(target, seconds), calls=1, winding_up=0 if reads else seconds)
        return replace(cost, seconds=self._timings.get(target, cost.seconds), rounds=0, overtime=cost.winding_up)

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
        cost = Cost(requests=1, rounds=1, at_once=1)
        for name in self._config.profiles_for(flow.owner, step):
            profile = self._config.settings.models[name]
            both = profile.options.model_dump(), options
            reply = max(each.get(key, 0) for each in both for key in ("max_tokens", "max_completion_tokens"))
            seconds = call_seconds(self._limits.model_timeout, profile, step)
            cost += self._prices(name) + Cost(
                seconds, request_tokens=profile.context_window + reply, reply_tokens=reply
            )
        return replace(cost, tokens=cost.request_tokens)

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
        budget, seconds = limits.function.calls, limits.run_timeout + wanted.overtime
        return Worst(
            wanted.within(seconds=seconds, requests=budget, calls=budget, steps=limits.max_steps),
            {
                "run_timeout": (wanted.seconds, limits.run_timeout),
                "function.calls": (wanted.requests + wanted.calls, budget),
                "max_steps": (wanted.steps, limits.max_steps),
            },
        )

    def _can_ask(self, target: str) -> bool:
        flows = (self._flows[each] for each in self._config.reach(target))
        return any(step.kind == "ask" for flow in flows for step in flow.steps.values())

    def _is_pause(self, step: Step) -> bool:
        """An answer renews the limits of every run that was waiting for it."""
        return step.kind in ("ask", "wait") or ((step.call or "").startswith("agent.") and self._asks(step.call or ""))

    def _agent(self, target: str, unattended: bool, depth: int = 0) -> Worst:
        """A script runs in stretches, from one question or `wait` to the next. Each has the limits afresh."""
        flow = self._flows[target]
        pauses = {name: step for name, step in flow.steps.items() if self._is_pause(step)}
        reachable = flow.walk(True, lambda *_: True, max, bool)
        limits: dict[str, tuple[float, float]] = {}

        def onwards(starts: Collection[str], manner: _Manner) -> Cost:
            """From each of these phases to the end."""
            stretch = self._stretches(flow, set(pauses), manner, depth)

            def after(name: str) -> Cost:
                if not isinstance(phase := pauses.get(name), Phase):
                    return Cost()
                own = self._step(flow, phase, depth) if phase.call else Cost(waiting=phase.wait or phase.timeout or 0)
                return own + either(stretch(to, False).cost for to in flow.graph[name])

            later = dearest(flow.graph, lambda group, onward: sum(map(after, group), either(onward)))
            firsts = {start: stretch(start, not manner.cleaning) for start in starts}
            resumed = [stretch(to, False) for name in pauses if name in reachable for to in flow.graph[name]]
            for worst in (*firsts.values(), *([] if manner.cleaning else resumed)):
                limits.update({name: max(pair, limits.get(name, pair)) for name, pair in worst.limits.items()})
            return sum((first.cost + later[start] for start, first in firsts.items()), Cost())

        cost = onwards([flow.first], _Manner(unattended, delegated=depth > 0))
        if cleanups := sorted({to for name, to in flow.cleanups.items() if name in reachable}):
            tidying = onwards(cleanups, _Manner(unattended=True, cleaning=True))
            cost += replace(tidying, exempt=tidying.tokens, winding_up=cost.winding_up + tidying.seconds)
        looping = {name for group in components(flow.graph) if is_loop(group, flow.graph) for name in group}
        loops = [name for name in pauses if name in looping and name in reachable]
        for child in sorted(flow.owner.targets) if depth < self._limits.delegation.depth else ():
            inner = self.agent(child, True, depth + 1).loops if child.startswith("agent.") else ()
            loops += [name if "." in name else f"{child}.{name}" for name in inner]
        return Worst(cost, limits, tuple(dict.fromkeys(loops)))

    def _stretches(self, flow: Flow, pauses: set[str], manner: _Manner, depth: int) -> Callable[[str, bool], Worst]:
        agent, limits = flow.owner, self._limits
        assert isinstance(agent, Agent)
        ways = {
            name: [edge for edge in edges if name not in pauses or edge.way in ("skipped", "on_error")]
            for name, edges in flow.edges.items()
        }
        whole = {name: [edge.to for edge in edges] for name, edges in ways.items()}
        forward = {name: [edge.to for edge in edges if edge.way != "resume_from"] for name, edges in ways.items()}
        fixed, rounds, tasks = {END: Cost()}, {END: Cost()}, {END: Cost()}
        for name, phase in agent.script.items():
            talks = phase.kind == "prompt" and phase.for_each is None
            own = Cost() if talks or name in pauses else self._step(flow, phase, depth)
            fixed[name] = replace(own, steps=1) + Cost(lingers=bool(phase.lock or phase.resume == "next_message"))
            rounds[name], tasks[name] = self._talk(flow, phase, phase.tools, depth) if talks else (Cost(), Cost())

        def dearest_ahead(costs: Mapping[str, Cost]) -> dict[str, Cost]:
            return dearest(whole, lambda group, onward: either([*onward, *(costs[name] for name in group)]))

        @cache
        def paths(turns: int) -> dict[str, Cost]:
            def through(group: list[str], onward: list[Cost]) -> Cost:
                own = either(fixed[name] for name in group)
                return either(onward) + (own * (turns * limits.max_steps) if is_loop(group, forward) else own)

            once = dearest(forward, through)
            # Each new turn can send a run back from each phase with a `resume_from`.
            back = {name: either(once[e.to] for e in edges if e.way == "resume_from") for name, edges in ways.items()}
            times = turns * sum(edge.way == "resume_from" for edges in ways.values() for edge in edges)
            return {name: once[name] + replace(again * times, steps=0) for name, again in dearest_ahead(back).items()}

        round_from, task_from = dearest_ahead(rounds), dearest_ahead(tasks)

        @cache
        def stretch(start: str, opens: bool) -> Worst:
            round_, task = round_from[start], task_from[start]
            if opens and not agent.script:
                round_, task = self._talk(flow, None, agent.tools, depth)
            elif opens and agent.input and not manner.unattended:
                round_ |= self._request(flow, None)
            # Whatever parks a run ends its turn, and no person need act for the next to begin.
            parks = round_.parks or task.parks
            turns = limits.firing.turns if manner.goes_on(agent) or parks or paths(1)[start].parks else 1
            # Input is collected before the first phase, so no phase can give that conversation more turns.
            talks = turns if round_from[start].requests or parks else int(round_.requests > 0)
            path, turn = paths(turns)[start], agent.turn_limits(limits)
            children = min(limits.delegation.children, turn.rounds * CALLS_IN_A_ROUND)
            talking = (round_ * turn.rounds + task * children) * talks
            # One turn's approvals and children wait side by side. A task also works beside all else in its run.
            wanted = replace(
                path + talking,
                waiting=path.waiting + max(round_.waiting, task.waiting) * turns,
                at_once=max(path.at_once, round_.at_once) + task.at_once * children,
            )
            return self._bounded(agent, wanted, path, turns, talks, manner)

        return stretch

    def _talk(self, flow: Flow, phase: Step | None, tools: list[ToolEntry], depth: int) -> tuple[Cost, Cost]:
        """One round without its delegations, and one delegation. A turn has only so many of those."""
        agents = [entry for entry in tools if entry.tool.startswith("agent.")]
        calls = self._chosen([entry for entry in tools if entry not in agents], CALLS_IN_A_ROUND, depth)
        round_ = self._request(flow, phase) + replace(calls, waiting=calls.waiting / CALLS_IN_A_ROUND)
        return round_, self._chosen(agents, 1, depth)

    def _bounded(self, agent: Agent, wanted: Cost, fixed: Cost, turns: int, talks: int, manner: _Manner) -> Worst:
        """`fixed` is all of a stretch but its model conversations, which can go on in `talks` of its `turns`."""
        limits, turn, goes_on = self._limits, agent.turn_limits(self._limits), manner.goes_on(agent)
        clocks = {"firing.timeout": limits.firing.timeout} | (
            {"delegation.timeout": limits.delegation.timeout} if manner.delegated else {}
        )
        tokens = limits.firing.tokens + wanted.overshoot
        # Only the firing bounds the children that a script calls itself.
        if not any((phase.call or "").startswith(("agent.", "function.")) for phase in agent.script.values()):
            tokens = min(tokens, (turns if fixed.tokens else talks) * (turn.tokens + wanted.overshoot))
        seconds = min(wanted.seconds, talks * turn.timeout + fixed.seconds + wanted.overtime)
        if goes_on and seconds > turn.timeout:
            # What the end of a turn cuts off is begun again in the next.
            seconds = inf
        requests = wanted.requests - max(wanted.rounds - turns * turn.rounds, 0)
        cost = wanted.within(requests=requests, tokens=tokens + wanted.exempt)
        seconds = min(seconds, min(turns * turn.timeout, *clocks.values()) + wanted.overtime)
        cost = replace(cost, seconds=seconds, exempt=min(cost.exempt, cost.tokens))

        # A model or a loop that has used its whole allowance can still want more.
        in_a_turn: dict[str, tuple[float, float]] = {
            "turn.timeout": (wanted.seconds / max(talks, 1), turn.timeout),
            "turn.tokens": (wanted.tokens / max(talks, 1), turn.tokens),
            "turn.rounds": (wanted.rounds / max(talks, 1) + (talks > 0), turn.rounds),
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
