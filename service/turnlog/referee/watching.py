"""Walks along one match for a watcher or a delayed spectator.

A watcher is only a place in the log. It pulls the next entry when it is ready for one, so a
slow watcher has no queue to grow and holds nobody up.
"""

import asyncio
from collections import deque
from contextlib import suppress

from turnlog.match.model.state import MatchState
from turnlog.match.model.times import SECOND, span
from turnlog.referee.failure import Failure
from turnlog.referee.live_match import LiveMatch, Published
from turnlog.referee.referee import Referee
from turnlog.v1 import errors_pb2 as reasons

PAGE = 100


def cursor_lost(what: str) -> Failure:
    return Failure(
        reasons.ERROR_REASON_CURSOR_LOST,
        f"The log does not hold the entry that {what} names. If the database was restored from "
        "a backup, start again without it.",
    )


async def delayed(referee: Referee, head: MatchState, delay: int) -> MatchState:
    """The latest state that is at least `delay` milliseconds old."""
    latest = referee.heartbeat.now() - delay
    if not delay or head.entry.time <= latest:
        return head
    if head.first_entry.time > latest:
        message = f"This token sees the match {span(delay)} late, and it is not that old yet."
        raise Failure(reasons.ERROR_REASON_ENTRY_NOT_FOUND, message)

    def last_old_enough() -> int:
        low, high = 1, head.seq
        while high - low > 1:
            middle = (low + high) // 2
            [entry] = referee.store.log.entries(head.match_id, middle - 1, 1)
            low, high = (middle, high) if entry.time <= latest else (low, middle)
        return low

    return await referee.at(head, await referee.threads.quick(last_old_enough))


class Watcher:
    """A context manager, which keeps the match live while it is open."""

    def __init__(self, referee: Referee, live: LiveMatch, delay: int) -> None:
        self._referee = referee
        self._delay = delay
        self._ahead: deque[Published] = deque()
        self.live = live
        self.at: MatchState | None = None
        """The last state passed, or None before entry 1."""

    def __enter__(self) -> "Watcher":
        self.live.add_watcher()
        return self

    def __exit__(self, *_: object) -> None:
        self.live.remove_watcher()

    async def step(self) -> Published | None:
        """Pass the next entry, if there is one and it is old enough to be seen."""
        if not self._ahead:
            await self._look_ahead()
        if not self._ahead or self._seconds_to_wait() > 0:
            return None
        published = self._ahead.popleft()
        self.at = published.state
        return published

    async def wait(self, seconds: float) -> None:
        """Sleep until there may be a next entry, or for `seconds` at most."""
        if self._ahead:
            seconds = min(seconds, self._seconds_to_wait())
        elif self._is_behind():
            return
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.live.changed()

    def _seconds_to_wait(self) -> float:
        if not self._delay:
            return 0
        return (
            self._ahead[0].state.entry.time + self._delay - self._referee.heartbeat.now()
        ) / SECOND

    def _is_behind(self) -> bool:
        at, head = self.at, self.live.head
        return at is None or head is None or at.entry.hash != head.entry.hash

    async def _look_ahead(self) -> None:
        if not self._is_behind():
            return
        at, head = self.at, self.live.head
        seq = at.seq if at else 0
        if head is None or head.seq <= seq:
            raise cursor_lost("this watch")
        if published := self.live.published(seq + 1):
            self._ahead.append(published)
        else:
            count = min(PAGE, head.seq - seq)
            self._ahead.extend(await self._referee.threads.quick(self._read, at, count))
        if not self._ahead or (at and self._ahead[0].state.header.previous_hash != at.entry.hash):
            raise cursor_lost("this watch")

    def _read(self, match_state: MatchState | None, count: int) -> list[Published]:
        store, page = self._referee.store, []
        for entry in store.log.entries(
            self.live.match_id, match_state.seq if match_state else 0, count
        ):
            match_state = (
                match_state.after(entry) if match_state else MatchState.opening(store.games, entry)
            )
            page.append(Published(match_state, {}))
        return page
