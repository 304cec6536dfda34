"""A question as Slack blocks, open or closed."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from bot.slack import markdown, richtext, words
from bot.slack.directory import SlackDirectory
from runtime.config.values import is_group
from runtime.desk.access import ANYONE
from runtime.ports import Json, Unconfirmed
from runtime.record.questions import AGAIN, APPROVE, CONTINUE, DENY, DM, HAPPENED, STOP, Choice, Question, Verdict

ANSWER, SHOW = "answer", "show"
"""What a button's `action_id` starts with."""

_TEXT = 3000
_ARGUMENTS = 2000
_DETAIL = 1000
_REASON = 500
_MOST_REASONS = 3
_LONGEST_LABEL = 75

_DECIDED = {
    ("approval", APPROVE): ":white_check_mark: *Approved* by {}",
    ("approval", DENY): ":no_entry_sign: *Denied* by {}. It was not run.",
    ("unknown_outcome", HAPPENED): ":white_check_mark: *It happened*, says {}. It was not sent again.",
    ("unknown_outcome", AGAIN): ":repeat: *Run it again*, says {}.",
    ("unknown_outcome", STOP): ":no_entry_sign: *Stopped* by {}. It may or may not have happened.",
    ("limit", CONTINUE): ":white_check_mark: *Continued* by {}",
    ("limit", STOP): ":no_entry_sign: *Stopped* by {}",
}


class Button(NamedTuple):
    """What a button or a modal carries: the question as it was shown, and the option."""

    question: str
    revision: int
    label: str = ""
    page: int = 0

    def __str__(self) -> str:
        return json.dumps(self, ensure_ascii=False)

    @classmethod
    def read(cls, value: str) -> "Button":
        return cls(*json.loads(value))


def draw(
    question: Question, *, pointer: bool = False, nobody: bool = False, in_thread: bool = True
) -> tuple[str, list[Json]]:
    """The text for notifications, and the blocks. `nobody` is for a question that no one could answer."""
    if pointer:
        return words.rehearsed(*_pointer(question)) if question.dry else _pointer(question)
    blocks, whole = subject(question)
    if question.edited_by:
        blocks.append(words.small(f":pencil2: Edited by {words.name(question.edited_by)}"))
    if question.verdict:
        blocks += [*_outcome(question, question.verdict), words.small(_origin(question))]
    else:
        blocks += _tally(question)
        if question.kind == "limit":
            how = f"Press Continue{', or reply,' if in_thread else ''} to go on from here."
            if question.stop and question.stop.reason == "out_of_budget":
                how = "It goes on by itself when the cap's period is over, or the cap is raised."
            blocks.append(words.section(how))
        if nobody:
            blocks.append(_unanswerable(question))
        buttons = [_button(question, choice, position) for position, choice in enumerate(question.choices)]
        buttons += [] if whole else [button("Show all", SHOW, Button(question.id, question.revision))]
        blocks.append({"type": "actions", "elements": buttons})
        blocks.append(words.small(_origin(question), _who(question), _silence(question, in_thread)))
    return markdown.fallback(f"[Dry run] {_headline(question)}" if question.dry else _headline(question)), blocks


async def with_ids(question: Question, directory: SlackDirectory) -> Question:
    """For drawing. Slack notifies a person or a group only when it is named by id."""

    async def id_of(entry: str) -> str:
        with suppress(Unconfirmed):
            if is_group(entry):
                return await directory.group_id(entry) or entry
            if "@" in entry and (person := await directory.person(entry)):
                return person.id
        return entry

    requester = question.requester and await id_of(question.requester)
    if question.verdict:
        return replace(question, requester=requester)
    who = [await id_of(entry) for entry in question.who]
    return replace(question, requester=requester, who=who, always=[await id_of(entry) for entry in question.always])


def button(label: str, action: str, value: Button, style: str | None = None) -> Json:
    shown = {"type": "button", "text": words.plain(label, _LONGEST_LABEL), "action_id": action, "value": str(value)}
    return shown | ({"style": style} if style else {})


def revision_of(blocks: list[Json]) -> int | None:
    """None for a card without buttons."""
    rows = (block["elements"] for block in blocks if block["type"] == "actions")
    return next((Button.read(row[0]["value"]).revision for row in rows), None)


