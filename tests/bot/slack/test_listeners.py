import sqlite3
import time
from contextlib import closing

import pytest
from aiohttp import ClientSession
from slack_sdk.signature import SignatureVerifier

from bot.web.server import WebServer
from runtime.record.events import Halted
from runtime.record.questions import Choice
from tests.support.desk import SECRET, open_desk


@pytest.fixture
async def desk(tmp_path):
    async with open_desk(tmp_path, agents_feature=True) as desk:
        yield desk


@pytest.mark.parametrize("reverse", [False, True])
async def test_a_mention_is_heard_once_however_it_arrives(desk, slack, reverse):
    asked = await slack.say("U0CLERK", "#finance", "@handrail is @manager in #general & well?", reverse=reverse)
    await slack.redeliver(asked)
    started, heard = await desk.events(asked)
    assert started.message == heard.text == "is @Finance manager (U0MANAGER) in #general (C0GENERAL) & well?"
    assert (heard.name, heard.when.split()[-1]) == ("Clerk", "Europe/London")
    assert not slack.unacked


@pytest.mark.parametrize(
    ("channel", "text", "agent", "message"),
    [
        ("#finance", "hello", "helper", "hello"),
        ("#deploys", "hello", "Books", "hello"),
        ("#deploys", "HELPER: hello", "helper", "hello"),
        ("#finance", "*books:* two\nlines", "Books", "two\nlines"),
        ("#finance", "books :*this*", "Books", "*this*"),
        ("#finance", "books:", "Books", ""),
        ("#finance", "note: hello", "helper", "note: hello"),
    ],
)
async def test_the_agent_is_the_one_named_or_else_the_channels(desk, slack, channel, text, agent, message):
    started, _ = await desk.events(await slack.say("U0CLERK", channel, f"@handrail {text}"))
    assert (started.name, started.message) == (agent, message)


async def test_talk_that_is_not_for_the_bot_and_other_bots_start_nothing(desk, slack):
    chatter = await slack.say("U0CLERK", "#finance", "hello")
    await slack.say("U0MANAGER", "#finance", "stop", chatter)
    await slack.say("U0LEAD", "#finance", "@handrail hello", chatter, bot=True)
    assert await desk.run_in(chatter) is None
    assert {call.method for call in slack.calls} == {"auth.test", "apps.connections.open"}


async def test_in_a_thread_only_the_starter_needs_no_mention_and_order_is_kept(desk, slack):
    thread = await slack.say("U0CLERK", "#finance", "@handrail 0", wait=False)
    replies = [("U0MANAGER", "1"), ("U0CLERK", "2"), ("U0LEAD", "@handrail 3"), ("U0GUEST", "4"), ("U0CLERK", "5")]
    for user, text in replies:
        await slack.say(user, "#finance", text, thread, wait=False)
    await slack.until(lambda: not slack.unacked)
    heard = (await desk.events(thread))[1:]
    assert [each.text for each in heard] == list("012345")
    assert [each.turn for each in heard] == [True, False, True, True, False, True]
    assert heard[4].name == "Guest [guest]"


@pytest.mark.parametrize(
    ("user", "text", "why"),
    [("U0GUEST", "hi", "Guests"), ("U0PARTNER", "hi", "other organisations"), ("U0LEAD", "books: hi", "may use Books")],
)
async def test_someone_who_may_not_use_an_agent_starts_nothing(desk, slack, user, text, why):
    asked = await slack.say(user, "#finance", f"@handrail {text}")
    assert (await desk.told(user, why)).thread_ts is None
    assert await desk.run_in(asked) is None


async def test_settings_can_let_guests_and_other_organisations_start_runs(tmp_path):
    async with open_desk(tmp_path, "app_token: $APP, allow_guests: true, allow_external: true") as desk:
        for user in ("U0GUEST", "U0PARTNER"):
            assert (await desk.run_in(await desk.slack.say(user, "#finance", "@handrail hi"))).requester == user


async def test_someone_just_added_to_a_group_may_use_its_agent(desk, slack):
    await slack.say("U0LEAD", "#finance", "@handrail books: hi")
    slack.workspace.set_members("finance", ["U0LEAD"])
    assert await desk.run_in(await slack.say("U0LEAD", "#finance", "@handrail books: hi"))


async def test_a_writer_whom_slack_cannot_confirm_is_told_so(desk, slack):
    slack.fail("users.info", status=500)
    asked = await slack.say("U0CLERK", "#finance", "@handrail hi")
    await desk.told("U0CLERK", "couldn't confirm")
    assert await desk.run_in(asked) is None


async def test_a_secret_in_a_message_is_not_stored(desk, slack):
    asked = await slack.say(
        "U0CLERK", slack.dm("U0CLERK"), f"@handrail use {slack.bot_token}", files=[(slack.app_token, "a/b", b"")]
    )
    stored = repr(await desk.events(asked))
    assert "use [secret]" in stored
    assert slack.bot_token not in stored
    assert slack.app_token not in stored


