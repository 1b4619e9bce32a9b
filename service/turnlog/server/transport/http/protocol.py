"""uvicorn's HTTP/1.1, with limits on how slowly, and in how many pieces, a request may come.

The library parses whatever arrives before the application sees any of it, and waits for ever.
This builds on its h11 protocol, which unlike httptools limits the size of the headers.
"""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

import h11
from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from turnlog.admission.strangers import BYTES_A_PIECE, REQUEST_PIECES, REQUEST_SECONDS, Pace
from turnlog.server.transport.connections import Connections, Ends
from turnlog.server.transport.http.web_socket import Sockets, WebSocket

HasToken = Callable[[h11.Request], bool]


class _Parser(h11.Connection):
    def __init__(self, has_token: HasToken) -> None:
        super().__init__(h11.SERVER)
        self._has_token = has_token
        self.has_token = False
        """Of the present request."""
        self.is_held = False
        """Whether a stranger's chunks are left unparsed until its turn."""
        self._pieces = 0.0

    @property
    def has_stopped(self) -> bool:
        return self._pieces > REQUEST_PIECES

    def next_event(self) -> Any:
        if self.has_stopped or self.is_held:
            return h11.PAUSED
        event = super().next_event()
        if isinstance(event, h11.Request):
            self.has_token = self._has_token(event)
            self.is_held = not self.has_token and b"transfer-encoding" in dict(event.headers)
        elif isinstance(event, h11.Data):
            self._pieces += 1 - self.has_token * len(event.data) / BYTES_A_PIECE
        elif isinstance(event, h11.EndOfMessage):
            self._pieces = 0
        return event

    def receive_data(self, data: bytes) -> None:
        self._pieces += self.their_state is h11.IDLE or not self.has_token
        super().receive_data(data)


def limited_protocol(
    connections: Connections, has_token: HasToken, sockets: Sockets | None
) -> type[asyncio.Protocol]:
    """For one port. Its requests without a valid token share one pace."""
    pace = Pace()

    class Limited(H11Protocol):
        conn: _Parser
        _is_upgraded = False

        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            super().connection_made(transport)
            self.conn = _Parser(has_token)
            self._app: ASGIApp = self.app
            self.app = self._serve
            self._deadline: asyncio.TimerHandle | None = None
            self._expect_more()

        def connection_lost(self, exc: Exception | None) -> None:
            super().connection_lost(exc)
            self._expect_no_more()
            self.app = self._app  # Otherwise only the garbage collector would free the buffers.

        def handle_events(self) -> None:
            earlier = self.cycle
            super().handle_events()
            if self._is_upgraded:
                return
            if self.cycle is not earlier:
                self._expect_no_more()
            if self.conn.has_stopped:
                if self.conn.has_token or not self.cycle or self.cycle.response_started:
                    self.transport.abort()
                else:
                    self.cycle.keep_alive = False
            elif self._is_partway():
                self._expect_more()
            else:
                self._expect_no_more()

        def _should_upgrade_to_ws(self) -> bool:
            return sockets is not None

        def handle_websocket_upgrade(self, event: h11.Request) -> None:
            assert sockets is not None
            self._is_upgraded = True
            if self.flow.write_paused:  # It has left the answers to earlier requests unread.
                self.transport.abort()
                return
            self.connections.discard(self)
            self._expect_no_more()
            self.app = self._app
            lines = [b"%s %s HTTP/%s" % (event.method, event.target, event.http_version)]
            lines += [b"%s: %s" % header for header in self.headers]
            on_token = partial(connections.calling, self._ends(), has_token=True)
            socket = WebSocket(sockets(pace, self.server_state), on_token)
            socket.begin(self.transport, b"\r\n".join(lines) + b"\r\n\r\n")

        def _ends(self) -> Ends:
            """A connection that is already gone has none."""
            return Ends.of((self.server and self.server[1]) or 0, *(self.client or ("", 0)))

        def _is_partway(self) -> bool:
            if self.conn.their_state is h11.IDLE:
                return bool(self.conn.trailing_data[0])
            return self.conn.their_state is h11.SEND_BODY and not self.conn.has_token

        def _expect_more(self) -> None:
            if self._deadline is None:
                self._deadline = self.loop.call_later(REQUEST_SECONDS, self.transport.abort)

        def _expect_no_more(self) -> None:
            if self._deadline is not None:
                self._deadline.cancel()
                self._deadline = None

        async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
            connections.calling(self._ends(), has_token=self.conn.has_token)
            if not (self.conn.has_token or await pace.turn()):
                self.cycle.keep_alive = False
            if self.conn.is_held and not self.transport.is_closing():
                self.conn.is_held = False
                self.flow.resume_reading()
                self.handle_events()
            await self._app(scope, receive, send)

    return Limited
