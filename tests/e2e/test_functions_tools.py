"""Large results, awkward names and dead servers, as a model meets them."""

import re

from bot.playground.model_answers import Answer, call
from runtime.record.transcript import PAGE
from tests.support.servers.ledger import Ledger
from tests.support.work import Held, called, player, ran


async def test_a_large_result_is_shortened_visibly_and_can_be_read_to_its_end(team):
    text = "".join(f"{n:09}|" for n in range(5_000))
    team.erp.add("dump", lambda arguments: text)
    player(team, "helper", "erp.dump")
    pages = []

    def read_on(seen):
        page, _, note = seen.results[0].text.partition("\n[Shortened")
        pages.append(page)
        more = re.search(r'result "(.+)" and offset (\d+)', note)
        return call("read_result", result=more[1], offset=int(more[2])) if more else "Read it all."

    team.model.play(call("erp__dump"))
    team.model.respond = read_on
    await team.start()
    await team.slack.posted("Read it all.", thread=await team.ask("Read"))
    assert ("".join(pages), len(pages[0]), len(team.erp.calls)) == (text, PAGE, 1)
    assert ["read_result" in seen.tools for seen in team.model.requests] == [False, True, True, True]


async def test_a_template_gets_the_whole_of_a_large_result(team):
    team.erp.add("dump", lambda arguments: "x" * 500_000)
    team.function("f", 'steps: {dump: {call: erp.dump}}\nresult: "{{ dump.text | length }}"')
    await team.start()
    assert (await ran(team, "function.f"))["output"] == 500_000


async def test_awkward_tool_names_are_accepted_and_reach_their_own_tools(team):
    names = ["a.b", "a/b", "a_b", "é", "x" * 100 + "1", "x" * 100 + "2", "_c", "c"]
    for name in names:
        team.erp.add(name, lambda arguments: "Done")
    team.settings(mcp={"erp_": {"url": team.erp.url, "allow_insecure_http": True}})
    player(team, "helper", *(f"erp.{name}" for name in names[:-1]), "erp_.c")
    team.model.respond = lambda seen: "All called." if seen.results else Answer(calls=[(t, {}) for t in seen.tools])
    await team.start()
    await team.slack.posted("All called.", thread=await team.ask("Call them"))
    assert sorted(each.tool for each in team.erp.calls) == sorted(names)


async def test_a_dead_server_costs_only_its_own_tools_until_it_is_back(team):
    async with Ledger() as wiki:
        wiki.add("search", lambda arguments: "Found")
    team.erp.add("look", lambda arguments: "Seen")
    team.settings(mcp={"wiki": {"url": wiki.url, "allow_insecure_http": True}})
    player(team, "helper", "erp.look", "wiki.search")
    team.model.play(call("erp__look"), "Without the wiki.", call("wiki__search"), "With the wiki.")
    await team.start()
    thread = await team.ask("Look")
    await team.slack.posted("Without the wiki.")
    assert team.model.requests[0].tools == ["erp__look"]
    assert "wiki__search cannot be used" in team.model.requests[0].system

    async def reconnected():
        team.clock.skip(1)
        return (await ran(team, "function.search"))["status"] == "completed"

    team.function("search", "steps: {go: {call: wiki.search}}")
    await team.restart()
    async with wiki:
        await team.until(reconnected)
        await team.reply(thread, "And now?")
        await team.slack.posted("With the wiki.")
    assert team.model.requests[-1].results[0].text == "Found"


async def test_a_slow_tool_costs_only_its_own_call(team):
    team.erp.add("slow", Held())
    team.erp.add("quick", lambda arguments: "Seen")
    player(team, "helper", "erp.slow", "erp.quick")
    team.model.play(call("erp__slow"), call("erp__quick"), "Partly.")
    await team.start()
    thread = await team.ask("Look")
    await called(team, "slow")
    team.clock.skip(30)
    await team.slack.posted("Partly.", thread=thread)
    slow, quick = (seen.results[0] for seen in team.model.requests[1:])
    assert (slow.is_error, "tool_timeout" in slow.text, quick.text) == (True, True, "Seen")