def _button(question: Question, choice: Choice, position: int) -> Json:
    value = Button(question.id, question.revision, choice.label)
    return button(choice.label, f"{ANSWER}:{position}", value, choice.style)


# What is asked


def subject(question: Question, *, values: bool = True) -> tuple[list[Json], bool]:
    """What there is to decide on, and whether that is all of it. A form shows the `values` itself."""
    first, *rest = richtext.split(question.text, _TEXT)
    blocks, whole = [*title(question), *richtext.authored([*first, ("…", True)] if rest else first)], not rest
    blocks = [words.DRY_RUN, *blocks] if question.dry else blocks
    if values and (shown := shown_values(question)) is not None:
        listed, fitted = richtext.arguments(shown, _ARGUMENTS)
        blocks += [quoted(block["elements"][0]["elements"]) for block in listed]
        whole &= fitted
    if question.detail:
        lead = "Done so far: " if question.kind == "limit" else ""
        blocks.append(richtext.paragraph(lead, words.short(question.detail, _DETAIL)))
    if question.kind == "unknown_outcome" and not question.verdict:
        blocks.append(
            richtext.paragraph("Check in the other system before you answer. Running it again may do it twice.")
        )
    return blocks, whole


def shown_values(question: Question) -> Json | None:
    """A call's arguments, or what the forms hold."""
    if question.kind in ("approval", "unknown_outcome"):
        return question.arguments
    if question.verdict:
        return question.verdict.values or None
    forms = {choice.label: choice.values for choice in question.choices if choice.form and choice.values}
    return next(iter(forms.values()), None) if len(forms) < 2 else forms


def quoted(elements: list[Json]) -> Json:
    return {"type": "rich_text", "elements": [{"type": "rich_text_quote", "elements": elements}]}


def title(question: Question) -> list[Json]:
    tool = richtext.text(words.short(question.tool or "", 300), code=True)
    if question.kind == "approval":
        return [richtext.paragraph(richtext.text("Run ", bold=True), tool, richtext.text("?", bold=True))]
    if question.kind == "unknown_outcome":
        sent: list[Json | str] = [" on ", richtext.date(question.sent_at)] if question.sent_at else []
        heading = richtext.text("Did this happen?\n", bold=True)
        return [richtext.paragraph(heading, tool, " was sent", *sent, ", and its outcome is unknown.")]
    if stop := question.stop:
        heading = richtext.text(f"Paused: {stop.title}\n", bold=True)
        figures = stop.figures[0].upper() + stop.figures[1:]
        return [richtext.paragraph(heading, f"{figures} (limit ", richtext.text(stop.limit, code=True), ").")]
    return []


def _headline(question: Question) -> str:
    if question.stop:
        return f"Paused: {question.stop.title}. {question.stop.figures}."
    if question.kind == "approval":
        return f"Run {question.tool}?"
    if question.kind == "unknown_outcome":
        return f"Did {question.tool} happen? Its outcome is unknown."
    return richtext.plain(richtext.split(question.text, _TEXT)[0])


# While it is open


def _unanswerable(question: Question) -> Json:
    needs_several = any(choice.quorum > 1 for choice in question.choices)
    problem = "Too few people can answer this" if needs_several else "Nobody can answer this"
    return words.section(f":warning: *{problem}.* Ask an admin to check who is named below, or stop the run.")


def _origin(question: Question) -> str:
    parts = [f"{'Run of' if question.kind == 'limit' else 'Asked by'} *{words.name(question.agent)}*"]
    if question.requester:
        parts.append(f"for {words.name(question.requester)}")
    if question.trigger:
        parts.append(f"(trigger {words.name(question.trigger)})")
    return " ".join(parts)


def _who(question: Question) -> str:
    if question.kind == "limit" and question.requester:
        # Naming them all would call every approver and admin to a pause that the requester can end.
        return "Who may answer: the starter, the run's approvers or an admin"
    named = [ANYONE] if ANYONE in question.who else [*question.who, *question.always]
    barred = [entry for entry in (*question.barred, *question.exclude) if entry not in question.always]
    # Written so, a group that may not answer is not notified.
    barred = [f"the group {entry}" if is_group(entry) else entry for entry in barred]
    but = f", but not {words.names(barred, 'or')}" if barred else ""
    return f"Who may answer: {words.names(named, 'or') or 'nobody'}{but}"


