"""Structured logs on standard error: JSON, or pretty on a terminal."""

import logging
import sys
from collections.abc import MutableMapping
from typing import Any, TextIO

import structlog

from turnlog.engine import require

LEVELS = ("debug", "info", "warning", "error")


class _Writer:
    """Drops a line that cannot be written: a full disk under the logs must not stop a match."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def _write(self, line: str) -> None:
        try:
            self._stream.write(line + "\n")
            self._stream.flush()
        except OSError:
            pass

    debug = info = warning = error = exception = _write


def configure_logs(level: str, style: str) -> None:
    require(level in LEVELS, "log_level", f"must be one of {', '.join(LEVELS)}")
    require(style in ("auto", "json", "pretty"), "log_format", "must be json, pretty or auto")
    processors: list[Any] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
    ]
    # Neither renderer may show a traceback's local variables, among which are seeds.
    if style == "pretty" or (style == "auto" and sys.stderr.isatty()):
        renderer = structlog.dev.ConsoleRenderer(
            colors=sys.stderr.isatty(), exception_formatter=structlog.dev.plain_traceback
        )
        processors += [_escape_controls, renderer]
    else:
        processors += [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    structlog.configure(
        processors=processors,
        wrapper_class=structlog.make_filtering_bound_logger(getattr(logging, level.upper())),
        logger_factory=lambda *_: _Writer(sys.stderr),
        cache_logger_on_first_use=True,
    )


def _escape_controls(_: object, __: str, event: MutableMapping[str, Any]) -> dict[str, Any]:
    return {
        name: ascii(value) if isinstance(value, str) and not value.isprintable() else value
        for name, value in event.items()
    }
