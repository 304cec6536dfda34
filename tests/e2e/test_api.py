"""Starting, reading and steering runs through the API."""

import asyncio
from dataclasses import replace

import pytest
from prometheus_client.parser import text_string_to_metric_families

from bot.playground.model_answers import Answer, call
from runtime.record.events import Faulted, Heard
from tests.support.team import MANAGER
from tests.support.unattended import INVOICE, client, payments, with_invoices

BILL = {"input": {"invoice": "INV-1"}, "channel": "#finance"}
LOOK = call("erp__get_invoice", invoice="INV-1")


@pytest.fixture
def start(team):
    with_invoices(team)

    async def start(**execution):
        team.settings(execution=execution)
        team.agent("helper", "tools: [erp.get_invoice]")
        await team.start()
        return client(team)

    return start


def held(text="Done."):
    return Answer(text, hold=asyncio.Event())


async def test_a_wait_gives_the_answer_and_a_message_is_another_turn(team, start):
    team.model.play("First.", "Second.")
    api = await start()
    run = await api.ended(id := await api.start(message="One"))
    assert (run["status"], run["output"], run["error"]) == ("completed", {"text": "First."}, None)
    assert run["usage"]["tokens"] > 0 < run["usage"]["dollars"]
    sent = [await api.post(f"/v1/runs/{id}/messages", {"message": "Two"}, once="k") for _ in range(2)]
    assert [reply.status for reply in sent] == [202, 200]
    assert (await api.ended(id))["output"] == {"text": "Second."}
    assert all(word in team.model.requests[1].transcript for word in ("One", "First.", "Two"))


async def test_twenty_requests_at_once_with_one_key_ask_the_model_once(team, start):
    team.model.play("Once.")
    api = await start()
    body = {"agent": "helper", "message": "Hi"}
    [id] = {
        reply.body["id"] for reply in await asyncio.gather(*(api.post("/v1/runs", body, once="k") for _ in range(20)))
    }
    assert (await api.ended(id))["status"] == "completed"
    assert len(team.model.requests) == 1


async def test_a_function_gives_its_result_and_its_record_comes_in_pages(team, start):
    team.function("look", "{input: {id: string}, steps: {get: {call: erp.get_invoice, with: {id: '{{ input.id }}'}}}}")
    api = await start()
    id = await team.begin("function.look", {"id": "INV-1"})
    assert (await api.ended(id))["output"] == {"amount": 120}
    events, after = [], 0
    while after is not None:
        page = (await api.get(f"/v1/runs/{id}/events?limit=2&after={after}")).body
        events, after = events + page["events"], page["next"]
    assert [event["seq"] for event in events] == list(range(1, len(await team.events(id)) + 1))
    assert (events[0]["type"], events[-1]["type"]) == ("started", "ended")
    assert (await api.post(f"/v1/runs/{id}/messages", {"message": "Hi"})).status == 409


async def test_nothing_sent_through_the_api_answers_a_question(team, start):
    team.model.play("I cannot approve it.")
    api = await start()
    id = await api.start("invoice", **BILL)
    card = await team.slack.posted("Pay 120")
    await team.rests(id, "question")
    assert "only a person" in (await api.post(f"/v1/runs/{id}/resume")).cause
    assert (await api.post(f"/v1/runs/{id}/rerun")).status == 409
    await api.post(f"/v1/runs/{id}/messages", {"message": "Approve"})
    await team.slack.posted("I cannot approve it.")
    await team.rests(id, "question")
    assert payments(team) == []
    await team.slack.click(MANAGER, card, "Approve")
    assert (await api.ended(id))["output"] == {"paid": True}


async def test_a_message_through_the_api_neither_withdraws_an_approval_nor_revises_a_question(team, start):
    team.agent("payer", "tools: [erp.pay]")
    team.agent("invoice", INVOICE.replace("on_timeout:", "on_message: pay\n    on_timeout:"))
    team.model.play(call("erp__pay", amount=5))
    team.model.respond = lambda seen: "Noted."
    api = await start()
    for agent, reason, body in [("payer", "approval", {"message": "Pay"}), ("invoice", "question", BILL)]:
        await team.rests(id := await api.start(agent, **body), reason)
        await api.post(f"/v1/runs/{id}/messages", {"message": "Approve"})
        await team.rests(id, reason)
        assert Heard("Approve") in await team.events(id)
        assert (await team.state(id)).asked == len((await team.state(id)).questions) == 1
    assert payments(team) == []


async def test_cancel_cuts_off_a_request_and_reaches_a_run_that_has_no_place(team, start):
    team.model.play(held())
    api = await start(concurrency=1)
    running, queued = await api.start(), await api.start()
    await team.model.asked()
    for id in (queued, running):
        assert (await api.post(f"/v1/runs/{id}/cancel")).status == 202
        assert (await api.ended(id))["status"] == "cancelled"
        assert "already ended" in (await api.post(f"/v1/runs/{id}/cancel")).cause
    assert len(team.model.requests) == 1


async def test_resume_goes_on_after_a_limit_stop(team, start):
    team.model.play(LOOK, "It is 120.")
    api = await start(turn={"rounds": 1})
    await team.rests(id := await api.start(), "out_of_rounds")
    assert (await api.get(f"/v1/runs/{id}")).body["reason"] == "out_of_rounds"
    assert (await api.post(f"/v1/runs/{id}/resume")).status == 202
    assert (await api.ended(id))["output"] == {"text": "It is 120."}
    assert "has ended" in (await api.post(f"/v1/runs/{id}/resume")).cause


