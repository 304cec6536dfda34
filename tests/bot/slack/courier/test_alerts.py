import pytest
from structlog.testing import capture_logs

from bot.slack.courier.alerts import QUIET
from runtime.record.notices import OPS, Alert
from tests.support.post_office import post_office


def failed(number, **about):
    return Alert("failed", "invoice", "The ERP said <!channel> no", f"run{number}", **about)


async def test_a_burst_is_one_message_and_later_trouble_another(tmp_path):
    async with post_office(tmp_path, ops_channel="#agent-ops") as office:
        await office.courier()
        await office.post(None, failed(0), lane=OPS)
        alert = await office.slack.posted("invoice failed", "#agent-ops")
        for batch in range(5):
            await office.post(None, *(failed(batch * 300 + each + 1) for each in range(300)), lane=OPS)
        await office.post(None, Alert("missed", "monday", "3 slots were missed"), lane=OPS)
        await office.emptied(step=0.5)
        assert "1,501 runs of invoice failed" in alert.plain
        assert "monday missed its schedule" in alert.plain
        assert (len(office.said("#agent-ops")), alert.pings) == (1, set())
        office.clock.skip(QUIET)
        await office.post(None, failed(2000), lane=OPS)
        await office.emptied()
        assert "run2000" in office.said("#agent-ops")[1]


async def test_any_variety_of_alerts_fits_one_message(tmp_path):
    async with post_office(tmp_path, ops_channel="#agent-ops") as office:
        alerts = [Alert("failed", f"agent{n % 40}", f"{n} " + "word " * 900, f"run{n}") for n in range(200)]
        await office.post(None, *alerts, lane=OPS)
        await office.courier()
        await office.emptied()
        (text,) = office.said("#agent-ops")
        assert "And 150 more" in text
        assert office.slack.rejections == []


@pytest.mark.parametrize("method", ["chat.postMessage", "chat.update"])
async def test_a_lost_reply_neither_repeats_an_alert_nor_counts_it_twice(tmp_path, method):
    async with post_office(tmp_path, ops_channel="#agent-ops") as office:
        await office.courier()
        office.slack.fail(method, drop_reply=True)
        for number in range(2):
            await office.post(None, failed(number), lane=OPS)
            await office.emptied(step=0.1)
        (text,) = office.said("#agent-ops")
        assert "2 runs of invoice failed" in text


async def test_without_an_ops_channel_admins_hear_what_nobody_was_told_and_all_is_logged(tmp_path):
    async with post_office(tmp_path) as office:
        await office.courier()
        with capture_logs() as logs:
            await office.post(None, failed(1, told=True), failed(2), lane=OPS)
            await office.emptied()
        (text,) = office.said(office.slack.dm("U0ADMIN"))
        assert ("run1" in text, "run2" in text) == (False, True)
        assert [line["run"] for line in logs if line["event"] == "alert"] == ["run1", "run2"]


async def test_admins_hear_when_the_ops_channel_refuses_alerts(tmp_path):
    async with post_office(tmp_path, ops_channel="#agent-ops") as office:
        await office.courier()
        office.slack.workspace.remove_bot("#agent-ops")
        await office.post(None, failed(1), lane=OPS)
        await office.emptied()
        (text,) = office.said(office.slack.dm("U0ADMIN"))
        assert "invoice failed" in text
        assert "Could not deliver to #agent-ops" in text
