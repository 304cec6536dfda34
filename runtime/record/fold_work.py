"""How model conversations, calls and children change a run."""

from runtime.ports import Usage
from runtime.record import events as e
from runtime.record import transcript
from runtime.record.fold_run import apply, progress, settle_halt
from runtime.record.run import BUILT_IN, Call, Child, Run, Talk
from runtime.record.values import Failure, Outcome, Stop, refused

__all__ = ["apply"]

KEPT_REPLIES = ("end_turn", "stop_sequence", "tool_use", "max_tokens", "pause_turn")
STALE = "stale"
"""A function gave up before its first write, so that its caller can go back to a `resume_from`."""
NEVER_HANDLED = ("unknown_result", "cancelled", "abandoned", STALE)
"""After these a write may have happened, so neither `on_error` nor a failed item can stand for them."""
SHARED_LIMITS = ("function.calls", "run_timeout", "max_steps")


def _item_done(run: Run, item: int, outcome: Outcome) -> None:
    visit = run.visit
    assert visit
    del visit.jobs[item]
    if not visit.outcomes:
        visit.interruptions = run.interruptions
    visit.outcomes[item] = outcome
    if (error := outcome.error) and (error.code in NEVER_HANDLED or (run.is_function and error.limit in SHARED_LIMITS)):
        visit.fatal = visit.fatal or error


def _item_begun(run: Run, item: int, job: Call | Talk) -> None:
    assert run.visit
    run.visit.jobs[item] = job
    run.visit.begun = item + 1


# Conversations


@apply.register
def _(event: e.Began, run: Run, at: float) -> None:
    run.talks[event.talk] = talk = Talk(event.talk, event.kind, run.clock, event.prompt, event.item)
    talk.starter_messages = run.starter_messages
    if event.item is not None:
        _item_begun(run, event.item, talk)
    if event.kind == "aside":
        waiting = run.queries or run.unread
        run.aside, talk.query = talk, waiting.pop(0)
        run.thread.append(transcript.line_of(talk.query))
        while run.unread and not run.unread[0].turn:
            run.thread.append(transcript.line_of(run.unread.pop(0)))


@apply.register
def _(event: e.Briefed, run: Run, at: float) -> None:
    talk = run.talks[event.talk]
    talk.briefed = run.turns
    if event.document:
        if talk.brief and any(talk.brief[key] != event.document[key] for key in ("identity", "system", "tools")):
            transcript.strip(talk)
        talk.brief = event.document


@apply.register
def _(event: e.Told, run: Run, at: float) -> None:
    talk = run.talks[event.talk]
    talk.reply = None
    transcript.tell(talk, run.thread, event.text)


def _spend(run: Run, talk: Talk, usage: Usage) -> None:
    run.usage += usage
    talk.tokens += usage.tokens
    run.untallied += 0 if run.children else usage.tokens
    talk.charged = False
    progress(run)


@apply.register
def _(event: e.Replied, run: Run, at: float) -> None:
    talk, usage = run.talks[event.talk], event.usage
    _spend(run, talk, usage)
    talk.rounds += 1
    talk.requests += event.attempts
    run.turn.rounds += talk.kind != "aside"
    talk.context = usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens + usage.output_tokens
    if event.stop_reason not in KEPT_REPLIES:
        talk.duds += 1
        talk.overflowed = event.stop_reason == "model_context_window_exceeded"
        talk.reply = event if event.stop_reason == "refusal" else None
        return
    talk.duds = 0
    uses = [block for block in event.content if block["type"] == "tool_use"]
    if event.stop_reason == "tool_use" and uses:
        transcript.add(talk, "assistant", event.content)
        offers = talk.brief["offers"] if talk.brief else {}
        for index, use in enumerate(uses):
            offer = offers.get(use["name"])
            target = offer["target"] if offer else use["name"]
            id = f"{talk.id}/{talk.rounds}.{index}"
            run.calls[id] = Call(id, target, use["input"], talk.item or 0, talk, use["id"], offer, run.clock)
            talk.calls.append(run.calls[id])
        return
    talk.reply = event
    if transcript.answer_in(event.content).strip():
        transcript.add(talk, "assistant", [block for block in event.content if block["type"] != "tool_use"])
    if event.stop_reason in ("max_tokens", "pause_turn"):
        talk.partial += transcript.answer_in(event.content)
    if event.stop_reason == "max_tokens":
        talk.stop = Stop("out_of_tokens", "max_tokens", usage.output_tokens, event.max_tokens)


@apply.register
def _(event: e.Balked, run: Run, at: float) -> None:
    talk = run.talks[event.talk]
    talk.stop, talk.overflowed, talk.charged = event.stop, event.stop is None, False
    talk.duds += 1


@apply.register
def _(event: e.Summarised, run: Run, at: float) -> None:
    talk = run.talks[event.talk]
    _spend(run, talk, event.usage)
    talk.rounds += 1
    talk.requests += 1
    run.turn.rounds += talk.kind != "aside"
    talk.messages, talk.context, talk.overflowed = [], 0, False
    transcript.add(talk, "user", [transcript.text_block(event.summary)])


