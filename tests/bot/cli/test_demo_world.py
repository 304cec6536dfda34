from pathlib import Path

from bot.cli.demo_world import populate, real_systems
from bot.playground.workspace import default_workspace
from runtime.config.loader import load

ASKS = """
channels: ["#incidents", C0PAGER]
script:
  ok:
    ask: Go?
    who: ["@sre", "@finance", S0DBA, Lead@Shop.example, U0SRE1, "{{ input.owner }}"]
    timeout: 1h
    on_timeout: ok
    options: {Go: ok}
"""


def loaded():
    return load(Path("config"), env={}, offline=True)


def test_the_workspace_gains_whoever_the_config_names_and_changes_nobody(handrail):
    handrail("check", "--offline", files={"agents/a.yaml": ASKS})
    workspace, before = default_workspace(), default_workspace()
    populate(workspace, loaded())
    sizes = {group.handle: len(group.members) for group in workspace.groups.values()}
    assert (sizes["sre"], sizes["finance"], len(workspace.groups["S0DBA"].members)) == (3, 3, 3)
    assert "lead@shop.example" in {person.email for person in workspace.people.values()}
    assert workspace.people.items() >= before.people.items()
    assert len(workspace.people) == len(before.people) + 8
    assert workspace.channel("#incidents").members == workspace.channel("C0PAGER").members == workspace.people.keys()


def test_the_demo_calls_the_examples_servers_unasked_only_while_they_are_unchanged(handrail):
    handrail("init")
    assert real_systems(loaded()) == []
    result = handrail("demo", files={"servers/erp.py": "import bank"})
    assert (result.exit_code, "the MCP server erp." in result.stderr, "--real-tools" in result.stderr) == (
        1,
        True,
        True,
    )


def test_the_demo_names_http_steps_and_callbacks_before_it_would_call_them(handrail):
    files = {
        "agents/a.yaml": "script: {tell: {http: {url: 'https://127.0.0.1/a'}}}",
        "triggers/t.yaml": "{agent: a, callback: 'https://127.0.0.1/b'}",
    }
    assert "the HTTP step `tell` of agent.a, the callback of trigger t." in handrail("demo", files=files).stderr
