"""A real run, retold as a scenario that plays it again."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, get_args

from runtime.config.config import Config
from runtime.config.steps import Phase
from runtime.config.values import is_group, spell
from runtime.desk.access import ANYONE
from runtime.ports import Json
from runtime.record import events as e
from runtime.record.fold import Entry, fold, replay
from runtime.record.questions import EDIT, Question
from runtime.record.run import Run
from runtime.record.values import text_of
from runtime.scenarios.export_calls import Calls
from runtime.scenarios.format import Trouble
from runtime.scenarios.matching import ANY_TEXT
from runtime.scenarios.posts import card_text
from runtime.store.reads import RunRow
from runtime.store.records import read_records
from runtime.store.store import Store


async def exported(config: Config, store: Store, row: RunRow) -> Json:
    """`row` is a run that no other called."""
    records: dict[str, list[Entry]] = {}
    ids = [row.id]
    while ids:
        found = await store.read(read_records, ids)
        records |= {id: list(found[id]) for id in ids}
        ids = [x.event.child for id in ids for x in records[id] if isinstance(x.event, e.Spawned)]
    teller = _Teller(config, row, records)
    runs = {id: replay(id, record[:1]) for id, record in records.items()}
    # A message is in its run's record from when it was read, but is dated from when it was written.
    for _, id, entry in sorted(_dated(records), key=lambda each: each[0]):
        teller.note(runs[id], entry)
        fold(runs[id], entry)
    text = json.dumps(teller.scenario())
    for id in sorted(records, key=len, reverse=True):
        text = text.replace(id, ANY_TEXT)
    scenario: Json = config.secrets.scrub(json.loads(text))
    return {"description": f"Run {row.id} of {row.name}, as it went"} | scenario


def _dated(records: dict[str, list[Entry]]) -> Iterable[tuple[float, str, Entry]]:
    for id, record in records.items():
        latest = record[0].at
        for entry in record[1:]:
            yield (latest := max(latest, entry.at)), id, entry


def _present(**keys: Any) -> Json:
    return {key: value for key, value in keys.items() if value not in (None, "", [], {})}


class _Teller:
    def __init__(self, config: Config, row: RunRow, records: dict[str, list[Entry]]) -> None:
        self._config, self._row = config, row
        events = (entry.event for record in records.values() for entry in record)
        self._calls = Calls(config, with_tokens=any(map(_stopped_for_spend, events)))
        self._people: dict[str, Json] = defaultdict(dict)
        self._phases: list[str] = []
        self._posts: list[str] = []
        self._open: dict[str, Question] = {}
        self._waited = 0.0
        self._timers: dict[str, float] = {}
        """By question or run, the total of the scenario's waits at which it falls due."""
        self._edit: e.Edited | None = None
        started = records[row.id][0].event
        assert isinstance(started, e.Started)
        self._steps: list[Json] = [] if started.origin == "chat" else [self._start(started)]

    def scenario(self) -> Json:
        row, calls = self._row, self._calls
        error = row.summary.error.message if row.summary.error else None
        # A stand-in words a fault in its own way.
        error = None if row.summary.error and row.summary.error.code in get_args(Trouble) else error
        expected = _present(status=row.status, reason=row.reason, phases=self._phases, posts=self._posts)
        expected |= {"writes": calls.writes} | _present(output=row.summary.output, error=error)
        people = {id: member for id, member in self._people.items() if member}
        steps = [*self._steps, {"expect": expected}]
        return _present(people=people, tools=calls.tools(), model=calls.replies, steps=steps)

    def _start(self, started: e.Started) -> Json:
        if started.trigger in self._config.triggers:
            return _present(fire=started.trigger, input=started.input)
        target = f"{started.kind}.{started.name}"
        return _present(run=target, input=started.input, message=started.message, channel=started.channel)

    def note(self, run: Run, entry: Entry) -> None:
        """The run is as it was before the entry."""
        self._calls.note(run, entry)
        own = run.parent is None
        match event := entry.event:
            case e.Heard():
                self._heard(run, event)
            case e.Entered(skipped=False) if own:
                self._phases.append(event.phase)
            case e.Said() if own and (event.place or run.started.channel):
                self._posts.append(text_of(event.pieces or []).strip() or event.text.strip())
            case e.Asked(question=question):
                self._open[question.id] = question
                self._timers[question.id] = self._waited + round(question.deadline - entry.at)
                self._posts += [text_of(question.text).strip()] if own and text_of(question.text).strip() else []
            case e.Edited() if self._open[event.question].kind == "approval":
                self._click(event.question, EDIT, event.by, form=event.values)
            case e.Edited():
                self._edit = event
            case e.Voted(vote=vote):
                form, self._edit = self._edit and self._edit.values, None
                self._admit(vote.by, vote.meets, every=True)
                self._click(event.question, vote.choice, vote.by, reason=vote.reason, form=form)
            case e.Settled():
                self._settled(event)
            case e.Parked() | e.Finished() | e.Concluded():
                self._timed(run, event)
            case e.Halted() if own:
                self._admit(event.by, run.approvers)
                self._steps.append({"reply": "stop", "by": event.by} if event.by else {"api": "cancel"})
            case e.Resumed(by=None) if own and not (run.limit_card and run.limit_card.verdict):
                self._steps.append({"api": "resume"})
            case e.Spawned() if agent := self._config.agents.get(run.calls[event.call].target.removeprefix("agent.")):
                self._admit(run.requester, agent.who or [])

    def _heard(self, run: Run, heard: e.Heard) -> None:
        agent = self._config.agents.get(run.started.name)
        if heard.turn and heard.trusted and agent:
            self._admit(heard.by, agent.who or [])
        if not self._steps:
            # Without its name, another agent might be the one to answer.
            self._steps.append({"mention": f"{run.started.name}: {heard.text}".strip(), "by": heard.by})
        elif heard.by is None:
            self._steps.append({"send": heard.text})
        else:
            context = {} if heard.turn else {"addressed": False}
            self._steps.append({"reply": heard.text.strip() or "(A file.)", "by": heard.by} | context)

    def _settled(self, event: e.Settled) -> None:
        question, verdict = self._open.pop(event.question), event.verdict
        if verdict.how == "expired":
            self._wait_for(question.id)
        elif verdict.how == "message":
            self._admit(verdict.by, question.who)
            self._steps[-1].pop("addressed", None)

    def _timed(self, run: Run, event: e.Event) -> None:
        step = run.visit.step if run.visit else None
        wait = step.wait if isinstance(step, Phase) else None
        if isinstance(event, e.Parked):
            length = wait if event.reason == "timer" else self._config.settings.execution.abandon_after
            self._timers[run.id] = self._waited + (length or 0)
        elif isinstance(event, e.Concluded):
            if event.error and event.error.limit == "abandon_after":
                self._wait_for(run.id)
        elif isinstance(event, e.Finished) and wait:
            self._wait_for(run.id)

    def _wait_for(self, timer: str) -> None:
        """For as long as the timer was set, however late the real one was seen to."""
        if (seconds := self._timers.get(timer, 0) - self._waited) > 0:
            self._steps.append({"wait": spell(seconds)})
            self._waited += seconds

    def _click(self, id: str, label: str, by: str, **more: Any) -> None:
        question = self._open[id]
        self._admit(by, [*question.always, *question.who])
        card = card_text(question).partition(" [")[0] if len(self._open) > 1 else None
        self._steps.append({"click": label, "by": by} | _present(card=card, **more))

    def _admit(self, person: str | None, entries: Iterable[str], *, every: bool = False) -> None:
        """The record says that they were among these, but not as which. Any one serves."""
        entries = list(entries)
        if person is None or "@" in person or (not every and {person, ANYONE} & {*entries}):
            return
        member = self._people[person]
        if not every and {member.get("email"), *member.get("groups", ())} & {*entries}:
            return
        taken = {other.get("email") for other in self._people.values()}
        for entry in sorted(entries, key=is_group, reverse=True):
            if is_group(entry):
                member["groups"] = list(dict.fromkeys([*member.get("groups", ()), entry]))
            elif "@" in entry and entry not in taken:
                member.setdefault("email", entry)
            else:
                continue
            if not every:
                return


def _stopped_for_spend(event: e.Event) -> bool:
    if isinstance(event, e.Stopped):
        return event.stop.reason in ("out_of_tokens", "out_of_budget")
    return isinstance(event, e.Ended) and bool(event.error and "tokens" in (event.error.limit or ""))
