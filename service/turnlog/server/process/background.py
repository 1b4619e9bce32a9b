"""The background work of a node."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from eventsourcing.persistence import PersistenceError

from turnlog.client.files import read_file
from turnlog.client.folder import ADMIN_TOKEN
from turnlog.match.model.times import DAY, LONGEST, SECOND
from turnlog.referee import heartbeat
from turnlog.referee.background import change_listener, follower, timekeeper
from turnlog.referee.failure import Failure
from turnlog.server.auth.tokens import Caller, new_token_id
from turnlog.server.data_folder import as_store_errors, write_file
from turnlog.server.node import Node
from turnlog.server.process import high_water
from turnlog.v1.admin_service_pb2 import ROLE_ADMIN

MINUTE_SECONDS, HOUR_SECONDS = 60, 3600
CLOCK_SKEW = 60 * SECOND


class BackgroundTasks:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._now = node.referee.heartbeat.now
        self._timekeeper = timekeeper.Timekeeper(node.referee)
        self._revocations_read = 0
        self._mark = high_water.HighWaterMark(node.store, node.settings.data)
        self._committed = asyncio.Event()
        node.referee.commits.listeners.append(lambda commit: self._committed.set())
        self._tasks: list[asyncio.Task[None]] = []

    async def start(self) -> None:
        node = self._node
        await node.threads.urgent(node.signer.check_last)
        await node.threads.urgent(self._mark.advance)
        await node.referee.heartbeat.beat()
        await self._read_revocations()
        await self._tidy()
        work: list[tuple[str, float, Callable[[], Awaitable[object]]]] = [
            ("commits", 0, node.referee.commits.run),
            ("shares", 0, node.shares.run),
            ("heartbeat", heartbeat.BEAT_SECONDS, node.referee.heartbeat.beat),
            ("follower", follower.PAUSE_SECONDS, node.follower.follow),
            ("deadlines", timekeeper.POLL_SECONDS, self._timekeeper.poll),
            ("high_water_mark", high_water.PAUSE_SECONDS, self._advance_mark),
            ("unused_shares", MINUTE_SECONDS, node.shares.forget_unused),
            ("tidying", HOUR_SECONDS, self._tidy),
        ]
        if node.store.database.shared:
            others = change_listener.ChangeListener(node.referee, node.follower)
            others.listen()
            work += [
                ("other_nodes", change_listener.PAUSE_SECONDS, others.read),
                ("revocations", 1, self._read_revocations),
            ]
        self._tasks = [asyncio.create_task(node.health.repeat(*task)) for task in work]
        self._tasks += node.witnesses.start()

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        if self._node.health.is_good:
            with suppress(PersistenceError):
                await self._node.threads.follower(self._mark.advance)

    async def _advance_mark(self) -> None:
        """After a commit, or else after a while, since other nodes may have committed."""
        with suppress(TimeoutError):
            async with asyncio.timeout(high_water.SYNC_SECONDS):
                await self._committed.wait()
        self._committed.clear()
        await self._node.threads.follower(self._mark.advance)

    async def _read_revocations(self) -> None:
        node, now = self._node, self._now()
        since = max(self._revocations_read - CLOCK_SKEW, now - LONGEST - DAY)
        node.tokens.revoked |= await node.threads.urgent(node.store.identity.revoked, since)
        self._revocations_read = now

    async def _tidy(self) -> None:
        node = self._node
        await node.threads.slow(self._renew_admin_token, node.settings.data / ADMIN_TOKEN)
        await node.threads.slow(node.store.refusals.expire, self._now())

    def _renew_admin_token(self, path: Path) -> None:
        """Keep a token in the folder that has at least half a year to live."""
        tokens = self._node.tokens
        try:
            kept = tokens.caller(f"Bearer {read_file(path).decode()}")
            if kept.expires > self._now() + LONGEST // 2:
                return
        except (OSError, ValueError, Failure):
            pass
        admin = Caller(ROLE_ADMIN, "admin", new_token_id(), self._now() + LONGEST)
        with as_store_errors():
            write_file(path, tokens.issue(admin) + "\n", private=True)
