"""Lets calls in until the server stops, and then turns them away with UNAVAILABLE.

gRPC's own stop answers CANCELLED to every call that has arrived and not yet begun, and callers do
not retry that. So the gate refuses new calls, waits for the others, and hangs up on every
connection. Only then is gRPC stopped, with nobody left to answer.
"""

import asyncio
from collections.abc import Mapping
from typing import Any
from weakref import WeakSet

import grpc

from turnlog.failures import shutting_down
from turnlog.server.transport.grpc.handlers import Context, abort
from turnlog.server.transport.grpc.strangers import Strangers


class Gate(grpc.GenericRpcHandler):
    def __init__(
        self, handlers: grpc.GenericRpcHandler, open_to_all: Mapping[str, Any], strangers: Strangers
    ) -> None:
        """`open_to_all` are the handlers that need no token, by path. A stop waits for none."""
        self._handlers, self._open = handlers, open_to_all
        self._unknown: Any = grpc.stream_stream_rpc_method_handler(strangers.no_such_rpc)
        self._calls: WeakSet[asyncio.Task[Any]] = WeakSet()
        self._closed = False

    def service(self, handler_call_details: grpc.HandlerCallDetails) -> Any:
        """gRPC calls this in the task that goes on to run the handler and send its answer."""
        handler = self._handlers.service(handler_call_details)
        if handler is None:
            return self._open.get(handler_call_details.method, self._unknown)
        if self._closed:
            return grpc.stream_stream_rpc_method_handler(_refuse)
        if task := asyncio.current_task():
            self._calls.add(task)
        return handler

    async def close(self, grace: float) -> None:
        """Returns once the calls that were let in have ended, or after `grace` seconds."""
        self._closed = True
        if running := [task for task in self._calls if not task.done()]:
            await asyncio.wait(running, timeout=grace)


async def _refuse(requests: object, context: Context) -> None:
    await abort(context, shutting_down())
