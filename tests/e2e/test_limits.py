"""Each count under `execution`: work at the limit is done, and one more is stopped under that setting's name."""

import itertools

import pytest

from bot.playground.model_answers import Answer, call
from runtime.ports import Usage
from runtime.record import events as e
from tests.support.work import Held, called, limit_of, player, ran, recorded, runs_of, stop_of, view

LOOK = call("erp__look")


@pytest.fixture(params=[0, 1], ids=["at", "past"])
def over(request):
    return request.param


@pytest.fixture(autouse=True)
def look(team):
    numbers = itertools.count()
    team.erp.add("look", lambda arguments: {"n": next(numbers)})


def outcome(run):
    return "completed" if run["status"] == "completed" else limit_of(run)


async def ends_or_parks(team, run, reason):
    """`completed`, or the stop."""
    row = await team.rests(run)
    return "completed" if row.status == "completed" else await stop_of(team, run, reason)


def steps(count, step=None):
    return {f"s{n}": step or {"set": {"n": n}} for n in range(count)}


def phases(count):
    return {f"p{n}": {"call": "erp.look"} | ({"next": f"p{n + 1}"} if n + 1 < count else {}) for n in range(count)}


def costing(tokens, answer=LOOK):
    return Answer(answer.text, answer.calls, input_tokens=tokens - 1, output_tokens=1)


# Admission


async def test_concurrency_and_queue_limit(team):
    team.erp.add("slow", held := Held())
    team.function("f", "steps: {go: {call: erp.slow}}")
    team.settings(mcp={"erp": {"concurrency": 100}})
    await team.start()
    runs = [await team.begin("function.f") for _ in range(4 + 16)]
    await called(team, "slow", 4)
    status, answer = await team.http("POST", "/v1/functions/f/runs", {})
    assert (status, "queue_limit" in answer["error"]["message"]) == (429, True)
    assert [(await team.row(run)).status for run in runs] == ["running"] * 4 + ["queued"] * 16
    held.let_go()
    for run in runs:
        await team.rests(run, "completed")


async def test_a_full_queue_refuses_neither_an_answer_nor_a_timer(team):
    slow = {"tool_timeout": 3600, "turn": {"timeout": 3600}, "firing": {"timeout": 3600}}
    team.settings(execution={"concurrency": 1, "queue_limit": 0} | slow, mcp={"erp": {"request_timeout": 3600}})
    team.erp.add("slow", held := Held())
    team.agent("helper", "script: {q: {ask: Go?, timeout: 1d, on_timeout: z, options: {Yes: z}}, z: {call: erp.look}}")
    team.agent("nap", "script: {nap: {wait: 600, next: z}, z: {call: erp.look}}")
    team.agent("busy", "script: {go: {call: erp.slow}}")
    await team.start()
    asked = await team.rests(await team.ask("Go"), "question")
    card = await team.slack.posted("Go?")
    napping = await team.rests(await team.begin("agent.nap"), "timer")
    await team.begin("agent.busy")
    await called(team, "slow")
    assert (await team.http("POST", "/v1/runs", {"agent": "nap"}))[0] == 429
    await team.slack.click("U0CLERK", card, "Yes")
    await team.slack.until(lambda: not card.buttons)
    team.clock.skip(600)
    held.let_go()
    for run in (asked, napping):
        await team.rests(run.id, "completed")


async def test_backlog(team, over):
    team.settings(execution={"backlog": 3})
    team.agent("one", "script: {go: {call: erp.look}}")
    team.trigger("each", "agent: one")
    start = {"start": "each", "for_each": list(range(3 + over)), "with": {"n": "{{ item }}"}}
    team.agent("job", {"script": {"go": start}})
    await team.start()
    assert outcome(await ran(team, "agent.job")) == ("backlog" if over else "completed")
    assert len(await runs_of(team, "agent.one")) == (0 if over else 3)


