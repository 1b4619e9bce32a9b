"""Structured logs on standard error: JSON, or pretty on a terminal."""

import asyncio
import atexit
import json
import logging
import os
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, MutableMapping
from datetime import UTC, datetime
from functools import cache, partial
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
BACKLOG_CHARACTERS = 4 * 2**20
EXIT_SECONDS = 2
"""How long an exit waits for the reader to take the last lines."""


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

    def __init__(self, write: Callable[[str], None]) -> None:
        self._write_text = write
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
        self._write_text("\n".join(lines) + "\n")

    debug = info = warning = error = exception = _add


def _write(stream: TextIO, text: str) -> None:
    """What cannot be written is dropped: a full disk under the logs must not stop a match."""
    try:
        stream.write(text)
        stream.flush()
    except OSError:
        LINES.dropped += text.count("\n")


class _Relay:
    """Writes from a thread of its own, and drops lines while the reader is too far behind."""

    def __init__(self, stream: TextIO) -> None:
        # Python locks sys.stderr when it exits, so a thread must not be stuck in that one.
        self._stream = os.fdopen(
            stream.fileno(), "w", encoding=stream.encoding, errors=stream.errors, closefd=False
        )
        self._changed = threading.Condition()
        self._waiting: list[str] = []
        self._size = self._dropped = 0
        threading.Thread(target=self._run, name="log", daemon=True).start()
        atexit.register(self._finish)

    def write(self, text: str) -> None:
        with self._changed:
            if self._size > BACKLOG_CHARACTERS:
                self._dropped += text.count("\n")
                LINES.dropped += text.count("\n")
            else:
                self._waiting.append(text)
                self._size += len(text)
                self._changed.notify_all()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
                text, self._waiting = "".join(self._waiting), []
            _write(self._stream, text)
            with self._changed:
                self._size -= len(text)
                if self._dropped and self._size <= BACKLOG_CHARACTERS:
                    count, self._dropped = self._dropped, 0
                    structlog.get_logger().warning("log_lines_dropped", count=count)
                self._changed.notify_all()

    def _finish(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._size, EXIT_SECONDS)


_relay = cache(_Relay)


class _LibraryLines(logging.Handler):
    """Python would write these straight to standard error."""

    def emit(self, record: logging.LogRecord) -> None:
        structlog.get_logger().warning(
            "library_warning", source=record.name, text=self.format(record)
        )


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
    # Only a pipe, a socket or a terminal has a reader, who may stop reading.
    has_reader = sys.stderr.isatty() or not sys.stderr.seekable()
    writer = _Writer(_relay(sys.stderr).write if has_reader else partial(_write, sys.stderr))
    logging.lastResort = _LibraryLines(logging.WARNING)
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
