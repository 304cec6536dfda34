"""What the rivals share: Bolt over Socket Mode, with the same HTTP transports as Handrail and one MCP session."""

import asyncio
import json
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from typing import Any

import aiohttp
from mcp import Client, StdioServerParameters
from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

Json = dict[str, Any]
Reply = str | Json
"""An answer, or the arguments of a write that waits for approval."""

MODEL = "claude-sonnet-5-6"
INSTRUCTIONS = "You help the finance team. Be brief."
WRITE = "erp__post_payment"


def erp() -> Client:
    server = StdioServerParameters(command=sys.executable, args=[os.environ["ERP_SERVER"]])
    return Client(server, validate_tool_results=False)


async def tools_of(client: Client) -> list[Json]:
    return [
        {"name": f"erp__{tool.name}", "description": tool.description, "input_schema": tool.input_schema}
        for tool in (await client.list_tools()).tools
    ]


async def use(client: Client, name: str, /, **arguments: Any) -> str:
    return json.dumps((await client.call_tool(name.removeprefix("erp__"), arguments)).structured_content)


def _card(arguments: Json) -> list[Json]:
    buttons = [
        {"type": "button", "action_id": label.lower(), "text": {"type": "plain_text", "text": label}}
        for label in ("Approve", "Deny")
    ]
    question = {"type": "section", "text": {"type": "plain_text", "text": f"Run {WRITE}? {json.dumps(arguments)}"}}
    return [question, {"type": "actions", "elements": buttons}]


async def serve(hear: Callable[[str, str], Awaitable[Reply]], approve: Callable[[str], Awaitable[Reply]]) -> None:
    """Until SIGTERM. Both take the thread."""
    stopping = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopping.set)
    async with aiohttp.ClientSession() as session:
        slack = AsyncWebClient(os.environ.pop("SLACK_BOT_TOKEN"), os.environ["SLACK_API_URL"], session=session)
        app = AsyncApp(client=slack, request_verification_enabled=False)

        async def post(channel: str, thread: str, reply: Reply) -> None:
            content = {"text": reply} if isinstance(reply, str) else {"text": "Approve?", "blocks": _card(reply)}
            await slack.chat_postMessage(channel=channel, thread_ts=thread, **content)

        @app.event("message")
        async def message(event: Json) -> None:
            if "subtype" not in event:
                thread = event.get("thread_ts", event["ts"])
                await post(event["channel"], thread, await hear(thread, event["text"]))

        @app.action("approve")
        async def click(ack: AsyncAck, body: Json) -> None:
            await ack()
            channel, card = body["channel"]["id"], body["message"]
            closing = asyncio.create_task(slack.chat_update(channel=channel, ts=card["ts"], text="Approved", blocks=[]))
            await post(channel, card["thread_ts"], await approve(card["thread_ts"]))
            await closing

        handler = AsyncSocketModeHandler(app, os.environ["SLACK_APP_TOKEN"])
        await handler.connect_async()
        print(json.dumps({"event": "running", "http": None}), file=sys.stderr, flush=True)
        await stopping.wait()
        await handler.close_async()
