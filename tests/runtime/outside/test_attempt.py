"""Admission, timeouts and retries, seen through model profiles."""

import asyncio
from email.utils import formatdate

import pytest

from bot.playground.model import Answer
from runtime.outside.attempt import Gate
from runtime.ports import Bounds
from tests.support.servers.outside import PROVIDERS, fault_of, request, settle

EVERY_KIND = ("rate_limit", "server_error", "timeout", "network")


@PROVIDERS
@pytest.mark.parametrize(
    ("answer", "kind", "by_profile", "by_step"),
    [
        (Answer(status=429), "rate_limit", True, True),
        *[(Answer(status=status), "server_error", True, True) for status in (500, 502, 503, 529)],
        *[(Answer(status=status), "server_error", False, True) for status in (501, 504)],
        *[(Answer(status=status), "rejected", False, False) for status in (400, 401, 403, 404, 408, 409, 422)],
        (Answer(status=413), "too_long", False, False),
        *[(Answer(status=429, retry_after=bad), "rate_limit", False, True) for bad in ("soon", "-1", "nan", "")],
        (Answer("Half of it", cut=True), "network", False, True),
        (Answer("Half of it", end_early=True), "network", False, True),
        (Answer(calls=[("lookup", {"id": "half"})], end_early=True), "network", False, True),
        (Answer("Half of it", error_event="overloaded_error"), "server_error", False, True),
        (Answer("Half of it", error_event="rate_limit_error"), "rate_limit", False, True),
        (Answer("Half of it", error_event="invalid_request_error"), "rejected", False, False),
    ],
)
async def test_what_is_retried(model, open_models, eager_clock, provider, answer, kind, by_profile, by_step):
    model.respond = lambda seen: answer
    retrying = await open_models(provider=provider, retry={"max_attempts": 2}, clock=eager_clock)
    fault = await fault_of(retrying.ask(request()))
    assert (fault.kind, fault.attempts, len(model.requests)) == (kind, 1 + by_profile, 1 + by_profile)

    plain = await open_models(provider=provider, clock=eager_clock)
    fault = await fault_of(plain.ask(request(bounds=Bounds(tries=2, retry_on=(*EVERY_KIND, "rejected")))))
    assert (fault.attempts, len(model.requests)) == (1 + by_step, 2 + by_profile + by_step)


@PROVIDERS
@pytest.mark.parametrize(("retry_on", "attempts"), [([], 1), (["timeout"], 2)])
async def test_only_a_step_retries_a_request_that_hangs(model, open_models, eager_clock, provider, retry_on, attempts):
    models = await open_models(provider=provider, retry={"max_attempts": 8}, request_timeout=20, clock=eager_clock)
    model.respond = lambda seen: Answer(hold=asyncio.Event())
    asking = asyncio.create_task(models.ask(request(bounds=Bounds(tries=2, retry_on=retry_on))))
    for n in range(attempts):
        await model.asked(n + 1)
        eager_clock.skip(20)
    fault = await fault_of(asking)
    assert (fault.limit, fault.attempts, len(model.requests)) == ("request_timeout", attempts, attempts)


@PROVIDERS
async def test_a_provider_that_is_down_was_sent_nothing(model, clouds, open_models, provider):
    models = await open_models(provider=provider, retry={"max_attempts": 2})
    await model.close()
    await clouds.close()
    fault = await fault_of(models.ask(request()))
    assert (fault.kind, fault.in_doubt, fault.attempts) == ("network", False, 1)


@pytest.mark.parametrize(
    ("retry", "bounds", "allowed"),
    [
        ({}, Bounds(), 1),
        ({"max_attempts": 8}, Bounds(), 8),
        ({"max_attempts": 8}, Bounds(attempts_left=3), 3),
        ({}, Bounds(tries=10, retry_on=["server_error"]), 10),
        ({}, Bounds(tries=10, retry_on=["timeout"]), 1),
        ({"max_attempts": 2}, Bounds(tries=10, retry_on=["server_error"], attempts_left=5), 5),
    ],
)
async def test_attempts_at_the_limit_and_one_past_it(model, open_models, eager_clock, retry, bounds, allowed):
    models = await open_models(retry=retry, clock=eager_clock)
    model.play(*[Answer(status=503)] * (allowed - 1), "At last", *[Answer(status=503)] * allowed, "Too late")
    assert (await models.ask(request(bounds=bounds))).attempts == allowed
    assert (await fault_of(models.ask(request(bounds=bounds)))).attempts == allowed
    assert len(model.requests) == 2 * allowed


async def test_nothing_is_sent_with_no_attempts_left(model, open_models):
    fault = await fault_of((await open_models()).ask(request(bounds=Bounds(attempts_left=0))))
    assert (fault.attempts, model.requests) == (0, [])


async def test_delays_are_jittered_under_a_doubling_cap(model, open_models, eager_clock):
    retry = {"max_attempts": 8, "initial_delay_seconds": 1, "max_delay_seconds": 6}
    models = await open_models(retry=retry, clock=eager_clock)
    model.respond = lambda seen: Answer(status=500)
    for _ in range(6):
        await fault_of(models.ask(request()))
    delays = eager_clock.slept
    assert all(0 <= delay <= cap for delay, cap in zip(delays, [1, 2, 4, 6, 6, 6, 6] * 6, strict=True))
    assert len(set(delays)) == len(delays) and max(delays) > 2


