import asyncio

import pytest

from tests.support.front import NARROW_KEY, all_runs, mcp_client, serving


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_key_lists_and_calls_only_the_agents_that_it_reaches(tmp_path, mode):
    async with serving(tmp_path, delegation={"wait": 0}) as api:
        other = await api.start()
        async with mcp_client(api.url, NARROW_KEY, mode) as client:
            invoice, check = (await client.list_tools()).tools
            assert (invoice.name, check.name) == ("agent__invoice", "check_task")
            assert invoice.input_schema["properties"]["input"]["required"] == ["invoice"]
            for tool, arguments, cause in [
                ("agent__helper", {"message": "Hi"}, "no tool"),
                ("check_task", {"task_id": other}, "no run"),
                ("check_task", {}, "task_id: Field required"),
                ("agent__invoice", {"input": {}}, "invoice: is required"),
                ("agent__invoice", {"invoice": "INV-1"}, "Unknown field `invoice`"),
            ]:
                result = await client.call_tool(tool, arguments)
                assert result.is_error
                assert cause in result.content[0].text
            assert len(await all_runs(api.store)) == 1
            begun = await client.call_tool("agent__invoice", {"input": {"invoice": "INV-1"}})
        assert begun.structured_content["task_id"] == (await all_runs(api.store))[1].id


async def test_a_full_queue_is_an_error_result(tmp_path):
    async with serving(tmp_path, concurrency=1, queue_limit=0) as api, mcp_client(api.url) as client:
        await api.start()
        result = await client.call_tool("agent__helper", {"message": "Hi"})
        assert (result.is_error, "queue is full" in result.content[0].text) == (True, True)


async def test_closing_hands_a_waiting_caller_its_task_id(api):
    async with mcp_client(api.url) as client:
        await client.list_tools()
        call = asyncio.create_task(client.call_tool("agent__helper", {"message": "Hi"}))
        while not (rows := await all_runs(api.store)):
            assert not call.done()
        await api.server.close()
        assert rows[0].id in (await call).content[0].text
