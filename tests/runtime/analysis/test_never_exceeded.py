"""Generated scripts and functions, run on the real engine by a model that spends all that it can.

`WORST_CASE_SEEDS=2000 pytest tests/runtime/analysis/test_never_exceeded.py` searches further.
"""

import json
import os
from collections import defaultdict
from itertools import count, cycle
from random import Random
from typing import NamedTuple

import pytest

from runtime.analysis.report import analyse
from runtime.config.loader import load
from runtime.desk import answers, requests
from runtime.desk.messages import Message, hear
from runtime.engine.prompts import SUMMARISER
from runtime.ports import Usage
from runtime.record.values import Place
from runtime.scenarios.format import ModelReply, ToolResult
from runtime.scenarios.stage import Stage
from runtime.scenarios.stand_ins import ScriptedModels, ScriptedPeople, ScriptedTools
from runtime.scenarios.virtual import VirtualClock
from runtime.store import reads
from runtime.store.listing import Filter, list_runs
from tests.support.team import merged

WINDOW, REPLY, CALL_SECONDS, ITEMS = 1000, 100, 10, 3
SLOW = CALL_SECONDS - 0.01
SEEDS = int(os.environ.get("WORST_CASE_SEEDS", "60"))
A_WEEK = 7 * 86_400
FIGURES = ("seconds", "model_requests", "tool_calls", "tokens", "dollars", "wait_seconds")


def settings(concurrency=8, **execution):
    """No limit on time or tokens is in the way unless it is given."""
    profile = {"request_timeout": CALL_SECONDS, "concurrency": concurrency}
    model = {"model": "m", "context_window": WINDOW, "options": {"max_tokens": REPLY}}
    roomy = {"run_timeout": 3600, "max_steps": 6, "function": {"items": ITEMS}}
    roomy["turn"], roomy["firing"] = {"rounds": 2, "timeout": 9000}, {"turns": 3, "timeout": 90_000}
    roomy["delegation"] = {"wait": 3000, "timeout": 9000, "depth": 2, "children": 2}
    return {
        "slack": {"default_agent": "a", "admins": ["U0ADMIN"]},
        "models": {"default": model | profile | {"price": {"input": 1000, "output": 5000}}},
        "mcp": {"erp": profile | {"command": "never-started", "effects": {"get": "read", "pay": "write"}}},
        "execution": merged(roomy, execution),
    }


def some_settings(random):
    def sometimes(**tight):
        return {name: value for name, value in tight.items() if random.random() < 0.2}

    pick = random.choice
    return settings(
        pick([1, 2, 8]),
        model_requests_per_step=pick([1, 2, 4]),
        turn={"rounds": pick([1, 2, 4])} | sometimes(timeout=pick([15, 35]), tokens=1500),
        firing={"turns": pick([1, 2, 4])} | sometimes(timeout=60, tokens=2500),
        function=sometimes(calls=3, parallel=2),
        delegation=sometimes(wait=0, timeout=25, depth=1, children=1),
        **sometimes(run_timeout=25, max_steps=3, tool_calls_per_step=1),
    )


def tools(random, callees):
    offers = ["erp.get", {"tool": "erp.pay", "approval": random.choice(["never", {"timeout": "1h"}])}, *callees]
    return random.sample(offers, random.choice([0, 1, 1, 1, 2]))


def work(random, callees):
    step = random.choice(
        [
            {"call": random.choice(["erp.get", "erp.pay"])},
            {"call": random.choice(callees or ["erp.get"])},
            {"prompt": "Go", "tools": tools(random, callees)} | random.choice([{}, {"output": {}}]),
        ]
    )
    if step.get("call", "").startswith("agent."):
        step["with"] = {"message": "Go"}
    if random.random() < 0.3:
        step["for_each"] = random.choice(["{{ [1, 2, 3] }}", [1, 2]])
        step |= {"max_iterations": random.choice([1, 2, 4])} if "prompt" in step else {}
    return step


def script(random, callees):
    names, phases = [f"p{n}" for n in range(random.randint(1, 4))], {}
    for index, name in enumerate(names):
        later = names[index + 1 : index + 2] or ["end"]
        kind = random.random()
        if kind < 0.12:
            phase = {
                "ask": "Go?",
                "who": "anyone",
                "timeout": "2h",
                "on_timeout": later[0],
                "options": {"Go": later[0]},
            }
        elif kind < 0.18:
            phase = {"wait": "1h", "next": later[0]}
        else:
            phase = work(random, callees) | {"next": later[0], "on_error": later[0]}
            if random.random() < 0.12:
                phase["next"] = [{"when": "run.id", "to": random.choice(names[: index + 1])}, {"to": later[0]}]
            if index and "call" in phase and random.random() < 0.25:
                phase["resume_from"] = random.choice(names[:index])
        if random.random() < 0.1:
            phase["finally"] = "tidy"
        phases[name] = phase
    return phases | {"end": {"set": {"done": True}}, "tidy": work(random, callees)}


