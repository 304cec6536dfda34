"""A CPU profile of a bot, taken inside its process: `python -m benchmarks.probe FILE MODULE [ARGUMENT...]`.

SIGUSR1 begins a profile and SIGUSR2 writes it. Samples follow CPU time, so other load hardly skews them.
"""

import ctypes
import gc
import json
import re
import runpy
import signal
import sqlite3
import sys
import time
from collections import Counter
from functools import cache
from pathlib import Path
from types import CodeType, FrameType

from sqlalchemy import Engine, event

LAYERS = {
    "garbage collection": "benchmarks/probe.py:_collected",
    "store": "runtime/store/",
    "engine": "runtime/(engine|record|config|clock|templates|sandbox|fields|ports)",
    "desk": "runtime/desk/",
    "model and tool adapters": "runtime/outside/",
    "Slack front and courier": "bot/slack/",
    "HTTP front": "bot/web/",
    "SQLAlchemy": "sqlalchemy/",
    "aiosqlite and asyncpg": "aiosqlite/|asyncpg/",
    "Bolt": "slack_bolt/",
    "Slack client": "slack_sdk/",
    "anthropic": "anthropic/",
    "mcp": "mcp(_types)?/",
    "LangChain and LangGraph": "lang(chain|graph|smith)",
}
"""A sample counts for the innermost of these on its stack, so each includes the HTTP and JSON work that it asks for."""
_NANOSECONDS = 2_000_000
_LIBC = ctypes.CDLL(None)


def _collected(*_: object) -> None:
    """A sample that falls due during a collection is taken here, not in whatever code set it off."""


@cache
def _name(code: CodeType) -> str:
    path = re.sub(r".*/(site-packages|python3\.\d+)/", "", code.co_filename)
    return f"{path.removeprefix(f'{Path(__file__).parents[1]}/')}:{code.co_qualname}"


class Probe:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._stacks: Counter[tuple[str, ...]] = Counter()
        self._statements: Counter[str] = Counter()
        self._sampled = self._others = 0.0
        event.listen(Engine, "connect", self._count_rows)
        for number, handler in {signal.SIGUSR1: self._begin, signal.SIGUSR2: self._end}.items():
            signal.signal(number, handler)
        signal.signal(signal.SIGALRM, self._sample)
        gc.callbacks.append(_collected)
        # `setitimer` would count SQLite's threads too, and so sample this one while it only waits for them.
        self._timer = ctypes.c_void_p()
        _LIBC.timer_create(time.CLOCK_THREAD_CPUTIME_ID, None, ctypes.byref(self._timer))

    def _count_rows(self, connection: object, _: object) -> None:
        if isinstance(connection, sqlite3.Connection):
            connection.set_trace_callback(lambda sql: self._statements.update([" ".join(sql.split(" ", 3)[:3])]))

    def _sample_every(self, nanoseconds: int) -> None:
        _LIBC.timer_settime(self._timer, 0, (ctypes.c_long * 4)(0, nanoseconds, 0, nanoseconds), None)

    def _begin(self, *_: object) -> None:
        self._stacks.clear()
        self._statements.clear()
        self._sampled, self._others = time.thread_time(), time.process_time() - time.thread_time()
        self._sample_every(_NANOSECONDS)

    def _sample(self, _: int, frame: FrameType | None) -> None:
        spent, stack = time.thread_time() - self._sampled, []
        while frame:
            stack.append(_name(frame.f_code))
            frame = frame.f_back
        self._stacks[tuple(stack)] += spent
        self._sampled = time.thread_time()

    def _end(self, *_: object) -> None:
        self._sample_every(0)
        layers = Counter({"other threads (SQLite itself)": time.process_time() - time.thread_time() - self._others})
        functions: Counter[str] = Counter()
        for stack, spent in self._stacks.items():
            found = ((layer, name) for name in stack for layer, path in LAYERS.items() if re.match(path, name))
            layer, name = next(found, ("event loop and sockets", stack[0] if stack else ""))
            layers[layer] += spent
            functions[name] += spent
        folded = (f"{';'.join(reversed(stack))} {round(spent * 1e6)}\n" for stack, spent in self._stacks.items())
        self._file.with_suffix(".folded").write_text("".join(folded))
        draft = self._file.with_suffix(".draft")
        draft.write_text(json.dumps({"layers": layers, "functions": functions, "statements": self._statements}))
        draft.rename(self._file)


if __name__ == "__main__":
    Probe(Path(sys.argv[1]))
    sys.argv = sys.argv[2:]
    runpy.run_module(sys.argv[0], run_name="__main__")
