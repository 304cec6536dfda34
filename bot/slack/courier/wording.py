"""How notices look in Slack. Whatever came from outside goes into `rich_text`, where it stays text."""

import re
from collections import Counter
from collections.abc import Sequence

from bot.slack import markdown, richtext
from bot.slack.courier.api import Refused, Unresolved
from bot.slack.courier.posting import Content
from bot.slack.words import escaped, short, what_happened
from runtime.ports import Json
from runtime.record.notices import Alert, Over
from runtime.record.questions import Question
from runtime.record.values import Pieces
from runtime.store.outbox import Home

LONGEST_SAY = 3_500
LONGEST_DETAIL = 1_500
MOST_LISTED = 10
MOST_MENTIONS = 20

_HOW_TO_LOOK = "To see one: handrail runs show ID"
_ENDINGS = {"failed": ":x: *Failed.*", "abandoned": ":hourglass: *Abandoned.*", "completed": "*Finished.*"}
_STARTED_BY = {"schedule": "the schedule", "webhook": "the webhook", "start": "the trigger", "dry_run": "a dry run of"}
_REMEDIES = {
    "not_in_channel": "Handrail is not in that channel. Invite it there with `/invite`.",
    "channel_not_found": "Slack knows no such channel, or it is private. Correct its name, or invite Handrail there.",
    "is_archived": "The channel is archived. Unarchive it, or name another in the config.",
    "restricted_action": "The workspace does not let Handrail post there. A Slack admin can allow it.",
    "user_disabled": "That person's account is deactivated. Name somebody else.",
    "nobody": "There is nobody to send it to. Give the run a `channel`, or set `slack.ops_channel`.",
}
_REMEDIES["is_inactive"] = _REMEDIES["is_archived"]
_HEADINGS = {
    "failed": ("{subject} failed", "{count:,} runs of {subject} failed"),
    "abandoned": ("{subject} was abandoned", "{count:,} runs of {subject} were abandoned"),
    "cleanup": ("{subject} could not clean up", "{count:,} runs of {subject} could not clean up"),
    "missed": ("{subject} missed its schedule", "{subject} missed its schedule {count:,} times"),
    "skipped": ("{subject} skipped a slot", "{subject} skipped {count:,} slots"),
    "undeliverable": ("Could not deliver to {subject}", "Could not deliver {count:,} messages to {subject}"),
    "spend": ("Spend of {subject}", "Spend of {subject}"),
}


def _small(text: str) -> Json:
    return {"type": "context", "elements": [{"type": "plain_text", "text": escaped(text), "emoji": False}]}


def _sentence(text: str) -> str:
    text = short(text.strip(), LONGEST_DETAIL)
    return text if text.endswith((".", "!", "?", "…")) else text + "."


def _with_code(text: str) -> Pieces:
    """Data, in which only a `name` in backticks is markup."""
    parts = re.split(r"`([\w./$][\w./$: -]{0,80})`", text)
    marked = ([("`", False), (part, True), ("`", False)] if n % 2 else [(part, True)] for n, part in enumerate(parts))
    return [piece for pieces in marked for piece in pieces]


def drawn(pieces: Pieces) -> Content:
    blocks = richtext.authored(pieces) or [richtext.paragraph(markdown.EMPTY)]
    return Content(markdown.fallback(richtext.plain(pieces)), blocks)


def answer(text: str) -> list[Content]:
    return [Content(markdown.fallback(part), [{"type": "markdown", "text": part}]) for part in markdown.messages(text)]


def say(pieces: Pieces) -> list[Content]:
    return [drawn([(text, data) for text, data in part]) for part in richtext.split(pieces, LONGEST_SAY)]


def offering(content: Content, run: str | None) -> Content:
    buttons = [{"type": "actions", "elements": [what_happened(run)]}] if run else []
    return Content(content.text, [*content.blocks, *buttons])


def unadorned(content: Content) -> Content:
    """For when Slack refuses the blocks: their words, with no markup."""

    def words(node: object) -> str:
        if isinstance(node, list):
            return "".join(map(words, node))
        if not isinstance(node, dict):
            return node if isinstance(node, str) else ""
        inner = words(node.get("text") or node.get("elements") or node.get("url") or node.get("user_id"))
        if node.get("type") == "markdown":
            return inner.replace("&lt;", "<")
        return inner + "\n" if str(node.get("type")).startswith("rich_text_") else inner

    return Content(escaped(words(content.blocks).strip()) or content.text, [])


def signed(content: Content, home: Home) -> Content:
    """A run's first post says whose it is, since no message of a person's stands above it."""
    source = _STARTED_BY.get(home.origin)
    started = f"started by {source} {home.trigger}" if source and home.trigger else ""
    line = f"{home.name} · {started or ('run again' if home.origin == 'rerun' else 'started through the API')}"
    return Content(content.text, [*content.blocks, _small(line)])


