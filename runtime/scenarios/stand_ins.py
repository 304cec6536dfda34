"""A scenario's model, tools and people. Calls go through the real timeouts, retries and admission."""

import json
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import count
from typing import NamedTuple

from runtime.clock import Clock
from runtime.config.config import Config
from runtime.config.settings import McpProfile, ModelProfile
from runtime.config.values import HOUR
from runtime.engine.briefs import tool_name
from runtime.outside.attempt import Call, Gate, Limit, Route, attempt, status_fault
from runtime.outside.prices import pricer
from runtime.ports import Fault, Json, Person, Reply, Request, Result, Sending, Tool, Usage
from runtime.record.run import CHECK_TASK, FINISH, HTTP
from runtime.scenarios.format import Member, ModelReply, Scripted, ToolResult, ToolScript
from runtime.scenarios.matching import fits, mentions

Complain = Callable[[str], None]
"""Told when the run asks for something that the scenario does not give."""

_LONGEST_QUOTED = 200


class Made(NamedTuple):
    call: str
    arguments: Json


def _route(config: Config, clock: Clock, peer: str, limit: str, profile: ModelProfile | McpProfile | None) -> Route:
    route = Route(peer, clock, config.secrets, Limit(limit, getattr(config.settings.execution, limit)))
    if profile is None:
        return route
    gate = Gate(profile.concurrency, profile.queue_limit, clock)
    return replace(route, request_timeout=profile.request_timeout, retry=profile.retry, gate=gate)


async def _act_out(scripted: Scripted, route: Route) -> None:
    """Take its time, and raise its Fault."""
    if seconds := 2 * HOUR if scripted.fault == "timeout" else scripted.takes:
        await route.clock.sleep(seconds)
    if scripted.error:
        raise Fault("rejected", scripted.error)
    if scripted.fault in ("rate_limit", "server_error"):
        raise status_fault(route.peer, 429 if scripted.fault == "rate_limit" else 503, "", None)
    if scripted.fault:
        what = "closed the connection" if scripted.fault == "network" else "sent a reply that could not be read"
        raise Fault(scripted.fault, f"{route.peer} {what}.", in_doubt=True)


class ScriptedModels:
    def __init__(self, config: Config, clock: Clock, replies: Sequence[ModelReply], complain: Complain) -> None:
        self.used: Counter[int] = Counter()
        self._profiles, self._replies, self._complain = config.settings.models, replies, complain
        self._routes = {
            name: _route(config, clock, f"The model profile {name}", "model_timeout", profile)
            for name, profile in self._profiles.items()
        }
        self._pricer = cache(lambda name: pricer(self._profiles[name]))
        self._ids = count(1)

    def identity(self, profile: str) -> str:
        return profile

    async def ask(self, request: Request) -> Reply:
        route = self._routes[request.profile]

        async def send() -> ModelReply:
            await _act_out(scripted := self.next_reply(request), route)
            return scripted

        scripted, attempts = await attempt(route, Call(send, bounds=request.bounds))
        uses = self._uses(scripted, request)
        content = [*([{"type": "text", "text": scripted.say}] if (scripted.say or "").strip() else ()), *uses]
        most = request.options.get("max_tokens", self._profiles[request.profile].options.max_tokens)
        output = min(scripted.tokens, most)
        usage = Usage(scripted.tokens - output, output)
        if scripted.tokens and (price := self._pricer(request.profile)):
            usage = replace(usage, dollars=price(usage))
        return Reply(content, scripted.stop or ("tool_use" if uses else "end_turn"), usage, most, attempts=attempts)

    def next_reply(self, request: Request) -> ModelReply:
        """The first that is left. Of those whose `when` the conversation has, the longest goes before any other."""
        told = "\n".join(_blocks(request, "text"))
        left = [index for index, reply in enumerate(self._replies) if self.used[index] < reply.times]
        if fit := [index for index in left if mentions(told, self._replies[index].when or "")]:
            self.used[index := max(fit, key=lambda index: len(self._replies[index].when or ""))] += 1
            return self._replies[index]
        last = request.messages[-1]["content"][-1]
        heard = " ".join(str(last.get("text") or last.get("content")).split())[-_LONGEST_QUOTED:]
        self._complain(f"`model` has no reply left for a request that ends: {heard}")
        raise Fault("rejected", "The scenario has no reply for this.")

    def _uses(self, scripted: ModelReply, request: Request) -> list[Json]:
        uses = [Made(use.call, use.with_) for use in scripted.calls]
        uses += [Made(scripted.call, scripted.with_)] if scripted.call else []
        uses += [Made(FINISH, scripted.output)] if scripted.output is not None else []
        # No author can know a task's id, so one that is left out is the latest.
        tasks = re.findall(r'as task "(\w+)"', " ".join(_blocks(request, "content")))
        latest = {CHECK_TASK: {"task_id": tasks[-1]}} if tasks else {}
        return [
            {"type": "tool_use", "id": f"use_{next(self._ids)}", "name": tool_name(name)}
            | {"input": latest.get(name, {}) | arguments}
            for name, arguments in uses
        ]


