"""What no single value shows: names that lead nowhere, broken templates, and bounds that contradict each other."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any

from runtime.config.agents import Agent, Function
from runtime.config.config import Config
from runtime.config.document import Document
from runtime.config.limits import SpendLimits
from runtime.config.steps import Approval, ModelChoice, Phase, Step, ToolEntry
from runtime.config.triggers import Trigger
from runtime.config.values import Where, leaves, reachable, reference, spell, suggest
from runtime.fields import Fields, object_schema
from runtime.outside.prices import unpriced_profiles
from runtime.templates import TemplateError, names_in

RUN_NAMES = frozenset(("message", "input", "requester", "run"))
TRIGGER_NAMES = frozenset(("message", "input"))


@dataclass(frozen=True)
class Documents:
    settings: Document
    agents: dict[str, Document]
    functions: dict[str, Document]
    triggers: dict[str, Document]

    def __iter__(self) -> Iterator[Document]:
        return iter((self.settings, *self.agents.values(), *self.functions.values(), *self.triggers.values()))


@dataclass(frozen=True)
class _At:
    """A place in a document."""

    document: Document
    where: Where = ()

    def __call__(self, *keys: str | int) -> "_At":
        return _At(self.document, (*self.where, *keys))

    def error(self, message: str) -> None:
        self.document.error(self.where, message)

    def warn(self, message: str) -> None:
        self.document.warn(self.where, message)

    def exists(self, what: str, name: str | None, known: Collection[str], if_none: str = "") -> None:
        if name is not None and name not in known:
            self.error(f"no {what} `{name}`{suggest(name, known) or if_none}")

    def templates(self, value: Any, known: Collection[str], *, condition: bool = False) -> None:
        for inside, text in leaves(value):
            try:
                used = names_in(text, condition=condition) if isinstance(text, str) else ()
            except TemplateError as error:
                self(*inside).error(str(error))
                continue
            for name in sorted(used):
                if name not in known:
                    hint = "; it exists only under `for_each`" if name == "item" else suggest(name, known)
                    self(*inside).error(f"`{name}` never has a value here{hint}")


class Checker:
    """`config` may lack what failed validation, so whether a name exists is read from `documents`."""

    def __init__(self, config: Config, documents: Documents) -> None:
        self._config, self._documents = config, documents
        self._execution = config.settings.execution
        self._profiles = _written(documents.settings, "models") | config.settings.models.keys()
        self._servers = _written(documents.settings, "mcp")
        self._settings_unreadable = bool(documents.settings.problems) and not documents.settings.data

    def check(self) -> None:
        self._settings(_At(self._documents.settings))
        claims: dict[str, str] = {}
        for name, agent in self._config.agents.items():
            at = _At(self._documents.agents[name])
            self._agent(agent, at)
            for index, channel in enumerate(agent.channels):
                if (first := claims.setdefault(channel.casefold(), name)) != name:
                    at("channels", index).error(f"agent `{first}` already answers in {channel}")
        for name, function in self._config.functions.items():
            self._function(function, _At(self._documents.functions[name]))
        for name, trigger in self._config.triggers.items():
            self._trigger(trigger, _At(self._documents.triggers[name]))
        self._function_circles()
        self._trigger_circles()
        if not self._documents.settings.problems:
            self._spend(
                self._execution.spend, self._config.callees, _At(self._documents.settings)("execution", "spend")
            )
            for name, agent in self._config.agents.items():
                at = _At(self._documents.agents[name])("limits", "spend")
                self._spend(agent.limits.spend, self._config.reach(f"agent.{name}"), at)

    def _spend(self, caps: SpendLimits, callees: Collection[str], at: _At) -> None:
        if caps.day is None and caps.month is None:
            return
        for name in self._config.profiles_used(callees).intersection(unpriced_profiles(self._config)):
            profile = self._config.settings.models[name]
            # Offline, a model that comes from an unset variable cannot be looked up.
            if not reference(profile.model) and not reference(profile.base_url):
                cause = f"this cap cannot be enforced: model profile `{name}` has no known price; give it a `price`"
                at("month" if caps.day is None else "day").error(cause)

    def _settings(self, at: _At) -> None:
        settings = self._config.settings
        at("slack", "default_agent").exists("agent", settings.slack.default_agent, self._documents.agents)
        for index, key in enumerate(settings.http.api_keys):
            if any(key.key == earlier.key for earlier in settings.http.api_keys[:index]):
                at("http", "api_keys", index).error("this key is listed twice")
            for position, target in enumerate(key.allow or ()):
                self._target(target, at("http", "api_keys", index, "allow", position))

    def _agent(self, agent: Agent, at: _At) -> None:
        phases = _written(at.document, "script")
        names = RUN_NAMES | phases
        self._profile(agent.model, at("model"))
        self._tools(agent.tools, agent.model.profile, names, at("tools"))
        for group in ("turn", "spend"):
            for key, own in getattr(agent.limits, group):
                bound = getattr(getattr(self._execution, group), key)
                if own is not None and bound is not None and own > bound:
                    at("limits", group, key).error(f"an agent can only lower execution.{group}.{key}, {bound:,.10g}")
        for name, phase in agent.script.items():
            self._step(phase, agent, names, at("script", name))
            self._phase(phase, names, at("script", name))
            for where, exit_name in phase.exits():
                at("script", name, *where).exists("phase", exit_name, phases)
        if not at.document.problems:
            exits = {name: [to for _, to in phase.exits()] for name, phase in agent.script.items()}
            for name in agent.script.keys() - reachable(list(exits)[:1], exits):
                at("script", name).warn("no phase leads here; a phase without `next` ends the script")

    def _function(self, function: Function, at: _At) -> None:
        # A step that failed validation still counts as having come before.
        names = RUN_NAMES | (_written(at.document, "steps") - function.steps.keys())
        if "model" in function.model_fields_set or any(s.prompt and not s.model for s in function.steps.values()):
            self._profile(function.model, at("model"))
        for name, step in function.steps.items():
            self._step(step, function, names, at("steps", name))
            for where, target in _targets(step):
                if target.startswith("agent."):
                    at("steps", name, *where).error("a function cannot call an agent; call it from a script")
            names |= {name}
        at("result").templates(function.result, names)

    def _step(self, step: Step, owner: Agent | Function, names: frozenset[str], at: _At) -> None:
        at("when").templates(step.when, names, condition=True)
        at("for_each").templates(step.for_each, names)
        if step.for_each is not None:
            names |= {"item"}
        request = step.http.parts() if step.http else None
        at.templates(
            {"prompt": step.prompt, "with": step.with_, "set": step.set_, "fail": step.fail, "http": request}, names
        )
        for where, value in leaves(step.with_):
            if reference(value) and value.isupper():
                at("with", *where).warn(f"{value} is sent as written: only HTTP steps and settings read variables")
        if step.call:
            self._target(step.call, at("call"))
            kind, _, name = step.call.partition(".")
            if kind == "function" and name in self._config.functions and isinstance(step.with_, dict):
                _inputs_given(self._config.functions[name].input, step.with_, step.call, at("with"))
        if step.model:
            self._profile(step.model, at("model"))
        profile_name = (step.model.profile if step.model else None) or owner.model.profile
        self._tools(step.tools, profile_name, names, at("tools"))

    def _phase(self, phase: Phase, names: frozenset[str], at: _At) -> None:
        at.templates(phase.model_dump(include={"ask", "say", "lock", "result", "who", "exclude", "channel"}), names)
        at("start").exists("trigger", phase.start, self._documents.triggers)
        for where, route in phase.routes():
            at(*where, "when").templates(route.when, names, condition=True)
        for label, option in phase.options.items():
            defaults = {name: {"default": schema.get("default")} for name, schema in option.form.items()}
            at("options", label).templates({"require": option.require, "form": defaults}, names)
        self._parks_for(phase.wait, at("wait"))
        if phase.kind == "ask":
            self._parks_for(phase.timeout, at("timeout"))

    def _trigger(self, trigger: Trigger, at: _At) -> None:
        at("agent").exists("agent", trigger.agent, self._documents.agents)
        at.templates(trigger.model_dump(include={"message", "input", "channel", "requester", "key"}), TRIGGER_NAMES)
        if trigger.webhook:
            at("webhook", "key").templates(trigger.webhook.key, TRIGGER_NAMES)
        if reference(trigger.callback):
            at("callback").error("must be a URL written out; a variable is not read here")
        if trigger.schedule and (agent := self._config.agents.get(trigger.agent)):
            _inputs_given(agent.input, trigger.input, f"agent.{trigger.agent}", at("input"))
            if not agent.script and not trigger.message and not trigger.input:
                at("schedule").warn(f"has no `message`, so agent `{trigger.agent}` will not be told what to do")

    def _tools(self, tools: list[ToolEntry], profile_name: str | None, names: frozenset[str], at: _At) -> None:
        models = self._config.settings.models
        fallbacks = {name: [profile.fallback] for name, profile in models.items() if profile.fallback}
        for name in reachable([profile_name] if tools and profile_name else [], fallbacks):
            if name in models and not models[name].supports_tools:
                via = "" if name == profile_name else f", which `{profile_name}` falls back to,"
                at.error(f"model profile `{name}`{via} has `supports_tools: false`")
        for index, entry in enumerate(tools):
            self._target(entry.tool, at(index, "tool"))
            if isinstance(approval := entry.approval, Approval):
                people = approval.model_dump(include={"who", "require", "exclude", "channel"})
                at(index, "approval").templates(people, names)
                if "timeout" in approval.model_fields_set:
                    self._parks_for(approval.timeout, at(index, "approval", "timeout"))

    def _target(self, target: str, at: _At) -> None:
        kind, _, name = target.partition(".")
        if kind == "agent":
            at.exists("agent", name, self._documents.agents)
        elif kind == "function":
            at.exists("function", name, self._documents.functions)
        elif not self._settings_unreadable:
            at.exists("MCP server", kind, self._servers, "; settings.yaml has none under `mcp`")

    def _profile(self, choice: ModelChoice, at: _At) -> None:
        if not self._settings_unreadable:
            at("profile").exists("model profile", choice.profile, self._profiles)

    def _parks_for(self, seconds: float | None, at: _At) -> None:
        if seconds is not None and seconds > (longest := self._execution.abandon_after):
            at.error(f"{spell(seconds)} is longer than execution.abandon_after, {spell(longest)}")

    def _function_circles(self) -> None:
        calls = {
            (name, target.removeprefix("function.")): _At(self._documents.functions[name], ("steps", step_name, *where))
            for name, function in self._config.functions.items()
            for step_name, step in function.steps.items()
            for where, target in _targets(step)
            if target.startswith("function.")
        }
        _refuse_circles(calls, "functions call each other in a circle")

    def _trigger_circles(self) -> None:
        agents = self._config.agents
        delegates = {
            name: [target.removeprefix("agent.") for target in agent.targets if target.startswith("agent.")]
            for name, agent in agents.items()
        }
        starts = {
            (name, phase.start): _At(self._documents.agents[agent], ("script", phase_name, "start"))
            for name, trigger in self._config.triggers.items()
            for agent in sorted(reachable([trigger.agent], delegates) & agents.keys())
            for phase_name, phase in agents[agent].script.items()
            if phase.start
        }
        _refuse_circles(starts, "triggers start each other in a circle")


def _written(document: Document, section: str) -> frozenset[str]:
    entries = document.data.get(section)
    return frozenset(entries if isinstance(entries, dict) else ())


def _targets(step: Step) -> Iterator[tuple[Where, str]]:
    if step.call:
        yield ("call",), step.call
    yield from ((("tools", index), entry.tool) for index, entry in enumerate(step.tools))


def _inputs_given(fields: Fields, given: Collection[str], callee: str, at: _At) -> None:
    if missing := [f"`{name}`" for name in object_schema(fields)["required"] if name not in given]:
        at.warn(f"{callee} needs {', '.join(missing)} in its input, and will refuse to start")


def _refuse_circles(edges: dict[tuple[str, str], _At], message: str) -> None:
    while True:
        sorter: TopologicalSorter[str] = TopologicalSorter()
        for source, target in edges:
            sorter.add(target, source)
        try:
            return sorter.prepare()
        except CycleError as error:
            circle = error.args[1]
            edges.pop((circle[0], circle[1])).error(f"{message}: {' -> '.join(circle)}")
