"""The route /socket: one WebSocket connection, from its handshake to its close.

The library does no I/O of its own, so a commit can write to the connection with no task between.
What arrives is parsed only when the dispatcher reads, a little at a time, at the caller's expense.
"""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from contextvars import Context
from functools import partial
from http import HTTPStatus
from typing import Any, NamedTuple, cast

from google.protobuf.message import DecodeError
from uvicorn.server import ServerState
from websockets.frames import CloseCode, Frame, Opcode
from websockets.http11 import Request, Response
from websockets.protocol import State
from websockets.server import ServerProtocol

from turnlog.admission import strangers
from turnlog.engine import Invalid
from turnlog.failures import Failure, as_failure, shutting_down
from turnlog.server.auth import access
from turnlog.server.methods import SOCKET
from turnlog.server.node import Node
from turnlog.server.rpc.dispatcher import Endpoint
from turnlog.server.rpc.play.streams import StreamServicer
from turnlog.server.rpc.statuses import status_of
from turnlog.v1.match_service_pb2 import SocketRequest, SocketResponse

PATH = "/socket"
UNREAD_BYTES, UNSENT_BYTES = 32 * 1024, 32 * 1024
PARSED_BYTES = 512
"""At a time. The smallest frames have six bytes, and cost as much as large ones."""
CLOSING_SECONDS = 1
"""For the caller to read why. Closing with its messages unread would reset the connection."""

_SILENT = logging.Logger("websockets", logging.CRITICAL)


class Port(NamedTuple):
    """What the sockets of one port share."""

    node: Node
    endpoint: Endpoint
    pace: strangers.Pace
    server: ServerState


Sockets = Callable[[strangers.Pace, ServerState], Port]


def sockets_of(node: Node) -> Sockets:
    endpoint = Endpoint(node, SOCKET, access.ANYONE_OR_INVITED, StreamServicer(node).socket)
    return partial(Port, node, endpoint)