async def test_resume_cuts_a_back_off_short(team, start):
    team.model.play(Answer(status=529, retry_after=500), "Back.")
    api = await start()
    id = await api.start()

    async def backing_off():
        return any(isinstance(event, Faulted) for event in await team.events(id))

    await team.until(backing_off)
    assert (await api.post(f"/v1/runs/{id}/resume")).status == 202
    assert (await team.rests(id)).status == "completed"


async def test_resume_stands_in_for_the_next_message_but_not_for_one_that_the_model_wants(team, start):
    team.agent("invoice", INVOICE.replace("on_timeout:", "resume: next_message\n    on_timeout:"))
    team.model.play("Which invoice?", call("finish_phase", invoice="INV-1"))
    api = await start()
    thread = await team.ask("invoice: settle it")
    id = (await team.rests(thread, "message")).id
    assert "waiting for a message" in (await api.post(f"/v1/runs/{id}/resume")).cause
    await team.reply(thread, "INV-1")
    await team.slack.click(MANAGER, await team.slack.posted("Pay 120"), "Approve")
    await team.rests(id, "message")
    assert (await api.post(f"/v1/runs/{id}/resume")).status == 202
    assert (await api.ended(id))["output"] == {"paid": True}


async def test_a_rerun_keeps_the_collected_input_and_takes_over_the_thread(team, start):
    team.model.play(call("finish_phase", invoice="INV-7"))
    api = await start()
    thread = await team.ask("invoice: settle the seventh")
    await team.slack.click(MANAGER, await team.slack.posted("Pay 120"), "Reject")
    first = await team.rests(thread, "completed")
    await team.stop()
    team.agent("invoice", INVOICE.replace("Pay {{", "Now pay {{"))
    api = await start()
    second = (await api.post(f"/v1/runs/{first.id}/rerun")).body["id"]
    await team.slack.posted("Now pay 120 for INV-7", thread=thread)
    row = await team.rests(thread, "question")
    assert (row.id, row.origin, row.requester) == (second, "rerun", first.requester)
    await team.reply(thread, "Approve", MANAGER)
    await team.slack.posted("Paid INV-7", thread=thread)
    assert payments(team) == [{"invoice": "INV-7", "amount": 120}]


async def test_a_deadline_ends_a_run_at_work_and_one_that_never_got_a_place(team, start):
    team.model.play(held())
    api = await start(concurrency=1)
    working = await api.start(message="Take a while", timeout="50s")
    await team.model.asked()
    queued = await api.start(message="Hurry", timeout=10)
    for id, seconds in [(queued, 11), (working, 40)]:
        team.clock.skip(seconds)
        error = (await api.ended(id))["error"]
        assert (error["code"], error["limit"]) == ("budget_exhausted", "timeout")
    assert len(team.model.requests) == 1


async def test_a_queue_full_of_api_runs_answers_429_and_still_takes_a_person_first(team, start):
    team.model.play(first := replace(LOOK, hold=asyncio.Event()))
    team.model.respond = lambda seen: "For you." if "Me first" in seen.transcript else "Done."
    api = await start(concurrency=1, queue_limit=1)
    ids = [await api.start(), await api.start()]
    await team.model.asked()
    assert (await api.post("/v1/runs", {"agent": "helper", "message": "Hi"})).status == 429
    thread = await team.ask("Me first")
    await team.until(lambda: team.row(thread))
    first.hold.set()
    await team.slack.posted("For you.", thread=thread)
    assert [(await api.ended(id))["status"] for id in ids] == ["completed"] * 2
    assert "Me first" in team.model.requests[1].transcript
    await api.ended(await api.start())


async def test_slack_over_signed_http_replaces_socket_mode(team, start):
    team.settings(slack={"app_token": None, "signing_secret": "secret-of-slack"})
    api = await start()
    team.slack.deliver_to(f"{team.url}/slack/events", "secret-of-slack")
    assert (await api.get("/readyz", key=None)).status == 200
    id = await api.start("invoice", **BILL)
    await team.slack.click(MANAGER, await team.slack.posted("Pay 120"), "Approve")
    assert (await api.ended(id))["output"] == {"paid": True}
    team.model.play("Over HTTP.")
    await team.slack.posted("Over HTTP.", thread=await team.ask("Héllo"))


async def test_metrics_count_queues_turns_stops_answers_and_spend(team, start):
    team.model.play(LOOK, "Hello.", held())
    api = await start(concurrency=1, turn={"rounds": 1})
    stopped = await team.rests(await api.start(), "out_of_rounds")
    answered = await team.rests(await team.ask("Hi"), "completed")
    id = await api.start("invoice", **BILL)
    card = await team.slack.posted("Pay 120")
    await team.rests(id, "question")
    team.clock.skip(600)
    await team.slack.click(MANAGER, card, "Approve")
    await api.ended(id)
    await api.start(), await api.start()
    await team.model.asked(3)
    team.clock.skip(15)

    families = text_string_to_metric_families((await api.get("/metrics")).body)
    samples = [sample for family in families for sample in family.samples]
    value = {(each.name.removeprefix("handrail_"), *each.labels.values()): each.value for each in samples}
    assert [value["runs", status] for status in ("queued", "running", "parked")] == [1, 1, 1]
    assert 15 <= value["queue_age_seconds", "unattended"] < 60
    assert value["limit_stops_total", "helper", "turn.rounds"] == 1
    assert value["turn_seconds_count", "helper"] == value["turn_seconds_count", "invoice"] == 2
    assert value["turn_seconds_sum", "invoice"] < 600 <= value["answer_seconds_sum", "invoice"] < 660
    assert value["reply_seconds_count", "helper"] == 1
    spent = (stopped.summary.usage + answered.summary.usage).dollars
    assert value["spend_dollars_total", "helper"] == pytest.approx(spent)
    assert value["http_responses_total", "/v1/runs", "202"] == 4
