"""How messages, turns, phases and questions change a run."""

from functools import singledispatch
from itertools import dropwhile
from typing import Any

from runtime.config.steps import Phase, Step
from runtime.record import events as e
from runtime.record import transcript
from runtime.record.questions import APPROVE
from runtime.record.run import Asking, Line, Meter, Run, Visit
from runtime.record.values import Failure, Outcome, refused, text_of
from runtime.templates import UNKNOWN


@singledispatch
def apply(event: e.Event, run: Run, at: float) -> None:
    """Some events are only for the record."""


# Messages


def _acted(run: Run) -> None:
    run.refreshed = run.attended = True
    run.held = None


@apply.register
def _(event: e.Heard, run: Run, at: float) -> None:
    if event.turn and (event.place or not event.trusted):
        run.queries.append(event)
    elif event.turn or run.unread:
        run.unread.append(event)
        run.written = event if event.turn else run.written
        run.after_halt += run.halt is not None
        run.starter_messages += event.turn and event.by == run.started.requester
    else:
        run.thread.append(transcript.line_of(event))
    if event.turn and event.trusted:
        _acted(run)


def _take(run: Run, but_last: int = 0) -> None:
    """What is left unread begins with a message that wants an answer."""
    left = list(dropwhile(lambda heard: not heard.turn, run.unread[max(len(run.unread) - but_last, 0) :]))
    taken, run.unread = run.unread[: len(run.unread) - len(left)], left
    run.thread += map(transcript.line_of, taken)
    run.askers += [heard.by for heard in taken if heard.turn and heard.by]
    run.answering = next((heard.ts for heard in reversed(taken) if heard.turn), run.answering)
    for talk in run.talks.values():
        talk.listening = False


@apply.register
def _(event: e.Took, run: Run, at: float) -> None:
    _take(run)


@apply.register
def _(event: e.Read, run: Run, at: float) -> None:
    run.thread[event.line].more, run.thread[event.line].blocks = None, event.blocks


@apply.register
def _(event: e.Said, run: Run, at: float) -> None:
    text = event.text if event.pieces is None else text_of(event.pieces)
    run.thread.append(Line(f"You posted:\n{text}", talk=event.talk))
    if event.child:
        run.tasks.pop(event.child).collected = True


# Turns


def _end_turn(run: Run) -> None:
    if run.active:
        run.turn.seconds = run.clock - run.turn.began
        run.firing.seconds += run.turn.seconds
    run.active = False


def begins_firing(run: Run) -> bool:
    return run.refreshed or not run.turns or run.parked == "timer"


def resumes_turn(run: Run) -> bool:
    """Whether it has only waited: for a lock, for children that its script called, or for budget."""
    if run.is_function or begins_firing(run):
        return False
    if run.stop:
        return run.stop.reason == "out_of_budget"
    chosen = any(call.talk and call.talk is not run.aside for call in run.calls.values())
    return run.parked in ("child", "lock") and not chosen


@apply.register
def _(event: e.TurnBegan, run: Run, at: float) -> None:
    _end_turn(run)
    if begins_firing(run):
        run.firing = Meter(tokens_before=event.tokens)
    if event.resumes:
        run.turn.began = run.clock - run.turn.seconds
        run.firing.seconds -= run.turn.seconds
    # A function has one clock and one budget, however often it parks.
    elif not run.is_function:
        run.turn = Meter(began=run.clock, tokens_before=event.tokens)
    if run.ending:
        run.askers, run.doubts, run.output = [], [], None
    run.turns += 1
    run.firing.turns += not event.resumes
    run.active = True
    run.refreshed = run.resumed = False
    run.stop = run.limit_card = run.parked = run.ending = run.fault = run.written = None
    for talk in run.talks.values():
        if talk is not run.aside:
            talk.stop = talk.outcome = None
            talk.starter_messages = run.starter_messages
            talk.signatures, talk.duds = talk.signatures if event.resumes else [], 0


@apply.register
def _(event: e.Stopped, run: Run, at: float) -> None:
    _end_turn(run)
    run.stop, run.resumed, run.refreshed = event.stop, False, False
    run.interruptions += 1


