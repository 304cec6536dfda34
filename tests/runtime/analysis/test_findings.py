import pytest

from runtime.config.loader import ConfigError


def script(**phases):
    """Phase number N is on line N + 1."""
    return "script:\n" + "".join(f"  {name}: {{{keys}}}\n" for name, keys in phases.items())


def ask(yes, timeout="done", more=""):
    return f"ask: Go, timeout: 1h, on_timeout: {timeout}, options: {{Yes: {yes}}}, {more}"


DONE = "say: Done"
THINK = "prompt: Think, output: {sum: number}"
PAY_SUM = "call: erp.pay, with: {sum: '{{ think.sum }}'}"


def test_a_write_lists_the_last_answer_on_each_path_and_those_that_all_paths_share(checked):
    agent = script(
        first=ask("route"),
        route="next: [{when: input.big, to: second}, {to: pay}]",
        second=ask("{to: pay, quorum: 2, require: U0BOSS}", "pay", "who: ['@finance']"),
        pay="call: erp.pay, next: third",
        third=ask("tag"),
        tag="call: erp.tag",
        done=DONE,
    )
    pay, tag = checked(a=agent).agents["a"].writes
    assert pay.approvals == [
        "after Yes at `first`, by the requester",
        "after Yes at `second`, by 2 of @finance, U0BOSS among them",
        "after `second` times out",
    ]
    assert (tag.effect, tag.always) == ("idempotent", ["first"])


def test_a_question_after_a_write_does_not_approve_it(checked):
    agent = script(pay="when: input.x, call: erp.pay, next: q", q=ask("done"), done=DONE)
    assert checked(a=agent).agents["a"].writes[0].approvals == ["with no approval"]


def test_a_function_writes_if_any_step_does(checked):
    report = checked(a="tools: [function.f, erp.get]", f="steps: {x: {http: {method: POST, url: 'https://a.test/'}}}")
    assert [(w.target, w.by_model) for w in report.agents["a"].writes] == [("function.f", True)]
    assert [w.target for w in report.functions["f"].writes] == ["POST https://a.test/"]


def test_a_write_after_a_timeout_is_a_warning(found):
    agent = script(q=ask("pay", "note"), note="say: Late, next: pay", pay="call: erp.pay")
    assert found("write_after_timeout", a=agent) == [
        "agents/a.yaml:4: script.pay: erp.pay can run after `q` times out, so silence would approve it"
    ]


def test_escalation_and_cleanup_are_not_writes_after_a_timeout(checked):
    agent = script(
        q=ask("pay", "again", "finally: undo"), again=ask("pay", "undo"), pay="call: erp.pay", undo="call: erp.tag"
    )
    report = checked(a=agent)
    assert report.findings == []
    assert report.agents["a"].writes[1].approvals[-1] == "at any ending, as `finally`"


def test_unhandled_work_after_a_write_is_a_warning(found):
    [warning] = found("failure_after_write", a=script(pay="call: erp.pay, next: get", get="call: erp.get"))
    assert warning.endswith("script.pay: `get` can fail the run after erp.pay has written; give `get` an `on_error`")
    handled = script(pay="call: erp.pay, next: get", get="call: erp.get, on_error: done", done=DONE)
    assert found("failure_after_write", a=handled) == []
    assert found("failure_after_write", a=script(tag="call: erp.tag, next: get", get="call: erp.get")) == []


