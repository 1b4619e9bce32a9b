"""The server's end of its history workers, which anyio starts, reuses and kills."""

import asyncio
import math
import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property, partial
from typing import Any

import anyio
import structlog
from anyio import to_process
from anyio.from_thread import BlockingPortal, start_blocking_portal

from turnlog.admission.shares import Share
from turnlog.failures import Failure
from turnlog.server.history import worker
from turnlog.v1.errors_pb2 import ERROR_REASON_OVERLOADED, ERROR_REASON_SERVER_FAULT

logger = structlog.get_logger()


class Workers:
    """Runs every read that it is given at once. A worker ends when the server does."""

    def __init__(self, location: worker.Location) -> None:
        self._location = location
        self._open = ExitStack()

    async def run(
        self, share: Share, seconds: float, read: Callable[..., Any], args: tuple[Any, ...]
    ) -> Any:
        """A worker that takes more than `seconds` is taken to hang, and is killed."""
        began, outcome = time.monotonic(), None
        try:
            started = self._portal.start_task_soon(self._run, seconds, read, args)
            outcome = await asyncio.wrap_future(started)
        except TimeoutError:
            logger.error("history_worker_hung", read=read.__name__, seconds=seconds)
            raise Failure(ERROR_REASON_OVERLOADED, "The read took too long. Try again.") from None
        finally:
            held = time.monotonic() - began
            share.charge(outcome.seconds if outcome else held, held)
        for line in outcome.log_lines:
            getattr(logger, line.pop("log_level"))(**line)
        if outcome.failure is None:
            return outcome.result
        reason, message, metadata, trace = outcome.failure
        if reason == ERROR_REASON_SERVER_FAULT:
            raise RuntimeError(f"A history worker failed:\n{trace}")
        raise Failure(reason, message, **metadata)

    def close(self) -> None:
        self._open.close()

    @cached_property
    def _portal(self) -> BlockingPortal:
        """A plain event loop in a thread. uvloop would start a process by a true fork, which
        gRPC does not survive."""
        os.environ["PYTHONSAFEPATH"] = "1"  # A worker must import nothing from the current folder.
        portal = self._open.enter_context(start_blocking_portal(name="history"))
        self._open.callback(portal.call, portal.stop, True)
        return portal

    async def _run(
        self, seconds: float, read: Callable[..., Any], args: tuple[Any, ...]
    ) -> worker.Outcome:
        """If the process dies, as when the system is short of memory, a new one has a try."""
        call = partial(worker.run, self._location, read, args)
        unlimited = anyio.CapacityLimiter(math.inf)
        with anyio.fail_after(seconds):
            try:
                return await to_process.run_sync(call, cancellable=True, limiter=unlimited)
            # anyio raises the second if a worker dies as it starts.
            except (anyio.BrokenWorkerProcess, ProcessLookupError):
                logger.error("history_worker_died")
                return await to_process.run_sync(call, cancellable=True, limiter=unlimited)
