"""Where a script's phases and arrows go on the run page.

Phases stand in one column, in the author's order. An arrow to the next one goes straight down. The others go round
the right, where all that lead to one phase share a lane.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from runtime.analysis.flow import END, Flow
from runtime.config.steps import Step

WIDTH = 176
_HEIGHT, _GAP, _PORT, _LABELS, _LANE, _CORNER = 46, 30, 16, 146, 12, 6
_USUAL = ("next", "answer", "skipped")


@dataclass(frozen=True, slots=True)
class Node:
    name: str
    does: str
    visits: int
    y: int
    height: int


@dataclass(frozen=True, slots=True)
class Arrow:
    path: str
    label: str
    x: int
    y: int
    """Of the label."""
    taken: bool
    usual: bool


@dataclass(slots=True)
class Graph:
    nodes: dict[str, Node] = field(default_factory=dict)
    arrows: list[Arrow] = field(default_factory=list)
    width: int = WIDTH + _LABELS
    height: int = 0


def draw(flow: Flow, entered: list[str]) -> Graph:
    """`entered` is the phases that the run went through, in order."""
    graph, ways, visits, taken = Graph(), _ways(flow), Counter(entered), set(pairwise(entered))
    below = dict(pairwise(flow.steps))
    around = {name: [to for to in ways[name] if to != below.get(name)] for name in flow.steps}
    for name, step in flow.steps.items():
        height = max(_HEIGHT, _PORT * (len(around[name]) + 1) + _PORT // 2)
        graph.nodes[name] = Node(name, _does(step), visits[name], graph.height, height)
        graph.height += height + _GAP
    graph.height -= _GAP

    exits = {
        (name, to): graph.nodes[name].y + graph.nodes[name].height - _PORT * position - _PORT // 2
        for name, targets in around.items()
        for position, to in enumerate(reversed(targets))
    }
    entries = {to: graph.nodes[to].y + _PORT // 2 for _, to in exits}
    lanes = _lanes(exits, entries)
    graph.width += _LANE * (max(lanes.values(), default=0) + 1)
    for name, node in graph.nodes.items():
        for to, labels in ways[name].items():
            if (name, to) in exits:
                path = _round(exits[name, to], WIDTH + _LABELS + _LANE * lanes[to], entries[to])
                x, y = WIDTH + 6, exits[name, to] - 4
            else:
                path = f"M{WIDTH // 2} {node.y + node.height}v{_GAP - 1}"
                x, y = WIDTH // 2 + 10, node.y + node.height + _GAP // 2 + 3
            label = ", ".join(filter(None, labels))
            graph.arrows.append(Arrow(path, label, x, y, (name, to) in taken, any(labels.values())))
    # Where lanes are shared, the way that was taken is on top.
    graph.arrows.sort(key=lambda arrow: arrow.taken)
    return graph


def _ways(flow: Flow) -> dict[str, dict[str, dict[str, bool]]]:
    """From each phase to each other, the labels, and whether each is a usual way."""
    ways: dict[str, dict[str, dict[str, bool]]] = {name: defaultdict(dict) for name in flow.steps}
    for name in flow.steps:
        for edge in flow.edges[name]:
            if edge.to != END:
                usual = edge.way in _USUAL
                label = (edge.label or (edge.when and f"if {edge.when}") or "") if usual else edge.way
                ways[name][edge.to][label] = usual
    for name, to in flow.cleanups.items():
        ways[name][to]["finally"] = False
    return ways


def _does(step: Step) -> str:
    return (step.call or ("" if step.kind == "none" else step.kind)) + (" for each" * (step.for_each is not None))


def _lanes(exits: dict[tuple[str, str], int], entries: dict[str, int]) -> dict[str, int]:
    """Short arrows get the inner lanes, so that few cross."""
    spans = {to: (y, y) for to, y in entries.items()}
    for (_, to), y in exits.items():
        spans[to] = min(spans[to][0], y), max(spans[to][1], y)
    lanes: dict[str, int] = {}
    for to, (top, bottom) in sorted(spans.items(), key=lambda each: each[1][1] - each[1][0]):
        busy = {lane for other, lane in lanes.items() if spans[other][0] <= bottom and top <= spans[other][1]}
        lanes[to] = min(set(range(len(busy) + 1)) - busy)
    return lanes


def _round(start: int, lane: int, end: int) -> str:
    turn, r = _CORNER if end > start else -_CORNER, _CORNER
    return f"M{WIDTH} {start}H{lane - r}q{r} 0 {r} {turn}V{end - turn}q0 {turn} {-r} {turn}H{WIDTH + 1}"
