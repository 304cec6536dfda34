from textwrap import dedent

import pytest

from runtime.config.loader import load
from runtime.scenarios.files import load_scenarios
from runtime.scenarios.player import play

SETTINGS = """
slack: {admins: [U0ADMIN], default_agent: a}
mcp: {erp: {command: never-started, concurrency: 2, effects: {get: read}}}
"""


@pytest.fixture
def written(tmp_path):
    """`a` and `b` are agents, `f` is a function, and `s` and `base` are scenarios."""

    def write(settings="", **named):
        kinds = {"a": "agents", "b": "agents", "f": "functions", "s": "scenarios", "base": "scenarios"}
        files = {f"{kinds[name]}/{name}.yaml": dedent(text).lstrip("\n") for name, text in named.items()}
        for name, text in (files | {"settings.yaml": SETTINGS + settings}).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        config = load(tmp_path, env={})
        return config, load_scenarios(config)

    return write


@pytest.fixture
def played(written):
    """The differences, as they are printed."""

    def run(patience=60, **files):
        config, found = written(**files)
        assert found.problems == []
        return "\n".join(map(str, play(config, found.sources["s"], patience).differences))

    return run
