"""How a run begins, whoever starts it."""

import re
import secrets
from typing import Any
from weakref import finalize

from runtime.config.agents import Agent, Function
from runtime.config.config import Config
from runtime.config.values import CHANNEL, PERSON, suggest
from runtime.fields import Invalid, conform
from runtime.ports import Json
from runtime.record.events import Started
from runtime.record.values import Origin
from runtime.store.transition import NewRun, Once, Priority, Transition, digest
from runtime.templates import TemplateError, fill, fill_text

_documents: dict[int, Json] = {}


class CannotStart(ValueError):
    """The message names the cause, and is fit to show."""


def new_id(now: float) -> str:
    """Ids sort by age, which keeps the rows that are in use together."""
    return f"r{int(now):09x}{secrets.token_hex(6)}"


def derived_id(run: str, *parts: str) -> str:
    """The same whenever that run starts this one."""
    return run[:10] + digest(run, *parts)[:16]


def definition_of(config: Config, target: str) -> Agent | Function:
    """`target` is `agent.NAME` or `function.NAME`."""
    if definition := config.callee(target):
        return definition
    kind, _, name = target.partition(".")
    known = config.agents if kind == "agent" else config.functions
    raise CannotStart(f"There is no {kind} `{name}`{suggest(name, known)}")


def document_of(definition: Agent | Function) -> Json:
    if id(definition) not in _documents:
        _documents[id(definition)] = definition.model_dump(mode="json", by_alias=True, exclude_unset=True)
        finalize(definition, _documents.pop, id(definition))
    return _documents[id(definition)]


def starting(config: Config, target: str, origin: Origin, input: Json | None = None, **about: Any) -> Started:
    """The first event of a run. `input` is what `checked_input` gave, and `about` gives its other fields."""
    definition = definition_of(config, target)
    kind, name = target.split(".", 1)
    about["message"] = config.secrets.scrub(about.get("message") or "")
    input = config.secrets.scrub(input or {})
    return Started(
        "agent" if kind == "agent" else "function", name, origin, document_of(definition), input=input, **about
    )


def checked_input(config: Config, target: str, input: Any) -> Json:
    try:
        return conform(definition_of(config, target).input, input)
    except Invalid as problem:
        raise CannotStart(f"The input does not suit the {target.replace('.', ' ', 1)}: {problem}") from None


def triggered(
    config: Config, name: str, origin: Origin, input: Any, id: str, once: Once | None = None, *, dry: str | None = None
) -> Transition:
    """A trigger's run, under the trigger's key if it has one, and under `once`. Only `backlog` can leave no room."""
    if (trigger := config.triggers.get(name)) is None:
        raise CannotStart(f"There is no trigger `{name}`{suggest(name, config.triggers)}")
    target = f"agent.{trigger.agent}"
    try:
        context: Json = {"input": input, "message": trigger.message or ""}
        input = input | fill(trigger.input, context) if isinstance(input, dict) else input
        input = context["input"] = checked_input(config, target, input)
        message = context["message"] = fill_text(trigger.message or "", context)
        channel = _named(trigger.channel, context, CHANNEL, "channel", "a channel")
        requester = _named(trigger.requester, context, PERSON, "requester", "a user id or an email")
        key = fill_text(trigger.key_template, context).strip() if trigger.key_template else None
    except TemplateError as error:
        raise CannotStart(f"The input does not suit the trigger {name}: {error}") from None
    if key == "":
        raise CannotStart(f"The key of the trigger {name} is empty for this input.")
    # A schedule's slots are its keys.
    keyless = origin == "dry_run" or (origin == "schedule" and trigger.schedule is not None)
    key = digest("trigger", name, key) if key and not keyless else None
    # A dry run has keys of its own, so it uses up no real one, and a loop that a key would end still ends.
    key = digest("dry", dry, key) if dry and key else key
    started = starting(
        config,
        target,
        origin,
        input,
        message=message,
        channel=channel,
        requester=requester,
        trigger=name,
        key=key,
        dry=dry,
    )
    keys = [*([once] if once else []), *([Once(key, id)] if key else [])]
    if origin in ("webhook", "start"):
        new = NewRun(id, started, Priority.BACKLOG, "backlog")
        return Transition(once=keys, room=(["backlog"], config.settings.execution.backlog), starts=[new])
    return Transition(once=keys, starts=[NewRun(id, started, Priority.UNATTENDED)])


def _named(template: str | None, context: Json, pattern: str, key: str, expected: str) -> str | None:
    value = fill(template, context)
    if value is None or not (text := str(value).strip()):
        return None
    if not re.fullmatch(pattern, text) or not text.isprintable() or len(text) > 254:
        raise TemplateError(f"its {key} came to `{text[:80]}`, which is not {expected}")
    return text
