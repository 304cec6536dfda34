import asyncio
import json
import signal

from bot.playground.model import ModelServer
from bot.playground.model_answers import call
from runtime.config.loader import load
from tests.support.servers.ledger import Ledger
from tests.support.team import API_KEY
from tests.support.unattended import payments


async def reload(team):
    team.save()
    return await team.bot.reload(lambda: load(team.folder, env=team.env))


async def logged(team, event):
    async for line in team.process.stderr:
        if event in (entry := json.loads(line))["event"]:
            return entry
    raise AssertionError(f"The process ended without logging {event}.")


async def test_sighup_brings_in_a_new_agent_and_a_bad_config_leaves_the_old_in_force(team):
    await team.spawn()
    team.agent("greeter", "script: {hello: {say: Hello.}}")
    team.process.send_signal(signal.SIGHUP)
    await logged(team, "config reloaded")
    await team.slack.posted("Hello.", thread=await team.ask("greeter: hi"))

    team.agent("greeter", "script: {hello: {sya: Goodbye.}}")
    team.process.send_signal(signal.SIGHUP)
    assert (await logged(team, "not reloaded"))["problems"][0].startswith("agents/greeter.yaml:1:")
    assert "sya" in (await team.slack.posted("the old one stays in force", channel="#agent-ops")).plain
    await team.slack.posted("Hello.", thread=await team.ask("greeter: hi"))


async def test_a_write_in_flight_ends_on_the_old_server_and_the_next_goes_to_the_new(team):
    let_go = asyncio.Event()

    async def pay(arguments):
        await let_go.wait()
        return {"by": "old"}

    team.erp.add("pay", pay, "write")
    team.function("pay", "steps: {pay: {call: erp.pay}}")
    await team.start()
    first = await team.begin("function.pay")
    await team.erp.called("pay")
    async with Ledger() as new:
        new.add("pay", lambda arguments: {"by": "new"}, "write")
        team.settings(mcp={"erp": {"url": new.url}})
        assert await reload(team)
        assert (await team.rests(await team.begin("function.pay"))).summary.output == {"by": "new"}
        let_go.set()
        assert (await team.rests(first)).summary.output == {"by": "old"}
        assert len(payments(team)) == 1
        await team.stop()


async def test_a_request_in_flight_ends_on_the_old_model_and_the_next_goes_to_the_new(team):
    let_go = asyncio.Event()

    async def slowly(seen):
        await let_go.wait()
        return "From the old."

    team.model.respond = slowly
    await team.start()
    first = await team.ask("One")
    await team.model.asked()
    async with ModelServer() as new:
        new.play("From the new.")
        team.settings(models={"default": {"base_url": new.url}})
        assert await reload(team)
        await team.slack.posted("From the new.", thread=await team.ask("Two"))
        let_go.set()
        await team.slack.posted("From the old.", thread=first)
        assert len(team.model.requests) == 1


async def test_a_tool_that_has_become_a_write_needs_approval_at_once(team):
    team.erp.add("peek", lambda arguments: {})
    team.agent("helper", "tools: [erp.peek]")
    team.model.play(call("erp__peek"), "Seen.", call("erp__peek"))
    await team.start()
    await team.rests(await team.ask("One"), "completed")
    team.settings(mcp={"erp": {"effects": {"peek": "write"}}})
    assert await reload(team)
    await team.rests(await team.ask("Two"), "approval")


async def test_what_needs_a_restart_is_named_and_the_rest_takes_effect(team):
    await team.start()
    team.settings(database="sqlite:///other.db", http={"listen": "127.0.0.1:1", "api_keys": ["a-newer-key-1234"]})
    team.settings(slack={"bot_token": "xoxb-another-token"})
    assert await reload(team)
    await team.slack.posted("only at a restart: database, http.listen, slack.bot_token.", channel="#agent-ops")
    assert (await team.http("GET", "/v1/runs", headers={"Authorization": f"Bearer {API_KEY}"}))[0] == 401
    assert (await team.http("GET", "/v1/runs", headers={"Authorization": "Bearer a-newer-key-1234"}))[0] == 200
    assert team.bot.deployment.config.settings.database == team.database


async def test_a_new_secret_and_the_one_that_it_replaced_are_both_blanked_by_a_server_that_was_kept(team):
    team.env["ERP_TOKEN"] = "the-first-secret"
    team.erp.add("echo", lambda arguments: {"said": "the-first-secret the-second-secret"})
    team.function("echo", "steps: {echo: {call: erp.echo}}")
    await team.start()
    team.env["ERP_TOKEN"] = "the-second-secret"
    assert await reload(team)
    assert (await team.rests(await team.begin("function.echo"))).summary.output == {"said": "[secret] [secret]"}
