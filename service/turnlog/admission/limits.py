"""What one caller may have waiting at once. Beyond it, work would only pile up in memory."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from turnlog.admission.shares import Share, Tenant
from turnlog.failures import Failure
from turnlog.v1.errors_pb2 import ERROR_REASON_OVERLOADED, ERROR_REASON_RATE_LIMITED

CALL_SECONDS, MESSAGE_SECONDS, BYTE_SECONDS = 0.0002, 0.0001, 1e-8
"""What a port spends on a call, a message and a byte, where no timer of ours sees it."""

# For a player's token.
MAX_PLAYER_MESSAGE_BYTES, MAX_PLAYER_BATCH_BYTES = 32 * 1024, 256 * 1024
"""They are checked before parsing, which multiplies a size."""
RUNNING_CALLS = 2
"""For each RPC, so that a player's reads never hold up its own moves."""
WAITING_CALLS = 1000
BUSY_STREAMS = 50
"""Open streams other than watches. Each may hold a whole message."""
PENDING_COMMANDS = 4
"""So that its opponent never queues behind many."""
LOG_LINES_A_SECOND = 10

STREAM_WINDOW, PLAYER_STREAM_WINDOW = 1000, 32
"""Unanswered commands on one Play stream, beyond which the server stops reading it."""

# For any other token.
READS_AT_ONCE, SLOW_READ_SECONDS = 8, 1
"""Requests that have been asked for and not yet parsed, each of up to 4 MiB. A slow one gives up
its place, so that a dying connection shuts out none of the caller's others."""

# For one commit. A move that arrives while it is being decided or saved waits for the next.
GROUP_JOBS = 1000
JOBS_FOR_ONE_MATCH = 64
"""So that a long queue for one match does not keep the others waiting."""
GROUP_SECONDS, GROUP_SECONDS_WITH_RIVALS = 0.02, 0.002
"""Of deciding. Where saving takes longer than that, deciding may take as long as saving."""


def lane(share: Share, name: str, width: int = RUNNING_CALLS) -> asyncio.Semaphore:
    """Lets only a few of one caller's pieces of one kind of work run at once."""
    if name not in share.lanes:
        share.lanes[name] = asyncio.Semaphore(width)
    return share.lanes[name]


class Place:
    """One of the few in which a service's requests are read. Leaving it again does nothing."""

    __slots__ = ("_places", "_timer", "on_slow")

    def __init__(self, share: Share) -> None:
        self._places = lane(share, "reading", READS_AT_ONCE)
        self._timer: asyncio.TimerHandle | None = None
        self.on_slow: Callable[[], None] | None = None

    async def take(self) -> None:
        await self._places.acquire()
        self._timer = asyncio.get_running_loop().call_later(SLOW_READ_SECONDS, self._give_up)

    def leave(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None
            self._places.release()

    def _give_up(self) -> None:
        self.leave()
        if self.on_slow:
            self.on_slow()


def charge_for_message(share: Share, size: int) -> None:
    share.charge(MESSAGE_SECONDS + size * BYTE_SECONDS)


@asynccontextmanager
async def player_call(share: Share, rpc: str) -> AsyncIterator[None]:
    if share.open["calls"] >= WAITING_CALLS:
        raise _too_many(f"calls waiting for an answer; the limit is {WAITING_CALLS:,}")
    with opened(share, "calls"):
        async with lane(share, rpc):
            yield


class opened:
    """Counts a call or a stream while it lasts."""

    __slots__ = ("_kind", "_share")

    def __init__(self, share: Share, kind: str) -> None:
        self._share, self._kind = share, kind

    def __enter__(self) -> None:
        share, kind = self._share, self._kind
        if kind == "streams" and share.is_player and share.open[kind] >= BUSY_STREAMS:
            raise _too_many(f"open streams besides watches; the limit is {BUSY_STREAMS}")
        share.open[kind] += 1
        share.charge(CALL_SECONDS)

    def __exit__(self, *_: object) -> None:
        self._share.open[self._kind] -= 1


def _too_many(what: str) -> Failure:
    return Failure(ERROR_REASON_RATE_LIMITED, f"This token has too many {what}. Slow down.")


def may_log_refusal(share: Share) -> bool:
    """Keeps one player's refusals from crowding everyone else's out of the log."""
    second, (earlier, lines) = int(time.monotonic()), share.logged
    share.logged = second, lines + 1 if second == earlier else 1
    return share.logged[1] <= LOG_LINES_A_SECOND or not share.is_player


class PendingJobs:
    """Counts the jobs that have no answer yet. At the limit, only those are shed whose namespace
    has its equal part of it, and whose caller has its part of that."""

    def __init__(self, limit: int) -> None:
        self.total = 0
        self._limit = limit
        self._callers: dict[Tenant, int] = {}
        """How many of each namespace's callers have any."""

    def add(self, share: Share | None) -> None:
        if share is not None:
            tenant = share.tenant
            if self.total >= self._limit and self._has_its_part(share):
                raise Failure(ERROR_REASON_OVERLOADED, "The server is overloaded. Try again.")
            if not share.pending:
                self._callers[tenant] = self._callers.get(tenant, 0) + 1
            share.pending += 1
            tenant.pending += 1
        self.total += 1

    def remove(self, share: Share | None) -> None:
        self.total -= 1
        if share is not None:
            tenant = share.tenant
            share.pending -= 1
            tenant.pending -= 1
            if not tenant.pending:
                del self._callers[tenant]
            elif not share.pending:
                self._callers[tenant] -= 1

    def _has_its_part(self, share: Share) -> bool:
        tenant = share.tenant
        if tenant.pending * len(self._callers) < self._limit:
            return False
        has_callers_part = share.pending * self._callers[tenant] >= tenant.pending
        return has_callers_part or tenant.pending >= 2 * self._limit
