"""Calling a function or an agent, which is a run of its own, and hearing back."""

import json
from dataclasses import replace

from runtime.engine import limits, prompts
from runtime.engine.moves import Blocked, Delegate, End, Hold, Moves, Scene, is_aside
from runtime.engine.starts import CannotStart, checked_input, definition_of, derived_id, starting
from runtime.record import events as e
from runtime.record.fold_work import NEVER_HANDLED, STALE, failure_of
from runtime.record.run import CHECK_TASK, Call, Child, Run
from runtime.record.values import Failure, Outcome, Stop, refused
from runtime.store.transition import NewRun, Priority, digest


def _depth(run: Run) -> int:
    return run.started.lineage.depth if run.started.lineage else 0


def begin(scene: Scene, call: Call) -> Moves:
    run, bounds = scene.run, scene.execution.delegation
    if stop := _out_of_tokens(scene, call):
        yield stop
    elif call.target.startswith("function."):
        yield gone_stale(run, call) or spawned(scene, call)
    elif _depth(run) >= bounds.depth:
        yield _over(call, Stop("out_of_steps", "delegation.depth", _depth(run), bounds.depth))
    elif not scene.delegating and not any(isinstance(act, Delegate) for act in scene.flying.values()):
        working = sum(child.target.startswith("agent.") for child in run.working.values())
        if call.talk and (used := max(working, run.turn.delegated)) >= bounds.children:
            yield _over(call, Stop("out_of_steps", "delegation.children", used, bounds.children))
        elif working < bounds.children:
            scene.delegating = True
            yield Delegate(call.id, call)
        else:
            # An author's list takes its turn.
            yield Blocked("child") if all(child.paused for child in run.working.values()) else Hold()


def key_of(run: Run, call: Call) -> str:
    """The same for a call that is made again, also by way of `resume_from`, unless its arguments have changed."""
    place = call.id if call.talk or not run.visit else f"{run.visit.name} {run.finishes[run.visit.name]} {call.item}"
    return digest(_shared_key(run) or run.id, place, json.dumps(call.arguments, sort_keys=True))


def _shared_key(run: Run) -> str | None:
    lineage = run.started.lineage
    return lineage.recheck or lineage.key if lineage else None


def gone_stale(run: Run, call: Call) -> e.Returned | None:
    """In place of a function's first write, if it was interrupted since its caller's check."""
    if call.talk or not (run.recheck and run.interruptions):
        return None
    return e.Returned(call.id, refused("It was interrupted before its write, so its caller checks afresh.", STALE))


def _recheck(run: Run, call: Call) -> str | None:
    """Going back would repeat a list's other items, and an agent's questions."""
    visit = run.visit
    if call.talk or visit is None or visit.items is not None or not call.target.startswith("function."):
        return None
    return key_of(run, call) if run.recheck or getattr(visit.step, "resume_from", None) else None


def _out_of_tokens(scene: Scene, call: Call) -> Stop | None:
    """A script parks by itself, with one card, rather than start children that would each have to."""
    if scene.run.is_function or call.talk or (stop := limits.firing_tokens(scene)).used < stop.allowed:
        return None
    return stop if scene.config.profiles_used(scene.config.reach(call.target)) else None


def _over(call: Call, stop: Stop) -> e.Returned:
    return e.Returned(call.id, Outcome(error=stop.failure))


def spawned(scene: Scene, call: Call) -> e.Event:
    message, input = "", call.arguments
    if call.target.startswith("agent."):
        message, input = call.arguments.get("message") or "", call.arguments.get("input") or {}
        if not isinstance(message, str) or call.arguments.keys() - {"message", "input"}:
            return e.Returned(call.id, refused("An agent is called with `message`, which is text, and `input`."))
    try:
        input = checked_input(scene.config, call.target, input)
    except CannotStart as problem:
        return e.Returned(call.id, refused(str(problem)))
    if call.talk:
        # Other keys pass through from a caller, but a model fills only the fields that the author gave it.
        input = {name: input[name] for name in definition_of(scene.config, call.target).input}
    return e.Spawned(call.id, derived_id(scene.run.id, call.id), message, input)


def new_run(scene: Scene, event: e.Spawned) -> NewRun:
    run, call = scene.run, scene.run.calls[event.call]
    about = {"requester": run.requester, "channel": run.started.channel, "trigger": None, "dry": run.started.dry}
    started = starting(scene.config, call.target, "child", event.input, message=event.message, **about)
    return NewRun(event.child, replace(started, lineage=_lineage(scene, call)), Priority.AT_ONCE)


def _is_taken_for_a_read(call: Call) -> bool:
    unasked = call.offer is not None and not call.approval and not call.offer["trusted"]
    return is_aside(call.talk) or (unasked and call.target.startswith("function."))