@pytest.mark.parametrize(
    ("agent", "code"),
    [
        (script(think=f"{THINK}, next: pay", pay=PAY_SUM), "model_fills_write"),
        (script(q=ask("think"), think=f"{THINK}, next: pay", pay=PAY_SUM, done=DONE), "model_fills_write"),
        (
            script(m=f"{THINK}, next: think", think="set: {sum: '{{ m.sum }}'}, next: pay", pay=PAY_SUM),
            "model_fills_write",
        ),
        (script(think="call: function.f, next: pay", pay=PAY_SUM), "model_fills_write"),
        (script(think=f"{THINK}, next: pay", pay="when: think.sum, call: erp.pay"), "model_steers_write"),
        (
            script(
                think=f"{THINK}, next: [{{when: think.sum, to: done}}, {{to: pay}}]", pay="call: erp.pay", done=DONE
            ),
            "model_steers_write",
        ),
        ("tools: [{tool: erp.pay, approval: never}]", "model_fills_write"),
        ("tools: [agent.b]", "model_fills_write"),
        ("tools: [erp.pay]", None),
        (script(think=f"{THINK}, next: q", q=ask("pay"), pay=PAY_SUM, done=DONE), None),
        (script(think="call: erp.get, next: pay", pay=PAY_SUM), None),
    ],
)
def test_model_output_that_reaches_a_write_unapproved_is_a_warning(checked, agent, code):
    function = f"{{steps: {{x: {{{THINK}}}}}, result: '{{{{ x }}}}'}}"
    report = checked(a=agent, b=script(pay="call: erp.pay"), f=function)
    assert [finding.code for finding in report.findings] == ([code] if code else [])
    assert report.ok


def test_delegating_to_an_agent_that_asks_first_is_no_warning(checked):
    assert checked(a="tools: [agent.b]", b=script(q=ask("pay"), pay="call: erp.pay", done=DONE)).findings == []


def test_a_loop_with_no_way_out_is_an_error_unless_it_rests(found):
    assert found("endless_loop", a=script(x="call: erp.get, next: y, on_error: done", y="next: x", done=DONE)) == [
        "error agents/a.yaml:2: script.x: the loop through `x`, `y` has no way out, so the run can only stop at a limit"
    ]
    [warning] = found("endless_loop", a=script(x="wait: 1h, next: x"))
    assert warning.startswith("agents/a.yaml:2")
    assert found("endless_loop", a=script(q=ask("done", "q"), done=DONE)) == []


def test_an_unreachable_phase_is_a_warning(found):
    assert "script.lost: no phase leads here" in found("config", a=script(done=DONE, lost=PAY_SUM, think=THINK))[0]


@pytest.mark.parametrize(
    ("last", "warns"),
    [
        ("say: '{{ get.x }}'", True),
        ("result: {x: '{{ get.x }}'}", True),
        ("when: get.x, say: Hi", True),
        ("say: '{{ get.x if get is defined else 0 }}'", False),
        ("say: '{{ get | default(0) }}'", False),
        ("say: '{{ input.x | default(get) | default(0) }}'", False),
        ("when: get is defined, say: '{{ get.x }}'", False),
        ("call: erp.get, result: '{{ last.x }}'", False),
    ],
)
def test_reading_a_phase_that_may_not_have_run_is_a_warning_unless_guarded(found, last, warns):
    agent = script(route="next: [{when: input.x, to: get}, {to: last}]", get="call: erp.get, next: last", last=last)
    assert ["reads `get`, which may not have run" in each for each in found("early_read", a=agent)] == [True] * warns


def test_reading_a_phase_that_cannot_have_run_is_an_error(found):
    assert found("early_read", a=script(x="say: '{{ y.text }}', next: y", y="call: erp.get")) == [
        "error agents/a.yaml:2: script.x.say: reads `y`, which cannot have run yet"
    ]


def test_finally_may_run_before_the_phase_that_asked_for_it_has_a_result(found):
    agent = script(grant="call: erp.pay, finally: undo", undo="call: erp.tag, with: {id: '{{ grant.id }}'}")
    assert "script.undo.with.id: reads `grant`, which may not have run" in found("early_read", a=agent)[0]


def test_a_skipped_step_has_no_result_but_for_steps_skipped_with_it(found):
    function = """
        steps:
          x: {when: input.go, call: erp.get}
          y: {when: input.go, set: {a: '{{ x.a }}'}}
        result: '{{ y }}'
    """
    [warning] = found("early_read", f=function)
    assert warning.startswith("functions/f.yaml:4: result: reads `y`")


