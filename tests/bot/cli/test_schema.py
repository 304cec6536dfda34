import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from bot.cli.schema_files import KINDS, json_schema
from bot.example_config import example_folder
from runtime.config.document import read

FOLDERS = (example_folder(), Path(__file__).parents[2] / "runtime/config/example")


def fits(kind, data):
    return Draft202012Validator(json_schema(kind)).is_valid(data)


@pytest.mark.parametrize("kind", KINDS)
def test_each_schema_is_valid_and_accepts_the_examples(kind):
    Draft202012Validator.check_schema(json_schema(kind))
    files = [path for at in FOLDERS for path in at.glob("settings.yaml" if kind == "settings" else f"{kind}s/*.yaml")]
    assert files
    assert [path for path in files if not fits(kind, read(path.parent, path.name).data)] == []


@pytest.mark.parametrize(
    ("kind", "text", "valid"),
    [
        ("agent", "{who: '@finance', model: fast, limits: {rounds: 5, day: 2}}", True),
        ("agent", "tools: [{tool: a.b, approval: always}, {tool: a.c, approval: never}]", True),
        ("agent", "script: {x: {call: a.b, retry: 3, next: {to: y}}, y: {set: {a: 1}, finally: x}}", True),
        ("function", "steps: {x: {http: {url: 'https://a.test', method: post}, effect: read}}", True),
        ("settings", "{execution: {concurrency: $N, turn: {timeout: 5m}}, slack: {allow_guests: yes}}", True),
        ("agent", "script: {x: {promt: Hi}}", False),
        ("agent", "input: {x: strnig}", False),
        ("function", "steps: {x: {ask: Go}}", False),
        ("settings", "execution: {concurrency: 0}", False),
        ("trigger", "schedule: '* * * * *'", False),
    ],
)
def test_a_schema_takes_shorthand_and_refuses_mistakes(kind, text, valid):
    assert fits(kind, YAML(typ="safe", pure=True).load(text)) is valid


def test_schemas_are_written_beside_the_config_which_stays_clean(handrail, tmp_path):
    assert handrail("schema", files={"agents/a.yaml": "description: A"}).exit_code == 0
    assert json.loads((tmp_path / "config/schemas/agent.json").read_text()) == json.loads(
        handrail("schema", "agent").stdout
    )
    assert handrail("check", "--offline").stdout.endswith("0 errors, 0 warnings.\n")
