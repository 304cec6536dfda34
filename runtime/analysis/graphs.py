"""Two questions about a graph that may have loops: what is true on arrival, and what the dearest path costs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")
Graph = Mapping[str, Sequence[str]]


def propagate(
    starts: Mapping[str, T], onward: Callable[[str, T], Iterable[tuple[str, T]]], merge: Callable[[T, T], T]
) -> dict[str, T]:
    """The facts on arrival at each node that can be reached, merged over all paths."""
    facts, order, changed = dict(starts), list(starts), set(starts)
    # Whole sweeps, so that many edges back to one node cost one more sweep and not one each.
    while changed:
        for node in order:
            if node not in changed:
                continue
            changed.remove(node)
            for to, fact in onward(node, facts[node]):
                if to not in facts:
                    order.append(to)
                elif (fact := merge(facts[to], fact)) == facts[to]:
                    continue
                facts[to] = fact
                changed.add(to)
    return facts


def components(graph: Graph) -> list[list[str]]:
    """The groups of nodes that all lead to each other. A group comes after those that it leads to."""
    sources: dict[str, list[str]] = {node: [] for node in graph}
    for node, targets in graph.items():
        for target in targets:
            sources[target].append(node)
    seen: set[str] = set()
    order = [node for root in graph for node in _postorder(sources, root, seen)]
    seen.clear()
    return [group for root in reversed(order) if (group := _postorder(graph, root, seen))]


def is_loop(group: list[str], graph: Graph) -> bool:
    return len(group) > 1 or group[0] in graph[group[0]]


def dearest(graph: Graph, through: Callable[[list[str], list[T]], T]) -> dict[str, T]:
    """A value for each node. `through` is given a group of `components`, and the values of what it leads to."""
    values: dict[str, T] = {}
    for group in components(graph):
        values |= dict.fromkeys(group, through(group, [values[to] for at in group for to in graph[at] if to in values]))
    return values


def _postorder(graph: Graph, root: str, seen: set[str]) -> list[str]:
    # A script can be longer than Python's stack is deep.
    found, stack = [], [] if root in seen else [(root, iter(graph[root]))]
    seen.add(root)
    while stack:
        if (node := next((to for to in stack[-1][1] if to not in seen), None)) is None:
            found.append(stack.pop()[0])
        else:
            seen.add(node)
            stack.append((node, iter(graph[node])))
    return found
