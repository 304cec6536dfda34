import json


def test_tools_lists_effects_and_arguments_without_a_slack_token(handrail):
    handrail("init")
    listed = handrail("tools", "releases").stdout
    assert "releases.deploy (write)\n" in listed
    assert "    commit: string\n" in listed
    assert "erp." not in listed


def test_a_server_that_is_down_hides_no_other_and_fails_the_command(handrail):
    settings = "mcp: {gone: {command: no-such-server}, time: {command: mcp-server-time}}"
    result = handrail("tools", "--json", files={"settings.yaml": settings})
    assert json.loads(result.stdout)["time.get_current_time"]["effect"] == "read"
    assert (result.exit_code, "gone" in result.stderr) == (1, True)


def test_an_unknown_server_or_its_unset_variable_is_named(handrail):
    files = {"settings.yaml": "mcp: {shop: {command: shop, env: {TOKEN: $SHOP_TOKEN}}}"}
    assert "did you mean `shop`?" in handrail("tools", "shp", files=files).stderr
    assert "$SHOP_TOKEN is not set" in handrail("tools").stderr


def test_check_asks_the_servers_before_there_is_a_slack_app(handrail):
    settings = "slack: {bot_token: $SLACK_BOT_TOKEN}\nmcp: {time: {command: mcp-server-time}}"
    result = handrail("check", "--json", files={"settings.yaml": settings, "agents/a.yaml": "tools: time.now"})
    assert {error["code"] for error in json.loads(result.stdout)["errors"]} == {"config", "no_such_tool"}
