"""The scripted model, through the real SDK, against the example's real servers."""

import json
from pathlib import Path

import pytest

from bot.playground.model import ModelServer
from bot.playground.scripted import REPERTOIRE, SUGGESTIONS, respond
from runtime.clock import Clock
from runtime.config.loader import load
from runtime.config.settings import Settings
from runtime.fields import object_schema
from runtime.outside.models import ModelProfiles
from runtime.outside.tools import ToolProfiles
from runtime.ports import Fault, Request
from runtime.record.transcript import answer_in, text_block
from runtime.templates import fill_text
from tests.support.servers.outside import sending, user

ASK, PAY, SETTLE, DEPLOY, AUDIT = (each.text for each in SUGGESTIONS)
DIFFERENCE = "It bills $4,920.00 for 12 monitors, and PO-7002 ordered 10 for $4,100.00. 12 were delivered."


def wrote(text, aside=""):
    return text_block(f"Clerk (U0CLERK) wrote, Mon 4 Jan 09:00{aside}:\n> {text}")


class Stage:
    def __init__(self, config, models, tools):
        self.config, self.models, self.tools = config, models, tools
        self.messages = []
        self.answer_payment = self.run

    async def run(self, name, arguments):
        try:
            return (await self.tools.call(name.replace("__", "."), arguments, sending("write"))).text
        except Fault as fault:
            return fault.message

    async def play(self, *blocks, offered=None, finish=None, rounds=99):
        """Gives the answer, the arguments of `finish_phase`, or None when the rounds run out."""
        tools = (
            [{"name": "finish_phase", "description": "Ends", "input_schema": object_schema(finish)}] if finish else []
        )
        for entry in self.config.agents["helper"].tools if offered is None else offered:
            tool = await self.tools.describe(entry.tool)
            tools.append({"name": entry.tool.replace(".", "__"), "description": "", "input_schema": tool.schema})
        self.messages.append(user(list(blocks)))
        for _ in range(rounds):
            reply = await self.models.ask(Request("default", "Be brief.", list(self.messages), tools))
            self.messages.append({"role": "assistant", "content": reply.content})
            if reply.stop_reason != "tool_use":
                return answer_in(reply.content)
            (use,) = (block for block in reply.content if block["type"] == "tool_use")
            if use["name"] == "finish_phase":
                self.messages = []
                return use["input"]
            run = self.answer_payment if use["name"] == "erp__post_payment" else self.run
            result = await run(use["name"], use["input"])
            self.messages.append(user([{"type": "tool_result", "tool_use_id": use["id"], "content": result}]))
        return None


@pytest.fixture
async def stage():
    async with ModelServer(respond) as server:
        config = load(Path(__file__).parents[3] / "config", env={}, offline=True)
        profile = {"model": "claude-sonnet-5-6", "base_url": server.url, "api_key": server.api_key}
        config.settings = Settings(
            models={"default": profile | {"allow_insecure_http": True}}, mcp={"erp": config.settings.mcp["erp"]}
        )
        models, tools = ModelProfiles(config, Clock()), ToolProfiles(config, Clock())
        await models.start()
        yield Stage(config, models, tools)
        await tools.close()
        await models.close()
        assert server.rejections == []


async def test_its_answers_follow_what_the_server_holds(stage):
    monday = text_block(stage.config.triggers["monday"].message)
    assert "Unpaid invoices: 6, for $22,380.00" in await stage.play(monday)
    assert await stage.play(wrote(ASK)) == f"**INV-1002** from Hardware supplier is unpaid. {DIFFERENCE}"
    assert "is unpaid" in await stage.play(wrote("do not pay INV-1002 yet"))
    assert await stage.play(wrote("OK, pay it")) == "Paid Hardware supplier $4,920.00 for INV-1002. Receipt PAY-1002."
    assert "is paid" in await stage.play(wrote("and inv 1002 now?"))
    assert await stage.play(wrote("Pay INV-1002")) == "INV-1002 is already paid."
    assert "Unpaid invoices: 5, for $17,460.00" in await stage.play(monday)
    assert "There is no invoice INV-9." in await stage.play(wrote("pay INV-9"))


async def test_it_reports_a_denied_or_edited_payment_as_it_was(stage):
    async def deny(name, arguments):
        return "The call was denied."

    async def edit(name, arguments):
        return "An approver edited the arguments.\n" + await stage.run(name, arguments | {"amount": 1240})

    stage.answer_payment = deny
    assert await stage.play(wrote(PAY)) == "I stopped at `erp__post_payment`. The call was denied."
    stage.answer_payment = edit
    assert await stage.play(wrote(PAY)) == "Paid Paper supplier $1,240.00 for INV-1001. Receipt PAY-1001."


async def test_the_audit_outlasts_one_turn_and_ends_in_the_next(stage):
    rounds = stage.config.agents["helper"].turn_limits(stage.config.settings.execution).rounds
    assert await stage.play(wrote(AUDIT), rounds=rounds) is None
    answer = await stage.play(wrote("pay INV-1001", ", not addressed to you"), wrote("Go on."), rounds=rounds)
    assert answer.startswith("I audited 6 invoices.") and DIFFERENCE in answer


async def test_it_collects_a_scripts_input_and_plays_its_prompt_phase(stage):
    invoice, deploy = stage.config.agents["invoice"], stage.config.agents["deploy"]
    assert await stage.play(wrote(DEPLOY), offered=[], finish=deploy.input) == {"service": "checkout"}
    assert await stage.play(wrote("ship it"), offered=[], finish=deploy.input) == "Which service: checkout or search?"
    assert await stage.play(wrote("Search."), offered=[], finish=deploy.input) == {"service": "search"}
    assert await stage.play(wrote(SETTLE), offered=[], finish=invoice.input) == {"invoice": "INV-1002"}

    review = invoice.script["review"]
    results = {
        "bill": json.loads(await stage.run("erp__get_invoice", {"invoice": "INV-1002"})),
        "order": json.loads(await stage.run("erp__get_order", {"order": "PO-7002"})),
    }
    told = text_block(f"{json.dumps(results, indent=1)}\n\n{fill_text(review.prompt, results)}")
    assert await stage.play(wrote(SETTLE), told, offered=review.tools, finish=review.output) == {"summary": DIFFERENCE}


async def test_to_anything_else_it_says_that_it_is_scripted_and_calls_no_unlisted_tool(stage):
    assert await stage.play(wrote("write me a poem")) == REPERTOIRE
    stage.messages = []
    assert (await stage.play(wrote(PAY), offered=[])).endswith(REPERTOIRE)


async def test_another_agents_fields_come_from_the_thread_or_else_are_placeholders(stage):
    kinds = {"symptom": "string", "count": "integer", "suspect": "string"}
    said = wrote('symptom="stale prices" count=3')
    filled = await stage.play(said, offered=[], finish={name: {"type": kind} for name, kind in kinds.items()})
    assert filled == {"symptom": "stale prices", "count": 3, "suspect": "(scripted suspect)"}
