"""A database with runs in every status, which later versions must open and finish.

`python -m tests.support.saved` makes it again for the present format. Those of released formats are never remade.
"""

import asyncio
import json
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from bot.playground.model_answers import Answer, call
from runtime.clock import Clock
from runtime.store import figures
from runtime.store.database import REVISION
from tests.support.team import CLERK, MANAGER, Team

FOLDER = Path(__file__).parents[1] / "saved"
START = 1_800_000_000
QUESTION = {"ask": "Pay INV-1?", "who": [MANAGER], "timeout": "4h", "on_timeout": "done", "options": {"Yes": "pay"}}
DONE = {"done": {"say": "Done."}}
SCRIPTS = {
    "question": {"ask": QUESTION | {"lock": "ledger"}, "pay": {"call": "erp.pay", "next": "done"}} | DONE,
    "lock": {"done": {"lock": "ledger", "say": "Done."}},
    "timer": {"sleep": {"wait": "1h", "next": "done"}} | DONE,
    "unknown_outcome": {"pay": {"call": "erp.wire", "next": "done"}} | DONE,
    "running": {"fetch": {"call": "function.fetch", "next": "done"}} | DONE,
    "queued": DONE,
    "failed": {"only": {"fail": "No."}},
    "cancelled": {"sleep": {"wait": "1h"}},
    "abandoned": {"only": {"prompt": "Be overloaded."}},
}
CHATS = ("completed", "approval", "child", "out_of_rounds")


def configure(team, held=None):
    """Until `held` is set, `wire` and `slow` do not answer."""

    async def slow(arguments):
        if held:
            await held.wait()
        return {}

    for name, effect in {"pay": "write", "look": "read"}.items():
        team.erp.add(name, lambda arguments: {}, effect)
    for name, effect in {"wire": "write", "slow": "read"}.items():
        team.erp.add(name, slow, effect)
    for name, script in SCRIPTS.items():
        team.agent(name, {"script": script})
    team.function("fetch", {"steps": {"look": {"call": "erp.look"}, "slow": {"call": "erp.slow"}}})
    team.agent("completed")
    team.agent("approval", {"instructions": "Call erp__pay", "tools": ["erp.pay"]})
    team.agent("child", {"instructions": "Call agent__approval", "tools": ["agent.approval"]})
    team.agent("out_of_rounds", {"instructions": "Call erp__look", "tools": ["erp.look"], "limits": {"rounds": 1}})
    team.model.respond = _respond


def _respond(seen):
    if "Be overloaded." in seen.system + seen.transcript:
        return Answer(status=529)
    tool = next((tool for tool in seen.tools if f"Call {tool}" in seen.system), None)
    has_called = any(block["type"] == "tool_result" for message in seen.messages for block in message["content"])
    return "Done." if has_called or tool is None else call(tool, message="Pay")


async def _fill(team):
    """Gives each run's id, by the status or reason that it is left with."""
    configure(team, asyncio.Event())
    team.settings(execution={"recovery": {"max_failures": 1}})
    await team.start()
    threads = {}
    for name in ("abandoned", "failed", "cancelled", "timer", "question", "lock", *CHATS):
        threads[name] = await team.ask(f"{name}: Go")
        await team.rests(threads[name])
    await team.reply(threads["cancelled"], "stop", CLERK)
    await team.rests(threads["cancelled"], "cancelled")
    threads["unknown_outcome"] = await team.ask("unknown_outcome: Go")
    await team.erp.called("wire")
    team.settings(execution={"concurrency": 1, "recovery": {"max_failures": 10}})
    await team.restart()
    await team.slack.posted("It happened")
    threads["running"] = await team.ask("running: Go")
    await team.erp.called("slow")
    threads["queued"] = await team.ask("queued: Go")

    async def delivered():
        return not (await team.store.read(figures.figures, 0.0)).posts

    await team.until(delivered)
    await team.kill()
    rows = {name: await team.row(thread) for name, thread in threads.items()}
    assert all(name in (row.status, row.reason) for name, row in rows.items()), rows
    return {name: row.id for name, row in rows.items()}


def _messages(slack):
    everything = (each for top in slack.messages("#finance") for each in slack.messages("#finance", top))
    kept = ("channel", "ts", "user", "text", "blocks", "thread_ts", "metadata", "bot_id", "reactions")
    return [{name: getattr(each, name) for name in kept} for each in everything if each.plain]


async def save():
    with tempfile.TemporaryDirectory() as folder:
        async with Team(Path(folder), clock=Clock(START)) as team:
            about = {"runs": await _fill(team), "time": team.clock.now(), "messages": _messages(team.slack)}
        with closing(sqlite3.connect(Path(folder, "handrail.db"))) as connection:
            dump = "\n".join(connection.iterdump())
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / f"{REVISION}.sql").write_text(dump + "\n")
    (FOLDER / f"{REVISION}.json").write_text(json.dumps(about) + "\n")


def restore(revision, file):
    """Writes the database to that file. Gives its runs, its time and what Slack showed."""
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript((FOLDER / f"{revision}.sql").read_text())
    return json.loads((FOLDER / f"{revision}.json").read_text())


if __name__ == "__main__":
    asyncio.run(save())
