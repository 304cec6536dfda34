"""Telling the operators when spend nears or reaches a cap, and the runs when a cap may have changed."""

from contextlib import suppress

from runtime.engine import limits
from runtime.engine.deployment import Deployment
from runtime.record.notices import OPS, Alert
from runtime.record.run import Run
from runtime.store import claims
from runtime.store.database import StoreError
from runtime.store.transition import Once, Post, Transition, digest

_WARN_AT = 0.8


def warn(deployment: Deployment, run: Run, tallies: dict[str, float]) -> None:
    for cap in limits.caps(run, deployment.config, deployment.clock.now()):
        if (spent := cap.spent(tallies)) > 0 and spent >= round(_WARN_AT * cap.dollars, 9):
            reached = spent >= cap.dollars
            then = "Runs now park as out of budget." if reached else "Runs will park when it is all spent."
            detail = f"${spent:,.2f} of ${cap.dollars:,.2f} is spent ({cap.limit}). {then}"
            alert = Post(OPS, Alert("spend", cap.payer or "Handrail", detail))
            once = Once(digest(cap.key, str(cap.dollars), str(reached)))
            # If this commit fails, the next charge tries again.
            committed = deployment.store.commit(Transition(once=[once], posts=[alert], prompt=False))
            committed.add_done_callback(lambda done: done.exception())


async def reconsider(deployment: Deployment) -> None:
    """For a new config. Should the database be down, the runs still go on when the period turns."""
    with suppress(StoreError):
        await deployment.store.write(claims.wake_out_of_budget, deployment.clock.now())
    deployment.store.look_for_work()