@apply.register
def _(event: e.Listening, run: Run, at: float) -> None:
    talk = run.talks[event.talk]
    talk.reply, talk.partial, talk.listening = None, "", True


@apply.register
def _(event: e.Closed, run: Run, at: float) -> None:
    talk, outcome = run.talks[event.talk], event.outcome
    talk.outcome, talk.reply = outcome, None
    if talk.kind == "chat":
        run.output = outcome.value
        if outcome.error and outcome.error.code == "rejected":
            # Whatever the provider objected to must not spoil every later turn.
            transcript.strip(talk, media=True)
        return
    for call in talk.calls:
        run.calls.pop(call.id, None)
    if talk.kind == "intake" and outcome.error:
        return
    del run.talks[talk.id]
    if talk.kind == "intake":
        run.context["input"], run.collected = outcome.value, True
    elif talk.item is not None:
        _item_done(run, talk.item, outcome)
    else:
        run.aside = None
        settle_halt(run)


# Calls


@apply.register
def _(event: e.Planned, run: Run, at: float) -> None:
    run.calls[event.call] = Call(event.call, event.target, event.arguments, event.item, planned=run.clock)
    _item_begun(run, event.item, run.calls[event.call])


@apply.register
def _(event: e.Charged, run: Run, at: float) -> None:
    (run.calls.get(event.job) or run.talks[event.job]).charged = True


@apply.register
def _(event: e.Sent, run: Run, at: float) -> None:
    run.calls[event.call].sent_at = at
    run.changes += 1


@apply.register
def _(event: e.Lost, run: Run, at: float) -> None:
    run.calls[event.call].lost = event.cause


@apply.register
def _(event: e.Retried, run: Run, at: float) -> None:
    call = run.calls[event.call]
    call.sent_at, call.doubt, call.lost = None, None, ""
    run.interruptions += 1
    run.changes -= 1


@apply.register
def _(event: e.CutOff, run: Run, at: float) -> None:
    for call in [run.calls[id] for id in event.acts if id in run.calls]:
        if call.sent_at is not None:
            call.lost = "The time limit was reached while it waited for the result."
        elif call.offer and call.offer["effect"] == "read" and not call.is_child:
            _return(run, call, refused("The turn ended, so this call was cut off before it answered.", "timeout"))


@apply.register
def _(event: e.Returned, run: Run, at: float) -> None:
    call, outcome = run.calls[event.call], event.outcome
    if event.collects:
        child = run.children[event.collects]
        assert child.report
        outcome, child.collected = child.report.outcome, True
        run.tasks.pop(child.id, None)
        run.changes -= child.report.repeatable or (outcome.error is not None and outcome.error.code == STALE)
        if run.visit:
            run.visit.nested_steps[call.item] += child.report.steps
    elif call.child:
        call.child.detached, run.tasks[call.child.id] = True, call.child
    if call.talk and call.target not in BUILT_IN:
        call.talk.tool_attempts += max(event.attempts, 1)
    if outcome.unknown:
        run.happened.append(call.target)
    if event.attempts or event.collects:
        progress(run)
        run.turn.done[call.target] += outcome.error is None
    _return(run, call, outcome)


@apply.register
def _(event: e.Withheld, run: Run, at: float) -> None:
    text = "This is a dry run, so the call was not sent. Go on as if it had worked, and do not repeat it."
    apply(e.Returned(event.call, Outcome(text=text, unknown=True), attempts=1), run, at)


def _return(run: Run, call: Call, outcome: Outcome) -> None:
    del run.calls[call.id]
    call.outcome = outcome
    if call.talk is None:
        _item_done(run, call.item, outcome)
    elif all(sibling.outcome for sibling in call.talk.calls):
        transcript.end_round(call.talk)


# Children


@apply.register
def _(event: e.Spawned, run: Run, at: float) -> None:
    call = run.calls[event.call]
    run.changes += 1
    run.turn.delegated += call.target.startswith("agent.")
    call.child = run.children[event.child] = run.working[event.child] = Child(event.child, call.target, run.clock)


@apply.register
def _(event: e.Paused, run: Run, at: float) -> None:
    child = run.children[event.child]
    child.paused, child.why = True, event.why


@apply.register
def _(event: e.Dismissed, run: Run, at: float) -> None:
    child = run.children[event.child]
    child.dismissed, child.paused = True, False
    run.tasks.pop(child.id, None)
    settle_halt(run)


@apply.register
def _(event: e.Reported, run: Run, at: float) -> None:
    if child := run.working.pop(event.child, None):
        child.report = event
        run.usage += event.usage
        run.refreshed |= event.attended
        run.doubts += [] if run.ending else event.doubts
        settle_halt(run)


def failure_of(ending: e.Ended) -> Failure | None:
    if ending.status == "completed":
        return None
    return ending.error or Failure(ending.status, f"The run was {ending.status}.")
