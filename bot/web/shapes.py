"""What the API takes and gives. Requests are checked against these, and the OpenAPI document is made from them."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, WithJsonSchema, model_validator

from runtime.config.values import CHANNEL, HOUR, NAME, Duration
from runtime.desk.requests import RUN_ID
from runtime.desk.views import EventView, RunView
from runtime.ports import Json
from runtime.record.values import Status


def _short(value: Any) -> Any:
    if isinstance(value, str) and len(value) > 64:
        raise ValueError("is too long to be a duration")
    return value


Name = Annotated[str, StringConstraints(strip_whitespace=True, pattern=f"^{NAME}$")]
RunId = Annotated[str, StringConstraints(pattern=f"^{RUN_ID}$")]
Channel = Annotated[str, StringConstraints(strip_whitespace=True, max_length=254, pattern=f"^({CHANNEL})$")]
Deadline = Annotated[
    Duration,
    BeforeValidator(_short),
    WithJsonSchema({"type": ["number", "string"], "description": "Seconds, or text such as 5m. Queue time counts."}),
]
PageSize = Annotated[int, Field(ge=1, le=500)]


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, given: Any) -> Any:
        return {key: value for key, value in given.items() if value is not None or key not in cls.model_fields}


class Task(Shape):
    message: str = ""
    input: Json = {}


class StartAgent(Task):
    agent: Name
    channel: Channel | None = Field(None, description="Where the run posts and asks: #name or an id.")
    timeout: Deadline | None = None

    @model_validator(mode="after")
    def _printable(self) -> "StartAgent":
        if self.channel and not self.channel.isprintable():
            raise ValueError("`channel` holds a control character")
        return self


class StartFunction(Shape):
    input: Json = {}
    timeout: Deadline | None = None


class Message(Shape):
    message: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Nothing(Shape):
    pass


class Waiting(Shape):
    wait: float = Field(0, ge=0, le=HOUR, description="Seconds to wait for an ending.")


class RunsWanted(Shape):
    agent: Name | None = None
    function: Name | None = None
    trigger: Name | None = None
    status: Status | None = None
    limit: PageSize = 50
    after: RunId | None = Field(None, description="The `next` of the page before.")


class EventsWanted(Shape):
    limit: PageSize = 100
    after: int = Field(0, ge=0, lt=2**31, description="The `next` of the page before: an event's `seq`.")


class Acknowledgement(BaseModel):
    id: str
    status: Status


class RunPage(BaseModel):
    runs: list[RunView]
    next: str | None


class EventPage(BaseModel):
    events: list[EventView]
    next: int | None


class Health(BaseModel):
    status: str


class Cause(BaseModel):
    code: str
    message: str
    run: str | None = Field(None, description="The run that stands in the way.")


class Problem(BaseModel):
    error: Cause
