"""A script or a function as one kind of graph."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeVar

from runtime.analysis.graphs import components, propagate
from runtime.config.agents import Agent, Function
from runtime.config.config import Config, Problem
from runtime.config.steps import Phase, Route, Step, ToolEntry
from runtime.config.values import Where, leaves
from runtime.templates import names_in

T = TypeVar("T")
Way = Literal["next", "skipped", "answer", "on_error", "on_timeout", "on_message", "resume_from"]
END = ""


@dataclass(frozen=True)
class Edge:
    way: Way
    to: str
    label: str = ""
    """An answer's option."""
    when: str | None = None
    decided_by: frozenset[str] = frozenset()
    """The names that the routes read, to choose this one among them."""

    @property
    def has_result(self) -> bool:
        return self.way not in ("skipped", "resume_from")


@dataclass(frozen=True, order=True)
class Finding:
    problem: Problem
    code: str
    error: bool = False


@dataclass
class Flow:
    config: Config
    target: str
    """`agent.NAME` or `function.NAME`."""
    owner: Agent | Function

    @property
    def steps(self) -> dict[str, Step] | dict[str, Phase]:
        return self.owner.script if isinstance(self.owner, Agent) else self.owner.steps

    @property
    def first(self) -> str:
        return next(iter(self.steps), END)

    @cached_property
    def edges(self) -> dict[str, list[Edge]]:
        """`END` is a node too. A `fail` phase leads nowhere."""
        following = [*self.steps, END][1:]
        pairs = zip(self.steps.items(), following, strict=True)
        return {name: list(_edges(step, after)) for (name, step), after in pairs} | {END: []}

    @cached_property
    def graph(self) -> dict[str, list[str]]:
        return {name: [edge.to for edge in edges] for name, edges in self.edges.items()}

    @cached_property
    def cleanups(self) -> dict[str, str]:
        """Each phase that has a `finally`, and what that names."""
        return {name: step.finally_ for name, step in self.steps.items() if isinstance(step, Phase) and step.finally_}

    def walk(
        self, start: T, along: Callable[[str, Edge, T], T], merge: Callable[[T, T], T], cleanup: Callable[[T], T] | None
    ) -> dict[str, T]:
        """What holds on arrival at each phase. Without `cleanup`, no path goes through a `finally`."""

        def onward(name: str, fact: T) -> Iterator[tuple[str, T]]:
            yield from ((edge.to, along(name, edge, fact)) for edge in self.edges[name])
            if cleanup and name in self.cleanups:
                yield self.cleanups[name], cleanup(fact)

        return propagate({self.first: start}, onward, merge)

    def offers(self) -> Iterator[tuple[str | None, Where, ToolEntry]]:
        """Each tool that a model may choose, with its phase, which is None in chat."""
        for index, entry in enumerate(self.owner.tools if isinstance(self.owner, Agent) else ()):
            yield None, ("tools", index), entry
        for name, step in self.steps.items():
            yield from ((name, self.at(name, "tools", index), entry) for index, entry in enumerate(step.tools))

    def at(self, name: str, *keys: str | int) -> Where:
        return "script" if isinstance(self.owner, Agent) else "steps", name, *keys

    def found(self, where: Where, code: str, message: str, *, error: bool = False) -> Finding:
        return Finding(self.config.sources[self.target].problem(where, message), code, error)


def flows_of(config: Config) -> dict[str, Flow]:
    """Each comes after those that it calls, so that work done in this order never recurses far."""
    callees = config.callees
    calls = {target: sorted(owner.targets & callees.keys()) for target, owner in callees.items()}
    return {target: Flow(config, target, callees[target]) for group in components(calls) for target in group}


def names_read(value: Any, *, condition: bool = False) -> frozenset[str]:
    texts = (text for _, text in leaves(value) if isinstance(text, str))
    return frozenset(name for text in texts for name in names_in(text, condition=condition))


def arguments(step: Step) -> dict[str, Any]:
    """The templates that decide what a step sends or computes, by their keys in the file."""
    return {"for_each": step.for_each, "with": step.with_, "set": step.set_, "http": step.http and step.http.parts()}


def _edges(step: Step, following: str) -> Iterator[Edge]:
    routes, otherwise = (step.next, END) if isinstance(step, Phase) else ([], following)
    routes = routes or [Route.model_construct(to=otherwise)]
    if step.kind not in ("ask", "fail"):
        yield from _routed("next", routes)
    if step.when:
        yield from _routed("skipped", routes)
    if isinstance(step, Phase):
        for label, option in step.options.items():
            yield from _routed("answer", option.to, label)
        ways: tuple[Way, ...] = ("on_error", "on_timeout", "on_message", "resume_from")
        yield from (Edge(way, to) for way in ways if (to := getattr(step, way)))


def _routed(way: Way, routes: list[Route], label: str = "") -> Iterator[Edge]:
    decided_by = names_read([route.when for route in routes], condition=True)
    return (Edge(way, route.to, label, route.when, decided_by) for route in routes)
