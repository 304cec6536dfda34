"""Backing off after a passing fault."""

import random

from runtime.engine.moves import Scene
from runtime.record.events import Faulted

FIRST_DELAY, LONGEST_DELAY = 2.0, 600.0
HELD_UP = 3
"""The failures in a row after which those who wait for a run are told."""


def faulted(scene: Scene, cause: str, retry_after: str | None = None) -> Faulted:
    run = scene.run
    asked = float(retry_after) if retry_after and retry_after.isdecimal() else 0.0
    delay = min(max(FIRST_DELAY * 2 ** min(run.failures, 16), asked), LONGEST_DELAY)
    since = run.failing_since if run.failures else scene.now
    last_try = since + scene.pauses.seconds(since, scene.now) + scene.execution.recovery.give_up_after
    return Faulted(cause, min(scene.now + delay, last_try))


def taken_over(scene: Scene) -> Faulted:
    """The first time it goes on at once. After that, runs spread out, so one that kills its worker does so alone."""
    cause = "Its worker stopped without handing it back."
    if not scene.run.failures:
        return Faulted(cause, scene.now)
    return Faulted(cause, random.uniform(scene.now, faulted(scene, cause).until))
