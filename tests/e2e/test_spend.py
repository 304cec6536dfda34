"""What runs cost, and the caps on it."""

from datetime import UTC, datetime

import pytest

from bot.playground.model_answers import Answer, call
from runtime.clock import Clock
from runtime.config.loader import ConfigError, load
from tests.support.team import CLERK, Team
from tests.support.work import cast, only_run, player, ran, stop_of, view

DAY = 86_400
CENT_A_TOKEN = {"price": {"input": 10_000, "output": 10_000}}


@pytest.fixture
async def team(tmp_path):
    async with Team(tmp_path / "config", clock=Clock(datetime(2027, 3, 10, 12, tzinfo=UTC).timestamp())) as team:
        team.settings(models={"default": CENT_A_TOKEN})
        yield team


def costing(cents, answer="Done."):
    answer = Answer(answer) if isinstance(answer, str) else answer
    return Answer(answer.text, answer.calls, input_tokens=cents - 1, output_tokens=1)


async def spend(team, cents, agent="helper"):
    team.model.play(costing(cents))
    run = await ran(team, f"agent.{agent}", message="Go")
    assert run["usage"]["dollars"] == pytest.approx(cents / 100)


@pytest.mark.parametrize("whose", ["deployment", "agent"])
@pytest.mark.parametrize(("period", "turns_over"), [("day", DAY), ("month", 22 * DAY)])
async def test_a_cap_warns_at_four_fifths_and_parks_until_its_period_is_over(team, whose, period, turns_over):
    if whose == "agent":
        player(team, "helper", limits={period: 1})
    else:
        team.settings(execution={"spend": {period: 1}})
    await team.start()
    await spend(team, 79)
    await spend(team, 1)
    await team.slack.posted(f"$0.80 of $1.00 is spent (spend.{period})", "#agent-ops")
    assert len(team.slack.messages("#agent-ops")) == 1
    await spend(team, 19)
    await spend(team, 1)
    await team.restart()
    thread = await team.ask("One more")
    assert await stop_of(team, thread, "out_of_budget") == (f"spend.{period}", pytest.approx(1), 1)
    card = await team.slack.posted("$1.00 of $1.00", thread=thread)
    team.clock.skip(turns_over - DAY)
    await team.slack.click(CLERK, card, "Continue")

    def new_card():
        return next(
            (m for m in team.slack.messages("#finance", thread) if m is not card and "Continue" in m.buttons), None
        )

    again = await team.slack.until(new_card)
    assert len(team.model.requests) == 4
    await team.rests(thread, "out_of_budget")
    team.model.play("A new period.")
    team.clock.skip(DAY)
    await team.slack.posted("A new period.", thread=thread)
    await team.slack.until(lambda: "There is budget again" in again.plain)


async def test_sums_of_cents_reach_a_cap_exactly(team):
    team.settings(execution={"spend": {"day": 0.8}})
    await team.start()
    await spend(team, 70)
    await spend(team, 10)
    await team.rests(await team.begin("agent.helper", message="Go"), "out_of_budget")
    await team.slack.posted("Runs now park", "#agent-ops")


async def test_an_agents_cap_holds_back_no_other_agent(team):
    player(team, "helper", limits={"day": 1})
    player(team, "other")
    await team.start()
    await spend(team, 100)
    await spend(team, 500, "other")
    await team.rests(await team.begin("agent.helper", message="Go"), "out_of_budget")


@pytest.mark.parametrize("capped", ["helper", "expert"])
async def test_a_childs_spend_counts_against_it_and_its_parent(team, capped):
    team.erp.add("look", lambda arguments: {})
    for name, tool in (("helper", "agent.expert"), ("expert", "erp.look")):
        player(team, name, tool, limits={"day": 1} if name == capped else {})
    cast(
        team,
        helper=[costing(10, call("agent__expert", message="Go")), costing(10, "Finished.")],
        expert=[costing(100, call("erp__look")), costing(10)],
    )
    await team.start()
    thread = await team.ask("Go")
    child = await only_run(team, "agent.expert")
    assert await stop_of(team, child, "out_of_budget") == (
        "spend.day",
        pytest.approx(1.1 if capped == "helper" else 1),
        1,
    )
    await team.rests(thread, "child")
    team.clock.skip(DAY)
    await team.slack.posted("Finished.", thread=thread)
    assert (await view(team, thread, "completed"))["usage"]["dollars"] == pytest.approx(1.3)


async def test_a_function_parks_at_a_cap_and_keeps_its_finished_items(team):
    team.settings(execution={"spend": {"day": 1}, "function": {"parallel": 1}})
    team.function("f", "steps: {each: {for_each: [1, 2, 3], prompt: Hm.}}")
    team.model.respond = lambda seen: costing(50)
    await team.start()
    run = await team.begin("function.f")
    await team.rests(run, "out_of_budget")
    assert len(team.model.requests) == 2
    team.clock.skip(DAY)
    ended = await view(team, run, "completed")
    assert ([item["ok"] for item in ended["output"]], len(team.model.requests)) == ([True] * 3, 3)


async def test_work_that_asks_no_model_goes_on_past_a_cap(team):
    team.settings(execution={"spend": {"day": 0}})
    team.erp.add("look", lambda arguments: {"n": 1})
    team.function("f", "steps: {go: {call: erp.look}}")
    await team.start()
    assert (await ran(team, "function.f"))["output"] == {"n": 1}


async def test_an_unknown_price_shows_as_unknown_in_the_parent_too_and_cannot_be_capped(team):
    local = {"provider": "openai_compatible", "model": "home-made", "base_url": f"{team.model.url}/v1"}
    team.settings(models={"local": local | {"api_key": team.model.api_key, "allow_insecure_http": True}})
    team.function("f", "steps: {go: {prompt: Hm., model: local}}")
    team.agent("job", "script: {go: {call: function.f}}")
    team.model.play(costing(20))
    await team.start()
    usage = (await ran(team, "agent.job"))["usage"]
    assert (usage["tokens"], usage["dollars"]) == (20, None)
    team.agent("job", "script: {go: {call: function.f}}\nlimits: {day: 1}")
    with pytest.raises(ConfigError, match="cannot be enforced"):
        load(team.folder, env=team.env)
