"""Structured logs on standard error: JSON, or pretty on a terminal."""

import asyncio
import json
import logging
import sys
import time
from collections import Counter
from collections.abc import MutableMapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, TextIO

import orjson
import structlog

from turnlog.engine import require
from turnlog.engine.text import is_plain

LEVELS = ("debug", "info", "warning", "error")
LINES_A_SECOND = 200
"""For each event. Without a limit, a caller could fill the disk with its own refusals."""
UNLIMITED = ("command_accepted", "match_changed")
"""Each of these stands for an entry, which costs its caller far more than a line."""


class _Lines:
    """Counts errors, and drops the lines over the limit."""

    def __init__(self) -> None:
        self.errors = self.dropped = 0
        self._second = 0
        self._written: Counter[str] = Counter()
        self._untold: Counter[str] = Counter()

    def __call__(self, _: object, level: str, event: dict[str, Any]) -> dict[str, Any]:
        if (name := event["event"]) in UNLIMITED:
            return event
        self.errors += level in ("error", "exception")
        if (second := int(time.monotonic())) != self._second:
            self._second, self._written = second, Counter()
        self._written[name] += 1
        if self._written[name] > LINES_A_SECOND:
            self.dropped += 1
            self._untold[name] += 1
            raise structlog.DropEvent
        if untold := self._untold.pop(name, 0):
            event["dropped_before"] = untold
        return event


LINES = _Lines()


class _Writer:
    """Writes the lines of one turn of the event loop together, since a group commit makes many."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._waiting: list[str] = []

    def _add(self, line: str) -> None:
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            self._write([line])
            return
        if not self._waiting:
            loop.call_soon(self._flush)
        self._waiting.append(line)

    def _flush(self) -> None:
        lines, self._waiting = self._waiting, []
        self._write(lines)

    def _write(self, lines: list[str]) -> None:
        """What cannot be written is dropped: a full disk under the logs must not stop a match."""
        with suppress(OSError):
            self._stream.write("\n".join(lines) + "\n")
            self._stream.flush()

    debug = info = warning = error = exception = _add


def configure_logs(level: str, style: str) -> None:
    require(level in LEVELS, "log_level", f"must be one of {', '.join(LEVELS)}")
    require(style in ("auto", "json", "pretty"), "log_format", "must be json, pretty or auto")
    # Neither renderer may show a traceback's local variables, among which are seeds.
    processors: list[Any] = [LINES, structlog.processors.add_log_level]
    if style == "pretty" or (style == "auto" and sys.stderr.isatty()):
        renderer = structlog.dev.ConsoleRenderer(
            colors=sys.stderr.isatty(), exception_formatter=structlog.dev.plain_traceback
        )
        processors += [structlog.processors.TimeStamper(fmt="iso"), _escape_controls, renderer]
    else:
        processors += [structlog.processors.format_exc_info, _as_json]
    writer = _Writer(sys.stderr)
    structlog.configure(
        processors=processors,
        wrapper_class=structlog.make_filtering_bound_logger(getattr(logging, level.upper())),
        logger_factory=lambda *_: writer,
        cache_logger_on_first_use=True,
    )


def _as_json(_: object, __: str, event: MutableMapping[str, Any]) -> str:
    event["timestamp"] = datetime.now(UTC)
    line = orjson.dumps(event, default=repr, option=orjson.OPT_UTC_Z).decode()
    # Outside ASCII lie characters that some readers take for the end of a line.
    return line if line.isascii() else json.dumps(orjson.loads(line))


def _escape_controls(_: object, __: str, event: MutableMapping[str, Any]) -> dict[str, Any]:
    return {
        name: ascii(value) if isinstance(value, str) and not is_plain(value) else value
        for name, value in event.items()
    }
