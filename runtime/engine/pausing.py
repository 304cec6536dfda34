"""What a run may do while all work is paused: rest, or come to its end. The rest waits, its `finally` phases too."""

from runtime.engine.moves import Blocked, Close, Cut, Hold, Move, Scene, Send, Wake
from runtime.record import events as e
from runtime.record.pauses import Pause
from runtime.record.run import Run


def instead(scene: Scene, pause: Pause, moves: list[Move]) -> list[Move]:
    """On a Hold the driver lets what is in flight land, and hands the run back."""
    # A write that waits for a place at its server must not leave long after the pause began.
    unsent = [key for key, act in scene.flying.items() if isinstance(act, Send) and _can_wait(act)]
    if unsent:
        return [Cut(unsent)]
    if all(map(_is_harmless, moves)):
        return moves
    return [Hold()] if scene.run.held == pause.number else [e.Held(pause.number)]


def _can_wait(act: Send) -> bool:
    return act.call.sent_at is None and not act.idempotent


def _is_harmless(move: Move) -> bool:
    closes = isinstance(move, Close) and move.verdict.how == "closed"
    return closes or isinstance(move, Blocked | Hold | Wake | e.Parked | e.Dismissed | e.Ended)


def news(run: Run, pause: Pause) -> str | None:
    """For the thread of a run that is held, if somebody is waiting there."""
    paused = f"An admin has paused all work{pause.because}."
    if run.conclusion and run.cleanups:
        owed = ", ".join(run.cleanups)
        return f"{paused} This run goes no further, but its clean-up ({owed}) waits until work resumes."
    return f"{paused} Nothing is lost: this goes on by itself when work resumes." if run.attended else None