class WebSocket(asyncio.Protocol):
    def __init__(self, port: Port, on_token: Callable[[], object]) -> None:
        self._port, self._on_token = port, on_token
        self._frames = ServerProtocol(max_size=strangers.MESSAGE_BYTES, logger=_SILENT)
        self._unread = bytearray()
        self._parsed: deque[Frame] = deque()
        self._message = bytearray()
        """The fragments of one that is not yet whole."""
        self._first: bytes | None = None
        self._arrival: asyncio.Future[None] | None = None
        self._drained = asyncio.Event()
        self._closing: asyncio.Task[None] | None = None
        self._has_token = self._is_paused = False
        self.has_room = True

    def begin(self, transport: asyncio.Transport, handshake: bytes) -> None:
        self._transport = transport
        transport.set_protocol(self)
        transport.set_write_buffer_limits(UNSENT_BYTES)
        self._port.server.connections.add(cast(Any, self))
        self._loop = asyncio.get_running_loop()
        self._frames.receive_data(handshake)
        self._task = self._loop.create_task(self._serve(), context=Context())

    # What the dispatcher uses

    def write(self, message: bytes) -> None:
        if self._frames.state is State.OPEN:
            self._frames.send_binary(message)
            self._flush()

    async def room(self) -> None:
        while not self.has_room:
            self._drained.clear()
            await self._drained.wait()

    async def _read(self) -> bytes:
        """The next message. A ping or a fragment counts as an empty one, and so is paid for."""
        if self._first is not None:
            first, self._first = self._first, None
            return first
        if self._unread or self._parsed:
            await asyncio.sleep(0)
        else:
            self._arrival = self._loop.create_future()
            await self._arrival
        if not self.has_room:
            await self.room()  # Each ping is answered.
        self._parse()
        if not self._parsed:
            return b""
        frame = self._parsed.popleft()
        if frame.opcode is Opcode.TEXT:
            raise Invalid("request", "must be a SocketRequest in a binary message")
        if frame.opcode is Opcode.BINARY and frame.fin:
            return bytes(frame.data)
        if frame.opcode in (Opcode.BINARY, Opcode.CONT):
            self._message += frame.data
            if frame.fin:
                whole, self._message = self._message, bytearray()
                return bytes(whole)
        return b""

    def _parse(self) -> None:
        frames, unread = self._frames, self._unread
        while unread and not self._parsed and frames.state is State.OPEN:
            frames.receive_data(unread[:PARSED_BYTES])
            del unread[:PARSED_BYTES]
            self._parsed.extend(cast("list[Frame]", frames.events_received()))
        self._flush()
        if frames.state is not State.OPEN:
            self._task.cancel()
            self._close()
        elif self._is_paused and len(unread) < UNREAD_BYTES:
            self._is_paused = False
            self._transport.resume_reading()

    def _flush(self) -> None:
        for data in self._frames.data_to_send():
            if data and not self._transport.is_closing():
                self._transport.write(data)

    # Its course

    async def _serve(self) -> None:
        try:
            if await self._shake_hands():
                headers = await self._introduce()
                await self._port.endpoint.connect(headers, self._read, self)
        except (Failure, Invalid) as error:
            self._fail(as_failure(error))
        except TimeoutError:
            self._transport.abort()
        finally:
            self._close()

    async def _shake_hands(self) -> bool:
        """It costs no more than reading a request, so only one that is refused waits its turn."""
        frames = self._frames
        for request in cast("list[Request]", frames.events_received()):
            self._language = ", ".join(request.headers.get_all("accept-language"))
            response = self._refusal(request) or frames.accept(request)
            if response.status_code != HTTPStatus.SWITCHING_PROTOCOLS:
                await self._port.pace.turn()
            frames.send_response(response)
        self._flush()
        return frames.state is State.OPEN

    def _refusal(self, request: Request) -> Response | None:
        if request.path.partition("?")[0] != PATH:
            return self._frames.reject(HTTPStatus.NOT_FOUND, f"The socket is at {PATH}.\n")
        allowed = self._port.node.settings.origins
        own = [
            f"{scheme}://{host}"
            for host in request.headers.get_all("host")
            for scheme in ("http", "https")
        ]
        if "*" in allowed or {*request.headers.get_all("origin")} <= {*allowed, *own}:
            return None
        return self._frames.reject(
            HTTPStatus.FORBIDDEN, "--allow-origin does not name this site.\n"
        )

    async def _introduce(self) -> dict[str, str]:
        """Reads the first message, and gives the headers that a call would have had."""
        port = self._port
        async with asyncio.timeout(strangers.REQUEST_SECONDS):
            for _ in range(strangers.REQUEST_PIECES):
                if data := await self._read():
                    break
            else:
                raise TimeoutError
        try:
            first = SocketRequest.FromString(data)
        except DecodeError:
            first = SocketRequest()
        authorization = f"Bearer {first.token}"
        if caller := port.node.tokens.caller_if_valid(authorization):
            self._has_token = True
            self._on_token()
            self._frames.max_message_size = port.endpoint.most_bytes(caller)
        else:
            await port.pace.turn()
        if not first.token:
            raise Invalid("token", "is required in the first message, which is a SocketRequest")
        self._first = data
        language = first.accept_language or self._language
        return {"authorization": authorization, "accept-language": language}

    def _fail(self, failure: Failure) -> None:
        self.write(SocketResponse(error=status_of(failure)).SerializeToString())

    def _close(self) -> None:
        if self._frames.state is State.OPEN:
            self._frames.send_close(CloseCode.NORMAL_CLOSURE)
            self._flush()
        if self._frames.close_rcvd or self._frames.state is State.CONNECTING:
            self._transport.close()
        elif self._closing is None and not self._transport.is_closing():
            self._closing = self._loop.create_task(self._hang_up(), context=Context())

    async def _hang_up(self) -> None:
        """Strangers take turns, or a crowd of them would go and come back all at once."""
        await asyncio.sleep(CLOSING_SECONDS)
        if not self._has_token:
            await self._port.pace.turn()
        self._transport.close()

    # What the event loop and uvicorn call

    def data_received(self, data: bytes) -> None:
        self._unread += data
        if self._closing and len(self._unread) < PARSED_BYTES:
            self._transport.close()  # It is the caller's own close, or as good as that.
        elif len(self._unread) >= UNREAD_BYTES and not self._is_paused:
            self._is_paused = True
            self._transport.pause_reading()
        if self._arrival and not self._arrival.done():
            self._arrival.set_result(None)

    def pause_writing(self) -> None:
        self.has_room = False

    def resume_writing(self) -> None:
        self.has_room = True
        self._drained.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self._port.server.connections.discard(cast(Any, self))
        self._task.cancel()
        if self._closing:
            self._closing.cancel()

    def shutdown(self) -> None:
        """A session ends by itself, once its commands have their answers."""
        if not self._has_token:
            self._fail(shutting_down())
            self._task.cancel()
            self._close()
