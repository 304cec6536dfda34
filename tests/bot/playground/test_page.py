"""The page in Chromium, against a small Bolt app."""

import pytest
from playwright.async_api import expect

from bot.playground.slack import Suggestion
from tests.support.browser import browse

ANSWER = """## INV-1042
The invoice is **£120 over** its order, for `freight`. See [the policy](https://example.com/policy?a=1&b=2).

| Line | Ordered | Billed |
|---|--:|--:|
| Pallets | 1,200 | 1,200 |
| Freight | 0 | 120 |

1. Checked the order
2. Asked <@U0MANAGER>

```sql
select * from invoices where amount &gt; 500
```"""
MARKUP = "<img src=x onerror=alert(1)><script>alert(1)</script>"


def plain(text):
    return {"type": "plain_text", "text": text}


def mrkdwn(text):
    return {"type": "mrkdwn", "text": text}


def button(label, **more):
    return {"type": "button", "text": plain(label), "action_id": label.lower(), **more}


def field(label, kind, optional=False, **element):
    element = {"type": kind, "action_id": "v", **element}
    return {"type": "input", "block_id": label, "label": plain(label), "optional": optional, "element": element}


def options(*labels):
    return [{"text": plain(label), "value": label.lower()} for label in labels]


SURE = {"title": plain("Reject it?"), "text": plain("It stays unpaid."), "confirm": plain("Yes"), "deny": plain("No")}
CARD = [
    {"type": "header", "text": plain("Pay INV-1042?")},
    {"type": "section", "fields": [mrkdwn("*Supplier*\nPallet works"), mrkdwn("*Amount*\n£1,320")]},
    {"type": "context", "elements": [mrkdwn(":lock: @finance, by <!date^1800014400^{date_pretty} at {time}|noon>")]},
    {
        "type": "actions",
        "elements": [
            button("Approve", style="primary"),
            button("Reject", style="danger", confirm=SURE),
            button("Edit"),
        ],
    },
]
FORM = {
    "type": "modal",
    "callback_id": "form",
    "title": plain("Edit the payment"),
    "submit": plain("Save"),
    "blocks": [
        field("Reason", "plain_text_input", multiline=True),
        field("Amount", "number_input", is_decimal_allowed=True, initial_value="1320", max_value="2000"),
        field("Currency", "static_select", options=options("Euro", "Pound")),
        field("Speed", "radio_buttons", options=options("Normal", "Urgent")),
        field("Tell", "checkboxes", optional=True, options=options("Supplier", "Buyer")),
    ],
}


@pytest.fixture
def slack_options():
    return {"rate_limits": False, "agents_feature": True}


@pytest.fixture
async def heard(bolt, client, connect):
    """Runs the app, and gives what it was told."""
    heard = []

    @bolt.event("app_mention")
    async def answer(event, say):
        for file in event.get("files", []):
            heard.append((await client.files_info(file=file["id"]))["file"]["name"])
        await say(blocks=[{"type": "markdown", "text": ANSWER}], text="Answer", thread_ts=event["ts"])
        await say(blocks=CARD, text="Card", thread_ts=event["ts"])

    @bolt.action("approve")
    async def approve(ack, body, client):
        user, message = body["user"]["id"], body["message"]
        where = {"channel": body["channel"]["id"]}
        if user == "U0MANAGER":
            await client.chat_update(**where, ts=message["ts"], text=f"Approved by <@{user}>", blocks=[])
        else:
            await client.chat_postEphemeral(**where, user=user, thread_ts=message["thread_ts"], text="Not yours.")
        await ack()

    @bolt.action("reject")
    @bolt.event("agent_session_stopped")
    async def note(ack, payload):
        heard.append(payload.get("action_id", payload["type"]))
        await ack()

    @bolt.action("edit")
    async def edit(ack, body, client):
        await client.views_open(trigger_id=body["trigger_id"], view=FORM)
        await ack()

    @bolt.view("form")
    async def save(ack, view):
        values = {id: state["v"] for id, state in view["state"]["values"].items()}
        if values["Reason"]["value"] == "none":
            return await ack(response_action="errors", errors={"Reason": "Say more."})
        heard.append(values)
        return await ack()

    @bolt.event("app_home_opened")
    async def home(event, client):
        waiting = {"type": "section", "text": mrkdwn(f"*Waiting on* <@{event['user']}>")}
        view = {"type": "home", "blocks": [waiting, {"type": "divider"}, *CARD]}
        await client.views_publish(user_id=event["user"], view=view)

    await connect()
    return heard


