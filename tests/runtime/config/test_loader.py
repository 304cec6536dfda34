import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from runtime.config.loader import ConfigError, load
from runtime.config.steps import Approval, Phase, Route

EXAMPLE = Path(__file__).parent / "example"
EVERYTHING = """
    model: {options: {max_tokens: 10, temperature: 0}}
    limits: {rounds: 5, day: 2.5}
    tools: [{tool: erp.a, approval: always}, {tool: erp.b, approval: never}, erp.c]
    script:
      hold: {lock: "x-{{ input.x }}", finally: end, next: get}
      get:
        http: {url: "https://erp.example.com/{{ input.x }}", method: post, json: {a: null}}
        effect: read
        retry: 3
        next: ask
      ask:
        ask: Go?
        who: requester
        exclude: "{{ get.author }}"
        timeout: 1h30m
        on_timeout: end
        options:
          Yes: {to: [{when: ask.n > 1, to: pause}, end], form: {n: {type: integer, default: "{{ get.n }}"}}}
          No: end
      pause: {wait: 2 days, next: quiet}
      quiet: {set: {}}
      end: {result: null}
"""


def test_the_example_passes_offline_without_secrets():
    config = load(EXAMPLE, env={}, offline=True)
    assert config.warnings == []
    assert config.database_url == f"sqlite:///{EXAMPLE}/handrail.db"
    assert (config.settings.http.host, config.settings.http.port) == ("127.0.0.1", 8080)
    invoice = config.agents["invoice"]
    assert [phase.kind for phase in invoice.script.values()] == ["call", "prompt", "ask", "call", "say", "say"]
    assert invoice.offered == {"erp.get_order"}
    assert invoice.targets == {"erp.get_order", "erp.get_invoice", "erp.post_payment"}
    assert config.agents["helper"].tools[3].approval == Approval(who=["@finance"], timeout=4 * 3600)
    assert config.functions["fetch_orders"].steps["report"].http.strength == "write"
    assert config.triggers["po_mismatch"].key_template == "{{ input.invoice }}"


def test_shorthand_becomes_the_long_form(loaded):
    config = loaded({"agents/a.yml": EVERYTHING})
    agent = config.agents["a"]
    script = agent.script
    assert agent.model.profile == "default"
    assert [entry.approval for entry in agent.tools] == [Approval(), "never", None]
    assert (script["hold"].kind, script["hold"].finally_, script["hold"].next) == ("none", "end", [Route(to="get")])
    assert (script["get"].http.method, script["get"].http.strength, script["get"].retry.attempts) == ("POST", "read", 3)
    assert (script["ask"].who, script["ask"].timeout, list(script["ask"].options)) == (
        ["requester"],
        5400,
        ["Yes", "No"],
    )
    assert (script["quiet"].kind, script["quiet"].has_result, script["end"].has_result) == ("set", False, True)
    limits = agent.turn_limits(config.settings.execution)
    assert (limits.rounds, limits.timeout, agent.limits.spend.day) == (5, 240, 2.5)


def test_a_stored_definition_comes_back_the_same(loaded):
    example = load(EXAMPLE, env={}, offline=True)
    everything = loaded({"agents/a.yaml": EVERYTHING}).agents["a"]
    for definition in (everything, *example.agents.values(), *example.functions.values()):
        assert definition.targets
        stored = json.dumps(definition.model_dump(mode="json", by_alias=True, exclude_unset=True))
        again = type(definition).model_validate(json.loads(stored))
        assert again == definition
        assert json.dumps(again.model_dump(mode="json", by_alias=True, exclude_unset=True)) == stored


def test_a_changed_copy_forgets_what_was_cached(loaded):
    agent = loaded({"agents/a.yaml": "tools: [erp.a]"}).agents["a"]
    assert agent.offered == {"erp.a"}
    assert agent.model_copy(update={"tools": []}).offered == set()


def test_empty_settings_have_defaults(loaded):
    defaults = loaded({"settings.yaml": "# nothing yet\n"}).settings
    assert defaults.models["default"].model == "claude-sonnet-5-6"
    assert defaults.execution.abandon_after == 31 * 86400
    assert defaults.http.api_keys == []


@pytest.mark.parametrize("url", ["sqlite:////var/lib/h.db", "sqlite:///:memory:", "postgresql:///name"])
def test_only_a_relative_database_path_is_moved(loaded, url):
    assert loaded({"settings.yaml": f'database: "{url}"'}).database_url == url


def test_all_problems_come_at_once_with_their_lines(problems):
    agent = """
        instructons: Be brief.
        script:
          one:
            say: "{{ tow.text }}"
            next: three
          two:
            wait: soon
    """
    assert problems({"agents/a.yaml": agent, "settings.yaml": "execution:\n  concurrency: 0"}) == [
        "agents/a.yaml:1: instructons: unknown key; did you mean `instructions`?",
        "agents/a.yaml:4: script.one.say: `tow` never has a value here; did you mean `two`?",
        "agents/a.yaml:5: script.one.next: no phase `three`; choose from one, two",
        "agents/a.yaml:7: script.two.wait: `soon` is not a duration; "
        "write seconds, or text such as 90s, 5m, 1h30m or 2 days",
        "settings.yaml:2: execution.concurrency: must be at least 1",
    ]


def test_a_broken_file_is_not_also_reported_as_missing(problems):
    found = problems({"settings.yaml": "mcp: [", "agents/a.yaml": "tools: [erp.a, agent.b]", "agents/b.yaml": "a: ["})
    assert [problem.split(":")[0] for problem in found] == ["agents/b.yaml", "settings.yaml"]


def test_a_missing_folder_says_how_to_make_one(tmp_path):
    with pytest.raises(ConfigError, match="handrail init"):
        load(tmp_path / "nowhere", env={})


@pytest.mark.parametrize(
    ("names", "cause"), [(["my agent.yaml"], "name the file"), (["a.yaml", "A.yml"], "has the same name")]
)
def test_file_names_are_fit_for_tool_names(problems, names, cause):
    [found] = problems({f"agents/{name}": "description: x" for name in names})
    assert cause in found


def test_files_that_will_not_be_read_are_pointed_out(loaded):
    config = loaded({"agent/a.yaml": "x", "agents/b.yaml.txt": "x", "agents/.b.yaml": "x", "agents/README.md": "x"})
    assert [warning.file for warning in config.warnings] == ["agent", "agents/b.yaml.txt"]


def test_loading_imports_no_sdk():
    code = "import sys, runtime.config.loader; print({'anthropic', 'openai', 'mcp', 'sqlalchemy'} & set(sys.modules))"
    root = Path(__file__).parents[3]
    assert subprocess.check_output([sys.executable, "-c", code], text=True, cwd=root).strip() == "set()"


KEYS = st.sampled_from([field.alias or name for name, field in Phase.model_fields.items()] + ["to", "url", "tool"])
VALUES = st.recursive(
    st.sampled_from([None, True, 0, 1.5, 600, "", "p", "erp.a", "{{ x", "{{ p }}", "$X", "https://[", "always"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=300, deadline=None, suppress_health_check=list(HealthCheck))
@given(phase=st.dictionaries(KEYS, VALUES, max_size=4))
def test_any_phase_loads_or_is_refused_with_a_line(loaded, phase):
    try:
        config = loaded({"agents/a.yaml": json.dumps({"script": {"p": phase}}, indent=1)})
    except ConfigError as error:
        assert all(problem.file == "agents/a.yaml" and problem.line > 1 for problem in error.problems)
    else:
        assert "p" in config.agents["a"].script
