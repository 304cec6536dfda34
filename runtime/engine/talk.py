"""The one loop behind chat turns, `prompt` phases and steps, collecting a script's input, and asides."""

from runtime.engine import briefs, calls, limits, prompts
from runtime.engine.moves import Act, Ask, Blocked, Brief, Cut, End, Fetch, Move, Moves, Scene, Summarise, is_aside
from runtime.record import events as e
from runtime.record.run import ASIDE, BUILT_IN, Run, Talk
from runtime.record.transcript import answer_in
from runtime.record.values import Failure, Outcome, Stop

_MOST_DUDS = 3
_FULL = 0.75
"""The part of the context window at which a conversation is summarised."""


def advance(scene: Scene, talk: Talk) -> Moves:
    if talk.id in scene.flying:
        return
    if talk.calls:
        yield from _round(scene, talk)
    elif talk.stop:
        yield _failed(talk, talk.stop.failure) if talk.kind == "step" else talk.stop
    elif _takes_messages(scene.run, talk):
        yield e.Took()
    elif talk.listening:
        yield Blocked("message")
    elif talk.reply:
        yield from _replied(scene.run, talk, talk.reply)
    else:
        yield from _request(scene, talk)


def _failed(talk: Talk, failure: Failure) -> e.Closed:
    return e.Closed(talk.id, Outcome(error=failure))


def _takes_messages(run: Run, talk: Talk) -> bool:
    """Waiting messages join a conversation when a turn takes it up, and not in the middle of one."""
    if not run.unread or talk.kind in ("step", "aside"):
        return False
    return talk.listening or (not run.turn.rounds and (talk.kind != "phase" or talk.rounds > 0))


def is_posted(run: Run, talk: Talk) -> bool:
    """Whether its prose goes to the thread. A delegated answer goes to the parent."""
    if talk.kind == "step" or (talk.kind == "chat" and run.parent):
        return False
    return briefs.output_of(run, talk) is None or run.started.origin == "chat"


def said(talk: Talk, text: str) -> e.Said:
    return e.Said(text, talk=talk.id, place=talk.query.place if talk.query else None)


def _replied(run: Run, talk: Talk, reply: e.Replied) -> Moves:
    text = answer_in(reply.content)
    if reply.stop_reason == "refusal":
        yield _failed(talk, Failure("refusal", f"The model declined to answer. {reply.detail}".strip()))
    elif reply.stop_reason in ("max_tokens", "pause_turn"):
        yield e.Told(talk.id, prompts.CUT_SHORT if reply.stop_reason == "max_tokens" else prompts.GO_ON)
    elif briefs.output_of(run, talk) is None:
        if is_posted(run, talk) and (text.strip() or (talk.kind != "phase" and not talk.partial)):
            yield said(talk, text if text.strip() else "The model gave an empty answer. Try asking again.")
        answer = talk.partial + text
        yield e.Closed(talk.id, Outcome({"text": answer}, answer))
    elif is_posted(run, talk) and text.strip():
        yield from (said(talk, text), e.Listening(talk.id))
    else:
        yield e.Told(talk.id, prompts.FINISH_REMINDER)


def _request(scene: Scene, talk: Talk) -> Moves:
    run = scene.run
    news = range(talk.heard, len(run.thread)) if talk.kind != "step" else range(0)
    if talk.duds >= _MOST_DUDS:
        cause = "is too long for the model, even summarised" if talk.overflowed else "got no usable reply, three times"
        yield _failed(talk, Failure("invalid", f"The conversation {cause}."))
    elif (line := next((line for line in news if run.thread[line].more), None)) is not None:
        yield Fetch(talk.id, line)
    elif not talk.messages:
        yield e.Told(
            talk.id, talk.prompt or ("" if any(run.thread[line].text.strip() for line in news) else prompts.GO_ON)
        )
    elif any(run.thread[line].talk != talk.id for line in news):
        yield e.Told(talk.id)
    elif talk.messages[-1]["role"] != "user":
        yield e.Told(talk.id, prompts.GO_ON)
    elif talk.kind == "step" and (spent := limits.of_step(scene, talk)):
        yield _failed(talk, spent.failure)
    elif stop := limits.of_aside(scene, talk) if is_aside(talk) else limits.before_request(scene, talk):
        yield stop
    elif briefs.is_due(run, talk):
        yield Brief(talk.id, talk)
    else:
        scene.asks += not is_aside(talk)
        assert talk.brief
        profile = scene.config.settings.models.get(talk.brief["profile"])
        full = talk.overflowed or (profile is not None and talk.context >= _FULL * profile.context_window)
        yield calls.paid_for(scene, talk, (Summarise if full else Ask)(talk.id, talk))


def _round(scene: Scene, talk: Talk) -> Moves:
    waiting = [call for call in talk.calls if call.outcome is None]
    spare = None
    if talk.kind == "step":
        most, wanted = scene.execution.tool_calls_per_step, sum(call.target not in BUILT_IN for call in waiting)
        spare = most - talk.tool_attempts - wanted
        if spare < 0 and not any(call.id in scene.flying or call.child for call in waiting):
            yield _failed(talk, Stop("out_of_rounds", "tool_calls_per_step", most - spare, most).failure)
            return
        if wanted and (spent := limits.of_step(scene, talk)):
            # No reply could use their results.
            yield _failed(talk, spent.failure)
            return
    if overtaken := list(calls.withdrawn(scene, talk, waiting)):
        yield from (*overtaken, *([e.Took()] if talk.kind != "step" else ()))
        return
    # Reads go side by side, and anything else one at a time.
    writing = any(call.id in scene.flying or call.child for call in waiting if not calls.is_read(call))
    for call in waiting:
        for move in calls.advance(scene, call, None if spare is None else 1 + max(spare, 0) // len(waiting)):
            if isinstance(move, Act | e.Spawned) and not calls.is_read(call):
                if writing:
                    continue
                writing = True
            yield move


# Asides: messages that are answered from the record, with read tools only, while the run's own work waits or is over.


def aside(scene: Scene) -> Moves:
    run, talk = scene.run, scene.run.aside
    if talk is None:
        resting = not run.active and not run.is_function and (run.parked or run.ending)
        if run.queries or (run.unread and resting and not run.stop):
            yield e.Began(f"{ASIDE}{run.seq}", "aside", prompts.aside(run))
        return
    seconds = scene.limits.timeout
    if scene.clock - talk.began >= seconds:
        moves: list[Move] = [Stop("out_of_time", "turn.timeout", seconds, seconds)]
    else:
        moves = [*advance(scene, talk), scene.wake_after(talk.began, seconds)]
    for move in moves:
        if isinstance(move, Stop):
            yield from drop_aside(scene, f"I stopped, {move.title}: {move.figures} ({move.limit}). Ask again to go on.")
            return
        if isinstance(move, End | Blocked):
            yield from drop_aside(scene, "I could not finish looking that up.")
            return
    for move in moves:
        failure = move.outcome.error if isinstance(move, e.Closed) else None
        yield from drop_aside(scene, failure.message) if failure else [move]


def drop_aside(scene: Scene, why: str = "") -> Moves:
    talk = scene.run.aside
    assert talk
    yield Cut([key for key in scene.flying if key.startswith(ASIDE)])
    yield from (e.Dismissed(call.child.id) for call in talk.calls if call.child and not call.child.report)
    yield from [said(talk, why)] if why else ()
    yield e.Closed(talk.id, Outcome())
