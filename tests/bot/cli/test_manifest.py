import json
from pathlib import Path

import pytest

from bot.example_config import example_folder

OPTIONAL = {"users:read.email", "usergroups:read", "assistant:write", "reactions:write"}
APPROVAL = "tools: [{tool: agent.a, approval: {who: '%s'}}]"


def test_the_shipped_manifest_is_what_the_example_config_gives(handrail):
    shipped = Path(__file__).parents[3] / "manifest.yml"
    assert handrail("manifest", "--config", str(example_folder())).stdout == shipped.read_text()


@pytest.mark.parametrize(
    ("agent", "more"),
    [
        ("who: [U0CLERK, anyone]", set()),
        ("who: ['@finance']", {"usergroups:read"}),
        ("who: [Sam@example.com]", {"users:read.email"}),
        (APPROVAL % "S0FINANCE", {"usergroups:read"}),
        (APPROVAL % "{{ input.owner }}", {"usergroups:read", "users:read.email"}),
        ("script: {x: {say: '{{ input.email }}'}}", set()),
    ],
)
def test_only_the_scopes_that_the_config_needs_are_asked_for(handrail, agent, more):
    app = json.loads(handrail("manifest", "--json", files={"agents/a.yaml": agent}).stdout)
    assert OPTIONAL.intersection(app["oauth_config"]["scopes"]["bot"]) == {"reactions:write", *more}


def test_the_agents_feature_brings_its_view_scope_and_event(handrail):
    app = json.loads(handrail("manifest", "--json", files={"settings.yaml": "slack: {agents_feature: true}"}).stdout)
    assert OPTIONAL.intersection(app["oauth_config"]["scopes"]["bot"]) == {"assistant:write"}
    assert "agent_view" in app["features"]
    assert "agent_session_stopped" in app["settings"]["event_subscriptions"]["bot_events"]


def test_a_signing_secret_needs_an_https_address_and_turns_socket_mode_off(handrail):
    assert "--url" in handrail("manifest", files={"settings.yaml": "slack: {signing_secret: $SIGNING}"}).stderr
    assert handrail("manifest", "--url", "bot.test").exit_code == 1
    settings = json.loads(handrail("manifest", "--json", "--url", "https://bot.test/").stdout)["settings"]
    assert settings["socket_mode_enabled"] is False
    urls = {settings[part]["request_url"] for part in ("interactivity", "event_subscriptions")}
    assert urls == {"https://bot.test/slack/events"}
