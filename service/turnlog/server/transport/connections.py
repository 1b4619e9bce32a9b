"""Closes the connections of strangers who stay too long, or are too many.

gRPC neither lists its connections nor offers a way to close one, and an HTTP connection is unseen
until its TLS handshake ends. So they are all found among the process's open files.
"""

import asyncio
import os
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from turnlog.admission.strangers import Connection, unwelcome

SWEEP_SECONDS, SHORTAGE_CHECK_SECONDS = 1, 0.1
SWEEP_SHARE, SHORTAGE_SWEEP_SHARE = 0.01, 0.1
"""Of a core. A node with very many files open sweeps less often."""
FILES_IN_A_SLICE = 32


class Ends(NamedTuple):
    port: int
    peer_host: str
    peer_port: int

    @classmethod
    def of(cls, port: int, peer_host: str, peer_port: int) -> "Ends":
        """An IPv4 peer is the same, whether or not it came to an IPv6 socket."""
        return cls(port, peer_host.removeprefix("::ffff:").partition("%")[0], peer_port)


class Connections:
    def __init__(self) -> None:
        self.ports: set[int] = set()
        self._known: dict[Ends, Connection] = {}
        self._cost = 0.0

    def calling(self, ends: Ends, *, has_token: bool) -> Connection:
        connection = self._get(ends)
        connection.has_called = True
        connection.is_trusted |= has_token
        return connection

    async def sweep(self) -> None:
        """Wait until a sweep is due, or files run short, and make it."""
        due = time.monotonic() + max(SWEEP_SECONDS, self._cost / SWEEP_SHARE)
        await asyncio.sleep(self._cost / SHORTAGE_SWEEP_SHARE)
        while True:
            await asyncio.sleep(SHORTAGE_CHECK_SECONDS)
            if (is_short := _is_short_of_files()) or time.monotonic() >= due:
                break
        self._cost, began = 0, time.thread_time()
        for step, _ in enumerate(self._sweep(is_short), start=1):
            if step % FILES_IN_A_SLICE == 0:
                self._cost += time.thread_time() - began
                await asyncio.sleep(0)
                began = time.thread_time()

    def _sweep(self, is_short: bool) -> Iterator[None]:
        """Yields after each file."""
        gone, found = set(self._known), {}
        for file in _open_files():
            if (ends := _ends_of(file)) and ends.port in self.ports:
                found[self._get(ends)] = file, ends
                gone.discard(ends)
            yield
        for ends in gone:
            del self._known[ends]
        for port in self.ports:
            at_port = (each for each, (_, ends) in found.items() if ends.port == port)
            for each in unwelcome(at_port, _file_limit(), is_short_of_files=is_short):
                file, ends = found[each]
                if not each.is_trusted and _ends_of(file) == ends:
                    _shut(file)
                yield

    def _get(self, ends: Ends) -> Connection:
        return self._known.get(ends) or self._known.setdefault(ends, Connection())


def hang_up(port: int) -> None:
    """End all of this process's connections on a port."""
    for file in _open_files():
        if (ends := _ends_of(file)) and ends.port == port:
            _shut(file)


def hang_up_from(address: bytes) -> None:
    """End the connections that this process has made to a local socket."""
    for file in _open_files():
        with suppress(OSError), _borrowed(file) as end:
            if end.getpeername() == address:
                _shut(file)


def _file_limit() -> int:
    return sys.maxsize if sys.platform == "win32" else os.sysconf("SC_OPEN_MAX")


def _is_short_of_files() -> bool:
    """A new file gets the lowest free number, so at least that many are open."""
    try:
        lowest = os.open(os.devnull, os.O_RDONLY)
    except OSError:
        return True
    os.close(lowest)
    return lowest > _file_limit() * 0.75


def _open_files() -> Iterator[int]:
    try:
        with os.scandir("/dev/fd") as files:
            yield from (int(file.name) for file in files)
    except FileNotFoundError:  # Windows has no such list.
        return
    except OSError:  # The list is itself a file to open.
        yield from range(_file_limit())


@contextmanager
def _borrowed(file: int) -> Iterator[socket.socket]:
    end = socket.socket(fileno=file)
    try:
        yield end
    finally:
        end.detach()


def _ends_of(file: int) -> Ends | None:
    with suppress(OSError), _borrowed(file) as end:
        if end.family in (socket.AF_INET, socket.AF_INET6):
            return Ends.of(end.getsockname()[1], *end.getpeername()[:2])
    return None


def _shut(file: int) -> None:
    """Its owner then finds it ended, and closes it."""
    with suppress(OSError), _borrowed(file) as end:
        end.shutdown(socket.SHUT_RDWR)
