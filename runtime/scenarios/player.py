"""Playing one scenario, up to the first step that goes wrong."""

import asyncio
from dataclasses import dataclass, field

from runtime.config.config import Config, Problem
from runtime.config.values import Where, suggest
from runtime.desk import answers, controls, requests
from runtime.desk.messages import Message, hear
from runtime.fields import Invalid
from runtime.record import events as e
from runtime.record.values import Place
from runtime.scenarios import differences
from runtime.scenarios.files import Source
from runtime.scenarios.format import STARTS, Cue, Expectation
from runtime.scenarios.matching import mentions
from runtime.scenarios.posts import Posts, card_text
from runtime.scenarios.stage import Stage
from runtime.scenarios.stand_ins import ScriptedModels, ScriptedPeople, ScriptedTools
from runtime.scenarios.virtual import VirtualClock
from runtime.store import reads
from runtime.store.reads import RunRow
from runtime.store.records import read_records

PATIENCE = 60.0
"""Real seconds for one scenario. A script can loop for ever, and so can runs that start each other."""

_CHANNEL = "C0SCENARIO"


@dataclass(frozen=True)
class Difference:
    problem: Problem
    lines: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return "\n".join([str(self.problem), *("  " + line.replace("\n", "\n    ") for line in self.lines)])


@dataclass(frozen=True)
class Played:
    differences: list[Difference]
    posts: list[str]


@dataclass
class _Thread:
    run: str | None = None
    place: Place | None = None
    phases_checked: int = 0


class _Cannot(Exception):
    """A step cannot be done as it is written."""


def play(config: Config, source: Source, patience: float = PATIENCE) -> Played:
    player = _Player(config, source)
    return player.stage.perform(lambda: player.play(patience))


