"""How long calls have really taken, from the records of recent runs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import fmean

from sqlalchemy import Connection

from runtime.config.config import Config
from runtime.record import events as e
from runtime.record.fold import Entry, fold, replay
from runtime.record.run import BUILT_IN, Run
from runtime.store.listing import Filter, list_runs
from runtime.store.records import read_page

_RUNS, _EVENTS = 20, 2000
"""How much is read: that many runs of each agent and function, and that many events of each run."""


def recorded_timings(connection: Connection, config: Config) -> dict[str, float]:
    """Mean seconds, by call target, for `http`, and for `prompt`: one item's whole conversation."""
    samples = defaultdict(list)
    for target in config.callees:
        for row in list_runs(connection, Filter([target]), _RUNS):
            for key, seconds in _durations(config, row.id, read_page(connection, row.id, 0, _EVENTS)):
                samples[key].append(seconds)
    return {key: fmean(seconds) for key, seconds in samples.items()}


def _durations(config: Config, id: str, entries: Iterable[Entry]) -> Iterator[tuple[str, float]]:
    """On the run's own clock, which stops while it is parked."""
    run = replay(id, [next(rest := iter(entries))])
    ends: dict[str, list[float]] = defaultdict(list)
    for entry in rest:
        if ended := _ended(config, run, entry.event):
            key, began, places = ended
            # An item that waited for a place in its profile began when an earlier one ended.
            earlier = ends[key]
            yield key, entry.clock - max(began, earlier[-places] if 0 < places <= len(earlier) else 0)
            earlier.append(entry.clock)
        fold(run, entry)


def _ended(config: Config, run: Run, event: e.Event) -> tuple[str, float, int] | None:
    """What ends with this event, when it began, and its profile's `concurrency`, or 0 without a profile."""
    if isinstance(event, e.Closed) and (talk := run.talks[event.talk]).kind == "step" and talk.brief:
        model = config.settings.models.get(talk.brief["profile"])
        return "prompt", talk.began, model.concurrency if model else 0
    if isinstance(event, e.Returned) and (event.attempts or event.collects):
        call = run.calls[event.call]
        profile = config.settings.mcp.get(call.target.partition(".")[0])
        if call.target not in BUILT_IN and not event.outcome.unknown:
            return call.target, call.child.since if call.child else call.planned, profile.concurrency if profile else 0
    return None
