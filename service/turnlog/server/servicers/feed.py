"""ReadLog: the headers of all matches, in commit order."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress

from turnlog.match.model.erasable import TextKind
from turnlog.match.model.seating import as_in_lobby
from turnlog.referee.failure import shutting_down
from turnlog.referee.watching import cursor_lost
from turnlog.server.auth import access
from turnlog.server.auth.tokens import Caller
from turnlog.server.servicer import Servicer, Stalled, rpc, too_slow
from turnlog.server.servicers.paging import fitting, make_token, read_token
from turnlog.server.servicers.summaries import add_seat_results
from turnlog.store.log import Logged
from turnlog.store.namespaces import tag_for, tag_in
from turnlog.v1 import audit_service_pb2 as pb
from turnlog.v1.log_pb2 import MATCH_STATUS_LOBBY

PAGE = 500
SCOPE = b"log"


def cursor_of(logged: Logged) -> str:
    return make_token(SCOPE, logged.position, _mark(logged))


def _mark(logged: Logged) -> str:
    return logged.entry.hash[:12].hex()


class FeedServicer(Servicer):
    @rpc("ReadLog", access.STAFF)
    async def read_log(
        self, caller: Caller, request: pb.ReadLogRequest
    ) -> AsyncIterator[pb.ReadLogResponse]:
        follower, cursor = self.node.follower, request.cursor
        tag = tag_for(access.namespace_for(caller, request.namespace))
        await follower.catch_up()
        announced, last_sent = False, time.monotonic()
        while True:
            if self.referee.closed.is_set():
                raise shutting_down()
            # Items are joined to the listing, so the feed goes no further than the listing has.
            end = follower.position
            response = await self.threads.slow(self._page, cursor, end, tag, request)
            silence = time.monotonic() - last_sent
            heartbeat_in = self.node.settings.heartbeat_seconds - silence
            if response.items or heartbeat_in <= 0 or (response.caught_up and not announced):
                try:
                    yield response
                except Stalled:
                    raise too_slow(cursor=cursor) from None
                announced, last_sent = response.caught_up, time.monotonic()
                heartbeat_in = self.node.settings.heartbeat_seconds
            cursor = response.cursor
            if response.caught_up and not request.follow:
                return
            if response.caught_up and follower.position == end and not self.referee.closed.is_set():
                with suppress(TimeoutError):
                    async with asyncio.timeout(heartbeat_in):
                        await follower.advanced()

    def _page(
        self, cursor: str, end: int, tag: str | None, request: pb.ReadLogRequest
    ) -> pb.ReadLogResponse:
        run = [logged for logged in self._after(cursor) if logged.position <= end]
        wanted = [x for x in run if not request.results_only or x.entry.header.HasField("result")]
        wanted = [x for x in wanted if tag in (None, tag_in(x.entry.originator_id))]
        match_ids = list({logged.entry.originator_id for logged in wanted})
        summaries, texts = (
            self.store.listing.summaries(match_ids),
            self.store.texts.of_many(match_ids),
        )

        def item_of(logged: Logged) -> pb.LogItem:
            entry = logged.entry
            item = pb.LogItem(header=entry.header, hash=entry.hash, cursor=cursor_of(logged))
            if request.with_bytes:
                item.header_bytes = entry.header_bytes
            if summary := summaries.get(entry.originator_id):
                names = {
                    text.seq: text.value
                    for text in texts[entry.originator_id]
                    if text.kind is TextKind.PLAYER_ID and text.seq <= entry.seq
                }
                item.game = summary.game
                item.namespace = self.store.namespaces.shown_for(entry.originator_id)
                in_lobby = entry.header.status == MATCH_STATUS_LOBBY
                players = (names.get(seat.player_seq, "") for seat in summary.seats)
                dropped = summary.dropped_seats if in_lobby else ()
                item.player_ids.extend(as_in_lobby(players, dropped, ""))
                if entry.header.HasField("result"):
                    item.result.CopyFrom(entry.header.result)
                    add_seat_results(self.store, item.result, summary)
            return item

        items = fitting(map(item_of, wanted))
        if len(items) < len(wanted):
            return pb.ReadLogResponse(items=items, cursor=items[-1].cursor)
        cursor = cursor_of(run[-1]) if run else cursor
        return pb.ReadLogResponse(items=items, cursor=cursor, caught_up=len(run) < PAGE)

    def _after(self, cursor: str) -> list[Logged]:
        if not cursor:
            return self.store.log.read(0, PAGE)
        position, mark = read_token(SCOPE, cursor, "cursor")
        run = self.store.log.read(position - 1, PAGE + 1)
        if not run or (run[0].position, _mark(run[0])) != (position, mark):
            raise cursor_lost("the cursor")
        return run[1:]
