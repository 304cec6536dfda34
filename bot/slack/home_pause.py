"""The top of App Home: that work is paused, and for an admin the switch."""

from bot.slack import cards_text as words
from bot.slack import richtext
from runtime.desk.access import Standing
from runtime.engine.deployment import Deployment
from runtime.ports import Json

PAUSE, RESUME = "pause", "resume"

_SURE = {
    "title": words.plain("Pause all work?", 100),
    "text": words.plain("No run does anything more until an admin resumes. Input is kept.", 300),
    "confirm": words.plain("Pause", 30),
    "deny": words.plain("Cancel", 30),
}


async def blocks(deployment: Deployment, person: Standing) -> list[Json]:
    shown: list[Json] = []
    button = {"type": "button", "text": words.plain("Pause all work", 75), "action_id": PAUSE, "confirm": _SURE}
    if pause := deployment.store.pauses.current:
        by: list[Json | str] = [" by ", richtext.user(pause.by)] if pause.by else []
        heading, kept = richtext.text("All work was paused", bold=True), ". Your messages and answers are kept."
        shown.append(richtext.paragraph(heading, *by, " on ", richtext.date(pause.began), pause.because, kept))
        button = {"type": "button", "text": words.plain("Resume all work", 75), "action_id": RESUME, "style": "primary"}
    if await person.among(deployment.config.settings.slack.admins):
        shown.append({"type": "actions", "elements": [button]})
    return shown
