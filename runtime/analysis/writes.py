"""Each write, and what people have said by the time that a run gets to it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

from runtime.analysis.flow import END, Edge, Finding, Flow, arguments, names_read
from runtime.analysis.graphs import propagate
from runtime.config.agents import Function
from runtime.config.config import Config
from runtime.config.steps import Approval, Phase, Step, ToolEntry
from runtime.ports import Effect

Known = Effect | Literal["unknown"]
_WEAKEST_FIRST: tuple[Known, ...] = ("read", "unknown", "idempotent", "write")
_CHANGES = ("idempotent", "write")


class Gate(NamedTuple):
    """How the latest question on a path ended."""

    way: Literal["none", "answer", "on_timeout", "on_message", "on_error"]
    question: str = ""
    option: str = ""


@dataclass(frozen=True)
class Write:
    target: str
    effect: Known
    phase: str | None
    by_model: bool
    approvals: list[str]
    """One for each way to get there."""
    always: list[str]
    """Earlier questions that are answered on every path."""


class Effects:
    def __init__(self, config: Config, flows: Mapping[str, Flow], hinted: Mapping[str, Effect]) -> None:
        """`hinted` is what the servers said. Offline it is empty, and only `effects` in the settings tell."""
        self._config, self._flows, self._hinted = config, flows, hinted
        self.of = cache(self._of)

    def of_step(self, step: Step) -> Known:
        return step.http.strength if step.http else self.of(step.call) if step.call else "read"

    def only_reads(self, target: str) -> bool:
        return self.of(target) == "read"

    def _of(self, target: str) -> Known:
        if target not in self._flows:
            server, _, tool = target.partition(".")
            return self._hinted.get(target) or self._config.settings.mcp[server].effects.get(tool, "unknown")
        effects: list[Known] = ["read"]
        for flow in (self._flows[name] for name in self._config.reach(target)):
            effects += [self.of(tool) for tool in flow.owner.targets if tool not in self._flows]
            effects += [step.http.strength for step in flow.steps.values() if step.http]
            effects += ["write" for step in flow.steps.values() if step.kind == "start"]
        return max(effects, key=_WEAKEST_FIRST.index)


class Writes:
    def __init__(self, flows: Mapping[str, Flow], effects: Effects) -> None:
        self._flows, self._effects = flows, effects
        self._gates = {target: _latest_gates(flow) for target, flow in flows.items()}
        self._unseen = cache(self._unseen_output)

    def listed(self, flow: Flow) -> Iterator[Write]:
        def answered(name: str, edge: Edge, before: frozenset[str]) -> frozenset[str]:
            return before | {name} if edge.way == "answer" else before

        always = flow.walk(frozenset[str](), answered, frozenset.intersection, lambda before: before)
        for name, step in flow.steps.items():
            if (effect := self._effects.of_step(step)) != "read" and name in always:
                gates = self._gates[flow.target].get(name, frozenset())
                ways = [_tell(gate, flow) for gate in sorted(gates)]
                if not gates or name in flow.cleanups.values():
                    ways.append("at any ending, as `finally`")
                earlier = [q for q in flow.steps if q in always[name] and all(g.question != q for g in gates)]
                yield Write(_target(step), effect, name, False, ways, earlier)
        for phase, _, entry in flow.offers():
            if (effect := self._effects.of(entry.tool)) != "read":
                yield Write(entry.tool, effect, phase, True, [_tell_approval(entry)], [])

    def findings(self, flow: Flow) -> Iterator[Finding]:
        for _, where, entry in flow.offers():
            waived = entry.approval == "never" or (entry.approval is None and entry.tool.startswith("agent."))
            if waived and self._writes_unasked(entry.tool):
                message = f"the model can choose and fill {entry.tool}, which writes with no approval"
                yield flow.found(where, "model_fills_write", message)
        unseen = self._unseen(flow.target)
        for name, step in flow.steps.items():
            if name not in unseen or self._effects.of_step(step) not in _CHANGES:
                continue
            if step.call and not self._writes_unasked(step.call):
                continue
            at, target = flow.at(name), _target(step)
            for gate in self._gates[flow.target][name]:
                if gate.way == "on_timeout" and name not in flow.cleanups.values():
                    message = f"{target} can run after `{gate.question}` times out, so silence would approve it"
                    yield flow.found(at, "write_after_timeout", message)
            results, steering = unseen[name]
            advice = "no person approves in between"
            if filling := names_read(arguments(step)) & results:
                message = f"model output ({_quoted(filling)}) fills {target}, and {advice}"
                yield flow.found(at, "model_fills_write", message)
            elif steering := steering | (names_read(step.when, condition=True) & results):
                message = f"model output ({_quoted(steering)}) chooses the way to {target}, and {advice}"
                yield flow.found(at, "model_steers_write", message)
        yield from self._followed_by_failure(flow)

    def _writes_unasked(self, target: str) -> bool:
        """Whether calling it can change something before any person is asked."""

        def onward(name: str, _: bool) -> Iterator[tuple[str, bool]]:
            if flow := self._flows.get(name):
                for phase, step in flow.steps.items():
                    if any(gate.way != "answer" for gate in self._gates[name].get(phase, ())):
                        if step.call:
                            yield step.call, True
                        elif self._effects.of_step(step) in _CHANGES:
                            yield END, True
                yield from ((entry.tool, True) for *_, entry in flow.offers() if entry.approval == "never")

        reached = propagate({target: True}, onward, max).keys() - self._flows.keys()
        return END in reached or any(self._effects.of(tool) in _CHANGES for tool in reached)

    def _unseen_output(self, target: str) -> dict[str, tuple[frozenset[str], frozenset[str]]]:
        """Since the last answer: the results that hold a model's output, and those of them that chose a route."""
        flow = self._flows[target]
        inputs = {name: names_read(arguments(step)) for name, step in flow.steps.items()}
        nothing = frozenset[str](), frozenset[str]()

        def along(name: str, edge: Edge, fact: tuple[frozenset[str], ...]) -> tuple[frozenset[str], frozenset[str]]:
            if edge.way == "answer":
                return nothing
            results, steering = fact
            if edge.way == "next" and (inputs[name] & results or self._gives_output(flow.steps[name])):
                results |= {name}
            return results, steering | (edge.decided_by & results)

        return flow.walk(nothing, along, lambda a, b: (a[0] | b[0], a[1] | b[1]), None)

    def _gives_output(self, step: Step) -> bool:
        if (callee := self._flows.get(step.call or "")) is None:
            return step.kind == "prompt"
        if isinstance(callee.owner, Function):
            results = self._unseen(callee.target).get(END, [frozenset[str]()])[0]
            return bool(results & names_read(callee.owner.result) if callee.owner.has_result else results)
        return not callee.steps or any(phase.prompt for phase in callee.steps.values())

    def _followed_by_failure(self, flow: Flow) -> Iterator[Finding]:
        def along(name: str, edge: Edge, written: frozenset[str]) -> frozenset[str]:
            made = edge.way == "next" and self._effects.of_step(flow.steps[name]) == "write"
            return written | {name} if made else written

        written, told = flow.walk(frozenset[str](), along, frozenset.union, None), set[str]()
        for name, step in flow.steps.items():
            # A failed item stops no other, and fails no run.
            handled = step.for_each is not None or (isinstance(step, Phase) and step.on_error)
            if step.kind in ("call", "http", "prompt") and not handled and name not in flow.cleanups.values():
                remedy = f"give `{name}` an `on_error`" if isinstance(step, Phase) else "put the write last"
                for write in written.get(name, frozenset()) - told:
                    told.add(write)
                    message = f"`{name}` can fail the run after {_target(flow.steps[write])} has written; {remedy}"
                    yield flow.found(flow.at(write), "failure_after_write", message)