@pytest.fixture
async def tab(slack, heard):
    async with browse(slack.url) as tab:
        yield tab


async def test_a_suggestion_opens_its_thread_and_each_person_sees_their_own_side(slack, tab, heard):
    slack.banner = "A scripted model is answering."
    slack.suggestions = [Suggestion("@handrail settle INV-1042", "#finance", "U0CONTROLLER")]
    await tab.see(slack.banner)
    await tab.click("@handrail settle INV-1042")
    await tab.see("@finance, by Today at 12:00", tab.thread)
    await expect(tab.thread.get_by_role("cell")).to_have_text(["Pallets", "1,200", "1,200", "Freight", "0", "120"])
    await expect(tab.thread.locator("pre")).to_have_text("select * from invoices where amount > 500")
    await expect(tab.thread.get_by_role("link")).to_have_attribute("href", "https://example.com/policy?a=1&b=2")
    assert [message.user for message in slack.messages("#finance")] == ["U0CONTROLLER"]

    await tab.click("Approve")
    await tab.see("Only visible to you", tab.message("Not yours."))
    for answer in ("No", "Yes"):
        await tab.click("Reject")
        await tab.click(answer)
    assert heard == ["reject"]

    await tab.be("Finance manager")
    await tab.see_no("Not yours.")
    await tab.click("Approve", on="Pay INV-1042?")
    await tab.see("Approved by @Finance manager", tab.thread)
    await tab.see_no("Reject")


async def test_a_form_opened_from_home_keeps_its_entries_through_errors(slack, tab, heard):
    await tab.home()
    await tab.see("Waiting on @Clerk")
    await tab.be("U0MANAGER")
    await tab.see("Waiting on @Finance manager")
    await tab.click("Edit")
    await tab.click("Cancel")
    assert slack.modal("U0MANAGER") is None

    await tab.click("Edit")
    await tab.submit()
    await expect(tab.dialog.get_by_role("alert")).to_have_text(["Please complete this required field."] * 3)
    entries = {"Reason": "none", "Amount": 2500, "Currency": "Pound", "Speed": "Urgent", "Tell": ["Buyer"]}
    for label, value in entries.items():
        await tab.fill(label, value)
    for error, label, value in (("Enter 2000 or less.", "Amount", 12.5), ("Say more.", "Reason", "Freight\nonly")):
        await tab.click("Save")
        await expect(tab.dialog.get_by_role("alert")).to_have_text([error])
        await tab.fill(label, value)
    await tab.click("Save")
    await expect(tab.dialog).to_have_count(0)

    [values] = heard
    assert [values[id]["value"] for id in ("Reason", "Amount")] == ["Freight\nonly", "12.5"]
    assert [values[id]["selected_option"]["value"] for id in ("Currency", "Speed")] == ["pound", "urgent"]
    assert values["Tell"]["selected_options"] == options("Buyer")


