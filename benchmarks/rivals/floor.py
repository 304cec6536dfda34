"""The floor: Bolt, anthropic and mcp, with nothing stored or checked."""

import asyncio
import json

from anthropic import AsyncAnthropic, AsyncStream, DefaultAioHttpClient

from benchmarks.rivals import front
from benchmarks.rivals.front import Json, Reply


async def ask(model: AsyncAnthropic, body: Json) -> list[Json]:
    blocks: list[Json] = []
    async for event in await model.post(
        "/v1/messages", cast_to=object, body=body, stream=True, stream_cls=AsyncStream[object]
    ):
        if event["type"] == "content_block_start":
            blocks.append(event["content_block"])
        elif event["type"] == "content_block_delta":
            for key in event["delta"].keys() - {"type"}:
                blocks[-1][key] = blocks[-1].get(key, "") + event["delta"][key]
        elif event["type"] == "content_block_stop" and "partial_json" in blocks[-1]:
            blocks[-1]["input"] = json.loads(blocks[-1].pop("partial_json"))
    return blocks


async def main() -> None:
    waiting: dict[str, list[Json]] = {}
    async with front.erp() as erp, AsyncAnthropic(http_client=DefaultAioHttpClient()) as model:
        request = {"model": front.MODEL, "max_tokens": 4096, "stream": True, "system": front.INSTRUCTIONS}
        request["tools"] = await front.tools_of(erp)

        async def go(thread: str, messages: list[Json]) -> Reply:
            while True:
                if messages[-1]["role"] == "assistant":
                    call = messages[-1]["content"][-1]
                    text = await front.use(erp, call["name"], **call["input"])
                    result = {"type": "tool_result", "tool_use_id": call["id"], "content": text}
                    messages.append({"role": "user", "content": [result]})
                blocks = await ask(model, request | {"messages": messages})
                messages.append({"role": "assistant", "content": blocks})
                if blocks[-1]["type"] == "text":
                    return blocks[-1]["text"]
                if blocks[-1]["name"] == front.WRITE:
                    waiting[thread] = messages
                    return blocks[-1]["input"]

        await front.serve(
            lambda thread, text: go(thread, [{"role": "user", "content": text}]),
            lambda thread: go(thread, waiting.pop(thread)),
        )


if __name__ == "__main__":
    asyncio.run(main())
