from textwrap import dedent

import pytest

from runtime.analysis.report import analyse
from runtime.config.loader import load

SETTINGS = """
models:
  default: {model: m, context_window: 1000, options: {max_tokens: 100}, price: {input: 1000, output: 5000}}
mcp:
  erp: {command: python, effects: {get: read, pay: write, tag: idempotent}}
"""


@pytest.fixture
def configured(tmp_path):
    """`a` and `b` are agents, and `f` and `g` functions. The trigger `t` starts `a`."""

    def configure(execution="{}", settings=SETTINGS, **owners):
        files = {"settings.yaml": f"{dedent(settings)}\nexecution: {execution}"}
        files |= {f"{'agents' if name[0] in 'ab' else 'functions'}/{name}.yaml": text for name, text in owners.items()}
        files |= {"triggers/t.yaml": "agent: a"} if "a" in owners else {}
        files |= {"triggers/u.yaml": "agent: b"} if "b" in owners else {}
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(dedent(text).lstrip("\n"))
        return load(tmp_path, env={})

    return configure


@pytest.fixture
def checked(configured):
    return lambda items=None, timings=None, **given: analyse(configured(**given), None, items, timings)


@pytest.fixture
def found(checked):
    """The findings of one kind, as they are printed."""

    def find(code, **given):
        return [f"{'error ' * f.error}{f.problem}" for f in checked(**given).findings if f.code == code]

    return find