async def test_help_lists_only_what_this_person_may_use(desk, slack):
    await slack.say("U0LEAD", "#finance", "@handrail HELP")
    assert "Books" not in (await desk.told("U0LEAD", "helper (answers here): Answers questions")).plain
    await slack.say("U0CLERK", "#deploys", "@handrail")
    await desk.told("U0CLERK", "Books (answers here)")
    asked = await slack.say("U0CLERK", slack.dm("U0CLERK"), "help")
    assert (await slack.posted("Keeps the books", thread=asked)).ephemeral_to is None
    assert await desk.run_in(asked) is None


@pytest.mark.parametrize("button", [False, True])
async def test_only_the_starter_approvers_and_admins_may_stop(desk, slack, button):
    card = await desk.ask(who=["U0LEAD"])
    for user in ("U0ENGINEER", "U0GUEST", "U0CLERK", "U0LEAD", "U0ADMIN"):
        await (slack.press_stop(user, card) if button else slack.say(user, "#finance", "Stop!", card))
    await desk.told("U0ENGINEER", "Only the person who started")
    assert (await desk.events(card))[2:] == [Halted("U0CLERK"), Halted("U0LEAD"), Halted("U0ADMIN")]


async def test_an_option_named_stop_does_not_keep_the_starter_from_stopping(desk, slack):
    card = await desk.ask(choices=[Choice("Stop")])
    await slack.say("U0CLERK", "#finance", "stop", card)
    assert (await desk.events(card))[-1] == Halted("U0CLERK")
    await slack.say("U0MANAGER", "#finance", "stop", card)
    assert (await desk.question(card)).verdict.choice == "Stop"


@pytest.fixture
async def over_http(tmp_path):
    async with open_desk(tmp_path, "signing_secret: $SECRET", "http: {listen: '127.0.0.1:0'}") as desk:
        server = WebServer(desk.deployment, slack_events=desk.listeners.handle, ready=None)
        await server.start()
        async with ClientSession(server.url) as client:
            desk.url = server.url
            desk.slack.deliver_to(f"{server.url}/slack/events", SECRET)
            yield desk, client
        await server.close()


async def test_signed_requests_carry_messages_clicks_and_forms(over_http):
    desk, _ = over_http
    card = await desk.ask(choices=[Choice("Pay", form={"properties": {"amount": {"type": "number"}}})])
    await desk.slack.click("U0MANAGER", card, "Pay")
    assert "not a number" in (await desk.slack.submit("U0MANAGER", {"amount": "five"}))["amount"]
    await desk.slack.submit("U0MANAGER", {"amount": "5"})
    assert (await desk.question(card)).verdict.values == {"amount": 5}


async def test_a_message_is_acknowledged_only_once_it_is_committed(over_http, tmp_path):
    def rename(old, new):
        with closing(sqlite3.connect(tmp_path / "handrail.db")) as database:
            database.execute(f"ALTER TABLE {old} RENAME TO {new}")

    desk, slack = over_http[0], over_http[0].slack
    rename("events", "away")
    asked = await slack.say("U0CLERK", slack.dm("U0CLERK"), "hello")
    assert [event["text"] for event in slack.unacked] == ["hello"]
    rename("away", "events")
    slack.clock.skip(60)
    await slack.until(lambda: not slack.unacked)
    assert len(await desk.events(asked)) == 2


async def test_a_label_written_before_the_card_is_no_answer_however_late_it_arrives(over_http):
    desk, slack = over_http[0], over_http[0].slack
    thread = await slack.say("U0CLERK", "#finance", "@handrail pay it")
    slack.deliver_to(f"{desk.url}/nowhere", SECRET)
    await slack.say("U0MANAGER", "#finance", "approve", thread)
    slack.deliver_to(f"{desk.url}/slack/events", SECRET)
    card = await desk.ask(thread)
    slack.clock.skip(60)
    await slack.until(lambda: not slack.unacked)
    assert not (await desk.question(card)).votes


def signed(body, secret=SECRET, age=0):
    stamp = str(int(time.time() - age))
    signature = SignatureVerifier(secret).generate_signature(timestamp=stamp, body=body)
    return {"Content-Type": "application/json", "X-Slack-Request-Timestamp": stamp, "X-Slack-Signature": signature}


async def test_only_a_fresh_and_right_signature_is_heard(over_http):
    _, client = over_http
    body = '{"type": "url_verification", "challenge": "c"}'
    reply = await client.post("/slack/events", data=body, headers=signed(body))
    assert await reply.json() == {"challenge": "c"}
    garbled = [signed(body) | {name: "é"} for name in ("X-Slack-Request-Timestamp", "X-Slack-Signature")]
    for headers in ({}, signed(body, "wrong"), signed(body, age=400), *garbled):
        reply = await client.post("/slack/events", data=body, headers=headers)
        assert (reply.status, (await reply.json())["error"]["code"]) == (401, "unauthorized")
    swapped = await client.post("/slack/events", data=b"\xff", headers=signed("\ufffd"))
    assert swapped.status == 401


@pytest.mark.parametrize("body", ["{", "[]", "7", '{"a":' * 50_000, '{"type": "event_callback", "event": 1}'], ids=len)
async def test_a_signed_body_that_is_no_event_gets_a_4xx(over_http, body):
    reply = await over_http[1].post("/slack/events", data=body, headers=signed(body))
    assert 400 <= reply.status < 500
