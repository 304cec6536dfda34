import asyncio
import json

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from runtime.analysis.timings import recorded_timings
from runtime.desk import requests
from runtime.scenarios.format import ModelReply, ToolScript
from runtime.scenarios.stage import Stage
from runtime.scenarios.stand_ins import ScriptedModels, ScriptedPeople, ScriptedTools
from runtime.scenarios.virtual import VirtualClock

EACH = "steps: {each: {for_each: '{{ input.all }}', call: erp.get}}"


def test_timings_leave_out_the_wait_for_a_place_in_a_profile(configured):
    outer = """
        steps:
          inner: {call: function.g, with: {all: "{{ input.all }}"}}
          think: {for_each: "{{ input.all }}", prompt: Think}
          fetch: {http: {url: "https://127.0.0.1:9/"}}
    """
    config, clock = configured(f=outer, g=EACH), VirtualClock()
    model = ScriptedModels(config, clock, [ModelReply(say="Done.", takes=5, times=12)], pytest.fail)
    tools = ScriptedTools(config, clock, {"erp.get": ToolScript(takes=2), "http": ToolScript(takes=7)}, pytest.fail)
    stage = Stage(config, clock, model, tools, ScriptedPeople({}))

    async def play():
        await requests.start(config, stage.store, "function.f", {"all": [0] * 12})
        await stage.rest()
        return await stage.store.read(recorded_timings, config)

    assert stage.perform(play) == pytest.approx({"erp.get": 2, "function.g": 6, "prompt": 5, "http": 7}, abs=0.01)


async def test_check_sizes_a_batch_on_the_databases_timings_but_not_offline_and_creates_none(team):
    async def batch(*options):
        words = ["check", "--config", str(team.folder), "--items", "1000", "--json", *options]
        result = await asyncio.to_thread(CliRunner().invoke, app, words, catch_exceptions=False)
        return json.loads(result.stdout)["functions"]["f"]["batches"][0]

    team.erp.add("get", lambda arguments: team.clock.skip(4) or {})
    team.function("f", EACH)
    await team.start()
    await team.rests(await team.begin("function.f", {"all": [1]}), "completed")
    online = await batch()
    assert (online["recorded"], list(online["over"]), 1000 <= online["seconds"] < 7500) == (True, ["run_timeout"], True)
    assert not (await batch("--offline"))["recorded"]

    team.settings(database="sqlite:///absent/new.db")
    team.save()
    assert not (await batch())["recorded"]
    assert not (team.folder / "absent").exists()
