import re

import pytest
from playwright.async_api import expect

from bot import links
from bot.playground.model_answers import call
from bot.playground.reading import buttons
from runtime.config.loader import ConfigError, load
from tests.support.browser import launch
from tests.support.team import ADMIN, CLERK, CONTROLLER, MANAGER

PUBLIC = "https://bot.example.com"
HOSTILE = "<script>alert(1)</script> <!channel> \u202e"
INVOICE = """
script:
  bill: {call: erp.get_invoice, next: note}
  note: {set: {seen: true}, next: approve}
  approve:
    ask: "Pay {{ bill.amount }} to {{ bill.payee }}?"
    who: [U0MANAGER]
    timeout: 4h
    on_timeout: unpaid
    options: {Approve: pay, Reject: unpaid}
  pay: {call: erp.pay, with: {amount: "{{ bill.amount }}", to: "{{ bill.payee }}"}, next: paid}
  paid: {say: Paid.}
  unpaid: {fail: It was not paid.}
"""


async def invoice(team, choice="Approve", script=INVOICE, public_url=PUBLIC):
    team.settings(http={"public_url": public_url})
    team.erp.add("get_invoice", lambda arguments: {"amount": 120, "payee": HOSTILE})
    team.erp.add("pay", lambda arguments: {"receipt": "R-1"}, "write")
    team.agent("invoice", script)
    await team.start()
    thread = await team.ask("invoice: go")
    await team.slack.click(MANAGER, await team.slack.posted("Pay 120", thread=thread), choice)
    await team.rests(thread, "completed", "failed")
    return thread


async def window(team, user, on):
    await team.slack.click(user, on, "What happened")
    await team.slack.until(lambda: "Reading the record" not in team.slack.modal(user).plain)
    shown = team.slack.modal(user).snapshot()
    await team.slack.dismiss(user)
    return shown


async def status(team, thread):
    await team.reply(thread, "status")
    return await team.slack.posted("Used so far", thread=thread)


async def link(team, thread, user=CLERK):
    ((_, button),) = buttons((await window(team, user, await status(team, thread))).blocks)
    assert button["url"].startswith(f"{PUBLIC}/runs/")
    return button["url"].replace(PUBLIC, team.url)


async def get(team, url):
    async with team.session.get(url) as response:
        return response.status, await response.text()


async def test_status_leads_to_who_decided_what_was_written_and_the_limits(team):
    thread = await invoice(team)
    shown = (await window(team, CLERK, await status(team, thread))).plain
    for words in ("invoice: completed", "erp.pay: done", '"amount": 120', "answered by", "3 of 32 steps used"):
        assert words in shown
    assert "<!channel> \\u202e" in shown


async def test_app_home_a_failure_and_its_alert_lead_there_too(team):
    thread = await invoice(team, "Reject", public_url=None)
    await team.slack.open_home(CLERK)
    await team.slack.until(lambda: team.slack.home(CLERK).buttons)
    notice = await team.slack.posted("Failed.", thread=thread)
    alert = await team.slack.posted("invoice failed", channel="#agent-ops")
    for user, on in ((CLERK, team.slack.home(CLERK)), (MANAGER, notice), (ADMIN, alert)):
        shown = await window(team, user, on)
        assert "invoice: failed, at unpaid" in shown.plain and shown.buttons == []


@pytest.mark.parametrize("who", ["[U0MANAGER]", "[anyone]"])
async def test_someone_who_had_no_part_in_a_run_gets_neither_its_record_nor_a_link(team, who):
    thread = await invoice(team, script=INVOICE.replace("[U0MANAGER]", who))
    on = await status(team, thread)
    shown = await window(team, CONTROLLER, on)
    assert shown.plain.endswith("can see what happened.") and shown.buttons == []
    assert (await window(team, MANAGER, on)).buttons == ["Open the run's page"]


async def test_a_link_is_for_one_run_one_person_and_a_few_minutes_in_any_process(team):
    thread = await invoice(team)
    url, run = await link(team, thread), (await team.row(thread)).id
    team.model.play("Hello.")
    other = (await team.rests(await team.ask("Hi"))).id
    changed = [
        url.replace(run, other),
        url.replace(CLERK, ADMIN),
        url.replace("until=", "until=9"),
        url[:-1],
        url + "%C3%A9",
        url.partition("?")[0],
    ]
    for each in changed:
        code, text = await get(team, each)
        assert code == 403 and "This link is not valid" in text

    path = url.removeprefix(team.url)
    await team.restart()
    assert (await get(team, team.url + path))[0] == 200
    team.clock.skip(links.LIFE)
    code, text = await get(team, team.url + path)
    assert code == 410 and "120" not in text.partition("</style>")[2]


