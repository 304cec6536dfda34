"""App Home: the pause, the questions that wait on a person, and their runs."""

import asyncio
from contextlib import suppress

from bot.slack import cards, richtext, words
from bot.slack.directory import is_dm
from bot.slack.faults import FAULTS
from bot.slack.workspace import Workspace
from runtime.desk import answers
from runtime.desk.access import Standing, standing
from runtime.desk.commands import state_of
from runtime.engine.deployment import Deployment
from runtime.ports import Json, Unconfirmed
from runtime.record.questions import Question
from runtime.record.values import Pieces
from runtime.store import outbox, people
from runtime.store.reads import RunRow

MOST_QUESTIONS = 10
MOST_RUNS = 10
PAUSE, RESUME = "pause", "resume"

_BLOCKS_FOR_QUESTIONS = 80
_DIVIDER: Json = {"type": "divider"}
_ICONS = {
    "queued": "white_circle",
    "running": "arrows_counterclockwise",
    "parked": "hourglass",
    "completed": "white_check_mark",
    "failed": "x",
}
_SURE = {
    "title": words.plain("Pause all work?", 100),
    "text": words.plain("No run does anything more until an admin resumes. Input is kept.", 300),
    "confirm": words.plain("Pause", 30),
    "deny": words.plain("Cancel", 30),
}


async def view(deployment: Deployment, workspace: Workspace, user: str, news: Pieces | None = None) -> Json:
    """`news` says what came of the person's last click here."""
    try:
        blocks = await _blocks(deployment, workspace, user)
    except Unconfirmed as cause:
        blocks = [richtext.paragraph(f"I couldn't confirm who you are: {cause}. Open this tab again shortly.")]
    banner = [*richtext.authored([(":information_source: ", False), *news]), _DIVIDER] if news else []
    return {"type": "home", "blocks": [*banner, *blocks]}


async def _blocks(deployment: Deployment, workspace: Workspace, user: str) -> list[Json]:
    person = await standing(deployment, user, fresh=False)
    if person.shut_out:
        return [richtext.paragraph(person.shut_out)]
    questions = await answers.waiting_on(deployment, person)
    email = person.person.email if not person.person.external else None
    runs = await deployment.store.read(people.runs_for, [user, *([email, email.lower()] if email else [])], MOST_RUNS)
    lines = await asyncio.gather(*(_run(workspace, run) for run in runs))
    return [
        *await _pause(deployment, person),
        _header("Waiting on you"),
        *(await _questions(deployment, workspace, questions) or [words.small("Nothing is waiting on you."), _DIVIDER]),
        _header("Your runs"),
        *(lines or [words.small("You have no runs yet. Send me `help` to see what I can do.")]),
    ]


async def _pause(deployment: Deployment, person: Standing) -> list[Json]:
    """That work is paused, and for an admin the switch."""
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


def _header(text: str) -> Json:
    return {"type": "header", "text": words.plain(text, 150)}


async def _questions(deployment: Deployment, workspace: Workspace, questions: list[Question]) -> list[Json]:
    blocks: list[Json] = []
    # An admin may continue every paused run, and those must not crowd out decisions.
    for shown, question in enumerate(sorted(questions, key=lambda question: question.kind == "limit")):
        _, card = cards.draw(await cards.with_ids(question, workspace.directory), in_thread=False)
        if shown == MOST_QUESTIONS or len(blocks) + len(card) > _BLOCKS_FOR_QUESTIONS:
            return [*blocks, words.small("More are waiting. They appear here as you answer these."), _DIVIDER]
        _, posted = await deployment.store.glance(outbox.question_and_cards, question.id)
        # Another person's direct message is no use to them.
        row = next((row for row in posted if not row.pointer and not is_dm(row.channel)), None)
        link = await _link(workspace, row.channel, row.ts) if row else ""
        blocks += [*card, *([words.small(link)] if link else []), _DIVIDER]
    return blocks


async def _run(workspace: Workspace, run: RunRow) -> Json:
    link = await _link(workspace, run.channel, run.thread) if run.channel and run.thread else ""
    state = (
        f":{_ICONS.get(run.status, 'no_entry_sign')}: *{run.name}*, {state_of(run)}{' (dry run)' if run.dry else ''}"
    )
    return words.section(" · ".join(filter(None, [state, words.date(run.created), link]))) | {
        "accessory": words.what_happened(run.id)
    }


async def _link(workspace: Workspace, channel: str, ts: str) -> str:
    with suppress(*FAULTS):
        found = await workspace.client.chat_getPermalink(channel=channel, message_ts=ts)
        return f"<{words.escaped(found['permalink'])}|Open the thread>"
    return ""
