"""The background work of a node."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from eventsourcing.persistence import PersistenceError

from turnlog.referee.background import change_listener, timekeeper
from turnlog.server import certificates
from turnlog.server.data_folder import high_water
from turnlog.server.node import Node

MINUTE_SECONDS, HOUR_SECONDS = 60, 3600
COUNT_SECONDS = 5
RESTORE_SECONDS = 0.25

Task = tuple[str, float, Callable[[], Awaitable[object]]]
"""Its name, the seconds between its runs, and its work."""


class BackgroundTasks:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._now = node.referee.uptime.now
        self._timekeeper = timekeeper.Timekeeper(node.referee, node.shares)
        self._mark = high_water.HighWaterMark(node.store, node.settings.data)
        self._restored = 0
        self._committed = asyncio.Event()
        node.referee.commits.listeners.append(lambda commit: self._committed.set())
        self._tasks: list[asyncio.Task[None]] = []

    async def start(self) -> None:
        node = self._node
        if not node.store.database.read_only:
            await node.threads.urgent(node.signer.check_last)
            await node.threads.urgent(self._mark.advance)
            await self._apply_withdrawals()
            await node.threads.slow(node.housekeeping.check_archive)
        await node.referee.uptime.check_in()
        await node.credentials.refresh()
        self._restored = node.referee.uptime.restored
        await self._tidy()
        work: list[Task] = [
            ("heartbeat", node.referee.uptime.check_in_seconds, node.referee.uptime.check_in),
        ]
        writing: list[Task] = [
            ("commits", 0, node.referee.commits.run),
            ("follower", 0, node.follower.follow),
            ("deadlines", timekeeper.POLL_SECONDS, self._timekeeper.poll),
            ("high_water_mark", high_water.PAUSE_SECONDS, self._advance_mark),
            ("unused_shares", MINUTE_SECONDS, node.shares.forget_unused),
            ("housekeeping", 0, node.housekeeping.run_round),
            ("tidying", HOUR_SECONDS, self._tidy),
        ]
        if not node.store.database.read_only:
            work += writing
        if not node.settings.private:
            node.referee.uptime.check_log = self._mark.advance
            work.append(("pace", 0, node.referee.uptime.pace.keep_watch))
            work.append(("restore", RESTORE_SECONDS, self._follow_restore))
        if node.certificates:
            work.append(("certificate", certificates.LOOK_SECONDS, node.certificates.refresh))
        if node.telemetry.metrics:
            work.append(("running_matches", COUNT_SECONDS, self._count_running))
        if node.store.database.shared:
            others = change_listener.ChangeListener(
                node.referee, node.follower, is_awaited=lambda: node.quotas.open_streams > 0
            )
            work += [
                ("other_nodes", change_listener.PAUSE_SECONDS, others.read),
                ("revocations", 1, node.credentials.refresh),
                ("withdrawals", 1, self._apply_withdrawals),
            ]
        self._tasks = [asyncio.create_task(node.health.repeat(*task)) for task in work]
        self._tasks += node.witnesses.start()

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        if self._node.health.is_healthy and not self._node.store.database.read_only:
            with suppress(PersistenceError):
                await self._node.threads.follower(self._mark.advance)

    async def _advance_mark(self) -> None:
        """After a commit, or else after a while, since other nodes may have committed."""
        with suppress(TimeoutError):
            async with asyncio.timeout(high_water.SYNC_SECONDS):
                await self._committed.wait()
        self._committed.clear()
        await self._node.threads.follower(self._mark.advance)

    async def _follow_restore(self) -> None:
        node = self._node
        if (restored := node.referee.uptime.restored) != self._restored:
            await self._apply_withdrawals()
            await node.credentials.refresh()
            self._restored = restored
        await node.restore_pauses.complete()

    async def _apply_withdrawals(self) -> None:
        await self._node.threads.slow(self._node.withdrawals.apply_missing)

    async def _count_running(self) -> None:
        def count() -> dict[tuple[str, str], int]:
            name = store.namespaces.name
            return {(name(tag), game): matches for tag, game, matches in store.listing.running()}

        store, metrics = self._node.store, self._node.telemetry.metrics
        assert metrics is not None
        metrics.note_running(await self._node.threads.slow(count))

    async def _tidy(self) -> None:
        await self._node.credentials.renew_admin_token()
        if not self._node.store.database.read_only:
            await self._node.threads.slow(self._node.store.refusals.expire, self._now())
