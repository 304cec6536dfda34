import os

import pytest
from typer.testing import CliRunner

from bot.cli.main import app


@pytest.fixture
def handrail(tmp_path, monkeypatch):
    """Runs a command in an empty folder, with none of the caller's variables. `files` are written to `config` first."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(("SLACK_", "ANTHROPIC_", "OPENAI_", "HANDRAIL_")):
            monkeypatch.delenv(name)

    def run(*arguments, files=None, env=None):
        for name, text in (files or {}).items():
            (tmp_path / "config" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "config" / name).write_text(text)
        return CliRunner().invoke(app, arguments, env=env, catch_exceptions=False)

    return run
