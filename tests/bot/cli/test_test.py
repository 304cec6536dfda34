import json
import re
import tomllib

from bot.example_config import example_folder

SAYS = {"agents/a.yaml": "script: {hi: {say: Hello}}"}
GOOD, BAD = (f"steps: [mention: Go, expect: {{posts: {word}}}]" for word in ("Hello", "Bye"))
BOTH = SAYS | {"scenarios/good.yaml": GOOD, "scenarios/bad.yaml": BAD}


def test_the_folder_that_init_writes_passes_its_scenarios_with_no_secret(handrail, tmp_path):
    handrail("init")
    (tmp_path / "config/.env").unlink()
    result = handrail("test")
    assert (result.exit_code, result.stdout.splitlines()[-1], result.stderr) == (0, "6 passed, 0 failed.", "")
    assert not list(tmp_path.glob("config/*.db*"))


def test_the_wheel_carries_every_folder_of_the_example():
    project = tomllib.loads((example_folder().parent / "pyproject.toml").read_text())
    shipped = project["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    assert {f"config/{path.parent.name}" for path in example_folder().glob("*/*.yaml")} <= shipped.keys()


def test_a_failure_is_shown_and_the_other_scenarios_still_play(handrail):
    result = handrail("test", files=BOTH)
    assert result.exit_code == 1
    assert result.stdout.splitlines() == [
        "FAIL  bad",
        "      scenarios/bad.yaml:1: steps[1].expect.posts: differs",
        "        - Bye",
        "        + Hello",
        "ok    good",
        "",
        "1 passed, 1 failed.",
    ]
    scenarios = json.loads(handrail("test", "--json").stdout)["scenarios"]
    assert scenarios["good"] == {"ok": True, "differences": [], "posts": ["Hello"]}
    assert scenarios["bad"]["differences"][0]["lines"] == ["- Bye", "+ Hello"]


def test_scenarios_are_chosen_by_name_or_path(handrail):
    result = handrail("test", "-v", "good", "config/scenarios/good.yaml", files=BOTH)
    assert result.stdout == "ok    good\n      > Hello\n\n1 passed, 0 failed.\n"
    assert handrail("test", "god").stderr == "There is no scenario `god`; did you mean `good`?\n"


def test_having_no_scenario_is_no_pass(handrail):
    result = handrail("test", files=SAYS)
    assert (result.exit_code, "There is no scenario in" in result.stderr) == (1, True)


def test_a_broken_scenario_fails_test_and_check_but_no_other_command(handrail):
    files = SAYS | {"scenarios/s.yaml": f"{GOOD}\nmodle: []"}
    cause = "scenarios/s.yaml:2: modle: unknown key; did you mean `model`?"
    for result in (handrail("test", files=files), handrail("check", "--offline")):
        assert (result.exit_code, cause in result.output) == (1, True)
    assert handrail("manifest").exit_code == 0


def test_exporting_a_scenario_takes_one_run(handrail):
    assert "takes one run" in handrail("runs", "export", "--scenario", files=SAYS).stderr
    assert handrail("runs", "export", "--scenario", "r1").stderr == "There is no run r1.\n"


def test_the_manuals_scenario_passes_and_fails_as_it_shows(handrail):
    manual = (example_folder().parent / "docs/testing.md").read_text()
    scenario, failure = re.findall(r"```\w+\n(.*?)```", manual, re.DOTALL)[:2]
    handrail("init")
    assert handrail("test", "paid", files={"scenarios/paid.yaml": scenario}).exit_code == 0
    changed = scenario.replace("with: {amount: 900}", "with: {amount: 800}")
    assert handrail("test", "paid", files={"scenarios/paid.yaml": changed}).stdout.startswith(failure)
