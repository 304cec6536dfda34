import aiohttp
import pytest

CSV = ("März 1/2.csv", "text/csv", b"invoice,amount\nINV-1,120\n")


async def download(message, token):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    url = message.files[0].wire()["url_private_download"]
    async with aiohttp.ClientSession() as session, session.get(url, headers=headers) as response:
        return response.status, response.content_type, await response.read()


@pytest.mark.parametrize("shared", [False, True])
async def test_a_file_arrives_with_the_mention_the_message_and_the_history(slack, bolt, client, connect, shared):
    slack.workspace.channel("#finance").shared = shared
    events = []

    @bolt.event("message")
    @bolt.event("app_mention")
    async def keep(event):
        events.append(event)

    await connect()
    sent = await slack.say("U0CLERK", "#finance", "@handrail read this", files=[CSV])
    [stored] = (await client.conversations_replies(channel=sent.channel, ts=sent.ts))["messages"]

    assert {event["type"]: event.get("subtype") for event in events} == {"app_mention": None, "message": "file_share"}
    if shared:
        stub = {"id": sent.files[0].id, "file_access": "check_file_info"}
        assert [event["files"] for event in events] == [[stub]] * 2
        events = [{"files": [(await client.files_info(file=stub["id"]))["file"]]}]
    for body in (*events, stored):
        assert [(file["name"], file["mimetype"], file["size"]) for file in body["files"]] == [(*CSV[:2], 25)]
    assert await download(sent, slack.bot_token) == (200, *CSV[1:])


@pytest.mark.parametrize(
    ("slack_options", "token", "error"),
    [
        ({}, None, "not_authed"),
        ({}, "xapp-playground", "not_allowed_token_type"),
        ({"scopes": ["chat:write"]}, "xoxb-playground", "missing_scope"),
    ],
)
async def test_a_refused_download_lands_on_the_sign_in_page(slack, token, error):
    status, kind, body = await download(await slack.say("U0CLERK", "#finance", "", files=[CSV]), token)
    assert (status, kind, b"INV-1" in body) == (200, "text/html", False)
    assert [refused.error for refused in slack.rejections] == [error]


async def test_a_download_can_be_made_to_fail(slack):
    sent = await slack.say("U0CLERK", "#finance", "", files=[CSV])
    slack.fail("download", status=503)
    assert [(await download(sent, slack.bot_token))[0] for _ in range(2)] == [503, 200]
