"""What the tests of scripts share."""

import asyncio

from runtime.store.listing import Filter, list_runs

HOUR, DAY = 3600, 86400


class Gate:
    """A tool that answers only once it is open."""

    def __init__(self, value=None):
        self.value = value or {"done": True}
        self.answered = 0
        self._open = asyncio.Event()

    def open(self):
        self._open.set()

    async def __call__(self, arguments):
        await self._open.wait()
        self.answered += 1
        return self.value


def refuses(arguments):
    raise ValueError("The ledger is closed")


def made(team, tool=None):
    """One tool's arguments, call by call, or without `tool` the names of all that were called."""
    return [each.arguments if tool else each.tool for each in team.erp.calls if tool in (None, each.tool)]


async def called(team, tool, n=1):
    async def look():
        return len(made(team, tool)) >= n

    await team.until(look, f"call {n} of {tool}")


async def runs_of(team, agent, at_least=0):
    """Oldest first."""

    async def look():
        rows = await team.store.read(list_runs, Filter([f"agent.{agent}"]), 10**6)
        return [rows[::-1]] if len(rows) >= at_least else None

    return (await team.until(look, f"{at_least} runs of {agent}"))[0]


async def card(team, text, thread=None):
    """The message with this text, once it has buttons."""

    def look():
        places = [thread.channel] if thread else ["#finance", "#deploys", "#agent-ops"]
        tops = [thread] if thread else [top for place in places for top in team.slack.messages(place)]
        everything = (each for top in tops for each in team.slack.messages(top.channel, top))
        return next((each for each in everything if each.buttons and text in each.plain), None)

    return await team.slack.until(look, what=f"a card with {text!r}")


def expect_unknown_people(team):
    """Slack refuses to look up someone who does not exist, which is no fault of the bot's."""
    team.slack.rejections[:] = [each for each in team.slack.rejections if not each.method.startswith("users.")]


async def told(team, user, text):
    await team.slack.until(
        lambda: any(text in each.plain for each in team.slack.ephemerals(user)), what=f"{user} to be told {text!r}"
    )
