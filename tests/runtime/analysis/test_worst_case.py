"""In these configs a request takes at most 1,100 tokens, of which 100 are output."""

import pytest

HOUR, DAY = 3600, 86400
ASK = "{ask: Go, timeout: 1h, on_timeout: %s, options: {Yes: %s}}"


def test_a_chat_turn_is_bounded_by_its_rounds_and_64_calls_in_each(checked):
    worst = checked(a="{tools: [erp.get], limits: {rounds: 10}}").agents["a"].worst_case
    assert (worst.seconds, worst.model_requests, worst.tool_calls, worst.tokens) == (240, 10, 640, 11_000)
    assert worst.dollars == 10 + 5
    assert worst.limits == {"turn.timeout": 240, "turn.rounds": 10}
    assert worst.wait_seconds == 0


def test_the_last_request_can_pass_the_token_limit(checked):
    worst = checked(a="limits: {tokens: 500}").agents["a"].worst_case
    assert (worst.tokens, worst.first_limit) == (500 + 1100, "turn.tokens")


def test_max_completion_tokens_counts_as_the_longest_reply(checked):
    agent = "{model: {options: {max_completion_tokens: 9000}}, limits: {rounds: 1}}"
    assert checked(a=agent).agents["a"].worst_case.tokens == 1000 + 9000


def test_each_expired_approval_gives_another_turn_until_the_firing_ends(checked):
    agent = "{tools: [{tool: erp.pay, approval: {timeout: 4h}}], limits: {rounds: 2}}"
    worst = checked(a=agent).agents["a"].worst_case
    assert (worst.model_requests, worst.wait_seconds, worst.seconds) == (20, 40 * HOUR, 900)


def test_a_tool_of_unknown_effect_is_assumed_to_need_approval(checked):
    report = checked(a="tools: [erp.other]")
    assert report.agents["a"].worst_case.wait_seconds == 10 * DAY
    assert report.unknown_effects == ["erp.other"]


def test_an_unattended_script_gets_the_turns_of_a_firing_and_a_plain_agent_does_not(checked):
    report = checked(a="script: {one: {prompt: Think}}", b="description: Chats")
    assert report.agents["a"].worst_case.model_requests == 99
    assert report.triggers["t"].worst_case.model_requests == 990
    assert report.triggers["t"].worst_case.first_limit == "firing.timeout"
    assert report.triggers["u"].worst_case.model_requests == 99


def test_prompt_phases_share_a_turn_and_a_question_starts_another(checked):
    agent = f"""
        script:
          one: {{prompt: A, next: two}}
          two: {{prompt: B, next: ask}}
          ask: {ASK % ("three", "three")}
          three: {{prompt: C}}
    """
    worst = checked(a=agent).agents["a"].worst_case
    assert (worst.model_requests, worst.seconds, worst.wait_seconds) == (198, 480, HOUR)


def test_only_the_dearer_branch_counts(checked):
    agent = """
        script:
          one: {call: erp.get, next: [{when: one.big, to: two}, {to: four}]}
          two: {call: erp.get, next: three}
          three: {call: erp.get, timeout: 5}
          four: {call: erp.get}
    """
    worst = checked(a=agent).agents["a"].worst_case
    assert (worst.tool_calls, worst.seconds, worst.model_requests, worst.dollars) == (3, 65, 0, 0)
    assert worst.first_limit is None


def test_a_loop_is_bounded_by_max_steps_in_each_turn(checked):
    agent = (
        "script: {poll: {call: erp.get, timeout: 1, next: [{when: poll.done, to: end}, {to: poll}]}, end: {say: Hi}}"
    )
    report = checked(a=agent)
    assert (report.agents["a"].worst_case.tool_calls, report.agents["a"].worst_case.first_limit) == (32, "max_steps")
    assert report.triggers["t"].worst_case.tool_calls == 320
    assert report.triggers["t"].worst_case.first_limit == "firing.turns"


def test_a_loop_with_nothing_after_it_still_reaches_max_steps(checked):
    agent = "script: {poll: {set: {a: 1}, next: poll}}"
    assert checked(a=agent).agents["a"].worst_case.first_limit == "max_steps"


def test_a_loop_through_a_wait_is_named_since_nothing_bounds_it(checked):
    agent = "script: {poll: {call: erp.get, next: rest}, rest: {wait: 1h, next: poll}}"
    assert checked(a=agent).agents["a"].worst_case.loops == ["rest"]


def test_finally_gets_a_firing_of_its_own(checked):
    agent = "script: {work: {prompt: A, finally: tidy}, tidy: {prompt: B}}"
    assert checked(a=agent).agents["a"].worst_case.model_requests == 99 + 990


def test_collecting_input_takes_one_turn_even_if_the_script_then_parks(checked):
    report = checked(a="{input: {x: string}, script: {one: {lock: L, call: erp.get}}}")
    assert (report.agents["a"].worst_case.model_requests, report.triggers["t"].worst_case.model_requests) == (99, 0)
    assert report.agents["a"].worst_case.lingers_seconds == 31 * DAY


def test_resume_from_repeats_its_phases_once_in_each_turn(checked):
    report = checked(a="script: {look: {call: erp.get, next: pay}, pay: {call: erp.pay, resume_from: look}}")
    assert (report.agents["a"].worst_case.tool_calls, report.triggers["t"].worst_case.tool_calls) == (4, 22)
    assert report.agents["a"].worst_case.first_limit is None


