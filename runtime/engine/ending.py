"""How a run ends: what forces it, and what is tidied up first."""

import json

from runtime.config.values import spell
from runtime.engine import calls, talk
from runtime.engine.moves import Act, Blocked, Close, Cut, End, Hold, Move, Moves, Scene, Send, Wake
from runtime.record import events as e
from runtime.record.questions import Verdict
from runtime.record.run import Call, Run, Visit
from runtime.record.values import Failure

_LONGEST_ARGUMENTS = 300


def forced(scene: Scene) -> list[Move]:
    """A stop, the caller's deadline, or giving up. None of them waits for the work."""
    run, end = scene.run, _cause(scene)
    if end is None:
        return []
    if run.ending:
        return list(_after_ending(scene, end))
    if end.status != "abandoned" and _is_cleaning_up(scene):
        return []
    # What a `finally` phase undoes must have been done first.
    gently = run.halt is not None and run.halt.gently
    landing = [key for key in scene.busy if (run.owes or gently) and _is_changing(scene.flying[key])]
    if cut := [key for key in scene.busy if key not in landing]:
        return [Cut(cut), e.CutOff(cut)] if end.status == "failed" else [Cut(cut)]
    if landing:
        return [Hold()]
    if run.in_doubt and (gently or end.status == "failed"):
        # A limit never turns a sent write into an error, so a person is asked about it first.
        return []
    if run.cleanups and (visit := run.visit) and visit.outcome is None and _has_landed(visit):
        # The `finally` phase may need its result.
        return [e.Finished()]
    return [*(talk.drop_aside(scene) if run.aside else ()), conclude(scene, end)]


def _is_changing(act: Act) -> bool:
    return isinstance(act, Send) and (act.idempotent or act.call.sent_at is not None)


def _has_landed(visit: Visit) -> bool:
    return bool(visit.outcomes) and len(visit.outcomes) == (1 if visit.items is None else len(visit.items))


def _cause(scene: Scene) -> End | None:
    run, recovery = scene.run, scene.execution.recovery
    if run.halt:
        cause = Failure("cancelled", "The run that called it ended first.") if run.halt.gently else None
        return End("cancelled", cause, run.halt.by)
    if run.fault:
        if run.failures >= recovery.max_failures:
            return _given_up(f"{run.failures} tries in a row failed", run.fault, "recovery.max_failures")
        paused = scene.pauses.seconds(run.failing_since, run.failed_at)
        if run.failed_at - run.failing_since - paused >= recovery.give_up_after:
            return _given_up(
                f"It kept failing for {spell(recovery.give_up_after)}", run.fault, "recovery.give_up_after"
            )
    if (due := _deadline(run)) is not None and due <= scene.now:
        message = f"It did not end within its caller's timeout of {spell(run.started.timeout or 0)}."
        return End("failed", Failure("budget_exhausted", message, "timeout"))
    return None


def _given_up(why: str, fault: e.Faulted, limit: str) -> End:
    return End("abandoned", Failure("abandoned", f"{why}. The last time: {fault.cause}", limit))


def _is_cleaning_up(scene: Scene) -> bool:
    """The script has reached its `finally` call by itself. Cutting that off would leave it half done."""
    visit = scene.run.visit
    return bool(visit and visit.name in scene.run.cleanups and visit.step.kind in ("call", "http") and scene.run.active)


def _after_ending(scene: Scene, end: End) -> Moves:
    run = scene.run
    if run.aside:
        yield from talk.drop_aside(scene, "Stopped." if end.error is None else end.error.message)
    if run.halt:
        yield from (e.Dismissed(child.id) for child in run.working.values() if not child.dismissed)
    else:
        # The message that could not be answered must not be tried for ever.
        yield from (e.Took(), e.Recovered())


def _deadline(run: Run) -> float | None:
    timeout = run.started.timeout
    return None if timeout is None or run.endings or run.conclusion else run.created + timeout


def deadline(scene: Scene) -> list[Wake]:
    """One that has passed is waiting for a call to land, which wakes the run by itself."""
    due = _deadline(scene.run)
    return [] if due is None or due <= scene.now else [Wake(due)]


def abandoned(scene: Scene) -> End:
    waited = spell(scene.execution.abandon_after)
    return End("abandoned", Failure("abandoned", f"It was parked for {waited}.", "abandon_after"))


def abandonment(scene: Scene) -> Moves:
    due = scene.run.parked_at + scene.execution.abandon_after + scene.pauses.seconds(scene.run.parked_at, scene.now)
    yield conclude(scene, abandoned(scene)) if due <= scene.now else Wake(due)


def conclude(scene: Scene, end: End) -> e.Concluded:
    doubts = [_described(call) for call in scene.run.calls.values() if call.sent_at is not None]
    return e.Concluded(end.status, end.error, end.by, doubts)


def _described(call: Call) -> str:
    arguments = json.dumps(calls.shown(call), ensure_ascii=False)
    return f"{call.target} {arguments[:_LONGEST_ARGUMENTS]}{'…' if len(arguments) > _LONGEST_ARGUMENTS else ''}"


def tidy(scene: Scene) -> Moves:
    """Gives nothing while a `finally` phase is to run."""
    run, conclusion = scene.run, scene.run.conclusion
    assert conclusion
    if run.visit:
        return
    # A task outlives the turn that started it, and its result is posted.
    lives_on = run.tasks if conclusion.status == "completed" and not run.parent else {}
    asides = {call.child.id for call in run.aside.calls if call.child} if run.aside else set()
    children = [child for child in run.working.values() if child.id not in lives_on and child.id not in asides]
    if not run.active and not run.stop and (run.questions or children):
        yield from (Close(id, Verdict("closed", scene.now, by=conclusion.by)) for id in run.questions)
        for child in children:
            yield e.Dismissed(child.id) if not child.dismissed else Blocked("child") if child.paused else Hold()
    elif not run.cleanups:
        yield _ended(conclusion, run.cleanup_failure)


def _ended(conclusion: e.Concluded, cleanup: Failure | None) -> e.Ended:
    if cleanup is None:
        return e.Ended(conclusion.status, conclusion.error)
    cause = cleanup.message
    if error := conclusion.error:
        cause = error.message if cause in error.message else f"{cause} Before that: {error.message}"
    message = f"Its `finally` phase failed, so check by hand what that should undo. {cause}"
    return e.Ended("failed", Failure("cleanup_failed", message, cleanup.limit))


def uncollected(scene: Scene) -> Moves:
    for task in () if scene.run.active else scene.run.tasks.values():
        if task.report:
            name, outcome = task.target.partition(".")[2], task.report.outcome
            told = f"did not finish: {outcome.error.message}" if outcome.error else f"has finished:\n\n{outcome.text}"
            yield e.Said(f"The task that I gave to {name} {told}", child=task.id)
