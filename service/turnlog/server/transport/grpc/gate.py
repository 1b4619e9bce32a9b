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


class Gate:
    def __init__(
        self, handlers: Mapping[str, Any], open_to_all: Mapping[str, Any], strangers: Strangers
    ) -> None:
        """Both are by path. `open_to_all` need no token, and a stop waits for none of them."""
        self._handlers, self._open = handlers, open_to_all
        self._unknown: Any = grpc.stream_stream_rpc_method_handler(strangers.no_such_rpc)
        self._calls: WeakSet[asyncio.Task[Any]] = WeakSet()
        self._closed = False

    def handler_for(self, path: str) -> Any:
        """Call it in the task that goes on to run the handler and send its answer."""
        handler = self._handlers.get(path)
        if handler is None:
            return self._open.get(path, self._unknown)
        if self._closed:
            return grpc.stream_unary_rpc_method_handler(_refuse)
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
