"""The manual's examples, links and tables, held to the code."""

import re
from pathlib import Path

import pytest
from pydantic import BaseModel, TypeAdapter
from ruamel.yaml import YAML

from bot.cli.main import COMMANDS
from bot.example_config import copy_example
from bot.slack.manifest import scopes
from runtime.analysis.report import analyse
from runtime.config.agents import Agent
from runtime.config.limits import Execution
from runtime.config.loader import load
from runtime.config.settings import HttpSettings, McpProfile, ModelProfile, Settings, SlackSettings
from runtime.config.steps import Phase
from runtime.config.triggers import Trigger
from runtime.scenarios.files import load_scenarios
from runtime.scenarios.format import Scenario
from runtime.scenarios.player import play

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
FRAGMENTS = {
    "in an agent": lambda data: Agent.model_validate(data),
    "in a script": lambda data: Agent.model_validate({"script": data}),
    "in a scenario": lambda data: Scenario.model_validate(data | {"steps": [{"expect": "completed"}]}),
}
yaml = YAML(typ="safe", pure=True)


def examples(page):
    return re.findall(r"^ *```ya?ml\n(.*?)```", page.read_text(), re.DOTALL | re.MULTILINE)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def links(page):
    return [link for link in re.findall(r"\]\((.+?)\)", prose(page)) if not link.startswith("https://")]


def section(page, heading):
    return prose(DOCS / page).split(f"# {heading}\n")[1].split("\n#")[0]


def rows(page, heading):
    """By each key in a row's first cell, the row's other cells."""
    lines = [line.strip("| ").split("|") for line in section(page, heading).splitlines() if line.startswith("|")]
    return {key: [cell.strip() for cell in rest] for first, *rest in lines for key in re.findall(r"`([\w.]+)`", first)}


def fields(model, prefix=""):
    for name, field in model.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from fields(type(field.default), f"{prefix}{name}.")
        else:
            yield prefix + name, field


def lay_over_the_example(folder, files):
    copy_example(folder)
    for name, text in files:
        (path := folder / name).parent.mkdir(exist_ok=True)
        if name == "settings.yaml":
            settings, given = yaml.load(path), yaml.load(text)
            yaml.dump(settings | given | {"mcp": settings["mcp"] | given.get("mcp", {})}, path)
        else:
            path.write_text(text)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_each_yaml_example_passes_check_and_each_scenario_plays(page, tmp_path):
    files = []
    for text in examples(page):
        place = text.partition("\n")[0].removeprefix("# ")
        if place in FRAGMENTS:
            FRAGMENTS[place](yaml.load(text))
        else:
            assert re.fullmatch(r"[\w/]+\.yaml", place), f"start it with `# FILE`, or one of {list(FRAGMENTS)}"
            files.append((place, text))
    if not files:
        return
    # Other pages name the function that this one defines.
    lay_over_the_example(tmp_path, [("functions/fetch_orders.yaml", examples(DOCS / "functions.md")[0]), *files])
    config = load(tmp_path, env={}, offline=True)
    assert config.warnings == []
    assert [str(each.problem) for each in analyse(config, None, None, None).findings if each.error] == []
    if names := [Path(name).stem for name, _ in files if name.startswith("scenarios/")]:
        scenarios = load_scenarios(config)
        assert scenarios.problems == []
        assert [str(each) for name in names for each in play(config, scenarios.sources[name]).differences] == []


def test_each_relative_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        for link in links(page):
            file, _, anchor = link.partition("#")
            target = page.parent / file if file else page
            headings = re.findall(r"^#+ (.+)", prose(target), re.MULTILINE) if anchor and target.exists() else []
            anchors = ["", *(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)]
            if not target.exists() or anchor not in anchors:
                broken.append(f"{page.name}: {link}")
    assert broken == []


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= set(links(PAGES[0]))


def test_each_top_level_setting_has_a_section():
    assert re.findall(r"^## `(\w+)`", prose(DOCS / "settings.md"), re.MULTILINE) == list(Settings.model_fields)


@pytest.mark.parametrize(
    ("heading", "model", "column"),
    [
        ("`slack`", SlackSettings, None),
        ("`http`", HttpSettings, None),
        ("`models`", ModelProfile, 0),
        ("`mcp`", McpProfile, 1),
        ("`execution`", Execution, None),
    ],
)
def test_the_settings_tables_have_each_key_with_its_default_and_its_ceiling(heading, model, column):
    table = rows("settings.md", heading)
    if column is not None:
        shared = rows("settings.md", "Capacity and retries of a profile or server")
        table |= {key: [cells[column], cells[-1]] for key, cells in shared.items()}
    known = dict(fields(model))
    assert table.keys() - {"options"} == known.keys()
    for key, field in known.items():
        default, *rest = table[key]
        if field.is_required():
            assert default == "required", key
        elif field.default in (None, [], {}):
            assert re.fullmatch(r"|none.*|the .*", default), key
        else:
            read = TypeAdapter(field.rebuild_annotation()).validate_python(yaml.load(default.strip("`")))
            assert read == field.default, key
        # Any duration is at most ten years, which no row repeats.
        if (ceiling := min((each.le for each in field.metadata if hasattr(each, "le")), default=10**9)) < 10**8:
            assert (f"{ceiling >> 20} MiB" if key.endswith("bytes") else f"{ceiling:,g}") in " ".join(rest), key


def test_each_key_of_an_agent_a_trigger_and_a_phase_is_documented():
    assert rows("agents.md", "An agent's keys").keys() == Agent.model_fields.keys()
    assert rows("triggers.md", "Triggers").keys() == Trigger.model_fields.keys()
    text = "".join((DOCS / page).read_text() for page in ("scripts.md", "approvals.md", "functions.md"))
    keys = [field.alias or name for name, field in Phase.model_fields.items()]
    assert [key for key in keys if not re.search(rf"`{key}[`:]", text)] == []


def test_each_command_and_scope_is_documented():
    assert rows("commands.md", "Commands").keys() == COMMANDS.keys()
    needed = scopes(load(ROOT / "config", env={}, offline=True))
    assert [scope for scope in needed if f"`{scope}`" not in section("slack.md", "Scopes")] == []
