"""The recipes for a deploy, temporary access, a customer email and a daily check."""

import asyncio
import os
import re
import shutil
from copy import deepcopy
from datetime import UTC, datetime

import pytest

from bot.playground.model_answers import Answer, call
from runtime.clock import Clock
from tests.support.recipes import ROOT, recipes, skip_to_slot
from tests.support.scripts import DAY, HOUR, Gate, called, card, expect_unknown_people, made, refuses, runs_of, told
from tests.support.team import API_KEY, CLERK, MANAGER, Team

AUTHOR, ONCALL, LEAD = "U0ENGINEER", "U0ONCALL", "U0LEAD"
HEAD, OLDER = "4f9c2ab", "b71e0d3"


@pytest.fixture
async def team(tmp_path, database):
    async with Team(tmp_path / "config", database, Clock(datetime(2030, 1, 1, 2, 30, tzinfo=UTC).timestamp())) as team:
        recipes(team)
        team.erp.add("get_build", build, None)
        team.erp.add("list_exceptions", lambda arguments: {"invoices": []}, None)
        team.erp.add("list_stale_backups", lambda arguments: {"databases": []}, None)
        for tool in ("deploy", "grant_access", "revoke_access", "send_email"):
            team.erp.add(tool, lambda arguments: {}, None)
        yield team


# A deploy


def build(arguments, author="engineer@example.com"):
    return {"commit": HEAD if arguments["ref"] == "main" else arguments["ref"], "title": "Round tax", "author": author}


async def from_ci(team, service="checkout", commit=OLDER):
    return await team.begin("agent.deploy", {"service": service, "commit": commit}, channel="#deploys")


async def test_a_deploy_from_chat_ships_the_commit_on_the_card_whatever_the_model_says(team):
    team.model.play(call("finish_phase", service="checkout", commit="0000bad"))
    await team.start()
    thread = await team.ask("deploy checkout", ONCALL, "#deploys")
    question = await card(team, f"Deploy checkout at {HEAD}", thread)
    await team.slack.click(AUTHOR, question, "Deploy")
    await told(team, AUTHOR, "excluded")
    await team.slack.click(LEAD, question, "Deploy")
    await team.slack.posted(f"Deployed checkout at {HEAD}.", thread=thread)
    assert made(team, "deploy") == [{"service": "checkout", "commit": HEAD}]
    assert not any(HEAD in str(seen.body) for seen in team.model.requests)


async def test_an_author_whom_slack_does_not_know_fails_the_deploy(team):
    team.erp.add("get_build", lambda arguments: build(arguments, "engineer@home.example"), None)
    await team.start()
    assert "engineer@home.example" in (await team.rests(await from_ci(team))).summary.error.message
    expect_unknown_people(team)


async def test_one_deploy_of_a_service_goes_at_a_time(team):
    team.erp.add("deploy", deploy := Gate(), None)
    await team.start()
    await team.rests(await from_ci(team), "question")
    await team.slack.click(LEAD, await card(team, f"checkout at {OLDER}"), "Deploy")
    await called(team, "deploy")
    second, other = await from_ci(team, commit=HEAD), await from_ci(team, "search")
    await team.rests(second, "lock")
    await team.rests(other, "question")
    deploy.open()
    await team.rests(second, "question")
    assert not team.model.requests


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("jq")), reason="The CI script needs curl and jq.")
@pytest.mark.parametrize("verdict", ["approved", "rejected", "timed out", "broken"])
async def test_the_ci_script_succeeds_only_for_a_finished_deploy(team, verdict):
    if verdict == "broken":
        team.erp.add("deploy", refuses, None)
    await team.start()
    script = re.search(r"```sh\n(set -eu.*?)```", (ROOT / "docs/recipes.md").read_text(), re.DOTALL)[1]
    env = {"PATH": os.environ["PATH"], "CI_API_KEY": API_KEY, "COMMIT": OLDER, "JOB_ID": "7", "HANDRAIL_URL": team.url}
    ci = await asyncio.create_subprocess_exec("sh", "-c", script, env=env)
    await decide(team, verdict)
    assert await ci.wait() == (verdict != "approved")


@pytest.mark.parametrize("verdict", ["approved", "rejected", "timed out"])
async def test_ci_learns_the_verdict(team, verdict):
    await team.start()
    run = await from_ci(team)
    await decide(team, verdict)
    _, answer = await team.http("GET", f"/v1/runs/{run}?wait=10")
    shipped = ("completed", {"deployed": True, "commit": OLDER}, 1)
    outcome = answer["status"], answer["output"], len(made(team, "deploy"))
    assert outcome == (shipped if verdict == "approved" else ("failed", None, 0))


async def decide(team, verdict):
    question = await card(team, f"Deploy checkout at {OLDER}")
    if verdict == "timed out":
        team.clock.skip(HOUR)
    elif verdict == "rejected":
        await team.slack.click(LEAD, question, "Reject")
        await team.slack.until(lambda: team.slack.modal(LEAD))
        await team.slack.submit(LEAD, {"Reason": "Not today"})
    else:
        await team.slack.click(LEAD, question, "Deploy")


# Temporary access

ACCESS = [{"user": CLERK, "database": "orders"}]


