"""Putting questions together, and their timers."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from runtime.config.questions import Approval, Option
from runtime.config.steps import Phase
from runtime.config.values import CHANNEL, PEOPLE
from runtime.engine.moves import Blocked, Close, Confirm, Moves, Scene, Wake
from runtime.fields import object_schema
from runtime.ports import Json
from runtime.record import events as e
from runtime.record.questions import AGAIN, APPROVE, CONTINUE, DENY, DM, EDIT, HAPPENED, STOP, Choice, Question, Verdict
from runtime.record.run import Call, Run, Visit
from runtime.record.values import Outcome, Stop
from runtime.templates import TemplateError, fill, fill_marked, fill_text, is_template

Context = Mapping[str, Any]

_MOST_PEOPLE = 200


# Timers


def due(scene: Scene) -> Moves:
    for id, asking in scene.run.questions.items():
        question = asking.question
        if question.deadline <= scene.now:
            yield Close(id, Verdict("expired", scene.now))
        elif question.remind and asking.reminded_at + question.remind <= scene.now:
            yield e.Reminded(id)


def timers(scene: Scene) -> Moves:
    for asking in scene.run.questions.values():
        yield Wake(asking.question.deadline)
        if asking.question.remind:
            yield Wake(asking.reminded_at + asking.question.remind)


# Who and where


def _people(entries: Iterable[str], context: Context, *, needed: str | None = None) -> list[str]:
    """What data fills in names people, never `anyone`. Under a key that is `needed`, naming nobody is an error."""
    people: list[str] = []
    for entry in entries:
        if entry == "requester":
            people += filter(None, [context["requester"]])
        elif not is_template(entry):
            people.append(entry)
        else:
            value = fill(entry, context)
            for each in value if isinstance(value, list) else [value]:
                names = [name.removeprefix("<@").removesuffix(">") for name in re.split(r"[\s,]+", str(each).strip())]
                fit = [name for name in names if re.fullmatch(PEOPLE, name) and name.isprintable() and len(name) < 255]
                if needed and fit != names:
                    raise TemplateError(f"`{needed}` came to `{str(each)[:80]}`, which names nobody")
                people += fit
    if len(people) > _MOST_PEOPLE:
        raise TemplateError(f"a question can name at most {_MOST_PEOPLE} people; name a group")
    return list(dict.fromkeys(people))


def _required(entries: list[str], context: Context) -> list[str]:
    for entry in entries:
        if not _people([entry], context, needed="require"):
            raise TemplateError(f"`require` has {entry}, which names nobody in this run")
    return _people(entries, context)


def _rules(scene: Scene, asked: Phase | Approval, askers: Iterable[str | None], context: Context) -> dict[str, Any]:
    """The fields of a question that say who answers it, where and by when."""
    run, lineage = scene.run, scene.run.started.lineage
    if asked.who is None:
        who = [run.requester] if run.requester else list(scene.config.settings.slack.admins)
    else:
        who = _people(asked.who, context)
    barred = [run.started.requester, *askers, *(lineage.askers if lineage else ())]
    channel = fill_text(asked.channel, context).strip() if asked.channel else None
    if channel is not None and not (re.fullmatch(f"{CHANNEL}|{DM}", channel) and channel.isprintable()):
        raise TemplateError(f"`channel` came to `{channel[:80]}`, which is not a channel")
    return {
        "who": who,
        "barred": [] if asked.who is None or "requester" in asked.who else list(dict.fromkeys(filter(None, barred))),
        "exclude": _people(asked.exclude, context, needed="exclude"),
        "channel": channel,
        "remind": asked.remind,
        "deadline": scene.now + (asked.timeout or 0),
    }


def _question(scene: Scene, **fields: Any) -> Question:
    run = scene.run
    scene.questions += 1
    about = {"run": run.id, "root": run.root, "agent": run.started.name, "trigger": run.started.trigger}
    id, fields["dry"] = f"{run.id}.{run.asked + scene.questions}", run.started.dry is not None
    return Question(id=id, requester=run.requester, home=run.started.channel, **about, **fields)  # type: ignore[arg-type]


def _overseers(scene: Scene) -> dict[str, Any]:
    """Whoever may stop or continue the run."""
    run, lineage = scene.run, scene.run.started.lineage
    askers = [run.started.requester, *run.askers, *(lineage.askers if lineage else ())]
    always = list(dict.fromkeys([*filter(None, askers), *scene.config.settings.slack.admins]))
    who = list(dict.fromkeys([*always, *run.approvers]))
    deadline = scene.now + scene.execution.abandon_after
    return {"who": who, "always": always, "exclude": list(run.excluded), "deadline": deadline}


# The four kinds


def _choice(label: str, option: Option, context: Context) -> Choice:
    defaults = {name: fill(schema["default"], context) for name, schema in option.form.items() if "default" in schema}
    fields = {
        name: schema | ({"default": defaults[name]} if name in defaults else {}) for name, schema in option.form.items()
    }
    form = object_schema(fields) if fields else None
    return Choice(label, option.style, option.reason, option.quorum, _required(option.require, context), form, defaults)


def _scripted(scene: Scene, phase: Phase) -> Question:
    context = scene.run.context
    return _question(
        scene,
        kind="question",
        text=fill_marked(phase.ask or "", context),
        choices=[_choice(label, option, context) for label, option in phase.options.items()],
        on_timeout=phase.on_timeout,
        on_message=phase.on_message is not None,
        waits_for_starter=_waits_for_starter(scene.run, phase),
        **_rules(scene, phase, (), context),
    )


def approval(scene: Scene, call: Call) -> Question:
    assert call.offer
    asked = Approval.model_validate(call.offer["approval"])
    context = scene.run.context | {"requester": scene.run.requester}
    choices = [
        Choice(APPROVE, "primary", quorum=asked.quorum, require=_required(asked.require, context)),
        Choice(DENY, "danger"),
        Choice(EDIT, form=call.offer["schema"], values=call.arguments),
    ]
    rules = _rules(scene, asked, scene.run.askers, context)
    return _question(scene, kind="approval", choices=choices, tool=call.target, arguments=call.arguments, **rules)


def unknown_outcome(scene: Scene, call: Call, arguments: Json) -> Question:
    choices = [Choice(HAPPENED), Choice(AGAIN, "danger"), Choice(STOP)]
    sent = {"tool": call.target, "arguments": arguments, "sent_at": call.sent_at, "detail": call.lost}
    return _question(scene, kind="unknown_outcome", choices=choices, **sent, **_overseers(scene))


def limit(scene: Scene, stop: Stop) -> Question:
    run = scene.run
    calls = [f"{target} {'once' if n == 1 else f'{n:,} times'}" for target, n in run.turn.done.most_common(8) if n]
    detail = [f"Called {', '.join(calls)}." if calls else "", f"Reached {run.phase}." if run.phase else ""]
    choices = [Choice(CONTINUE, "primary"), Choice(STOP)]
    done = " ".join(filter(None, detail))
    return _question(scene, kind="limit", choices=choices, stop=stop, detail=done, **_overseers(scene))


# A script's question


def _waits_for_starter(run: Run, phase: Phase) -> bool:
    return phase.resume == "next_message" and run.started.origin == "chat"


def advance(scene: Scene, visit: Visit, phase: Phase) -> Moves:
    run, asking = scene.run, visit.asking
    if asking is None:
        if "confirm" not in scene.flying:
            question = _scripted(scene, phase)
            names = question.exclude or any(choice.require for choice in question.choices)
            yield Confirm("confirm", question) if names else e.Asked(question)
        return
    if (verdict := asking.verdict) is None:
        yield Blocked("question")
        return
    if verdict.how == "answered" and _waits_for_starter(run, phase):
        if run.starter_messages <= asking.heard:
            yield Blocked("message")
            return
        yield e.Took()
    # A form's fields have their defaults whichever way the question ends, so that later phases can read them.
    defaults = {name: value for choice in asking.question.choices for name, value in choice.values.items()}
    answer = {"choice": verdict.choice, "by": verdict.by, "voters": verdict.voters, "reason": verdict.reason}
    yield e.Finished(Outcome(defaults | verdict.values | answer | {"timed_out": verdict.how == "expired"}))