@pytest.mark.parametrize("work", ["agent.job", "function.job"])
async def test_unattended_work_gives_its_place_to_a_person_between_rounds(team, work):
    team.settings(execution={"concurrency": 1})
    team.erp.add("slow", held := Held())
    player(team, "job", "erp.slow")
    team.function("job", "steps: {first: {call: erp.slow}, then: {prompt: Go on.}}")
    team.model.play(*[call("erp__slow")] * (work == "agent.job"), "For the person.", "For the job.")
    await team.start()
    run = await team.begin(work, {"go": True})
    await called(team, "slow")
    thread = await team.ask("Hello")
    await team.until(lambda: team.row(thread))
    held.let_go()
    await team.slack.posted("For the person.", thread=thread)
    assert (await view(team, run))["output"] == {"text": "For the job."}
    assert len(team.erp.calls) == 1


async def test_a_person_does_not_wait_for_an_unattended_parents_child(team):
    team.settings(execution={"concurrency": 1, "function": {"parallel": 1}})
    team.erp.add("slow", held := Held())
    team.function("f", "steps: {go: {call: erp.slow}}")
    team.agent("job", "script: {each: {for_each: [1, 2], call: function.f}}")
    team.agent("helper", "script: {go: {call: erp.look}}")
    await team.start()
    run = await team.begin("agent.job")
    await called(team, "slow")
    thread = await team.ask("Hello")
    await team.rests(thread, "completed")
    held.let_go()
    await team.rests(run, "completed")
    assert [each.tool for each in team.erp.calls] == ["slow", "look", "slow"]


# Functions


async def test_max_steps_of_a_function(team, over):
    team.function("f", {"steps": steps(32 + over)})
    await team.start()
    assert outcome(await ran(team, "function.f")) == ("max_steps" if over else "completed")


@pytest.mark.parametrize("last", ["inner", "outer"])
async def test_max_steps_counts_nested_steps_and_what_is_under_a_list_once(team, over, last):
    each = {"each": {"for_each": list(range(10)), "call": "function.inner"}}
    team.function("inner", {"steps": steps(20)})
    rest = steps(11 + over)
    team.function("outer", {"steps": rest | each if last == "inner" else each | rest})
    await team.start()
    assert outcome(await ran(team, "function.outer")) == ("max_steps" if over else "completed")


async def test_by_default_a_prompt_step_gets_three_one_tool_rounds_and_an_answer(team, over):
    team.function("f", "steps: {go: {prompt: Look., tools: [erp.look]}}")
    team.model.play(*[LOOK] * (3 + over), "Seen.")
    await team.start()
    assert outcome(await ran(team, "function.f")) == ("tool_calls_per_step" if over else "completed")
    assert (len(team.model.requests), len(team.erp.calls)) == (4, 3)


async def test_tool_calls_per_step_refuses_a_round_that_would_not_fit(team, over):
    team.function("f", "steps: {go: {prompt: Look., tools: [erp.look]}}")
    team.model.play(Answer(calls=LOOK.calls * (3 + over)), "Seen.")
    await team.start()
    assert outcome(await ran(team, "function.f")) == ("tool_calls_per_step" if over else "completed")
    assert len(team.erp.calls) == (0 if over else 3)


@pytest.mark.parametrize(("limit", "iterations", "most"), [("max_iterations", 2, 2), ("model_requests_per_step", 9, 4)])
async def test_the_replies_of_a_prompt_step(team, over, limit, iterations, most):
    team.settings(execution={"tool_calls_per_step": 99})
    team.function("f", {"steps": {"go": {"prompt": "Look.", "tools": ["erp.look"], "max_iterations": iterations}}})
    team.model.play(*[LOOK] * (most - 1 + over), "Seen.")
    await team.start()
    assert outcome(await ran(team, "function.f")) == (limit if over else "completed")
    assert (len(team.model.requests), len(team.erp.calls)) == (most, most - 1)


