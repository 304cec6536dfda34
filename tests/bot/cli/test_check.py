import asyncio
import json
import socket
from pathlib import Path

import pytest

from tests.support.servers.ledger import Ledger

OFFLINE = {"settings.yaml": "mcp: {erp: {url: $ERP_URL, effects: {get: read, pay: write}}}"}
PAY = {
    "type": "object",
    "properties": {"invoice": {"type": "string"}, "amount": {"type": "number"}},
    "required": ["invoice", "amount"],
    "additionalProperties": False,
}


def test_the_report_gives_figures_writes_and_warnings(handrail):
    agent = "script:\n  q: {ask: Go, timeout: 4h, on_timeout: pay, options: {Yes: pay}}\n  pay: {call: erp.pay}"
    result = handrail("check", "--offline", files=OFFLINE | {"agents/a.yaml": agent})
    assert result.exit_code == 0
    assert result.stdout.splitlines() == [
        "agent a",
        "  At most  30s of work, 0 model requests, 1 tool call",
        "  Waits    up to 4h",
        "  Limit    none can be reached",
        "  Writes   erp.pay in `pay`",
        "             after Yes at `q`, by the requester",
        "             or after `q` times out",
        "",
        "warning: agents/a.yaml:3: script.pay: erp.pay can run after `q` times out, so silence would approve it",
        "0 errors, 1 warning.",
    ]


@pytest.mark.parametrize(("agent", "code"), [("tols: []", "config"), ("script: {x: {next: x}}", "endless_loop")])
def test_json_reports_any_error_in_one_shape_and_exits_1(handrail, agent, code):
    result = handrail("check", "--offline", "--json", files={"agents/a.yaml": agent})
    report = json.loads(result.stdout)
    assert (result.exit_code, report["ok"]) == (1, False)
    assert [(e["file"], e["line"], e["code"]) for e in report["errors"]] == [("agents/a.yaml", 1, code)]


def test_graph_prints_only_mermaid(handrail):
    result = handrail("check", "--offline", "--graph", files={"agents/a.yaml": "script: {x: {next: x}}"})
    assert result.stdout.splitlines()[::4] == ["flowchart TD", "  end"]
    assert (result.exit_code, "no way out" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("items", "verdict"),
    [("8", "fits in one run"), ("400", "averages under 3.00s"), ("4000", "use one run per item, with `start`")],
)
def test_items_says_whether_a_batch_fits(handrail, items, verdict):
    files = OFFLINE | {"functions/f.yaml": "steps: {x: {for_each: '{{ input.all }}', call: erp.get}}"}
    assert verdict in handrail("check", "--offline", "--items", items, files=files).stdout


def test_the_plain_example_passes_offline_with_no_secret(handrail):
    folder = Path(__file__).parents[2] / "runtime/config/example"
    result = handrail("check", "--offline", "--json", "--config", str(folder))
    assert (result.exit_code, json.loads(result.stdout)["errors"]) == (0, [])


def test_offline_no_connection_is_opened_and_no_server_is_started(handrail, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        near = {"allow_insecure_http": True}
        settings = {
            "database": f"postgresql://{address}/name",
            "models": {"default": {"model": "m", "base_url": f"http://{address}"} | near},
            "mcp": {"erp": {"url": f"http://{address}"} | near, "own": {"command": "touch", "args": ["started"]}},
        }
        files = {"settings.yaml": json.dumps(settings), "agents/a.yaml": "tools: [erp.get, own.get]"}
        assert handrail("check", "--offline", "--items", "5", files=files).exit_code == 0
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert not list(tmp_path.rglob("started"))


def test_an_unset_variable_points_to_offline(handrail):
    assert "`--offline`" in handrail("check", files=OFFLINE).stderr


@pytest.fixture
async def online(handrail):
    async with Ledger() as ledger:
        ledger.add("get", dict)
        ledger.add("pay", dict, "write", PAY)

        async def check(agent, effects="{}"):
            settings = f"mcp: {{erp: {{url: '{ledger.url}', allow_insecure_http: true, effects: {effects}}}}}"
            files = {"settings.yaml": settings, "agents/a.yaml": agent}
            return json.loads((await asyncio.to_thread(handrail, "check", "--json", files=files)).stdout)

        yield check
        assert ledger.calls == []


async def test_online_the_servers_say_which_tools_write(online):
    report = await online("tools: [erp.get, erp.pay]")
    assert [write["target"] for write in report["agents"]["a"]["writes"]] == ["erp.pay"]
    assert (report["ok"], report["unknown_effects"]) == (True, [])


async def test_online_a_misspelt_tool_is_an_error_wherever_it_stands(online):
    report = await online("tools: [erp.gett]", effects="{payy: read}")
    assert [error["message"] for error in report["errors"]] == [
        "tools[0]: The MCP server erp has no tool gett; did you mean `get`?",
        "mcp.erp.effects.payy: The MCP server erp has no tool payy; did you mean `pay`?",
    ]
    assert report["unknown_effects"] == []


@pytest.mark.parametrize(
    ("arguments", "errors"),
    [
        ("{invoice: A, amount: '{{ input.sum }}'}", []),
        ("'{{ input }}'", []),
        ("{invoice: A, amount: ten}", ["with.amount: erp.pay refuses this value: 'ten' is not of type 'number'"]),
        (
            "{invoice: A, amont: 1}",
            ["with.amont: erp.pay has no argument `amont`; did you mean `amount`?", "with: erp.pay needs `amount`"],
        ),
    ],
)
async def test_online_arguments_are_checked_against_the_tools_schema(online, arguments, errors):
    report = await online(f"script: {{x: {{call: erp.pay, with: {arguments}}}}}")
    assert [error["message"].removeprefix("script.x.") for error in report["errors"]] == errors


def test_a_server_that_dies_is_reported_with_what_it_wrote_and_no_secret(handrail):
    files = {
        "settings.yaml": "mcp: {erp: {command: python, args: [erp.py], env: {KEY: $ERP_KEY}}}",
        "erp.py": "import os; raise SystemExit('bad key ' + os.environ['KEY'])",
    }
    result = handrail("check", "--json", files=files, env={"ERP_KEY": "hunter2-hunter2"})
    [error] = json.loads(result.stdout)["errors"]
    assert (error["code"], error["message"].endswith("It wrote: bad key [secret]")) == ("server_down", True)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"agents/a.yaml": "```yaml\ndescription: A\n```"}, "remove the ``` lines"),
        ({"agents/a.yaml": "tools: [erp.get]", "settings.yaml": ""}, "settings.yaml has none under `mcp`"),
        ({"agents/a.yaml": "description: A", "triggers/t.yaml": "{agent: a, schedule: 0 9 * * *}"}, "has no `message`"),
    ],
)
def test_slips_of_the_hand_are_told_with_their_cause(handrail, files, cause):
    assert cause in handrail("check", "--offline", files=files).output
