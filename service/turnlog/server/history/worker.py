"""A process that runs long reads, so that they never hold the server's interpreter lock.

It takes pickled calls on standard input, and ends when that closes, even if the server was killed.
"""

import os
import pickle
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import structlog
from eventsourcing.persistence import PersistenceError

from turnlog.failures import Failure, as_failure
from turnlog.registry import installed_games
from turnlog.server.telemetry.logs import configure_logs
from turnlog.store.backends.sqlite import SQLite
from turnlog.store.database import Database, StoreRefused
from turnlog.store.store import Store
from turnlog.v1.errors_pb2 import ERROR_REASON_SERVER_FAULT

NICENESS = 10

logger = structlog.get_logger()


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


class Worker:
    """The server's end of one process. It blocks, and runs one read at a time."""

    def __init__(self, location: Location) -> None:
        self._location = location
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, read: Callable[..., Any], *args: Any) -> Any:
        """If the process dies, as when the system is short of memory, a new one has a try."""
        try:
            return self._run(read, args)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            logger.error("history_worker_died")
            self.close()
            return self._run(read, args)

    def _run(self, read: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        if self._process is None or self._process.poll() is not None:
            self.close()
            command = [sys.executable, "-P", "-c", f"import {__name__} as w; w.serve()"]
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        calls, answers = self._process.stdin, self._process.stdout
        assert calls is not None
        assert answers is not None
        pickle.dump((self._location, read, args), calls)
        calls.flush()
        result, failure = pickle.load(answers)
        if failure is None:
            return result
        reason, message, metadata, trace = failure
        if reason == ERROR_REASON_SERVER_FAULT:
            raise RuntimeError(f"A history worker failed:\n{trace}")
        raise Failure(reason, message, **metadata)

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(OSError), process:
                process.kill()


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then drains.
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A game's own code may print.
    configure_logs("error", "json")
    store = None
    answer: tuple[Any, Any]
    with suppress(EOFError, BrokenPipeError):
        while True:
            location, read, args = pickle.load(sys.stdin.buffer)
            try:
                store = store or Store(location.open(), installed_games())
                answer = read(store, *args), None
                store.log.forget_unsaved_snapshots()
            except Exception as error:
                failure = as_failure(
                    PersistenceError() if isinstance(error, StoreRefused) else error
                )
                trace = traceback.format_exc()
                answer = None, (failure.reason, failure.message, failure.metadata, trace)
            pickle.dump(answer, answers)
            answers.flush()
