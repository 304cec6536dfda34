import asyncio

import pytest

from bot.playground.model import Answer, ModelServer, call
from runtime.ports import Bounds
from tests.support.servers.outside import LOOKUP, after, fault_of, request, user


def kinds(reply):
    return [block["type"] for block in reply.content]


async def test_a_reply_streams_and_replays_with_its_thinking(model, open_models):
    models, heard = await open_models(), []
    model.play(Answer("Let me look.", [("lookup", {"id": "é1"})]), "It is paid.")
    first = await models.ask(request(tools=[LOOKUP], on_text=heard.append))
    second = await models.ask(request(user("Hello"), *after(first), tools=[LOOKUP]))
    assert len(heard) > 1 and "".join(heard) == "Let me look."
    assert (kinds(first), first.stop_reason) == (["thinking", "text", "tool_use"], "tool_use")
    assert first.content[2]["input"] == {"id": "é1"}
    assert (second.content[-1]["text"], second.stop_reason) == ("It is paid.", "end_turn")


async def test_later_rounds_and_other_runs_read_the_cache(model, open_models):
    models = await open_models()
    model.respond = lambda seen: "Done."
    first = await models.ask(request(tools=[LOOKUP]))
    later = await models.ask(request(user("Hello"), *after(first), tools=[LOOKUP]))
    other = await models.ask(request(user("Something else"), tools=[LOOKUP]))
    assert first.usage.cache_read_tokens == 0
    assert later.usage.cache_read_tokens == first.usage.cache_write_tokens
    assert 0 < other.usage.cache_read_tokens < later.usage.cache_read_tokens


async def test_a_blank_system_prompt_moves_the_breakpoint_to_the_tools(model, open_models):
    model.play("Done.")
    await (await open_models()).ask(request(system=" ", tools=[LOOKUP]))
    assert "system" not in model.requests[0].body
    assert "cache_control" in model.requests[0].body["tools"][-1]


@pytest.mark.parametrize(
    ("answer", "kept"),
    [
        (Answer("Half", [("lookup", {})], stop_reason="max_tokens"), ["thinking", "text"]),
        (Answer("", [("lookup", {})], stop_reason="max_tokens"), []),
        (Answer("No.", [("lookup", {})], stop_reason="refusal"), ["thinking", "text"]),
        (Answer(" \n", [("lookup", {})]), ["thinking", "tool_use"]),
        (Answer(""), []),
    ],
)
async def test_only_what_can_be_replayed_is_kept(model, open_models, answer, kept):
    model.play(answer)
    reply = await (await open_models()).ask(request(tools=[LOOKUP]))
    assert (kinds(reply), reply.stop_reason) == (kept, answer.stop)
    assert bool(reply.detail) == (answer.stop == "refusal")


async def test_a_paused_reply_can_be_sent_back(model, open_models):
    models = await open_models()
    model.play(Answer("So far", stop_reason="pause_turn"), "The rest")
    paused = await models.ask(request())
    assert (await models.ask(request(user("Hello"), after(paused)[0]))).stop_reason == "end_turn"


async def test_max_tokens_comes_from_the_request_then_the_profile_then_the_default(model, open_models):
    model.respond = lambda seen: "Done."
    models = await open_models(options={"max_tokens": 100, "stop_sequences": ["END"]})
    replies = [
        await models.ask(request(options={"max_tokens": 7})),
        await models.ask(request()),
        await (await open_models()).ask(request()),
    ]
    assert [r.max_tokens for r in replies] == [seen.body["max_tokens"] for seen in model.requests] == [7, 100, 4096]
    assert model.requests[0].body["stop_sequences"] == ["END"]


@pytest.mark.parametrize("provider", ["anthropic", "openai_compatible"])
async def test_a_full_context_window_is_too_long(open_models, provider):
    async with ModelServer(context_window=50) as small:
        url = small.url + ("" if provider == "anthropic" else "/v1")
        models = await open_models(provider=provider, base_url=url)
        assert (await fault_of(models.ask(request(user("word " * 100))))).kind == "too_long"


async def test_a_missing_key_names_its_variable(model, open_models):
    fault = await fault_of((await open_models(api_key=None)).ask(request()))
    assert fault.kind == "rejected" and "ANTHROPIC_API_KEY" in fault.message
    assert model.requests == []


async def test_the_key_and_address_default_to_the_usual_variables(model, open_models):
    env = {"ANTHROPIC_API_KEY": model.api_key, "ANTHROPIC_BASE_URL": model.url}
    model.play(Answer(status=400, text=f"I dislike {model.api_key}"))
    fault = await fault_of((await open_models(api_key=None, base_url=None, env=env)).ask(request()))
    assert fault.message == "The model profile default answered 400: I dislike [secret]"


async def test_identity_follows_the_provider_and_the_model_only(open_models):
    changes = [{}, {"concurrency": 9}, {"model": "claude-haiku-5-5"}, {"provider": "openai_compatible"}]
    base, tuned, *others = [(await open_models(**change)).identity("default") for change in changes]
    assert base == tuned and len({base, *others}) == 3


@pytest.mark.parametrize("provider", ["anthropic", "openai_compatible"])
@pytest.mark.parametrize("overload", [Answer(status=529), Answer(status=429), Answer(error_event="overloaded_error")])
async def test_a_fallback_gets_no_thinking_and_the_first_model_can_come_back(
    model, open_models, profile_for, provider, overload
):
    spare = profile_for(provider, model="spare", price={"input": 1, "output": 1})
    models = await open_models(fallback="spare", others={"spare": spare})
    model.play(call("lookup"), overload, call("lookup"), call("lookup"), "Done.")
    messages, replies = [user("Hello")], []
    for _ in range(4):
        replies.append(await models.ask(request(*messages, tools=[LOOKUP])))
        messages += after(replies[-1])
    assert model.rejections == []
    assert [seen.body["model"] == "spare" for seen in model.requests] == [False, False, True, False, False]
    assert "thinking" not in str(model.requests[2].body)
    assert (kinds(replies[1]), replies[1].attempts) == (["tool_use"], 2)
    assert model.requests[3].body["messages"][1]["content"] == replies[0].content


@pytest.mark.parametrize(
    ("answers", "left", "kind"),
    [
        ([Answer(status=400)], None, "rejected"),
        ([Answer(status=529)], 1, "server_error"),
        ([Answer(status=529), Answer(status=401)], None, "server_error"),
    ],
)
async def test_a_fallback_hides_no_fault_and_adds_no_attempts(model, open_models, profile_for, answers, left, kind):
    models = await open_models(fallback="spare", others={"spare": profile_for(model="spare")})
    model.play(*answers)
    fault = await fault_of(models.ask(request(bounds=Bounds(attempts_left=left))))
    assert (fault.kind, fault.attempts, len(model.requests)) == (kind, len(answers), len(answers))


async def test_a_cancelled_request_is_not_retried_and_frees_its_place(model, open_models):
    models = await open_models(concurrency=1, retry={"max_attempts": 8})
    model.play(Answer(hold=asyncio.Event()), "Next")
    held = asyncio.create_task(models.ask(request()))
    await model.asked(1)
    held.cancel()
    assert (await models.ask(request())).content[-1]["text"] == "Next"
    assert held.cancelled() and len(model.requests) == 2
