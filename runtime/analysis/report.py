"""All that `check` says of a config."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from math import ceil

from runtime.analysis.batches import Batch, batches
from runtime.analysis.bounds import hidden_in_settings, overruled
from runtime.analysis.flow import Finding, Flow, flows_of
from runtime.analysis.mermaid import mermaid
from runtime.analysis.paths import early_reads, endless_loops
from runtime.analysis.servers import Catalogue, against_servers
from runtime.analysis.worst_case import Worst, WorstCases
from runtime.analysis.writes import Effects, Write, Writes
from runtime.config.agents import Agent
from runtime.config.config import Config
from runtime.ports import Json


@dataclass(frozen=True)
class WorstCase:
    seconds: float
    model_requests: int
    tool_calls: int
    tokens: int
    dollars: float | None
    wait_seconds: float
    lingers_seconds: float
    """More waiting, for each lock and each `resume: next_message`."""
    runs_started: int
    first_limit: str | None
    limits: dict[str, float]
    """Those that it can reach, the soonest first."""
    loops: list[str]


@dataclass(frozen=True)
class Entry:
    worst_case: WorstCase
    writes: list[Write]
    batches: list[Batch]


@dataclass(frozen=True)
class Report:
    agents: dict[str, Entry]
    """As started in chat."""
    triggers: dict[str, Entry]
    functions: dict[str, Entry]
    findings: list[Finding]
    unknown_effects: list[str]
    graph: str

    @property
    def ok(self) -> bool:
        return not any(finding.error for finding in self.findings)

    def to_json(self) -> Json:
        listed = {key: value for key, value in asdict(self).items() if key not in ("findings", "graph")}
        return findings_json(self.findings) | listed


def findings_json(findings: list[Finding]) -> Json:
    errors, warnings = ([asdict(f.problem) | {"code": f.code} for f in findings if f.error is e] for e in (True, False))
    return {"ok": not errors, "errors": errors, "warnings": warnings}


def analyse(
    config: Config, found: Catalogue | None = None, items: int | None = None, timings: Mapping[str, float] | None = None
) -> Report:
    """`found` is None offline. `timings` are a call's usual seconds, by its target or for `http` or `prompt`."""
    flows, found = flows_of(config), found or Catalogue()
    effects = Effects(config, flows, {name: tool.effect for name, tool in found.tools.items()})
    writes = Writes(flows, effects)
    cases, timed = (WorstCases(config, flows, effects.only_reads, each) for each in (None, timings))

    def entry(flow: Flow, *, unattended: bool = False) -> Entry:
        is_agent = isinstance(flow.owner, Agent)
        worst = cases.agent(flow.target, unattended) if is_agent else cases.function(flow.target)
        sized = list(batches(flow, items, timed, timings or {})) if items else []
        return Entry(_stated(worst, flow), list(writes.listed(flow)), sized)

    def findings() -> Iterator[Finding]:
        yield from (Finding(warning, "config") for warning in config.warnings)
        yield from hidden_in_settings(config, flows.values())
        yield from against_servers(config, flows, found)
        for flow in flows.values():
            yield from (*endless_loops(flow), *early_reads(flow), *overruled(flow, cases), *writes.findings(flow))

    tools = {target for flow in flows.values() for target in flow.owner.targets} - flows.keys()
    entries, scrub = {target: entry(flow) for target, flow in flows.items()}, config.secrets.scrub
    return Report(
        {name: entries[f"agent.{name}"] for name in config.agents},
        {name: entry(flows[f"agent.{trigger.agent}"], unattended=True) for name, trigger in config.triggers.items()},
        {name: entries[f"function.{name}"] for name in config.functions},
        sorted(replace(f, problem=replace(f.problem, message=scrub(f.problem.message))) for f in set(findings())),
        sorted(tool for tool in tools - found.missing.keys() if effects.of(tool) == "unknown"),
        mermaid(flows, effects),
    )


def _stated(worst: Worst, flow: Flow) -> WorstCase:
    cost, dollars, limits = worst.cost, worst.cost.dollars, worst.reached
    caps = [flow.config.settings.execution.spend, *([flow.owner.limits.spend] if isinstance(flow.owner, Agent) else [])]
    for period in ("day", "month"):
        cap = min((getattr(each, period) for each in caps if getattr(each, period) is not None), default=None)
        if cap is not None and dollars and dollars > cap:
            limits[f"spend.{period}"] = cap
    return WorstCase(
        seconds=cost.seconds,
        model_requests=ceil(cost.requests),
        tool_calls=ceil(cost.calls),
        tokens=ceil(cost.tokens),
        dollars=None if dollars is None else ceil(round(dollars * 100, 6)) / 100,
        wait_seconds=cost.waiting,
        lingers_seconds=flow.config.settings.execution.abandon_after * cost.lingers,
        runs_started=ceil(cost.starts),
        first_limit=next(iter(limits), None),
        limits=limits,
        loops=list(worst.loops),
    )
