import subprocess
import sys

import pytest

from bot.cli.main import COMMANDS


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_listed_and_has_help(handrail, name):
    assert f"\n  {name} " in handrail("--help").stdout
    assert handrail(name, "--help").exit_code == 0


def test_help_imports_no_command():
    code = "import sys; from bot.cli.main import app; app(['--help'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "bot.cli.main" in loaded
    assert not {"runtime", "pydantic", "rich", "aiohttp"}.intersection(loaded)


@pytest.mark.parametrize("name", ["run", "check", "doctor", "manifest"])
def test_a_bad_config_ends_a_command_with_file_line_and_cause(handrail, name):
    result = handrail(name, files={"agents/a.yaml": "description: A\ntols: []"})
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr == "agents/a.yaml:2: tols: unknown key; did you mean `tools`?\n"


@pytest.mark.parametrize(("settings", "told"), [("slack: {bot_token: $ANY_NAME}", True), ("retention: $SOON", False)])
def test_only_an_unset_bot_token_points_to_the_manifest(handrail, settings, told):
    result = handrail("run", files={"settings.yaml": settings})
    assert (result.exit_code, "is not set" in result.stderr, "handrail manifest" in result.stderr) == (1, True, told)
