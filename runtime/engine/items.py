"""What phases and steps share: a call, a request, a prompt, `set` or `start`, once or for each item of a list."""

from collections import ChainMap
from collections.abc import Mapping
from typing import Any

from runtime.config.steps import Step
from runtime.engine import calls, prompts, talk
from runtime.engine.moves import Moves, Scene, Start
from runtime.ports import Json
from runtime.record import events as e
from runtime.record.run import HTTP, Call, Run, Visit
from runtime.record.values import Failure, Outcome, Stop
from runtime.templates import TemplateError, UnknownUsed, fill, fill_text


def template_failure(run: Run, error: TemplateError) -> Failure:
    if isinstance(error, UnknownUsed):
        write = run.happened[-1] if run.happened else "A write"
        if run.started.dry:
            return Failure(
                "unknown_result", f"The dry run ends here: this needs the result of {write}, which was not sent."
            )
        return Failure("unknown_result", f"{write} happened, but its result is unknown, and this needs it.")
    return Failure("template", f"A template could not be filled: {error}")


def context_of(run: Run, visit: Visit, item: int) -> Mapping[str, Any]:
    return run.context if visit.items is None else ChainMap({"item": visit.items[item]}, run.context)


def arguments_of(step: Step, context: Mapping[str, Any]) -> Json:
    if not isinstance(arguments := fill(step.with_, context), dict):
        raise TemplateError("`with` must give a mapping")
    return arguments


def advance(scene: Scene, visit: Visit) -> Moves:
    step = visit.step
    total = 1 if visit.items is None else len(visit.items)
    if step.for_each is not None and visit.items is None:
        yield _listed(scene, step)
    elif step.kind == "set":
        yield e.Finished(Outcome(_computed(scene.run, visit)))
    elif step.kind == "start":
        yield from () if "start" in scene.flying else [Start("start")]
    elif len(visit.outcomes) == total:
        yield e.Finished()
    elif (room := scene.execution.function.parallel - len(visit.jobs)) > 0 and visit.begun < total:
        for item in range(visit.begun, min(visit.begun + room, total)):
            yield from _begin(scene.run, visit, item)
    else:
        for job in visit.jobs.values():
            yield from calls.advance(scene, job) if isinstance(job, Call) else talk.advance(scene, job)


def _listed(scene: Scene, step: Step) -> e.Event:
    if not isinstance(items := fill(step.for_each, scene.run.context), list):
        raise TemplateError("`for_each` must give a list")
    execution = scene.execution
    limit, most = (
        ("backlog", execution.backlog) if step.kind == "start" else ("function.items", execution.function.items)
    )
    if step.max_items is not None and step.max_items < most:
        limit, most = "max_items", step.max_items
    if len(items) > most:
        return e.Finished(Outcome(error=Stop("out_of_steps", limit, len(items), most).failure))
    return e.Listed(items)


def _computed(run: Run, visit: Visit) -> Any:
    if visit.items is None:
        return fill(visit.step.set_, run.context)
    results: list[Json] = []
    for item in range(len(visit.items)):
        try:
            results.append({"ok": True, "value": fill(visit.step.set_, context_of(run, visit, item))})
        except UnknownUsed:
            raise
        except TemplateError as error:
            results.append({"ok": False, "error": template_failure(run, error).message})
    return results


def _begin(run: Run, visit: Visit, item: int) -> list[e.Event]:
    step, id, context = visit.step, f"{visit.number}.{item}", context_of(run, visit, item)
    try:
        if step.http:
            return [e.Planned(id, HTTP, step.http.fill(context), item)]
        if step.call:
            return [e.Planned(id, step.call, arguments_of(step, context), item)]
        prompt = fill_text(step.prompt or "", context)
    except TemplateError as error:
        failed = Outcome(error=template_failure(run, error))
        return [e.Planned(id, step.call or step.kind, {}, item), e.Returned(id, failed)]
    if run.is_function or visit.items is not None:
        return [e.Began(id, "step", prompt.strip() or "(Nothing.)", item)]
    return [e.Began(id, "phase", prompts.phase(run, prompt), item)]