async def test_fetching_a_link_decides_nothing(team):
    team.settings(http={"public_url": PUBLIC})
    team.erp.add("get_invoice", lambda arguments: {"amount": 120, "payee": "Acme"})
    team.agent("invoice", INVOICE)
    await team.start()
    thread = await team.ask("invoice: go")
    card = await team.slack.posted("Pay 120", thread=thread)
    await team.rests(thread, "question")
    assert not any("url" in button for _, button in buttons(card.blocks))
    code, page = await get(team, await link(team, thread, MANAGER))
    assert (code, "<form" in page) == (200, False)
    for control in ("cancel", "resume", "rerun"):
        assert (await team.http("GET", f"/v1/runs/{(await team.row(thread)).id}/{control}"))[0] == 405
    assert ((await team.rests(thread)).reason, card.buttons) == ("question", ["Approve", "Reject"])


async def test_a_link_ends_with_its_persons_access(team):
    path = (await link(team, await invoice(team), ADMIN)).removeprefix(team.url)
    team.settings(slack={"admins": [CONTROLLER]})
    await team.restart()
    assert (await get(team, team.url + path))[0] == 403


@pytest.mark.parametrize("scheme", ["light", "dark"])
async def test_the_page_shows_the_way_taken_loads_nothing_and_keeps_text_as_text(team, scheme):
    url = await link(team, await invoice(team))
    async with launch() as browser:
        page, seen = await browser.new_page(color_scheme=scheme, viewport={"width": 400, "height": 800}), []
        page.on("request", lambda request: seen.append(request.url))
        page.on("console", lambda message: seen.append(message.text))
        await page.goto(url)
        await expect(page.locator(".node.taken .name")).to_have_text(["bill", "note", "approve", "pay", "paid"])
        await expect(page.locator(".arrow.taken")).to_have_count(4)
        await expect(page.locator("#writes")).to_contain_text("<script>alert(1)</script> <!channel> \\u202e")
        await expect(page.locator("#limits")).to_contain_text("3 of 32 steps used")
        await expect(page.locator("script")).to_have_count(0)
        red = int(re.search(r"\d+", await page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])
        assert (red < 128) == (scheme == "dark")
        assert await page.evaluate("document.documentElement.scrollWidth") == 400
        assert seen == [url]


async def test_a_long_chat_fits_the_window_and_the_page(team):
    team.settings(http={"public_url": PUBLIC})
    team.erp.add("note", lambda arguments: {"text": "x" * 9000}, "write")
    team.agent("helper", {"tools": [{"tool": "erp.note", "approval": "never"}]})
    team.model.play(*(call("erp__note", n=n, text="y" * 5000) for n in range(25)), "Done.")
    await team.start()
    thread = await team.ask("Go")
    await team.rests(thread, "completed")
    shown = (await window(team, CLERK, await status(team, thread))).plain
    assert "And 15 more." in shown and "more are left out" in shown and "26 of 99 rounds used" in shown
    code, text = await get(
        team,
        links.link(team.bot.deployment.config, (await team.row(thread)).id, CLERK, team.clock.now()).replace(
            PUBLIC, team.url
        ),
    )
    assert code == 200 and "more characters" in text and "<svg" not in text


async def test_an_admin_pauses_and_resumes_in_app_home_and_everyone_sees_it(team):
    await team.start()
    await team.slack.open_home(ADMIN)
    await team.slack.until(lambda: team.slack.home(ADMIN).buttons)
    await team.slack.click(ADMIN, team.slack.home(ADMIN), "Pause all work")
    await team.slack.open_home(CLERK)
    await team.slack.until(lambda: "All work was paused" in team.slack.home(CLERK).plain)
    assert team.slack.home(CLERK).buttons == []
    await team.slack.until(lambda: team.slack.home(ADMIN).buttons == ["Resume all work"])
    await team.slack.click(ADMIN, team.slack.home(ADMIN), "Resume all work")
    assert team.bot.deployment.store.pauses.current is None


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("http://bot.example.com", "not encrypted"),
        ("https://bot.example.com/?a=1", "no query"),
        ("bot", "must be a URL"),
    ],
)
async def test_an_unfit_public_address_is_refused_with_its_cause(team, address, cause):
    team.settings(http={"public_url": address})
    team.save()
    with pytest.raises(ConfigError, match=cause):
        load(team.folder, env=team.env)
