"""Everything that the engine and the desk are given."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from runtime.clock import Clock
from runtime.config.config import Config
from runtime.ports import Directory, Json, Models, Tools
from runtime.record.fold import Entry
from runtime.record.run import Run
from runtime.store.store import Store


class Reader(Protocol):
    async def read(self, more: Json) -> list[Json]:
        """Content blocks for a message's files and the thread before it. They name whatever it could not get."""


class Watcher:
    """Told how runs go, for previews and figures. Nothing depends on it, and no method may block or raise."""

    def committed(self, run: Run, entries: Sequence[Entry]) -> None:
        """`run` is as those entries left it. Those that a crash would only repeat are told before their commit."""

    def asking(self, run: Run, talk: str) -> None:
        """A request begins whose text, if it ends the conversation, will be posted."""

    def text(self, run: Run, talk: str, piece: str) -> None:
        """A piece of that text."""

    def left(self, run: Run) -> None:
        """This process is no longer working on it, for whatever reason."""


@dataclass
class Deployment:
    config: Config
    clock: Clock
    store: Store
    models: Models
    tools: Tools
    directory: Directory
    reader: Reader | None = None
    watchers: list[Watcher] = field(default_factory=list)
