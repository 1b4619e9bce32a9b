"""All of a node's witnesses."""

import asyncio
from contextlib import suppress

from turnlog.referee.threads import Threads
from turnlog.server.transparency.signer import LogSigner
from turnlog.server.transparency.submitter import Submitter
from turnlog.server.transparency.witness_protocol import RemoteWitness
from turnlog.store.store import Store

WAIT_SECONDS = 3


class Witnesses:
    def __init__(
        self,
        remote: list[RemoteWitness],
        seconds: float,
        store: Store,
        signer: LogSigner,
        threads: Threads,
    ) -> None:
        self.submitters = [Submitter(each, store, signer, threads) for each in remote]
        self._seconds = seconds

    def start(self) -> list[asyncio.Task[None]]:
        return [asyncio.create_task(each.run(self._seconds)) for each in self.submitters]

    async def wait_for(self, size: int) -> None:
        """Give those that are healthy, and due soon, a moment to cosign a tree of this size."""
        with suppress(TimeoutError):
            async with asyncio.timeout(WAIT_SECONDS):
                while any(self._is_expected(each, size) for each in self.submitters):
                    await asyncio.sleep(0.05)

    def _is_expected(self, each: Submitter, size: int) -> bool:
        is_healthy = not (each.is_down or each.refusing) and each.lag < self._seconds + WAIT_SECONDS
        return each.size < size and is_healthy and self._seconds < WAIT_SECONDS
