"""The one HTTP server, which listens where `http.listen` says."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from bot import links
from bot.web import openapi, page
from bot.web.access import slack_body
from bot.web.agent_tools import AgentTools
from bot.web.api import Api
from bot.web.errors import HttpError, error_response
from bot.web.metrics import Metrics
from bot.web.reading import MAX_BODY, object_in
from bot.web.routes import Call, Route
from bot.web.shapes import Health
from runtime.desk.endings import Endings
from runtime.engine.deployment import Deployment
from runtime.store.figures import ping

_PING_TIMEOUT = 5.0
_LAST_REQUESTS = 5.0
"""How long closing waits for requests in hand."""

# aiohttp answers broken HTTP with a 400, and would log the broken line, which may be the one with the key.
_PROTOCOL_LOG = logging.getLogger(__name__)
_PROTOCOL_LOG.addFilter(lambda record: not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError)))


class WebServer:
    def __init__(
        self, deployment: Deployment, *, slack_events: Handler | None, ready: Callable[[], Awaitable[str | None]]
    ) -> None:
        """`ready` gives the reason why the bot is not ready, or None."""
        self.url = ""
        self._deployment, self._slack_events, self._ready = deployment, slack_events, ready
        self._endings = Endings(deployment.store)
        self._tools = AgentTools(deployment.store, self._endings)
        self._metrics = Metrics(deployment.store)
        deployment.watchers.append(self._metrics)
        self._routes = [
            *Api(deployment.store, self._endings).routes(),
            Route("GET", "/healthz", self.health, "The process is alive", Health, access="open"),
            Route("GET", "/readyz", self.readiness, "It can take work", Health, access="open", refusals=(503,)),
            Route("GET", "/metrics", self.metrics, "Prometheus metrics", "text/plain", refusals=(403,)),
            Route("GET", "/openapi.json", self.openapi, "This document", "application/json"),
        ]
        self._runner = web.AppRunner(
            self._application(),
            logger=_PROTOCOL_LOG,
            access_log=None,
            handler_cancellation=True,
            shutdown_timeout=_LAST_REQUESTS,
        )

    async def start(self) -> None:
        """Raises OSError if it cannot listen."""
        http = self._deployment.config.settings.http
        await self._tools.start()
        await self._runner.setup()
        try:
            await web.TCPSite(self._runner, http.host, http.port, backlog=1024).start()
        except OSError:
            await self.close()
            raise
        self.url = f"http://{http.listen.rpartition(':')[0]}:{self._runner.addresses[0][1]}"

    async def close(self) -> None:
        self._endings.close()
        if self._runner.server:
            await self._runner.cleanup()
        await self._tools.close()

    async def health(self, call: Call) -> Health:
        return Health(status="ok")

    async def readiness(self, call: Call) -> Health:
        try:
            await asyncio.wait_for(self._deployment.store.read(ping), _PING_TIMEOUT)
        except TimeoutError:
            raise HttpError(503, "unavailable", "The database does not answer.") from None
        if reason := await self._ready():
            raise HttpError(503, "not_ready", reason)
        return Health(status="ok")

    async def metrics(self, call: Call) -> web.Response:
        if call.caller.allow is not None:
            raise HttpError(403, "forbidden", "Metrics cover every agent, so they need a key without `allow`.")
        return web.Response(body=await self._metrics.scrape(), headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})

    async def openapi(self, call: Call) -> web.Response:
        return web.json_response(openapi.document(self._routes))

    def _application(self) -> web.Application:
        @web.middleware
        async def answer(request: web.Request, handler: Handler) -> web.StreamResponse:
            try:
                response = await handler(request)
            except Exception as error:
                response = error_response(error, self._deployment.config)
            resource = request.match_info.route.resource
            self._metrics.responses(resource.canonical if resource else "", response.status).inc()
            return response

        def with_config(serve: Callable[..., Awaitable[web.StreamResponse]]) -> Handler:
            async def handle(request: web.Request) -> web.StreamResponse:
                return await serve(request, self._deployment.config)

            return handle

        app = web.Application(middlewares=[answer], client_max_size=MAX_BODY)
        app.add_routes(web.route(route.method, route.path, with_config(route.serve)) for route in self._routes)
        app.add_routes([web.post("/mcp", with_config(self._tools.serve)), web.post("/slack/events", self._slack)])
        app.add_routes([web.get(links.PATH, partial(page.serve, self._deployment))])
        return app

    async def _slack(self, request: web.Request) -> web.StreamResponse:
        secret = self._deployment.config.settings.slack.signing_secret
        if not (self._slack_events and secret):
            raise HttpError(404, "not_found", "Slack's events do not come over HTTP here: see slack.signing_secret.")
        body = await slack_body(request, secret.get_secret_value())
        if request.content_type == "application/json":
            object_in(body)
        # Slack hangs up after three seconds, and what it sent must still be committed.
        return await asyncio.shield(self._slack_events(request))
