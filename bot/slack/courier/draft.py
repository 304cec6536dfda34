"""What a run has to show before its next post: tasks, and the text of an answer so far."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bot.slack.markdown import LIMIT, Preview
from runtime.ports import Json
from runtime.record.events import Entered, Event, Finished, Replied, Returned
from runtime.record.run import Run

MOST_TASKS = 20
"""With text between each two, they still fit a message's 50 blocks."""
MOST_TEXT = LIMIT - 1_000
_LONGEST_TITLE = 200


@dataclass(slots=True)
class Task:
    """A phase, or every call of one tool."""

    id: str
    name: str
    total: int = 0
    done: int = 0
    failed: int = 0

    def chunk(self, over: bool = False) -> Json:
        busy = self.done < self.total and not over
        so_far = f"{self.done:,} of {self.total:,}" if busy else f"{self.total:,} times"
        count = f" ({so_far})" if self.total > 1 else ""
        failures = f", {self.failed:,} failed" if 0 < self.failed < self.total else ""
        status = "in_progress" if busy else "error" if self.failed == self.total > 0 else "complete"
        title = self.name[:_LONGEST_TITLE] + count + failures
        return {"type": "task_update", "id": self.id, "title": title, "status": status}

    def block(self) -> Json:
        chunk = self.chunk(over=True)
        return {"type": "task_card", "task_id": self.id, "title": chunk["title"], "status": chunk["status"]}


@dataclass(slots=True)
class Shown:
    """How much of a draft one stream holds."""

    tasks: dict[str, Json] = field(default_factory=dict)
    text: str = ""
    """Of the current request."""
    request: int = 0
    length: int = 0
    """Of all its text, that of earlier requests included."""


class Draft:
    def __init__(self) -> None:
        self.tasks: dict[str, Task] = {}
        self.restarts = 0
        """How often text was dropped because its request was made again."""
        self._calls: dict[str, Task] = {}
        self._phase: Task | None = None
        self._talk: str | None = None
        self._request, self._answered = 0, True
        self._preview, self._pieces = Preview(), list[str]()
        self._length = 0

    def ask(self, talk: str) -> None:
        self.restarts += bool(self._length and not self._answered)
        self._talk, self._request, self._answered = talk, self._request + 1, False
        self._preview, self._pieces, self._length = Preview(), [], 0

    def write(self, talk: str, piece: str) -> None:
        if talk == self._talk and self._length < MOST_TEXT:
            self._pieces.append(self._preview.feed(piece if self._length else piece.lstrip()))
            self._length += len(self._pieces[-1])

    def follow(self, run: Run, events: Sequence[Event]) -> None:
        for event in events:
            match event:
                case Replied() if event.talk == self._talk:
                    self._answered = True
                case Entered() if not event.skipped and _takes_time(run, event.phase):
                    self._phase = self._task(f"phase {event.phase}", event.phase.replace("_", " ").capitalize())
                    self._phase.total, self._phase.done, self._phase.failed = 1, 0, 0
                case Finished() if self._phase:
                    self._phase.done, self._phase = self._phase.total, None
                case Returned() if task := self._calls.pop(event.call, None):
                    task.done += 1
                    task.failed += event.outcome.error is not None
                    self._phase = None if task is self._phase and task.total == 1 else self._phase
        if self._phase and run.visit and run.visit.items:
            self._phase.total, self._phase.done = len(run.visit.items), len(run.visit.outcomes)
        for call in run.calls.values():
            if call.id in self._calls or (call.approval and not call.approval.verdict):
                continue
            if call.offer:
                self._calls[call.id] = task = self._task(call.target, call.target)
                task.total += 1
            elif call.talk is None and self._phase and run.visit and run.visit.items is None:
                self._calls[call.id] = self._phase

    def _task(self, key: str, name: str) -> Task:
        task = self.tasks.get(key) or Task(f"task{len(self.tasks)}", name)
        if len(self.tasks) < MOST_TASKS:
            self.tasks[key] = task
        return task

    def beyond(self, shown: Shown) -> tuple[list[Json], Shown]:
        """The chunks that bring a stream up to date, and what it will then hold."""
        tasks = {task.id: task.chunk() for task in self.tasks.values()}
        chunks = [chunk for id, chunk in tasks.items() if shown.tasks.get(id) != chunk]
        before = shown.text if shown.request == self._request else ""
        gap = "\n\n" if shown.length and not before else ""
        more = "".join(self._pieces)[len(before) :][: max(0, MOST_TEXT - shown.length)]
        if not more:
            return chunks, Shown(tasks, shown.text, shown.request, shown.length)
        # What a model says before its calls belongs above them.
        chunks.insert(0 if self._answered else len(chunks), {"type": "markdown_text", "text": gap + more})
        return chunks, Shown(tasks, before + more, self._request, shown.length + len(gap + more))


def _takes_time(run: Run, phase: str) -> bool:
    step = run.steps[phase]
    return bool(step.call or step.prompt or step.http)
