"""Pauses the matches that a restore took back, without waiting for someone to ask for each.

A restore is one row: the database notes its time, and no later entry is earlier than that. So a
match whose last entry is older is paused when it is next touched, as downtime is credited, and
this task touches those that the listing shows. A start reads no part of the log for it.
"""

import asyncio

import structlog
from eventsourcing.persistence import PersistenceError

from turnlog.failures import Failure, as_failure
from turnlog.referee.background.follower import Follower
from turnlog.referee.referee import Referee
from turnlog.referee.unit_of_work import Job
from turnlog.store.projections.search import Search
from turnlog.v1.log_pb2 import MATCH_STATUS_PAUSED, MATCH_STATUS_RUNNING

AT_ONCE = 200

logger = structlog.get_logger()


class RestorePauses:
    """No move waits for this: any job on such a match pauses it first. It reads the listing's
    unfinished matches, and never the log."""

    def __init__(self, referee: Referee, follower: Follower) -> None:
        self._referee = referee
        self._follower = follower
        self._done_for = 0
        self._pausing = asyncio.Lock()

    async def complete(self) -> None:
        async with self._pausing:
            restored = self._referee.uptime.restored
            if restored == self._done_for or self._referee.store.database.read_only:
                return
            await self._follower.catch_up()
            for status in (MATCH_STATUS_RUNNING, MATCH_STATUS_PAUSED):
                await self._pause(Search(status=status, updated_before=restored))
            self._done_for = restored

    async def _pause(self, search: Search) -> None:
        referee, after = self._referee, None
        listing = referee.store.listing
        while page := await referee.threads.slow(listing.search, search, after, AT_ONCE):
            await asyncio.gather(*(self._touch(place.match_id) for place in page))
            after = min(page)

    async def _touch(self, match_id: str) -> None:
        try:
            await self._referee.submit(match_id, Job(lambda work: None, share=None))
        except (PersistenceError, Failure):
            raise
        except Exception as error:  # Its game may not be installed. That must not hold up the rest.
            logger.error("restore_pause_failed", match_id=match_id, error=as_failure(error).message)
