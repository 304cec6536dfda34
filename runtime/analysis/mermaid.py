"""Scripts and functions as one Mermaid flowchart."""

import re
from collections.abc import Iterator, Mapping

from runtime.analysis.flow import END, Flow
from runtime.analysis.writes import Effects

_SHAPES = {"ask": '{{"%s"}}', "prompt": '("%s")', "write": '[["%s"]]'}


def mermaid(flows: Mapping[str, Flow], effects: Effects) -> str:
    lines = ["flowchart TD"]
    for index, flow in enumerate(flow for flow in flows.values() if flow.steps):
        lines += [
            f'  subgraph f{index}["{flow.target}"]',
            *(f"    {line}" for line in _lines(flow, index, effects)),
            "  end",
        ]
    return "\n".join(lines)


def _lines(flow: Flow, index: int, effects: Effects) -> Iterator[str]:
    # A phase may be named `end`, or anything else that Mermaid reserves.
    ids = {name: f"f{index}_{position}" for position, name in enumerate(flow.steps)}
    for name, step in flow.steps.items():
        shape = _SHAPES.get("write" if effects.of_step(step) in ("write", "idempotent") else step.kind, '["%s"]')
        does = (step.call or step.kind) + (" for each" if step.for_each is not None else "")
        yield ids[name] + shape % _text(name if step.kind == "none" else f"{name}: {does}")
    for name, edges in flow.edges.items():
        for edge in edges:
            if edge.to != END and edge.way != "skipped":
                usual = edge.way in ("next", "answer")
                label = ", ".join(filter(None, (edge.label, edge.when))) if usual else edge.way
                yield (
                    f"{ids[name]} {'-->' if usual else '-.->'}"
                    + (f'|"{_text(label)}"| ' if label else " ")
                    + ids[edge.to]
                )
    yield from (f'{ids[name]} -.->|"finally"| {ids[to]}' for name, to in flow.cleanups.items())


def _text(label: str) -> str:
    return re.sub(r"[^\w .,:=!()'/+*-]", lambda found: f"#{ord(found[0])};", " ".join(label.split()))
