"""Functions: each kind of step, lists, nesting, retries, and who can call one."""

import asyncio
import json

import pytest
from aiohttp import web

from bot.playground.model_answers import Answer, call
from runtime.config.loader import ConfigError, load
from tests.support.servers.web import Site
from tests.support.team import CLERK
from tests.support.work import Held, called, limit_of, only_run, player, ran, view


@pytest.fixture
async def site():
    async with Site() as server:
        yield server


def request(site, method="GET", **more):
    return {"method": method, "url": f"{site.url}/flags", "allow_insecure_http": True} | more


def invoice(arguments):
    if arguments["invoice"] == "bad":
        raise ValueError("No such invoice")
    return {"order": f"PO-{arguments['invoice']}"}


@pytest.fixture
def orders(team):
    team.erp.add("get_invoice", invoice)
    team.function(
        "orders",
        """
        description: Finds the order of each invoice
        input: {invoices: {type: array, items: {type: string}}}
        steps:
          fetch:
            for_each: "{{ input.invoices }}"
            call: erp.get_invoice
            with: {invoice: "{{ item }}"}
        result: "{{ fetch }}"
        """,
    )


@pytest.mark.parametrize("odd", [True, False])
async def test_a_list_a_prompt_and_a_conditional_request_run_in_order(team, site, odd):
    team.erp.add("get_invoice", invoice)
    steps = {
        "fetch": {"for_each": ["007", "bad"], "call": "erp.get_invoice", "with": {"invoice": "{{ item }}"}},
        "classify": {"prompt": "Odd? {{ fetch | tojson }}", "output": {"odd": "boolean"}},
        "report": {"when": "classify.odd", "http": request(site, "POST", json={"orders": "{{ fetch }}"})},
    }
    team.function("audit", {"steps": steps, "result": "{{ fetch }}"})
    team.model.play(call("finish_phase", odd=odd))
    await team.start()
    run = await ran(team, "function.audit")
    good, bad = run["output"]
    assert good == {"ok": True, "value": {"order": "PO-007"}}
    assert (bad["ok"], "No such invoice" in bad["error"]) == (False, True)
    assert "PO-007" in team.model.requests[0].last_text
    assert [json.loads(body) for body in site.bodies] == [{"orders": run["output"]}] * odd
    assert all(each.headers["Idempotency-Key"] for each in site.requests)
    assert run["usage"]["dollars"] > 0


async def test_without_a_result_the_output_is_that_of_the_last_step_that_ran(team):
    steps = {
        "say": {"prompt": "Name a colour."},
        "twice": {"for_each": [1, 2], "set": {"n": "{{ item * 2 }}", "colour": "{{ say.text }}"}},
        "never": {"when": "false", "fail": "No."},
    }
    team.function("f", {"steps": steps})
    team.model.play("Red")
    await team.start()
    output = (await ran(team, "function.f"))["output"]
    assert output == [{"ok": True, "value": {"n": n, "colour": "Red"}} for n in (2, 4)]


@pytest.mark.parametrize(
    ("step", "code", "says"),
    [
        ({"fail": "Over by {{ 2 + 3 }}"}, "failed", "Over by 5"),
        ({"call": "erp.get_invoice", "with": {"invoice": "bad"}}, "rejected", "Step first"),
        ({"call": "erp.get_invoce"}, "rejected", "get_invoice"),
        ({"set": {"x": "{{ input.absent }}"}}, "template", "absent"),
        ({"for_each": "{{ 'abc' }}", "call": "erp.get_invoice"}, "template", "must give a list"),
        ({"call": "function.orders", "with": {"invoices": "one"}}, "rejected", "does not suit"),
    ],
)
async def test_a_failed_step_ends_the_function_and_says_why(team, orders, step, code, says):
    team.erp.add("later", lambda arguments: {})
    team.function("f", {"steps": {"first": step, "second": {"call": "erp.later"}}})
    await team.start()
    run = await ran(team, "function.f")
    assert (run["status"], run["error"]["code"], run["output"]) == ("failed", code, None)
    assert says in run["error"]["message"]
    assert "later" not in [each.tool for each in team.erp.calls]


