"""A run's record, retold for an audit: who asked, what approvers saw, who decided and what ran."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from runtime.desk.views import version_of
from runtime.ports import Json
from runtime.record import codec
from runtime.record import events as e
from runtime.record.fold import Entry, fold, replay
from runtime.record.questions import Question
from runtime.record.run import Run
from runtime.record.values import Outcome, text_of
from runtime.store.records import read_records
from runtime.store.store import Store


class Deed(NamedTuple):
    what: str
    subject: str = ""
    """A phase, a tool, a question's id or a status."""
    text: str = ""
    data: Any = None
    by: str | None = None


@dataclass(frozen=True, slots=True)
class Line:
    at: float
    run: str
    seq: int
    agent: str
    version: str
    phase: str | None
    deed: Deed


@dataclass(slots=True)
class Write:
    at: float
    run: str
    target: str
    arguments: Json
    outcome: str = "outcome unknown"


@dataclass(slots=True)
class History:
    lines: list[Line] = field(default_factory=list)
    writes: list[Write] = field(default_factory=list)
    children: list[str] = field(default_factory=list)


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def history_of(id: str, entries: Iterable[Entry]) -> History:
    if (first := next(rest := iter(entries), None)) is None:
        return History()
    run, history = replay(id, [first]), History()
    version, sent = version_of(run.started), {}

    def note(entry: Entry, deed: Deed | None) -> None:
        if deed:
            history.lines.append(Line(entry.at, id, entry.seq, run.started.name, version, run.phase, deed))

    note(first, _started(run.started))
    for entry in rest:
        # Folding an event forgets the call that it ends.
        deed = _deed(entry.event, run)
        match entry.event:
            case e.Sent(call=call):
                sent[call] = Write(entry.at, id, run.calls[call].target, run.calls[call].arguments)
                history.writes.append(sent[call])
            case e.Returned(call=call, outcome=outcome) if call in sent:
                sent.pop(call).outcome = f"failed: {outcome.error.message}" if outcome.error else "done"
            case e.Withheld(call=call):
                history.writes.append(
                    Write(entry.at, id, run.calls[call].target, run.calls[call].arguments, "not sent")
                )
            case e.Spawned(child=child):
                history.children.append(child)
        fold(run, entry)
        note(entry, deed)
    return history


async def read_histories(store: Store, ids: list[str]) -> Iterator[History]:
    records = await store.read(read_records, ids)
    return (history_of(id, records.get(id, ())) for id in ids)


async def family_history(store: Store, id: str) -> History:
    """That of a run and of every run that it called, in order of time."""
    whole, ids = History(), [id]
    while ids:
        generation = list(await read_histories(store, ids))
        whole.lines += [line for each in generation for line in each.lines]
        whole.writes += [write for each in generation for write in each.writes]
        ids = [child for each in generation for child in each.children]
        whole.children += ids
    whole.lines.sort(key=lambda line: line.at)
    whole.writes.sort(key=lambda write: write.at)
    return whole


def _started(event: e.Started) -> Deed:
    about = {"input": event.input, "trigger": event.trigger, "channel": event.channel, "rerun_of": event.rerun_of}
    about["dry_run"] = event.dry
    about["parent"] = event.lineage.ancestors[-1] if event.lineage and event.lineage.ancestors else None
    return Deed("started", event.origin, event.message, _present(about), event.requester)


def _deed(event: e.Event, run: Run) -> Deed | None:
    match event:
        case e.Heard():
            return Deed("heard", text=event.text, by=event.by)
        case e.Said():
            return Deed("said", text=event.text if event.pieces is None else text_of(event.pieces))
        case e.Entered(skipped=False):
            return Deed("entered", event.phase)
        case e.Asked():
            return _asked(event.question)
        case e.Edited():
            return Deed("edited", event.question, data=event.values, by=event.by)
        case e.Voted(vote=vote):
            return Deed("voted", event.question, vote.choice, _present({"reason": vote.reason}), vote.by)
        case e.Settled(verdict=verdict):
            about = _present({"voters": verdict.voters, "reason": verdict.reason, "values": verdict.values})
            what = "answered by message" if verdict.how == "message" else verdict.how
            return Deed(what, event.question, verdict.choice or "", about, verdict.by)
        case e.Sent():
            return Deed("sent", run.calls[event.call].target, data={"arguments": run.calls[event.call].arguments})
        case e.Withheld():
            return Deed("would send", run.calls[event.call].target, data={"arguments": run.calls[event.call].arguments})
        case e.Held():
            return Deed("held", text="All work was paused.")
        case e.Lost():
            return Deed("lost", run.calls[event.call].target, event.cause)
        case e.Returned():
            call, report = run.calls[event.call], run.children[event.collects].report if event.collects else None
            return _returned(call.target, call.arguments, report.outcome if report else event.outcome)
        case e.Spawned():
            about = _present({"run": event.child, "input": event.input})
            return Deed("delegated", run.calls[event.call].target, event.message, about)
        case e.Stopped(stop=stop):
            return Deed("stopped", stop.limit, f"{stop.title}: {stop.figures}")
        case e.Parked():
            return Deed("parked", event.reason)
        case e.Faulted():
            return Deed("backed off", text=event.cause)
        case e.Undelivered():
            return Deed("undelivered", event.channel, event.cause)
        case e.Resumed() | e.Halted():
            return Deed("resumed" if isinstance(event, e.Resumed) else "told to stop", by=event.by)
        case e.Ended(error=error):
            about = _present({"output": run.output, "error": error and codec.as_json(error), "doubts": run.doubts})
            return Deed("ended", event.status, error.message if error else "", about)
    return None


def _asked(question: Question) -> Deed:
    about = {"kind": question.kind, "who": question.who, "tool": question.tool, "arguments": question.arguments}
    about["options"] = [choice.label for choice in question.choices]
    about["forms"] = {choice.label: choice.values for choice in question.choices if choice.values}
    return Deed("asked", question.id, text_of(question.text) or question.detail, _present(about))


def _returned(target: str, arguments: Json, outcome: Outcome) -> Deed:
    if outcome.error:
        return Deed("call failed", target, outcome.error.message, {"arguments": arguments})
    if outcome.unknown:
        return Deed("called", target, "A person said that it happened; its result is lost.", {"arguments": arguments})
    return Deed("called", target, data={"arguments": arguments, "result": outcome.value or outcome.text})


def _present(fields: Json) -> Json | None:
    return {name: value for name, value in fields.items() if value not in (None, "", [], {})} or None
