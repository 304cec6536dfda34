"""Acts that ask a model."""

from dataclasses import replace
from functools import partial

from runtime.config.steps import Step
from runtime.engine import briefs, prompts, recovery
from runtime.engine.deployment import Deployment
from runtime.engine.journal import Journal
from runtime.engine.talk import is_posted, said
from runtime.ports import Bounds, Fault, Request
from runtime.record import codec, transcript
from runtime.record import events as e
from runtime.record.run import Run, Talk
from runtime.record.values import Failure, Outcome, Stop

_PASSING = ("rate_limit", "server_error", "network", "timeout")
_SHORTEST_SUMMARISED = 2_000


def bounds_of(step: Step | None, attempts_left: int | None) -> Bounds:
    if step is None:
        return Bounds(attempts_left=attempts_left)
    tries, on = (step.retry.attempts, step.retry.on) if step.retry else (1, [])
    return Bounds(step.timeout, tries, on, attempts_left)


def failed(fault: Fault) -> Outcome:
    return Outcome(error=Failure(fault.kind, fault.message, fault.limit))


async def brief(deployment: Deployment, run: Run, talk: Talk) -> list[e.Event]:
    document = await briefs.write(deployment, run, talk)
    return [e.Briefed(talk.id, None if document == talk.brief else document)]


def _request(deployment: Deployment, run: Run, talk: Talk) -> Request:
    assert talk.brief
    left = deployment.config.settings.execution.model_requests_per_step - talk.requests
    bounds = bounds_of(briefs.step_of(run, talk), left if talk.kind == "step" else None)
    brief = talk.brief
    return Request(brief["profile"], brief["system"], list(talk.messages), brief["tools"], brief["options"], bounds)


async def ask(deployment: Deployment, journal: Journal, talk: Talk) -> list[e.Event]:
    run = journal.run
    request, posted = _request(deployment, run, talk), is_posted(run, talk)
    if posted and deployment.watchers:
        for watcher in deployment.watchers:
            watcher.asking(run, talk.id)
        request = replace(request, on_text=partial(_preview, deployment, run, talk.id))
    try:
        reply = await deployment.models.ask(request)
        replied = codec.as_stored(
            e.Replied(
                talk.id, reply.content, reply.stop_reason, reply.usage, reply.max_tokens, reply.detail, reply.attempts
            )
        )
    except Fault as fault:
        return _faulted(journal, talk, fault)
    except ValueError:
        return _faulted(journal, talk, Fault("invalid", "The model's reply is nested too deeply."))
    text = transcript.answer_in(replied.content)
    if posted and text.strip() and reply.stop_reason in ("max_tokens", "pause_turn"):
        return [replied, said(talk, text)]
    return [replied]


def _preview(deployment: Deployment, run: Run, talk: str, piece: str) -> None:
    for watcher in deployment.watchers:
        watcher.text(run, talk, piece)


async def summarise(deployment: Deployment, journal: Journal, talk: Talk) -> list[e.Event]:
    request = replace(_request(deployment, journal.run, talk), system=prompts.SUMMARISER, tools=())
    text = transcript.flatten(talk.messages)
    while True:
        try:
            message = {"role": "user", "content": [transcript.text_block(text)]}
            reply = await deployment.models.ask(replace(request, messages=[message]))
        except Fault as fault:
            if fault.kind != "too_long" or len(text) < _SHORTEST_SUMMARISED:
                return _faulted(journal, talk, fault)
            # The start holds the last summary, and the end what is in hand.
            text = f"{text[: len(text) // 8]}\n(Part of it is left out.)\n{text[-3 * len(text) // 8 :]}"
        else:
            summary = prompts.summary(talk, transcript.answer_in(reply.content))
            return [codec.as_stored(e.Summarised(talk.id, summary, reply.usage))]


def _faulted(journal: Journal, talk: Talk, fault: Fault) -> list[e.Event]:
    step = briefs.step_of(journal.run, talk)
    if fault.kind == "too_long":
        return [e.Balked(talk.id)]
    if fault.kind == "timeout" and fault.limit in ("model_timeout", "request_timeout") and fault.allowed:
        return [e.Balked(talk.id, Stop("out_of_time", fault.limit, fault.allowed, fault.allowed))]
    if talk.kind == "aside":
        return [said(talk, f"I could not answer that. {fault.message}"), e.Closed(talk.id, Outcome())]
    # Where an author has said how often to try, that is how often.
    own_rules = talk.kind == "step" or (step is not None and (step.retry or step.timeout))
    most = journal.scene().execution.model_requests_per_step
    if fault.kind in _PASSING and talk.kind == "step" and talk.requests + fault.attempts >= most:
        spent = Stop("out_of_rounds", "model_requests_per_step", most, most).failure
        return [e.Closed(talk.id, Outcome(error=replace(spent, message=f"{spent.message} {fault.message}")))]
    if fault.kind in _PASSING and not own_rules:
        return [recovery.faulted(journal.scene(), fault.message, fault.retry_after)]
    return [e.Closed(talk.id, failed(fault))]
