"""What an event means for others: posts, questions, mail and tallies. They are committed with it."""

from runtime.engine import children, limits, pausing, prompts, recovery
from runtime.engine.moves import Scene
from runtime.record import codec
from runtime.record import events as e
from runtime.record.fold_work import failure_of
from runtime.record.notices import CALLBACK, NOWHERE, OPS, Alert, Answer, Callback, Notice, Over, Reminder, Say, note
from runtime.record.run import Run
from runtime.record.values import Place
from runtime.store.transition import Mail, Post, Priority, Transition


def add(scene: Scene, event: e.Event, transition: Transition) -> None:
    """The run is as it was before the event."""
    run = scene.run
    match event:
        case e.Replied(usage=usage) | e.Summarised(usage=usage):
            _charge(transition, limits.charges(run, usage, scene.now))
        case e.Charged():
            _charge(transition, {limits.calls_key(run): 1})
        case e.Said(pieces=None):
            _tell(run, Answer(event.text, event.place), transition, event.place)
        case e.Said(pieces=list(pieces)):
            _tell(run, Say(pieces), transition)
        case e.Asked():
            transition.asks.append(event.question)
        case e.Reminded():
            question = run.questions[event.question].question
            transition.posts.append(Post(question.channel or question.home or NOWHERE, Reminder(question.id), run.root))
        case e.Locked(holder=str()):
            _tell(run, note(f"Waiting for {event.lock}, which is held by {event.holder_name}."), transition)
        case e.Faulted() if run.failures + 1 == recovery.HELD_UP:
            _pause(run, transition)
            if run.prompt:
                _tell(run, note(f"This is held up, and I will keep trying. {event.cause}"), transition)
        case e.Held() if (pause := scene.pauses.current) and (news := pausing.news(run, pause)):
            _tell(run, note(news), transition)
        case e.Spawned():
            transition.starts.append(children.new_run(scene, event))
        case e.Dismissed():
            transition.mail.append(Mail(event.child, e.Halted(gently=_ends_by_itself(run)), Priority.AT_ONCE))
        case e.Parked():
            _pause(run, transition)
        case e.Paused() if run.parked:
            _pause(run, transition, event.why)
        case e.Halted(gently=False) if run.conclusion and (ending := _dismissed(run)):
            # They are seeing their writes through, and a stop does not wait for that.
            transition.mail += [Mail(child, event, Priority.AT_ONCE) for child in ending]
        case e.Halted() if run.parked and (run.conclusion or (event.gently and run.in_doubt)):
            # Its parent took it that it would end at once.
            _pause(run, transition)
        case e.Reported() if run.ending and event.child in run.working and run.working[event.child].dismissed:
            _tell(run, Over("cancelled", None, doubts=event.doubts), transition)
        case e.Ended():
            _ended(scene, event, transition)


def _pause(run: Run, transition: Transition, why: str = "") -> None:
    """So that its parent does not keep a place, and spend its time, on waiting."""
    if run.parent and not run.endings:
        paused = e.Paused(run.id, why or prompts.why_waiting(run))
        transition.mail.append(Mail(run.parent, paused, Priority.UNATTENDED, rouses=False))


def _dismissed(run: Run) -> list[str]:
    return [child.id for child in run.working.values() if child.dismissed]


def _ends_by_itself(run: Run) -> bool:
    """A person's stop has no error, and an abandoned run can wait for nothing more."""
    end = run.conclusion
    return end is not None and end.status != "abandoned" and (end.status != "cancelled" or end.error is not None)


def _charge(transition: Transition, amounts: dict[str, float]) -> None:
    for key, amount in amounts.items():
        transition.charges[key] = transition.charges.get(key, 0) + amount


def _tell(run: Run, notice: Notice, transition: Transition, place: Place | None = None) -> None:
    """A run with no channel is read through the API."""
    if lane := place.channel if place else run.started.channel:
        transition.posts.append(Post(lane, notice, run.root))


def _ended(scene: Scene, ending: e.Ended, transition: Transition) -> None:
    run, started, error = scene.run, scene.run.started, failure_of(ending)
    first, untidy = not run.endings, run.cleanup_failure is not None
    if any(getattr(step, "lock", None) for step in run.steps.values()):
        transition.unlock = [*run.ancestors, run.id]
    if run.parent and first:
        priority = Priority.PERSON if run.prompt else Priority.UNATTENDED
        transition.mail.append(Mail(run.parent, children.report(run, ending), priority, rouses=False))
    if (error or run.doubts) and (not run.parent or untidy):
        by = run.conclusion.by if run.conclusion else None
        _tell(run, Over(ending.status, ending.error, by, run.doubts, scripted=run.script_is_over(ending)), transition)
    if started.dry:
        # No alert is raised, and a callback is a write.
        return
    if error and ending.status != "cancelled" and (not run.parent or untidy):
        told = not untidy and (started.channel is not None or started.origin == "api")
        kind = "cleanup" if untidy else "abandoned" if ending.status == "abandoned" else "failed"
        transition.posts.append(Post(OPS, Alert(kind, started.name, error.message, run.id, told)))  # type: ignore[arg-type]
    if not first or (trigger := scene.config.triggers.get(started.trigger or "")) is None:
        return
    if started.key and trigger.webhook and trigger.webhook.key_for:
        transition.frees = started.key, scene.now + trigger.webhook.key_for
    if trigger.callback and started.trigger:
        body = {"id": run.id, "agent": started.name, "trigger": started.trigger, "status": ending.status}
        result = {"input": run.context["input"], "output": run.output, "error": codec.as_json(error) if error else None}
        transition.posts.append(Post(CALLBACK + started.trigger, Callback(started.trigger, body | result)))