def _silence(question: Question, in_thread: bool) -> str:
    by = f"With no answer by {words.date(question.deadline)}"
    match question.kind:
        case "approval":
            return f"{by}, it expires and is not run."
        case "unknown_outcome":
            return f"{by}, the run is abandoned and nothing is sent again."
        case "limit":
            return f"{by}, the run is abandoned."
    reply = " To ask for changes, reply in this thread." if question.on_message and in_thread else ""
    return f"{by}, it {_fallback(question, 'goes')}.{reply}"


def _fallback(question: Question, verb: str) -> str:
    return f"{verb} on to `{words.escaped(question.on_timeout)}`" if question.on_timeout else f"{verb} no further"


def _tally(question: Question) -> Iterator[Json]:
    lines = []
    for choice in question.choices:
        votes = [vote for vote in question.votes if vote.choice == choice.label]
        if choice.quorum > 1 or choice.require:
            count = f"{len(votes)} of {choice.quorum}" if len(votes) < choice.quorum else f"{len(votes)} so far"
            voters = f" ({words.names(vote.by for vote in votes)})" if votes else ""
            missing = [entry for entry in choice.require if not any(entry in vote.meets for vote in votes)]
            needs = f". Still needs {words.names(missing)}" if missing else ""
            lines.append(f"*{words.escaped(choice.label)}*: {count}{voters}{needs}")
    if lines:
        yield words.section("\n".join(lines))
    for vote in [vote for vote in question.votes if vote.reason][-_MOST_REASONS:]:
        yield quoted([richtext.user(vote.by), richtext.text(f": {words.short(vote.reason, _REASON)}")])


# Once it is closed


def _outcome(question: Question, verdict: Verdict) -> list[Json]:
    line = _ending(question, verdict)
    if question.waits_for_starter and verdict.how == "answered":
        line += f"\nIt goes on when {words.name(question.requester or 'the starter')} next writes in the run's thread."
    reason = [quoted([richtext.text(words.short(verdict.reason, _REASON))])] if verdict.reason.strip() else []
    return [words.section(line), *reason]


def _ending(question: Question, verdict: Verdict) -> str:
    people = words.names(verdict.voters or filter(None, [verdict.by]))
    by = f" by {people}" if people else ""
    not_run = " It was not run." if question.kind == "approval" else ""
    match verdict.how:
        case "answered":
            if decided := _DECIDED.get((question.kind, verdict.choice or "")):
                return decided.format(people)
            choice = question.choice(verdict.choice or "")
            icon = ":no_entry_sign:" if choice and choice.style == "danger" else ":white_check_mark:"
            return f"{icon} *{words.escaped(verdict.choice or '')}*, chosen{by}"
        case "expired":
            then = f" It {_fallback(question, 'went')}." if question.kind == "question" else not_run
            return f":hourglass: *Expired*: nobody answered by {words.date(question.deadline)}.{then}"
        case "withdrawn":
            return f":no_entry_sign: *Withdrawn*{by}, who sent a new message.{not_run}" if by else "*Withdrawn*"
        case "message":
            return f":speech_balloon: *Answered with a message*{by}"
        case "continued":
            return f":white_check_mark: *Continued*{by}"
    return f":no_entry_sign: *Closed*{by}: the run no longer waits for an answer.{not_run}"


def _pointer(question: Question) -> tuple[str, list[Json]]:
    where = "by direct message" if question.channel == DM else f"in {words.channel(question.channel or '')}"
    what = f"Approval to run `{words.name(question.tool)}`" if question.kind == "approval" and question.tool else None
    asked = f"{what or 'A question'} was asked {where}"
    if question.verdict:
        return "The question is closed.", [words.small(f"{asked}."), *_outcome(question, question.verdict)]
    waiting = words.section(f":hourglass: {asked}. The outcome will appear here.")
    return "Waiting for an answer elsewhere.", [waiting, words.small(_silence(question, in_thread=False))]
