import pytest

AGENT = "script: {look: {call: erp.get}}"
STEPS = "steps: [mention: Go, expect: completed]"


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (f"{STEPS}\ntool: {{}}", "2: tool: unknown key; did you mean `tools`?"),
        (f"{STEPS}\ntools: {{erp.got: {{}}}}", "2: tools.erp.got: no agent or function uses a tool `erp.got`; did you"),
        (f"{STEPS}\ntools: {{erp.get: {{amount: 1}}}}", "2: tools.erp.get.amount: unknown key"),
        (f"{STEPS}\ntools: {{erp.get: {{returns: 1, error: No}}}}", "has both `returns` and `error`"),
        (f"{STEPS}\ntools: {{erp.get: {{takes: 1, calls: [{{}}]}}}}", "takes: goes in an entry of `calls`"),
        (f"{STEPS}\nmodel: [{{takes: 1}}]", "2: model[0]: says nothing"),
        (f"{STEPS}\npeople: {{ann: '@finance'}}", "`ann` is not a user id"),
        (f"{STEPS}\npeople: {{U0ANN: finance}}", "`finance` is not a group"),
        (f"{STEPS}\nlike: gone", "2: like: no scenario `gone`"),
        (f"{STEPS}\nlike: s", "has a `like` of its own"),
        ("steps:\n- mention: Go\n- expect: {phases: [lok]}", "3: steps[1].expect.phases[0]: no phase `lok`; did you"),
        ("steps:\n- mention: Go\n- expect: {stauts: parked}", "3: steps[1].expect.stauts: unknown key; did you mean"),
        ("steps:\n- mention: Go\n- expect: done", "3: steps[1].expect: must be 'queued', "),
        ("steps:\n- mention: Go\n- expect: {}", "3: steps[1].expect: checks nothing"),
        ("steps:\n- mention: Go\n- expect: {status: null}", "3: steps[1].expect: checks nothing"),
        ("steps:\n- mention: Go\n  expect: parked", "3: steps[0].expect: has both `mention` and `expect`"),
        ("steps:\n- {wait: 1, by: U0ANN}", "2: steps[0].by: goes only with `mention` or `reply` or `click`"),
        ("steps:\n- {by: U0ANN}", "2: steps[0]: does nothing"),
        ("steps: [mention: Go]", "1: steps: checks nothing"),
        ("steps: [click: Go, expect: parked]", "1: steps[0]: nothing has started yet"),
        ("steps: [fire: t, expect: parked]", "no trigger `t`"),
        ("steps: [mention: Go, {expect: parked, thread: 2}]", "only 1 started"),
        ("", "1: is empty"),
    ],
)
def test_a_mistake_is_reported_once_with_its_line_and_cause(written, text, problem):
    [found] = written(a=AGENT, s=text)[1].problems
    assert found.file == "scenarios/s.yaml"
    assert problem in str(found)


def test_like_gives_people_tools_and_replies_which_can_be_replaced(written):
    base = f"people: {{U0ANN: '@a', U0BOB: '@a'}}\ntools: {{erp.get: {{returns: 1}}}}\nmodel: Hi\n{STEPS}"
    scenario = written(a=AGENT, base=base, s=f"like: base\npeople: {{U0BOB: []}}\n{STEPS}")[1].sources["s"].scenario
    assert {id: member.groups for id, member in scenario.people.items()} == {"U0ANN": ["@a"], "U0BOB": []}
    assert (scenario.tools["erp.get"].returns, scenario.model[0].say) == (1, "Hi")
