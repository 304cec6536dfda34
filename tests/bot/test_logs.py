import io
import json
import logging
import signal
import sys

import pytest
import structlog

from bot import logs
from bot.playground.model_answers import call
from runtime.config.secrets import Secrets
from tests.support.team import API_KEY, CLERK

WRITTEN = "zebra-written-by-someone"
SECRET = "okapi-kept-secret"
SERVER = """
import os, sys
from mcp.server.mcpserver import MCPServer

server = MCPServer("noisy")
print("starting with", os.environ["TOKEN"], file=sys.stderr, flush=True)

@server.tool()
def pay(note: str) -> str:
    print("paying", note, file=sys.stderr, flush=True)
    raise ValueError(note)

server.run()
"""


@pytest.fixture
def out():
    root, out = logging.getLogger(), io.StringIO()
    handlers, level = root.handlers[:], root.level
    logs.configure(Secrets(hidden=[SECRET]), out=out)
    yield out
    structlog.reset_defaults()
    root.handlers, root.level = handlers, level


async def test_the_log_follows_each_run_by_its_id_with_no_secret_and_nothing_that_anybody_wrote(team):
    team.env["NOISY_TOKEN"] = SECRET
    team.write("noisy.py", SERVER)
    team.settings(mcp={"noisy": {"command": sys.executable, "args": ["noisy.py"], "env": {"TOKEN": "$NOISY_TOKEN"}}})
    team.agent("helper", "tools: [noisy.pay]")
    team.agent("failer", 'script: {end: {fail: "Because {{ message }}"}}')
    team.model.play(call("noisy__pay", note=WRITTEN), call(WRITTEN), f"It failed: {WRITTEN}")
    await team.spawn()
    chat = await team.ask(f"Pay {WRITTEN} with {SECRET}")
    await team.slack.click(CLERK, await team.slack.posted("noisy.pay", thread=chat), "Approve")
    run = (await team.rests(chat, "completed")).id
    await team.ask(f"failer: {WRITTEN}")
    await team.slack.posted(WRITTEN, channel="#agent-ops")
    assert (await team.http("POST", "/v1/runs", {"agent": WRITTEN, "message": WRITTEN}))[0] >= 400
    process, team.process = team.process, None
    process.send_signal(signal.SIGTERM)
    text = (await process.communicate())[1].decode()

    for hidden in (WRITTEN, SECRET, API_KEY, team.slack.bot_token, team.slack.app_token, team.model.api_key):
        assert hidden not in text
    lines = [json.loads(line) for line in text.splitlines()]
    own = {line["event"]: line for line in lines if line.get("run") == run}
    assert own["question closed"]["by"] == CLERK and own["write sent"]["tool"] == "noisy.pay"
    assert own["run ended"]["status"] == "completed"
    assert {"alert", "call returned", "run parked"} <= {line["event"] for line in lines}


def test_a_fault_is_logged_with_its_place_and_type_and_not_its_message(out):
    try:
        try:
            raise KeyError(WRITTEN)
        except KeyError as error:
            raise ValueError(WRITTEN) from error
    except ValueError:
        structlog.get_logger().exception("act failed", run="r1")
        logging.getLogger("library").exception("cannot handle %s", WRITTEN)
    ours, theirs = map(json.loads, out.getvalue().splitlines())
    assert WRITTEN not in out.getvalue()
    assert all(part in ours["exception"] for part in ("test_logs.py", "KeyError", "ValueError"))
    assert (theirs["logger"], theirs["event"]) == ("library", "cannot handle %s")


def test_a_secret_is_blanked_in_any_field(out):
    structlog.get_logger().warning("refused", cause={"inner": [f"Bearer {SECRET}"]})
    assert json.loads(out.getvalue())["cause"] == {"inner": ["Bearer [secret]"]}
