"""What all the callers with no valid token may have between them: work, time and connections."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

REQUESTS_A_SECOND = 500
WAITING_REQUESTS = 1000
METRICS_SECONDS = 0.2
"""Between two readings of the metrics, each of which costs as much as a dozen requests."""

REQUEST_SECONDS = 10
"""To send a first call, and on HTTP each request. With a token, only the headers count."""
REQUEST_PIECES = 32
"""The reads and chunks that an HTTP request may come in. Each costs the same, however small."""
BYTES_A_PIECE = 256
"""With a token, a body may have one more chunk for each so many bytes."""

MESSAGE_BYTES = 4096
"""Of a health check, or a question to reflection."""
UNREAD_MESSAGES = 16
"""gRPC takes in up to a whole message before its size can be checked."""
STREAMS, TRUSTED_STREAMS = 8, 1000
"""Of those two services, on one connection. A trusted one may be a proxy's."""

CONNECTIONS = 1000
"""On each port."""
GRACE_SECONDS = 2
"""For a new connection to show a token before it counts, as when all watchers come back at once."""


class Pace:
    """Spaces requests out. A refusal costs as much as an answer, so only waiting slows a flood.

    Each pause begins when the turn before it was given, so a node that is behind gives fewer.
    """

    def __init__(self) -> None:
        self._waiting: deque[asyncio.Future[bool]] = deque()
        self._is_pausing = False

    async def turn(self) -> bool:
        """False, at once, if too many are waiting. One that gives up does not free its place."""
        if len(self._waiting) >= WAITING_REQUESTS:
            return False
        self._waiting.append(turn := asyncio.Future[bool]())
        if not self._is_pausing:
            self._give_turn()
        return await turn

    def _give_turn(self) -> None:
        self._is_pausing = bool(self._waiting)
        if self._waiting:
            if not (turn := self._waiting.popleft()).done():
                turn.set_result(True)
            asyncio.get_running_loop().call_later(1 / REQUESTS_A_SECOND, self._give_turn)


class Reads:
    """The oldest unfinished read gives way to a new one, so that slow senders shut nobody out."""

    def __init__(self) -> None:
        self._reads: list[asyncio.Timeout] = []

    @asynccontextmanager
    async def reading(self) -> AsyncIterator[None]:
        """Raises TimeoutError if it has to give way."""
        async with asyncio.timeout(None) as read:
            if len(self._reads) >= UNREAD_MESSAGES:
                self._reads.pop(0).reschedule(0)
            self._reads.append(read)
            try:
                yield
            finally:
                if read in self._reads:
                    self._reads.remove(read)


@dataclass(eq=False, slots=True)
class Connection:
    since: float = field(default_factory=time.monotonic)
    has_called: bool = False
    is_trusted: bool = False
    """Whether it has carried a valid token."""
    is_flooding: bool = False
    streams: int = 0


def unwelcome(
    connections: Iterable[Connection], open_files: int, *, is_short_of_files: bool
) -> set[Connection]:
    """Those of one port to close. `open_files` is the process's limit."""
    now, strangers = time.monotonic(), {each for each in connections if not each.is_trusted}
    closing = {
        each
        for each in strangers
        if each.is_flooding or (not each.has_called and now - each.since > REQUEST_SECONDS)
    }
    counted = [c for c in strangers - closing if is_short_of_files or now - c.since > GRACE_SECONDS]
    counted.sort(key=lambda each: (each.has_called, each.since), reverse=True)
    return closing.union(
        counted[min(CONNECTIONS, open_files // (32 if is_short_of_files else 8)) :]
    )