@pytest.mark.parametrize("by", ["profile", "step"])
async def test_model_requests_per_step_counts_retries(team, over, by):
    team.settings(
        models={"default": {"retry": {"max_attempts": 8 if by == "profile" else 1, "initial_delay_seconds": 0}}}
    )
    team.function("f", {"steps": {"go": {"prompt": "Hm.", "retry": 10 if by == "step" else 1}}})
    team.model.play(*[Answer(status=529)] * (3 + over), "Yes.")
    await team.start()
    assert outcome(await ran(team, "function.f")) == ("model_requests_per_step" if over else "completed")
    assert len(team.model.requests) == 4


async def test_function_calls_counts_tools_and_models(team, over):
    team.settings(execution={"function": {"calls": 6}})
    first = {"think": {"prompt": "Look.", "tools": ["erp.look"]}}
    team.function("f", {"steps": first | {"each": {"for_each": list(range(3 + over)), "call": "erp.look"}}})
    team.model.play(LOOK, "Seen.")
    await team.start()
    assert outcome(await ran(team, "function.f")) == ("function.calls" if over else "completed")
    assert len(team.model.requests) + len(team.erp.calls) == 6


async def test_function_calls_is_shared_by_nested_functions_side_by_side(team, over):
    team.settings(execution={"function": {"calls": 30 - over}})
    team.function("inner", {"steps": {"each": {"for_each": [1, 2, 3], "call": "erp.look"}}})
    team.function("outer", {"steps": {"each": {"for_each": list(range(10)), "call": "function.inner"}}})
    await team.start()
    assert outcome(await ran(team, "function.outer")) == ("function.calls" if over else "completed")
    assert len(team.erp.calls) <= 30 - over


@pytest.mark.parametrize(("own", "limit", "most"), [({}, "function.items", 1000), ({"max_items": 5}, "max_items", 5)])
@pytest.mark.parametrize("kind", ["function", "agent"])
async def test_a_list_over_its_limit_is_refused_before_any_call(team, over, kind, own, limit, most):
    each = {"for_each": "{{ input.list }}"} | own | ({"call": "erp.look"} if over else {"set": {}})
    team.function("f", {"steps": {"each": each}})
    team.agent("f", {"script": {"each": each}})
    await team.start()
    assert outcome(await ran(team, f"{kind}.f", {"list": [0] * (most + over)})) == (limit if over else "completed")
    assert not team.erp.calls


@pytest.mark.parametrize(("server", "at_once"), [(100, 8), (3, 3)])
async def test_function_parallel_and_the_profile_bound_the_items_at_once(team, server, at_once):
    held, inside, most = Held(), 0, 0

    async def slow(arguments):
        nonlocal inside, most
        most = max(most, inside := inside + 1)
        await held(arguments)
        inside -= 1
        return {}

    team.erp.add("slow", slow)
    team.settings(mcp={"erp": {"concurrency": server, "queue_limit": 0}})
    team.function("f", {"steps": {"each": {"for_each": list(range(20)), "call": "erp.slow"}}})
    await team.start()
    run = await team.begin("function.f")
    await called(team, "slow", at_once)
    assert len((await team.state(run)).visit.jobs) == 8
    held.let_go()
    assert all(item["ok"] for item in (await view(team, run))["output"])
    assert most == at_once


# Turns


async def test_max_steps_of_a_turn(team, over):
    team.agent("helper", {"script": phases(32 + over)})
    await team.start()
    stop = await ends_or_parks(team, await team.ask("Go"), "out_of_steps")
    assert (stop, len(team.erp.calls)) == (("max_steps", 32, 32) if over else "completed", 32)


async def test_turn_rounds(team, over):
    player(team, "helper", "erp.look", limits={"rounds": 9})
    team.model.play(*[LOOK] * (8 + over), "Seen.")
    await team.start()
    stop = await ends_or_parks(team, await team.ask("Go"), "out_of_rounds")
    assert (stop, len(team.model.requests)) == (("turn.rounds", 9, 9) if over else "completed", 9)


