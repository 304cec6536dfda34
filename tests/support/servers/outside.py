"""Shorthands for tests that call models and tools directly."""

import asyncio

import pytest

from runtime.ports import Bounds, Fault, Request, Sending

PROVIDERS = pytest.mark.parametrize("provider", ["anthropic", "openai_compatible", "bedrock", "vertex"])
LOOKUP = {"name": "lookup", "description": "Looks it up", "input_schema": {"type": "object"}}


def request(*messages, system="Be brief.", profile="default", **more):
    return Request(profile, system, list(messages) or [user("Hello")], **more)


def user(content):
    return {"role": "user", "content": content}


def after(reply, text="Go on"):
    """The reply as a message, and the message that answers it."""
    results = [
        {"type": "tool_result", "tool_use_id": block["id"], "content": "found"}
        for block in reply.content
        if block["type"] == "tool_use"
    ]
    return [{"role": "assistant", "content": reply.content}, user(results or text)]


def sending(effect="read", before=None, **bounds):
    return Sending("key-1", effect, Bounds(**bounds), before)


async def forever(*_):
    await asyncio.Event().wait()


async def fault_of(awaitable):
    with pytest.raises(Fault) as caught:
        await awaitable
    return caught.value


async def settle():
    """Let every task that can go on without input or time do so."""
    for _ in range(50):
        await asyncio.sleep(0)
