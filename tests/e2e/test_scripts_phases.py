"""`set`, `wait`, `fail`, `start`, `resume_from`, `on_message`, and what phases share with steps."""

import asyncio
import json

import pytest
from aiohttp import web

from bot.playground.model_answers import Answer, call
from runtime.config.loader import ConfigError, load
from tests.support.scripts import DAY, HOUR, Gate, called, card, made, refuses, runs_of
from tests.support.servers.web import Site
from tests.support.team import ADMIN, CLERK, MANAGER


async def begin(team, input=None, **script):
    team.agent("job", {"script": script})
    await team.start()
    return await team.begin("agent.job", input, channel="#finance")


async def test_set_keeps_types_across_a_restart_and_can_end_a_run_quietly(team):
    values = {"n": "{{ input.n + 1 }}", "code": "{{ input.code }}", "both": ["{{ input.n }}", "n={{ input.n }}"]}
    run = await begin(
        team, {"n": 1, "code": "00123"}, a={"set": values, "next": "b"}, b={"wait": "1h", "result": "{{ a }}"}
    )
    await team.rests(run, "timer")
    team.clock.skip(HOUR)
    await team.restart()
    assert (await team.rests(run, "completed")).summary.output == {"n": 2, "code": "00123", "both": [1, "n=1"]}
    assert not team.slack.messages("#finance")


async def test_neither_a_message_nor_a_resume_nor_a_restart_ends_or_lengthens_a_wait(team):
    team.agent("job", "script: {a: {wait: 4h, next: b}, b: {say: Time is up.}}")
    team.model.play("Still waiting.")
    await team.start()
    thread = await team.ask("job: go")
    run = (await team.rests(thread, "timer")).id
    team.clock.skip(3 * HOUR)
    await team.reply(thread, "Hurry up")
    await team.slack.posted("Still waiting.", thread=thread)
    await team.http("POST", f"/v1/runs/{run}/resume")
    await team.restart()
    assert (await team.rests(thread)).reason == "timer"
    team.clock.skip(HOUR)
    await team.slack.posted("Time is up.", thread=thread)


async def test_each_wait_starts_the_firing_and_the_time_to_abandonment_afresh(team):
    team.settings(execution={"firing": {"turns": 1}})
    team.erp.add("look", lambda arguments: {})
    run = await begin(team, a={"call": "erp.look", "next": "b"}, b={"wait": "31d", "next": "a"})
    for n in (1, 2, 3):
        await called(team, "look", n)
        await team.rests(run, "timer")
        team.clock.skip(31 * DAY)


async def test_fail_tells_the_caller_and_the_ops_channel(team):
    run = await begin(team, {"n": 3}, a={"fail": "{{ input.n }} are missing.", "result": {"ok": False}})
    _, answer = await team.http("GET", f"/v1/runs/{run}?wait=10")
    assert (answer["status"], answer["output"]) == ("failed", {"ok": False})
    assert answer["error"]["message"] == "3 are missing."
    await team.slack.posted("3 are missing.", channel="#agent-ops")


# start


@pytest.fixture
def each(team):
    team.erp.add("work", lambda arguments: {})
    team.agent("one", 'input: {n: integer}\nscript: {a: {call: erp.work, with: {n: "{{ input.n }}"}}}')
    team.trigger("one", {"agent": "one", "webhook": {"secret": "secret-of-the-hook", "key": "{{ input.n }}"}})
    return {"start": "one", "for_each": "{{ input.list }}", "with": {"n": "{{ item }}"}, "result": "{{ a }}"}


async def test_start_queues_one_independent_run_for_each_key(team, each):
    first = await begin(team, {"list": [1, 2, 2]}, a=each)
    assert (await team.rests(first)).summary.output == {"started": 2, "existing": 1}
    second = await team.begin("agent.job", {"list": [2, 3]})
    assert (await team.rests(second)).summary.output == {"started": 1, "existing": 1}
    empty = await team.begin("agent.job", {"list": []})
    assert (await team.rests(empty)).summary.output == {"started": 0, "existing": 0}
    await called(team, "work", 3)
    assert [(row.parent, row.trigger) for row in await runs_of(team, "one")] == [(None, "one")] * 3


