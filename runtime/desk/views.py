"""A run and its events as programs see them: in the API, in `--json` and in exports."""

import json
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import BaseModel, Field
from pydantic.alias_generators import to_snake

from runtime.ports import Json, Usage
from runtime.record import codec
from runtime.record.events import Briefed, Started
from runtime.record.fold import Entry
from runtime.record.values import Failure, Origin, Reason, Status
from runtime.store.reads import RunRow
from runtime.store.transition import digest


class UsageView(BaseModel):
    tokens: int = Field(description="What counts against limits: a cache read counts a tenth.")
    input_tokens: int
    output_tokens: int
    cache_write_tokens: int
    cache_read_tokens: int
    dollars: float | None = Field(description="Null when a model's price is unknown.")


class RunView(BaseModel):
    id: str
    agent: str = Field(description="The name of the agent, or of the function.")
    status: Status
    reason: Reason | None = Field(description="Why it is parked.")
    phase: str | None
    output: Any
    error: Failure | None
    usage: UsageView = Field(description="As it stood when the run last parked or ended, with its children's.")
    kind: Literal["agent", "function"]
    origin: Origin
    trigger: str | None
    requester: str | None
    parent: str | None
    dry: str | None = Field(description="The dry run that it is, or that it came from.")
    channel: str | None
    thread: str | None
    created: str
    ended: str | None


class EventView(BaseModel):
    seq: int
    at: str
    type: str
    data: Json


def stamp(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def version_of(started: Started) -> str:
    """Names the definition that a run keeps."""
    return digest(json.dumps(started.document, separators=(",", ":")))[:12]


def usage_view(usage: Usage) -> UsageView:
    return UsageView(tokens=usage.tokens, **codec.as_json(usage))


def run_view(row: RunRow) -> RunView:
    summary, over = row.summary, row.status not in ("queued", "running", "parked")
    own = {name: getattr(row, name) for name in RunView.model_fields.keys() & RunRow.__dataclass_fields__}
    # A message can reopen a run, whose last ending then no longer stands.
    return RunView.model_validate(
        own
        | {"agent": row.name, "usage": usage_view(summary.usage), "created": stamp(row.created)}
        | {"output": summary.output, "error": summary.error if over else None}
        | {"ended": stamp(row.ended) if over and row.ended else None}
    )


def event_view(entry: Entry) -> EventView:
    event = entry.event
    data = codec.as_json(replace(event, document=None) if isinstance(event, Started | Briefed) else event)
    data.pop("document", None)
    if isinstance(event, Started):
        data["version"] = version_of(event)
    return EventView(seq=entry.seq, at=stamp(entry.at), type=to_snake(type(event).__name__), data=data)
