"""Alerts. The first is posted at once, and those that follow closely are edited into its message."""

from dataclasses import dataclass, field

import structlog

from bot.slack.courier.api import Api, Later, Refused
from bot.slack.courier.posting import Delivery, rewrite
from bot.slack.courier.wording import Burst, remedy
from runtime.desk.access import members
from runtime.engine.deployment import Deployment
from runtime.record.notices import Alert
from runtime.record.values import Place
from runtime.store import outbox

log = structlog.get_logger()

QUIET = 60.0
"""A gap this long ends a burst."""
LONGEST_BURST = 900.0
"""An edit notifies nobody, so trouble that goes on is posted afresh."""
BETWEEN_EDITS = 3.0
MOST_AT_ONCE = 1000


@dataclass(slots=True)
class _Message:
    ts: str
    began: float
    edited: float
    burst: Burst
    items: set[int] = field(default_factory=set)
    """Those of its last edit, which come again if their removal fails."""


class Alerts:
    def __init__(self, deployment: Deployment) -> None:
        self._deployment, self._clock = deployment, deployment.clock
        self._messages: dict[str, _Message] = {}
        """The latest in each channel."""
        self._logged: set[int] = set()

    async def send(self, api: Api | None, delivery: Delivery) -> None:
        """Takes with it the alerts that wait behind this one. Without Slack they are only logged."""
        items = await self._deployment.store.read(outbox.beside, delivery.item, MOST_AT_ONCE)
        alerts = {item.id: notice for item in [delivery.item, *items] if isinstance(notice := item.notice, Alert)}
        for id, alert in alerts.items():
            if id not in self._logged:
                # Why a run failed may quote a message. Its record has that.
                detail = None if alert.kind in ("failed", "abandoned", "cleanup") else alert.detail
                log.warning("alert", kind=alert.kind, subject=alert.subject, detail=detail, run=alert.run)
        self._logged, delivery.done.items = set(alerts), list(alerts)
        slack = self._deployment.config.settings.slack
        if api is None and slack.bot_token:
            raise Later("Slack has not been reached yet")
        if api is None or (slack.ops_channel and await self._tell(api, delivery, slack.ops_channel, alerts)):
            return
        if untold := {id: alert for id, alert in alerts.items() if not alert.told}:
            for admin in await members(self._deployment, slack.admins):
                await self._tell(api, delivery, admin, untold)

    async def _tell(self, api: Api, delivery: Delivery, name: str, alerts: dict[int, Alert]) -> bool:
        if name in delivery.refusals:
            return False
        try:
            await self._write(api, delivery, await api.channel_id(name), alerts)
        except Refused as refusal:
            log.error("alerts cannot be posted", channel=name, remedy=remedy(refusal))
            delivery.refusals[name] = refusal
            return False
        return True

    async def _write(self, api: Api, delivery: Delivery, channel: str, alerts: dict[int, Alert]) -> None:
        now, last = self._clock.now(), self._messages.get(channel)
        fresh = [alert for id, alert in alerts.items() if not last or id not in last.items]
        if ops := self._deployment.config.settings.slack.ops_channel:
            refusal = delivery.refusals.get(ops)
            told = last and now - last.edited < QUIET and ("undeliverable", ops) in last.burst.counts
            fresh += [Alert("undeliverable", ops, remedy(refusal))] if fresh and refusal and not told else []
        if not fresh:
            return
        strayed = channel not in delivery.posted and await delivery.find(api, channel, Place(channel))
        if not strayed and last and now - last.edited < QUIET and now - last.began < LONGEST_BURST:
            if now < last.edited + BETWEEN_EDITS and last.edited > last.began:
                raise Later("the last alert was edited just now", until=last.edited + BETWEEN_EDITS)
            grown = last.burst.plus(fresh)
            try:
                await rewrite(api, channel, last.ts, grown.content())
            except Refused:
                del self._messages[channel]
            else:
                last.edited, last.burst, last.items = now, grown, set(alerts)
                return
        burst = Burst().plus(fresh)
        posted = await delivery.post(api, channel, Place(channel), burst.content())
        if posted.found:
            await rewrite(api, channel, posted.ts, burst.content())
        self._messages[channel] = _Message(posted.ts, now, now, burst, set(alerts))
