"""A question: the one mechanism behind a script's `ask`, an approval, an unknown outcome and Continue."""

from dataclasses import dataclass, field
from typing import Literal

from runtime.ports import Json
from runtime.record.values import Pieces, Stop

APPROVE, DENY, EDIT = "Approve", "Deny", "Edit"
HAPPENED, AGAIN, STOP = "It happened", "Run it again", "Stop"
CONTINUE = "Continue"

DM = "dm"
"""In place of a channel: each person who may answer gets the card in a direct message."""


@dataclass(frozen=True, slots=True)
class Choice:
    label: str
    style: str | None = None
    reason: bool = False
    quorum: int = 1
    require: list[str] = field(default_factory=list)
    form: Json | None = None
    """An object's JSON Schema."""
    values: Json = field(default_factory=dict)
    """What the form holds now."""


@dataclass(frozen=True, slots=True)
class Vote:
    by: str
    choice: str
    reason: str = ""
    meets: list[str] = field(default_factory=list)
    """The entries of the choice's `require` that this person was, when they voted."""


@dataclass(frozen=True, slots=True)
class Verdict:
    how: Literal["answered", "expired", "withdrawn", "message", "continued", "closed"]
    at: float
    choice: str | None = None
    by: str | None = None
    voters: list[str] = field(default_factory=list)
    reason: str = ""
    values: Json = field(default_factory=dict)
    """The chosen form's values, or the approved arguments."""


@dataclass(frozen=True, slots=True)
class Question:
    id: str
    kind: Literal["question", "approval", "unknown_outcome", "limit"]
    run: str
    root: str
    """The run whose thread this is. It differs from `run` when a child asks."""
    agent: str
    choices: list[Choice]
    deadline: float
    who: list[str]
    """Ids, emails, groups or `anyone`."""
    barred: list[str] = field(default_factory=list)
    """Those who asked for this, and so may not grant it."""
    exclude: list[str] = field(default_factory=list)
    always: list[str] = field(default_factory=list)
    """They may answer whatever `barred` and `exclude` say."""
    requester: str | None = None
    trigger: str | None = None
    home: str | None = None
    """The run's channel."""
    channel: str | None = None
    """Where to ask instead."""
    remind: float | None = None
    dry: bool = False

    text: Pieces = field(default_factory=list)
    on_timeout: str | None = None
    on_message: bool = False
    waits_for_starter: bool = False
    tool: str | None = None
    arguments: Json = field(default_factory=dict)
    sent_at: float | None = None
    stop: Stop | None = None
    detail: str = ""
    """Why a write's result is missing, or what was done before a stop."""

    revision: int = 0
    """Goes up when arguments or form values change. An answer counts only for the revision that was shown."""
    edited_by: str | None = None
    votes: list[Vote] = field(default_factory=list)
    verdict: Verdict | None = None

    def choice(self, label: str) -> Choice | None:
        wanted = label.strip().casefold()
        return next((choice for choice in self.choices if choice.label.strip().casefold() == wanted), None)