async def test_an_empty_list_gives_an_empty_result(team, orders):
    await team.start()
    assert (await ran(team, "function.orders", {"invoices": []}))["output"] == []


async def test_a_model_calls_a_function_that_only_reads_without_asking(team, orders):
    player(team, "helper", "function.orders")
    team.model.play(call("function__orders", invoices=["1"]), "It is PO-1.")
    await team.start()
    await team.slack.posted("It is PO-1.", thread=await team.ask("Which order?"))
    first, second = team.model.requests
    assert first.body["tools"][0]["input_schema"]["required"] == ["invoices"]
    assert json.loads(second.results[0].text) == [{"ok": True, "value": {"order": "PO-1"}}]


@pytest.mark.parametrize("effect", ["write", "idempotent"])
async def test_a_function_with_a_write_anywhere_beneath_it_waits_for_approval(team, effect):
    team.erp.add("pay", lambda arguments: {"receipt": "R-1"}, effect)
    team.function("inner", "steps: {pay: {call: erp.pay}}")
    team.function("outer", "steps: {go: {call: function.inner}}")
    player(team, "helper", "function.outer")
    team.model.play(call("function__outer"), "Paid.")
    await team.start()
    thread = await team.ask("Pay")
    card = await team.slack.posted("Approve", thread=thread)
    assert not team.erp.calls
    await team.slack.click(CLERK, card, "Approve")
    await team.slack.posted("Paid.", thread=thread)
    assert len(team.erp.calls) == 1


async def test_a_write_that_a_prompt_step_chooses_parks_the_function_and_stops_its_clock(team):
    team.erp.add("pay", lambda arguments: {"receipt": "R-1"}, "write")
    team.function("f", "steps: {go: {prompt: Pay., tools: [erp.pay]}}")
    team.model.play(call("erp__pay"), "Paid.")
    await team.start()
    run = await team.begin("function.f")
    card = await team.slack.posted("Approve", "#agent-ops")
    await team.rests(run, "approval")
    team.clock.skip(3600)
    await team.slack.click("U0ADMIN", card, "Approve")
    assert (await view(team, run, "completed", "failed"))["output"] == {"text": "Paid."}


async def test_a_phase_reads_a_functions_result_or_handles_its_failure(team, orders):
    team.function("broken", "steps: {no: {fail: Closed today}}")
    team.agent(
        "job",
        """
        script:
          find: {call: function.orders, with: {invoices: ["1"]}, next: book}
          book: {call: function.broken, on_error: done}
          done: {result: {order: "{{ find[0].value.order }}", why: "{{ book.error }}"}}
        """,
    )
    await team.start()
    output = (await ran(team, "agent.job"))["output"]
    assert output == {"order": "PO-1", "why": "function.broken: Closed today"}


async def test_nested_functions_need_no_place_of_their_own(team, orders):
    team.settings(execution={"concurrency": 1})
    each = {"for_each": [["1"], ["2", "3"], "wrong"], "call": "function.orders", "with": {"invoices": "{{ item }}"}}
    team.function("middle", {"steps": {"each": each}})
    team.function("outer", "steps: {go: {call: function.middle}}")
    await team.start()
    one, two, wrong = (await ran(team, "function.outer"))["output"]
    assert [item["value"]["order"] for item in one["value"] + two["value"]] == ["PO-1", "PO-2", "PO-3"]
    assert not wrong["ok"]


async def test_each_item_of_a_prompt_has_a_conversation_of_its_own(team):
    team.model.respond = lambda seen: Answer(status=400) if seen.last_text == "b" else seen.transcript.upper()
    team.function("f", {"steps": {"each": {"for_each": ["a", "b", "c"], "prompt": "{{ item }}"}}})
    await team.start()
    output = (await ran(team, "function.f"))["output"]
    assert [item.get("value") for item in output] == [{"text": "A"}, None, {"text": "C"}]


async def test_wrong_fields_and_prose_are_sent_back_until_the_output_is_right(team):
    team.function("f", "steps: {go: {prompt: Odd?, output: {odd: boolean}}}")
    team.model.play("I think so.", call("finish_phase", odd="perhaps"), call("finish_phase", odd=True))
    await team.start()
    assert (await ran(team, "function.f"))["output"] == {"odd": True}