def files(random):
    def agent(callees):
        return {"script": script(random, callees)} if random.random() < 0.7 else {"tools": tools(random, callees)}

    def function(callees):
        return {"steps": {f"s{n}": work(random, callees) for n in range(random.randint(1, 2))}}

    return {
        "settings": some_settings(random),
        "agents/a": agent(random.sample(["agent.b", "function.f"], random.randint(1, 2))),
        "agents/b": agent([random.choice(["agent.b", "function.g"])]),
        "functions/f": function(["function.g"]),
        "functions/g": function([]),
    }


class Habits(NamedTuple):
    rounds: int = 999
    """After which the model finishes, so that the next phase can spend too."""
    calls: int = 3
    tokens: int = WINDOW + REPLY
    model_takes: float = SLOW
    tools_take: float = SLOW
    answering: bool = True


def some_habits(random):
    choices = ([1, 2, 4, 999], [1, 3, 70], [WINDOW + REPLY, 700], [0, SLOW, SLOW], [0, SLOW, SLOW], [True, False])
    return Habits(*map(random.choice, choices))


class Spender(ScriptedModels):
    def __init__(self, config, clock, habits):
        super().__init__(config, clock, [], pytest.fail)
        self.habits, self.requests, self.usage = habits, 0, Usage()
        self._rounds, self._numbers = defaultdict(lambda: count(1)), count()

    def next_reply(self, request):
        habits, offered = self.habits, [tool["name"] for tool in request.tools]
        names = [name for name in offered if name not in ("finish_phase", "check_task")]
        if request.system == SUMMARISER:
            reply = {"say": "So far, so good."}
        elif next(self._rounds[request.system, *offered]) % habits.rounds == 0:
            reply = {"output": {}} if "finish_phase" in offered else {"say": "Done."}
        elif names:
            many = habits.calls if names == ["erp__get"] else min(habits.calls, 3)
            arguments = ({"message": f"Go {next(self._numbers)}"} for _ in range(many))
            reply = {"calls": [{"call": name, "with": each} for name, each in zip(cycle(names), arguments)]}
        else:
            reply = {"say": "Thinking.", "stop": "pause_turn"}
        return ModelReply.model_validate(reply | {"takes": habits.model_takes, "tokens": habits.tokens})

    async def ask(self, request):
        reply = await super().ask(request)
        self.requests, self.usage = self.requests + 1, self.usage + reply.usage
        return reply


class SlowTools(ScriptedTools):
    def __init__(self, config, clock, habits):
        super().__init__(config, clock, {}, pytest.fail)
        self.keys, self.result = set(), ToolResult(takes=habits.tools_take)

    def next_result(self, name, arguments):
        return self.result

    async def call(self, name, arguments, sending):
        result = await super().call(name, arguments, sending)
        self.keys.add(sending.key)
        return result


def spend(config, start, habits):
    """People only answer a script's questions, at the last moment. Approvals expire."""
    clock = VirtualClock()
    model, tools = Spender(config, clock, habits), SlowTools(config, clock, habits)
    stage = Stage(config, clock, model, tools, ScriptedPeople({}))
    store = stage.store
    chosen = any(target.startswith("agent.") for agent in config.agents.values() for target in agent.offered)

    async def play():
        if start == "chat":
            await hear(stage.deployment, Message("1", "U0CLERK", Place("C0ROOM", "1"), "Go"))
        elif start == "trigger":
            await requests.trigger(config, store, "t", "schedule", {})
        else:
            await requests.start(config, store, "function.f", {})
        [root], waited = await store.read(list_runs, Filter(), 1, oldest_first=True), 0
        while True:
            await stage.rest()
            if (seconds := (await store.read(reads.next_wake) or 10**12) - clock.now()) > A_WEEK:
                return (await store.read(reads.run_state, root.id)).clock, waited
            waited += seconds
            await stage.wait(max(seconds - 1, 0))
            for question, *_ in await store.read(reads.open_waits, root.id) if habits.answering else ():
                due = 0.5 < question.deadline - clock.now() < 2
                if question.kind == "question" and due and (question.run == root.id or not chosen):
                    await answers.give(stage.deployment, answers.Answer(question.id, "U0BOSS", "Go", 0))
                    break
            else:
                await stage.wait(1)

    seconds, waited = stage.perform(play)
    figures = seconds, model.requests, len(tools.keys), model.usage.tokens, model.usage.dollars, waited
    return dict(zip(FIGURES, figures, strict=True))