async def granted(team, tokens=None):
    fields = {"database": "orders", "reason": "An audit"}
    team.model.play(Answer(calls=[("finish_phase", fields)], input_tokens=tokens))
    await team.start()
    thread = await team.ask("access: to orders, for an audit")
    await team.slack.click(LEAD, await card(team, "Allow four hours", thread), "Grant")
    await called(team, "grant_access")
    return thread


async def test_access_revokes_itself_after_four_hours_despite_a_restart_and_a_spent_budget(team):
    team.settings(execution={"spend": {"day": 0.01}})
    thread = await granted(team, tokens=100_000)
    await team.rests(thread, "timer")
    team.clock.skip(4 * HOUR - 60)
    await team.restart()
    await team.reply(thread, "How long is left?")
    await team.slack.posted("out of budget", thread=thread)
    assert (made(team, "grant_access"), made(team, "revoke_access")) == (ACCESS, [])
    team.clock.skip(60)
    await team.slack.posted("Your access to orders has ended.", thread=thread)
    assert ((await team.rests(thread)).status, made(team, "revoke_access")) == ("completed", ACCESS)


async def test_stop_revokes_access_at_once(team):
    thread = await granted(team)
    await team.rests(thread, "timer")
    await team.reply(thread, "stop")
    await team.rests(thread, "cancelled")
    assert made(team, "revoke_access") == ACCESS


async def test_abandonment_revokes_access(team):
    team.settings(execution={"recovery": {"max_failures": 1}})
    team.erp.add("grant_access", Gate(), None)
    thread = await granted(team)
    await team.restart()
    await team.rests(thread, "abandoned")
    assert made(team, "revoke_access") == ACCESS


async def test_an_outage_longer_than_abandon_after_still_ends_in_the_revocation(team):
    thread = await granted(team)
    await team.rests(thread, "timer")
    await team.kill()
    team.clock.skip(40 * DAY)
    await team.start()
    await team.rests(thread, "completed")
    assert made(team, "revoke_access") == ACCESS


async def test_a_grant_whose_result_is_lost_is_revoked_without_waiting_for_anyone(team):
    team.erp.add("grant_access", Gate(), None)
    thread = await granted(team)
    team.clock.skip(30)
    assert ((await team.rests(thread)).status, made(team, "revoke_access")) == ("failed", ACCESS)


@pytest.mark.parametrize("stopped", [False, True])
async def test_a_failed_revocation_raises_an_alarm(team, stopped):
    team.erp.add("revoke_access", refuses, None)
    thread = await granted(team)
    await team.rests(thread, "timer")
    if stopped:
        await team.reply(thread, "stop")
    else:
        team.clock.skip(4 * HOUR)
    await team.slack.posted(f"{CLERK} may still have access to orders", channel="#agent-ops")
    assert (await team.rests(thread)).status == "failed"


# A customer email


async def test_what_is_sent_is_the_draft_on_the_card_that_was_pressed(team):
    last = {"subject": "Your *order*", "body": "Sorry <b>.\n\n" + "It ships on Monday. " * 120 + "Regards"}
    team.model.play(
        call("finish_phase", to="buyer@example.com", about="the delay"),
        call("finish_phase", subject="Delay", body="A first draft."),
        call("finish_phase", subject="Delay", body="A second draft."),
        call("finish_phase", **last),
    )
    await team.start()
    thread = await team.ask("email: tell buyer@example.com of the delay")
    stale = deepcopy(await card(team, "A first draft.", thread))
    await team.reply(thread, "Warmer, please")
    await card(team, "A second draft.", thread)
    assert "A first draft." in team.model.requests[2].transcript
    assert team.model.requests[2].last_text.endswith("change only this: Warmer, please")
    await team.restart()
    await team.reply(thread, "Give the date")
    question = await card(team, last["body"], thread)

    await team.slack.click(CLERK, stale, "Send")
    await told(team, CLERK, "changed nothing")
    await team.slack.click(MANAGER, question, "Send")
    await told(team, MANAGER, "may answer")
    await team.slack.click(CLERK, question, "Send")
    await team.slack.posted("Sent to buyer@example.com.", thread=thread)
    assert made(team, "send_email") == [{"to": "buyer@example.com"} | last]
    assert len(team.model.requests) == 4


# A daily check


async def checked(team):
    await team.start()
    skip_to_slot(team)
    (row,) = await runs_of(team, "backups", 1)
    return await team.rests(row.id)


async def test_the_daily_check_posts_nothing_when_all_is_well_and_names_a_problem(team):
    assert (await checked(team)).status == "completed"
    team.erp.add("list_stale_backups", lambda arguments: {"databases": ["orders", "users"]}, None)
    team.clock.skip(DAY)
    posted = await team.slack.posted("No recent backup of: orders, users.")
    assert (team.slack.messages("#deploys"), team.slack.messages("#agent-ops")) == ([posted], [])


async def test_a_broken_daily_check_does_not_look_like_a_quiet_day(team):
    team.erp.add("list_stale_backups", refuses, None)
    assert (await checked(team)).status == "failed"
    await team.slack.posted("The ledger is closed", channel="#agent-ops")
