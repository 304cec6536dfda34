"""Applying the `retention` setting."""

import asyncio

import structlog

from runtime.engine import limits
from runtime.engine.deployment import Deployment
from runtime.store import retention
from runtime.store.database import StoreError

log = structlog.get_logger()

_EVERY = 600.0
_BREATH = 0.1
"""Real seconds between transactions. SQLite's writers do not queue: one that waits has to find the file free."""


async def keep_tidy(deployment: Deployment) -> None:
    """Until cancelled."""
    clock, store = deployment.clock, deployment.store
    while period := deployment.config.settings.retention:
        began, total = clock.now(), 0
        try:
            while count := await store.read(retention.remove_ended, began - period, limits.keys_of):
                total += count
                await asyncio.sleep(_BREATH)
        except StoreError as error:
            log.warning("ended runs could not be removed", cause=str(error))
        if total:
            log.info("ended runs removed", runs=total)
        await clock.wait(asyncio.Event(), began + _EVERY)
