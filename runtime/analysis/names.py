"""The people and channels that a config names. A name may be a template."""

from collections.abc import Iterator

from runtime.config.config import Config
from runtime.config.steps import Approval, Phase


def people_named(config: Config) -> set[str]:
    named = {*config.settings.slack.admins, *(who for agent in config.agents.values() for who in agent.who or ())}
    named |= {trigger.requester for trigger in config.triggers.values() if trigger.requester}
    for question in _questions(config):
        votes = [question] if isinstance(question, Approval) else question.options.values()
        named.update(question.who or (), question.exclude, *(vote.require for vote in votes))
    return named - {"requester", "anyone"}


def channels_named(config: Config) -> set[str]:
    named = {config.settings.slack.ops_channel, *(trigger.channel for trigger in config.triggers.values())}
    named.update((question.channel for question in _questions(config)), *(a.channels for a in config.agents.values()))
    return set(filter(None, named))


def _questions(config: Config) -> Iterator[Phase | Approval]:
    phases = [phase for agent in config.agents.values() for phase in agent.script.values()]
    steps = [step for function in config.functions.values() for step in function.steps.values()]
    yield from (phase for phase in phases if phase.kind == "ask")
    for tools in (*(agent.tools for agent in config.agents.values()), *(step.tools for step in (*phases, *steps))):
        yield from (entry.approval for entry in tools if isinstance(entry.approval, Approval))