async def test_a_profiles_retry_is_no_new_round(team):
    team.settings(models={"default": {"retry": {"max_attempts": 3, "initial_delay_seconds": 0}}})
    player(team, "helper", "erp.look", limits={"rounds": 2})
    team.model.play(Answer(status=529), Answer(status=429), LOOK, "Seen.")
    await team.start()
    assert await ends_or_parks(team, await team.ask("Go"), "out_of_rounds") == "completed"
    assert len(team.model.requests) == 4


def test_tokens_are_input_cache_writes_output_and_a_tenth_of_cache_reads():
    assert Usage(input_tokens=1, output_tokens=20, cache_write_tokens=300, cache_read_tokens=40_000).tokens == 4321


async def test_turn_rounds_are_shared_by_the_items_of_a_phase(team, over):
    player(team, "helper", limits={"rounds": 5}, script={"each": {"for_each": [0] * (5 + over), "prompt": "Hm."}})
    team.model.respond = lambda seen: "Yes."
    await team.start()
    stop = await ends_or_parks(team, await team.ask("Go"), "out_of_rounds")
    assert (stop, len(team.model.requests)) == (("turn.rounds", 5, 5) if over else "completed", 5)


async def test_turn_tokens(team, over):
    team.settings(models={"default": {"context_window": 1_000_000}})
    player(team, "helper", "erp.look")
    team.model.play(costing(499_999 + over), "Seen.")
    await team.start()
    stop = await ends_or_parks(team, await team.ask("Go"), "out_of_tokens")
    assert stop == (("turn.tokens", 500_000, 500_000) if over else "completed")


async def test_turn_repeats(team, over):
    team.erp.add("look", lambda arguments: "The same")
    player(team, "helper", "erp.look")
    team.model.play(*[LOOK] * (2 + over), "Seen.")
    await team.start()
    stop = await ends_or_parks(team, await team.ask("Go"), "repeating")
    assert stop == (("turn.repeats", 3, 3) if over else "completed")


# Firings


async def test_firing_turns_bounds_the_further_turns_of_an_unattended_script(team, over):
    team.settings(execution={"max_steps": 2})
    team.agent("job", {"script": phases(20 + over)})
    await team.start()
    run = await team.begin("agent.job", channel="#finance")
    stop = await ends_or_parks(team, run, "out_of_turns")
    assert (stop, len(team.erp.calls)) == (("firing.turns", 10, 10) if over else "completed", 20)
    if over:
        card = await team.slack.posted("firing.turns", "#finance")
        assert "out of turns" in card.plain
        await team.restart()
        await team.slack.click("U0ADMIN", card, "Continue")
        await team.rests(run, "completed")
        assert len(team.erp.calls) == 21


async def test_a_further_turn_goes_on_in_the_same_conversation_and_tells_nobody(team):
    player(team, "job", limits={"rounds": 2}, script={"go": {"prompt": "Look.", "tools": ["erp.look"]}})
    team.model.play(*[LOOK] * 5, "Seen.")
    await team.start()
    run = await team.begin("agent.job", channel="#finance")
    await team.rests(run, "completed")
    await team.slack.posted("Seen.")
    assert (await team.state(run)).turns == 3
    assert all(f'"n": {n}' in team.model.requests[-1].transcript for n in range(5))
    assert len(team.slack.messages("#finance")) == 1


async def test_without_a_script_an_unattended_run_parks_at_once(team):
    player(team, "job", "erp.look", limits={"rounds": 2})
    team.model.respond = lambda seen: LOOK
    await team.start()
    assert await stop_of(team, await team.begin("agent.job", message="Go"), "out_of_rounds") == ("turn.rounds", 2, 2)
    assert "Continue" in (await team.slack.posted("turn.rounds", "#agent-ops")).buttons


