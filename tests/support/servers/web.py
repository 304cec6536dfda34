"""An HTTP server on loopback whose answer each test defines."""

import asyncio
import inspect

from aiohttp import web


class Site:
    """`answer` gets each request, with its body already read, and gives a response."""

    def __init__(self, answer=lambda request: web.json_response({"ok": True})):
        self.answer = answer
        self.requests = []
        self.bodies = []
        self.arrived = asyncio.Event()

    async def __aenter__(self):
        self._runner = web.ServerRunner(web.Server(self._serve, handler_cancellation=True), shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self.close()

    async def close(self):
        await self._runner.cleanup()

    async def _serve(self, request):
        self.bodies.append(await request.read())
        self.requests.append(request)
        self.arrived.set()
        response = self.answer(request)
        return await response if inspect.isawaitable(response) else response
