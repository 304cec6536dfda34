"""`handrail schema`."""

import json
from typing import Annotated, Literal

import typer

from bot.cli.schema_files import KINDS, json_schema
from bot.cli.shared import CONFIG, ConfigOption, fail, print_json

Kind = Literal["settings", "agent", "function", "trigger", "scenario"]


def command(
    kind: Annotated[Kind | None, typer.Argument(help="Print this one, and write nothing.")] = None,
    folder: ConfigOption = CONFIG,
) -> None:
    """Write JSON Schemas for editors to DIR/schemas, or print one."""
    if kind:
        return print_json(json_schema(kind))
    try:
        (folder / "schemas").mkdir(exist_ok=True)
        for name in KINDS:
            (folder / "schemas" / f"{name}.json").write_text(json.dumps(json_schema(name), indent=2) + "\n")
    except OSError as error:
        fail(f"{folder / 'schemas'} cannot be written: {error.strerror}")
    return typer.echo(
        f"Wrote {', '.join(f'{name}.json' for name in KINDS)} to {folder / 'schemas'}. Start a file like this:\n"
        "# yaml-language-server: $schema=../schemas/agent.json"
    )