async def test_an_answer_that_was_cut_short_is_never_a_result(team):
    team.function("f", "steps: {go: {prompt: Write.}}")
    team.model.play(Answer("The first ha", stop_reason="max_tokens"))
    await team.start()
    run = await ran(team, "function.f")
    assert (limit_of(run), run["output"]) == ("max_tokens", None)


# Retries


@pytest.mark.parametrize(
    ("method", "retry", "statuses", "sent", "status"),
    [
        ("GET", None, [503, 200], 1, "failed"),
        ("GET", 3, [503, 429, 200], 3, "completed"),
        ("GET", 3, [503, 503, 503, 200], 3, "failed"),
        ("GET", 3, [404, 200], 1, "failed"),
        ("GET", {"attempts": 3, "on": ["rate_limit"]}, [503, 200], 1, "failed"),
        ("POST", 3, [429, 200], 2, "completed"),
        ("POST", 3, [400, 200], 1, "failed"),
        ("POST", 3, [503, 200], 1, "parked"),
    ],
)
async def test_a_step_is_tried_again_only_as_its_retry_allows_and_at_no_cost_in_calls(
    team, site, method, retry, statuses, sent, status
):
    left = iter(statuses)
    site.answer = lambda _: web.json_response({}, status=next(left))
    team.settings(execution={"function": {"calls": 1}})
    team.function("f", {"steps": {"go": {"http": request(site, method)} | ({"retry": retry} if retry else {})}})
    await team.start()
    assert ((await team.rests(await team.begin("function.f"))).status, len(site.requests)) == (status, sent)
    assert len({each.headers.get("Idempotency-Key") for each in site.requests}) == 1


async def test_a_steps_timeout_is_for_each_attempt(team):
    answers = iter([Held(), lambda arguments: {"n": 2}])
    team.erp.add("look", lambda arguments: next(answers)(arguments))
    team.function("f", "steps: {go: {call: erp.look, timeout: 10, retry: 2}}")
    await team.start()
    run = await team.begin("function.f")
    await called(team, "look")
    team.clock.skip(10)
    assert (await view(team, run))["output"] == {"n": 2}


async def test_a_steps_timeout_bounds_a_nested_function_and_fails_only_that_item(team):
    team.erp.add("look", lambda arguments: Held()(arguments) if arguments["slow"] else {})
    team.function("inner", 'steps: {go: {call: erp.look, with: {slow: "{{ input.slow }}"}}}')
    each = {"for_each": [False, True], "call": "function.inner", "with": {"slow": "{{ item }}"}, "timeout": 10}
    team.settings(execution={"function": {"parallel": 1}})
    team.function("f", {"steps": {"each": each}})
    await team.start()
    run = await team.begin("function.f")
    await called(team, "look", 2)
    team.clock.skip(10)
    quick, slow = (await view(team, run))["output"]
    assert quick["ok"]
    assert "limit timeout" in slow["error"]


@pytest.mark.parametrize("target", ["function.orders", "agent.helper"])
async def test_retry_on_a_function_or_an_agent_is_a_config_error(team, orders, target):
    team.agent("job", {"script": {"go": {"call": target, "retry": 3}}})
    team.save()
    with pytest.raises(ConfigError, match=r"job\.yaml:1: .*retry.*writes"):
        load(team.folder, env=team.env)


# Crashes and unknown outcomes


async def test_a_thousand_items_killed_halfway_come_out_whole_and_in_order(team, orders):
    invoices = ["bad" if n % 7 == 0 else str(n) for n in range(1000)]
    halfway = asyncio.Event()

    def look(arguments):
        if len(team.erp.calls) == 500:
            halfway.set()
        return invoice(arguments)

    team.erp.add("get_invoice", look)
    await team.spawn()
    run = await team.begin("function.orders", {"invoices": invoices})
    await halfway.wait()
    await team.kill()
    assert 450 < len((await team.state(run)).visit.outcomes) < 600
    await team.start()
    _, ended = await team.http("GET", f"/v1/runs/{run}?wait=90")
    wanted = [None if each == "bad" else {"order": f"PO-{each}"} for each in invoices]
    assert [item.get("value") for item in ended["output"]] == wanted
    assert 1000 <= len(team.erp.calls) <= 1008


