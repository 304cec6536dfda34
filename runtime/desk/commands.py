"""`help`, `status` and `stop`. Handrail answers these itself, with no model and no place in the queue."""

from runtime.desk.answers import Refused
from runtime.desk.arrival import Arrival
from runtime.record.events import Halted
from runtime.record.notices import Say
from runtime.record.questions import Question
from runtime.record.values import ENDINGS, Pieces
from runtime.store import reads
from runtime.store.people import Thread
from runtime.store.reads import RunRow
from runtime.store.transition import Mail, Post, Priority, Receipt

_LONGEST_DESCRIPTION = 200
_PARKED = {
    "question": "waiting for an answer",
    "approval": "waiting for approval",
    "unknown_outcome": "waiting to be told whether a write happened",
    "message": "waiting for a message",
    "timer": "waiting for a timer",
    "lock": "waiting for a lock",
    "child": "waiting for a task that it started",
    "repeating": "paused, repeating itself",
}
_HOW = """
To pick one, start with its name: `{}: …`. I answer in a thread, and you can reply there without a mention.
In a thread, `status` says where the run stands, and `stop` cancels it."""


async def obey(arrival: Arrival, thread: Thread) -> Receipt | None:
    if arrival.word == "stop" and not (thread.run or arrival.message.addressed):
        return None
    if why := arrival.person.shut_out:
        raise Refused(why)
    if arrival.word == "help":
        return await show_help(arrival)
    if thread.run is None:
        raise Refused([(f"There is no run here. Send `{arrival.word}` in the thread of the run that you mean.", False)])
    if arrival.word == "status":
        return await _status(arrival, thread.run, thread.questions)
    return await _stop(arrival, thread.run, thread.questions)


async def show_help(arrival: Arrival) -> Receipt:
    agents = arrival.deployment.config.agents
    usable = [name for name in sorted(agents) if await arrival.person.may_use(agents[name])]
    if not usable:
        raise Refused("None of my agents is open to you. Ask an admin to add you to one.")
    default = await arrival.default_agent()
    pieces: Pieces = [("*Agents that you can use*", False)]
    for name in usable:
        about = " ".join(agents[name].description.split())[:_LONGEST_DESCRIPTION]
        pieces.append((f"\n• `{name}`{' (answers here)' if name == default else ''}", False))
        pieces.append((f": {about}" if about else "", True))
    return await arrival.tell([*pieces, (_HOW.format(usable[-1]), False)])


def state_of(run: RunRow) -> str:
    if run.status != "parked" or run.reason is None:
        return run.status
    return _PARKED.get(run.reason) or f"paused, {run.reason.replace('_', ' ')}"


async def _status(arrival: Arrival, row: RunRow, questions: list[Question]) -> Receipt:
    run = await arrival.deployment.store.read(reads.run_state, row.id)
    phase = f", at `{row.phase}`" if row.phase and row.status not in ENDINGS else ""
    used = [_count(run.turns, "turn"), _count(run.usage.tokens, "token"), f"{run.clock:,.1f} s of work"]
    used += [f"${run.usage.dollars:,.2f}" if run.usage.dollars >= 0.01 else "under $0.01"] if run.usage.dollars else []
    pieces: Pieces = [(f"`{row.name}`: *{state_of(row)}*{phase}.", False)]
    if row.status in ENDINGS and row.summary.error:
        pieces.append((f" {row.summary.error.message}", True))
    if questions:
        pieces.append((f" {_count(len(questions), 'card')} open.", True))
    if pause := arrival.deployment.store.pauses.current:
        pieces.append((f" An admin has paused all work{pause.because}.", True))
    latest = f" The latest turn used {_count(run.turn.rounds, 'round')}." if run.turns else ""
    pieces.append((f"\nUsed so far: {', '.join(used)}.{latest}\nRun `{row.id}`", False))
    place = arrival.message.place
    return await arrival.commit(posts=[Post(place.channel, Say(pieces, place, about=row.id))])


def _count(number: int, unit: str) -> str:
    return f"{number:,} {unit}{'' if number == 1 else 's'}"


async def _stop(arrival: Arrival, row: RunRow, questions: list[Question]) -> Receipt:
    by = arrival.message.by
    # The starter's stop does not wait for a long record to be read.
    if by != row.requester or row.status in ENDINGS:
        run = await arrival.deployment.store.read(reads.run_state, row.id)
        if row.status in ENDINGS and not run.working:
            raise Refused("Nothing is running in this thread.")
        own = [question for question in questions if question.root == row.id]
        if not await (await arrival.afresh()).may_stop(run, own):
            raise Refused("Only the person who started this run, its approvers or an admin can stop it.")
    return await arrival.commit(mail=[Mail(row.id, Halted(by), Priority.AT_ONCE)])
