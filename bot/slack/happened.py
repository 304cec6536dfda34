"""The "What happened" window."""

from collections.abc import Iterator

from bot import links
from bot.slack import modals, richtext, words
from runtime.desk import phrases
from runtime.desk.access import standing
from runtime.desk.account import Account, account_for
from runtime.desk.answers import confirming
from runtime.desk.commands import state_of
from runtime.desk.history import Line, compact
from runtime.engine.deployment import Deployment
from runtime.ports import Json
from runtime.record.values import ENDINGS

TITLE = "What happened"

_MOST_WRITES = 10
_FIRST_LINES, _LAST_LINES = 5, 35
_LINES_IN_A_BLOCK = 10
_LONGEST = 160
_ERROR = 1000


def waiting() -> Json:
    """Slack allows three seconds to open a window, and a long record may take more."""
    return modals.modal(TITLE, [words.small("Reading the record…")])


async def view(deployment: Deployment, user: str, run: str) -> Json:
    """Raises Refused or StoreError."""
    with confirming():
        person = await standing(deployment, user)
    account = await account_for(deployment, person, run)
    blocks = [*_summary(account), *_page(deployment, user, run), *_writes(account), *_timeline(account)]
    limits = (f"`{meter.limit}` {meter.figures}" for meter in account.meters)
    return modals.modal(TITLE, [*blocks, _heading("The most used of each limit"), words.small(*limits)])


def _heading(text: str) -> Json:
    return {"type": "header", "text": words.plain(text, 150)}


def _summary(account: Account) -> Iterator[Json]:
    row = account.row
    if row.dry:
        yield words.DRY_RUN
    phase = [", at ", richtext.text(row.phase, code=True)] if row.phase else []
    yield richtext.paragraph(richtext.text(row.name, bold=True), f": {state_of(row)}", *phase)  # type: ignore[arg-type]
    if row.status in ENDINGS and row.summary.error:
        yield richtext.paragraph(words.short(row.summary.error.message, _ERROR))
    asker = f" for {words.name(row.requester)}" if row.requester else ""
    began = f"Started {words.date(row.created)}{asker} ({words.escaped(phrases.origin_of(row))})"
    yield words.small(began, f"{phrases.used(account.run.usage)} · run `{row.id}`")


def _page(deployment: Deployment, user: str, run: str) -> Iterator[Json]:
    if url := links.link(deployment.config, run, user, deployment.clock.now()):
        button = {"type": "button", "text": words.plain("Open the run's page", 75), "action_id": "link", "url": url}
        yield {"type": "actions", "elements": [button]}
        yield words.small(f"The link lasts {links.LIFE // 60} minutes, and works for whoever has it.")


def _writes(account: Account) -> Iterator[Json]:
    writes = account.history.writes
    if writes:
        yield _heading("Writes")
    for write in writes[:_MOST_WRITES]:
        said = f": {_short(write.outcome)}\n{_short(compact(write.arguments))}"
        yield richtext.paragraph(richtext.text(_short(write.target), code=True), said)
    if writes[_MOST_WRITES:]:
        yield words.small(f"And {len(writes) - _MOST_WRITES:,} more.")


def _timeline(account: Account) -> Iterator[Json]:
    lines = account.history.lines
    yield _heading("Timeline")
    if (left_out := len(lines) - _FIRST_LINES - _LAST_LINES) > 0:
        yield from _lines(account, lines[:_FIRST_LINES])
        yield words.small(f"{left_out:,} more are left out here. `handrail runs show {account.row.id}` has them all.")
        lines = lines[-_LAST_LINES:]
    yield from _lines(account, lines)


def _lines(account: Account, lines: list[Line]) -> Iterator[Json]:
    for first in range(0, len(lines), _LINES_IN_A_BLOCK):
        told = [part for line in lines[first : first + _LINES_IN_A_BLOCK] for part in ("\n", *_line(account, line))]
        yield richtext.paragraph(*told[1:])


def _line(account: Account, line: Line) -> Iterator[Json | str]:
    deed, same_day = line.deed, abs(line.at - account.row.created) < 12 * 3600
    yield richtext.date(line.at) | ({"format": "{time}"} if same_day else {})
    yield richtext.text(f"  {phrases.deed_of(line, account.row)}", bold=True)
    if subject := phrases.subject_of(line):
        yield from (" ", richtext.text(_short(subject), code=True))
    if deed.by:
        yield from (f" {phrases.by_or_from(line)} ", deed.by if "@" in deed.by else richtext.user(deed.by))
    if deed.text:
        yield f": {_short(deed.text)}"


def _short(text: str) -> str:
    return words.short(phrases.visible(" ".join(text[: 2 * _LONGEST].split())), _LONGEST)
