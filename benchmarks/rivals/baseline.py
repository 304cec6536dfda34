"""The baseline: Bolt with LangChain's agent, its human-in-the-loop middleware and a SQLite checkpoint at every step."""

import asyncio
from typing import Any

import aiosqlite
from anthropic import DefaultAioHttpClient
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_anthropic import ChatAnthropic
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.types import Command
from mcp import Client

from benchmarks.rivals import front


def adapt(erp: Client, tool: front.Json) -> StructuredTool:
    """Thinner than LangChain's own MCP adapter, which would add FastMCP to the baseline's costs."""

    async def use(**arguments: Any) -> str:
        return await front.use(erp, tool["name"], **arguments)

    schema = tool["input_schema"]
    return StructuredTool(name=tool["name"], description=tool["description"], args_schema=schema, coroutine=use)


async def main() -> None:
    async with front.erp() as erp, aiosqlite.connect("bot.db") as database, DefaultAioHttpClient() as http:
        await database.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL")
        agent = create_agent(
            ChatAnthropic(model=front.MODEL, max_tokens=4096, streaming=True, http_async_client=http),
            [adapt(erp, tool) for tool in await front.tools_of(erp)],
            system_prompt=front.INSTRUCTIONS,
            middleware=[HumanInTheLoopMiddleware({front.WRITE: True})],
            checkpointer=AsyncSqliteSaver(database),
        )

        async def go(thread: str, input: Any) -> front.Reply:
            state = await agent.ainvoke(input, {"configurable": {"thread_id": thread}}, durability="sync")
            if waiting := state.get("__interrupt__"):
                return waiting[0].value["action_requests"][0]["args"]
            return state["messages"][-1].text

        await front.serve(
            lambda thread, text: go(thread, {"messages": [{"role": "user", "content": text}]}),
            lambda thread: go(thread, Command(resume={"decisions": [{"type": "approve"}]})),
        )


if __name__ == "__main__":
    asyncio.run(main())