async def test_start_waits_for_room_in_the_backlog_across_a_restart(team, each):
    team.settings(execution={"backlog": 3, "concurrency": 8})
    team.erp.add("work", work := Gate())
    await team.rests(await begin(team, {"list": [1, 2]}, a=each), "completed")
    run = await team.begin("agent.job", {"list": [3, 4, 5]})
    await team.rests(run, "timer")
    work.open()
    await team.restart()
    for row in await runs_of(team, "one"):
        await team.rests(row.id, "completed")
    team.clock.skip(30)
    assert (await team.rests(run, "completed")).summary.output == {"started": 3, "existing": 0}
    assert len(await runs_of(team, "one")) == 5


async def test_an_item_that_cannot_start_fails_the_phase_and_stops_no_other(team, each):
    row = await team.rests(await begin(team, {"list": [1, "two", 3]}, a=each))
    assert "1 of 3 could not be started" in row.summary.error.message
    assert len(await runs_of(team, "one")) == 2


# resume_from

CHECK = {"call": "erp.check", "next": [{"when": "check.paid", "to": "done"}, {"to": "pay"}]}
PAY = {"call": "erp.pay", "resume_from": "check"}


@pytest.mark.parametrize(("paid", "calls"), [(True, "check pay check"), (False, "check pay check pay")])
async def test_run_it_again_checks_afresh_first(team, paid, calls):
    team.erp.add("check", lambda arguments: {"paid": paid and "pay" in made(team)})
    team.erp.add("pay", pay := Gate(), "write")
    run = await begin(team, check=CHECK, pay=PAY, done={"set": {}})
    await called(team, "pay")
    await team.restart()
    pay.open()
    await team.slack.click(ADMIN, await card(team, "It happened"), "Run it again")
    await team.rests(run, "completed")
    assert made(team) == calls.split()


@pytest.mark.parametrize("how", ["kill", "stop"])
async def test_an_interruption_before_sending_checks_afresh(team, how):
    team.erp.add("check", lambda arguments: {"paid": False})
    team.erp.add("pay", lambda arguments: {}, "write")
    team.model.play(Answer("Never heard.", hold=asyncio.Event()))
    team.model.respond = lambda seen: "Fine."
    script = {"check": CHECK | {"next": "think"}, "think": {"prompt": "Think.", "next": "pay"}, "pay": PAY}
    run = await begin(team, **script)
    await team.model.asked()
    await getattr(team, how)()
    await team.start()
    await team.rests(run, "completed")
    assert made(team) == ["check", "check", "pay"]


async def test_a_check_that_is_skipped_the_second_time_is_not_gone_back_to_for_ever(team):
    team.erp.add("check", lambda arguments: {"paid": False})
    team.erp.add("pay", pay := Gate(), "write")
    run = await begin(team, check=CHECK | {"when": "check is not defined"}, pay=PAY, done={"set": {}})
    await called(team, "pay")
    await team.restart()
    pay.open()
    await team.slack.click(ADMIN, await card(team, "It happened"), "Run it again")
    await team.rests(run, "completed")
    assert made(team) == ["check", "pay", "pay"]


# on_message


async def test_only_a_message_from_someone_in_who_closes_the_question(team):
    team.model.play("It is the first draft.")
    review = {"ask": "Send?", "who": [MANAGER], "timeout": "1h", "on_timeout": "end", "options": {"Send": "end"}}
    run = await begin(team, review=review | {"on_message": "end"}, end={"result": "{{ review }}"})
    question = await card(team, "Send?")
    await team.restart()
    await team.reply(question, "Which draft?", CLERK, mention=True)
    await team.slack.posted("It is the first draft.")
    await team.reply(question, "Make it shorter", MANAGER)
    output = (await team.rests(run, "completed")).summary.output
    assert [output[key] for key in ("choice", "by", "reason", "timed_out")] == [None, MANAGER, "Make it shorter", False]
    await team.slack.until(lambda: not question.buttons)


# As on a step


def request(site, path="/", **more):
    return {"url": site.url + path, "allow_insecure_http": True} | more


