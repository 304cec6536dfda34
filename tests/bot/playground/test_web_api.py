import aiohttp
import pytest
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient


def plain(text):
    return {"type": "plain_text", "text": text}


def section(text, **more):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text, **more}}


def button(label="Go", **more):
    return {"type": "button", "text": plain(label), **more}


def actions(*buttons):
    return {"type": "actions", "elements": list(buttons)}


def rich(*elements, kind="rich_text_section"):
    return {"type": "rich_text", "elements": [{"type": kind, "elements": list(elements)}]}


def markdown(text):
    return {"type": "markdown", "text": text}


async def refused(call):
    with pytest.raises(SlackApiError) as caught:
        await call
    return caught.value.response["error"]


@pytest.mark.parametrize(
    ("token", "error"),
    [(None, "not_authed"), ("xoxb-no", "invalid_auth"), ("xapp-playground", "not_allowed_token_type")],
)
async def test_only_the_bot_token_is_admitted(slack, token, error):
    assert await refused(AsyncWebClient(token, base_url=slack.api_url).auth_test()) == error


@pytest.mark.parametrize("slack_options", [{"scopes": ["users:read", "channels:read"]}])
async def test_scopes_bound_methods_and_withhold_email(client):
    assert await refused(client.chat_postMessage(channel="C0GENERAL", text="Hi")) == "missing_scope"
    assert await refused(client.conversations_list(types="public_channel,private_channel")) == "missing_scope"
    assert len((await client.conversations_list())["channels"]) == 4
    assert "email" not in (await client.users_info(user="U0CLERK"))["user"]["profile"]


async def test_a_post_needs_a_live_channel_that_holds_the_bot(slack, client):
    slack.workspace.archive("#deploys")
    slack.workspace.remove_bot("#finance")
    slack.workspace.add_channel("C0BOARD", "board", members=["U0ADMIN"], private=True)
    channels = ("#deploys", "#finance", "C0BOARD", "#nowhere")
    errors = [await refused(client.chat_postMessage(channel=channel, text="Hi")) for channel in channels]

    assert errors == ["is_archived", "not_in_channel", "channel_not_found", "channel_not_found"]
    assert [each.error for each in slack.rejections] == errors


@pytest.mark.parametrize(
    "blocks",
    [
        [section("")],
        [section("x" * 3001)],
        [{"type": "section"}],
        [{"type": "section", "fields": [plain("x")] * 11}],
        [{"type": "header", "text": plain("x" * 151)}],
        [{"type": "header", "text": {"type": "mrkdwn", "text": "x"}}],
        [{"type": "divider"}] * 51,
        [{"type": "divider", "block_id": "a"}] * 2,
        [{"type": "divider", "colour": "red"}],
        [{"type": "context", "elements": []}],
        [{"type": "context", "elements": [plain("x")] * 11}],
        [actions(button(action_id="a"), button(action_id="a"))],
        [actions(button("x" * 76))],
        [actions(button(value="x" * 2001))],
        [actions(button(style="default"))],
        [actions(button(style=None))],
        [actions(*[button()] * 26)],
        [rich({"type": "text", "text": ""})],
        [rich({"type": "user", "user_id": "U0CLERK"}, kind="rich_text_preformatted")],
        [{"type": "rich_text", "elements": [{"type": "text", "text": "x"}]}],
        [{"type": "table", "rows": [[{"type": "raw_text", "text": "x"}] * 21]}],
    ],
)
async def test_malformed_blocks_are_refused(slack, client, blocks):
    assert await refused(client.chat_postMessage(channel="#general", text="x", blocks=blocks)) == "invalid_blocks"
    assert slack.messages("#general") == []


async def test_sizes(slack, client):
    def post(**args):
        return client.chat_postMessage(channel="#general", **args)

    ts = (await post(text="x" * 40_001))["ts"]
    assert len(slack.messages("#general")[0].text) == 40_000
    assert await refused(client.chat_update(channel="C0GENERAL", ts=ts, text="x" * 4001)) == "msg_too_long"
    assert await refused(post(markdown_text="x" * 12_001)) == "msg_too_long"
    assert await refused(post(text="x", blocks=[markdown("x" * 6001)] * 2)) == "msg_blocks_too_long"
    assert await refused(post(text="x", blocks=[section("x" * 3000)] * 5)) == "msg_blocks_too_long"
    assert (await post(text="x", blocks=[markdown("x" * 12_000)]))["ok"]


@pytest.mark.parametrize(
    ("block", "pings"),
    [
        (section("<!channel> <@U0CLERK> <!subteam^S0FINANCE>"), {"channel", "U0CLERK", "S0FINANCE"}),
        (section("@here and @finance"), {"here", "S0FINANCE"}),
        (section("@here &lt;!channel&gt;", verbatim=True), set()),
        (markdown("`<!everyone>`"), {"everyone"}),
        (rich({"type": "text", "text": "<!here>"}, {"type": "user", "user_id": "U0LEAD"}), {"U0LEAD"}),
        ({"type": "header", "text": plain("<!here>")}, set()),
    ],
)
async def test_pings(slack, client, block, pings):
    await client.chat_postMessage(channel="#general", text="x", blocks=[block])
    assert slack.messages("#general")[0].pings == pings


