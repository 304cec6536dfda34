import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from runtime.record.notices import CALLBACK, Callback
from tests.support.post_office import post_office


class Receiver:
    def __init__(self):
        self.statuses, self.headers, self.requests = [204], {}, []

    async def handle(self, request):
        self.requests.append((request.path, request.headers["Idempotency-Key"], await request.json(), self.now()))
        status = self.statuses.pop(0) if len(self.statuses) > 1 else self.statuses[0]
        return web.Response(status=status, headers=self.headers)


@pytest.fixture
def receiver():
    return Receiver()


@pytest.fixture
async def office(tmp_path, receiver):
    async with RawTestServer(receiver.handle) as server:
        hook = {"agent": "helper", "callback": str(server.make_url("/ended?key=hunter22")), "allow_insecure_http": True}
        async with post_office(tmp_path, triggers={"hook": hook}, ops_channel="#agent-ops") as office:
            receiver.now = office.clock.now
            yield office


async def end(office):
    run = await office.run()
    await office.post(run, Callback("hook", {"id": run, "status": "completed"}), lane=CALLBACK + "hook")
    return run


async def test_a_callback_needs_no_slack_and_keeps_its_key_through_retries(office, receiver):
    receiver.statuses = [503, 500, 200]
    await office.courier(connected=False)
    first, second = await end(office), await end(office)
    await office.emptied(step=0.2)
    assert [body["id"] for _, _, body, _ in receiver.requests] == [first, first, first, second]
    assert len({key for _, key, _, _ in receiver.requests[:3]}) == 1
    assert receiver.requests[3][1] != receiver.requests[0][1]


async def test_retry_after_is_obeyed(office, receiver):
    receiver.statuses, receiver.headers = [429, 200], {"Retry-After": "90"}
    await office.courier()
    await end(office)
    await office.emptied(step=5)
    first, second = (at for *_, at in receiver.requests)
    assert second - first >= 90


@pytest.mark.parametrize("status", [307, 404, 503])
async def test_a_callback_that_cannot_be_delivered_is_recorded_and_reported_without_its_url(office, receiver, status):
    receiver.statuses, receiver.headers = [status], {"Location": "/elsewhere"}
    await office.courier()
    run = await end(office)
    await office.emptied(step=200 if status == 503 else 0)
    (alert,) = office.said("#agent-ops")
    assert f"answered {status}" in alert
    assert "hunter22" not in alert
    assert {path for path, *_ in receiver.requests} == {"/ended"}
    assert (len(receiver.requests) > 1) is (status == 503)
    assert str(status) in (await office.letters(run))[0].cause
