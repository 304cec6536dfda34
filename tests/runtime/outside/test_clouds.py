"""Claude on Bedrock and Vertex. Every profile here has credentials, so no SDK goes looking for its own."""

import sys

import pytest
from aiohttp import web

from bot.playground.model import Answer
from tests.support.servers.clouds import AWS_KEYS
from tests.support.servers.outside import LOOKUP, after, fault_of, request, user

BEDROCK_ID = "eu.anthropic.claude-haiku-4-5-20251001-v1:0"
VERTEX_ID = "claude-haiku-4-5@20251001"
VERTEX_PATH = f"/projects/acme/locations/eu-west-1/publishers/anthropic/models/{VERTEX_ID}:streamRawPredict"


@pytest.mark.parametrize(
    ("profile", "path"),
    [
        ({"provider": "bedrock", "model": BEDROCK_ID}, f"/model/{BEDROCK_ID}/invoke-with-response-stream"),
        ({"provider": "vertex", "model": VERTEX_ID}, VERTEX_PATH),
    ],
)
async def test_a_conversation_streams_replays_its_thinking_and_is_priced(model, clouds, open_models, profile, path):
    models, heard, opening = await open_models(**profile), [], user("Hello")
    model.play(Answer("Let me look.", [("lookup", {"id": "é1"})]), "It is paid.")
    first = await models.ask(request(opening, tools=[LOOKUP], on_text=heard.append))
    second = await models.ask(request(opening, *after(first), tools=[LOOKUP]))
    assert ("".join(heard), first.content[-1]["input"]) == ("Let me look.", {"id": "é1"})
    assert second.content[-1]["text"] == "It is paid." and second.usage.dollars > 0
    assert clouds.requests[0].path == path
    assert model.requests[1].messages[1]["content"][0]["type"] == "thinking"
    assert "cache_control" in model.requests[1].messages[-1]["content"][-1] and opening == user("Hello")


async def test_bedrock_requests_are_signed_with_the_usual_variables(model, open_models, monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.delenv("AWS_BEARER_TOKEN_BEDROCK", raising=False)
    profile, env = {"provider": "bedrock", "api_key": None, "region": None}, AWS_KEYS | {"AWS_REGION": "eu-west-1"}
    model.play("Signed.")
    assert (await (await open_models(env=env, **profile)).ask(request())).content[-1]["text"] == "Signed."
    wrong = await open_models(env=env | {"AWS_SECRET_ACCESS_KEY": "another-secret"}, **profile)
    fault = await fault_of(wrong.ask(request()))
    assert (fault.kind, fault.status) == ("rejected", 403) and "security token is invalid" in fault.message


@pytest.mark.parametrize(
    ("provider", "key", "variable"),
    [
        ("bedrock", "region", "AWS_REGION"),
        ("vertex", "region", "CLOUD_ML_REGION"),
        ("vertex", "project", "ANTHROPIC_VERTEX_PROJECT_ID"),
    ],
)
async def test_a_missing_setting_is_named(clouds, open_models, provider, key, variable):
    fault = await fault_of((await open_models(provider=provider, **{key: None})).ask(request()))
    assert (fault.kind, clouds.requests) == ("rejected", []) and variable in fault.message


async def test_a_missing_extra_is_named_before_anything_is_sent(clouds, open_models, monkeypatch):
    monkeypatch.setitem(sys.modules, "botocore.eventstream", None)
    fault = await fault_of((await open_models(provider="bedrock")).ask(request()))
    assert "handrail[bedrock]" in fault.message and clouds.requests == []


async def test_a_reply_that_is_no_event_stream_is_invalid(clouds, open_models):
    clouds.answer = lambda request: web.Response(text="<html>Sign in to the proxy</html>")
    assert (await fault_of((await open_models(provider="bedrock")).ask(request()))).kind == "invalid"
