"""The outbox, read as plain text in place of Slack."""

from sqlalchemy import Connection

from runtime.desk.history import compact
from runtime.record import notices
from runtime.record.questions import Question
from runtime.record.values import Place, text_of
from runtime.store import outbox, reads
from runtime.store.store import Store


class Posts:
    def __init__(self, store: Store) -> None:
        self.texts: list[str] = []
        self._store = store
        self._shown: set[str] = set()

    async def collect(self) -> None:
        for notice, question in await self._store.write(_deliver_all):
            if question is None:
                self.texts.append(_text_of(notice))
            elif isinstance(notice, notices.Reminder):
                self.texts.append(f"Reminder: {card_text(question)}")
            elif question.id not in self._shown:
                self._shown.add(question.id)
                self.texts.append(card_text(question))


def _deliver_all(connection: Connection) -> list[tuple[notices.Notice, Question | None]]:
    found: dict[int, tuple[notices.Notice, Question | None]] = {}
    for lane in outbox.waiting_lanes(connection, None):
        while item := outbox.head(connection, lane):
            notice, home = item.notice, item.home
            asks = isinstance(notice, notices.Card | notices.Reminder)
            wait = reads.wait(connection, notice.question) if asks else None  # type: ignore[attr-defined]
            found[item.id] = notice, wait.question if wait else None
            # A run's first post opens its thread.
            opened = Place(lane, f"post{item.id}") if home and home.channel == lane and not home.thread else None
            outbox.finish(connection, outbox.Done([item.id], item.run, opened))
    return [found[id] for id in sorted(found)]


def card_text(question: Question) -> str:
    if question.stop:
        text = f"Paused, {question.stop.title}: {question.stop.figures} ({question.stop.limit}). {question.detail}"
    elif question.kind == "approval":
        text = f"Approve {question.tool} with {compact(question.arguments)}?"
    elif question.kind == "unknown_outcome":
        text = f"Did {question.tool} happen, with {compact(question.arguments)}? {question.detail}"
    else:
        text = text_of(question.text)
    return " ".join([text.strip(), *(f"[{choice.label}]" for choice in question.choices)])


def _text_of(notice: notices.Notice) -> str:
    match notice:
        case notices.Answer():
            return notice.text
        case notices.Say():
            return (f"(Only for {notice.to}) " if notice.to else "") + text_of(notice.pieces)
        case notices.Over():
            ending = "Stopped" if notice.status == "cancelled" else notice.status.capitalize()
            doubts = [f"This may have happened: {doubt}" for doubt in notice.doubts]
            return " ".join([f"{ending}.", *([notice.error.message] if notice.error else ()), *doubts])
        case notices.Alert():
            return f"(For operators) {notice.subject} {notice.kind}: {notice.detail}"
        case notices.Callback():
            return f"(Callback of {notice.trigger}) {compact(notice.body)}"
    return str(notice)
