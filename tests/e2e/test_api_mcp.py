"""The MCP SDK's client calls Handrail's agents."""

import asyncio

import pytest

from bot.playground.model_answers import Answer
from tests.support.front import mcp_client
from tests.support.team import API_KEY, MANAGER
from tests.support.unattended import payments, with_invoices


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_quick_agent_gives_its_answer(team, mode):
    team.model.play("Forty-two.")
    await team.start()
    async with mcp_client(team.url, API_KEY, mode) as client:
        result = await client.call_tool("agent__helper", {"message": "How many?"})
    assert (result.is_error, result.content[0].text) == (False, "Forty-two.")
    assert "How many?" in team.model.requests[0].transcript


async def slow_task(team, client):
    team.model.play(answer := Answer("At last.", hold=asyncio.Event()))
    calling = asyncio.create_task(client.call_tool("agent__helper", {"message": "Think hard"}))
    await team.model.asked()
    while not calling.done():
        team.clock.skip(30)
        await asyncio.wait([calling], timeout=2)
    task = calling.result().structured_content
    assert task["status"] == "running"
    return answer, {"task_id": task["task_id"]}


async def test_a_slow_agent_gives_a_task_id_that_check_task_collects(team):
    team.settings(execution={"model_timeout": 600}, models={"default": {"request_timeout": 600}})
    await team.start()
    async with mcp_client(team.url, API_KEY) as client:
        answer, task = await slow_task(team, client)
        answer.hold.set()
        assert (await client.call_tool("check_task", task)).content[0].text == "At last."


async def test_a_task_fails_at_the_delegation_timeout(team):
    limits = {"model_timeout": 600, "turn": {"timeout": 600}}
    team.settings(execution=limits, models={"default": {"request_timeout": 600}})
    await team.start()
    async with mcp_client(team.url, API_KEY) as client:
        _, task = await slow_task(team, client)
        team.clock.skip(210)
        result = await client.call_tool("check_task", task)
    assert (result.is_error, result.structured_content["error"]["limit"]) == (True, "delegation.timeout")


async def test_a_task_outlasts_that_timeout_while_it_waits_for_a_person(team):
    with_invoices(team)
    team.settings(execution={"delegation": {"wait": 0}})
    await team.start()
    async with mcp_client(team.url, API_KEY) as client:
        begun = await client.call_tool("agent__invoice", {"input": {"invoice": "INV-1"}})
        task = {"task_id": begun.structured_content["task_id"]}
        card = await team.slack.posted("Pay 120", "#agent-ops")
        await team.rests(task["task_id"], "question")
        team.clock.skip(3600)
        assert "parked (question)" in (await client.call_tool("check_task", task)).content[0].text
        await team.slack.click(MANAGER, card, "Approve")
        await team.rests(task["task_id"], "completed")
        assert (await client.call_tool("check_task", task)).structured_content["output"] == {"paid": True}
    assert len(payments(team)) == 1
