"""The bot as an app that has only what its manifest asks for. The playground refuses or withholds the rest."""

import asyncio
import re
from pathlib import Path

import pytest

import bot.slack
from bot.playground.api import METHODS
from bot.playground.model import Answer, call
from bot.slack.manifest import manifest
from runtime.config.loader import load
from tests.support.team import CLERK, MANAGER

SOURCE = "\n".join(path.read_text() for path in Path(bot.slack.__file__).parent.rglob("*.py"))
FAMILIES = "agents|apps|assistant|auth|bots|chat|conversations|files|pins|reactions|team|usergroups|users|views"
APPROVERS = {"who": ["@controllers", "manager@example.com"], "timeout": "4h"}


def install(team, agents_feature):
    team.settings(slack={"agents_feature": agents_feature})
    team.agent("helper", {"tools": [{"tool": "erp.pay", "approval": APPROVERS}]})
    team.save()
    app = manifest(load(team.folder, env=team.env))
    team.slack.install(app)
    return app


async def test_every_method_and_event_that_the_code_names_is_covered(team):
    apps = [install(team, agents_feature) for agents_feature in (False, True)]
    scopes = {scope for app in apps for scope in app["oauth_config"]["scopes"]["bot"]}
    methods = set(re.findall(rf'"((?:{FAMILIES})\.[a-zA-Z.]+)"', SOURCE))
    methods |= {name.replace("_", ".") for name in re.findall(rf"client\.((?:{FAMILIES})_\w+)\(", SOURCE)}
    assert {"chat.postMessage", "views.open"} < methods <= METHODS.keys()
    assert {METHODS[method].scope for method in methods} - {None} <= scopes

    listener = SOURCE.partition("async def _on_event")[2].partition("async def")[0]
    heard = {name for names in re.findall(r'case {"type": ([^,}]+)', listener) for name in re.findall(r"\w+", names)}
    assert heard == {name.partition(".")[0] for name in apps[1]["settings"]["event_subscriptions"]["bot_events"]}


@pytest.mark.parametrize("agents_feature", [False, True])
@pytest.mark.parametrize("channel", ["#finance", "#board", CLERK])
async def test_a_whole_conversation_needs_nothing_more(team, channel, agents_feature):
    slack, go_on = team.slack, asyncio.Event()
    slack.workspace.add_channel("C0BOARD", "board", private=True)
    team.erp.add("pay", lambda arguments: "paid", "write")
    team.model.play(call("erp__pay"), Answer("It is paid in full.", pause=go_on), Answer(hold=asyncio.Event()))
    install(team, agents_feature)
    await team.start()

    thread = await slack.say(CLERK, channel, "From the bank", bot=True)
    files = [("bill.txt", "text/plain", b"INV-7")]
    asked = await slack.say(CLERK, channel, "@handrail pay it, see <#C0BOARD>", thread, files=files)
    card = await slack.posted("Run erp.pay?", channel=MANAGER if channel == CLERK else channel)
    assert all(part in team.model.requests[0].transcript for part in ("From the bank", "INV-7", "#board"))
    assert card.notifies >= {MANAGER, "S0CONTROL"}
    await slack.click(CLERK, await slack.posted("Run erp.pay?", thread=thread), "Approve")
    await slack.until(lambda: slack.ephemerals(CLERK))
    await slack.open_home(MANAGER)
    await slack.until(lambda: "Run erp.pay?" in slack.home(MANAGER).plain)
    await slack.click(MANAGER, card, "Approve")
    await slack.posted("It is paid")
    await slack.until(lambda: slack.status(thread) == "processing" if agents_feature else asked.reactions == ["eyes"])
    go_on.set()
    await slack.posted("It is paid in full.")

    await team.reply(thread, "And the next?")
    await team.model.asked(3)
    await (slack.press_stop(CLERK, thread) if agents_feature else team.reply(thread, "stop"))
    await slack.click(CLERK, await slack.posted("Stopped"), "What happened")
    await slack.until(lambda: "Timeline" in slack.modal(CLERK).plain)
