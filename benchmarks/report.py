"""What a benchmark is told, and the figures that it gives."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

OUTPUT = Path(__file__).parents[1] / "build" / "bench"
"""Databases go here too, since a temporary folder may be in memory, where a commit costs nothing."""


class Failed(Exception):
    """A bot did not do its work, so there is nothing to measure."""


@dataclass(frozen=True)
class Options:
    scale: float = 1.0
    repeats: int = 3
    profile: bool = False
    bots: tuple[str, ...] = ("handrail", "baseline", "floor")

    def size(self, full: int) -> int:
        return max(1, round(full * self.scale))


@dataclass(frozen=True)
class Figure:
    name: str
    values: Mapping[str, float]
    score: float | None = None
    """What the target bounds."""
    unit: str = "x"
    at_least: float | None = None
    at_most: float | None = None

    def __str__(self) -> str:
        line = f"{self.name:<52}" + "".join(f"{f'{name} {number(value)}':<20}" for name, value in self.values.items())
        if self.score is None:
            return line.rstrip()
        least = self.at_least is not None
        met = self.score >= self.at_least if least else self.score <= self.at_most
        target = f"at least {self.at_least}" if least else f"at most {self.at_most}"
        return f"{line}{number(self.score)}{self.unit}, target {target}: {'met' if met else 'MISSED'}"


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def growth(name: str, values: Mapping[str, float], **target: Any) -> Figure:
    """The last value as a multiple of the first."""
    first, *_, last = values.values()
    return Figure(name, values, last / first, **target)


def medians(samples: Iterable[Mapping[str, float]]) -> dict[str, float]:
    samples = list(samples)
    return {name: median(sample[name] for sample in samples) for name in samples[0]}


def spread(values: Iterable[float]) -> dict[str, float]:
    ordered = sorted(values)
    return {"median": median(ordered), "p99": ordered[int(len(ordered) * 0.99)], "worst": ordered[-1]}


def show_profile(title: str, profile: Mapping[str, Mapping[str, float]], calls: Counter[str], units: int) -> None:
    total, statements = sum(profile["layers"].values()), profile["statements"]
    print(f"\nProfile of {title}. For each of {units:,}: {number(total / units * 1000)} ms of CPU")
    for group, most in (("layers", None), ("functions", 15)):
        for name, spent in Counter(profile[group]).most_common(most):
            print(f"  {spent / units * 1000:7.2f} ms {spent / total:6.1%}  {name}")
        print()
    print(f"  {number(statements.get('COMMIT', 0) / units)} commits, {number(sum(statements.values()) / units)} SQL")
    for sql, count in Counter(statements).most_common(12):
        print(f"  {count / units:7.2f}  {' '.join(sql.split())[:110]}")
    print("  Slack:", ", ".join(f"{number(count / units)} {name}" for name, count in calls.most_common()) or "no calls")
