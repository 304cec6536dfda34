"""The people and programs that give the bot its work, and answer its cards."""

import asyncio
import random
import re
from collections import defaultdict
from contextlib import suppress

import aiohttp

from benchmarks.chaos.jobs import APPROVER, ASKER, BYSTANDER, CHANNELS, HOOK_SECRET, name_in


def posts(slack):
    """Every message of the bot's that is still there, by the job that it or its thread names."""
    found = defaultdict(list)
    for number in range(CHANNELS):
        for top in slack.messages(f"#chaos-{number}"):
            for message in slack.messages(top.channel, top):
                if message.user == slack.bot_user_id and not message.deleted:
                    found[name_in(message.plain) or name_in(top.plain)].append(message)
    return found


def written_id(card):
    return re.search(r"job\d{5}(-\d)?", card.plain)[0]


class People:
    def __init__(self, team, urls, look_every=0.25):
        """`urls()` gives the bots that are up."""
        self._team, self._slack, self._urls, self._look_every = team, team.slack, urls, look_every
        self._posts = defaultdict(list)

    async def watch(self):
        while True:
            self._posts = posts(self._slack)
            await asyncio.sleep(self._look_every)

    async def see_through(self, job):
        await (self._call_hook(job) if job.kind in ("script", "function") else self._mention(job))
        job.acknowledged = True
        while not any(f"Finished {job.name}." in post.plain for post in self._posts[job.name]):
            for card in self._posts[job.name]:
                if card not in job.clicked:
                    with suppress(LookupError):
                        await self._answer(job, card)
            await asyncio.sleep(self._look_every)

    async def _mention(self, job):
        """Slack sends a message again until it is acknowledged, though not as promptly as this."""
        slack = self._slack
        message = await slack.say(ASKER, job.channel, f"<@{slack.bot_user_id}> {job.kind} {job.name}")
        # A mention is two events, and acknowledging either is a promise.
        while sum(event.get("ts") == message.ts for event in slack.unacked) == 2:
            await asyncio.sleep(self._look_every)
            await slack.redeliver(message)

    async def _call_hook(self, job):
        body, headers = {"id": job.name, "channel": job.channel}, {"Authorization": f"Bearer {HOOK_SECRET}"}
        while True:
            if urls := self._urls():
                with suppress(aiohttp.ClientError, TimeoutError):
                    url = f"{random.choice(urls)}/hooks/{job.kind}"
                    async with asyncio.timeout(5), self._team.session.post(url, json=body, headers=headers) as reply:
                        if reply.status in (200, 202):
                            return
            await asyncio.sleep(self._look_every)

    async def _answer(self, job, card):
        """Whoever has had a click acknowledged does not click again."""
        if "It happened" in card.buttons:
            id = written_id(card)
            happened = any(call.tool == "pay" and call.arguments["id"] == id for call in self._team.erp.calls)
            acknowledged = await self._slack.click("U0ADMIN", card, "It happened" if happened else "Run it again")
        elif "Approve" in card.buttons:
            if not job.approve:
                await self._slack.click(BYSTANDER, card, "Approve")
            acknowledged = await self._slack.click(APPROVER, card, "Approve" if job.approve else "Deny")
        else:
            return
        if acknowledged:
            job.clicked.append(card)