async def test_writing_streaming_stopping_and_skipping(slack, client, tab, heard):
    await tab.open("#deploys")
    await tab.main.get_by_role("textbox").press_sequentially("@han\nhello\n")
    await tab.see("Pay INV-1042?", tab.thread)
    [asked] = slack.messages("#deploys")
    assert asked.text == "<@U0BOT> hello"
    await tab.reply("@handrail read this", files=[("lines.csv", "text/csv", b"a,b\n")])
    assert (heard, slack.messages("#deploys", asked)[3].files[0].content) == (["lines.csv"], b"a,b\n")

    await tab.thread.get_by_role("textbox").fill("half a thought")
    task = {"type": "task_update", "id": "1", "title": "Read the order", "status": "in_progress"}
    await client.api_call(
        "agents.sessions.setStatus", json={"channel_id": asked.channel, "thread_ts": asked.ts, "status": "processing"}
    )
    recipient = {"recipient_user_id": asked.user, "recipient_team_id": slack.team_id}
    stream = await client.chat_startStream(channel=asked.channel, thread_ts=asked.ts, chunks=[task], **recipient)
    await expect(tab.thread.get_by_role("img", name="Working")).to_be_visible()
    chunks = [{**task, "status": "complete"}, {"type": "markdown_text", "text": "It *matches*."}]
    await client.chat_appendStream(channel=asked.channel, ts=stream["ts"], chunks=chunks)
    await expect(tab.message("It matches.").get_by_role("img", name="Done")).to_be_visible()
    await tab.click("Stop")
    await expect(tab.thread.get_by_role("img", name="Still writing")).to_have_count(0)
    await expect(tab.thread.get_by_role("textbox")).to_have_value("half a thought")
    assert heard[-1] == "agent_session_stopped"

    due = slack.clock.now() + 4 * 86_400

    async def next_timer():
        return due, "Monday digest"

    slack.next_timer = next_timer
    await tab.skip("1 day")
    await tab.see("Monday digest, in 3 days")
    await tab.skip(to="digest")
    assert slack.clock.now() // 3600 == due // 3600

    link = await client.chat_getPermalink(channel=asked.channel, message_ts=stream["ts"])
    await tab.dm()
    await tab.see_no("It matches.")
    await tab.page.goto(link["permalink"])
    await tab.see("It matches.", tab.thread)


async def test_every_element_is_painted_and_text_stays_text(slack, client, tab):
    def part(kind, *elements, **more):
        return {"type": f"rich_text_{kind}", "elements": list(elements), **more}

    words = {"type": "text", "text": MARKUP}
    rich = [
        part(
            "section",
            {"type": "user", "user_id": "U0LEAD"},
            {"type": "usergroup", "usergroup_id": "S0RELEASE"},
            {"type": "channel", "channel_id": "C0OPS"},
            {"type": "broadcast", "range": "here"},
            {"type": "emoji", "name": "rocket"},
            {"type": "date", "timestamp": 1_800_000_000, "format": "{date_num}"},
            {"type": "date", "timestamp": 10**18, "format": "{date}", "fallback": "never"},
            {"type": "link", "url": "javascript:alert(1)", "text": "script", "style": {"bold": True}},
            {"type": "link", "url": "mailto:ap@example.com", "text": "mail"},
        ),
        part("quote", words),
        part("preformatted", words),
        part("list", part("section", words), style="ordered", indent=1),
    ]
    source = f"{MARKUP} &lt;@U0LEAD&gt; [a](data:text/html,x) [b](file:///x) ![c](http://127.0.0.1:1/c.png)"
    blocks = [
        {"type": "rich_text", "elements": rich},
        {"type": "markdown", "text": source},
        {"type": "header", "text": plain(MARKUP)},
        {"type": "section", "text": mrkdwn(f"{MARKUP} <javascript:alert(1)|d>"), "accessory": button(MARKUP)},
        {"type": "table", "rows": [[{"type": "raw_text", "text": MARKUP}]]},
        {"type": "plan", "title": MARKUP, "tasks": [{"task_id": "1", "title": MARKUP, "status": "error"}]},
    ]
    slack.banner = MARKUP
    await tab.send(MARKUP, files=[(MARKUP, "text/html", b"")])
    await client.chat_postMessage(channel="#general", text="All", blocks=blocks)

    await tab.see("@Release lead@release#agent-ops@here🚀2027-01-15neverscriptmail")
    await tab.see(f"{MARKUP} <@U0LEAD>")
    assert (await tab.page.locator("body").inner_text()).count(MARKUP) == 13
    await expect(tab.page.locator("body script, body img:not(.avatar)")).to_have_count(0)
    await expect(tab.page.get_by_role("link")).to_have_text(["mail", "Image: c"])

    await slack.close()
    await tab.see("Reconnecting")