def test_an_item_ceiling_above_the_call_budget_is_a_warning(found):
    steps = "steps: {x: {call: erp.get}, y: {for_each: '{{ x.all }}', prompt: A%s}}"
    [warning] = found("items_over_budget", f=steps % "")
    assert "takes 1,000 items, but execution.function.calls, 1,000, may run out after 249" in warning
    assert found("items_over_budget", f=steps % ", max_items: 249") == []


def test_a_written_list_over_its_ceiling_is_an_error(found):
    [error] = found("items_over_budget", a=script(x="for_each: [1, 2, 3], max_items: 2, call: erp.get"))
    assert error == "error agents/a.yaml:2: script.x.for_each: has 3 items, and more than 2 are refused"


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ({"f": "steps: {x: {prompt: A, max_iterations: 5}}"}, "execution.model_requests_per_step is 4"),
        ({"f": "steps: {x: {for_each: '{{ input }}', set: {}, max_items: 2000}}"}, "execution.function.items is 1,000"),
        ({"f": "steps: {x: {set: {}}, y: {set: {}}}", "execution": "{max_steps: 1}"}, "cannot finish"),
    ],
)
def test_a_count_that_a_smaller_one_hides_is_named(found, given, says):
    assert says in found("hidden_limit", **given)[0]


@pytest.mark.parametrize(
    ("given", "says"),
    [
        (
            {"a": script(x="call: erp.get, timeout: 90")},
            "90s is never reached: execution.tool_timeout is 30s and mcp.erp.request_timeout is 30s",
        ),
        ({"a": "{limits: {timeout: 10}, script: {x: {prompt: A, timeout: 20}}}"}, "turn.timeout is 10s"),
        ({"settings": "models: {default: {model: m, request_timeout: 120}}"}, "execution.model_timeout is 1m"),
        ({"execution": "{tool_timeout: 60}"}, "mcp.erp.request_timeout is 30s"),
        ({"execution": "{turn: {timeout: 1h}}"}, "execution.firing.timeout is 15m"),
    ],
)
def test_a_timeout_that_a_smaller_one_hides_is_a_warning(found, given, says):
    [warning] = found("hidden_timeout", **given)
    assert warning.endswith(says)


def test_lowering_one_timeout_is_no_warning(found):
    assert found("hidden_timeout", execution="{tool_timeout: 5, turn: {timeout: 20}}", a="tools: [erp.get]") == []


def test_a_timeout_raised_for_one_server_is_no_warning_for_the_others(found):
    settings = "mcp: {slow: {command: x, request_timeout: 90}, quick: {command: x}}"
    assert found("hidden_timeout", settings=settings, execution="{tool_timeout: 90}") == []


def test_labels_stay_text_in_the_graph(checked):
    agent = script(q="""ask: Go, timeout: 1h, on_timeout: end, options: {'a"|<b>': end}""", end="call: erp.pay")
    assert checked(a=agent).graph.splitlines()[2:-1] == [
        '    f0_0{{"q: ask"}}',
        '    f0_1[["end: erp.pay"]]',
        '    f0_0 -->|"a#34;#124;#60;b#62;"| f0_1',
        '    f0_0 -.->|"on_timeout"| f0_1',
    ]


UNPRICED = "models: {default: {model: claude-sonnet-5-6}, own: {model: home-made}}"


def test_a_spend_cap_that_covers_an_unpriced_model_is_refused(configured):
    function = "steps: {x: {prompt: A, model: own}}"
    assert configured(settings=UNPRICED, a="limits: {day: 5}", f=function).agents
    with pytest.raises(ConfigError, match=r"agents/a.yaml:1: limits.day: this cap cannot be enforced: .* `own`"):
        configured(settings=UNPRICED, a="{tools: [function.f], limits: {day: 5}}")
    with pytest.raises(ConfigError, match=r"settings.yaml:2: execution.spend.month: this cap cannot be enforced"):
        configured(settings=UNPRICED, a="description: A", execution="{spend: {month: 5}}")