def compared(folder, files, start, habits):
    """What `check` stated and what the run took. Nothing, where nothing bounds the times round a loop."""
    for name, data in ({"triggers/t": {"agent": "a", "message": "Go"}} | files).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / f"{name}.yaml").write_text(data if isinstance(data, str) else json.dumps(data))
    report = analyse(config := load(folder, env={}))
    entries = {"chat": report.agents["a"], "trigger": report.triggers["t"], "function": report.functions.get("f")}
    worst = entries[start].worst_case
    if worst.loops:
        return {}
    return {name: (getattr(worst, name), used) for name, used in spend(config, start, habits).items()}


def generated(folder, seed):
    random = Random(seed)
    start = random.choice(["chat", "chat", "trigger", "trigger", "function"])
    return compared(folder, files(random), start, some_habits(random))


def exceeded(figures):
    # The virtual clock ticks a little while the engine works.
    slack = {"seconds": 0.5, "wait_seconds": 0.5, "dollars": 1e-6}
    return {name: (most, used) for name, (most, used) in figures.items() if used > most + slack.get(name, 0)}


@pytest.mark.timeout(0 if SEEDS > 100 else 300)
def test_no_run_exceeds_the_worst_case_that_check_stated_and_some_reach_it(tmp_path):
    found = {seed: generated(tmp_path, seed) for seed in range(SEEDS)}
    assert {seed: over for seed, figures in found.items() if (over := exceeded(figures))} == {}
    reached = {name for figures in found.values() for name, (most, used) in figures.items() if 0 < 0.99 * most <= used}
    assert reached == set(FIGURES)


ASKS = "{ask: Go, who: anyone, timeout: 1h, on_timeout: %s, options: {Go: %s}}"
CALLS_B = "call: agent.b, with: {message: Go}"
CORNERS = {
    "a finally phase gets more turns by itself, even in chat": (
        {"agents/a": "script: {one: {set: {a: 1}, finally: tidy}, tidy: {prompt: Go}}", "settings": settings()},
        "chat",
        Habits(),
    ),
    "a call that the turn's clock cuts off is made again": (
        {
            "agents/a": "script: {x: {call: erp.get, next: y}, y: {call: erp.get, next: z}, z: {call: erp.get}}",
            "settings": settings(turn={"timeout": 15}),
        },
        "trigger",
        Habits(),
    ),
    "a step's summaries are among its requests": (
        {"agents/a": "description: A", "functions/f": "steps: {x: {prompt: Go}}", "settings": settings()},
        "function",
        Habits(),
    ),
    "items that are functions queue for one server": (
        {
            "agents/a": "description: A",
            "functions/f": "steps: {x: {for_each: [1, 2, 3], call: function.g}}",
            "functions/g": "steps: {x: {call: erp.get}}",
            "settings": settings(1),
        },
        "function",
        Habits(),
    ),
    "an answer to a child's question renews its caller's limits": (
        {
            "agents/a": f"script: {{x: {{prompt: Go, next: y}}, y: {{{CALLS_B}, next: z}}, z: {{prompt: Go}}}}",
            "agents/b": f"script: {{x: {ASKS % ('y', 'y')}, y: {{prompt: Go}}}}",
            "settings": settings(firing={"tokens": 2500}),
        },
        "trigger",
        Habits(rounds=2, tokens=700),
    ),
    "a child's finally phase is past its caller's tokens and its own clock": (
        {
            "agents/a": f"script: {{x: {{{CALLS_B}}}}}",
            "agents/b": "script: {x: {prompt: Go, finally: y}, y: {prompt: Go}}",
            "settings": settings(firing={"tokens": 2500}, delegation={"timeout": 25}),
        },
        "trigger",
        Habits(),
    ),
    "a function that is out of time waits for its child's write to land": (
        {
            "agents/a": "description: A",
            "functions/f": "steps: {x: {call: erp.get}, y: {call: erp.get}, z: {call: function.g}}",
            "functions/g": "steps: {x: {call: erp.pay}}",
            "settings": settings(run_timeout=25),
        },
        "function",
        Habits(),
    ),
    "a model spends beside the task that it started": (
        {
            "agents/a": "tools: [agent.b]",
            "agents/b": "description: B",
            "settings": settings(turn={"rounds": 9, "tokens": 1200}, delegation={"wait": 0, "children": 1}),
        },
        "chat",
        Habits(),
    ),
}


@pytest.mark.parametrize("corner", CORNERS)
def test_the_worst_case_holds_where(tmp_path, corner):
    figures = compared(tmp_path, *CORNERS[corner])
    assert figures["seconds"][1] > CALL_SECONDS
    assert exceeded(figures) == {}
