"""What was expected against what happened, as lines: `-` is missing, and `+` is what came instead."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

from runtime.desk.history import compact
from runtime.scenarios.format import ToolUse
from runtime.scenarios.matching import fits, mentions
from runtime.scenarios.stand_ins import Made


def of_value(found: Any, wanted: Any) -> list[str]:
    return [] if fits(found, wanted) else [f"- {_shown(wanted)}", f"+ {_shown(found)}"]


def of_text(found: str | None, wanted: str) -> list[str]:
    return [] if found is not None and mentions(found, wanted) else [f"- {wanted}", f"+ {found or '(none)'}"]


def _shown(value: Any) -> str:
    return "(none)" if value is None else compact(value)


def of_phases(found: Sequence[str], wanted: Sequence[str]) -> list[str]:
    def lines() -> Iterator[str]:
        for how, w_from, w_to, f_from, f_to in SequenceMatcher(None, wanted, found, autojunk=False).get_opcodes():
            yield from (f"{' ' if how == 'equal' else '-'} {name}" for name in wanted[w_from:w_to])
            yield from (f"+ {name}" for name in found[f_from:f_to] if how != "equal")

    return [] if list(found) == list(wanted) else list(lines())


def of_posts(found: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """Each wanted one is in a post of its own, in order, and others may come between. An empty list wants none."""
    lines, at, same = [], 0, bool(wanted) or not found
    for words in wanted:
        if (index := next((n for n in range(at, len(found)) if mentions(found[n], words)), None)) is None:
            lines.append(f"- {words}")
            same = False
        else:
            lines += [*(f"+ {text}" for text in found[at:index]), f"  {found[index]}"]
            at = index + 1
    return [] if same else [*lines, *(f"+ {text}" for text in found[at:])]


def of_writes(found: Sequence[Made], wanted: Sequence[ToolUse]) -> list[str]:
    """In any order, since items run side by side."""
    left, met, missing = list(found), [], []
    # One that names few arguments must not take the write that another describes.
    for write in sorted(wanted, key=lambda write: -len(compact(write.with_))):
        if made := next((m for m in left if m.call == write.call and fits(m.arguments, write.with_)), None):
            left.remove(made)
            met.append(made)
        else:
            missing.append(Made(write.call, write.with_))
    groups = zip(" -+", (met, missing, left), strict=True) if missing or left else ()
    return [f"{sign} {made.call} {compact(made.arguments)}" for sign, group in groups for made in group]
