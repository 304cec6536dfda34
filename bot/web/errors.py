"""Every refusal is JSON that names its cause."""

from dataclasses import dataclass

import structlog
from aiohttp import web

from bot.web.shapes import Cause, Problem
from runtime.config.config import Config
from runtime.desk.requests import Refusal
from runtime.store.database import StoreError

log = structlog.get_logger()

RETRY_AFTER = 5
_LONGEST_MESSAGE = 1000
_STATUS = {"invalid_input": 400, "not_found": 404, "key_reused": 409, "wrong_state": 409, "queue_full": 429}
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": str(RETRY_AFTER)},
    503: {"Retry-After": str(RETRY_AFTER)},
}


@dataclass(eq=False)
class HttpError(Exception):
    status: int
    code: str
    message: str
    run: str | None = None


def as_http_error(error: Exception) -> HttpError:
    match error:
        case HttpError():
            return error
        case Refusal(code="key_reused", run=run) if run:
            return HttpError(409, error.code, f"{error} That was for run {run.id}.", run.id)
        case Refusal(run=run):
            return HttpError(_STATUS[error.code], error.code, error.message, run.id if run else None)
        case StoreError():
            return HttpError(503, "unavailable", "The database cannot be used. Try again soon.")
        case web.HTTPMethodNotAllowed():
            allowed = " or ".join(sorted(error.allowed_methods))
            return HttpError(405, "wrong_method", f"This route takes {allowed}, not {error.method}.")
        case web.HTTPNotFound():
            return HttpError(404, "not_found", "There is no such route. /openapi.json lists them.")
    log.error("request failed", exc_info=error)
    return HttpError(500, "internal", "Handrail failed. Its log has the cause.")


def cause_of(error: HttpError, config: Config) -> Cause:
    return Cause(code=error.code, message=config.secrets.scrub(error.message)[:_LONGEST_MESSAGE], run=error.run)


def error_response(error: Exception, config: Config) -> web.Response:
    refusal = as_http_error(error)
    headers = _HEADERS.get(refusal.status, {})
    if isinstance(error, web.HTTPMethodNotAllowed):
        headers = {"Allow": error.headers["Allow"]}
    body = Problem(error=cause_of(refusal, config)).model_dump_json(exclude_none=True)
    return web.json_response(text=body, status=refusal.status, headers=headers)