@pytest.mark.parametrize(
    ("phase", "figure", "most"),
    [
        ("call: erp.get", "tool_calls", 1000),
        ("call: erp.get, max_items: 4000", "tool_calls", 1000),
        ("prompt: A, max_items: 10, max_iterations: 2", "model_requests", 20),
        ("prompt: A, max_items: 10, tools: [erp.get]", "tool_calls", 30),
        ("start: u", "runs_started", 100_000),
    ],
)
def test_a_repeated_phase_is_bounded_by_its_longest_list(checked, phase, figure, most):
    report = checked(a=f"script: {{each: {{for_each: '{{{{ input.all }}}}', {phase}}}}}", b="description: B")
    assert getattr(report.agents["a"].worst_case, figure) == most


def test_a_prompt_step_gets_four_requests_and_three_calls(checked):
    worst = checked(f="steps: {think: {prompt: A, tools: [erp.get], max_iterations: 9}}").functions["f"].worst_case
    assert (worst.model_requests, worst.tool_calls, worst.tokens, worst.seconds) == (4, 3, 4400, 300)


def test_nested_functions_share_the_outer_budget(checked):
    outer = "steps: {each: {for_each: '{{ input.all }}', call: function.g}}"
    worst = checked(f=outer, g="steps: {x: {call: erp.get}, y: {call: erp.get}}").functions["f"].worst_case
    assert worst.tool_calls == 1000
    assert list(worst.limits) == ["run_timeout", "function.calls"]


def test_delegation_in_a_circle_ends_at_the_depth_limit(checked):
    agent = "script: {one: {call: erp.get, next: two}, two: {call: agent.a}}"
    assert checked(a=agent, execution="{delegation: {depth: 3}}").agents["a"].worst_case.tool_calls == 4


def test_the_deepest_delegation_gives_finite_figures(checked):
    worst = checked(a="tools: [agent.a]", execution="{delegation: {depth: 16}}").agents["a"].worst_case
    assert worst.seconds == 240
    assert worst.model_requests > 10**16


def test_a_model_delegates_only_so_often_in_a_turn_and_its_children_spend_that_turns_tokens(checked):
    agents = {"a": "{tools: [agent.b], limits: {rounds: 10, tokens: 5000}}", "b": "limits: {rounds: 2}"}
    worst = checked(**agents, execution="{delegation: {children: 3}}").agents["a"].worst_case
    assert (worst.model_requests, worst.tokens) == (10 + 3 * 2, 5000 + (1 + 3) * 1100)


def test_the_requests_of_a_repeated_prompt_are_rounds_of_its_turn(checked):
    worst = checked(a="script: {each: {for_each: '{{ input.all }}', prompt: A}}").agents["a"].worst_case
    assert (worst.model_requests, "turn.rounds" in worst.limits) == (99, True)


def test_a_childs_loop_is_its_callers_too(checked):
    report = checked(a="tools: [agent.b]", b="script: {rest: {wait: 1h, next: rest}}")
    assert report.agents["a"].worst_case.loops == ["agent.b.rest"]


def test_a_fallback_without_a_price_makes_the_dollars_unknown(checked):
    settings = "models: {default: {model: claude-sonnet-5-6, fallback: own}, own: {model: home-made}}"
    assert checked(a="description: A", settings=settings).agents["a"].worst_case.dollars is None


def test_a_spend_cap_that_one_run_can_pass_is_among_its_limits(checked):
    assert checked(a="limits: {day: 5}").agents["a"].worst_case.limits["spend.day"] == 5


def test_long_scripts_and_deep_functions_do_not_overflow_the_stack(checked):
    script = "script:\n" + "".join(f"  p{n}: {{next: p{n + 1}}}\n" for n in range(1100)) + "  p1100: {say: Hi}"
    chain = {f"f{n}": f"steps: {{x: {{call: function.f{n + 1}}}}}" for n in range(250)}
    report = checked(a=script, f250="steps: {x: {call: erp.get}}", **chain)
    assert report.agents["a"].worst_case.first_limit == report.functions["f0"].worst_case.first_limit == "max_steps"


EACH = "steps: {each: {for_each: '{{ input.all }}', call: erp.get}}"


@pytest.mark.parametrize(
    ("items", "timings", "seconds", "over"),
    [
        (400, {"erp.get": 2}, 200, {}),
        (1000, {"erp.get": 2}, 500, {"run_timeout": 300}),
        (400, {}, 3000, {}),
        (1001, {"erp.get": 1}, 251, {"function.items": 1000, "function.calls": 1000}),
    ],
)
def test_a_batch_is_sized_on_recorded_timings_where_there_are_any(checked, items, timings, seconds, over):
    [batch] = checked(f=EACH, items=items, timings=timings).functions["f"].batches
    assert (batch.at_once, batch.seconds, batch.recorded, batch.over) == (4, seconds, bool(timings), over)
    assert batch.one_run_per_item == bool(over)


def test_timings_leave_the_worst_case_alone(checked):
    assert checked(f=EACH, items=4, timings={"erp.get": 0.001}).functions["f"].worst_case.seconds == 300
