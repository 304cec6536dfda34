"""The report of `handrail check`, for people."""

from collections.abc import Iterator, Mapping
from math import ceil

from typer import style

from runtime.analysis.batches import Batch
from runtime.analysis.report import Entry, Report
from runtime.config.config import Config
from runtime.config.values import DAY, HOUR, MINUTE


def report_text(report: Report, config: Config, items: int | None) -> str:
    titled = [(f"agent {name}", entry) for name, entry in report.agents.items()]
    titled += [(f"function {name}", entry) for name, entry in report.functions.items()]
    blocks = [_block(title, [*_worst(entry), *_details(entry)]) for title, entry in titled]
    for name, entry in report.triggers.items():
        blocks.append(_block(f"trigger {name} (agent {config.triggers[name].agent}, unattended)", list(_worst(entry))))
    if items and not any(entry.batches for _, entry in titled):
        blocks.append("No `for_each` takes a list from data, so --items has nothing to size.")
    if report.unknown_effects:
        blocks.append(
            f"Only their servers know whether these write: {', '.join(report.unknown_effects)}.\n"
            "They are not checked as writes, and the figures allow for their approvals. "
            "Check with the servers up, or list them under `effects`."
        )
    lines = [
        f"{style('error', 'red') if finding.error else style('warning', 'yellow')}: {finding.problem}"
        for finding in sorted(report.findings, key=lambda finding: finding.error)
    ]
    errors = sum(finding.error for finding in report.findings)
    verdict = f"{_count(errors, 'error')}, {_count(len(lines) - errors, 'warning')}."
    return "\n\n".join([*blocks, "\n".join([*lines, verdict])])


def _block(title: str, rows: list[tuple[str, str]]) -> str:
    return "\n".join([style(title, bold=True), *(f"  {label:<9}{text}" for label, text in rows)])


def _worst(entry: Entry) -> Iterator[tuple[str, str]]:
    worst = entry.worst_case
    used = [f"{_duration(worst.seconds)} of work", _count(worst.model_requests, "model request")]
    used.append(_count(worst.tool_calls, "tool call"))
    if worst.model_requests:
        used += [_count(worst.tokens, "token"), "price unknown" if worst.dollars is None else f"${worst.dollars:,.2f}"]
    if worst.runs_started:
        used.append(f"starts {_count(worst.runs_started, 'run')}")
    yield "At most", ", ".join(used)
    waits = ((worst.wait_seconds, ""), (worst.lingers_seconds, " for each lock or message"))
    if told := [f"up to {_duration(seconds)}{what}" for seconds, what in waits if seconds]:
        yield "Waits", ", and ".join(told)
    if worst.loops:
        yield "Loops", f"as much again each time that it comes back to {' or '.join(f'`{n}`' for n in worst.loops)}"
    first, *rest = _limits(worst.limits) or [""]
    yield "Limit", f"{first} first, then {', '.join(rest)}" if rest else first or "none can be reached"


def _details(entry: Entry) -> Iterator[tuple[str, str]]:
    for index, write in enumerate(write for write in entry.writes if write.effect != "unknown"):
        where = (f" in `{write.phase}`" if write.phase else "") + (", if the model chooses" if write.by_model else "")
        yield "" if index else "Writes", f"{write.target}{' (idempotent)' * (write.effect == 'idempotent')}{where}"
        yield from (("", f"  {'or ' if position else ''}{way}") for position, way in enumerate(write.approvals))
        if write.always:
            yield "", f"  and always after an answer at {', '.join(f'`{name}`' for name in write.always)}"
    for batch in entry.batches:
        yield from _batch(batch)


def _batch(batch: Batch) -> Iterator[tuple[str, str]]:
    time = (
        f"about {_duration(batch.seconds)} on recorded timings"
        if batch.recorded
        else f"at most {_duration(batch.seconds)}"
    )
    calls = _count(ceil(batch.calls), "call")
    work = f", {batch.at_once} at once: {calls}, {time}" if batch.calls else ""
    yield "Batch", f"{_count(batch.items, 'item')} in `{batch.phase}`{work}"
    if batch.over:
        advice = "use one run per item, with `start` and `for_each`" if batch.one_run_per_item else "split the list"
        yield "", f"  over {' and '.join(_limits(batch.over))}: {advice}"
    elif batch.recorded or batch.seconds <= batch.item_seconds_allowed * ceil(batch.items / batch.at_once):
        yield "", "  fits in one run"
    else:
        yield "", f"  fits if an item averages under {batch.item_seconds_allowed:,.2f}s; else use one run per item"


def _limits(limits: Mapping[str, float]) -> list[str]:
    def figure(name: str, value: float) -> str:
        return _duration(value) if name.endswith("timeout") else f"${value:,.2f}" if "spend" in name else f"{value:,}"

    return [f"{name} ({figure(name, value)})" for name, value in limits.items()]


def _duration(seconds: float) -> str:
    left, parts = ceil(seconds), []
    for unit, size in (("d", DAY), ("h", HOUR), ("m", MINUTE), ("s", 1)):
        count, left = divmod(left, int(size))
        parts += [f"{count:,}{unit}"] if count else []
    return " ".join(parts) or "0s"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
