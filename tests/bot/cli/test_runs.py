"""The commands with no bot running. `tests/e2e/test_api_commands.py` has them beside one."""

import csv
import io
import json

import pytest

FILES = {
    "settings.yaml": "slack: {bot_token: $SLACK_BOT_TOKEN}",
    "agents/helper.yaml": "instructions: Help.",
    "triggers/note.yaml": "{agent: helper, webhook: {secret: $UNSET_SECRET}, message: '{{ input.text }}'}",
}


@pytest.fixture
def fire(handrail):
    def run(text="Hello"):
        result = handrail("fire", "note", "--json", "--input", json.dumps({"text": text}), files=FILES)
        return json.loads(result.stdout)["id"]

    return run


def test_firing_and_listing_need_no_secret(handrail, fire):
    ids = [fire(), fire(), fire()]

    def listed(*options):
        return [run["id"] for run in json.loads(handrail("runs", "list", "--json", *options).stdout)]

    assert listed("--status", "QUEUED", "--since", "1h", "--agent", "helper", "--trigger", "note") == ids[::-1]
    assert listed("--limit", "1") == ids[-1:]
    assert listed("--until", "2020-01-01") == listed("--agent", "other") == []


def test_firing_by_hand_starts_one_run_for_a_key_unless_the_trigger_has_a_schedule(handrail):
    keyed = "agent: helper\nmessage: Go.\nkey: '{{ input.n }}'\n"
    files = FILES | {"triggers/once.yaml": keyed, "triggers/daily.yaml": keyed + "schedule: 0 9 * * *"}
    told = [handrail("fire", name, "--input", '{"n": 1}', files=files).stdout for name in ("once", "daily") * 2]
    assert [each.split()[0] for each in told] == ["Fired", "Fired", "Nothing", "Fired"]
    assert len(json.loads(handrail("runs", "list", "--json").stdout)) == 3


def test_show_and_cancel_print_json(handrail, fire):
    id = fire()
    shown, cancelled = (json.loads(handrail("runs", command, id, "--json").stdout) for command in ("show", "cancel"))
    assert (shown["id"], shown["status"], cancelled["id"]) == (id, "queued", id)


def test_an_unset_database_variable_does_not_open_the_default_database(handrail, tmp_path):
    result = handrail("runs", "list", files=FILES | {"settings.yaml": "database: $HANDRAIL_DATABASE"})
    assert (result.exit_code, "$HANDRAIL_DATABASE is not set" in result.stderr) == (1, True)
    assert not list(tmp_path.rglob("*.db"))
    assert handrail("runs", "list", env={"HANDRAIL_DATABASE": "sqlite:///other.db"}).stdout == "No runs.\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fire", "nite"], "did you mean `note`"),
        (["fire", "note", "--input", "{"], "--input is not valid JSON"),
        (["fire", "note"], "does not suit the trigger note"),
        (["fire", "note"], "Give the input with --input"),
        (["runs", "show", "r0"], "There is no run r0"),
        (["runs", "export", "--format", "csv", "r0"], "There is no run r0"),
        (["runs", "export", "r0", "--agent", "helper"], "not both"),
        (["runs", "list", "--since", "soon"], "an age such as 7d"),
        (["runs", "list", "--agent", "\udcff"], "is not a name"),
        (["runs", "resume", "ID"], "nothing to resume"),
        (["runs", "rerun", "ID"], "is still queued"),
    ],
)
def test_a_mistake_gets_its_cause_and_no_output(handrail, fire, arguments, cause):
    id = fire()
    result = handrail(*(id if each == "ID" else each for each in arguments))
    assert (result.exit_code > 0, result.stdout) == (True, "")
    assert cause in result.stderr


def test_text_from_outside_drives_neither_a_terminal_nor_a_spreadsheet(handrail, fire):
    text = '=SUM(A1)\x1b[2J\n"Paid", by U0ADMIN'
    id = fire(text)
    assert "=SUM(A1)\\x1b[2J\\n" in handrail("runs", "show", f" {id.upper()} ").stdout
    [row] = csv.DictReader(io.StringIO(handrail("runs", "export", "--format", "csv").stdout))
    assert row["text"] == f"'{text}"
    assert json.loads(handrail("runs", "export", f"{id} ").stdout)["text"] == text
