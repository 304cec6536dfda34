"""MCP servers as processes: one of our own, and other people's."""

import asyncio
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from structlog.testing import capture_logs

from runtime.outside.tools import ToolProfiles
from tests.support.needs import missing
from tests.support.servers.outside import fault_of, request, sending

ROOT = Path(__file__).parents[3]
FICKLE = {"command": "python", "args": [str(ROOT / "tests/support/servers/fickle.py")]}


def installed(command):
    if found := shutil.which(command, path=ROOT / "tests/support/servers/node_modules/.bin"):
        return found
    advice = f"{command} needs: npm install --prefix tests/support/servers --no-package-lock"
    return missing(advice)


def running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


async def test_a_process_gets_its_setting_and_is_stopped_at_the_end(open_outside, tmp_path):
    env = {"ERP_TOKEN": "hunter2hunter2"}
    with capture_logs() as logged:
        tools = await open_outside(ToolProfiles, {"mcp": {"erp": FICKLE | {"env": env}}}, env)
        about = (await tools.call("erp.about", {}, sending())).value
        assert (await tools.call("erp.add", {"a": 1, "b": 2}, sending("write"))).value == {"result": 3}
        await tools.close()
    assert (about["cwd"], about["python"], about["token"]) == (str(tmp_path), sys.executable, "[secret]")
    assert "token is [secret]" in [entry.get("line") for entry in logged]
    assert not running(about["pid"])


async def test_death_in_a_call_leaves_doubt_and_death_while_idle_does_not(open_tools):
    tools = await open_tools(**FICKLE)
    fault = await fault_of(tools.call("erp.crash", {}, sending("write")))
    assert (fault.kind, fault.in_doubt) == ("network", True)

    pid = (await tools.call("erp.about", {}, sending())).value["pid"]
    os.kill(pid, signal.SIGKILL)
    result = await tools.call("erp.about", {}, sending("write"))
    assert result.value["pid"] != pid and result.attempts == 1


@pytest.mark.parametrize(
    ("profile", "kind"),
    [({"command": "./absent"}, "rejected"), ({"command": "python", "args": ["-c", "raise SystemExit(1)"]}, "network")],
)
async def test_a_server_that_cannot_start_leaves_no_doubt(open_tools, profile, kind):
    async def before():
        pytest.fail("nothing could have been sent")

    fault = await fault_of((await open_tools(**profile)).call("erp.pay", {}, sending("write", before)))
    assert (fault.kind, fault.in_doubt) == (kind, False)


async def test_a_process_that_never_answers_is_stopped(open_tools, clock, tmp_path):
    program = "import os, sys; os.symlink(str(os.getpid()), 'pid'); sys.stdin.read()"
    tools = await open_tools(command="python", args=["-c", program])
    describing = asyncio.create_task(tools.describe("erp.pay"))
    while not (tmp_path / "pid").is_symlink():  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    clock.skip(30)
    assert (await fault_of(describing)).limit == "tool_timeout"
    await tools.close()
    assert not running(int(os.readlink(tmp_path / "pid")))


async def accepted_by_a_model(tools, model, open_models, *names):
    described = {name: await tools.describe(f"erp.{name}") for name in names}
    offered = [{"name": n, "description": t.description, "input_schema": t.schema} for n, t in described.items()]
    model.play("Fine.")
    await (await open_models()).ask(request(tools=offered))
    return [tool.effect for tool in described.values()]


async def test_the_time_server(open_tools, model, open_models):
    tools = await open_tools(command="mcp-server-time", args=["--local-timezone", "UTC"])
    assert await accepted_by_a_model(tools, model, open_models, "get_current_time", "convert_time") == ["read"] * 2
    arguments = {"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"}
    assert "T21:00:00+09:00" in (await tools.call("erp.convert_time", arguments, sending())).text
    assert "Nowhere" in (await fault_of(tools.call("erp.get_current_time", {"timezone": "Nowhere"}, sending()))).message


async def test_the_filesystem_server(open_tools, model, open_models, tmp_path):
    tools = await open_tools(command=installed("mcp-server-filesystem"), args=["."])
    effects = await accepted_by_a_model(tools, model, open_models, "read_text_file", "write_file", "edit_file")
    assert effects == ["read", "idempotent", "write"]
    await tools.call("erp.write_file", {"path": str(tmp_path / "a.txt"), "content": "Paid"}, sending("idempotent"))
    assert (tmp_path / "a.txt").read_text() == "Paid"
    fault = await fault_of(tools.call("erp.edit_file", {"path": str(tmp_path / "b"), "edits": []}, sending("write")))
    assert (fault.kind, fault.in_doubt) == ("rejected", False)


@pytest.fixture
def repository(tmp_path):
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    (tmp_path / "a.txt").write_text("Paid")
    return str(tmp_path)


async def test_the_git_server(open_tools, model, open_models, repository):
    tools = await open_tools(command="mcp-server-git", args=["--repository", repository])
    effects = await accepted_by_a_model(tools, model, open_models, "git_status", "git_add", "git_commit", "git_log")
    assert effects == ["read", "idempotent", "write", "read"]
    await tools.call("erp.git_add", {"repo_path": repository, "files": ["a.txt"]}, sending("idempotent"))
    assert "a.txt" in (await tools.call("erp.git_status", {"repo_path": repository}, sending())).text


async def test_the_everything_server(open_tools, model, open_models):
    tools = await open_tools(command=installed("mcp-server-everything"), args=["stdio"])
    await accepted_by_a_model(tools, model, open_models, "echo", "get-sum", "get-structured-content", "get-tiny-image")
    assert "[image of type image/png, not shown]" in (await tools.call("erp.get-tiny-image", {}, sending())).text
    assert "[link to the resource" in (await tools.call("erp.get-resource-links", {"count": 1}, sending())).text
    weather = await tools.call("erp.get-structured-content", {"location": "Chicago"}, sending("write"))
    assert "temperature" in weather.value
