"""Logs: one line for each entry, on standard error, with secrets blanked. JSON unless a person is watching."""

import logging
import sys
import traceback
from types import TracebackType
from typing import TextIO

import structlog

from runtime.config.secrets import Secrets


def configure(secrets: Secrets, level: int = logging.INFO, out: TextIO | None = None) -> None:
    out = out or sys.stderr
    stamped: list[structlog.typing.Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper("iso"),
        structlog.processors.ExceptionRenderer(_where_raised),
    ]
    render = structlog.dev.ConsoleRenderer() if out.isatty() else structlog.processors.JSONRenderer()
    shown: list[structlog.typing.Processor] = [render, lambda _, __, line: secrets.scrub(line)]
    structlog.configure(
        processors=[*stamped, *shown],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(out),
    )
    # Below warnings, the libraries log what people wrote.
    handler, libraries = logging.StreamHandler(out), structlog.stdlib.ProcessorFormatter
    chain = [*stamped, _without_values]
    handler.setFormatter(libraries(foreign_pre_chain=chain, processors=[libraries.remove_processors_meta, *shown]))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)


def _where_raised(exc_info: tuple[type[BaseException], BaseException, TracebackType | None]) -> str:
    """A traceback with each error's type, and not its message, which may quote whatever was being handled."""
    parts: list[str] = []
    error: traceback.TracebackException | None = traceback.TracebackException(*exc_info)
    raised: BaseException | None = exc_info[1]
    while error and raised:
        parts.insert(0, f"{''.join(error.stack.format())}{type(raised).__qualname__}")
        error, raised = error.__cause__ or error.__context__, raised.__cause__ or raised.__context__
    return "\nwhich led to\n".join(parts)


def _without_values(_: object, __: str, entry: structlog.typing.EventDict) -> structlog.typing.EventDict:
    """What a library fills into its message may be a whole payload. asyncio adds an error's text on later lines."""
    record: logging.LogRecord = entry["_record"]
    return {**entry, "event": str(record.msg).partition("\n")[0], "logger": record.name}
