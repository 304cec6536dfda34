import asyncio
import json
import socket
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from bot.example_config import copy_example, example_folder
from bot.playground.model import ModelServer
from bot.playground.slack import Playground
from bot.playground.workspace import BOT_USER
from bot.slack.manifest import scopes
from runtime.clock import Clock
from runtime.config.loader import load
from runtime.store.store import Store

SLACK = "slack: {bot_token: $SLACK_BOT_TOKEN, app_token: $SLACK_APP_TOKEN, %s}\n"


@pytest.fixture
def granted():
    return set(scopes(load(example_folder(), env={}, offline=True)))


@pytest.fixture
async def clinic(handrail, granted):
    slack = Playground(Clock(), rate_limits=False, scopes=granted)
    await slack.start()
    async with ModelServer(lambda _: "OK") as model:
        variables = {
            "SLACK_API_URL": slack.api_url,
            "SLACK_BOT_TOKEN": slack.bot_token,
            "SLACK_APP_TOKEN": slack.app_token,
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": model.api_key,
        }

        async def doctor(*options, files=None, **env):
            return await asyncio.to_thread(handrail, "doctor", *options, files=files, env=variables | env)

        async def failures(files, **env):
            result = await doctor("--json", files=files, **env)
            failed = {each["subject"]: each["detail"] for each in json.loads(result.stdout)["checks"] if not each["ok"]}
            assert result.exit_code == bool(failed)
            return failed

        yield SimpleNamespace(slack=slack, model=model, doctor=doctor, failures=failures)
    await slack.close()


async def test_the_example_is_healthy_with_only_its_manifests_scopes_and_nothing_is_posted(clinic, tmp_path):
    copy_example(tmp_path / "config")
    result = await clinic.doctor(HANDRAIL_API_KEY="key-for-the-api", FINANCE_HOOK_SECRET="key-for-the-hook")
    assert result.exit_code == 0, result.output
    for subject in (
        "app token",
        "bot token",
        "scopes",
        "channel #finance",
        "who @finance",
        "model default",
        "server erp",
    ):
        assert f"ok    {subject} " in result.stdout
    assert not [call for call in clinic.slack.calls if call.method.startswith("chat.")]
    assert (clinic.slack.rejections, len(clinic.model.requests)) == ([], 1)


async def test_swapped_tokens_are_both_named_and_not_shown(clinic):
    slack = clinic.slack
    failed = await clinic.failures(
        {"settings.yaml": SLACK % ""}, SLACK_BOT_TOKEN=slack.app_token, SLACK_APP_TOKEN=slack.bot_token
    )
    assert ("xoxb-," in failed["bot token"], "xapp-," in failed["app token"]) == (True, True)
    assert "playground" not in str(failed)


async def test_missing_tokens_are_named(clinic):
    assert list(await clinic.failures({"settings.yaml": "{}"})) == ["app token", "bot token"]


async def test_an_unreachable_slack_does_not_stop_the_other_checks(clinic):
    await clinic.slack.close()
    failed = await clinic.failures({"settings.yaml": SLACK % "", "agents/a.yaml": "description: A"})
    assert "could not be reached" in failed["bot token"]
    assert len(clinic.model.requests) == 1


async def test_a_missing_scope_is_named_with_its_use(clinic):
    failed = await clinic.failures({"settings.yaml": SLACK % "agents_feature: true"})
    assert failed["scopes"].startswith("lacks assistant:write (for the working status and the Stop button).")


async def test_channels_and_people_that_would_not_work_are_named(clinic):
    clinic.slack.workspace.find_channel("#deploys").members.remove(BOT_USER)
    clinic.slack.workspace.find_channel("#general").archived = True
    agent = (
        "{channels: ['#deploys', '#general', '#nowhere'], who: [U0GUEST, '@nobody', x@example.com, clerk@example.com]}"
    )
    failed = await clinic.failures({"settings.yaml": SLACK % "", "agents/a.yaml": agent})
    assert {subject: detail.split(".")[0][-21:] for subject, detail in failed.items()} == {
        "channel #deploys": "the bot is not in it",
        "channel #general": "is archived",
        "channel #nowhere": "not found",
        "who @nobody": "group, or it is empty",
        "who U0GUEST": "is a guest, and slack",
        "who x@example.com": "no such person",
    }


async def test_a_refused_model_key_and_a_dead_server_are_named(clinic):
    files = {"settings.yaml": SLACK % "" + "mcp: {erp: {command: no-such-server}}", "agents/a.yaml": "description: A"}
    failed = await clinic.failures(files, ANTHROPIC_API_KEY="sk-ant-wrong-key")
    assert ("401" in failed["model default"], "no-such-server" in failed["server erp"]) == (True, True)


async def test_the_database_is_looked_at_but_never_created(clinic, tmp_path):
    async def verdict(database="sqlite:///handrail.db"):
        result = await clinic.doctor("--json", files={"settings.yaml": f"{SLACK % ''}database: {database}"})
        return next((c["ok"], c["detail"]) for c in json.loads(result.stdout)["checks"] if c["subject"] == "database")

    file = tmp_path / "config/handrail.db"
    assert await verdict() == (True, "is not set up for this version yet; `handrail run` does that")
    assert not file.exists()
    await (await Store(f"sqlite:///{file}", Clock()).open()).close()
    assert await verdict() == (True, "0 queued, 0 running, 0 parked")
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        down = f"postgresql://someone:hunter2-hunter2@127.0.0.1:{unheard.getsockname()[1]}/none"
        for database, cause in (
            ("sqlite:///handrail.db", "A newer Handrail"),
            ("sqlite:///settings.yaml", "not a database"),
            ("sqlite:///settings.yaml/inside.db", "is not a folder"),
            (down, "cannot be used"),
        ):
            ok, detail = await verdict(database)
            assert (ok, cause in detail, "hunter2" in detail) == (False, True, False), detail
