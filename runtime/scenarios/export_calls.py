"""What the model and the tools answered in a real run, as a scenario's `model` and `tools`."""

import json
from collections import defaultdict
from typing import Any, get_args

from runtime.config.config import Config
from runtime.engine.calls import shown
from runtime.ports import Json
from runtime.record import events as e
from runtime.record.fold import Entry
from runtime.record.run import BUILT_IN, CHECK_TASK, FINISH, HTTP, Call, Run, Talk
from runtime.record.transcript import answer_in
from runtime.record.values import Failure, Outcome
from runtime.scenarios.format import Trouble

_HANGS = {"fault": "timeout"}
_SHORTEST_TAKES = 1.0


class Calls:
    def __init__(self, config: Config, *, with_tokens: bool) -> None:
        self.replies: list[Json | str] = []
        self.writes: list[Json] = []
        self._servers, self._with_tokens = config.settings.mcp, with_tokens
        self._results: dict[str, list[Json]] = defaultdict(list)
        self._effects: dict[str, str] = {}
        self._since: dict[tuple[str, str], float] = {}
        """By run and conversation, the run's clock when it last moved."""

    def tools(self) -> Json:
        scripts: Json = {}
        for target in dict.fromkeys([*self._results, *self._effects]):
            results = self._results[target]
            effect = {} if target == HTTP else {"effect": self._effects.get(target, "read")}
            scripts[target] = effect | ({"calls": results} if len(results) > 1 else results[0] if results else {})
        return scripts

    def note(self, run: Run, entry: Entry) -> None:
        match event := entry.event:
            case e.Replied() | e.Summarised() | e.Balked() | e.Closed():
                self._answered(run, run.talks[event.talk], entry)
            case e.Sent():
                self._effects[run.calls[event.call].target] = "write"
                self._wrote(run.calls[event.call])
            case e.Lost():
                self._gave(run.calls[event.call], {"fault": "network"})
            case e.CutOff():
                for id in event.acts:
                    if id in run.calls:
                        self._gave(run.calls[id], _HANGS)
                    elif id in run.talks:
                        self._said(run, run.talks[id], _HANGS)
            case e.Returned():
                self._returned(run, run.calls[event.call], event, entry.clock)
            case e.Asked(question=question) if question.kind == "approval" and event.call:
                self._offered(run.calls[event.call])
        if talk := getattr(event, "talk", None):
            self._since[run.id, talk] = entry.clock

    # The model

    def _answered(self, run: Run, talk: Talk, entry: Entry) -> None:
        match event := entry.event:
            case e.Replied():
                tokens = {"tokens": event.usage.tokens} if self._with_tokens else {}
                took = _takes(entry.clock - self._since[run.id, talk.id])
                self._said(run, talk, _reply(event, talk) | tokens | took)
            case e.Summarised():
                self._said(run, talk, {"say": event.summary})
            case e.Balked() if event.stop:
                self._said(run, talk, _HANGS)
            case e.Closed(outcome=Outcome(error=Failure() as error)) if not talk.duds and (fault := _fault(error)):
                step = run.visit.step if run.visit else None
                tries = step.retry.attempts if step and step.retry and error.code in step.retry.on else 1
                self._said(run, talk, fault | _times(tries))

    def _said(self, run: Run, talk: Talk, reply: Json) -> None:
        # Items and children run side by side, so their replies cannot be told apart by order.
        when = (talk.prompt or run.started.message).strip() if run.parent or talk.kind == "step" else ""
        reply = ({"when": when} if when else {}) | reply
        self.replies.append(reply["say"] if reply.keys() == {"say"} else reply)

    # Tools

    def _offered(self, call: Call) -> None:
        if call.offer and not call.is_child:
            self._effects[call.target] = call.offer["effect"]

    def _returned(self, run: Run, call: Call, event: e.Returned, clock: float) -> None:
        if call.talk:
            self._since[run.id, call.talk.id] = clock
        if not event.attempts or event.outcome.unknown or call.is_child or call.target in BUILT_IN:
            return
        self._offered(call)
        if call.sent_at is None and self._is_idempotent(run, call):
            self._wrote(call)
        if error := event.outcome.error:
            self._gave(call, (_fault(error) or {"error": error.message}) | _times(event.attempts))
        else:
            value = _value_of(event.outcome.text) if call.talk else event.outcome.value
            # An item's time in the record includes its wait for a place.
            alone = call.talk or run.visit is None or run.visit.items is None
            self._gave(call, {"returns": value} | _takes(clock - call.planned if alone else 0))

    def _is_idempotent(self, run: Run, call: Call) -> bool:
        step = run.visit.step if run.visit else None
        if step and step.http:
            return step.http.strength == "idempotent"
        server, _, tool = call.target.partition(".")
        listed = self._servers[server].effects.get(tool) if server in self._servers else None
        return (listed or self._effects.get(call.target)) == "idempotent"

    def _wrote(self, call: Call) -> None:
        self.writes.append({"call": call.target, "with": shown(call)})

    def _gave(self, call: Call, result: Json) -> None:
        self._results[call.target].append(({"with": shown(call)} if call.arguments else {}) | result)


def _reply(event: e.Replied, talk: Talk) -> Json:
    offers = talk.brief["offers"] if talk.brief else {}
    uses = [
        {"call": offers.get(block["name"], {}).get("target", block["name"])}
        | ({"with": block["input"]} if block["input"] and block["name"] != CHECK_TASK else {})
        for block in event.content
        if block["type"] == "tool_use" and event.stop_reason == "tool_use"
    ]
    text = answer_in(event.content)
    said: Json = {"say": text} if text.strip() or not uses else {}
    if len(uses) == 1:
        return said | ({"output": uses[0].get("with", {})} if uses[0]["call"] == FINISH else uses[0])
    stop = {"stop": event.stop_reason} if event.stop_reason in ("max_tokens", "pause_turn", "refusal") else {}
    return said | ({"calls": uses} if uses else stop)


def _fault(error: Failure) -> Json | None:
    if error.code == "rejected":
        return {"error": error.message}
    return {"fault": error.code} if error.code in get_args(Trouble) else None


def _takes(seconds: float) -> Json:
    return {"takes": int(seconds)} if seconds >= _SHORTEST_TAKES else {}


def _times(count: int) -> Json:
    return {"times": count} if count > 1 else {}


def _value_of(text: str) -> Any:
    """Of a result that a model read, only the text is kept."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return text
    return value if isinstance(value, dict | list) and json.dumps(value, ensure_ascii=False) == text else text
