"""The commands of one two-way stream, from their arrival to their answers."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Sequence

from turnlog.admission import limits
from turnlog.admission.turns import Slicer
from turnlog.engine import require
from turnlog.match.wire import field_of
from turnlog.server.auth.tokens import Caller
from turnlog.server.rpc.play.moves import MoveServicer, Sent, require_batch
from turnlog.v1 import match_service_pb2 as pb

MESSAGE_BYTES = 256 * 1024
"""A response of this size takes no more results. Clients accept 4 MB by default."""


class Backlog:
    """Answers leave in the order of their commands. `on_news` is told when one can be taken."""

    def __init__(self, moves: MoveServicer, caller: Caller, on_news: Callable[..., None]) -> None:
        self._moves, self._caller, self._on_news = moves, caller, on_news
        share = moves.node.shares.of(caller)
        self._window = limits.PLAYER_STREAM_WINDOW if share.is_player else limits.STREAM_WINDOW
        self._sent: deque[Sent] = deque()
        self._shrunk = asyncio.Event()

    def __bool__(self) -> bool:
        return bool(self._sent)

    async def add(self, requests: Sequence[pb.SubmitRequest]) -> None:
        moves, caller = self._moves, self._caller
        share = moves.node.shares.of(caller)  # Asking shows that its namespace is still active.
        require(requests, "requests", "must hold at least one command")
        if share.is_player:
            require_batch(requests)
        slicer = Slicer(share)
        for index, request in enumerate(requests):
            if index:
                await slicer.pause_if_due()
            while len(self._sent) >= self._window:
                self._shrunk.clear()
                await self._shrunk.wait()
            moves.node.tokens.require_live(caller)
            self._sent.append(sent := await moves.send_in_turn(share, caller, request))
            if len(self._sent) == 1:
                sent.ready.add_done_callback(self._on_news)

    def take(self, until: float) -> bytes:
        """A PlayResponse with the answers that are ready, or as many as there is time for."""
        sent = self._sent
        if not sent or not sent[0].ready.done():
            return b""
        response = bytearray()
        while sent and sent[0].ready.done():
            result = self._moves.result(self._caller, sent.popleft())
            response += field_of(pb.PlayResponse.RESULTS_FIELD_NUMBER, result)
            if sent and (len(response) >= MESSAGE_BYTES or time.monotonic() > until):
                break
        if sent:
            sent[0].ready.add_done_callback(self._on_news)
        self._shrunk.set()
        return bytes(response)

    def close(self) -> None:
        while self._sent:
            self._sent.popleft().abandon()
