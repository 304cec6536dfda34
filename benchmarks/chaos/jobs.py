"""The work: five kinds of run, the model that plays them, and the tools that they call."""

import asyncio
import random
import re
from dataclasses import dataclass, field

from bot.playground.model_answers import Answer, call

KINDS = ("chat", "approval", "script", "function", "delegation")
ASKER, APPROVER, BYSTANDER = "U0CLERK", "U0MANAGER", "U0ENGINEER"
HOOK_SECRET = "secret-of-the-chaos-run"
CHANNELS = 20
PARTS = 3
_MODEL_FAULTS = (
    *(Answer(status=status) for status in (429, 500, 529)),
    Answer("It was going so well", cut=True),
    Answer("It was going so well", error_event="overloaded_error"),
)


@dataclass
class Job:
    number: int
    kind: str
    approve: bool
    acknowledged: bool = False
    clicked: list = field(default_factory=list)
    """The cards on which the bot acknowledged a click."""

    @property
    def name(self):
        return f"job{self.number:05}"

    @property
    def channel(self):
        return f"#chaos-{self.number % CHANNELS}"

    @property
    def writes(self):
        """The ids that belong in the ledger, once each."""
        if self.kind == "function":
            return [f"{self.name}-{part}" for part in range(PARTS)]
        return [self.name] if self.kind != "chat" and self.approve else []


def plan(count):
    return [Job(number, KINDS[number % len(KINDS)], random.random() < 0.75) for number in range(count)]


def name_in(text):
    return found[0] if (found := re.search(r"job\d{5}", text)) else None


def configure(team, lease, fault_rate=0.0, pace=1.0):
    """`pace` scales how long tools and the model take."""
    for number in range(CHANNELS):
        team.slack.workspace.add_channel(f"C0CHAOS{number}", f"chaos-{number}")

    async def slowly(arguments):
        # The ledger has the call by now, so a kill in this time loses only the reply.
        await asyncio.sleep(pace * random.uniform(0, 0.3))
        return {"receipt": "R"}

    team.erp.add("look", slowly)
    team.erp.add("pay", slowly, "write")
    team.model.respond = lambda seen: _respond(seen, fault_rate, pace)
    wide = {"concurrency": 16, "queue_limit": 1000}
    team.settings(
        models={"default": wide},
        mcp={"erp": wide},
        execution={"concurrency": 8, "queue_limit": 1000, "recovery": {"lease": lease}},
    )
    pay = {"tool": "erp.pay", "approval": {"who": [APPROVER]}}
    team.agent("helper", {"instructions": "Help.", "tools": ["erp.look", pay, "agent.payer"]})
    team.agent("payer", {"description": "Pays", "instructions": "You are the payer.", "tools": [pay]})
    arguments, done = {"id": "{{ input.id }}"}, {"say": "Finished {{ input.id }}."}
    question = {"ask": "Pay {{ input.id }}?", "who": [APPROVER], "timeout": "4h", "on_timeout": "done"}
    script = {
        "look": {"call": "erp.look", "with": arguments, "next": "ask"},
        "ask": question | {"options": {"Approve": "pay", "Deny": "done"}},
        "pay": {"call": "erp.pay", "with": arguments, "next": "done"},
    }
    team.agent("script", {"script": script | {"done": done}})
    team.agent(
        "function", {"script": {"all": {"call": "function.parts", "with": arguments, "next": "done"}, "done": done}}
    )
    each = {"for_each": list(range(PARTS)), "call": "erp.pay", "with": {"id": "{{ input.id }}-{{ item }}"}}
    team.function("parts", {"input": {"id": "string"}, "steps": {"pay": each}})
    for agent in ("script", "function"):
        hook = {"secret": HOOK_SECRET, "key": "{{ input.id }}"}
        team.trigger(agent, {"agent": agent, "webhook": hook, "channel": "{{ input.channel }}"})


async def _respond(seen, fault_rate, pace):
    # Now and then a reply is slow enough to be streamed.
    await asyncio.sleep(pace * (1.2 if random.random() < 0.05 else random.uniform(0, 0.1)))
    if random.random() < fault_rate:
        return random.choice(_MODEL_FAULTS)
    name, is_payer = name_in(seen.transcript), "You are the payer." in seen.system
    results = [block for message in seen.messages for block in message["content"] if block["type"] == "tool_result"]
    if results and "check_task" in repr(results[-1].get("content")):
        return call("check_task", task_id=re.search(r"r[0-9a-f]{20,}", repr(results[-1]["content"]))[0])
    if results:
        return "That is dealt with." if is_payer else f"Finished {name}."
    if is_payer or f"approval {name}" in seen.transcript:
        return call("erp__pay", id=name)
    return call("agent__payer", message=name) if f"delegation {name}" in seen.transcript else call("erp__look", id=name)
