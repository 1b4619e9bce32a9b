"""Keeps a node's keys and revocations up with the database, and its admin.token alive."""

import asyncio
import math
from collections.abc import Callable
from pathlib import Path

from turnlog.common.files import read_text, write_file
from turnlog.failures import Failure
from turnlog.match.model.times import DAY, LONGEST, SECOND
from turnlog.referee.threads import Threads
from turnlog.server.auth.token_keys import FIRST
from turnlog.server.auth.tokens import Caller, Tokens, new_token_id
from turnlog.server.data_folder import as_store_errors
from turnlog.store.store import Store
from turnlog.v1.admin_service_pb2 import ROLE_ADMIN

CLOCK_SKEW = 60 * SECOND


class Credentials:
    def __init__(
        self,
        tokens: Tokens,
        store: Store,
        threads: Threads,
        now: Callable[[], int],
        admin_token: Path,
    ) -> None:
        self._tokens = tokens
        self._identity = store.identity
        self._policies = store.policies
        self._refreshing = asyncio.Lock()
        self._is_alone = not store.database.shared
        self._last_read = 0
        self._threads = threads
        self._now = now
        self._admin_token = admin_token
        self._admin_signed_for = (FIRST, "")
        """The key and the restore."""
        self._renewing = asyncio.Lock()

    async def refresh(self) -> None:
        tokens, identity = self._tokens, self._identity
        async with self._refreshing:  # Or an older answer could replace a newer.
            now = self._now()
            since = max(self._last_read - CLOCK_SKEW, now - LONGEST - DAY)
            revoked, rotations, tokens.restore_id = await self._threads.urgent(
                lambda: (identity.revoked(since), identity.token_rotations(), identity.restore_id())
            )
            tokens.revoked |= revoked
            tokens.keys.learn(rotations, math.inf if self._is_alone else now)
            self._last_read = now
            tokens.closed = await self._threads.urgent(self._policies.closed)
        if (tokens.keys.signing_at(self._now()), tokens.restore_id) != self._admin_signed_for:
            await self.renew_admin_token()

    async def renew_admin_token(self) -> None:
        """Keep a token in the folder that has the latest key, and half a year or more to live."""
        async with self._renewing:
            key_id, restore_id = self._tokens.keys.signing_at(self._now()), self._tokens.restore_id
            await self._threads.slow(self._renew, key_id)
            self._admin_signed_for = key_id, restore_id

    def _renew(self, key_id: int) -> None:
        try:
            kept = self._tokens.caller(f"Bearer {read_text(self._admin_token)}")
            if kept.key_id == key_id and kept.expires > self._now() + LONGEST // 2:
                return
        except (OSError, ValueError, Failure):
            pass
        admin = Caller(ROLE_ADMIN, "admin", new_token_id(), self._now() + LONGEST)
        with as_store_errors():
            write_file(self._admin_token, self._tokens.issue(admin) + "\n", private=True)