@apply.register
def _(event: e.Parked, run: Run, at: float) -> None:
    _end_turn(run)
    run.parked, run.parked_at, run.resumed = event.reason, at, False
    run.interruptions += event.reason == "lock"
    progress(run)


@apply.register
def _(event: e.Resumed, run: Run, at: float) -> None:
    run.resumed, run.fault = True, None
    if run.visit and run.visit.asking and run.visit.asking.verdict:
        run.visit.asking.heard = -1
    _acted(run)


@apply.register
def _(event: e.Halted, run: Run, at: float) -> None:
    if run.ending and run.unread and not run.script_is_over(run.ending):
        # Its next turn was still in the queue, and that is what is stopped.
        apply(e.TurnBegan(), run, at)
    if run.conclusion:
        _take(run)
    elif run.ending is None or run.working or run.aside:
        run.halt, run.after_halt = event, 0


@apply.register
def _(event: e.Faulted, run: Run, at: float) -> None:
    if not run.failures:
        run.failing_since = at
    run.fault, run.failed_at = event, at
    run.failures += 1
    run.interruptions += run.active


@apply.register
def _(event: e.HandedBack, run: Run, at: float) -> None:
    run.interruptions += run.active


@apply.register
def _(event: e.Held, run: Run, at: float) -> None:
    run.held = event.pause


def progress(run: Run) -> None:
    run.fault, run.failures = None, 0


@apply.register
def _(event: e.Recovered, run: Run, at: float) -> None:
    progress(run)


def settle_halt(run: Run) -> None:
    """Stopping a run that has ended is over once nothing of it is left at work."""
    if run.ending and not run.aside and all(child.dismissed for child in run.working.values()):
        run.halt = None


@apply.register
def _(event: e.Concluded, run: Run, at: float) -> None:
    _end_turn(run)
    progress(run)
    if run.visit and run.visit.owed:
        _cut_short(run, run.visit, event)
    for call in list(run.calls.values()):
        if call.talk and call.talk.kind == "aside":
            continue
        del run.calls[call.id]
        call.outcome = refused(
            f"The run was {event.status} after this call was sent. It may have taken effect: do not repeat it unasked."
            if call.sent_at is not None or call.child
            else f"The run was {event.status} before this call gave a result."
        )
    for talk in list(run.talks.values()):
        if talk.kind == "chat":
            transcript.end_round(talk)
            talk.reply, talk.partial = None, ""
        elif talk.kind != "aside":
            del run.talks[talk.id]
    if event.status == "cancelled":
        # What was waiting was written before the stop, and must not undo it.
        _take(run, run.after_halt if run.halt else 0)
    if run.conclusion is None:
        run.conclusion = event
    elif event.status != "completed":
        run.cleanup_failure = run.cleanup_failure or event.error or Failure(event.status, f"It was {event.status}.")
    run.doubts += event.doubts
    run.held = None
    run.visit = run.halt = run.stop = run.limit_card = run.parked = None
    run.refreshed = True


@apply.register
def _(event: e.Ended, run: Run, at: float) -> None:
    run.ending, run.conclusion, run.parked = event, None, None
    run.endings += 1
    run.locks = {}


# Phases and steps


def _cleaned(run: Run, phase: str) -> None:
    run.cleanups.remove(phase)
    run.cleaned.add(phase)


def _cut_short(run: Run, visit: Visit, event: e.Concluded) -> None:
    """An ending has come in a `finally` phase. Only one that has done nothing yet may begin again."""
    begun = visit.outcomes or any(call.sent_at is not None or call.child for call in run.calls.values())
    failure = visit.outcome.error if visit.outcome else None
    if visit.outcome is None and (run.conclusion or begun or (visit.step.fail and event.status == "failed")):
        failure = event.error or Failure(event.status, f"It was {event.status}.")
        if visit.name in run.cleanups:
            _cleaned(run, visit.name)
    if run.conclusion is None:
        run.cleanup_failure = failure


def _owe(run: Run, step: Step) -> None:
    if isinstance(step, Phase) and step.finally_:
        # A loop that grants again must revoke again, but a `finally` phase cannot owe itself for ever.
        paid = run.conclusion and step.finally_ in run.cleaned
        if not paid and step.finally_ not in run.cleanups:
            run.cleanups.append(step.finally_)


