"""Saved databases are opened and finished: as they are, from a backup, and after a copy to PostgreSQL."""

import asyncio
import sqlite3
from contextlib import closing

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from bot.playground.messages import Message
from runtime.clock import Clock
from runtime.record.values import Status
from runtime.store import pauses
from runtime.store.database import REVISION
from tests.support import saved
from tests.support.stores import count
from tests.support.team import ADMIN, CLERK, MANAGER, Team

REVISIONS = sorted({REVISION, *(file.stem for file in saved.FOLDER.glob("*.sql"))})
CLICKS = {
    "question": (MANAGER, "Yes"),
    "approval": (CLERK, "Approve"),
    "child": (CLERK, "Approve"),
    "out_of_rounds": (CLERK, "Continue"),
    "unknown_outcome": (ADMIN, "It happened"),
}


async def db(folder, *arguments):
    arguments = ["db", *map(str, arguments), "--config", str(folder)]
    return await asyncio.to_thread(CliRunner().invoke, app, arguments, catch_exceptions=False)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old/settings.yaml").write_text("database: sqlite:///handrail.db")
    return tmp_path / "old"


@pytest.mark.parametrize("way", ["as it is", "backup", "copy"])
@pytest.mark.parametrize("revision", REVISIONS)
async def test_a_saved_database_is_opened_and_every_run_in_it_finishes(request, tmp_path, folder, revision, way):
    about = saved.restore(revision, folder / "handrail.db")
    url, runs = f"sqlite:///{folder}/handrail.db", about["runs"]
    if way == "backup":
        assert (await db(folder, "backup", tmp_path / "backup.db")).exit_code == 0
        url = f"sqlite:///{tmp_path}/backup.db"
    if way == "copy":
        url = request.getfixturevalue("postgres_url")
        assert (
            "Runs copied: 1 abandoned, 1 cancelled, 1 completed, 1 failed, 8 parked"
            in (await db(folder, "copy", url)).stdout
        )

    async with Team(tmp_path / "config", url, Clock(about["time"] + 120)) as team:
        for message in about["messages"]:
            team.slack._state.history.add(Message(**message))
        rows = {name: await team.row(id) for name, id in runs.items()}
        assert {row.status for row in rows.values()} == {*Status.__args__}
        saved.configure(team)
        await team.start()
        if way == "backup":
            assert "restored from a backup" in team.bot.deployment.store.pauses.current.reason
            await team.ask("resume all", ADMIN)
            await team.slack.posted("Work goes on.")
        for name, (person, label) in CLICKS.items():
            [card] = [each for each in team.slack.messages("#finance", rows[name].thread) if label in each.buttons]
            await team.slack.click(person, card, label)
        for name in (*CLICKS, "lock", "running", "queued"):
            await team.rests(runs[name], "completed")
            await team.slack.posted("Done.", thread=rows[name].thread)
        await team.slack.say(CLERK, "#finance", "Again", thread=rows["completed"].thread)
        await team.slack.until(lambda: len(team.slack.messages("#finance", rows["completed"].thread)) == 4)
        assert team.model.requests[-1].transcript.count("Done.") == 1
        team.clock.skip(3600)
        await team.rests(runs["timer"], "completed")
        assert sorted(each.tool for each in team.erp.calls) == ["pay", "pay", "pay", "slow"]
        for name in ("failed", "cancelled", "abandoned"):
            assert (await team.state(runs[name])).ending.status == name
        # A preview that was open when the database was saved is not among the messages.
        assert {each.method for each in team.slack.rejections} <= {"chat.stopStream", "chat.delete", "reactions.remove"}
        team.slack.rejections.clear()


async def test_a_backup_of_a_bot_at_work_is_whole_and_private_and_overwrites_nothing(tmp_path):
    async with Team(tmp_path / "config") as team:
        team.agent("helper", {"script": {"only": {"set": {"done": True}}}})
        await team.start()
        first = await team.begin("agent.helper")
        backing_up = asyncio.create_task(db(team.folder, "backup", file := tmp_path / "backup.db"))
        while not backing_up.done():
            await team.rests(await team.begin("agent.helper"))
        assert "Saved" in backing_up.result().stdout
        assert (await team.store.read(pauses.read)).current is None
        assert "exists already" in (await db(team.folder, "backup", file)).stderr
    assert (file.stat().st_mode & 0o777, sorted(each.name for each in tmp_path.iterdir())) == (
        0o600,
        ["backup.db", "config"],
    )
    with closing(sqlite3.connect(file)) as backup:
        assert backup.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert (first,) in backup.execute("SELECT id FROM runs").fetchall()


async def test_a_copy_needs_a_stopped_bot_and_an_empty_target(tmp_path, postgres_url):
    async with Team(tmp_path / "config") as team:
        team.agent("helper", {"script": {"only": {"wait": "1h"}}})
        await team.start()
        await team.rests(await team.begin("agent.helper"))
        assert "Stop it first" in (await db(team.folder, "copy", postgres_url)).stderr
        await team.stop()
        assert "Runs copied: 1 parked." in (await db(team.folder, "copy", postgres_url)).stdout
        assert "Copy into an empty one" in (await db(team.folder, "copy", postgres_url)).stderr
    async with Team(tmp_path / "config", postgres_url) as team:
        team.save()
        assert await count(team.store, "runs") == 1
        assert "pg_dump" in (await db(team.folder, "backup", tmp_path / "backup.db")).stderr


async def test_what_cannot_be_backed_up_or_copied_is_refused_with_the_cause(tmp_path, folder):
    refusals = {
        ("backup", tmp_path / "backup.db"): "There is no database at",
        ("backup", tmp_path / "nowhere/backup.db"): "There is no folder",
        ("copy", "other.db"): "postgresql://USER@HOST/NAME",
    }
    for arguments, cause in refusals.items():
        result = await db(folder, *arguments)
        assert (result.exit_code, cause in result.stderr) == (1, True)
    assert [each.name for each in folder.iterdir()] == ["settings.yaml"]
