import tomllib
from pathlib import Path

import pytest
from dotenv import dotenv_values

from bot.playground.slack import Playground
from runtime.clock import Clock
from runtime.config.loader import load
from runtime.config.values import leaves
from runtime.outside.tools import ToolProfiles
from runtime.templates import fill, fill_text
from tests.support.servers.outside import fault_of, sending

EXAMPLE = Path(__file__).parents[2] / "config"


@pytest.fixture
def config():
    return load(EXAMPLE, env={name: f"value-of-{name}" for name in dotenv_values(EXAMPLE / ".env.example")})


@pytest.fixture
async def tools(config):
    tools = ToolProfiles(config, Clock())
    await tools.start()
    yield tools
    await tools.close()


def test_the_example_loads_cleanly_offline_and_with_only_the_variables_it_lists(config):
    assert config.warnings == load(EXAMPLE, env={}, offline=True).warnings == []
    assert config.agents.keys() == {"helper", "invoice", "deploy"}


def test_every_channel_and_group_that_it_names_is_in_the_playground(config):
    workspace = Playground(Clock()).workspace
    known = {f"#{each.name}" for each in workspace.channels.values()}
    known |= {f"@{each.handle}" for each in workspace.groups.values()}
    parts = [config.settings.slack, *config.agents.values(), *config.triggers.values()]
    named = {value for part in parts for _, value in leaves(part.model_dump()) if str(value).startswith(("#", "@"))}
    assert named and named <= known


async def test_every_tool_that_it_names_exists_and_only_paying_and_deploying_write(config, tools):
    effects = {name: (await tools.describe(name)).effect for each in config.agents.values() for name in each.targets}
    assert {name: effect for name, effect in effects.items() if effect != "read"} == {
        "erp.post_payment": "write",
        "releases.deploy": "write",
    }


async def test_the_scripts_fit_what_the_servers_give(config, tools):
    async def visit(agent, context, *phases):
        for name in phases:
            phase = config.agents[agent].script[name]
            context[name] = (await tools.call(phase.call, fill(phase.with_, context), sending("write"))).value
        return config.agents[agent].script

    context = {"input": {"invoice": " inv-1002"}, "review": {"summary": "Two more."}}
    script = await visit("invoice", context, "bill", "order", "pay")
    assert fill_text(script["escalate"].ask, context) == "Pay Hardware supplier $4,920.00 for INV-1002?\nTwo more."
    assert fill_text(script["paid"].say, context) == "Paid INV-1002. Receipt PAY-1002."

    context = {"input": {"service": "checkout"}}
    script = await visit("deploy", context, "build", "ship")
    assert fill(script["approve"].exclude, context) == ["engineer@example.com"]
    assert (context["build"]["live"], context["ship"]["live"]) == (False, True)


async def test_an_invoice_is_paid_once_and_for_no_more_than_it_bills(tools):
    def pay(invoice, amount):
        return tools.call("erp.post_payment", {"invoice": invoice, "amount": amount}, sending("write"))

    refusals = [await fault_of(pay(*wrong)) for wrong in (("INV-9", 1), ("INV-1001", 1300.01), ("INV-1001", -1))]
    assert (await pay("INV-1001", 1240)).value == {"invoice": "INV-1001", "amount": 1240, "receipt": "PAY-1001"}
    refusals.append(await fault_of(pay("INV-1001", 1240)))

    for fault, cause in zip(refusals, ("no invoice INV-9", "only $1,300.00", "than 0", "already paid"), strict=True):
        assert (fault.kind, fault.in_doubt) == ("rejected", False) and cause in fault.message


def test_the_wheel_ships_every_part_of_it():
    wheel = tomllib.loads((EXAMPLE.parent / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    parts = {path.relative_to(EXAMPLE).parts[0] for kind in ("yaml", "py") for path in EXAMPLE.rglob(f"*.{kind}")}
    assert wheel["force-include"] == {f"config/{part}": f"bot/example/{part}" for part in {*parts, ".env.example"}}
