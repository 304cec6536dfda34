from textwrap import dedent

import pytest

from runtime.config.loader import ConfigError, load


@pytest.fixture
def write(tmp_path):
    """Saves `{path: text or bytes}` as a config folder that has an MCP server named erp."""

    def save(files):
        for name, text in ({"settings.yaml": "mcp: {erp: {command: python}}"} | files).items():
            path = tmp_path / name
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode())
        return tmp_path

    return save


@pytest.fixture
def loaded(write):
    return lambda files, env=None, offline=False: load(write(files), env=env or {}, offline=offline)


@pytest.fixture
def problems(loaded):
    def refused(files, **options):
        with pytest.raises(ConfigError) as caught:
            loaded(files, **options)
        return [str(problem) for problem in caught.value.problems]

    return refused