async def test_beside_rich_text_only_the_top_level_text_is_sure_to_notify(slack, client):
    for blocks in ([section("<@U0LEAD>")], [markdown("Hi"), section("<@U0LEAD>")]):
        await client.chat_postMessage(channel="#general", text="<@U0CLERK>", blocks=blocks)
    assert [message.notifies for message in slack.messages("#general")] == [{"U0LEAD"}, {"U0CLERK"}]


async def test_rich_text_is_not_replaced_by_other_blocks(client):
    ts = (await client.chat_postMessage(channel="#general", text="x", blocks=[markdown("x")]))["ts"]
    edit = client.chat_update(channel="C0GENERAL", ts=ts, text="x", blocks=[section("x")])
    assert await refused(edit) == "block_mismatch"


async def test_reading_methods_ignore_json_and_list_under_a_thousand_channels(client):
    assert await refused(client.api_call("users.info", json={"user": "U0CLERK"})) == "user_not_found"
    assert await refused(client.conversations_list(limit=1000)) == "invalid_limit"


async def test_a_stream_begun_without_chunks_takes_none(slack, client):
    asked = await slack.say("U0CLERK", slack.dm("U0CLERK"), "hi")
    ts = (await client.chat_startStream(channel=asked.channel, thread_ts=asked.ts))["ts"]
    chunks = [{"type": "markdown_text", "text": "x"}]
    more = client.chat_appendStream(channel=asked.channel, ts=ts, chunks=chunks)
    assert await refused(more) == "streaming_mode_mismatch"


async def test_a_link_unfurls_unless_both_switches_are_off(slack, client):
    for switches in ({}, {"unfurl_links": False}, {"unfurl_links": False, "unfurl_media": False}):
        await client.chat_postMessage(channel="#general", text="See https://example.com/a", **switches)
    await client.chat_postMessage(channel="#general", text="No link")
    assert [each.unfurls for each in slack.messages("#general")] == [True, True, False, False]


async def test_plain_is_what_a_person_reads(slack, client):
    text = "*Paid* to a_b_c by <@U0CLERK|clerk> &amp; co <!date^1^{date}|today>, <https://example.com|receipt>"
    await client.chat_postMessage(channel="#general", text="fallback", blocks=[section(text), actions(button())])
    assert slack.messages("#general")[0].plain == "Paid to a_b_c by <@U0CLERK> & co today, receipt\nGo"


async def test_an_edit_changes_the_message_and_spares_its_snapshot(slack, client):
    await client.chat_postMessage(channel="#general", text="Go?", blocks=[actions(button())])
    card = await slack.posted("Go")
    before = card.snapshot()
    await client.chat_update(channel=card.channel, ts=card.ts, text="Gone")
    assert (card.plain, card.buttons, before.buttons) == ("Gone", [], ["Go"])

    theirs = await slack.say("U0CLERK", "#general", "mine")
    assert await refused(client.chat_update(channel=card.channel, ts=theirs.ts, text="x")) == "cant_update_message"
    await client.chat_delete(channel=card.channel, ts=card.ts)
    assert slack.messages("#general") == [theirs]


async def test_an_ephemeral_is_for_one_member_and_cannot_be_edited(slack, client):
    sent = await client.chat_postEphemeral(channel="C0FINANCE", user="U0CLERK", text="Psst")
    assert slack.ephemerals("U0CLERK") == [await slack.posted("Psst", "#finance")]
    assert slack.messages("#finance") == slack.ephemerals("U0MANAGER") == []
    assert (
        await refused(client.chat_update(channel="C0FINANCE", ts=sent["message_ts"], text="x")) == "message_not_found"
    )

    slack.workspace.leave("#finance", "U0CLERK")
    assert (
        await refused(client.chat_postEphemeral(channel="C0FINANCE", user="U0CLERK", text="x")) == "user_not_in_channel"
    )


async def test_replies_are_paged_and_give_metadata_only_on_request(slack, client):
    parent = await slack.say("U0CLERK", "#general", "start")
    stamps = []
    for number in range(4):
        metadata = {"event_type": "post", "event_payload": {"n": number}}
        posted = await client.chat_postMessage(channel="#general", thread_ts=parent.ts, text="x", metadata=metadata)
        stamps.append(posted["ts"])
    pages = await client.conversations_replies(
        channel="C0GENERAL", ts=parent.ts, oldest=stamps[0], limit=2, include_all_metadata=True
    )
    found = [message async for page in pages for message in page["messages"]]

    assert [each["ts"] for each in found] == [parent.ts, *stamps[1:]]
    assert found[-1]["metadata"]["event_payload"] == {"n": 3}
    bare = await client.conversations_replies(channel="C0GENERAL", ts=parent.ts)
    assert "event_payload" not in bare["messages"][-1]["metadata"]
    assert [each["reply_count"] for each in (await client.conversations_history(channel="C0GENERAL"))["messages"]] == [
        4
    ]


