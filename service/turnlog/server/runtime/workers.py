"""`--workers`: several equal nodes behind one port, and the process that keeps them running."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

import structlog
from eventsourcing.persistence import PersistenceError

from turnlog.engine import Invalid
from turnlog.server.addresses import listening_socket, split_address
from turnlog.store.database import StoreRefused

RESTART_SECONDS = 1

Work = Callable[[int, Callable[[], None]], None]
"""Runs the worker with this number until SIGTERM, and calls back once it is serving."""

logger = structlog.get_logger()


def claim_address(listen: str, flag: str = "--listen") -> str:
    """Workers share their port, so they would share it with a stranger too. This does not."""
    with listening_socket(listen, flag) as probe:
        return f"{split_address(listen)[0]}:{probe.getsockname()[1]}"


def supervise(count: int, work: Work, on_ready: Callable[[], None]) -> None:
    """Run until SIGTERM or SIGINT. A worker that dies is replaced."""
    stopping: list[int] = []
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda received, _: stopping.append(received))
    workers = [_start(work, number) for number in range(count)]
    try:
        for _, reports in workers:
            if failure := _first_report(reports):
                raise Invalid("", f"A worker could not start. {failure}")
        on_ready()
        while not stopping:
            wait([process.sentinel for process, _ in workers], timeout=0.1)
            for number, (process, reports) in enumerate(workers):
                if not process.is_alive() and not stopping:
                    logger.error("worker_died", worker=number, exit_code=process.exitcode)
                    reports.close()
                    time.sleep(RESTART_SECONDS)
                    workers[number] = _start(work, number)
    finally:
        for process, _ in workers:
            process.terminate()
        for process, _ in workers:
            process.join()


def _start(work: Work, number: int) -> tuple[BaseProcess, Connection]:
    context = multiprocessing.get_context("spawn")  # gRPC does not survive a fork.
    ours, theirs = context.Pipe()
    process = context.Process(target=_run, args=(work, number, theirs))
    process.start()
    theirs.close()
    return process, ours


def _first_report(reports: Connection) -> str:
    try:
        return str(reports.recv())
    except EOFError:
        return "It exited."


def _run(work: Work, number: int, supervisor: Connection) -> None:
    threading.Thread(target=_stop_with, args=[supervisor], daemon=True).start()
    try:
        work(number, lambda: supervisor.send(""))
    except (Invalid, StoreRefused, PersistenceError) as error:
        logger.error("worker_failed", worker=number, error=str(error))
        supervisor.send(str(error))


def _stop_with(supervisor: Connection) -> None:
    """The pipe closes when the supervisor dies, even by kill -9."""
    with suppress(EOFError, OSError):
        supervisor.recv()
    os.kill(os.getpid(), signal.SIGTERM)
