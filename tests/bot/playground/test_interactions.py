import pytest
from slack_sdk.errors import SlackApiError


def plain(text):
    return {"type": "plain_text", "text": text}


def card(value):
    return [
        {
            "type": "actions",
            "elements": [{"type": "button", "text": plain("Edit"), "action_id": "edit", "value": value}],
        }
    ]


def field(label, **element):
    return {"type": "input", "block_id": label.lower(), "label": plain(label), "element": {"action_id": "v", **element}}


OPTIONS = [{"text": plain("Euro"), "value": "eur"}, {"text": plain("Pound"), "value": "gbp"}]
FORM = {
    "type": "modal",
    "callback_id": "form",
    "title": plain("Payment"),
    "submit": plain("Save"),
    "blocks": [
        field("Reason", type="plain_text_input"),
        field("Amount", type="number_input", is_decimal_allowed=False, initial_value="10", max_value="99"),
        field("Currency", type="static_select", options=OPTIONS, initial_option=OPTIONS[0]),
    ],
}


@pytest.fixture
async def clicks(bolt, connect):
    bodies = []

    @bolt.action("edit")
    async def edit(ack, body):
        bodies.append(body)
        await ack()

    await connect()
    return bodies


@pytest.fixture
async def message(slack, client):
    await client.chat_postMessage(channel="#finance", text="Card", blocks=card("first"))
    return await slack.posted("Edit")


async def test_a_stale_copy_sends_the_old_value(slack, client, clicks, message):
    stale = message.snapshot()
    await client.chat_update(channel=message.channel, ts=message.ts, text="Card", blocks=card("second"))
    assert await slack.click("U0MANAGER", stale, "Edit")
    assert await slack.click("U0MANAGER", message, "Edit")

    assert [body["actions"][0]["value"] for body in clicks] == ["first", "second"]
    with pytest.raises(LookupError, match="no button 'Pay'"):
        await slack.click("U0MANAGER", message, "Pay")


async def test_a_click_with_nobody_connected_is_lost(slack, message):
    assert not await slack.click("U0MANAGER", message, "Edit")


async def test_nobody_clicks_in_anothers_dm(slack, client):
    await client.chat_postMessage(channel="U0CLERK", text="Card", blocks=card("first"))
    with pytest.raises(PermissionError):
        await slack.click("U0MANAGER", await slack.posted("Edit"), "Edit")


async def test_a_trigger_opens_one_modal_within_three_seconds(slack, client, clicks, message):
    for _ in range(2):
        await slack.click("U0MANAGER", message, "Edit")
    await client.views_open(trigger_id=clicks[1]["trigger_id"], view=FORM)
    slack.clock.skip(3)
    for body, error in zip(clicks, ("expired_trigger_id", "exchanged_trigger_id"), strict=True):
        with pytest.raises(SlackApiError, match=error):
            await client.views_open(trigger_id=body["trigger_id"], view=FORM)


async def test_a_form_is_checked_by_slack_and_then_by_the_app(slack, bolt, client, clicks, message):
    submitted = []

    @bolt.view("form")
    async def save(ack, view):
        values = {id: state["v"] for id, state in view["state"]["values"].items()}
        if values["reason"]["value"] == "none":
            return await ack(response_action="errors", errors={"reason": "Say more."})
        submitted.append((values["amount"]["value"], values["currency"]["selected_option"]["value"]))
        return await ack()

    await slack.click("U0MANAGER", message, "Edit")
    await client.views_open(trigger_id=clicks[0]["trigger_id"], view=FORM)
    assert slack.modal("U0MANAGER").inputs == {"Reason": None, "Amount": "10", "Currency": "Euro"}

    assert await slack.submit("U0MANAGER", {"Amount": 100}) == {
        "Reason": "Please complete this required field.",
        "Amount": "Enter 99 or less.",
    }
    assert await slack.submit("U0MANAGER", {"Reason": "none"}) == {"Reason": "Say more."}
    assert await slack.submit("U0MANAGER", {"Reason": "Freight", "Currency": "Pound"}) == {}
    assert (submitted, slack.modal("U0MANAGER")) == ([("10", "gbp")], None)


async def test_an_ack_can_replace_the_modal(slack, bolt, client, clicks, message):
    @bolt.view("form")
    async def save(ack):
        await ack(response_action="update", view={"type": "modal", "title": plain("Saved"), "blocks": []})

    await slack.click("U0MANAGER", message, "Edit")
    await client.views_open(trigger_id=clicks[0]["trigger_id"], view=FORM)
    await slack.submit("U0MANAGER", {"Reason": "Freight"})
    assert slack.modal("U0MANAGER").plain == "Saved"


async def test_home_is_published_on_opening_and_can_be_clicked(slack, bolt, connect):
    containers = []

    @bolt.event("app_home_opened")
    async def home(event, client):
        await client.views_publish(user_id=event["user"], view={"type": "home", "blocks": card("home")})

    @bolt.action("edit")
    async def edit(ack, body):
        containers.append(body["container"]["type"])
        await ack()

    await connect()
    await slack.open_home("U0CLERK")
    await slack.click("U0CLERK", slack.home("U0CLERK"), "Edit")
    assert (containers, slack.home("U0MANAGER").buttons) == (["view"], [])


async def test_a_response_url_works_five_times(slack, bolt, connect, message):
    statuses = []

    @bolt.action("edit")
    async def edit(ack, respond):
        await ack()
        statuses.extend([(await respond("Not yours", replace_original=False)).status_code for _ in range(6)])

    await connect()
    await slack.click("U0GUEST", message, "Edit")
    assert statuses == [200] * 5 + [404]
    assert (len(slack.ephemerals("U0GUEST")), message.buttons) == (5, ["Edit"])
