"""Reading a folder's scenarios. The bot never does, so a broken one cannot keep it from starting."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from runtime.config.config import Config, Problem
from runtime.config.document import Document
from runtime.config.loader import Files
from runtime.config.validation import validate
from runtime.config.values import Where, suggest
from runtime.scenarios.format import STARTS, Scenario


@dataclass(frozen=True)
class Source:
    scenario: Scenario
    document: Document


@dataclass
class Scenarios:
    sources: dict[str, Source] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)


def load_scenarios(config: Config) -> Scenarios:
    files = Files(config.folder)
    found = read_scenarios(config, files.named("scenarios"))
    return Scenarios(found.sources, sorted([*files.problems, *found.problems]), [*files.warnings, *found.warnings])


def read_scenarios(config: Config, documents: dict[str, Document]) -> Scenarios:
    valid: dict[str, Scenario] = {}
    for name, document in documents.items():
        if document.data and (scenario := validate(Scenario, document)) and not document.problems:
            valid[name] = scenario
            _check_names(config, scenario, document, documents)
            _check_order(scenario, document)
    found = Scenarios()
    for name, scenario in valid.items():
        if base := valid.get(scenario.like or ""):
            if base.like:
                documents[name].error(("like",), f"`{scenario.like}` has a `like` of its own; name one that has none")
            shared = {"people": base.people | scenario.people, "tools": base.tools | scenario.tools}
            replies = scenario.model if "model" in scenario.model_fields_set else base.model
            scenario = scenario.model_copy(update=shared | {"model": replies})
        found.sources[name] = Source(scenario, documents[name])
    for document in documents.values():
        for own, gathered in ((document.problems, found.problems), (document.warnings, found.warnings)):
            gathered += sorted(replace(each, message=config.secrets.scrub(each.message)) for each in set(own))
    return found


def _check_names(config: Config, scenario: Scenario, document: Document, scenarios: Collection[str]) -> None:
    def exists(where: Where, what: str, name: str | None, known: Collection[str]) -> None:
        if name is not None and name not in known:
            document.error(where, f"no {what} `{name}`{suggest(name, known)}")

    callees = config.callees
    tools = {"http", *(target for owner in callees.values() for target in owner.targets if target not in callees)}
    phases = {name for agent in config.agents.values() for name in agent.script}
    phases |= {name for function in config.functions.values() for name in function.steps}
    exists(("like",), "scenario", scenario.like, scenarios)
    for name in scenario.tools:
        exists(("tools", name), "agent or function uses a tool", name, tools)
    for index, reply in enumerate(scenario.model):
        uses: dict[Where, str | None] = {("calls", n, "call"): use.call for n, use in enumerate(reply.calls)}
        for where, target in (uses | {("call",): reply.call}).items():
            # A scenario may well show that such a call is refused. Only built-in tools have no dot.
            if target and "." in target and target not in (known := {*tools, *callees}):
                document.warn(("model", index, *where), f"no agent has a tool `{target}`{suggest(target, known)}")
    for index, cue in enumerate(scenario.steps):
        exists(("steps", index, "fire"), "trigger", cue.fire, config.triggers)
        exists(("steps", index, "run"), "agent or function", cue.run, callees)
        for n, name in enumerate((cue.expect and cue.expect.phases) or ()):
            exists(("steps", index, "expect", "phases", n), "phase", name, phases)
        for n, write in enumerate((cue.expect and cue.expect.writes) or ()):
            exists(("steps", index, "expect", "writes", n), "agent or function uses a tool", write.call, tools)


def _check_order(scenario: Scenario, document: Document) -> None:
    started = 0
    for index, cue in enumerate(scenario.steps):
        started += cue.action in STARTS
        if not started:
            document.error(("steps", index), f"nothing has started yet; begin with one of {', '.join(STARTS)}")
            return
        if cue.thread and cue.thread > started:
            document.error(("steps", index, "thread"), f"only {started} started before this step")
    if not any(cue.expect or cue.refused for cue in scenario.steps):
        document.error(("steps",), "checks nothing; add a step such as `- expect: completed`")
