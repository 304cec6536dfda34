import socket

import pytest

PAYS = """
    script:
      look: {call: erp.get, with: {id: 7}, next: ask}
      ask:
        ask: Pay {{ look.amount }}?
        who: "@finance"
        timeout: 4h
        on_timeout: lapse
        options:
          Pay: {to: pay, form: {amount: {type: number, default: "{{ look.amount }}"}}}
      pay: {call: erp.pay, with: {amount: "{{ ask.amount }}", note: Thanks}, next: done}
      done: {say: Paid., result: {paid: true}}
      lapse: {fail: Nobody answered}
"""
PAYING = """
people: {U0BOSS: "@finance"}
tools: {erp.get: {returns: {amount: 12}}, erp.pay: {}}
steps:
  - mention: Go
"""
PAID = PAYING + "  - {click: pay, by: U0BOSS}\n"


def test_every_kind_of_difference_is_shown_with_its_line(played):
    expect = """\
  - expect:
      status: failed
      phases: [look, ask, lapse]
      output: {paid: 1}
      error: Nobody
      posts: [Pay 12, Refunded]
      writes: [{call: erp.pay, with: {amount: 13}}]
"""
    assert played(a=PAYS, s=PAID + expect).splitlines() == [
        "scenarios/s.yaml:7: steps[2].expect.status: expected failed, but the run is completed at `done`",
        "scenarios/s.yaml:8: steps[2].expect.phases: differs",
        *("    look", "    ask", "  - lapse", "  + pay", "  + done"),
        "scenarios/s.yaml:9: steps[2].expect.output: differs",
        *('  - {"paid": 1}', '  + {"paid": true}'),
        "scenarios/s.yaml:10: steps[2].expect.error: differs",
        *("  - Nobody", "  + (none)"),
        "scenarios/s.yaml:11: steps[2].expect.posts: differs",
        *("    Pay 12? [Pay]", "  - Refunded", "  + Paid."),
        "scenarios/s.yaml:12: steps[2].expect.writes: differs",
        *('  - erp.pay {"amount": 13}', '  + erp.pay {"amount": 12, "note": "Thanks"}'),
    ]


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ("{expect: {writes: []}}", "+ erp.pay"),
        ("{expect: {writes: [erp.pay, erp.pay]}}", "- erp.pay {}"),
        ("{expect: {posts: []}}", "+ Paid."),
        ("{expect: {posts: [Paid, Pay 12]}}", "- Pay 12"),
        ("{expect: {reason: question}}", "expected question"),
        ("{expect: {output: null}}", "- (none)"),
        ("{click: Pay, refused: never}", "+ No card is open"),
    ],
)
def test_an_expectation_that_does_not_hold_fails(played, steps, cause):
    assert cause in played(a=PAYS, s=f"{PAID}  - {steps}")


def test_what_one_expectation_leaves_out_the_next_still_sees(played):
    steps = (
        "  - expect: completed\n  - expect: {writes: [erp.pay], posts: 'P...d'}\n  - expect: {writes: [], posts: []}"
    )
    assert played(a=PAYS, s=PAID + steps) == ""


@pytest.mark.parametrize(
    ("click", "cause"),
    [
        ("{click: Pay}", "steps[1]: was refused: You asked for this"),
        ("{click: Pya, by: U0BOSS}", "no open card has `Pya`; did you mean `Pay`?"),
        ("{click: Pay, by: U0BOSS, card: Refund}", "with those words; the first is: Pay 12?"),
        ("{click: Pay, by: U0BOSS, form: {amount: lots}}", "was refused: amount"),
        ("{click: Pay, by: U0BOSS, refused: not you}", "- not you\n  + (none)"),
    ],
)
def test_a_click_that_goes_otherwise_than_written_fails(played, click, cause):
    assert cause in played(a=PAYS, s=f"{PAYING}  - {click}\n  - expect: completed")


def test_a_form_and_a_typed_answer_reach_the_script(played):
    filled = (
        "  - {click: Pay, by: U0BOSS, form: {amount: 5}}\n  - expect: {writes: [{call: erp.pay, with: {amount: 5}}]}"
    )
    typed = "  - {reply: pay, by: U0BOSS}\n  - expect: {writes: [{call: erp.pay, with: {amount: 12}}]}"
    assert [played(a=PAYS, s=PAYING + steps) for steps in (filled, typed)] == ["", ""]


def test_a_timeout_falls_at_its_time_and_no_sooner(played):
    steps = "  - wait: 3h59m59s\n  - expect: parked\n  - wait: 1\n  - expect: {status: failed, error: Nobody answered}"
    assert played(a=PAYS, s=PAYING + steps) == ""


def test_one_wait_passes_through_every_timer_within_it(played):
    agent = "script: {one: {wait: 10d, next: two}, two: {wait: 10d, next: three}, three: {wait: 1h}}"
    steps = "steps: [run: agent.a, wait: 20d, expect: {reason: timer, phases: [one, two, three]}]"
    assert played(a=agent, s=steps) == ""


