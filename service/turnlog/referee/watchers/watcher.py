"""Walks along one match for a watcher or a delayed spectator.

A watcher is only a place in the log. It pulls the next entry when it is ready for one, so a
slow watcher has no queue to grow and holds nobody up.
"""

import asyncio
import math
import time
from collections import deque
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from turnlog.failures import Failure, Overrun
from turnlog.match.display.front_end import Screen
from turnlog.match.model.entry import OVER, Entry
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import SECOND
from turnlog.referee.live_match import LiveMatch
from turnlog.referee.watchers.updates import SharedUpdates, Style
from turnlog.v1 import errors_pb2 as reasons


class Update(NamedTuple):
    entry: Entry
    """Its body may have been left out."""
    message: bytes


class Source(NamedTuple):
    """Where one watcher's messages come from."""

    style: Style
    shared: SharedUpdates
    read: Callable[[int, int, bool], Awaitable[list[Update]]]
    """For the stored entries after one seq, as far as another at most. The flag says whether the
    watcher holds a scene."""


def cursor_lost(what: str) -> Failure:
    return Failure(
        reasons.ERROR_REASON_CURSOR_LOST,
        f"The log does not hold the entry that {what} names. If the database was restored from "
        "a backup, start again without it.",
    )


def _allow() -> None:
    pass


def _is_ordinary(state: MatchState, after: Entry) -> bool:
    header = state.header
    return (
        header.previous_hash == after.hash and not header.note_digest and header.status not in OVER
    )


class Watcher:
    """A context manager, which keeps the match live while it is open."""

    def __init__(self, live: LiveMatch, source: Source, delay: int, now: Callable[[], int]) -> None:
        self._source = source
        self._delay = delay
        self._now = now
        self._ahead: deque[Update] = deque()
        self._sleep: asyncio.Future[None] | None = None
        self._alarm: asyncio.TimerHandle | None = None
        self._alarm_due = math.inf
        self.live = live
        self.at: Entry | None = None
        """The last entry passed, or None before entry 1."""
        self.screen = Screen()
        self._has_read = False
        """Whether its last messages came from the database, and so are not on `screen`."""
        self.on_entry: Callable[[Watcher], None] | None = None
        """Told of a new entry in place of waking the sleeper. It must call `step_in_sleep`."""
        self.require_allowed: Callable[[], None] = _allow
        """Raises if the watch may not go on."""

    def __enter__(self) -> "Watcher":
        self.live.add_watcher(self)
        return self

    def __exit__(self, *_: object) -> None:
        self.live.remove_watcher(self)
        self.require_allowed = _allow  # The check refers back to the watcher.
        self._clear_alarm()

    async def step(self) -> bytes | None:
        """Pass the next entry, if there is one and it is old enough to be seen."""
        if not self._ahead:
            await self._look_ahead()
        if not self._ahead or self._seconds_to_wait() > 0:
            return None
        self.at, message = self._ahead.popleft()
        return message

    async def wait(self, seconds: float) -> None:
        """Sleep until there may be a next entry, or for `seconds` at most. It may wake sooner."""
        if self._ahead:
            seconds = min(seconds, self._seconds_to_wait())
        elif self.is_behind():
            return
        loop = asyncio.get_running_loop()
        # An alarm that is set for an earlier time stays, which saves a timer for each entry.
        if (due := time.monotonic() + seconds) < self._alarm_due:
            self._clear_alarm()
            self._alarm, self._alarm_due = loop.call_later(seconds, self._ring), due
        self._sleep = loop.create_future()
        await self._sleep

    def wake(self) -> None:
        if self.on_entry is None or self._delay:
            self._rouse()
        else:
            self.on_entry(self)

    def step_in_sleep(self) -> bytes | None:
        """Pass the next entry if it is an ordinary one, and wake the sleeper for anything else."""
        sleep, at = self._sleep, self.at
        if sleep is None or sleep.done() or at is None:
            return None
        try:
            self.require_allowed()
            state = self.live.recent_state(at.seq + 1)
            if state is None or not _is_ordinary(state, at):
                self._rouse()
                return None
            message = self._encode(state)
        except (Exception, Overrun) as error:
            sleep.set_exception(error.failure() if isinstance(error, Overrun) else error)
            return None
        self.at = state.entry
        if state is not self.live.head:
            self.wake()
        return message

    def _encode(self, state: MatchState) -> bytes:
        style, shared, _ = self._source
        is_crowded = self.live.watchers > len(state.seats)  # Otherwise each is another seat's.
        return shared.encode(state, style, self.screen, keep=is_crowded)

    def _rouse(self) -> None:
        if self._sleep is not None and not self._sleep.done():
            self._sleep.set_result(None)

    def _ring(self) -> None:
        self._clear_alarm()
        self._rouse()

    def _clear_alarm(self) -> None:
        if self._alarm is not None:
            self._alarm.cancel()
        self._alarm, self._alarm_due = None, math.inf

    def _seconds_to_wait(self) -> float:
        if not self._delay:
            return 0
        return (self._ahead[0].entry.time + self._delay - self._now()) / SECOND

    def is_behind(self) -> bool:
        at, head = self.at, self.live.head
        return at is None or head is None or at.hash != head.entry.hash

    async def _look_ahead(self) -> None:
        if not self.is_behind():
            return
        at, head = self.at, self.live.head
        seq = at.seq if at else 0
        if head is None or head.seq <= seq:
            raise cursor_lost("this watch")
        if state := self.live.recent_state(seq + 1):
            self._ahead.append(Update(state.entry, self._encode(state)))
        else:
            style, has_scene = self._source.style, self._has_read or self.screen.shown is not None
            self.screen.shown, self._has_read = None, style.views and style.display.scene
            self._ahead.extend(await self._source.read(seq, head.seq, has_scene))
        if not self._ahead or (at and self._ahead[0].entry.header.previous_hash != at.hash):
            raise cursor_lost("this watch")