def _owe_under_lock(run: Run) -> None:
    """A phase with a lock begins when it has it. Sooner, its `finally` would undo the holder's work."""
    visit = run.visit
    if visit and visit.outcome is None and visit.lock is not None and run.locks[visit.lock]:
        _owe(run, visit.step)


@apply.register
def _(event: e.Entered, run: Run, at: float) -> None:
    if run.visit:
        # A phase that is left for its `resume_from` takes its unsent calls with it.
        for job in run.visit.jobs.values():
            run.calls.pop(job.id, None)
    step = run.steps[event.phase]
    run.visits += 1
    run.turn.steps += 1
    run.visit, run.phase = Visit(run.visits, event.phase, step, event.skipped), event.phase
    run.visit.owed = event.phase in run.cleanups
    if event.skipped:
        run.visit.outcome = Outcome()
        run.finished_after[event.phase] = run.interruptions
        if run.visit.owed:
            _cleaned(run, event.phase)
    elif isinstance(step, Phase) and not step.lock:
        _owe(run, step)


@apply.register
def _(event: e.Locked, run: Run, at: float) -> None:
    assert run.visit
    run.visit.lock = event.lock
    run.locks[event.lock] = run.locks.get(event.lock, False) or event.holder is None
    _owe_under_lock(run)


@apply.register
def _(event: e.Granted, run: Run, at: float) -> None:
    if run.ending is None:
        run.locks[event.lock] = True
        _owe_under_lock(run)


@apply.register
def _(event: e.Listed, run: Run, at: float) -> None:
    assert run.visit
    run.visit.items = event.items


@apply.register
def _(event: e.Deferred, run: Run, at: float) -> None:
    assert run.visit
    run.visit.until = event.until


@apply.register
def _(event: e.Finished, run: Run, at: float) -> None:
    visit = run.visit
    assert visit
    if event.outcome:
        visit.outcome = event.outcome
    elif visit.items is None:
        visit.outcome = visit.outcomes[0]
    else:
        visit.outcome = Outcome([_item(visit.outcomes[index]) for index in range(len(visit.items))])
    outcome = visit.outcome
    value = {"error": outcome.error.message} if outcome.error else UNKNOWN if outcome.unknown else outcome.value
    run.results[visit.name] = run.context[visit.name] = value
    run.finished_after[visit.name] = run.interruptions if visit.interruptions is None else visit.interruptions
    run.finishes[visit.name] += 1
    run.turn.steps += max(visit.nested_steps.values(), default=0) if run.is_function else 0
    if visit.name in run.cleanups:
        _cleaned(run, visit.name)


def _item(outcome: Outcome) -> dict[str, Any]:
    if outcome.error:
        return {"ok": False, "error": outcome.error.message}
    return {"ok": True, "value": UNKNOWN if outcome.unknown else outcome.value}


@apply.register
def _(event: e.Produced, run: Run, at: float) -> None:
    run.output = event.output
    if run.visit:
        run.visit.produced = True


# Questions


@apply.register
def _(event: e.Asked, run: Run, at: float) -> None:
    question = event.question
    run.questions[question.id] = asking = Asking(question, at)
    run.asked += 1
    if question.kind in ("question", "approval"):
        run.approvers += [entry for entry in question.who if entry not in run.approvers]
        run.excluded += [entry for entry in question.exclude if entry not in run.excluded]
    if question.kind == "limit":
        run.limit_card = asking
    elif event.call is None:
        assert run.visit
        run.visit.asking = asking
    elif question.kind == "approval":
        run.calls[event.call].approval = asking
    else:
        run.calls[event.call].doubt = asking


@apply.register
def _(event: e.Reminded, run: Run, at: float) -> None:
    run.questions[event.question].reminded_at = at


@apply.register
def _(event: e.Edited, run: Run, at: float) -> None:
    run.questions[event.question].edited = True


@apply.register
def _(event: e.Settled, run: Run, at: float) -> None:
    asking, verdict = run.questions.pop(event.question), event.verdict
    asking.verdict, asking.heard = verdict, run.starter_messages
    if verdict.by:
        _acted(run)
    if asking.question.kind == "approval" and verdict.choice == APPROVE:
        for call in run.calls.values():
            if call.approval is asking:
                call.arguments = verdict.values