def over(notice: Over, run: str | None) -> Content:
    pieces: Pieces
    if notice.status == "cancelled":
        by = [(" by <@", False), (notice.by, True), (">", False)] if notice.by else []
        pieces = [(":octagonal_sign: *Stopped*", False), *by, (".", False)]
    else:
        pieces = [(_ENDINGS[notice.status], False)]
    if notice.error and notice.error.code != "cancelled":
        pieces += [(" ", False), *_with_code(_sentence(notice.error.message))]
    if doubts := Counter(notice.doubts):
        named = [f"`{name}`" + (f" ({count:,} calls)" if count > 1 else "") for name, count in doubts.items()]
        pieces += [("\n:warning: ", False), *_with_code(short(", ".join(named), LONGEST_DETAIL))]
        many = len(notice.doubts) > 1
        pieces.append(
            (f" {'were' if many else 'was'} sent and *may have happened*. Check before you repeat it.", False)
        )
    if notice.scripted:
        pieces.append((f"\nReply here to ask about it. To start it again: `handrail runs rerun {run}`", False))
    else:
        pieces.append(("\nReply here to go on.", False))
    return drawn(pieces)


def reminder(question: Question, people: Sequence[str]) -> Content:
    mentions = [part for person in people[:MOST_MENTIONS] for part in (richtext.user(person), richtext.text(" "))]
    words = "Reminder: this still needs an answer."
    return Content(words, [richtext.paragraph(*mentions, words, " It closes ", richtext.date(question.deadline), ".")])


def unshown(question: Question, code: str) -> Content:
    """In place of a card that Slack will not show. It offers no way to answer what nobody has seen."""
    what = f"{question.agent} has a question, but Slack refused its card ({code})."
    return drawn([(":warning: ", False), (what, True), (" It stays unanswered. Reply `stop` to end the run.", False)])


def remedy(refusal: Refused) -> str:
    if refusal.code == "missing_scope":
        return f"The Slack app lacks the scope `{refusal.needed}`. Add it, and install the app again."
    if refusal.malformed:
        return f"Slack refused the message's layout ({refusal.code}). Shorten it, or simplify its markup."
    if isinstance(refusal, Unresolved):
        return f"{_sentence(refusal.code[0].upper() + refusal.code[1:])} `handrail doctor` checks the setup."
    return _REMEDIES.get(refusal.code) or f"Slack refused it ({refusal.code}). `handrail doctor` checks the setup."


def unasked(where: str, remedy: str) -> Pieces:
    return [(":warning: ", False), (f"The question could not be shown in {where}. ", True), *_with_code(remedy)]


class Burst:
    """Alerts that share a message. It keeps a count and the first few of each sort."""

    def __init__(self) -> None:
        self.counts: Counter[tuple[str, str]] = Counter()
        self.examples: dict[tuple[str, str], list[Alert]] = {}

    def plus(self, alerts: Sequence[Alert]) -> "Burst":
        grown = Burst()
        grown.counts, grown.examples = self.counts.copy(), dict(self.examples)
        for alert in alerts:
            sort = alert.kind, alert.subject
            grown.counts[sort] += 1
            grown.examples[sort] = [*grown.examples.get(sort, ()), alert][:3]
        return grown

    def content(self) -> Content:
        sorts, room = list(self.counts), 6_000 // min(len(self.counts), MOST_LISTED)
        blocks: list[Json] = []
        headings = []
        for kind, subject in sorts[:MOST_LISTED]:
            count, examples = self.counts[kind, subject], self.examples[kind, subject]
            headings.append(_HEADINGS[kind][count > 1].format(subject=short(subject, 100), count=count))
            icon = ":x:" if kind == "failed" else ":warning:"
            pieces: Pieces = [(f"{icon} *", False), (headings[-1], True), ("*", False)]
            details = dict.fromkeys(alert.detail for alert in examples if alert.detail.strip())
            for detail in details:
                pieces += [("\n", False), *_with_code(short(_sentence(detail), room // len(details)))]
            blocks += richtext.authored(pieces)
            if runs := list(dict.fromkeys(alert.run for alert in examples if alert.run)):
                more = f" and {count - len(examples):,} more" if count > len(examples) else ""
                blocks.append(_small(f"{'Runs' if runs[1:] else 'Run'} {', '.join(runs)}{more}. {_HOW_TO_LOOK}"))
                labels = {run: f"What happened in …{run[-6:]}" if runs[1:] else "What happened" for run in runs}
                blocks.append({"type": "actions", "elements": [what_happened(*each) for each in labels.items()]})
        if rest := sum(self.counts[sort] for sort in sorts[MOST_LISTED:]):
            blocks.append(richtext.paragraph(f"And {rest:,} more, which are in the log."))
        return Content(markdown.fallback(". ".join(headings)), blocks)
