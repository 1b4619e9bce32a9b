"""Finds out how far gRPC has got with the calls that wait inside it, where moves cannot be seen.

gRPC hands new calls over one by one, in order. So while they come fast, the node calls itself.
Once that call is handed over, so is every call that arrived before it was sent.
"""

import asyncio
import sys
import time
from contextlib import suppress
from secrets import token_hex
from typing import Any

import grpc

from turnlog.referee.uptime.pace import TICK_SECONDS, Pace
from turnlog.server.transport.connections import hang_up_from

BUSY_CALLS = 4
"""So many calls in one tick may mean that more are waiting."""


class QueueProbe(grpc.GenericRpcHandler):
    """Make it before any other handler is added, so that it is asked about every call."""

    def __init__(self, server: grpc.aio.Server, pace: Pace) -> None:
        self._pace, self._calls = pace, 0
        self._name = f"turnlog-{token_hex(16)}"
        self._address = f"unix-abstract:{self._name}"
        self._task: asyncio.Task[None] | None = None
        self._server = server
        server.add_generic_rpc_handlers([self])

    def service(self, handler_call_details: grpc.HandlerCallDetails) -> Any:
        self._calls += 1
        return None

    def open(self) -> None:
        """Its socket leaves no file behind, which only Linux offers."""
        if sys.platform == "linux":
            self._server.add_insecure_port(self._address)
            self._task = asyncio.create_task(self._keep_watch())

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
            # A closed channel lingers, and gRPC would report the server's stop on standard error.
            hang_up_from(f"\0{self._name}".encode())

    async def _keep_watch(self) -> None:
        async with grpc.aio.insecure_channel(self._address) as channel:
            probe: Any = channel.unary_unary("/probe")
            try:
                while True:
                    self._calls, began = 0, time.monotonic()
                    await asyncio.sleep(TICK_SECONDS)
                    if self._calls < BUSY_CALLS:
                        self._pace.queued_since = None
                        continue
                    self._pace.queued_since = self._pace.queued_since or began
                    sent = time.monotonic()
                    with suppress(grpc.RpcError):  # It is refused, once it has had its turn.
                        await probe(b"")
                    self._pace.queued_since = sent
            finally:
                self._pace.queued_since = None
