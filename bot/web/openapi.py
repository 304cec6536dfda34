"""The OpenAPI document, made from the routes and their shapes."""

import re
from collections.abc import Sequence
from importlib.metadata import version

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from bot.web.access import SIGNATURE
from bot.web.reading import MAX_KEY
from bot.web.routes import Route
from bot.web.shapes import Acknowledgement, Problem
from runtime.config.values import NAME
from runtime.desk.requests import RUN_ID
from runtime.ports import Json

_REF = "#/components/schemas/{model}"
_IN_PATH = {"id": RUN_ID, "name": NAME}
_SECURITY: dict[str, list[Json]] = {"key": [{"apiKey": []}], "secret": [{"secret": []}, {"signature": []}], "open": []}
_SCHEMES = {
    "apiKey": {"type": "http", "scheme": "bearer", "description": "One of http.api_keys"},
    "secret": {"type": "http", "scheme": "bearer", "description": "The trigger's webhook.secret"},
    "signature": {"type": "apiKey", "in": "header", "name": SIGNATURE, "description": "sha256= and the body's HMAC"},
}
_REFUSALS = {
    400: "The request or its input is not valid",
    401: "The key, secret or signature is missing or wrong",
    403: "The key's `allow` does not reach this",
    404: "There is no such run, agent, function or webhook",
    408: "The body came too slowly",
    409: "The run's state rules this out, or the Idempotency-Key was used for another request",
    413: "The body is over 1 MiB",
    429: "The queue is full. Retry-After says when to try again",
    503: "Handrail is not ready, or cannot use its database",
}


def document(routes: Sequence[Route]) -> Json:
    shapes: list[type[BaseModel]] = [Problem, *(route.body for route in routes if route.body)]
    shapes += [route.gives for route in routes if not isinstance(route.gives, str)]
    _, schemas = models_json_schema([(shape, "validation") for shape in shapes], ref_template=_REF)
    paths: dict[str, Json] = {}
    for route in routes:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Handrail", "version": version("handrail")},
        "paths": paths,
        "components": {"schemas": schemas["$defs"], "securitySchemes": _SCHEMES},
    }


def _operation(route: Route) -> Json:
    operation: Json = {
        "operationId": route.handler.__name__,
        "summary": route.summary,
        "security": _SECURITY[route.access],
        "parameters": _parameters(route),
        "responses": _responses(route),
    }
    if route.method == "POST":
        required = bool(route.body and any(field.is_required() for field in route.body.model_fields.values()))
        operation["requestBody"] = {"required": required, "content": _content(route.body or "application/json")}
    return operation


def _parameters(route: Route) -> list[Json]:
    found: list[Json] = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string", "pattern": f"^{_IN_PATH[name]}$"}}
        for name in re.findall(r"{(\w+)}", route.path)
    ]
    for name, schema in route.query.model_json_schema()["properties"].items():
        # A query has no null: an optional parameter is left out.
        plain = schema.pop("anyOf", [{}])[0] | {key: value for key, value in schema.items() if value is not None}
        found.append({"name": name, "in": "query", "schema": plain})
    if route.idempotent:
        schema = {"type": "string", "minLength": 1, "maxLength": MAX_KEY}
        found.append({"name": "Idempotency-Key", "in": "header", "schema": schema})
    return found


def _responses(route: Route) -> Json:
    good = {200: "Done"}
    if route.gives is Acknowledgement:
        good = {202: "Committed"} | ({200: "A repeat: nothing was started"} if route.idempotent else {})
    refusals = {*route.refusals, *((400, 401, 503) if route.access != "open" else ())}
    refusals |= {408, 413} if route.method == "POST" else set()
    return {str(status): {"description": text, "content": _content(route.gives)} for status, text in good.items()} | {
        str(status): {"description": _REFUSALS[status], "content": _content(Problem)} for status in sorted(refusals)
    }


def _content(shape: type[BaseModel] | str) -> Json:
    if isinstance(shape, str):
        return {shape: {"schema": {"type": "object" if shape == "application/json" else "string"}}}
    return {"application/json": {"schema": {"$ref": _REF.format(model=shape.__name__)}}}
