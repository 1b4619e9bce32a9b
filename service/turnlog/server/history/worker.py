"""What runs in a history worker: a process, so that a long read never holds the server's GIL."""

import os
import signal
import time
import traceback
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from eventsourcing.persistence import PersistenceError
from structlog.testing import capture_logs
from structlog.typing import EventDict

from turnlog.failures import as_failure
from turnlog.registry import installed_games
from turnlog.store.backends.sqlite import SQLite
from turnlog.store.database import Database, StoreRefused
from turnlog.store.store import Store

NICENESS = 10


class Location(NamedTuple):
    """Where the database is. It may hold a password, so it is no argument of the process."""

    url: str
    path: Path
    at_rest: bool = False

    def open(self) -> Database:
        if not self.url:
            return SQLite(self.path, read_only=True, at_rest=self.at_rest)
        from turnlog.store.backends.postgres import Postgres  # Slow to import.

        return Postgres(self.url, create=False, read_only=True)


class Outcome(NamedTuple):
    result: Any
    failure: tuple[Any, str, dict[str, str], str] | None
    """Its reason, message, metadata and traceback."""
    seconds: float
    """Of the processor."""
    log_lines: list[EventDict]
    """The server writes them."""


def run(location: Location, read: Callable[..., Any], args: tuple[Any, ...]) -> Outcome:
    _settle_in()
    began, result, failure = time.process_time(), None, None
    with capture_logs() as log_lines:
        try:
            store = _store_at(location)
            result = read(store, *args)
            store.log.forget_unsaved_snapshots()
        except Exception as error:
            known = as_failure(PersistenceError() if isinstance(error, StoreRefused) else error)
            failure = known.reason, known.message, known.metadata, traceback.format_exc()
    return Outcome(result, failure, time.process_time() - began, log_lines)


@cache
def _settle_in() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then drains.
    if hasattr(os, "nice"):
        os.nice(NICENESS)


@cache
def _store_at(location: Location) -> Store:
    return Store(location.open(), installed_games())