def _ceiling(scene: Scene, call: Call) -> e.Ceiling:
    """An author's call may outlast several turns, so only the firing bounds it."""
    run = scene.run
    meters = [(limits.FIRING_TOKENS, scene.execution.firing.tokens, run.firing)]
    if call.talk:
        meters.append(("turn.tokens", scene.limits.tokens, run.turn))
    ceilings = (e.Ceiling(limit, most, meter.tokens_before + most - run.untallied) for limit, most, meter in meters)
    return min(ceilings, key=lambda ceiling: ceiling.at)


def _lineage(scene: Scene, call: Call) -> e.Lineage:
    run, inherited, execution = scene.run, scene.run.started.lineage, scene.execution
    ceilings = dict(inherited.ceilings) if inherited and not run.attended and not run.conclusion else {}
    if not run.is_function and not is_aside(call.talk):
        ceilings[run.id] = _ceiling(scene, call)
    askers = [*(inherited.askers if inherited else ()), run.started.requester, *(run.askers if call.talk else ())]
    lineage = e.Lineage(
        ancestors=[*run.ancestors, run.id],
        payers=limits.payers(run),
        depth=_depth(run) + call.target.startswith("agent."),
        ceilings=ceilings,
        approvers=list(run.approvers),
        exclude=list(run.excluded),
        askers=list(dict.fromkeys(filter(None, askers))),
        prompt=run.prompt,
        cleanup=run.cleaning,
        owes=run.owes,
        only_reads=_is_taken_for_a_read(call) or bool(inherited and inherited.only_reads),
        recheck=_recheck(run, call),
        key=key_of(run, call) if _shared_key(run) and call.target.startswith("function.") else None,
    )
    clocks = [(execution.delegation.timeout, "delegation.timeout")] if call.target.startswith("agent.") else []
    if run.is_function:
        time = limits.time_limit(scene)
        clocks.append((time.allowed - time.used, time.limit))
        budget = inherited.budget if inherited and inherited.budget else run.id
        used = run.turn.steps + (run.visit.nested_steps[call.item] if run.visit else 0)
        lineage = replace(lineage, budget=budget, steps=limits.steps_allowed(scene) - used)
    if call.talk is None and run.visit and run.visit.step.timeout:
        clocks.append((run.visit.step.timeout, "timeout"))
    return replace(lineage, seconds=min(clocks)[0], limit=min(clocks)[1]) if clocks else lineage


def awaited(scene: Scene, call: Call, child: Child) -> Moves:
    wait = scene.execution.delegation.wait
    since = child.since if call.child else call.planned
    if child.report:
        error = child.report.outcome.error
        if error and error.code in ("cancelled", "abandoned") and call.child and call.talk:
            # Whoever stopped the child did not mean the model to try again.
            yield End("cancelled" if error.code == "cancelled" else "abandoned", error)
        else:
            yield e.Returned(call.id, Outcome(), collects=child.id)
    elif child.paused:
        yield Blocked("child")
    elif call.talk is None or not child.target.startswith("agent.") or is_aside(call.talk):
        yield Hold()
    elif scene.clock - since < wait:
        yield from (Hold(), scene.wake_after(since, wait))
    else:
        text = f'It is still working, as task "{child.id}". Call {CHECK_TASK} to wait for it, or answer now.'
        yield e.Returned(call.id, Outcome(text=f"{text} A result that you do not collect is posted in the thread."))


def checked(scene: Scene, call: Call) -> Moves:
    child = scene.run.children.get(str(call.arguments.get("task_id")))
    if child and child.detached:
        yield from awaited(scene, call, child)
    else:
        yield e.Returned(call.id, refused("There is no task with that id."))


def report(run: Run, ending: e.Ended) -> e.Reported:
    """What a child tells its parent."""
    error: Failure | None = failure_of(ending)
    if error and error.code == STALE and run.changes:
        # Another item was already on its way out, and going back would send it twice.
        error = Failure("unknown_result", "It was interrupted, and made only some of its writes.")
    if error:
        # Whoever stopped it left a write unsettled, so neither `on_error` nor a model may try another way.
        code = "cancelled" if run.doubts and error.code not in NEVER_HANDLED else error.code
        outcome = Outcome(error=Failure(code, f"{run.started.kind}.{run.started.name}: {error.message}", error.limit))
    elif run.steps and run.output is not None:
        outcome = Outcome(run.output, json.dumps(run.output, ensure_ascii=False))
    elif run.steps:
        outcome = Outcome({}, f"It completed. Its results: {prompts.results(run)}")
    else:
        outcome = Outcome(run.output, (run.output or {}).get("text", ""))
    steps, repeatable = (run.turn.steps, not run.changes) if run.is_function else (0, False)
    return e.Reported(run.id, outcome, run.usage, steps, run.attended, run.doubts, repeatable)
