"""The openai_compatible provider."""

import json

import pytest
from aiohttp import web

from bot.playground.model import Answer, call
from tests.support.servers.outside import LOOKUP, PROVIDERS, after, fault_of, request, user
from tests.support.servers.web import Site

SCHEMA = {"type": "object", "properties": {"odd": {"type": "boolean"}}}
FINISH = {"name": "finish_phase", "description": "Gives the result", "input_schema": SCHEMA}
NATIVE = pytest.mark.parametrize("profile", [{"output_mode": "native"}, {"supports_tools": False}])


@pytest.fixture
def open_chat(open_models):
    return lambda **profile: open_models(provider="openai_compatible", **profile)


def streaming(*deltas, finish_reason="stop", usage=None, headers=None):
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
    chunks.append({"choices": [{"finish_reason": finish_reason}], "usage": usage})
    text = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
    return lambda request: web.Response(text=text, content_type="text/event-stream", headers=headers)


async def test_calls_and_their_results_make_the_round_trip(model, open_chat):
    models, heard = await open_chat(), []
    model.play(Answer("Let me look.", [("lookup", {"id": "é1"}), ("lookup", {"id": "2"})]), "Both are paid.")
    first = await models.ask(request(tools=[LOOKUP], on_text=heard.append))
    said, results = after(first)
    results["content"][1]["is_error"] = True
    second = await models.ask(request(user("Hello"), said, results, user("Hurry"), user("Please"), tools=[LOOKUP]))
    assert ("".join(heard), first.stop_reason) == ("Let me look.", "tool_use")
    assert [block["input"] for block in first.content[1:]] == [{"id": "é1"}, {"id": "2"}]
    assert second.content == [{"type": "text", "text": "Both are paid."}]
    assert [(message["role"], message["content"]) for message in model.requests[1].body["messages"]] == [
        ("system", "Be brief."),
        ("user", "Hello"),
        ("assistant", "Let me look."),
        ("tool", "found"),
        ("tool", "Error: found"),
        ("user", "Hurry\n\nPlease"),
    ]


@pytest.mark.parametrize(("profile", "tools"), [({}, [FINISH]), ({"output_mode": "native"}, [LOOKUP, FINISH])])
async def test_structured_output_is_a_tool_by_default_and_beside_other_tools(model, open_chat, profile, tools):
    model.play(call("finish_phase", odd=True))
    reply = await (await open_chat(**profile)).ask(request(tools=tools))
    assert reply.content[0]["input"] == {"odd": True}
    assert "finish_phase" in model.requests[0].tools and "response_format" not in model.requests[0].body


@NATIVE
async def test_native_output_comes_back_as_the_call_and_can_be_corrected(model, open_chat, profile):
    models, heard = await open_chat(**profile), []
    model.play('{"odd": 1}', '{"odd": true}')
    first = await models.ask(request(tools=[FINISH], on_text=heard.append))
    second = await models.ask(request(user("Hello"), *after(first), tools=[FINISH]))
    assert (second.stop_reason, heard) == ("tool_use", [])
    assert [(block["name"], block["input"]) for block in second.content] == [("finish_phase", {"odd": True})]
    body = model.requests[1].body
    assert "tools" not in body and body["response_format"]["json_schema"]["schema"] == SCHEMA
    assert body["messages"][2:] == [{"role": "assistant", "content": '{"odd": 1}'}, user("found")]


@pytest.mark.parametrize("answer", [Answer("It is odd."), Answer("[1]"), Answer("{}", stop_reason="max_tokens")])
async def test_native_output_that_is_no_finished_object_stays_text(model, open_chat, answer):
    model.play(answer)
    reply = await (await open_chat(output_mode="native")).ask(request(tools=[FINISH]))
    assert (reply.content, reply.stop_reason) == ([{"type": "text", "text": answer.text}], answer.stop)


async def test_a_tool_that_takes_an_array_of_anything_is_accepted(model, open_chat):
    model.play("Fine.")
    tool = LOOKUP | {"input_schema": {"type": "object", "properties": {"ids": {"type": "array"}}}}
    assert (await (await open_chat()).ask(request(tools=[tool]))).stop_reason == "end_turn"


async def test_a_model_without_tools_is_never_sent_any(model, open_chat):
    fault = await fault_of((await open_chat(supports_tools=False)).ask(request(tools=[LOOKUP])))
    assert (fault.kind, model.requests) == ("rejected", []) and "supports_tools" in fault.message


