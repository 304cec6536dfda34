import asyncio

import aiohttp
import pytest
from aiohttp.test_utils import TestServer


@pytest.fixture
async def dial(slack, client):
    """Opens a bare socket, on which the test does the acking."""
    async with aiohttp.ClientSession() as session:

        async def dial():
            return await session.ws_connect((await client.apps_connections_open(app_token=slack.app_token))["url"])

        yield dial


@pytest.fixture
async def socket(dial):
    socket = await dial()
    assert (await socket.receive_json())["type"] == "hello"
    return socket


async def take(socket):
    envelope = await socket.receive_json(timeout=10)
    await socket.send_json({"envelope_id": envelope["envelope_id"]})
    return envelope


async def test_bolt_answers_a_mention_in_its_thread(slack, bolt, connect):
    @bolt.event("app_mention")
    async def answer(event, say):
        await say(f"You said {event['text']}", thread_ts=event["ts"])

    await connect()
    asked = await slack.say("U0CLERK", "#finance", "@handrail is 1 < 2 & <b>?")

    assert asked.text == "<@U0BOT> is 1 &lt; 2 &amp; &lt;b&gt;?"
    assert [each.plain for each in slack.messages("#finance", asked)[1:]] == ["You said <@U0BOT> is 1 < 2 & <b>?"]


@pytest.mark.parametrize(
    ("reverse", "order"), [(False, ["app_mention", "message"]), (True, ["message", "app_mention"])]
)
async def test_a_mention_is_two_events_with_different_ids(slack, socket, reverse, order):
    await slack.say("U0PARTNER", "#general", "<@U0BOT> hello", reverse=reverse, wait=False)
    payloads = [(await take(socket))["payload"] for _ in order]

    assert [each["event"]["type"] for each in payloads] == order
    assert payloads[0]["event_id"] != payloads[1]["event_id"]
    assert payloads[0]["event"]["user_team"] != slack.team_id


async def test_the_bots_own_post_echoes_and_a_reply_names_its_parent(slack, client, socket):
    posted = await client.chat_postMessage(channel="U0CLERK", text="Hello")
    assert (await take(socket))["payload"]["event"]["bot_id"]

    await slack.say("U0CLERK", slack.dm("U0CLERK"), "@handrail hi", posted["ts"], wait=False)
    event = (await take(socket))["payload"]["event"]

    assert (event["type"], event["channel_type"], event["parent_user_id"]) == ("message", "im", "U0BOT")
    await slack.until(lambda: not slack.unacked)


async def test_a_channel_without_the_bot_raises_no_events(slack):
    slack.workspace.remove_bot("#general")
    await slack.say("U0CLERK", "#general", "@handrail hello")
    assert slack.unacked == []


async def test_an_unacked_event_is_retried_at_once_and_then_after_a_minute(slack, socket):
    saying = asyncio.create_task(slack.say("U0CLERK", "#general", "hello"))
    envelopes = []
    for _ in range(2):
        envelopes.append(await socket.receive_json())
        slack.clock.skip(3)
    await saying
    slack.clock.skip(60)
    envelopes.append(await take(socket))

    assert [each["retry_attempt"] for each in envelopes] == [0, 1, 2]
    assert len({each["payload"]["event_id"] for each in envelopes}) == 1


async def test_events_wait_in_order_for_the_next_connection(slack, dial):
    for text in "abc":
        await slack.say("U0CLERK", "#general", text)
    socket = await dial()
    await socket.receive_json()
    envelopes = [await take(socket) for _ in "abc"]

    assert [(each["payload"]["event"]["text"], each["retry_attempt"]) for each in envelopes] == [
        (text, 1) for text in "abc"
    ]


async def test_redelivery_repeats_the_event_id(slack, socket):
    message = await slack.say("U0CLERK", "#general", "hello", wait=False)
    first = await take(socket)
    slack.redeliver(message)
    again = await take(socket)
    assert (again["payload"], again["retry_attempt"]) == (first["payload"], 1)


async def test_an_eleventh_connection_is_turned_away(dial):
    sockets = [await dial() for _ in range(11)]
    assert [(await each.receive_json())["type"] for each in sockets] == ["hello"] * 10 + ["disconnect"]


async def test_bolt_reconnects_and_misses_nothing(slack, bolt, connect):
    @bolt.event("app_mention")
    async def answer(say):
        await say("Still here")

    await connect()
    await slack.disconnect()
    await slack.say("U0CLERK", "#general", "@handrail hello")
    await slack.posted("Still here")


async def test_signed_http_carries_events_and_clicks_after_the_clock_has_moved(slack, bolt):
    @bolt.event("app_mention")
    async def ask(say):
        button = {"type": "button", "action_id": "go", "text": {"type": "plain_text", "text": "Go"}}
        await say("Go?", blocks=[{"type": "actions", "elements": [button]}])

    @bolt.event("message")
    async def ignore():
        pass

    @bolt.action("go")
    async def go(ack, say):
        await ack()
        await say("Gone")

    async with TestServer(bolt.web_app(), host="127.0.0.1") as server:
        slack.deliver_to(str(server.make_url("/slack/events")), "signing-secret")
        slack.clock.skip(86_400)
        await slack.say("U0CLERK", "#general", "@handrail hello")
        card = await slack.posted("Go")
        assert await slack.click("U0CLERK", card, "Go")
        await slack.posted("Gone")

        slack.deliver_to(str(server.make_url("/slack/events")), "another-secret")
        assert not await slack.click("U0CLERK", card, "Go")


async def test_a_wait_that_times_out_shows_the_workspace(slack):
    await slack.say("U0CLERK", "#finance", "anyone there?")
    with pytest.raises(AssertionError, match=r"(?s)to post 'Yes'.*#finance.*anyone there\?.*Connections: 0"):
        await slack.posted("Yes", timeout=0)
