import aiohttp
import pytest


@pytest.fixture
async def http(slack):
    async with aiohttp.ClientSession(slack.url) as session:
        yield session


async def look(http, **place):
    async with http.ws_connect("/page/live") as socket:
        await socket.send_json({"serial": 1, **place})
        async for frame in socket:
            if frame.json()["serial"] == 1:
                return frame.json()
    raise AssertionError("The socket closed without a scene.")


@pytest.mark.parametrize(
    ("verb", "body", "error"),
    [
        ("skip", {"seconds": -1}, "greater than 0"),
        ("skip", {}, "No timer is waiting."),
        ("say", {"user": "U0CLERK", "channel": "#finance", "text": " "}, "nothing to send"),
        ("say", {"user": "U0GUEST", "channel": "D0CLERK", "text": "Hello"}, "cannot see"),
        ("click", {"user": "U0CLERK", "channel": "C0OPS", "on": "1.0", "block_id": "", "action_id": ""}, "no longer"),
        ("submit", {"user": "U0CLERK", "view": "V1", "values": {}}, "no modal open"),
    ],
)
async def test_what_cannot_be_done_is_refused_with_its_cause(http, verb, body, error):
    response = await http.post(f"/page/{verb}", json=body)
    assert response.status == 400
    assert error in (await response.json())["error"]


async def test_another_site_cannot_act_on_the_page(slack, http):
    body = {"user": "U0CLERK", "channel": "#finance", "text": "Hello"}
    response = await http.post("/page/say", json=body, headers={"Origin": "http://example.com"})
    assert (response.status, slack.messages("#finance")) == (403, [])


async def test_a_scene_holds_only_what_the_person_may_see(slack, http):
    slack.workspace.add_channel("C0PAY", "payroll", members=["U0CLERK"], private=True)
    for channel in ("C0PAY", "D0CLERK"):
        sent = await slack.say("U0CLERK", channel, "Salaries")
        assert "Salaries" in str(await look(http, user="U0CLERK", channel=channel, thread=sent.ts))
        assert "Salaries" not in str(await look(http, user="U0GUEST", channel=channel, thread=sent.ts))


async def test_a_long_thread_is_sent_from_its_end(slack, http):
    sent = [await slack.say("U0CLERK", "#finance", "First")]
    sent += [await slack.say("U0CLERK", "#finance", "More", sent[0]) for _ in range(3)]
    thread = (await look(http, channel="C0FINANCE", thread=sent[0].ts, limit=2))["thread"]
    assert ([each["ts"] for each in thread["messages"]], thread["more"]) == ([sent[2].ts, sent[3].ts], True)


async def test_markdown_nested_too_deeply_is_shown_as_its_source(client, http):
    source = "*a " * 1500 + "b* " * 1500
    await client.chat_postMessage(channel="#general", markdown_text=source)
    [message] = (await look(http))["feed"]["messages"]
    assert message["blocks"][0]["elements"] == [{"type": "text", "text": source}]
