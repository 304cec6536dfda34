"""A thread never becomes unusable."""

from bot.playground.model_answers import Answer, call
from runtime.engine.prompts import SUMMARISER
from runtime.record.events import Heard, Summarised


def echo(seen):
    if SUMMARISER in seen.system:
        return Answer("They counted.")
    return Answer(f"Heard {seen.last_text.rpartition('> ')[2].split()[0]}.")


async def test_a_thread_of_500_turns_is_summarised_and_keeps_its_whole_record(team):
    team.model.respond, team.model.context_window = echo, 3000
    team.settings(models={"default": {"context_window": 3000}})
    await team.start()
    thread = await team.ask("0")
    for number in range(1, 500):
        await team.slack.until(lambda n=number: f"Heard {n - 1}." in team.slack.messages("#finance", thread)[-1].plain)
        await team.reply(thread, str(number))
    await team.slack.posted("Heard 499.")
    await team.rests(thread, "completed")
    events = await team.events(thread)
    assert [event.text.strip() for event in events if isinstance(event, Heard)] == [str(n) for n in range(500)]
    assert sum(isinstance(event, Summarised) for event in events) >= 3
    assert "They counted." in team.model.requests[-1].transcript


async def test_a_window_that_is_smaller_than_the_config_says_is_survived(team):
    team.model.respond, team.model.context_window = echo, 3000
    await team.start()
    thread = await team.ask("0")
    for number in range(1, 8):
        await team.slack.posted(f"Heard {number - 1}.")
        await team.reply(thread, f"{number} " + "padding " * 300)
    await team.slack.posted("Heard 7.")
    assert all("too long" in str(rejection) for rejection in team.model.rejections)
    team.model.rejections.clear()


async def test_one_message_that_is_too_long_for_the_model_spoils_no_later_turn(team):
    team.model.respond, team.model.context_window = echo, 1500
    await team.start()
    thread = await team.ask("0 " + "padding " * 4000)
    await team.rests(thread)
    await team.reply(thread, "1")
    await team.slack.posted("Heard 1.")
    team.model.rejections.clear()


async def test_an_edited_agent_a_new_model_and_other_tools_take_effect_at_the_next_turn(team):
    team.erp.add("old", lambda arguments: "from the old tool")
    team.erp.add("new", lambda arguments: "from the new tool")
    team.agent("helper", {"instructions": "Be brief.", "tools": ["erp.old"]})
    team.model.play(call("erp__old"), "One.", call("erp__new"), "Two.", "Three.", "Four.")
    await team.start()
    thread = await team.ask("Hello")
    await team.slack.posted("One.")

    async def turn(answer, agent):
        await team.stop()
        team.agent("helper", agent)
        await team.start()
        await team.reply(thread, "More")
        await team.slack.posted(answer)
        return team.model.requests[-1]

    seen = await turn("Two.", {"instructions": "Be thorough.", "tools": ["erp.new"]})
    assert (seen.system.startswith("Be thorough."), list(seen.tools)) == (True, ["erp__new"])
    local = {"provider": "openai_compatible", "model": "local", "base_url": f"{team.model.url}/v1"}
    team.settings(models={"local": local | {"api_key": team.model.api_key, "allow_insecure_http": True}})
    thoughts = [b for m in seen.body["messages"] if m["role"] == "assistant" for b in m["content"] if "thinking" in b]
    seen = await turn("Three.", {"model": "local"})
    assert "from the old tool" in seen.transcript
    assert thoughts and not any(each[key] in str(seen.body) for each in thoughts for key in ("signature", "type"))
    assert "from the new tool" in (await turn("Four.", {"instructions": "Back again."})).transcript


async def test_an_agent_edited_while_its_call_waits_for_approval_goes_on(team):
    team.erp.add("pay", lambda arguments: "paid", "write")
    team.agent("helper", {"instructions": "Be brief.", "tools": ["erp.pay"]})
    team.model.play(call("erp__pay"), "Paid.")
    await team.start()
    await team.ask("Pay")
    card = await team.slack.posted("Approve")
    await team.stop()
    team.agent("helper", {"instructions": "Be thorough.", "tools": ["erp.pay"]})
    await team.start()
    await team.slack.click("U0CLERK", card, "Approve")
    await team.slack.posted("Paid.")
    assert team.model.requests[-1].system.startswith("Be thorough.")


async def test_thinking_is_replayed_unchanged_after_a_restart(team):
    team.model.play("One.", "Two.")
    await team.start()
    thread = await team.ask("Hello")
    await team.slack.posted("One.")
    await team.restart()
    await team.reply(thread, "More")
    await team.slack.posted("Two.")
    assert [block["type"] for block in team.model.requests[1].body["messages"][1]["content"]] == ["thinking", "text"]