async def test_http_encodes_data_and_reads_its_secret_after_a_restart_without_storing_it(team):
    team.env["AUDIT_TOKEN"] = "token-of-the-audit"
    async with Site() as site:
        http = request(site, "/f/{{ input.id }}", method="POST", json={"id": "{{ input.id }}"})
        http["headers"] = {"Authorization": "$AUDIT_TOKEN"}
        run = await begin(team, {"id": "a/b?c"}, a={"wait": "1h", "next": "b"}, b={"http": http, "result": "{{ b }}"})
        await team.rests(run, "timer")
        await team.restart()
        team.clock.skip(HOUR)
        assert (await team.rests(run, "completed", "failed")).summary.output == {"ok": True}
    (sent,) = site.requests
    assert (sent.raw_path, sent.headers["Authorization"]) == ("/f/a%2Fb%3Fc", "token-of-the-audit")
    assert json.loads(site.bodies[0]) == {"id": "a/b?c"}
    assert not any(b"token-of-the-audit" in file.read_bytes() for file in team.folder.glob("handrail.db*"))


@pytest.mark.parametrize(("method", "rest", "requests"), [("GET", "completed", 2), ("POST", "unknown_outcome", 1)])
async def test_retry_repeats_a_read_after_a_5xx_and_never_a_write(team, method, rest, requests):
    async with Site(lambda _: web.json_response({}, status=503 if len(site.requests) < 2 else 200)) as site:
        run = await begin(team, a={"http": request(site, method=method), "retry": 3})
        await team.rests(run, rest)
    assert len(site.requests) == requests


async def test_retry_and_timeout_still_apply_after_a_restart(team):
    team.erp.add("look", Gate())
    look = {"call": "erp.look", "timeout": 10, "retry": 2, "on_error": "b"}
    run = await begin(team, a=look, b={"result": "{{ a.error }}"})
    await called(team, "look")
    await team.restart()
    for n in (2, 3):
        await called(team, "look", n)
        team.clock.skip(10)
    assert "10" in (await team.rests(run, "completed")).summary.output
    assert len(made(team)) == 3


async def test_a_write_that_times_out_asks_rather_than_go_to_on_error(team):
    team.erp.add("pay", Gate(), "write")
    run = await begin(team, a={"call": "erp.pay", "timeout": 10, "retry": 3, "on_error": "b"}, b={"set": {}})
    await called(team, "pay")
    team.clock.skip(10)
    assert ((await team.rests(run)).reason, made(team)) == ("unknown_outcome", ["pay"])


async def test_for_each_keeps_order_and_failed_items_and_repeats_no_finished_one_after_a_crash(team):
    team.settings(execution={"function": {"parallel": 1}})
    gate = Gate()
    team.erp.add("look", lambda arguments: {1: dict, 2: refuses, 3: gate}[arguments["n"]](arguments))
    look = {"call": "erp.look", "for_each": [1, 2, 3], "with": {"n": "{{ item }}"}, "result": "{{ a }}"}
    run = await begin(team, a=look)
    await called(team, "look", 3)
    await team.restart()
    gate.open()
    first, second, third = (await team.rests(run)).summary.output
    assert (first, third) == ({"ok": True, "value": {"n": 1}}, {"ok": True, "value": {"done": True}})
    assert not second["ok"]
    assert "The ledger is closed" in second["error"]
    assert [arguments["n"] for arguments in made(team, "look")] == [1, 2, 3, 3]


async def test_a_list_over_its_limit_is_refused_before_any_call(team):
    team.erp.add("look", dict)
    row = await team.rests(await begin(team, a={"call": "erp.look", "for_each": [1, 2, 3], "max_items": 2}))
    assert (row.summary.error.limit, made(team)) == ("max_items", [])


async def test_a_prompt_can_be_repeated_for_each_item(team):
    team.model.respond = lambda seen: call("finish_phase", odd="1" in seen.last_text)
    judge = {"prompt": "Is {{ item }} odd?", "for_each": [1, 2], "output": {"odd": "boolean"}}
    run = await begin(team, a=judge | {"result": "{{ a | map(attribute='value.odd') | list }}"})
    assert (await team.rests(run)).summary.output == [True, False]


# Bad input


def test_a_wait_longer_than_abandon_after_is_a_config_error(team):
    team.agent("job", "script: {a: {wait: 32d}}")
    team.save()
    with pytest.raises(ConfigError, match="abandon_after"):
        load(team.folder, env=team.env)


def test_triggers_that_start_each_other_are_a_config_error(team):
    for name, other in ("ab", "ba"):
        team.agent(name, {"script": {"go": {"start": other}}})
        team.trigger(name, {"agent": name, "schedule": "0 9 * * *", "channel": "#finance"})
    team.save()
    with pytest.raises(ConfigError, match="circle"):
        load(team.folder, env=team.env)
