"""Drives the playground's page in Chromium, as a person would."""

import re
import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright, expect

from tests.support.needs import missing

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE_MS = 20_000


@asynccontextmanager
async def launch():
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if chromium is None:
        missing("Chromium is not on PATH.")
    expect.set_options(timeout=PATIENCE_MS)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        try:
            yield browser
        finally:
            await browser.close()


@asynccontextmanager
async def browse(url, *, color_scheme="light", width=1360, height=860):
    """Gives a `Tab` on the page. A script error, or a request to any other address, fails the test."""
    async with launch() as browser:
        page = await browser.new_page(viewport={"width": width, "height": height}, color_scheme=color_scheme)
        page.set_default_timeout(PATIENCE_MS)
        problems = []
        page.on("pageerror", lambda error: problems.append(error.stack or error.message))
        page.on("request", lambda request: request.url.startswith(url) or problems.append(request.url))
        try:
            await page.goto(url)
            tab = Tab(page)
            await tab.settle()
            yield tab
        finally:
            assert not problems


class Tab:
    """Each verb waits for its target, and returns once the bot has acked and the page has caught up.

    `page` is the Playwright page. `main`, `thread` and `dialog` locate its parts.
    """

    def __init__(self, page):
        self.page = page
        self.main = page.get_by_role("main")
        self.thread = page.get_by_role("complementary", name="Thread")
        self.dialog = page.get_by_role("dialog").last

    async def settle(self):
        await self.page.locator("body[aria-busy=false]").wait_for(state="attached")

    async def _press(self, target):
        await target.click()
        await self.settle()

    async def be(self, person):
        """By id or name."""
        option = self.page.locator(f'#person option[value="{person}"], #person option[data-name="{person}"]')
        await self.page.get_by_label("You are").select_option(await option.get_attribute("value"))
        await self.settle()

    async def open(self, channel):
        """By `#name` or id."""
        items = self.page.get_by_role("navigation")
        named = items.get_by_role("button", name=channel.removeprefix("#"), exact=True)
        await self._press(named.or_(items.locator(f'[data-place="{channel}"]')))

    async def dm(self):
        await self._press(self.page.locator('[data-place^="D"]'))

    async def home(self):
        await self.open("home")

    async def open_thread(self, text):
        """Of the channel's last message that shows this text."""
        await self._press(self.message(text, self.main).locator(".replies"))

    async def send(self, text, files=()):
        """To the channel. Each of `files` is a name, a MIME type and the content."""
        await self._write(self.main, text, files)

    async def reply(self, text, files=()):
        """To the open thread."""
        await self._write(self.thread, text, files)

    async def _write(self, pane, text, files):
        composer = pane.locator(".composer")
        if files:
            uploads = [{"name": name, "mimeType": kind, "buffer": content} for name, kind, content in files]
            await composer.get_by_label("Attach").set_input_files(uploads)
        await composer.get_by_role("textbox").fill(text)
        await self._press(composer.get_by_role("button", name="Send", exact=True))

    async def click(self, label, on=None):
        """The last button or suggestion with this label that no dialog covers, or the one on the message `on`."""
        scope = self.message(on) if on else self.page
        buttons = scope.get_by_role("button", name=label, exact=True)
        await self._press(buttons.and_(self.page.locator("button:not([inert] *)")).last)

    async def fill(self, label, value):
        """Text, an option's label, or for checkboxes a list of the labels to tick."""
        field = self.dialog.locator(".field > :not(label)").and_(self.dialog.get_by_label(label, exact=True))
        match await field.evaluate("field => field.localName"):
            case "select":
                await field.select_option(label=value)
            case "div":
                for ticked in await field.get_by_role("checkbox").all():
                    await ticked.uncheck()
                for option in [value] if isinstance(value, str) else value:
                    await field.locator("label", has=self.page.get_by_text(option, exact=True)).click()
            case _:
                await field.fill(str(value))

    async def submit(self):
        """Press the dialog's main button, whatever its label."""
        await self._press(self.dialog.locator("footer button:not([type=button])"))

    async def skip(self, amount=None, *, to=""):
        """By "5 minutes", "1 hour" or "1 day", or else to the next timer, once its label holds `to`."""
        name = amount or re.compile(f"^Next timer: .*{re.escape(to)}")
        await self._press(
            self.page.get_by_role("group", name="Skip ahead").get_by_role("button", name=name, exact=bool(amount))
        )

    def message(self, text, within=None):
        return (within or self.page).get_by_role("article").filter(has_text=text).last

    async def see(self, text, within=None):
        await expect(within or self.page.locator("body")).to_contain_text(text)

    async def see_no(self, text, within=None):
        await expect(within or self.page.locator("body")).not_to_contain_text(text)

    async def screenshot(self, path):
        await self.page.mouse.move(0, 0)
        await self.page.screenshot(path=path, animations="disabled")
