"""Archives and deletes matches in the background, as the operator and administrators have asked.

Any node may do it, and every step may be done again. Its failures never stop a node from serving.
"""

import asyncio
import time
from collections.abc import Iterator
from contextlib import suppress

import structlog
from eventsourcing.persistence import PersistenceError

from turnlog.failures import first_line
from turnlog.match.model.entry import OVER
from turnlog.match.model.times import SECOND
from turnlog.referee.background.follower import Follower
from turnlog.referee.referee import Referee
from turnlog.server.settings import Settings
from turnlog.store.archive.bucket import Bucket
from turnlog.store.archive.errors import ArchiveError, ArchiveUnavailable
from turnlog.store.database import StoreRefused
from turnlog.store.maintenance.archiving import archive_some
from turnlog.store.maintenance.deletion import delete_match
from turnlog.store.maintenance.purging import purge_some
from turnlog.store.policies import Policy
from turnlog.store.projections.search import Search
from turnlog.v1.admin_service_pb2 import NAMESPACE_STATE_DELETED, NAMESPACE_STATE_DELETING

PAUSE_SECONDS = 1
LONGEST_PAUSE_SECONDS = 60
"""While it keeps failing, the pause grows to this."""
STEPS_EACH = 50
"""In one round, so that a backlog of one kind does not hold up the others."""
DELETIONS_AT_ONCE = 20
REST = 2
"""Seconds of rest for each second of the processor, which leaves most of it to the players."""
SETTLED = 5000
"""Milliseconds after which no node still takes a deleted namespace's tokens."""

logger = structlog.get_logger()

Steps = Iterator[list[str]]
"""After each piece of work, the matches that it has deleted."""


class Housekeeping:
    def __init__(self, settings: Settings, referee: Referee, follower: Follower) -> None:
        self._settings = settings
        self._referee = referee
        self._follower = follower
        self._store = referee.store
        self._failed_rounds = self._failures = 0
        self._is_behind = False
        self.archived = self.deleted = 0

    @property
    def is_failing(self) -> bool:
        return bool(self._failed_rounds)

    def check_archive(self) -> None:
        """For the start. The usual archive may be away for a while, but a new one must work."""
        try:
            if self._settings.archive:
                self._bucket()
        except ArchiveUnavailable as error:
            if self._settings.archive != self._store.archive.location():
                raise StoreRefused(str(error)) from None
            self._note(error)

    async def run_round(self) -> None:
        self._is_behind = False
        with suppress(PersistenceError):  # The check-in reports that.
            if await asyncio.to_thread(self._is_asked_for):
                await self._run_jobs()
        if self._failures or not self._is_behind:
            await asyncio.sleep(min(PAUSE_SECONDS + self._failed_rounds, LONGEST_PAUSE_SECONDS))

    def _is_asked_for(self) -> bool:
        return bool(self._settings.archive) or bool(self._store.policies.by_tag())

    async def _run_jobs(self) -> None:
        self._failures = 0
        for job in (self._archiving, self._deleting, self._purging):
            try:
                await self._run(job())
            except (ArchiveError, PersistenceError) as error:
                self._note(error)
        self._failed_rounds = self._failed_rounds + 1 if self._failures else 0

    async def _run(self, steps: Steps) -> None:
        while True:
            deleted, seconds = await asyncio.to_thread(self._step, steps)
            if deleted is None:
                return
            for live in filter(None, map(self._referee.cache.peek, deleted)):
                live.mark_stale()
            if deleted:
                self.deleted += len(deleted)
                await self._follower.catch_up()
            await asyncio.sleep(REST * seconds)

    def _step(self, steps: Steps) -> tuple[list[str] | None, float]:
        began = time.process_time()
        with self._store.database.turn("housekeeping") as is_own:
            deleted = next(steps, None) if is_own else None
        return deleted, min(time.process_time() - began, 1)

    def _archiving(self) -> Steps:
        after = self._settings.archive_after
        if after is None:
            return
        for _ in range(STEPS_EACH):
            archived = archive_some(self._store, self._bucket, self._referee.uptime.now() - after)
            if archived is None:
                return
            self.archived += archived
            yield []
            yield from self._purging()
        self._is_behind = True

    def _deleting(self) -> Steps:
        uptime = self._referee.uptime
        for tag, policy in self._store.policies.by_tag().items():
            if policy.state == NAMESPACE_STATE_DELETING:
                yield from self._deleting_all(Search(tag), 0)
                self._finish_deleting(tag, policy)
            elif not uptime.private and (retention := policy.retention_since(uptime.restored)):
                before = uptime.now() - retention
                for status in OVER:
                    search = Search(
                        tag, status=status, created_before=before, updated_before=before
                    )
                    yield from self._deleting_all(search, retention)

    def _deleting_all(self, search: Search, retention: int) -> Steps:
        store, tag, after = self._store, search.namespace or "", None
        for _ in range(STEPS_EACH):
            page = store.listing.search(search, after, DELETIONS_AT_ONCE)
            is_changed = retention and store.policies.of(tag).retention != retention
            if not page or is_changed:
                return
            after, deleted = min(page), []
            for place, match in page.items():
                try:
                    now = self._referee.uptime.now()
                    if delete_match(store, place.match_id, match.game, now, retention):
                        logger.info("match_deleted", match_id=place.match_id)
                        deleted.append(place.match_id)
                except ArchiveError as error:
                    self._note(error)
            yield deleted
            with suppress(ArchiveError):  # The round ends with another try, which reports it.
                yield from self._purging()
        self._is_behind = True

    def _finish_deleting(self, tag: str, policy: Policy) -> None:
        store, now = self._store, self._referee.uptime.now()
        if (
            now > policy.state_time + SETTLED
            and self._follower.lag < SETTLED / SECOND / 2
            and not store.listing.search(Search(tag), None, 1)
            and not store.database.read("SELECT 1 FROM purges LIMIT 1")
        ):
            store.database.scrub()
            store.policies.set_state(tag, NAMESPACE_STATE_DELETED, now)
            logger.info("namespace_deleted", namespace=store.namespaces.name(tag))

    def _purging(self) -> Steps:
        while purge_some(self._store, self._bucket):
            yield []

    def _bucket(self) -> Bucket:
        """Only a node that is told where the archive is writes to it, so a copy of the database
        that is served for a trial cannot."""
        if not self._settings.archive:
            raise ArchiveUnavailable("Only a node that is given --archive deletes from it.")
        return self._store.archive.attach(self._settings.archive)

    def _note(self, error: ArchiveError | PersistenceError) -> None:
        self._failures += 1
        cause = first_line(error) if isinstance(error, PersistenceError) else str(error)
        logger.error("housekeeping_failed", error=cause)
