"""A line in the log for each turn that a run takes. It has names and figures, and nothing that anybody wrote."""

import logging
from collections.abc import Sequence
from typing import Any

import structlog

from runtime.engine.deployment import Watcher
from runtime.record import events as e
from runtime.record.fold import Entry
from runtime.record.run import Run
from runtime.record.values import Failure

Said = tuple[str, dict[str, Any]]


class RunLog(Watcher):
    def __init__(self) -> None:
        # Bound once: an unbound logger looks up its settings for every line.
        self._log = structlog.get_logger().bind()
        self._verbose = self._log.is_enabled_for(logging.DEBUG)

    def committed(self, run: Run, entries: Sequence[Entry]) -> None:
        for entry in entries:
            routine = _is_routine(entry.event)
            if (self._verbose or not routine) and (said := _line(entry.event, run)):
                known = {"parent": run.parent, "dry_run": run.started.dry} | said[1]
                fields = {name: value for name, value in known.items() if value is not None}
                (self._log.debug if routine else self._log.info)(
                    said[0], run=run.id, agent=run.started.name, seq=entry.seq, **fields
                )


def _is_routine(event: e.Event) -> bool:
    """One run can have thousands of these."""
    return isinstance(event, e.Replied) or (isinstance(event, e.Returned) and event.outcome.error is None)


def _line(event: e.Event, run: Run) -> Said | None:
    match event:
        case e.TurnBegan():
            return "turn began", {"origin": run.started.origin, "trigger": run.started.trigger}
        case e.Entered(skipped=False):
            return "phase entered", {"phase": event.phase}
        case e.Replied(usage=usage):
            return "model replied", {"tokens": usage.tokens, "dollars": usage.dollars, "attempts": event.attempts}
        case e.Sent() | e.Lost():
            # A call that has returned since is forgotten, but its id is in the record.
            tool = run.calls[event.call].target if event.call in run.calls else None
            return "write sent" if isinstance(event, e.Sent) else "write in doubt", {"call": event.call, "tool": tool}
        case e.Withheld():
            return "write withheld", {"call": event.call}
        case e.Returned():
            return "call returned", {"call": event.call, "attempts": event.attempts, **_failure(event.outcome.error)}
        case e.Spawned():
            return "child started", {"child": event.child}
        case e.Asked(question=question):
            return "question asked", {"question": question.id, "kind": question.kind, "tool": question.tool}
        case e.Settled(verdict=verdict):
            return "question closed", {"question": event.question, "how": verdict.how, "choice": verdict.choice} | {
                "by": verdict.by
            }
        case e.Stopped(stop=stop):
            return "limit reached", {"limit": stop.limit, "used": stop.used, "allowed": stop.allowed}
        case e.Parked():
            return "run parked", {"reason": event.reason}
        case e.Faulted():
            return "run backed off", {"failures": run.failures}
        case e.Held():
            return "run held by the pause", {}
        case e.Halted():
            return "run told to stop", {"by": event.by}
        case e.Ended():
            return "run ended", {"status": event.status, "tokens": run.usage.tokens, **_failure(event.error)}
    return None


def _failure(failure: Failure | None) -> dict[str, Any]:
    return {"error": failure.code, "limit": failure.limit} if failure else {}