def _latest_gates(flow: Flow) -> dict[str, frozenset[Gate]]:
    def along(name: str, edge: Edge, gates: frozenset[Gate]) -> frozenset[Gate]:
        if flow.steps[name].kind != "ask" or edge.way in ("next", "skipped", "resume_from"):
            return gates
        return frozenset([Gate(edge.way, name, edge.label)])

    return flow.walk(frozenset([Gate("none")]), along, frozenset.union, None)


def _tell(gate: Gate, flow: Flow) -> str:
    if gate.way == "none":
        return "with no approval"
    if gate.way != "answer":
        ending = {"on_timeout": "times out", "on_message": "gets a message", "on_error": "fails"}[gate.way]
        return f"after `{gate.question}` {ending}"
    phase = flow.steps[gate.question]
    assert isinstance(phase, Phase)
    option = phase.options[gate.option]
    return f"after {gate.option} at `{gate.question}`, by {_people(phase.who, option.quorum, option.require)}"


def _tell_approval(entry: ToolEntry) -> str:
    if entry.approval is None and entry.tool.startswith("agent."):
        return "with that agent's own approvals"
    if entry.approval == "never":
        return "with no approval"
    approval = entry.approval or Approval()
    return f"after approval by {_people(approval.who, approval.quorum, approval.require)}"


def _people(who: list[str] | None, quorum: int, require: list[str]) -> str:
    named = " or ".join(who or ["the requester"])
    return (f"{quorum} of {named}" if quorum > 1 else named) + (f", {' and '.join(require)} among them" * bool(require))


def _target(step: Step) -> str:
    return f"{step.http.method} {step.http.url}" if step.http else step.call or ""


def _quoted(names: frozenset[str]) -> str:
    return ", ".join(f"`{name}`" for name in sorted(names))
