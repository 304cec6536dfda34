"""The bot on a copy of one of the repository's own config folders."""

from pathlib import Path
from shutil import copytree, ignore_patterns

from ruamel.yaml import YAML

from tests.support.team import API_KEY

ROOT = Path(__file__).parents[2]
SECRET = "secret-of-the-hook"


def adopt(team, folder):
    """Its agents, triggers and limits, with the test's own Slack, model and database. Gives its settings."""
    copytree(ROOT / folder, team.folder, ignore=ignore_patterns(".env", "*.db*"), dirs_exist_ok=True)
    settings = YAML(typ="safe").load(team.folder / "settings.yaml")
    team.env |= {"FINANCE_HOOK_SECRET": SECRET, "CI_API_KEY": API_KEY}
    team.settings(execution=settings["execution"])
    return settings


def recipes(team):
    """The test's ledger stands in for every server. Its tools give no hints, so the settings' `effects` count."""
    settings = adopt(team, "docs/recipes")
    local = {"url": team.erp.url, "allow_insecure_http": True}
    team.settings(mcp={name: server | local for name, server in settings["mcp"].items()})
    team.settings(http={"api_keys": settings["http"]["api_keys"]})


async def hook(team, invoice):
    """Gives the status and the run's id."""
    headers = {"Authorization": f"Bearer {SECRET}"}
    status, answer = await team.http("POST", "/hooks/po_mismatch", {"invoice": invoice}, headers)
    return status, answer["id"]


def skip_to_slot(team):
    team.clock.skip(team.bot.scheduler.next_slot() - team.clock.now())
