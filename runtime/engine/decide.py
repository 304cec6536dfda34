"""A run's next moves, from its state alone. Nothing here does anything."""

from runtime.engine import asking, calls, ending, limits, pausing, script, talk
from runtime.engine.moves import Ask, Blocked, Close, Cut, End, Move, Moves, Scene, Send, Wake
from runtime.record import events as e
from runtime.record.fold_run import resumes_turn
from runtime.record.questions import STOP, Verdict
from runtime.record.run import Run
from runtime.record.values import Reason, Stop

CHAT = "chat"

_REASONS: tuple[Reason, ...] = ("unknown_outcome", "approval", "question", "message", "lock", "timer", "child")
"""When a run waits for several things, the first of these is its reason."""


def decide(scene: Scene) -> list[Move]:
    """Events and cuts come first: where there are any, the rest is out of date once they are recorded."""
    run = scene.run
    scene.asks = sum(isinstance(scene.flying[key], Ask) for key in scene.busy)
    if timers := list(asking.due(scene)):
        return timers
    if end := ending.forced(scene):
        moves = list(end)
        if any(isinstance(move, e.Event | Cut) for move in moves):
            return moves
    elif run.fault and run.fault.until > scene.now:
        moves = [Wake(run.fault.until)]
    else:
        moves = _work(scene)
        if not any(isinstance(move, e.Event | Cut) for move in moves):
            moves += [*ending.uncollected(scene), *talk.aside(scene)]
        if pause := scene.pauses.current:
            moves = pausing.instead(scene, pause, moves)
    return [*moves, *asking.timers(scene), *ending.deadline(scene)]


def _work(scene: Scene) -> list[Move]:
    run = scene.run
    if run.conclusion and (tidying := list(ending.tidy(scene))):
        return _resting(scene, tidying)
    if run.ending:
        return _begin(scene) if run.unread and not run.script_is_over(run.ending) else []
    if run.stop:
        return _resolved(scene, list(_stopped(scene, run.stop)))
    time = limits.time_limit(scene)
    if run.active and time.used >= time.allowed:
        if scene.busy:
            return [Cut(scene.busy), e.CutOff(scene.busy)]
        moves = list(calls.doubts(scene)) or [time]
    else:
        # Nothing more is done while a write's outcome is unknown.
        moves = list(calls.doubts(scene)) or list(script.advance(scene) if run.steps else _chat(scene))
    if not run.active:
        idle = all(isinstance(move, Blocked | Wake) for move in moves)
        return _resting(scene, moves) if idle else _begin(scene)
    moves = _resolved(scene, moves)
    return moves if run.parked else [*moves, scene.wake_after(scene.clock, time.allowed - time.used)]


def _chat(scene: Scene) -> Moves:
    run = scene.run
    if (chat := run.talks.get(CHAT)) is None:
        yield e.Began(CHAT, "chat") if run.unread or run.started.origin != "chat" else End("completed")
    elif chat.outcome is None:
        yield from talk.advance(scene, chat)
    else:
        yield End("failed" if chat.outcome.error else "completed", chat.outcome.error)


def _begin(scene: Scene) -> list[Move]:
    if stop := limits.before_turn(scene):
        return _resolved(scene, [stop])
    return [e.TurnBegan(limits.family_tokens(scene), resumes_turn(scene.run))]


def _resolved(scene: Scene, moves: list[Move]) -> list[Move]:
    """Turn a stop or an ending into events, once what is in flight has landed."""
    if any(isinstance(move, e.Event | Close) for move in moves):
        return [move for move in moves if isinstance(move, e.Event | Close)]
    end = next((move for move in moves if isinstance(move, End)), None)
    stop = next((move for move in moves if isinstance(move, Stop)), None)
    if end is None and stop is None:
        return _resting(scene, moves)
    if scene.busy:
        return []
    if end is None and any(isinstance(move, Ask | Send) for move in moves):
        # Other items have the last rounds or calls.
        return [move for move in moves if not isinstance(move, Stop)]
    if stop and end is None:
        if _can_go_on_after(scene.run, stop):
            return [e.Stopped(stop)]
        end = End("failed", stop.failure)
    assert end
    return [ending.conclude(scene, end)]


def _resting(scene: Scene, moves: list[Move]) -> list[Move]:
    run = scene.run
    reasons = {move.reason for move in moves if isinstance(move, Blocked)}
    if not reasons or scene.busy or not all(isinstance(move, Blocked | Wake) for move in moves):
        return moves
    reason = next((reason for reason in _REASONS if reason in reasons), None) or reasons.pop()
    if run.active or run.parked != reason:
        return [e.Parked(reason)]
    return [*moves, *ending.abandonment(scene)]


def _goes_on_by_itself(run: Run, stop: Stop) -> bool:
    alone = run.started.origin != "chat" or run.conclusion is not None
    return alone and bool(run.steps) and not run.is_function and limits.is_of_one_turn(stop)


def _can_go_on_after(run: Run, stop: Stop) -> bool:
    """A function, a delegated task and a `finally` phase fail at limits of their own: nobody can press Continue."""
    shared = stop.reason == "out_of_budget" or (stop.limit == limits.FIRING_TOKENS and run.parent and not run.cleaning)
    if shared or _goes_on_by_itself(run, stop):
        return True
    return not (run.is_function or run.started.lineage or run.conclusion)


def _stopped(scene: Scene, stop: Stop) -> Moves:
    run, card = scene.run, scene.run.limit_card
    if _goes_on_by_itself(run, stop):
        yield from _begin(scene)
    elif card is None:
        yield e.Asked(asking.limit(scene, stop))
    elif (verdict := card.verdict) is None:
        written = run.written if run.unread else None
        if run.resumed or written:
            yield Close(card.question.id, Verdict("continued", scene.now, by=written.by if written else None))
        elif stop.reason != "out_of_budget":
            yield Blocked(stop.reason)
        elif cap := limits.spend(scene):
            yield from (Blocked(stop.reason), Wake(limits.renewal(cap, scene.now)))
        else:
            yield Close(card.question.id, Verdict("continued", scene.now, reason="There is budget again."))
    elif verdict.how == "expired":
        yield ending.abandoned(scene)
    elif verdict.choice == STOP:
        yield End("cancelled", by=verdict.by)
    elif not run.refreshed and not resumes_turn(run):
        yield e.Resumed(verdict.by)
    else:
        yield from _begin(scene)