@pytest.mark.parametrize("stop_reason", ["max_tokens", "refusal"])
async def test_an_unfinished_reply_makes_no_call(model, open_chat, stop_reason):
    model.play(Answer(calls=[("lookup", {})], stop_reason=stop_reason))
    reply = await (await open_chat()).ask(request(tools=[LOOKUP]))
    assert (reply.content, reply.stop_reason) == ([], stop_reason)


async def test_max_completion_tokens_replaces_max_tokens(model, open_chat):
    model.play("Done.")
    reply = await (await open_chat(options={"max_completion_tokens": 9})).ask(request())
    assert reply.max_tokens == 9 and "max_tokens" not in model.requests[0].body


@pytest.mark.parametrize("key", ["max_tokens", "max_completion_tokens"])
async def test_a_steps_longest_reply_holds_by_either_name_and_on_the_fallback(model, open_chat, profile_for, key):
    model.play(Answer(status=529), "Done.")
    spare = {"spare": profile_for(model="spare")}
    models = await open_chat(options={"max_completion_tokens": 9000}, fallback="spare", others=spare)
    await models.ask(request(options={key: 9}))
    first, second = (seen.body for seen in model.requests)
    assert (first["max_completion_tokens"], second["max_tokens"]) == (9, 9)
    assert "max_tokens" not in first and "max_completion_tokens" not in second


@pytest.mark.parametrize(
    ("code", "kind", "requests"), [("insufficient_quota", "rejected", 1), ("rate_limit_exceeded", "rate_limit", 3)]
)
async def test_a_spent_quota_is_a_lasting_fault_though_it_comes_as_a_429(open_chat, code, kind, requests):
    body = {"error": {"message": "See your plan.", "type": code, "param": None, "code": code}}
    async with Site(lambda _: web.json_response(body, status=429)) as site:
        models = await open_chat(base_url=site.url, retry={"max_attempts": 3, "initial_delay_seconds": 0})
        fault = await fault_of(models.ask(request()))
    assert (fault.kind, len(site.requests), "See your plan." in fault.message) == (kind, requests, True)


async def test_a_loose_server_still_gives_distinct_calls_and_a_count(open_chat):
    whole = {"tool_calls": [{"id": "0", "function": {"name": "lookup", "arguments": ""}}]}
    async with Site(streaming(whole, whole)) as site:
        models = await open_chat(base_url=site.url, api_key=None)
        first = await models.ask(request(tools=[LOOKUP]))
        second = await models.ask(request(user("Hello"), *after(first), tools=[LOOKUP]))
    assert len({block["id"] for block in first.content + second.content}) == 4
    assert first.stop_reason == "tool_use" and second.usage.tokens > first.usage.tokens > 0


async def test_cached_tokens_are_counted_apart(open_chat):
    usage = {"prompt_tokens": 100, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 80}}
    async with Site(streaming({"content": "Hi"}, usage=usage)) as site:
        counted = (await (await open_chat(base_url=site.url)).ask(request())).usage
    assert (counted.input_tokens, counted.cache_read_tokens, counted.output_tokens) == (20, 80, 5)


@pytest.mark.parametrize("arguments", ['{"id": ', "[1]", '{"id": NaN}'])
async def test_arguments_that_are_no_json_object_are_invalid(open_chat, arguments):
    async with Site(streaming({"tool_calls": [{"function": {"name": "lookup", "arguments": arguments}}]})) as site:
        assert (await fault_of((await open_chat(base_url=site.url)).ask(request(tools=[LOOKUP])))).kind == "invalid"


@pytest.mark.parametrize(("server", "connections"), [("llama.cpp", 4), ("nginx", 2)])
async def test_connections_are_reused_except_to_a_server_known_to_drop_them(open_chat, server, connections):
    async with Site(streaming({"content": "Hi"}, headers={"Server": server})) as site:
        models = await open_chat(base_url=site.url)
        for _ in range(4):
            await models.ask(request())
    assert len({id(each.protocol) for each in site.requests}) == connections


@PROVIDERS
async def test_a_key_follows_no_redirect(open_models, provider):
    async with Site() as other, Site(lambda _: web.Response(status=307, headers={"Location": other.url})) as site:
        fault = await fault_of((await open_models(provider=provider, base_url=site.url)).ask(request()))
    assert (fault.status, other.requests) == (307, [])
