"""Holds calls with no valid token to their limits: refused ones, health checks and reflection."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, TypeVar
from urllib.parse import unquote

import grpc
from google.protobuf.message import DecodeError, Message

from turnlog.admission import strangers as limits
from turnlog.admission.strangers import Connection, Pace, Reads
from turnlog.server.transport.connections import Connections, Ends

Context = grpc.aio.ServicerContext[Any, Any]
M = TypeVar("M", bound=Message)


class Strangers:
    """One queue of them."""

    def __init__(self, connections: Connections, port: Callable[[], int]) -> None:
        self._connections, self._port = connections, port
        self._pace, self._reads = Pace(), Reads()

    async def admit(self, context: Context, *, has_token: bool = False) -> Connection:
        """A call with no token waits its turn."""
        if (peer := context.peer()).startswith("unix"):
            # The queues' probe has a socket of its own, which must be no way round TLS.
            await context.abort(grpc.StatusCode.UNIMPLEMENTED, "This socket serves no RPC.")
        ends = _ends(self._port(), peer)
        connection = self._connections.calling(ends, has_token=has_token)
        if not (has_token or await self._pace.turn()):
            connection.is_flooding = True
        return connection

    def handler(
        self,
        request_type: type[M],
        serve: Callable[[AsyncIterator[M], Context], Awaitable[None]],
    ) -> Any:
        """For an RPC that needs no token. `serve` writes its responses to the context."""

        async def handle(_: object, context: Context) -> None:
            connection = await self.admit(context)
            most = limits.TRUSTED_STREAMS if connection.is_trusted else limits.STREAMS
            if connection.streams >= most:
                message = f"A connection may have {most:,} calls open that need no token."
                await context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, message)
            with _counted(connection):
                await serve(self._requests(request_type, context, connection), context)

        return grpc.stream_stream_rpc_method_handler(
            handle, response_serializer=lambda response: response.SerializeToString()
        )

    async def no_such_rpc(self, _: object, context: Context) -> None:
        await self.admit(context)
        await context.abort(grpc.StatusCode.UNIMPLEMENTED, "There is no such RPC.")

    async def _requests(
        self, request_type: type[M], context: Context, connection: Connection
    ) -> AsyncIterator[M]:
        while True:
            try:
                async with self._reads.reading():
                    data = await context.read()
            except TimeoutError:
                await context.abort(grpc.StatusCode.UNAVAILABLE, "The request came too slowly.")
            if not isinstance(data, bytes):
                return
            if len(data) > limits.MESSAGE_BYTES:
                connection.is_flooding, data = True, None
                message = f"A request with no token may have {limits.MESSAGE_BYTES:,} bytes."
                await context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, message)
            try:
                request = request_type.FromString(data)
            except DecodeError:
                await context.abort(grpc.StatusCode.INVALID_ARGUMENT, "The request is not valid.")
            yield request
            await self.admit(context)


@contextmanager
def _counted(connection: Connection) -> Iterator[None]:
    connection.streams += 1
    try:
        yield
    finally:
        connection.streams -= 1


@lru_cache(maxsize=20_000)
def _ends(port: int, peer: str) -> Ends:
    """gRPC writes a peer as ipv4:127.0.0.1:5000, or ipv6:%5B::1%5D:5000."""
    host, _, peer_port = unquote(peer).partition(":")[2].rpartition(":")
    return Ends.of(port, host.strip("[]"), int(peer_port or 0))
