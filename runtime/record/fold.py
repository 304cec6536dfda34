"""A run's state is the sum of its events."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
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


def _opening(run: Run) -> Iterable[str]:
    """What a model is told of a run that no Slack message began."""
    started, when = run.started, datetime.fromtimestamp(run.created, UTC)
    by = "another agent" if started.lineage else f"the trigger {started.trigger}" if started.trigger else "a program"
    yield f"(Started by {by} on {when:%A %Y-%m-%d at %H:%M} UTC. Nobody is waiting to answer your questions.)"
    if started.input and not run.steps:
        yield f"Input: {json.dumps(started.input, ensure_ascii=False)}"
    yield started.message


def _start(run_id: str, entry: Entry) -> Run:
    started = entry.event
    assert isinstance(started, e.Started)
    about = {"id": run_id, "agent": started.name, "trigger": started.trigger, "channel": started.channel}
    context = {"message": started.message, "input": started.input, "requester": started.requester, "run": about}
    run = Run(run_id, started, _definition(started.kind, json.dumps(started.document)), entry.at, context)
    run.collected = started.origin != "chat" or not run.definition.input or bool(started.input)
    if started.origin != "chat":
        run.thread += map(Line, _opening(run))
    if started.lineage:
        run.approvers, run.excluded = list(started.lineage.approvers), list(started.lineage.exclude)
    return run
