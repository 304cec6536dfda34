"""Several processes on one PostgreSQL."""

import asyncio

import pytest
from sqlalchemy import select

from runtime.record.notices import note
from runtime.record.questions import Verdict
from runtime.store import schema
from tests.support.post_office import post_office


@pytest.fixture
async def office(tmp_path, postgres_url):
    async with post_office(tmp_path, database=postgres_url) as office:
        yield office


async def test_two_processes_share_the_lanes_and_send_each_post_once_in_order(office):
    await office.courier()
    await office.courier(own_store=True)
    chats = [await office.chat(channel) for channel in ("#finance", "#general", "#deploys")]
    for number in range(30):
        for run, asked in chats:
            await office.post(run, note(f"{number}"))
            office.stores[1].signal("outbox", asked.channel)
    await office.emptied(step=0.2)
    for _, asked in chats:
        assert office.said(asked.channel, asked) == [str(number) for number in range(30)]
    await office.emptied(table=schema.lanes)


def lease_ends(connection):
    return connection.scalar(select(schema.lanes.c.until))


async def test_a_lane_is_taken_over_when_its_lease_lapses_and_nothing_is_sent_twice(office):
    first = await office.courier()
    run, asked = await office.chat()
    office.slack.fail("chat.postMessage", drop_reply=True)
    office.slack.fail("conversations.replies", retry_after=3000)
    await office.post(run, note("one"), note("two"))
    await office.called("conversations.replies")
    await office.courier(own_store=True)
    for _ in range(6):
        office.clock.skip(20)
        while await office.store.read(lease_ends) < office.clock.now() + 50:
            office.clock.skip(1)
    assert office.said("#finance", asked) == ["one"]
    first._poller.cancel()  # As if frozen: it renews nothing.
    await office.emptied(step=5)
    assert office.said("#finance", asked) == ["one", "two"]


async def freezing(office, monkeypatch, at):
    """Starts a courier that freezes at its first call of that method. Gives events for the freeze and the thaw."""
    client, frozen, thawed = office.workspace.client, asyncio.Event(), asyncio.Event()

    async def freeze_once(method, call=client.api_call, **arguments):
        if method == at and not frozen.is_set():
            courier._poller.cancel()
            frozen.set()
            await thawed.wait()
        return await call(method, **arguments)

    monkeypatch.setattr(client, "api_call", freeze_once)
    courier = await office.courier()
    return frozen, thawed


async def test_a_process_that_froze_as_it_was_posting_takes_its_late_post_back(office, monkeypatch):
    frozen, thawed = await freezing(office, monkeypatch, "chat.postMessage")
    run, asked = await office.chat()
    await office.post(run, note("one"))
    await frozen.wait()
    await office.courier(own_store=True)
    await office.emptied(step=5)
    kept = await office.slack.posted("one")
    thawed.set()
    await office.slack.until(lambda: any(call.method == "chat.delete" for call in office.slack.calls))
    await office.slack.until(lambda: office.slack.messages("#finance", asked) == [asked, kept])


async def test_buttons_that_a_frozen_process_puts_back_on_a_closed_card_are_taken_off_again(office, monkeypatch):
    frozen, thawed = await freezing(office, monkeypatch, "chat.update")
    question = await office.ask((await office.chat())[0])
    card = await office.slack.posted("Pay it?")
    await office.change(question, edited_by="U0MANAGER")
    await frozen.wait()
    await office.courier(own_store=True)
    await office.change(question, verdict=Verdict("answered", office.clock.now(), "Yes", "U0MANAGER"))
    await office.emptied(step=5)
    assert not card.buttons
    thawed.set()
    await office.slack.until(lambda: sum(call.method == "chat.update" for call in office.slack.calls) >= 3)
    await office.slack.until(lambda: not card.buttons)
