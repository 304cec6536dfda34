"""The courier: it empties the outbox, each lane apart from the others."""

import asyncio
from contextlib import ExitStack, suppress

import structlog

from bot.slack.courier import notices
from bot.slack.courier.alerts import Alerts
from bot.slack.courier.api import Api, Later, Refused, Unresolved
from bot.slack.courier.callbacks import Callbacks
from bot.slack.courier.lane import Lane, Leases
from bot.slack.courier.posting import Delivery
from bot.slack.courier.previews import Previews
from bot.slack.workspace import Workspace
from runtime.engine.deployment import Deployment
from runtime.ports import Unconfirmed
from runtime.record.notices import CALLBACK, OPS, Alert, Callback, Notice
from runtime.store import outbox
from runtime.store.database import StoreError
from runtime.store.transition import Post, Transition

log = structlog.get_logger()

POLL = 1.0
GRACE = 2.0
"""Real seconds that a post in flight gets at shutdown."""
UNCONFIRMED_FOR = 120.0
"""How long a lane waits for a name that Slack, though it is up, will not look up."""
BETWEEN_DROPS = 60.0


class Courier:
    def __init__(self, deployment: Deployment, workspace: Workspace | None) -> None:
        self._deployment, self._clock, self._store = deployment, deployment.clock, deployment.store
        self._leases = Leases(deployment)
        self._alerts = Alerts(deployment)
        self._previews = Previews(deployment)
        self._callbacks = Callbacks(deployment)
        self._lanes: dict[str, tuple[Lane, asyncio.Task[None]]] = {}
        self._unconfirmed_since: dict[str, float] = {}
        self._look = asyncio.Event()
        self._poller: asyncio.Task[None] | None = None
        self._hooks = ExitStack()
        self.workspace = workspace

    @property
    def workspace(self) -> Workspace | None:
        """While it is None, what is for Slack waits."""
        return self._api.workspace if self._api else None

    @workspace.setter
    def workspace(self, workspace: Workspace | None) -> None:
        self._api = self._previews.api = Api(workspace, self._clock) if workspace else None
        self._look.set()

    async def start(self) -> None:
        if self._leases.fresh() is None:
            await self._store.write(outbox.suspect_heads)
        self._hooks.enter_context(self._store.listening("outbox", self._wake))
        self._deployment.watchers.append(self._previews)
        self._hooks.callback(self._deployment.watchers.remove, self._previews)
        self._poller = asyncio.create_task(self._poll())

    async def close(self) -> None:
        self._hooks.close()
        poller, self._poller = self._poller, None
        if poller is None:
            return
        poller.cancel()
        tasks = [poller, *(task for _, task in self._lanes.values()), *self._previews.close()]
        for lane, _ in self._lanes.values():
            lane.close()
        _, late = await asyncio.wait(tasks, timeout=GRACE)
        for task in late:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self._callbacks.close()
        if self._leases.fresh():
            with suppress(StoreError):
                await self._store.write(outbox.let_go, self._leases.holder)

    def _wake(self, name: str) -> None:
        if name in self._lanes and not self._lanes[name][1].done():
            self._lanes[name][0].news.set()
        elif self._api or name == OPS or name.startswith(CALLBACK):
            lane = Lane(name, self._deployment, self._leases, self._send)
            self._lanes[name] = lane, asyncio.create_task(lane.drain())

    async def _poll(self) -> None:
        renewed = dropped = self._clock.now()
        while True:
            self._look.clear()
            self._lanes = {name: each for name, each in self._lanes.items() if not each[1].done()}
            with suppress(StoreError):
                if (lease := self._leases.fresh()) and lease.now > renewed + self._leases.seconds / 4:
                    await self._renew(lease)
                    renewed = lease.now
                for name in await self._store.glance(outbox.waiting_lanes, lease):
                    self._wake(name)
                if self._clock.now() > dropped + BETWEEN_DROPS:
                    dropped = self._clock.now()
                    await self._drop_unwanted()
            self._previews.sweep()
            await self._clock.wait(self._look, self._clock.now() + POLL)

    async def _drop_unwanted(self) -> None:
        """Not at once, so that nothing is lost by a start with the wrong config."""
        settings = self._deployment.config.settings
        before = self._clock.now() - settings.execution.recovery.give_up_after
        if settings.slack.bot_token is None and (count := await self._store.write(outbox.drop_unwanted, before)):
            log.warning("posts were dropped, since slack.bot_token is not set", count=count)

    async def _renew(self, lease: outbox.Lease) -> None:
        held = {name: task for name, (lane, task) in self._lanes.items() if lane.held}
        kept = await self._store.write(outbox.renew, lease, list(held)) if held else ()
        for name, task in held.items():
            if name not in kept:
                task.cancel()

    async def _send(self, delivery: Delivery) -> Transition:
        item = delivery.item
        try:
            notice = item.notice
            if isinstance(notice, Callback):
                return await self._callbacks.send(item, notice)
            return await self._to_slack(delivery, notice)
        except (Later, StoreError):
            raise
        except Exception as error:
            # A post that cannot be drawn must not hold up its lane for good.
            log.exception("a post could not be sent", lane=item.lane, kind=item.kind, run=item.run)
            detail = f"Handrail could not send a notice of the kind {item.kind} ({type(error).__name__}). See the log."
            alert = Post(OPS, Alert("undeliverable", item.lane, detail, item.run))
            return Transition(posts=[] if item.lane == OPS else [alert])

    async def _to_slack(self, delivery: Delivery, notice: Notice) -> Transition:
        api, lane = self._api, delivery.item.lane
        api = api.unattended() if api and delivery.item.priority else api
        try:
            if isinstance(notice, Alert):
                await self._alerts.send(api, delivery)
            elif api is None:
                raise Later("Slack has not been reached yet")
            else:
                await notices.send(self._deployment, api, self._previews, delivery, notice)
        except Refused as refusal:
            delivery.refusals[refusal.channel or lane] = refusal
        except Unconfirmed as doubt:
            await self._bear(lane, doubt)
            delivery.refusals[lane] = Unresolved(str(doubt))
        else:
            self._unconfirmed_since.pop(lane, None)
        return await notices.report(api, delivery, notice) if api and lane != OPS else Transition()

    async def _bear(self, lane: str, doubt: Unconfirmed) -> None:
        """Raises Later, unless the doubt has lasted and Slack was up all the while."""
        since = self._unconfirmed_since.pop(lane, self._clock.now())
        if self._api:
            await self._api.call("auth.test")
        self._unconfirmed_since[lane] = since
        if self._clock.now() < since + UNCONFIRMED_FOR:
            raise Later(str(doubt))
