"""`handrail runs export --scenario`."""

from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typer
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from bot.cli.runs_store import with_store
from bot.cli.test import play_quietly
from runtime.config.config import Config
from runtime.config.document import read
from runtime.desk.history import compact
from runtime.desk.requests import Refusal, find
from runtime.ports import Json
from runtime.scenarios.export import exported
from runtime.scenarios.files import read_scenarios
from runtime.store.store import Store

_FILE = "scenario.yaml"
_LONGEST_INLINE = 90


def print_scenario(folder: Path, id: str) -> None:
    async def work(config: Config, store: Store) -> tuple[Config, Json]:
        row = await find(store, id)
        if row.parent:
            raise Refusal("wrong_state", f"Run {id} is part of run {row.root}; export that one.")
        if row.status in ("queued", "running"):
            raise Refusal("wrong_state", f"Run {id} is still {row.status}. Export it once it has parked or ended.")
        return config, await exported(config, store, row)

    config, scenario = with_store(folder, work)
    yaml, out = YAML(), StringIO()
    yaml.indent(sequence=4, offset=2)
    # Folding a long line can change the spaces in its text.
    yaml.width = 2**30
    yaml.representer.add_representer(type(None), lambda r, _: r.represent_scalar("tag:yaml.org,2002:null", "null"))
    yaml.dump(_laid_out(scenario, 0), out)
    typer.echo(out.getvalue(), nl=False)
    if trouble := _trouble(config, out.getvalue()):
        typer.echo("\n".join(["This scenario does not pass as it stands, so edit it:", *trouble]), err=True)


def _laid_out(value: Any, depth: int) -> Any:
    """What is short goes on one line."""
    shaped: CommentedMap | CommentedSeq
    if isinstance(value, dict):
        shaped = CommentedMap({key: _laid_out(inner, depth + 1) for key, inner in value.items()})
    elif isinstance(value, list):
        shaped = CommentedSeq(_laid_out(inner, depth + 1) for inner in value)
    else:
        return value
    if depth > 1 and len(compact(value)) <= _LONGEST_INLINE:
        shaped.fa.set_flow_style()
    return shaped


def _trouble(config: Config, text: str) -> list[str]:
    """The config may have changed since the run, and the record cannot show everything that timing decided."""
    with TemporaryDirectory() as folder:
        (Path(folder) / _FILE).write_text(text, encoding="utf-8")
        found = read_scenarios(config, {_FILE: read(Path(folder), _FILE)})
    return [str(each) for each in found.problems or play_quietly(config, found.sources[_FILE]).differences]
