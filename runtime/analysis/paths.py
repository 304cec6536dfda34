"""Mistakes in the shape of a script or function: loops with no way out, and results read too early."""

import re
from collections.abc import Iterator
from typing import Any

from runtime.analysis.flow import END, Edge, Finding, Flow, arguments, names_read
from runtime.analysis.graphs import components, is_loop
from runtime.config.agents import Function
from runtime.config.steps import Phase, Step
from runtime.config.values import Where, leaves

_GUARDED = re.compile(
    r"(?<![\w.])(\w+)(?:\.\w+|\[[^]]*])*[\s)]*(?:is\s+(?:not\s+)?(?:un)?defined|\|\s*(?:default|d))\b"
)


def endless_loops(flow: Flow) -> Iterator[Finding]:
    for group in components(flow.graph):
        inside = set(group)
        # A failure is no way out that an author would count on.
        exits = (e for name in group for e in flow.edges[name] if e.to not in inside and e.way != "on_error")
        if is_loop(group, flow.graph) and not any(exits):
            names = [name for name in flow.steps if name in inside]
            pauses = any(flow.steps[name].kind in ("ask", "wait") for name in names)
            ending = "only `stop` ends the run" if pauses else "the run can only stop at a limit"
            message = f"the loop through {', '.join(f'`{name}`' for name in names)} has no way out, so {ending}"
            yield flow.found(flow.at(names[0]), "endless_loop", message, error=not pauses)


def early_reads(flow: Flow) -> Iterator[Finding]:
    def along(name: str, edge: Edge, done: frozenset[str]) -> frozenset[str]:
        return done | {name} if edge.has_result else done

    surely = flow.walk(frozenset[str](), along, frozenset.intersection, lambda done: done)
    maybe = flow.walk(frozenset[str](), along, frozenset.union, lambda _: frozenset(flow.steps))

    def unsure(name: str, where: Where, value: Any, *, after: bool, condition: bool = False) -> Iterator[Finding]:
        step = flow.steps.get(name)
        when = step.when if step else None
        for inside, text in leaves(value, where):
            read = names_read(text, condition=condition).intersection(flow.steps) - surely[name]
            for other in read - {*_GUARDED.findall(f"{text} {when}"), *([name] if after else [])}:
                if other not in maybe[name]:
                    yield flow.found(inside, "early_read", f"reads `{other}`, which cannot have run yet", error=True)
                elif not (when and when == flow.steps[other].when):
                    message = f"reads `{other}`, which may not have run; test `{other} is defined`, or use `| default`"
                    yield flow.found(inside, "early_read", message)

    for name, step in flow.steps.items():
        if name in surely:
            yield from unsure(name, flow.at(name, "when"), step.when, after=False, condition=True)
            yield from unsure(name, flow.at(name), _filled_before(step), after=False)
            if isinstance(step, Phase):
                yield from unsure(name, flow.at(name, "result"), step.result, after=True)
                for where, route in step.routes():
                    # A skipped phase goes on by `next`, with no result of its own.
                    after = where[0] == "options" or not step.when
                    yield from unsure(name, flow.at(name, *where, "when"), route.when, after=after, condition=True)
    if isinstance(flow.owner, Function) and END in surely:
        yield from unsure(END, ("result",), flow.owner.result, after=False)


def _filled_before(step: Step) -> dict[str, Any]:
    texts = step.model_dump(include={"prompt", "fail", "ask", "say", "lock", "who", "exclude", "channel", "tools"})
    options = step.options.items() if isinstance(step, Phase) else ()
    return texts | arguments(step) | {"options": {k: v.model_dump(include={"require", "form"}) for k, v in options}}
