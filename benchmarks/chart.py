"""`python -m benchmarks.chart` draws docs/speed.svg from the last `make bench`."""

import json
from pathlib import Path

from benchmarks.report import OUTPUT, number

NAMES = {"handrail": ("Handrail", "#0b7a5a"), "baseline": ("Bolt with LangGraph", "#8c959f")}
ROW, LEFT, WIDTH = 74, 150, 420


def draw(figures: list[dict]) -> str:
    parts = []
    for row, figure in enumerate(figures):
        top, values = 28 + row * ROW, figure["values"]
        parts.append(f'<text x="16" y="{top}" font-weight="bold">{figure["name"]}</text>')
        for line, (key, (name, colour)) in enumerate(NAMES.items()):
            y, length = top + 9 + line * 20, round(WIDTH * values[key] / max(values[each] for each in NAMES))
            parts.append(f'<text x="16" y="{y + 13}">{name}</text>')
            parts.append(f'<rect x="{LEFT}" y="{y}" width="{length}" height="16" fill="{colour}"/>')
            parts.append(f'<text x="{LEFT + length + 6}" y="{y + 13}">{number(values[key])}</text>')
    size = f'width="{LEFT + WIDTH + 60}" height="{len(figures) * ROW + 16}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([opening, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])


if __name__ == "__main__":
    compared = [each for each in json.loads((OUTPUT / "compare.json").read_text())["figures"] if each["score"]]
    (Path(__file__).parents[1] / "docs/speed.svg").write_text(draw(compared))