async def test_a_crash_repeats_no_finished_step_and_starts_no_second_child(team):
    team.erp.add("pay", lambda arguments: {"receipt": "R-1"}, "write")
    team.erp.add("look", held := Held())
    team.settings(execution={"function": {"calls": 3}})
    team.function("inner", "steps: {think: {prompt: Hm.}, pay: {call: erp.pay}, look: {call: erp.look}}")
    team.function("outer", "steps: {go: {call: function.inner}}")
    team.model.play("Yes.")
    await team.start()
    run = await team.begin("function.outer")
    await called(team, "look")
    await team.kill()
    team.clock.skip(3600)
    held.let_go()
    await team.start()
    assert (await view(team, run))["output"] == {"done": True}
    assert [each.tool for each in team.erp.calls] == ["pay", "look", "look"]
    await only_run(team, "function.inner")


@pytest.mark.parametrize(
    ("answer", "sent", "status"),
    [("It happened", 1, "completed"), ("Run it again", 2, "completed"), ("Stop", 1, "cancelled")],
)
async def test_an_item_whose_write_was_lost_is_asked_about_and_never_failed(team, site, answer, sent, status):
    statuses = iter([200, 502, 200, 200])
    site.answer = lambda _: web.json_response({}, status=next(statuses))
    team.settings(execution={"function": {"parallel": 1}})
    each = {"for_each": [1, 2, 3], "http": request(site, "POST", body="{{ item }}")}
    team.function("f", {"steps": {"each": each}, "result": "{{ each | selectattr('ok') | list | length }}"})
    await team.start()
    run = await team.begin("function.f")
    await team.rests(run, "unknown_outcome")
    assert site.bodies == [b"1", b"2"]
    await team.slack.click("U0ADMIN", await team.slack.posted("It happened", "#agent-ops"), answer)
    ended = await view(team, run, "completed", "failed", "cancelled")
    assert (ended["status"], site.bodies.count(b"2")) == (status, sent)
    assert ended["output"] == (3 if status == "completed" else None)


async def test_a_nested_write_that_the_clock_cuts_off_is_asked_about_before_the_function_fails(team):
    team.erp.add("pay", Held(), "write")
    team.settings(execution={"run_timeout": 20})
    team.function("inner", "steps: {pay: {call: erp.pay}}")
    team.function("outer", "steps: {go: {call: function.inner}}")
    await team.start()
    run = await team.begin("function.outer")
    await called(team, "pay")
    team.clock.skip(31)
    await team.rests(await only_run(team, "function.inner"), "unknown_outcome")
    await team.rests(run, "child")
    await team.slack.click("U0ADMIN", await team.slack.posted("It happened", "#agent-ops"), "It happened")
    assert limit_of(await view(team, run, "failed")) == "run_timeout"
    assert len(team.erp.calls) == 1


async def test_a_function_that_fails_lets_the_writes_beneath_it_land(team):
    team.erp.add("pay", held := Held(), "write")
    team.erp.add("look", looked := Held())
    team.settings(execution={"function": {"calls": 2}})
    steps = {"pay": {"when": "input.pays", "call": "erp.pay"}, "look": {"call": "erp.look"}}
    team.function("inner", {"steps": steps | {"again": {"call": "erp.look"}}})
    each = {"for_each": [True, False], "call": "function.inner", "with": {"pays": "{{ item }}"}}
    team.function("outer", {"steps": {"each": each}})
    await team.start()
    run = await team.begin("function.outer")
    await called(team, "pay")
    await called(team, "look")
    looked.let_go()

    async def concluded():
        return (await team.state(run)).conclusion

    await team.until(concluded)
    held.let_go()
    assert limit_of(await view(team, run, "failed")) == "function.calls"
    assert not (await team.state(run)).doubts
    assert len(team.erp.calls) == 2
