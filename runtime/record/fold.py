"""A run's state is the sum of its events."""

import json
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from runtime.config.agents import Agent, Function
from runtime.record import events as e
from runtime.record.fold_work import apply
from runtime.record.run import Line, Run


class Entry(NamedTuple):
    seq: int
    at: float
    clock: float
    """The run's own: seconds in which a worker has held it."""
    event: e.Event


def replay(run_id: str, entries: Iterable[Entry], run: Run | None = None) -> Run:
    for entry in entries:
        if run is None:
            run = _start(run_id, entry)
        else:
            fold(run, entry)
    if run is None:
        raise LookupError(f"There is no run {run_id}.")
    return run


def fold(run: Run, entry: Entry) -> None:
    run.seq, run.clock = entry.seq, entry.clock
    apply(entry.event, run, entry.at)


@lru_cache(maxsize=256)
def _definition(kind: str, document: str) -> Agent | Function:
    return (Agent if kind == "agent" else Function).model_validate(json.loads(document))


def _start(run_id: str, entry: Entry) -> Run:
    started = entry.event
    assert isinstance(started, e.Started)
    about = {"id": run_id, "agent": started.name, "trigger": started.trigger, "channel": started.channel}
    context = {"message": started.message, "input": started.input, "requester": started.requester, "run": about}
    run = Run(run_id, started, _definition(started.kind, json.dumps(started.document)), entry.at, context)
    run.collected = started.origin != "chat" or not run.definition.input or bool(started.input)
    if started.origin != "chat" and started.message:
        run.thread.append(Line(started.message))
    if started.lineage:
        run.approvers, run.excluded = list(started.lineage.approvers), list(started.lineage.exclude)
    return run
