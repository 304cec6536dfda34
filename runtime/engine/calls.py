"""What becomes of one call, from a model's request or an author's plan to its result."""

import json
from collections.abc import Sequence
from dataclasses import replace

from runtime.config.values import spell
from runtime.engine import asking, briefs, children, limits
from runtime.engine.moves import Act, Blocked, Close, End, Move, Moves, Scene, Send, current_of
from runtime.fields import Invalid, check, conform
from runtime.ports import Json
from runtime.record import events as e
from runtime.record import transcript
from runtime.record.questions import AGAIN, APPROVE, HAPPENED, Verdict
from runtime.record.run import CHECK_TASK, FINISH, HTTP, Call, Talk
from runtime.record.values import Failure, Outcome, refused
from runtime.templates import TemplateError

ROUND_CALLS = 64
"""The most calls that one reply may ask for."""

_WITHDRAWN = "Withdrawn: the requester wrote again before it was approved, so it did not run."


def shown(call: Call) -> Json:
    """Its arguments, for people."""
    return {k: v for k, v in call.arguments.items() if k != "secrets"} if call.target == HTTP else call.arguments


def is_read(call: Call) -> bool:
    """Whether a model's call can go beside others. A child agent's own writes ask for themselves."""
    return call.offer is None or call.offer["effect"] == "read" or call.target.startswith("agent.")


def advance(scene: Scene, call: Call, attempts_left: int | None = None) -> Moves:
    if call.id in scene.flying:
        return
    if call.child:
        yield from children.awaited(scene, call, call.child)
    elif call.talk and call.offer is None:
        yield from _built_in(scene, call, call.talk)
    elif refusal := _refusal(scene, call):
        if call.approval and _is_asking(call):
            yield Close(call.approval.question.id, Verdict("closed", scene.now))
        yield e.Returned(call.id, refused(refusal))
    elif pending := _approval(scene, call):
        yield pending
    elif call.is_child:
        yield from children.begin(scene, call)
    else:
        yield paid_for(scene, call, Send(call.id, call, attempts_left))


def paid_for(scene: Scene, job: Call | Talk, act: Act) -> Move:
    """A function spends one of its calls first. Nested ones share the count, so it is read back before going on."""
    if not scene.run.is_function:
        return act
    spent = limits.function_calls(scene)
    if spent.used + (not job.charged) > spent.allowed:
        return replace(spent, used=spent.allowed)
    scene.charges += not job.charged
    return act if job.charged else e.Charged(job.id)


def _refusal(scene: Scene, call: Call) -> str | None:
    run, name = scene.run, scene.run.started.name
    if call.talk and len(call.talk.calls) > ROUND_CALLS and all(c is not call for c in call.talk.calls[:ROUND_CALLS]):
        return f"One reply can make at most {ROUND_CALLS} calls. Ask for this one again."
    current = current_of(run, scene.config)
    if call.target != HTTP and not (current and call.target in (current.offered if call.talk else current.targets)):
        return f"{call.target} is no longer among the tools of {name}."
    return None


def _built_in(scene: Scene, call: Call, talk: Talk) -> Moves:
    arguments = call.arguments
    if not talk.brief or call.target not in talk.brief["built_in"]:
        yield e.Returned(call.id, refused(f"There is no tool named {call.target}. Use only the tools that are listed."))
    elif call.target == FINISH:
        yield _finish(scene, call, talk)
    elif call.target == CHECK_TASK:
        yield from children.checked(scene, call)
    elif (text := talk.long_results.get(name := str(arguments.get("result")))) is None:
        yield e.Returned(call.id, refused("There is no shortened result with that name."))
    else:
        offset = arguments.get("offset")
        page = transcript.page(name, text, max(offset, 0) if isinstance(offset, int) else 0)
        yield e.Returned(call.id, Outcome(text=page))


def _finish(scene: Scene, call: Call, talk: Talk) -> e.Event:
    if len(talk.calls) > 1:
        return e.Returned(call.id, refused(f"Call {FINISH} alone, once you have the other calls' results."))
    fields = briefs.output_of(scene.run, talk) or {}
    try:
        value = conform(fields, call.arguments)
    except Invalid as problem:
        return e.Returned(call.id, refused(f"These fields are not right: {problem}"))
    # A model fills only the fields that the author gave it.
    return e.Closed(talk.id, Outcome({name: value[name] for name in fields}))


# Approvals


def _is_asking(call: Call) -> bool:
    return call.approval is not None and call.approval.verdict is None


def _approval(scene: Scene, call: Call) -> Move | None:
    """None once the call may run."""
    if not call.offer or call.offer["approval"] is None:
        return None
    if call.approval is None:
        try:
            check(call.offer["schema"], call.arguments)
            return e.Asked(asking.approval(scene, call), call.id)
        except Invalid as problem:
            return e.Returned(call.id, refused(f"The arguments are not right: {problem}"))
        except TemplateError as error:
            return e.Returned(call.id, refused(f"It needs approval, and nobody could be asked: {error}"))
    if (verdict := call.approval.verdict) is None:
        return Blocked("approval")
    if verdict.choice == APPROVE:
        return None
    if verdict.how == "expired":
        waited = spell(call.offer["approval"]["timeout"])
        outcome = refused(f"Expired: nobody answered the request within {waited}, so it did not run.", "expired")
    elif verdict.how == "answered":
        reason = f" Their reason: {json.dumps(verdict.reason, ensure_ascii=False)}" if verdict.reason else ""
        outcome = refused(f"Denied by {verdict.by}, so it did not run. Do not try it another way.{reason}", "denied")
    else:
        outcome = refused(_WITHDRAWN, "withdrawn")
    return e.Returned(call.id, outcome)


def withdrawn(scene: Scene, talk: Talk, waiting: Sequence[Call]) -> Moves:
    """A message from the requester withdraws a call even if it came before the card was up."""
    run = scene.run
    # No item of a list takes a message up, so an old one would withdraw every call to the end of the list.
    if talk.kind == "step" and talk.starter_messages == run.starter_messages:
        return
    if any(heard.turn and heard.by is not None and heard.by == run.requester for heard in run.unread):
        for call in waiting:
            if call.approval is None and call.offer and call.offer["approval"] is not None:
                yield e.Returned(call.id, refused(_WITHDRAWN, "withdrawn"))
            elif call.approval and _is_asking(call):
                yield Close(call.approval.question.id, Verdict("withdrawn", scene.now, by=run.requester))


# Unknown outcomes


def doubts(scene: Scene) -> Moves:
    """Writes that were sent, and that nothing is waiting for any more."""
    for call in scene.run.calls.values():
        if call.sent_at is None or call.id in scene.flying:
            continue
        if not call.lost:
            yield e.Lost(call.id, "Handrail was interrupted after sending it, before the result was saved.")
        elif call.doubt is None:
            yield e.Asked(asking.unknown_outcome(scene, call, shown(call)), call.id)
        elif (verdict := call.doubt.verdict) is None:
            yield Blocked("unknown_outcome")
        elif verdict.choice == HAPPENED:
            text = "Its result was lost, but a person confirmed that it happened. Do not repeat it."
            yield e.Returned(call.id, Outcome(text=text, unknown=True), attempts=1)
        elif verdict.choice == AGAIN:
            yield e.Retried(call.id)
        elif verdict.how == "expired":
            yield End("abandoned", Failure("abandoned", "Nobody said whether a write happened.", "abandon_after"))
        else:
            yield End("cancelled", by=verdict.by)
