"""The HTTP server and the scheduler on a real store, with no worker, so that what they commit stays as it is."""

import json
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

import aiohttp
import httpx2
import mcp
from mcp.client.streamable_http import streamable_http_client
from sqlalchemy import update

from bot.web.server import WebServer
from runtime.clock import Clock
from runtime.config.loader import load
from runtime.engine.deployment import Deployment
from runtime.store.listing import Filter, list_runs
from runtime.store.schema import runs
from runtime.store.store import Store

KEY, NARROW_KEY, HOOK_SECRET = "key-for-everything", "key-for-invoices", "secret-of-the-hook"
FILES = {
    "settings": {
        "slack": {"signing_secret": "secret-of-slack"},
        "http": {"listen": "127.0.0.1:0", "api_keys": [KEY, {"key": NARROW_KEY, "allow": ["agent.invoice"]}]},
    },
    "agents/helper": {"instructions": "Help."},
    "agents/invoice": {"input": {"invoice": "string"}, "script": {"done": {"set": {"paid": True}}}},
    "functions/fetch": {
        "input": {"n": {"type": "integer", "default": 1}},
        "steps": {"get": {"http": {"url": "https://erp.invalid/n"}}},
    },
    "triggers/bill": {"agent": "invoice", "webhook": {"secret": HOOK_SECRET, "key": "{{ input.invoice }}"}},
    "triggers/note": {"agent": "helper", "webhook": {"secret": HOOK_SECRET}, "message": "Read this."},
}


class Reply(NamedTuple):
    status: int
    body: Any
    headers: Any

    @property
    def cause(self):
        return self.body["error"]["message"]


class Client:
    def __init__(self, session, url, key=KEY):
        self.session, self.url, self.key = session, url, key

    async def send(self, method, path, *, key=..., once=None, headers=None, **options):
        key = self.key if key is ... else key
        given = {"Authorization": key and f"Bearer {key}", "Idempotency-Key": once} | (headers or {})
        headers = {name: value for name, value in given.items() if value is not None}
        async with self.session.request(method, self.url + path, headers=headers, **options) as response:
            body = await (response.json() if response.content_type == "application/json" else response.text())
            return Reply(response.status, body, response.headers)

    def get(self, path, **options):
        return self.send("GET", path, **options)

    def post(self, path, body=None, **options):
        return self.send("POST", path, json=body, **options)

    async def start(self, agent="helper", **body):
        reply = await self.post("/v1/runs", {"agent": agent} | (body or {"message": "Hello"}))
        assert reply.status == 202, reply.body
        return reply.body["id"]

    async def ended(self, id):
        return (await self.get(f"/v1/runs/{id}?wait=30")).body


@asynccontextmanager
async def mcp_client(url, key=KEY, mode="auto"):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, timeout=60, trust_env=False) as http,
        mcp.Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


def configure(folder, files):
    for name, content in files.items():
        path = folder / f"{name}.yaml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(content)) if content else path.unlink()
    return load(folder, env={})


@asynccontextmanager
async def deployed(folder, files, clock=None):
    config, clock = configure(folder, files), clock or Clock()
    store = await Store(config.database_url, clock).open()
    try:
        yield Deployment(config, clock, store, None, None, None)
    finally:
        await store.close()


@asynccontextmanager
async def serving(folder, slack_events=None, **execution):
    async def ready():
        return client.not_ready

    files = FILES | {"settings": FILES["settings"] | {"execution": execution}}
    async with deployed(folder, files) as deployment, aiohttp.ClientSession() as session:
        server = WebServer(deployment, slack_events=slack_events, ready=ready)
        await server.start()
        client = Client(session, server.url)
        client.deployment, client.store, client.server, client.not_ready = deployment, deployment.store, server, None
        try:
            yield client
        finally:
            await server.close()


async def all_runs(store):
    return await store.read(list_runs, Filter(), 100_000, oldest_first=True)


async def set_status(store, status, id=None):
    """Stands in for a worker."""
    which = runs.c.id == id if id else runs.c.status != status
    await store.write(lambda connection: connection.execute(update(runs).where(which).values(status=status)))
