"""Going from phase to phase, or from step to step."""

from collections.abc import Sequence
from dataclasses import replace

from runtime.config.agents import Function
from runtime.config.questions import Route
from runtime.config.steps import Phase
from runtime.engine import asking, items, limits, talk
from runtime.engine.moves import Blocked, End, Lock, Moves, Scene, Wake
from runtime.record import events as e
from runtime.record.fold_work import NEVER_HANDLED, STALE
from runtime.record.run import Run, Visit
from runtime.record.values import Failure, Outcome, text_of
from runtime.templates import TemplateError, fill, fill_marked, fill_text, holds

INTAKE = "intake"


def advance(scene: Scene) -> Moves:
    run, visit = scene.run, scene.run.visit
    if visit is None:
        yield from _enter(scene, run.cleanups[-1]) if run.conclusion else _open(scene)
        return
    try:
        yield from list(_perform(scene, visit) if visit.outcome is None else _leave(scene, visit, visit.outcome))
    except TemplateError as error:
        failure = items.template_failure(run, error)
        yield e.Finished(Outcome(error=failure)) if visit.outcome is None else _failed(run, visit.name, failure)


def _open(scene: Scene) -> Moves:
    run, intake = scene.run, scene.run.talks.get(INTAKE)
    if intake:
        yield from [End("failed", intake.outcome.error)] if intake.outcome else talk.advance(scene, intake)
    elif run.unread and not run.askers and run.started.origin == "chat":
        yield e.Took()
    elif run.started.origin == "chat" and not run.askers:
        # Its only message came while the bot was busy.
        yield End("completed")
    elif not run.collected:
        yield e.Began(INTAKE, "intake")
    else:
        yield from _enter(scene, next(iter(run.steps)))


def _enter(scene: Scene, name: str) -> Moves:
    run = scene.run
    when = run.steps[name].when
    try:
        yield limits.before_step(scene) or e.Entered(name, skipped=when is not None and not holds(when, run.context))
    except TemplateError as error:
        if run.conclusion and not run.visit:
            # A condition that cannot be read must not excuse a `finally` phase.
            yield e.Entered(name)
        else:
            yield _failed(run, name, items.template_failure(run, error))


def _failed(run: Run, name: str, failure: Failure) -> End:
    if failure.code in ("cancelled", "abandoned"):
        return End("cancelled" if failure.code == "cancelled" else "abandoned", failure)
    if run.is_function and failure.limit:
        failure = replace(failure, code="budget_exhausted")
    return End(
        "failed", replace(failure, message=f"{'Step' if run.is_function else 'Phase'} {name}: {failure.message}")
    )


def _perform(scene: Scene, visit: Visit) -> Moves:
    run, step = scene.run, visit.step
    if visit.fatal and visit.fatal.code == STALE and isinstance(step, Phase) and step.resume_from:
        yield from _enter(scene, step.resume_from)
    elif visit.fatal:
        yield _failed(run, visit.name, visit.fatal)
    elif not isinstance(step, Phase):
        yield from _fail(run, step.fail) if step.fail else items.advance(scene, visit)
    elif step.lock and visit.lock is None:
        if "lock" not in scene.flying:
            yield Lock("lock", _lock_name(run, step.lock))
    elif visit.lock is not None and not run.locks[visit.lock]:
        yield Blocked("lock")
    elif visit.until is not None and visit.until > scene.now:
        yield from (Blocked("timer"), Wake(visit.until))
    elif step.resume_from and _is_stale(scene, visit, step.resume_from):
        yield from () if scene.busy else _enter(scene, step.resume_from)
    else:
        yield from _act(scene, visit, step)


def _lock_name(run: Run, template: str) -> str:
    if not (words := fill_text(template, run.context).casefold().split()):
        raise TemplateError("`lock` came to an empty name")
    return " ".join(words)


def _fail(run: Run, text: str) -> Moves:
    yield End("failed", Failure("failed", text_of(fill_marked(text, run.context))))


def _is_stale(scene: Scene, visit: Visit, check: str) -> bool:
    """Whether the run was interrupted since that phase, and this one has done nothing that it would do twice."""
    run = scene.run
    calls = [run.calls[job.id] for job in visit.jobs.values()]
    untouched = not visit.outcomes and not any(call.sent_at is not None or call.child for call in calls)
    return untouched and run.finished_after.get(check, run.interruptions) < run.interruptions


def _act(scene: Scene, visit: Visit, phase: Phase) -> Moves:
    if phase.ask:
        yield from asking.advance(scene, visit, phase)
    elif phase.fail and phase.has_result and not visit.produced:
        yield e.Produced(fill(phase.result, scene.run.context))
    elif phase.fail:
        yield from _fail(scene.run, phase.fail)
    elif phase.say:
        pieces = fill_marked(phase.say, scene.run.context)
        text = text_of(pieces)
        yield from [e.Said(pieces=pieces)] if text.strip() else ()
        yield e.Finished(Outcome({"text": text}))
    elif phase.wait and visit.until is None:
        yield e.Deferred(scene.now + phase.wait)
    elif phase.kind in ("wait", "none"):
        yield e.Finished(Outcome({}))
    else:
        yield from items.advance(scene, visit)


def _leave(scene: Scene, visit: Visit, outcome: Outcome) -> Moves:
    run, step = scene.run, visit.step
    if error := outcome.error:
        handler = step.on_error if isinstance(step, Phase) and error.code not in NEVER_HANDLED else None
        yield from _enter(scene, handler) if handler else [_failed(run, visit.name, error)]
    elif not isinstance(step, Phase):
        yield from _next_step(scene, visit)
    elif step.has_result and not visit.produced and not visit.skipped:
        yield e.Produced(fill(step.result, run.context))
    elif (following := _following(run, visit, step)) is not None:
        yield from _enter(scene, following)
    else:
        yield End("completed")


def _following(run: Run, visit: Visit, phase: Phase) -> str | None:
    routes: Sequence[Route] = phase.next
    if visit.asking and (verdict := visit.asking.verdict):
        if verdict.choice is None:
            return phase.on_message if verdict.how == "message" else phase.on_timeout
        routes = phase.options[verdict.choice].to
    return next((route.to for route in routes if route.when is None or holds(route.when, run.context)), None)


def _next_step(scene: Scene, visit: Visit) -> Moves:
    run, function = scene.run, scene.run.definition
    assert isinstance(function, Function)
    if run.visits < len(function.steps):
        yield from _enter(scene, list(function.steps)[run.visits])
    elif visit.produced:
        yield End("completed")
    elif function.has_result:
        yield e.Produced(fill(function.result, run.context))
    else:
        yield e.Produced(None if run.happened else next(reversed(run.results.values()), None))
