"""`handrail demo`, as a newcomer meets it."""

import asyncio
import os
import re
import sys
from contextlib import asynccontextmanager

from aiohttp import ClientSession

from tests.support.browser import browse


@asynccontextmanager
async def demo(folder):
    command = [sys.executable, "-c", "from bot.cli.main import app; app()", "demo"]
    pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.PIPE}
    process = await asyncio.create_subprocess_exec(*command, cwd=folder, env={"PATH": os.environ["PATH"]}, **pipes)
    try:
        yield re.search(r"http://127\.0\.0\.1:\d+", (await process.stdout.readline()).decode())[0]
    finally:
        process.terminate()
        _, logged = await process.communicate()
    assert (process.returncode, logged.decode()) == (0, "")


async def test_an_invoice_is_asked_about_approved_and_paid(tmp_path):
    async with demo(tmp_path) as url, browse(url) as tab:
        await tab.see("scripted model")
        await tab.open("#finance")
        await tab.send("@handrail why is INV-1002 on hold?")
        await tab.open_thread("why is INV-1002")
        await tab.see("PO-")
        await tab.send("@handrail invoice: settle INV-1002")
        await tab.open_thread("settle INV-1002")
        await tab.click("Approve")
        await tab.see("someone else has to answer")
        await tab.be("U0MANAGER")
        await tab.open("#finance")
        await tab.open_thread("settle INV-1002")
        await tab.screenshot(tmp_path / "asked.png")
        await tab.click("Approve")
        await tab.see("Paid INV-1002. Receipt")
        await tab.screenshot(tmp_path / "paid.png")
    assert {file.suffix for file in tmp_path.iterdir()} == {".png"}


async def test_skipping_ahead_shows_a_timeout_and_the_monday_digest(tmp_path):
    async with demo(tmp_path) as url, browse(url) as tab:
        await tab.open("#finance")
        # The digest comes first, so that whatever today is, no later skip lands in the middle of it.
        await tab.skip(to="schedule")
        await tab.see("INV-1003")
        await tab.send("@handrail invoice: settle INV-1002")
        await tab.open_thread("settle INV-1002")
        await tab.see("Approve")
        for _ in range(5):
            await tab.skip("1 hour")
        await tab.see("@controllers")
        await tab.skip("1 day")
        await tab.see("was not paid")


async def test_a_config_of_ones_own_starts_without_its_variables_and_has_its_channels(tmp_path):
    files = {
        "settings.yaml": "{database: $DATABASE_URL, slack: {bot_token: $BOT, signing_secret: $SIGNING}}",
        "agents/page.yaml": "{channels: '#incidents', script: {tell: {say: Paged.}}}",
        "triggers/alert.yaml": "{agent: page, webhook: {secret: $ALERT_SECRET}}",
    }
    for name, text in files.items():
        (tmp_path / "config" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "config" / name).write_text(text)
    async with demo(tmp_path) as url, ClientSession() as session, session.ws_connect(f"{url}/page/live") as page:
        channels = {channel["name"]: id for id, channel in (await page.receive_json())["channels"].items()}
        place = {"user": "U0ONCALL", "channel": channels["incidents"]}
        sent = await (await session.post(f"{url}/page/say", json=place | {"text": "@handrail help me"})).json()
        await page.send_json(place | {"thread": sent["result"]})
        while "Paged." not in await page.receive_str(timeout=20):
            pass
