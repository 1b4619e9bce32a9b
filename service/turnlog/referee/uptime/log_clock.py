"""The time that entries and deadlines go by. It follows the database's clock, but not its steps.

When that clock jumps, the log's time runs on unbroken, and the difference is stored as a skew that
every node adds. So no deadline comes sooner or later. The skew then wears off without harm.
"""

import time
from typing import NamedTuple

from turnlog.store.uptime import Shared

STEP = 500
"""Milliseconds. A smaller difference is drift, and is followed."""
SLOW_READING = 100
"""Milliseconds. A reading of the database's clock that took longer says too little."""
PATIENCE = 5 * 60_000
"""How long the database's clock must stay ahead before the log's time jumps to it. The jump cannot
be undone, and is credited as an outage."""
SLEW, SLEW_EVERY = 50, 10_000
"""The log's time cannot go back, so it runs 0.5% slow until the database's clock catches up."""

# The usual monotonic clock of Linux stands still while the machine sleeps.
_STEADY = getattr(time, "CLOCK_BOOTTIME", getattr(time, "CLOCK_MONOTONIC", None))


def steady_millis() -> int:
    """From a clock that nobody can set."""
    return (time.monotonic_ns() if _STEADY is None else time.clock_gettime_ns(_STEADY)) // 1_000_000


class Reading(NamedTuple):
    steady_before: int
    database_time: int
    steady_after: int


class LogClock(NamedTuple):
    offset: int | None = None
    """From the steady clock to the log's time. None until the first reading."""
    skew: int = 0
    skew_since: int = 0
    """When this node, by its steady clock, first saw about this skew."""
    step: int = 0
    """How far the last reading found the database's clock to have jumped."""

    def time_at(self, steady: int) -> int:
        return steady + (self.offset or 0)

    def after(self, reading: Reading, shared: Shared) -> "LogClock":
        steady = (reading.steady_before + reading.steady_after) // 2
        skew, step = shared.clock_skew, 0
        now = reading.database_time + skew
        if self.offset is not None:
            own = self.time_at(steady)
            if reading.steady_after - reading.steady_before > SLOW_READING:
                return self._replace(offset=max(own, shared.alive) - steady, skew=skew, step=0)
            if abs(now - own) > STEP:
                now, step = own, now - own
        if shared.alive > now + STEP:
            # Another node has jumped ahead, or the clock was put back while no node ran.
            now, step = shared.alive, 0 if self.offset is not None else now - shared.alive
        skew = now - reading.database_time
        since = (
            self.skew_since if self.offset is not None and abs(skew - self.skew) <= STEP else steady
        )
        if abs(skew) <= SLEW or (skew < 0 and steady - since >= PATIENCE):
            skew = 0
        elif skew > 0 and now // SLEW_EVERY != shared.alive // SLEW_EVERY:
            skew -= SLEW
        return LogClock(reading.database_time + skew - steady, skew, since, step)
