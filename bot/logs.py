"""Logs: one line for each entry, on standard error, with secrets blanked. JSON unless a person is watching."""

import logging
import sys

import structlog

from runtime.config.secrets import Secrets


def configure(secrets: Secrets, level: int = logging.INFO) -> None:
    stamped: list[structlog.typing.Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper("iso"),
        structlog.processors.format_exc_info,
    ]
    render = structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer()
    shown: list[structlog.typing.Processor] = [render, lambda _, __, line: secrets.scrub(line)]
    structlog.configure(
        processors=[*stamped, *shown],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
    )
    # Below warnings, the libraries log what people wrote.
    handler, libraries = logging.StreamHandler(), structlog.stdlib.ProcessorFormatter
    handler.setFormatter(libraries(foreign_pre_chain=stamped, processors=[libraries.remove_processors_meta, *shown]))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
