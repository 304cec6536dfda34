import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from slack_sdk.web.async_client import AsyncWebClient

from bot.playground.slack import Playground
from bot.slack.directory import KEPT_FOR, RELIST_AFTER, SlackDirectory
from bot.slack.incoming import MOST_LOOKUPS, readable
from runtime.clock import Clock
from runtime.ports import Person, Unconfirmed


@pytest.fixture
def scopes():
    return None


@pytest.fixture
async def slack(scopes):
    playground = Playground(Clock(), rate_limits=False, scopes=scopes)
    await playground.start()
    yield playground
    await playground.close()


@pytest.fixture
def directory(slack):
    client = AsyncWebClient(slack.bot_token, base_url=slack.api_url, retry_handlers=[])
    return SlackDirectory(client, slack.clock, slack.team_id)


async def test_people_are_found_and_marked(directory):
    clerk = Person("U0CLERK", "Clerk", "clerk@example.com", "Europe/London")
    assert await directory.person("U0CLERK") == await directory.person("Clerk@Example.com") == clerk
    assert (await directory.person("U0GUEST")).guest
    assert (await directory.person("U0PARTNER")).external
    assert not (await directory.person("U0BOT")).active
    assert await directory.person("U0NOBODY") is await directory.person("nobody@example.com") is None


async def test_an_answer_is_shared_and_kept_until_it_is_old_or_wanted_fresh(slack, directory):
    first, *others = [asyncio.ensure_future(directory.person("U0CLERK")) for _ in range(5)]
    asyncio.get_running_loop().call_soon(first.cancel)
    assert all(await asyncio.gather(*others))
    slack.workspace.deactivate("U0CLERK")
    assert (await directory.person("U0CLERK")).active
    assert len(slack.calls) == 1
    slack.clock.skip(KEPT_FOR)
    assert not (await directory.person("U0CLERK")).active

    assert await directory.members("@Controllers") == {"U0CONTROLLER"}
    slack.workspace.set_members("S0CONTROL", ["U0LEAD"])
    assert await directory.members("S0CONTROL") == {"U0CONTROLLER"}
    assert await directory.members("@controllers", fresh=True) == {"U0LEAD"}
    assert await directory.members("@nobody") == await directory.members("S0NOBODY") == frozenset()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"error": "fatal_error"}, "fatal_error"),
        ({"retry_after": 30}, "ratelimited"),
        ({"status": 503}, "users.info with"),
        ({"drop_reply": True}, "could not be reached"),
    ],
)
async def test_a_failure_is_unconfirmed_and_not_kept(slack, directory, fault, cause):
    slack.fail("users.info", **fault)
    with pytest.raises(Unconfirmed, match=cause):
        await directory.person("U0CLERK")
    assert await directory.person("U0CLERK")


@pytest.mark.parametrize("scopes", [["channels:read"]])
async def test_a_missing_scope_is_named_and_public_channels_need_only_their_own(directory):
    with pytest.raises(Unconfirmed, match="usergroups:read"):
        await directory.members("@finance")
    assert await directory.channel_id("#finance") == "C0FINANCE"


async def test_a_silent_slack_is_given_up_on():
    clock, over = Clock(), asyncio.Event()

    async def hang(request):
        clock.skip(2)
        await over.wait()
        return web.Response()

    async with RawTestServer(hang) as server:
        directory = SlackDirectory(AsyncWebClient("xoxb-1", base_url=str(server.make_url("/"))), clock, "T1")
        with pytest.raises(Unconfirmed, match="within 2 s"):
            await directory.person("U0CLERK")
        over.set()


async def test_channels_are_found_on_any_page_and_a_miss_is_looked_up_once_a_minute(slack, directory):
    assert await directory.channel_id("C0OPS") == "C0OPS"
    assert not slack.calls
    for n in range(1100):
        slack.workspace.add_channel(f"C{n}", f"room-{n}", members=[])
    assert await directory.channel_id("#Room-1099") == "C1099"
    slack.workspace.add_channel("C0NEW", "new", private=True)
    assert await directory.channel_id("#new") is None
    slack.clock.skip(RELIST_AFTER)
    assert await directory.channel_id("#new") == "C0NEW"
    assert [await directory.channel_name(id) for id in ("C0NEW", "C0NONE")] == ["new", None]


async def test_a_dm_is_opened_once(slack, directory):
    assert await directory.dm("U0CLERK") == await directory.dm("U0CLERK") == slack.dm("U0CLERK")
    assert len(slack.calls) == 1


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        ("<@U0BOT> ask <@U0CLERK> or <@U0NOBODY>", "ask @Clerk (U0CLERK) or @U0NOBODY"),
        ("<#C0OPS|> <#C0X|x>", "#agent-ops (C0OPS) #x (C0X)"),
        ("<!subteam^S0FINANCE|@finance> <!here>", "@finance (S0FINANCE) @here"),
        ("<https://x.test/?a=1&amp;b=2|See> <https://x.test>", "See (https://x.test/?a=1&b=2) https://x.test"),
        ("<http://x.test|x.test> <mailto:a@x.test|a@x.test>", "x.test a@x.test"),
        ("<!date^1^{date}|1 January>", "1 January"),
        ("&lt;@U0CLERK&gt; &amp;lt;", "<@U0CLERK> &lt;"),
    ],
)
async def test_markup_reads_as_words_and_names(directory, markup, words):
    assert await readable(markup, directory, "U0BOT") == words


async def test_mentions_cost_few_lookups_and_a_failed_one_leaves_the_id(slack, directory):
    slack.fail("users.info", error="fatal_error", times=None)
    ids = [f"@U{n}" for n in range(50)]
    assert await readable(" ".join(f"<{id}>" for id in ids), directory, "U0BOT") == " ".join(ids)
    assert len(slack.calls) == MOST_LOOKUPS
