"""Whatever order things happen in, a write needs two valid approvals of its own arguments."""

import asyncio
import random
import re

import pytest

from bot.playground.model_answers import call
from tests.support.team import CLERK, CONTROLLER, MANAGER

APPROVERS = [MANAGER, CONTROLLER, "U0LEAD"]
OTHERS = [CLERK, "U0ENGINEER", "U0GUEST"]
SCHEMA = {"type": "object", "properties": {"amount": {"type": "integer"}}}
TIMEOUT = 3600
RUNS, ACTS = 6, 9


class Story:
    """One payment. It notes only what people saw and did, and judges the bot by that."""

    def __init__(self, team, dice, card, first_amount):
        self.team, self.slack, self.dice, self.card = team, team.slack, dice, card
        self.views = [card.snapshot()]
        self.amounts = iter(range(first_amount + 1, first_amount + 100))
        self.approved = {}
        """By the amount that they saw, those who approved it in time."""
        self.over = False

    def _note(self, user, view):
        if user in APPROVERS and not self.over:
            self.approved.setdefault(int(re.search(r"amount: (\d+)", view.plain)[1]), set()).add(user)

    def _view(self):
        """The card as it is, or as a screen that has not caught up shows it."""
        if self.card.buttons:
            self.views.append(self.card.snapshot())
        return self.views[-1] if self.dice.random() < 0.75 else self.dice.choice(self.views)

    async def approve(self, user):
        view = self._view()
        self._note(user, view)
        await self.slack.click(user, view, "Approve")

    async def type(self, user):
        self._note(user, self.card)
        await self.team.reply(self.card, "approve", user)

    async def edit(self, user):
        await self.slack.click(user, self._view(), "Edit")
        if self.slack.modal(user):
            await self.slack.submit(user, {"amount": str(next(self.amounts))})
        if self.slack.modal(user):
            await self.slack.dismiss(user)

    async def play(self):
        for _ in range(ACTS):
            users = self.dice.sample(APPROVERS * 3 + OTHERS, self.dice.choice([1, 2, 3]))
            match self.dice.choices(["people", "restart", "timeout", "deny", "withdraw"], [24, 3, 1, 1, 1])[0]:
                case "people":
                    acts = self.dice.choices([self.approve, self.type, self.edit], [3, 2, 3], k=len(users))
                    await asyncio.gather(*(act(user) for user, act in dict(zip(users, acts, strict=True)).items()))
                case "restart":
                    await self.team.restart()
                case "timeout":
                    self.slack.clock.skip(TIMEOUT)
                    self.over = True
                case "deny":
                    await self.slack.click(users[0], self._view(), "Deny")
                case "withdraw":
                    await self.team.reply(self.card, "never mind")
                    self.over = True


def buttons_in(team, thread):
    return {label for each in team.slack.messages(thread.channel, thread) for label in each.buttons}


@pytest.mark.parametrize("seed", range(4))
async def test_no_write_lacks_its_approvals_none_runs_twice_and_every_card_ends_closed(team, seed):
    dice = random.Random(seed)
    team.slack.workspace.set_members("finance", [*APPROVERS, CLERK, "U0GUEST"])
    team.erp.add("pay", lambda arguments: "paid", "write", SCHEMA)
    approval = {"who": ["@finance"], "quorum": 2, "timeout": TIMEOUT}
    team.agent("helper", {"tools": [{"tool": "erp.pay", "approval": approval}]})
    team.settings(execution={"abandon_after": 2 * TIMEOUT})

    def respond(seen):
        return call("erp__pay", amount=int(seen.last_text.split()[-1])) if "> Pay" in seen.last_text else "Over."

    team.model.respond = respond
    await team.start()
    writes = 0
    for number in range(1, RUNS + 1):
        thread = await team.ask(f"Pay {number * 1000}")
        story = Story(team, dice, await team.slack.posted("Run erp.pay?", thread=thread), number * 1000)
        await story.play()
        # A restart in the middle of the write leaves a second card, which takes longer to lapse.
        while (await team.rests(thread)).status == "parked":
            team.clock.skip(TIMEOUT)
            await asyncio.sleep(0.02)
        await team.slack.until(lambda t=thread: buttons_in(team, t) <= {"What happened"})

        sent = [amount for each in team.erp.calls if (amount := each.arguments["amount"]) // 1000 == number]
        assert len(sent) <= 1
        for amount in sent:
            assert len(story.approved[amount]) >= 2
            assert f"amount: {amount}\n" in story.card.plain
            assert "Approved by" in story.card.plain
        writes += len(sent)
    assert writes
