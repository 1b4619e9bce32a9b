"""The queues inside gRPC, in which new calls wait where the node cannot see who sent them.

gRPC hands calls over one by one, in order. Submit has a queue of its own, so that no burst of other
calls is ahead of a move. While calls come fast, the node also calls itself. Once that probe is
handed over, so is every call that joined its queue before it was sent.
"""

import asyncio
import sys
import time
from collections import Counter
from contextlib import suppress
from secrets import token_hex
from typing import Any

import grpc

from turnlog.referee.uptime.pace import TICK_SECONDS, Pace
from turnlog.server.transport.connections import hang_up_from
from turnlog.server.transport.grpc.gate import Gate
from turnlog.server.transport.grpc.handlers import Context

MATCH_SERVICE = "turnlog.v1.MatchService"
SUBMIT, ANY_OTHER = f"/{MATCH_SERVICE}/Submit", "/probe"
BUSY_CALLS = 4
"""So many calls from one queue in one tick may mean that more are waiting."""


class Queues(grpc.GenericRpcHandler):
    """Passes the calls of both on to the gate."""

    def __init__(self, server: grpc.aio.Server, gate: Gate, pace: Pace) -> None:
        self._server, self._gate, self._pace = server, gate, pace
        self._calls = Counter[str]()
        self._name = f"turnlog-{token_hex(16)}"
        self._address = f"unix-abstract:{self._name}"
        self._task: asyncio.Task[None] | None = None
        server.add_generic_rpc_handlers([self])
        submit: Any = grpc.stream_unary_rpc_method_handler(self._submit)
        server.add_registered_method_handlers(MATCH_SERVICE, {"Submit": submit})

    def service(self, handler_call_details: grpc.HandlerCallDetails) -> Any:
        self._calls[ANY_OTHER] += 1
        return self._gate.handler_for(handler_call_details.method)

    async def _submit(self, requests: object, context: Context) -> Any:
        self._calls[SUBMIT] += 1
        return await self._gate.handler_for(SUBMIT).stream_unary(requests, context)

    def open(self) -> None:
        """Begin to probe, by a socket that leaves no file behind, which only Linux offers."""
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
            probes: dict[str, Any] = {
                path: channel.unary_unary(path) for path in (SUBMIT, ANY_OTHER)
            }
            try:
                while True:
                    self._calls.clear()
                    began = time.monotonic()
                    await asyncio.sleep(TICK_SECONDS)
                    busy = [path for path, calls in self._calls.items() if calls >= BUSY_CALLS]
                    if not busy:
                        self._pace.queued_since = None
                        continue
                    self._pace.queued_since = self._pace.queued_since or began
                    sent = time.monotonic()
                    for probe in [probes[path](b"") for path in busy]:
                        with suppress(grpc.RpcError):  # It is refused, once it has had its turn.
                            await probe
                    self._pace.queued_since = sent
            finally:
                self._pace.queued_since = None