async def test_the_directory_follows_the_workspace(slack, client):
    slack.workspace.set_members("@controllers", ["U0MANAGER"])
    assert (await client.usergroups_users_list(usergroup="S0CONTROL"))["users"] == ["U0MANAGER"]
    assert (await client.users_lookupByEmail(email="Guest@example.com"))["user"]["is_restricted"]
    assert (await client.users_info(user="U0PARTNER"))["user"]["is_stranger"]

    slack.workspace.deactivate("U0CLERK")
    assert (await client.users_info(user="U0CLERK"))["user"]["deleted"]
    assert await refused(client.conversations_open(users="U0CLERK")) == "user_disabled"


@pytest.mark.parametrize("slack_options", [{"rate_limits": True}])
async def test_each_channel_has_its_own_rate_which_follows_the_clock(slack, client):
    with pytest.raises(SlackApiError) as caught:
        for _ in range(50):
            await client.chat_postMessage(channel="#general", text="x")

    assert (caught.value.response.status_code, caught.value.response.headers["Retry-After"]) == (429, "1")
    assert len(slack.messages("#general")) >= 5
    assert (await client.chat_postMessage(channel="#finance", text="x"))["ok"]
    slack.clock.skip(1)
    assert (await client.chat_postMessage(channel="C0GENERAL", text="x"))["ok"]


async def test_faults_strike_the_named_channel_and_then_pass(slack, client):
    slack.fail("chat.postMessage", retry_after=7, channel="#finance")
    slack.fail("chat.postMessage", drop_reply=True, channel="#finance")
    await client.chat_postMessage(channel="#general", text="spared")
    assert await refused(client.chat_postMessage(channel="C0FINANCE", text="refused")) == "ratelimited"
    with pytest.raises(aiohttp.ClientConnectionError):
        await client.chat_postMessage(channel="C0FINANCE", text="lost")
    await client.chat_postMessage(channel="C0FINANCE", text="fine")

    assert [each.text for each in slack.messages("#finance")] == ["lost", "fine"]
    assert slack.rejections == []


@pytest.fixture
async def stream(slack, client):
    parent = await slack.say("U0CLERK", "#general", "start")
    started = await client.chat_startStream(
        channel="C0GENERAL",
        thread_ts=parent.ts,
        recipient_user_id="U0CLERK",
        recipient_team_id=slack.team_id,
        chunks=[{"type": "task_update", "id": "1", "title": "Look", "status": "in_progress"}],
    )
    return {"channel": "C0GENERAL", "ts": started["ts"]}


def words(text):
    return [{"type": "markdown_text", "text": text}]


async def test_a_stream_joins_its_chunks(slack, client, stream):
    await client.chat_appendStream(**stream, chunks=words("Hi <!he"))
    await client.chat_appendStream(
        **stream, chunks=[{"type": "task_update", "id": "1", "title": "Saw", "status": "complete"}]
    )
    assert await refused(client.chat_update(**stream, text="x")) == "streaming_state_conflict"
    assert await refused(client.chat_appendStream(**stream, markdown_text="x")) == "streaming_mode_mismatch"
    await client.chat_stopStream(**stream, chunks=words("re>"), blocks=[section("End")])

    message = await slack.posted("End")
    assert (message.plain, message.pings) == ("Saw\nHi <!here>\nEnd", {"here"})
    assert await refused(client.chat_stopStream(**stream)) == "message_not_in_streaming_state"


async def test_a_stream_dies_after_five_minutes(slack, client, stream):
    slack.clock.skip(300)
    assert await refused(client.chat_appendStream(**stream, chunks=words("x"))) == "message_not_in_streaming_state"
    assert (await client.chat_update(**stream, text="Whole"))["ok"]


async def test_a_status_needs_the_agents_feature(client):
    call = client.agents_sessions_setStatus(channel_id="C0GENERAL", thread_ts="1.0", status="processing")
    assert await refused(call) == "feature_disabled"


@pytest.mark.parametrize("slack_options", [{"agents_feature": True}])
async def test_stop_ends_the_stream_and_tells_the_bot(slack, client, stream):
    (parent,) = slack.messages("#general")
    await client.agents_sessions_setStatus(channel_id=parent.channel, thread_ts=parent.ts, status="processing")
    await slack.press_stop("U0CLERK", parent)

    assert slack.status(parent) == "processing"
    assert slack.unacked[-1]["streaming_message_ts"] == [stream["ts"]]
    assert await refused(client.chat_appendStream(**stream, chunks=words("x"))) == "stopped_by_user"
