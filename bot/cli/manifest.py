"""`handrail manifest`."""

import re
from io import StringIO
from typing import Annotated

import typer
from ruamel.yaml import YAML

from bot.cli.shared import CONFIG, ConfigOption, JsonOption, fail, load_or_exit, print_json
from bot.slack.manifest import manifest, uses_http

LONGEST_NAME = 35


def command(
    folder: ConfigOption = CONFIG,
    as_json: JsonOption = False,
    name: Annotated[str, typer.Option(help="The app's name in Slack.")] = "Handrail",
    url: Annotated[str | None, typer.Option(help="The bot's public address, in place of Socket Mode.")] = None,
) -> None:
    """Print the Slack app manifest, with only the scopes that this config needs."""
    # The app comes before its tokens.
    config = load_or_exit(folder, offline=True)
    if not 0 < len(name := name.strip()) <= LONGEST_NAME:
        fail(f"--name takes 1 to {LONGEST_NAME} characters.")
    if uses_http(config) and not url:
        fail("With slack.signing_secret and no app_token, Slack needs the bot's address: add --url https://HOST.")
    if url and not uses_http(config):
        fail("--url needs slack.signing_secret in settings.yaml, in place of slack.app_token.")
    if url and not re.fullmatch(r"https://[^\s/?#]+[^\s?#]*", url):
        fail("--url must be an address such as https://bot.example.com.")
    if as_json:
        return print_json(manifest(config, name, url))
    yaml, text = YAML(), StringIO()
    yaml.width = 200
    yaml.indent(sequence=4, offset=2)
    yaml.dump(manifest(config, name, url), text)
    return typer.echo(text.getvalue(), nl=False)
