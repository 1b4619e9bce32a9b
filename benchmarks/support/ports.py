"""Calls with ready-made bytes, to a port or the socket. A failed call raises CallFailed."""

import asyncio
import struct
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import grpc
from google.protobuf import json_format
from google.protobuf.message import Message
from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from turnlog.match.wire import field_of
from turnlog.server.rpc.dispatcher import SERVICES
from turnlog.v1 import match_service_pb2 as pb

PATHS = {m.name: f"/{service.full_name}/{m.name}" for service in SERVICES for m in service.methods}
CallFailed = (grpc.RpcError, OSError, EOFError, WebSocketException, asyncio.InvalidStateError)


class GrpcPort:
    def __init__(self, address: str, token: str) -> None:
        self._channel: Any = grpc.aio.insecure_channel(address, [("grpc.enable_http_proxy", 0)])
        self._metadata = (("authorization", f"Bearer {token}"),)

    def encode(self, request: Message) -> bytes:
        return request.SerializeToString()

    async def call(self, rpc: str, data: bytes) -> None:
        await self._channel.unary_unary(PATHS[rpc])(data, metadata=self._metadata)

    async def stream(self, rpc: str, data: bytes | AsyncIterator[bytes]) -> AsyncGenerator[bytes]:
        kind = (
            self._channel.unary_stream if isinstance(data, bytes) else self._channel.stream_stream
        )
        call = kind(PATHS[rpc])(data, metadata=self._metadata)
        try:
            async for message in call:
                yield message
        finally:
            call.cancel()


class HttpPort:
    """Connect with JSON, which costs the server most. Unary calls keep their connections."""

    def __init__(self, address: str, token: str) -> None:
        self._host, _, self._port = address.rpartition(":")
        self._token = token
        self._idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    def encode(self, request: Message) -> bytes:
        return json_format.MessageToJson(request, indent=None).encode()

    async def call(self, rpc: str, data: bytes) -> None:
        connection = self._idle.pop() if self._idle else await self._connect()
        async for _ in self._post(*connection, rpc, "json", data):
            pass
        self._idle.append(connection)

    async def stream(self, rpc: str, data: Any) -> AsyncGenerator[bytes]:
        reader, writer = await self._connect()
        try:
            framed = struct.pack(">BI", 0, len(data)) + data
            async for chunk in self._post(reader, writer, rpc, "connect+json", framed):
                yield chunk
        finally:
            writer.transport.abort()

    async def _connect(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        return await asyncio.open_connection(self._host, self._port)

    async def _post(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        rpc: str,
        kind: str,
        body: bytes,
    ) -> AsyncIterator[bytes]:
        head = (
            f"POST {PATHS.get(rpc, rpc)} HTTP/1.1\r\nhost: turnlog\r\n"
            f"authorization: Bearer {self._token}\r\n"
            f"content-type: application/{kind}\r\ncontent-length: {len(body)}\r\n\r\n"
        )
        writer.writelines([head.encode(), body])
        await writer.drain()
        assert b"chunked" in await reader.readuntil(b"\r\n\r\n")
        while size := int(await reader.readuntil(b"\r\n"), 16):
            yield await reader.readexactly(size + 2)
        await reader.readexactly(2)


class SocketPort:
    """Watch and Play, each on a socket of its own."""

    def __init__(self, address: str, token: str) -> None:
        self._url, self._token = f"ws://{address}/socket", token

    def encode(self, request: Any) -> bytes:
        start = pb.WatchManyRequest(start=[pb.WatchStart(request=request)])
        return pb.SocketRequest(watch=start).SerializeToString()

    async def stream(self, rpc: str, data: bytes | AsyncIterator[bytes]) -> AsyncGenerator[bytes]:
        async def send() -> None:
            with suppress(*CallFailed):
                if isinstance(data, bytes):
                    await socket.send(data)
                    return
                async for message in data:
                    await socket.send(field_of(pb.SocketRequest.PLAY_FIELD_NUMBER, message))
                    await asyncio.sleep(0)

        async with self._opened() as socket:
            sending = asyncio.create_task(send())
            try:
                while True:
                    # A message holds many results, and a flood counts those.
                    message = await socket.recv(decode=False)
                    for _ in pb.SocketResponse.FromString(message).watch.results:
                        yield message
            finally:
                sending.cancel()

    async def ping(self) -> None:
        async with self._opened() as socket:
            while not socket.transport.is_closing():
                socket.transport.write(b"\x89\x80\0\0\0\0" * 1000)
                await socket.drain()
                await asyncio.sleep(0)

    @asynccontextmanager
    async def _opened(self) -> AsyncIterator[Any]:
        socket = await connect(self._url, proxy=None, ping_interval=None, max_queue=1)
        try:
            await socket.send(pb.SocketRequest(token=self._token).SerializeToString())
            await socket.recv()
            yield socket
        finally:
            socket.transport.abort()


PORTS: dict[str, Any] = {"grpc": GrpcPort, "http": HttpPort, "socket": SocketPort}
