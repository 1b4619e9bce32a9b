"""Notices when this node is behind: when a move that was sent to it might not get stored.

It knows no causes, only signs: the event loop is late, the threads that load or commit matches are
stuck, calls wait unread inside gRPC, or a caller's change could not be loaded or committed.
"""

import asyncio
import time

from turnlog.referee.threads import Threads

TICK_SECONDS = 0.02
LATE_SECONDS = 0.1
QUEUED_SECONDS = 0.5
"""A shorter wait inside gRPC holds the clocks back, but adds up to no outage however often."""
CALM_TICKS = 5
"""After a delay, the time in which the calls that piled up are read."""
RETRY_SECONDS = 1.5
"""After a failure, the time in which its callers try again."""
OUTAGE_SECONDS = 1
"""A shorter delay holds the clocks back, but adds no entry to any match."""


class Pace:
    def __init__(self, threads: Threads) -> None:
        self._pools = threads.commit, threads.quick
        self._last_tick: float | None = None
        self._behind_since: float | None = None
        self._delayed_at = self._credited_until = self._retrying_until = 0.0
        self._calm_ticks = 0
        self.queued_since: float | None = None
        """Calls that arrived from then on may still be waiting inside gRPC."""

    async def keep_watch(self) -> None:
        try:
            while True:
                self._last_tick = time.monotonic()
                await asyncio.sleep(TICK_SECONDS)
                self._tick()
        finally:
            self._last_tick = None

    def behind_for(self) -> float:
        """In seconds. Every move that was sent before that has been read by now."""
        self._note_delay(now := time.monotonic())
        queued_since = max(self.queued_since or now, self._credited_until)
        return now - min(self._behind_since or now, queued_since)

    @property
    def is_outage(self) -> bool:
        """It stays so until the time has been credited, the last part of a long one included."""
        if self.behind_for() >= OUTAGE_SECONDS:
            return True
        has_gone_on = self._delayed_at - self._credited_until > LATE_SECONDS
        return has_gone_on and self._behind_since == self._credited_until

    def note_failure(self) -> None:
        self._fall_behind(now := time.monotonic())
        self._retrying_until = now + RETRY_SECONDS

    def note_commit(self) -> None:
        self._retrying_until = 0

    def note_credited(self, until: float) -> None:
        self._behind_since = self._credited_until = until

    def _tick(self) -> None:
        self._note_delay(now := time.monotonic())
        if self._behind_since is not None and now >= self._retrying_until:
            self._calm_ticks += 1
            if self._calm_ticks > CALM_TICKS and not self.is_outage:
                self._behind_since = None

    def _note_delay(self, now: float) -> None:
        tick_late_by = 0 if self._last_tick is None else now - self._last_tick - TICK_SECONDS
        delay = max(tick_late_by, self._pools[0].stuck_for(), self._pools[1].stuck_for())
        if delay > LATE_SECONDS:
            self._fall_behind(now - delay)
        if self.queued_since and now - self.queued_since > QUEUED_SECONDS:
            self._fall_behind(self.queued_since)

    def _fall_behind(self, since: float) -> None:
        since, self._calm_ticks = max(since, self._credited_until), 0
        self._behind_since = min(since, self._behind_since or since)
        self._delayed_at = time.monotonic()