def _blocks(request: Request, key: str) -> list[str]:
    """What the model has been told: `text` from people and authors, or the `content` of results."""
    told = (block for message in request.messages if message["role"] == "user" for block in message["content"])
    return [block[key] for block in told if key in block]


class ScriptedTools:
    def __init__(self, config: Config, clock: Clock, scripts: Mapping[str, ToolScript], complain: Complain) -> None:
        self.writes: list[Made] = []
        """Each call that was sent and is not a read. A retry is not another."""
        self._servers, self._scripts, self._complain = config.settings.mcp, scripts, complain
        self._routes = {
            f"{name}.": _route(config, clock, f"The MCP server {name}", "tool_timeout", profile)
            for name, profile in self._servers.items()
        } | {HTTP: _route(config, clock, "The server", "tool_timeout", None)}
        self._used: Counter[tuple[str, int]] = Counter()

    async def describe(self, name: str) -> Tool:
        return self._tool(name)

    def known(self, name: str) -> Tool | None:
        return self._tool(name) if name.partition(".")[0] in self._servers else None

    def _tool(self, name: str) -> Tool:
        server, _, tool = name.partition(".")
        hinted = self._scripts[name].effect if name in self._scripts else None
        return Tool(name, {"type": "object"}, self._servers[server].effects.get(tool, hinted or "write"))

    async def http(self, request: Json, sending: Sending) -> Result:
        return await self.call(HTTP, {key: part for key, part in request.items() if key != "secrets"}, sending)

    async def call(self, name: str, arguments: Json, sending: Sending) -> Result:
        route = self._routes["".join(name.partition(".")[:2])]
        unnoted = [Made(name, arguments)] if sending.effect != "read" else []

        async def send() -> ToolResult:
            self.writes += unnoted
            unnoted.clear()
            await _act_out(scripted := self.next_result(name, arguments), route)
            return scripted

        call = Call(send, effect=sending.effect, bounds=sending.bounds, before=sending.before)
        scripted, attempts = await attempt(route, call)
        if isinstance(scripted.returns, str):
            return Result({"text": scripted.returns}, scripted.returns, attempts)
        return Result(scripted.returns, json.dumps(scripted.returns, ensure_ascii=False), attempts)

    def next_result(self, name: str, arguments: Json) -> ToolResult:
        """The first that is left of those whose `with` fits. The last of them is never used up."""
        script = self._scripts.get(name)
        results: Sequence[ToolResult] = (script.calls or [script]) if script else []
        if not (fit := [index for index, result in enumerate(results) if fits(arguments, result.with_)]):
            self._complain(f"`tools` has no result for {name} with {json.dumps(arguments, ensure_ascii=False)}")
            raise Fault("rejected", "The scenario has no result for this.")
        index = next((index for index in fit if self._used[name, index] < results[index].times), fit[-1])
        self._used[name, index] += 1
        return results[index]


class ScriptedPeople:
    """Whoever is not listed is a full member, in no group."""

    def __init__(self, people: Mapping[str, Member]) -> None:
        self._people = dict(people)

    def id_of(self, who: str) -> str:
        if "@" not in who:
            return who
        owners = (id for id, member in self._people.items() if (member.email or "").casefold() == who.casefold())
        if (id := next(owners, None)) is None:
            self._people[id := f"U0MEMBER{len(self._people)}"] = Member(email=who)
        return id

    async def person(self, who: str, *, fresh: bool = False) -> Person:
        member = self._people.get(id := self.id_of(who)) or Member()
        return Person(id, id, member.email, guest=member.guest, external=member.external)

    async def members(self, group: str, *, fresh: bool = False) -> frozenset[str]:
        wanted = group.casefold()
        return frozenset(id for id, member in self._people.items() if wanted in map(str.casefold, member.groups))