class _Player:
    def __init__(self, config: Config, source: Source) -> None:
        self._config, self._scenario, self._document = config, source.scenario, source.document
        self._differences: list[Difference] = []
        self._at: Where = ()
        self._cause: Where = ()
        """The last step that did anything."""
        clock = VirtualClock()
        self._models = ScriptedModels(config, clock, self._scenario.model, self._complain)
        self._tools = ScriptedTools(config, clock, self._scenario.tools, self._complain)
        self._people = ScriptedPeople(self._scenario.people)
        self.stage = Stage(config, clock, self._models, self._tools, self._people)
        self._store = self.stage.store
        self._posts = Posts(self._store)
        self._threads: list[_Thread] = []
        self._posts_checked = self._writes_checked = 0

    async def play(self, patience: float) -> Played:
        try:
            async with asyncio.timeout(patience):
                await self._steps()
        except TimeoutError:
            self._differ(self._cause, f"did not come to rest within {patience:g} real seconds; look for a loop")
        for index in range(len(self._scenario.model)):
            # Replies that came with `like` are there to be drawn on.
            if not self._differences and not self._models.used[index] and ("model",) in self._document.lines:
                self._differ(("model", index), "the model was never asked for this reply")
        return Played(self._differences, self._posts.texts)

    def _differ(self, where: Where, message: str, lines: list[str] | None = None) -> None:
        scrub = self._config.secrets.scrub
        self._differences.append(Difference(self._document.problem(where, scrub(message)), scrub(lines or [])))

    def _complain(self, message: str) -> None:
        if not self._differences:
            self._differ(self._cause, message)

    async def _steps(self) -> None:
        for index, cue in enumerate(self._scenario.steps):
            await (self.stage.rest() if cue.after is None else self.stage.wait(cue.after))
            await self._posts.collect()
            if self._differences:
                return
            self._at = "steps", index
            self._cause = self._cause if cue.expect else self._at
            await self._step(cue)
            if self._differences:
                return
        await self.stage.rest()
        await self._posts.collect()

    async def _step(self, cue: Cue) -> None:
        if cue.action in STARTS:
            self._threads.append(_Thread())
        refusal = None
        try:
            await self._do(cue, self._threads[(cue.thread or 0) - 1])
        except _Cannot as cause:
            self._differ(self._at, str(cause))
            return
        except (answers.Refused, requests.Refusal, Invalid) as cause:
            refusal = str(cause)
        if cue.refused and (lines := differences.of_text(refusal, cue.refused)):
            self._differ((*self._at, "refused"), "differs", lines)
        elif refusal and not cue.refused:
            self._differ(self._at, f"was refused: {refusal}")

    async def _do(self, cue: Cue, thread: _Thread) -> None:
        config, store, id = self._config, self._store, f"message{self._at[1]}"
        if cue.mention is not None:
            thread.place = Place(cue.channel or _CHANNEL, id)
            await hear(self.stage.deployment, Message(id, self._people.id_of(cue.by), thread.place, cue.mention))
        elif cue.fire:
            hooked = config.triggers[cue.fire].webhook is not None
            fired = await requests.trigger(config, store, cue.fire, "webhook" if hooked else "schedule", cue.input)
            thread.run = fired.id
        elif cue.run:
            about = {"message": cue.message, "channel": cue.channel}
            thread.run = (await requests.start(config, store, cue.run, cue.input, None, **about)).id
        elif cue.reply:
            by, place = self._people.id_of(cue.by), thread.place or await self._place(thread)
            await hear(self.stage.deployment, Message(id, by, place, cue.reply, cue.addressed))
        elif cue.click:
            await self._click(cue, cue.click, await self._row(thread))
        elif cue.send:
            await controls.tell(config, store, await self._row(thread), cue.send, None)
        elif cue.api:
            await (controls.cancel if cue.api == "cancel" else controls.resume)(store, await self._row(thread))
        elif cue.wait:
            await self.stage.wait(cue.wait)
        elif cue.expect:
            await self._expect(cue.expect, thread)

    async def _row(self, thread: _Thread) -> RunRow:
        if thread.run:
            return await requests.find(self._store, thread.run)
        if thread.place and (row := await self._store.read(reads.run_in, thread.place)):
            return row
        last = f" The last post: {self._posts.texts[-1]}" if self._posts.texts else ""
        raise _Cannot(f"no run was started.{last}")

    async def _place(self, thread: _Thread) -> Place:
        row = await self._row(thread)
        if not (row.channel and row.thread):
            raise _Cannot("the run has posted nothing in a channel, so it has no thread to reply in")
        return Place(row.channel, row.thread)

    async def _click(self, cue: Cue, label: str, row: RunRow) -> None:
        questions = [wait.question for wait in await self._store.read(reads.open_waits, row.id)]
        if not questions:
            raise answers.Refused(f"No card is open: the run is {_standing(row)}.")
        meant = [question for question in questions if mentions(card_text(question), cue.card or "")]
        question, choice = next(((q, c) for q in meant if (c := q.choice(label))), (None, None))
        if question is None or choice is None:
            labels = [choice.label for question in meant for choice in question.choices]
            hint = suggest(label, labels) or f" with those words; the first is: {card_text(questions[0])}"
            raise _Cannot(f"no open card has `{label}`{hint}")
        if cue.form is not None and choice.form is None:
            raise _Cannot(f"`{choice.label}` has no form")
        values = None if cue.form is None else answers.held(question, choice) | cue.form
        by = self._people.id_of(cue.by)
        answer = answers.Answer(question.id, by, choice.label, question.revision, cue.reason, values)
        await answers.give(self.stage.deployment, answer)

    async def _expect(self, wanted: Expectation, thread: _Thread) -> None:
        found: dict[str, list[str]] = {}
        notes: dict[str, str] = {}
        if wanted.model_fields_set - {"posts", "writes"}:
            row = await self._row(thread)
            error = row.summary.error.message if row.summary.error else None
            for key, value in (("status", row.status), ("reason", row.reason)):
                if getattr(wanted, key) not in (None, value):
                    notes[key] = f"expected {getattr(wanted, key)}, but the run is {_standing(row)}"
                    break
            if wanted.phases is not None:
                record = (await self._store.read(read_records, [row.id]))[row.id]
                entered = [x.event.phase for x in record if isinstance(x.event, e.Entered) and not x.event.skipped]
                found["phases"] = differences.of_phases(entered[thread.phases_checked :], wanted.phases)
                thread.phases_checked = len(entered)
            if "output" in wanted.model_fields_set:
                found["output"] = differences.of_value(row.summary.output, wanted.output)
            if wanted.error:
                found["error"] = differences.of_text(error, wanted.error)
        if wanted.posts is not None:
            found["posts"] = differences.of_posts(self._posts.texts[self._posts_checked :], wanted.posts)
            self._posts_checked = len(self._posts.texts)
        if wanted.writes is not None:
            found["writes"] = differences.of_writes(self._tools.writes[self._writes_checked :], wanted.writes)
            self._writes_checked = len(self._tools.writes)
        for key in (*notes, *(key for key, lines in found.items() if lines)):
            self._differ((*self._at, "expect", key), notes.get(key, "differs"), found.get(key))


def _standing(row: RunRow) -> str:
    reason, phase = f" ({row.reason})" if row.reason else "", f" at `{row.phase}`" if row.phase else ""
    return f"{row.status}{reason}{phase}" + (f": {row.summary.error.message}" if row.summary.error else "")
