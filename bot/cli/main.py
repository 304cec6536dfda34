"""The list of commands. A command's module is imported only when it is used, so that `--help` is quick."""

import gc
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

# `bot/cli/NAME.py` has `command`: a function, or a `typer.Typer` of subcommands.
COMMANDS = {
    "run": "Run the bot.",
    "demo": "Try the bot in a local stand-in for Slack.",
    "init": "Write a working config folder.",
    "check": "Validate the config, and state each run's worst case.",
    "tools": "List the MCP servers' tools, effects and arguments.",
    "test": "Play the scenarios on a virtual clock.",
    "doctor": "Check Slack, the models, the servers and the database.",
    "manifest": "Print the Slack app manifest for this config.",
    "fire": "Fire a trigger now.",
    "runs": "List, show, cancel, resume, rerun and export runs.",
    "pause": "Pause all work.",
    "resume": "Resume all work after a pause.",
    "db": "Back up a SQLite database, or copy it to PostgreSQL.",
    "schema": "Print or write JSON Schemas for editors.",
}

# A traceback with local variables could show a secret.
_PLAIN: dict[str, Any] = {"rich_markup_mode": None, "add_completion": False, "pretty_exceptions_enable": False}


def _imported(module: str) -> Any:
    """What imports make lives as long as the process. Searching it for garbage took a quarter of `check`'s time."""
    gc.disable()
    try:
        return import_module(module)
    finally:
        gc.freeze()
        # The SDKs are imported later, and most of what a turn makes is freed without a collection.
        gc.set_threshold(20_000)
        gc.enable()


class _LazyGroup(TyperGroup):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.commands = {name: TyperCommand(name, short_help=summary) for name, summary in COMMANDS.items()}

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if (name := args[0]) in COMMANDS:
            command = _imported(f"bot.cli.{name}").command
            holder = typer.Typer(**_PLAIN)
            if isinstance(command, typer.Typer):
                holder.add_typer(command, name=name, help=command.info.help or COMMANDS[name], no_args_is_help=True)
            else:
                holder.command(name, help=command.__doc__ or COMMANDS[name])(command)
            self.commands[name] = typer.main.get_group(holder).commands[name]
        return super().resolve_command(ctx, args)


app = typer.Typer(
    cls=_LazyGroup, no_args_is_help=True, context_settings={"help_option_names": ["-h", "--help"]}, **_PLAIN
)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"handrail {import_module('importlib.metadata').version('handrail')}")
        raise typer.Exit


@app.callback()
def _handrail(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Runs AI agents in Slack inside limits, and stops for a person where a person should decide."""
