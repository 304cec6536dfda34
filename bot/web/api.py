"""The routes under /v1, and webhooks."""

from functools import partial

from bot.web import shapes
from bot.web.access import hook_body
from bot.web.errors import HttpError
from bot.web.reading import idempotency_of, object_in
from bot.web.routes import Call, Route
from runtime.desk import controls, requests
from runtime.desk.endings import Endings
from runtime.desk.requests import Accepted
from runtime.desk.views import RunView, event_view, run_view
from runtime.store.listing import Filter, list_runs
from runtime.store.reads import RunRow
from runtime.store.records import read_page
from runtime.store.store import Store


class Api:
    def __init__(self, store: Store, endings: Endings) -> None:
        self._store, self._endings = store, endings

    def routes(self) -> list[Route]:
        read = partial(Route, "GET", refusals=(403, 404))
        work = partial(Route, "POST", idempotent=True, refusals=(403, 404, 409, 429))
        control = partial(Route, "POST", body=shapes.Nothing, refusals=(404, 409))
        run = "/v1/runs/{id}"
        return [
            work("/v1/runs", self.start_agent, "Start a run of an agent", body=shapes.StartAgent),
            work("/v1/functions/{name}/runs", self.start_function, "Run a function", body=shapes.StartFunction),
            read("/v1/runs", self.list_runs, "List runs, newest first", shapes.RunPage, shapes.RunsWanted),
            read(run, self.get_run, "Read a run, or wait for it to end", RunView, shapes.Waiting),
            read(f"{run}/events", self.list_events, "Read a run's record", shapes.EventPage, shapes.EventsWanted),
            work(f"{run}/messages", self.send_message, "Send a message. It answers no question", body=shapes.Message),
            control(f"{run}/cancel", self.cancel, "Cancel a run and its children"),
            control(f"{run}/resume", self.resume, "Go on after a limit stop, a back-off or an answer"),
            work(
                f"{run}/rerun", self.rerun, "Start an ended run afresh. It makes its writes again", body=shapes.Nothing
            ),
            work("/hooks/{name}", self.hook, "Fire a trigger's webhook. The body is the input", access="secret"),
        ]

    async def start_agent(self, call: Call) -> Accepted:
        body: shapes.StartAgent = call.body
        call.caller.require(target := f"agent.{body.agent}")
        about = {"message": body.message, "channel": body.channel, "timeout": body.timeout}
        return await requests.start(call.config, self._store, target, body.input, call.idempotency, **about)

    async def start_function(self, call: Call) -> Accepted:
        body: shapes.StartFunction = call.body
        call.caller.require(target := f"function.{call.request.match_info['name']}")
        return await requests.start(
            call.config, self._store, target, body.input, call.idempotency, timeout=body.timeout
        )

    async def hook(self, call: Call) -> Accepted:
        name = call.request.match_info["name"]
        if (trigger := call.config.triggers.get(name)) is None or trigger.webhook is None:
            raise HttpError(404, "not_found", "No trigger of that name has a webhook.")
        input = object_in(await hook_body(call.request, trigger.webhook.secret.get_secret_value()))
        # GitHub sends no Idempotency-Key, but a delivery that it repeats keeps its id.
        idempotency = idempotency_of(call.request, input, name, call.request.headers.get("X-GitHub-Delivery"))
        return await requests.trigger(call.config, self._store, name, "webhook", input, idempotency)

    async def get_run(self, call: Call) -> RunView:
        row = await self._run(call)
        return run_view(await self._endings.wait(row.id, call.query.wait) if call.query.wait else row)

    async def list_runs(self, call: Call) -> shapes.RunPage:
        query: shapes.RunsWanted = call.query
        named = [f"{kind}.{name}" for kind, name in (("agent", query.agent), ("function", query.function)) if name]
        for target in named:
            call.caller.require(target)
        wanted = Filter(named or call.caller.allow, query.status, query.trigger)
        after = await call.caller.run(self._store, query.after) if query.after else None
        rows = await self._store.read(list_runs, wanted, query.limit + 1, after)
        page = [run_view(row) for row in rows[: query.limit]]
        return shapes.RunPage(runs=page, next=page[-1].id if len(rows) > query.limit else None)

    async def list_events(self, call: Call) -> shapes.EventPage:
        query: shapes.EventsWanted = call.query
        entries = await self._store.read(read_page, (await self._run(call)).id, query.after, query.limit + 1)
        page = [event_view(entry) for entry in entries[: query.limit]]
        return shapes.EventPage(events=page, next=page[-1].seq if len(entries) > query.limit else None)

    async def send_message(self, call: Call) -> Accepted:
        return await controls.tell(call.config, self._store, await self._run(call), call.body.message, call.idempotency)

    async def cancel(self, call: Call) -> Accepted:
        return await controls.cancel(self._store, await self._run(call))

    async def resume(self, call: Call) -> Accepted:
        return await controls.resume(self._store, await self._run(call))

    async def rerun(self, call: Call) -> Accepted:
        return await controls.rerun(call.config, self._store, await self._run(call), call.idempotency, queued=True)

    async def _run(self, call: Call) -> RunRow:
        return await call.caller.run(self._store, call.request.match_info["id"])
