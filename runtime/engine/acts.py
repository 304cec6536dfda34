"""Doing an act. Each gives the events that say what came of it."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from runtime.desk.access import may_use, nobody_among
from runtime.engine import children, items, requests
from runtime.engine.deployment import Deployment
from runtime.engine.journal import Journal
from runtime.engine.moves import Act, Ask, Brief, Confirm, Delegate, Fetch, Lock, Send, Summarise
from runtime.engine.starts import CannotStart, derived_id, triggered
from runtime.ports import Effect, Fault, Sending, Unconfirmed
from runtime.record import codec
from runtime.record import events as e
from runtime.record.questions import Question
from runtime.record.run import HTTP, Call, Run
from runtime.record.values import Failure, Outcome, refused
from runtime.store.transition import Holder, LockRequest, Once, digest
from runtime.templates import TemplateError, UnknownUsed

_STARTS_AT_ONCE = 100
_FULL_BACKLOG_WAIT = 30.0


async def perform(deployment: Deployment, journal: Journal, act: Act) -> list[e.Event]:
    match act:
        case Summarise():
            return await requests.summarise(deployment, journal, act.talk)
        case Ask():
            return await requests.ask(deployment, journal, act.talk)
        case Brief():
            return await requests.brief(deployment, journal.run, act.talk)
        case Send():
            return [await _send(deployment, journal, act)]
        case Fetch():
            more, reader = journal.run.thread[act.line].more, deployment.reader
            return [codec.as_stored(e.Read(act.line, await reader.read(more) if reader and more else []))]
        case Delegate():
            return [await _delegate(deployment, journal, act.call)]
        case Confirm():
            return [await _confirm(deployment, act.question)]
        case Lock():
            return [await _lock(deployment, journal, act.name)]
    return [await _start(deployment, journal.run)]


# Calls


async def _effect(deployment: Deployment, run: Run, call: Call) -> Effect:
    if call.target == HTTP:
        assert run.visit and run.visit.step.http
        effect = run.visit.step.http.strength
    else:
        effect = (await deployment.tools.describe(call.target)).effect
    unasked = call.offer and not call.approval and not call.offer["trusted"]
    if effect != "read" and (unasked or (run.started.lineage and run.started.lineage.only_reads)):
        raise Fault("rejected", f"{call.target} is no longer a read, and was not approved.")
    return effect


async def _send(deployment: Deployment, journal: Journal, act: Send) -> e.Event:
    run, call, tools = journal.run, act.call, deployment.tools

    async def commit_intent() -> None:
        journal.record([e.Sent(call.id)])
        await journal.commit()

    try:
        effect = await _effect(deployment, run, call)
        if effect != "read" and run.started.dry:
            return e.Withheld(call.id)
        if effect != "read" and (stale := children.gone_stale(run, call)):
            return stale
        if effect == "idempotent":
            journal.flying[act.key] = replace(act, idempotent=True)
        bounds = requests.bounds_of(run.visit.step if run.visit and not call.talk else None, act.attempts_left)
        sending = Sending(children.key_of(run, call), effect, bounds, commit_intent if effect == "write" else None)
        result = await (
            tools.http(call.arguments, sending)
            if call.target == HTTP
            else tools.call(call.target, call.arguments, sending)
        )
    except Fault as fault:
        if fault.in_doubt and call.sent_at is not None:
            return e.Lost(call.id, fault.message)
        return codec.as_stored(e.Returned(call.id, requests.failed(fault), fault.attempts))
    try:
        # A model reads the text and a template the value, so only one of them is kept.
        outcome = Outcome(text=result.text) if call.talk else Outcome(result.value)
        return codec.as_stored(e.Returned(call.id, outcome, result.attempts))
    except ValueError:
        cause = f"The result of {call.target} is nested too deeply."
        return e.Lost(call.id, cause) if call.sent_at is not None else e.Returned(call.id, refused(cause, "invalid"), 1)


async def _delegate(deployment: Deployment, journal: Journal, call: Call) -> e.Event:
    """Nobody gains an agent by having another call it."""
    agent, requester = deployment.config.agents.get(call.target.removeprefix("agent.")), journal.run.requester
    try:
        if agent and requester and not await may_use(deployment, requester, agent):
            return e.Returned(call.id, refused(f"The requester may not use {call.target}."))
    except Unconfirmed as problem:
        return e.Returned(call.id, refused(f"Slack could not confirm that they may use {call.target}: {problem}"))
    if agent and agent.who and not requester and call.talk:
        return e.Returned(call.id, refused(f"{call.target} is for certain people, and this run has no requester."))
    return children.spawned(journal.scene(), call)


# Questions


async def _confirm(deployment: Deployment, question: Question) -> e.Event:
    required = [entry for choice in question.choices for entry in choice.require]
    # Where Slack cannot say, the card goes up, and each answer is checked.
    with suppress(Unconfirmed):
        for key, entries in (("exclude", question.exclude), ("require", required)):
            if entry := await nobody_among(deployment, entries):
                return e.Finished(refused(f"`{key}` has {entry}, which names nobody in Slack, so nobody was asked."))
    return e.Asked(question)


# Locks


async def _lock(deployment: Deployment, journal: Journal, name: str) -> e.Event:
    run = journal.run
    if run.started.dry:
        return e.Locked(name)
    holder = (await journal.commit(lock=LockRequest(name, [*run.ancestors, run.id]))).holder
    if holder is None:
        return e.Locked(name)
    described = await _described(deployment, holder)
    if holder.deadlock:
        message = f"The lock {name} is held by {described}, which waits for this run, so neither would ever go on."
        return e.Finished(Outcome(error=Failure("deadlock", message)))
    return e.Locked(name, holder.run, described)


async def _described(deployment: Deployment, holder: Holder) -> str:
    try:
        person = await deployment.directory.person(holder.requester) if holder.requester else None
    except Unconfirmed:
        person = None
    return f"{holder.name} (run {holder.run}{f', for {person.name}' if person else ''})"


# Independent runs


async def _start(deployment: Deployment, run: Run) -> e.Event:
    """Each item has an id and a key of its own, so after a crash or a full backlog all can be gone through again."""
    visit = run.visit
    assert visit
    trigger, total = str(getattr(visit.step, "start", "")), 1 if visit.items is None else len(visit.items)
    counts, problems = {"started": 0, "existing": 0}, []
    for first in range(0, total, _STARTS_AT_ONCE):
        commits = {}
        for item in range(first, min(first + _STARTS_AT_ONCE, total)):
            id = derived_id(run.id, "start", str(visit.number), str(item))
            try:
                input = items.arguments_of(visit.step, items.context_of(run, visit, item))
                once = Once(digest("start", id), id)
                transition = triggered(deployment.config, trigger, "start", input, id, once, dry=run.started.dry)
            except UnknownUsed as error:
                return e.Finished(Outcome(error=items.template_failure(run, error)))
            except (CannotStart, TemplateError) as problem:
                problems.append(f"item {item + 1}: {problem}")
            else:
                commits[id] = deployment.store.commit(transition)
        for id, receipt in zip(commits, await asyncio.gather(*commits.values()), strict=True):
            if receipt.refusal == "full":
                return e.Deferred(deployment.clock.now() + _FULL_BACKLOG_WAIT)
            counts["existing" if receipt.first and receipt.first.run != id else "started"] += 1
    if problems:
        message = f"{len(problems):,} of {total:,} could not be started, and the others were. " + "; ".join(
            problems[:3]
        )
        return e.Finished(refused(message))
    return e.Finished(Outcome(counts))
