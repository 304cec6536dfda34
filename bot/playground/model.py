"""A loopback stand-in for a model provider. It answers from a script, and refuses what the real API refuses."""

import asyncio
import inspect
from collections import deque
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Protocol, Self, TypeVar

from aiohttp import web

from bot.playground.model_answers import Answer, Json, Rejection, Seen, Stream, ToolResult, call
from bot.playground.model_anthropic import MessagesApi
from bot.playground.model_openai import ChatApi

__all__ = ["Answer", "ModelServer", "Seen", "ToolResult", "call"]

Respond = Callable[[Seen], Answer | str | Awaitable[Answer | str]]
Prompt = TypeVar("Prompt")
EVENT_STREAM = {"Content-Type": "text/event-stream"}
MAX_REQUEST_BYTES = 32 * 1024 * 1024


class Api(Protocol[Prompt]):
    path: str

    def see(self, body: Json) -> Seen: ...
    def check(self, body: Json) -> Prompt: ...
    def stream(self, body: Json, prompt: Prompt, answer: Answer, /) -> Stream: ...
    def error(self, status: int, message: str) -> Json: ...
    def error_event(self, kind: str) -> str: ...


class ModelServer:
    """An `anthropic` profile takes `url` as its `base_url`, and an `openai_compatible` one takes `url + "/v1"`."""

    def __init__(
        self,
        respond: Respond | None = None,
        *,
        thinking: bool = True,
        context_window: int = 1_000_000,
        record: bool = True,
    ) -> None:
        """With `record=False`, `requests` stays empty, so that a long benchmark does not fill memory."""
        self.respond = respond
        self.url = ""
        self.api_key = "sk-ant-playground"
        self.requests: list[Seen] = []
        """Rejected ones too."""
        self.rejections: list[str] = []
        self._record = record
        self._count = 0
        self._arrival = asyncio.Event()
        self._answers: deque[Answer | str] = deque()
        app = web.Application(client_max_size=MAX_REQUEST_BYTES)
        app.router.add_post(MessagesApi.path, partial(self._serve, MessagesApi(thinking, context_window)))
        app.router.add_post(ChatApi.path, partial(self._serve, ChatApi(context_window)))
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01)

    async def start(self, port: int = 0) -> None:
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", port, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    async def close(self) -> None:
        await self._runner.cleanup()

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def play(self, *answers: Answer | str) -> None:
        """Queue answers. They are used before `respond`."""
        self._answers.extend(answers)

    async def asked(self, n: int = 1) -> None:
        """Wait until `n` requests have arrived."""
        while self._count < n:
            self._arrival.clear()
            await self._arrival.wait()

    async def _serve(self, api: Api[Prompt], request: web.Request) -> web.StreamResponse:
        try:
            seen, prompt = await self._admit(api, request)
            answer = await self._answer(seen)
        except Rejection as rejection:
            self.rejections.append(str(rejection))
            return web.json_response(api.error(rejection.status, str(rejection)), status=rejection.status)
        if answer.hold:
            await answer.hold.wait()
        if answer.status:
            headers = {} if answer.retry_after is None else {"Retry-After": str(answer.retry_after)}
            error = api.error(answer.status, answer.text or f"The stand-in was told to answer {answer.status}")
            return web.json_response(error, status=answer.status, headers=headers)

        stream = api.stream(seen.body, prompt, answer)
        rest = (
            [api.error_event(answer.error_event)] if answer.error_event else [] if answer.end_early else stream.ending
        )
        if not (answer.cut or answer.pause):
            return web.Response(body="".join(stream.opening + rest).encode(), headers=EVENT_STREAM)
        response = web.StreamResponse(headers=EVENT_STREAM)
        await response.prepare(request)
        await response.write("".join(stream.opening).encode())
        if answer.pause:
            await answer.pause.wait()
        if not answer.cut:
            await response.write("".join(rest).encode())
        elif request.transport:
            request.transport.close()
        return response

    async def _admit(self, api: Api[Prompt], request: web.Request) -> tuple[Seen, Prompt]:
        try:
            seen = api.see(await request.json())
            if self._record:
                self.requests.append(seen)
            self._count += 1
            self._arrival.set()
            key = request.headers.get("X-Api-Key") or request.headers.get("Authorization", "").removeprefix("Bearer ")
            if key != self.api_key:
                raise Rejection("invalid API key", 401)
            return seen, api.check(seen.body)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise Rejection(f"The request is malformed: {error!r}") from error

    async def _answer(self, seen: Seen) -> Answer:
        if self._answers:
            answer = self._answers.popleft()
        elif self.respond:
            given = self.respond(seen)
            answer = await given if inspect.isawaitable(given) else given
        else:
            raise Rejection("no answer scripted")
        return Answer(answer) if isinstance(answer, str) else answer