def test_slow_calls_meet_the_real_limits_and_queue_for_their_profile(played):
    function = "steps: {each: {for_each: '{{ input.all }}', call: erp.get}}"
    scenario = "tools: {erp.get: {takes: 25}}\nsteps: [{run: function.f, input: {all: %s}}, expect: %s]"
    assert played(f=function, a="{description: A}", s=scenario % ([0] * 22, "completed")) == ""
    assert played(s=scenario % ([0] * 26, "{error: run_timeout}")) == ""


def test_retries_and_back_offs_are_played_through(played):
    agent = "script: {look: {call: erp.get, retry: 3, next: tell}, tell: {prompt: Tell}}"
    scenario = """
        tools: {erp.get: {calls: [{fault: server_error, times: 2}, returns: Fine]}}
        model: [{fault: rate_limit, times: 3}, Done.]
        steps: [mention: Go, expect: {status: completed, posts: [held up, Done.]}]
    """
    assert played(a=agent, s=scenario) == ""


def test_a_step_can_come_in_the_middle_of_a_write(played):
    scenario = """
        tools: {erp.pay: {takes: 10}}
        steps:
          - mention: Go
          - {expect: running, after: 5}
          - {reply: stop, after: 1}
          - expect: {status: cancelled, posts: "may have happened: erp.pay"}
    """
    assert played(a="script: {pay: {call: erp.pay}}", s=scenario) == ""


def test_runs_that_wait_for_a_place_or_a_lock_get_their_turn(played):
    agent = "script: {one: {lock: L, call: erp.get, next: two}, two: {wait: 1h}}"
    scenario = """
        tools: {erp.get: {takes: 20}}
        steps:
          - run: agent.a
          - {run: agent.a, after: 0}
          - expect: {reason: lock}
          - wait: 1h
          - {expect: completed, thread: 1}
          - expect: {reason: timer}
    """
    assert played(a=agent, s=scenario, settings="execution: {concurrency: 1}") == ""


def test_items_get_the_replies_and_results_that_are_meant_for_them(played):
    function = """
        steps:
          look: {for_each: [1, 10], call: erp.get, with: {n: "{{ item }}"}}
          name: {for_each: "{{ look }}", prompt: "Name {{ item.value.n }}"}
    """
    scenario = """
        tools: {erp.get: {calls: [{with: {n: 10}, returns: {n: 20}}, {with: {n: 1}, returns: {n: 2}}]}}
        model: [{when: Name 20, say: twenty}, {when: Name 2, say: two}]
        steps: [run: function.f, expect: {output: [value: {text: two}, value: {text: twenty}]}]
    """
    assert played(a="description: A", f=function, s=scenario) == ""


def test_a_slow_task_is_collected_without_its_id(played):
    scenario = """
        model:
          - {call: agent.b, with: {message: Dig}}
          - {when: Dig, say: Gold., takes: 45}
          - call: check_task
          - Found it.
        steps: [mention: Go, expect: {status: completed, posts: Found it.}, {wait: 1h}, expect: {posts: []}]
    """
    assert played(a="tools: [agent.b]", b="description: B", s=scenario) == ""


def test_tokens_count_against_limits_and_spend(played):
    scenario = """
        tools: {erp.get: {}}
        model: [{call: erp.get, tokens: 400000}]
        steps: [mention: Go, expect: {reason: out_of_budget}]
    """
    assert played(a="{tools: [erp.get], limits: {day: 0.5}}", s=scenario) == ""


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("[]", "s.yaml:2: steps[0]: `model` has no reply left for a request that ends: "),
        ("[{call: erp.get, with: {id: 1}}]", 'steps[0]: `tools` has no result for erp.get with {"id": 1}'),
        ("[Hello., Spare.]", "s.yaml:1: model[1]: the model was never asked for this reply"),
    ],
)
def test_a_missing_or_spare_answer_fails_even_if_the_expectations_hold(played, model, cause):
    assert cause in played(a="tools: [erp.get]", s=f"model: {model}\nsteps: [mention: Go, expect: {{writes: []}}]")


def test_someone_who_may_not_use_the_agent_starts_nothing(played):
    found = played(a="who: '@finance'", s="steps: [mention: Go, expect: completed]")
    assert "no run was started. The last post: (Only for U0AUTHOR) You aren't among those" in found


def test_a_scenario_that_never_rests_is_given_up(played):
    agent = "script: {poll: {wait: 1, next: poll}}"
    assert "steps[1]: did not come to rest" in played(
        a=agent, s="steps: [run: agent.a, wait: 900d, expect: parked]", patience=0.5
    )


def test_http_steps_reach_no_network_and_no_database_is_left(played, monkeypatch, tmp_path):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("connected"))
    agent = "script: {post: {http: {method: POST, url: 'https://127.0.0.1:9/{{ input.to }}', json: {a: 1}}}}"
    scenario = """
        tools: {http: {returns: {ok: true}}}
        steps:
          - {run: agent.a, input: {to: a b}}
          - expect: {status: completed, writes: [{call: http, with: {url: .../a%20b, json: {a: 1}}}]}
    """
    assert played(a=agent, s=scenario) == ""
    assert not list(tmp_path.glob("*.db*"))
