"""Notices a stream whose heartbeats have stopped.

Pings do not show that, since a proxy answers them itself whatever has become of the node.
"""

import threading
import time
from collections.abc import Iterable
from typing import Any

import grpc

from turnlog.client.errors import Unavailable
from turnlog.common.connections import HEARTBEAT_HEADER

GRACE_SECONDS = 5
CHECK_SECONDS = 0.5


def silence_limit(headers: Iterable[Any] | None) -> float | None:
    """Seconds to wait for a stream's next message. None for Play, which has no heartbeats."""
    for name, value in headers or ():
        if name == HEARTBEAT_HEADER and value.isdecimal() and len(value) < 16:
            return 2 * int(value) / 1000 + GRACE_SECONDS
    return None


def fell_silent(server: str) -> Unavailable:
    return Unavailable(f"The heartbeats from {server} have stopped.", grpc.StatusCode.UNAVAILABLE)


class Watchdog:
    """Gives blocking reads a timeout, with one thread that runs while any of them waits."""

    def __init__(self) -> None:
        self._deadlines: dict[Any, float] = {}
        self._lock = threading.Lock()
        self._running = False

    def read(self, call: Any, seconds: float | None) -> Any:
        """The call's next message, or None at its end. A TimeoutError leaves it cancelled."""
        if seconds is None:
            return next(call, None)
        with self._lock:
            self._deadlines[call] = time.monotonic() + seconds
            if not self._running:
                threading.Thread(target=self._run, name="turnlog-watchdog", daemon=True).start()
                self._running = True
        try:
            return next(call, None)
        except grpc.RpcError:
            if call not in self._deadlines:
                raise TimeoutError from None
            raise
        finally:
            with self._lock:
                self._deadlines.pop(call, None)

    def _run(self) -> None:
        while True:
            time.sleep(CHECK_SECONDS)
            with self._lock:
                now = time.monotonic()
                for call in [call for call, due in self._deadlines.items() if due <= now]:
                    del self._deadlines[call]
                    call.cancel()
                if not self._deadlines:
                    self._running = False
                    return


WATCHDOG = Watchdog()