async def test_firing_tokens_include_those_of_children(team, over):
    team.settings(execution={"firing": {"tokens": 1000}, "turn": {"tokens": 300}})
    team.function("f", "steps: {go: {prompt: Hm.}}")
    script = {"child": {"call": "function.f", "next": "own"}, "own": {"prompt": "Look.", "tools": ["erp.look"]}}
    team.agent("job", {"script": script})
    team.model.play(costing(400, Answer("Yes.")), costing(300), costing(299 + over), "Seen.")
    await team.start()
    stop = await ends_or_parks(team, await team.begin("agent.job"), "out_of_tokens")
    assert stop == (("firing.tokens", 1000, 1000) if over else "completed")


async def test_a_list_of_children_parks_at_firing_tokens_and_loses_no_item(team):
    team.settings(execution={"firing": {"tokens": 1000}, "function": {"parallel": 1}})
    team.function("f", "steps: {go: {prompt: Hm.}}")
    team.agent("job", {"script": {"each": {"for_each": [1, 2, 3], "call": "function.f", "result": "{{ each }}"}}})
    team.model.respond = lambda seen: costing(500, Answer("Yes."))
    await team.start()
    run = await team.begin("agent.job")
    assert await stop_of(team, run, "out_of_tokens") == ("firing.tokens", 1000, 1000)
    await team.http("POST", f"/v1/runs/{run}/resume")
    assert [item["ok"] for item in (await view(team, run, "completed"))["output"]] == [True] * 3


async def test_a_wait_that_ends_begins_a_new_firing(team):
    team.settings(execution={"max_steps": 2, "firing": {"turns": 2}})
    script = phases(7)
    team.agent("job", {"script": script | {"p3": {"wait": "1h", "next": "p4"}}})
    await team.start()
    run = await team.begin("agent.job")
    await team.rests(run, "timer")
    team.clock.skip(3600)
    assert (await team.rests(run, "completed", "out_of_turns")).status == "completed"


# Delegation


async def test_delegation_depth(team, over):
    names = [f"a{level}" for level in range(4 + over)]
    for name, below in itertools.pairwise(names):
        team.agent(name, {"script": {"go": {"call": f"agent.{below}"}}})
    team.agent(names[-1], "script: {go: {call: erp.look}}")
    await team.start()
    assert outcome(await ran(team, "agent.a0")) == ("delegation.depth" if over else "completed")
    assert len(team.erp.calls) == 1 - over


async def test_an_agent_that_calls_itself_is_told_of_the_depth(team):
    player(team, "helper", "agent.helper")
    team.model.respond = lambda seen: seen.results[0].text if seen.results else call("agent__helper", message="Again")
    await team.start()
    assert "delegation.depth" in (await ran(team, "agent.helper", message="Go"))["output"]["text"]
    assert len(await runs_of(team, "agent.helper")) == 4


async def test_delegation_children(team, over):
    team.agent("one", "script: {go: {call: erp.look}}")
    player(team, "helper", "agent.one")
    team.model.play(Answer(calls=[("agent__one", {"message": str(n)}) for n in range(8 + over)]), "Done.")
    await team.start()
    await ran(team, "agent.helper", message="Go")
    refusals = [result.text for result in team.model.requests[1].results if result.is_error]
    assert (len(team.erp.calls), ["delegation.children" in text for text in refusals]) == (8, [True] * over)


# Recovery


async def test_recovery_max_failures(team, over):
    team.settings(execution={"model_timeout": 3600}, models={"default": {"request_timeout": 3600}})
    team.model.play(*[Answer(status=529)] * (9 + over), "Back.")
    await team.start()
    run = await team.begin("agent.helper", message="Go")
    for failures in range(1, 10):
        await recorded(team, run, e.Faulted, failures)
        team.clock.skip(2**failures)
    ended = await view(team, run)
    assert (ended["status"], ended["error"] and ended["error"]["limit"]) == (
        ("abandoned", "recovery.max_failures") if over else ("completed", None)
    )