@pytest.mark.parametrize(
    ("retry_after", "model_timeout", "slept"), [(5, 60, [5]), (6, 60, []), (3, 5, [3]), (5, 5, []), (0.5, 60, [0.5])]
)
async def test_retry_after_is_the_least_delay_within_the_cap_and_the_deadline(
    model, open_models, eager_clock, retry_after, model_timeout, slept
):
    models = await open_models({"model_timeout": model_timeout}, retry={"max_attempts": 2}, clock=eager_clock)
    model.respond = lambda seen: Answer(status=429, retry_after=retry_after)
    fault = await fault_of(models.ask(request()))
    assert (eager_clock.slept, fault.kind, fault.retry_after) == (slept, "rate_limit", str(retry_after))


async def test_retry_after_may_be_a_date(model, open_models, eager_clock):
    retry = {"max_attempts": 2, "max_delay_seconds": 50}
    models = await open_models(retry=retry, clock=eager_clock)
    model.play(Answer(status=503, retry_after=formatdate(eager_clock.now() + 40, usegmt=True)), "Done.")
    await models.ask(request())
    assert 20 < eager_clock.slept[0] <= 40


@pytest.mark.parametrize(
    ("execution", "profile", "step", "limit", "allowed"),
    [
        ({}, {}, None, "model_timeout", 60),
        ({"model_timeout": 40}, {}, 50, "model_timeout", 40),
        ({}, {"request_timeout": 40}, 50, "request_timeout", 40),
        ({}, {"request_timeout": 50}, 40, "timeout", 40),
        ({"model_timeout": 3600}, {}, None, "request_timeout", 60),
    ],
)
async def test_the_smallest_timeout_wins(model, open_models, clock, execution, profile, step, limit, allowed):
    models = await open_models(execution, retry={"max_attempts": 8}, **profile)
    release = asyncio.Event()
    model.play(Answer("In time", hold=release), Answer(hold=asyncio.Event()))

    in_time = asyncio.create_task(models.ask(request(bounds=Bounds(timeout=step))))
    await model.asked(1)
    clock.skip(allowed - 10)
    await settle()
    release.set()
    assert (await in_time).stop_reason == "end_turn"

    late = asyncio.create_task(models.ask(request(bounds=Bounds(timeout=step))))
    await model.asked(2)
    clock.skip(allowed)
    fault = await fault_of(late)
    assert (fault.kind, fault.limit, fault.allowed, fault.attempts) == ("timeout", limit, allowed, 1)


async def test_a_profiles_retry_resets_no_clock_but_a_steps_is_a_new_call(model, open_models, eager_clock):
    models = await open_models(retry={"max_attempts": 2, "max_delay_seconds": 50}, clock=eager_clock)
    model.play(Answer(status=429, retry_after=40), Answer(hold=asyncio.Event()), "Done.")
    asking = asyncio.create_task(models.ask(request(bounds=Bounds(tries=2, retry_on=["timeout"]))))
    await model.asked(2)
    eager_clock.skip(20)
    await settle()
    async with asyncio.timeout(15):
        assert (await asking).attempts == 3


@pytest.mark.parametrize(("profile", "places"), [({}, 4), ({"concurrency": 2, "queue_limit": 0}, 2)])
async def test_overrides_share_a_profiles_places_and_waiting_is_no_failure(model, open_models, clock, profile, places):
    models, release = await open_models(**profile), asyncio.Event()
    model.respond = lambda seen: Answer("Done.", hold=release)
    asking = [asyncio.create_task(models.ask(request(options={"max_tokens": n + 1}))) for n in range(places + 1)]
    await model.asked(places)
    await settle()
    assert len(model.requests) == places
    release.set()
    assert [reply.attempts for reply in await asyncio.gather(*asking)] == [1] * (places + 1)


async def test_the_timeout_starts_at_admission(model, open_models, clock):
    models = await open_models(concurrency=1)
    model.play(Answer(hold=asyncio.Event()), "Done.")
    first, queued = [asyncio.create_task(models.ask(request())) for _ in range(2)]
    await model.asked(1)
    clock.skip(600)
    assert (await fault_of(first)).kind == "timeout"
    assert (await queued).stop_reason == "end_turn"


@pytest.mark.parametrize("queue_limit", [0, 16])
async def test_one_past_the_queue_limit_steps_back_and_tries_again(clock, queue_limit):
    stepped_back, go_on, admitted = [], asyncio.Event(), []

    class Pausing:
        async def sleep(self, seconds):
            stepped_back.append(seconds)
            await go_on.wait()

    async def work(n):
        await gate.enter()
        admitted.append(n)
        gate.leave()

    gate = Gate(1, queue_limit, Pausing())
    await gate.enter()
    tasks = [asyncio.create_task(work(n)) for n in range(queue_limit + 1)]
    await settle()
    assert (len(stepped_back), admitted) == (1, [])
    gate.leave()
    await settle()
    assert admitted == list(range(queue_limit))
    go_on.set()
    await asyncio.gather(*tasks)
    assert admitted[-1] == queue_limit
