"""Watch."""

import math
import time
from collections.abc import AsyncGenerator, Callable
from functools import partial
from typing import Any

from turnlog.engine import Refusal, require, say
from turnlog.failures import shutting_down
from turnlog.match.model.entry import OVER, Entry
from turnlog.match.model.seating import renumbered
from turnlog.match.model.state import MatchState
from turnlog.match.views import fill_view
from turnlog.referee.watchers.updates import Style
from turnlog.referee.watchers.watcher import Source, Update, Watcher, cursor_lost
from turnlog.server.auth import access
from turnlog.server.auth.tokens import Caller
from turnlog.server.history import reads
from turnlog.server.rpc.common.displays import checked_display
from turnlog.server.rpc.common.summaries import readable, standing_note
from turnlog.server.rpc.servicer import Servicer, Stalled, rpc, too_slow
from turnlog.v1 import match_service_pb2 as pb
from turnlog.v1.log_pb2 import MATCH_STATUS_LOBBY, MATCH_STATUS_PAUSED

SHORT_CATCH_UP = 8
"""Entries. Each may take a millisecond to put into views and sentences."""

Messages = AsyncGenerator[pb.WatchResponse | bytes]


class WatchServicer(Servicer):
    @rpc("Watch", access.ANYONE_OR_INVITED)
    def watch(self, caller: Caller, request: pb.WatchRequest) -> Messages:
        return self.follow(caller, request)

    async def follow(
        self,
        caller: Caller,
        request: pb.WatchRequest,
        on_entry: Callable[[Watcher], None] | None = None,
    ) -> Messages:
        """With `on_entry` it shares a stream, which has heartbeats and takes ordinary updates."""
        access.require_match(caller, request.match_id)
        head = await self.referee.head(request.match_id)
        access.require_seated(caller, head)
        seen = await self._old_enough(caller, head)
        known = seen or MatchState.opening(self.store.games, head.first)
        seat = await self.seat_named_in(request, known)
        viewer = access.viewer_for(caller, known, seat, request.referee)
        from_lobby = known.state is None
        style = Style(
            viewer,
            request.with_sentences,
            request.with_views,
            request.with_text,
            checked_display(request.display, self.node.languages),
            from_lobby,
            request.with_header_bytes,
        )
        source = self._source(caller, head.match_id, style)
        live = self.referee.cache.peek(head.match_id)
        if live is None or live.is_stale:
            live = await self.referee.live_match(head.match_id)
        with Watcher(live, source, caller.delay, self.referee.uptime.now) as watcher:
            watcher.require_allowed = partial(self._require_open, caller, watcher)
            if request.HasField("after_seq"):
                watcher.at = at = await self._resume(seen, request)
                if request.after_hash and at and at.header.status == MATCH_STATUS_LOBBY:
                    _require_same_seat(caller, request.seat, head)
            else:
                while seen is None and await watcher.step() is None:
                    watcher.require_allowed()
                    await watcher.wait(self.node.settings.heartbeat_seconds)
                watcher.at = known.entry
                opening = _at(watcher)
                fill_view(
                    opening.view,
                    known,
                    viewer,
                    with_text=style.text,
                    display=style.display,
                    screen=watcher.screen if style.views else None,
                )
                opening.note = await self._standing_note(caller, known.entry)
                yield opening
            del head, seen, known  # A watch may last for days.
            delivered, watcher.on_entry = watcher.at, on_entry
            if from_lobby:
                watcher.require_allowed = partial(self._require_open, caller, watcher, viewer)
            try:
                async for message in self._updates(caller, watcher):
                    yield message
                    delivered = watcher.at
            except Stalled:
                raise too_slow(after_seq=delivered.seq if delivered else 0) from None

    def _source(self, caller: Caller, match_id: str, style: Style) -> Source:
        async def read(after: int, until: int, has_scene: bool) -> list[Update]:
            is_short = until - after <= SHORT_CATCH_UP
            page = await self.history.read(
                caller, is_short, reads.updates, match_id, after, until, style, has_scene
            )
            return [Update(Entry(header, b""), message) for header, message in page]

        return Source(style, self.referee.updates, read)

    async def _old_enough(self, caller: Caller, head: MatchState) -> MatchState | None:
        """None if the match is younger than the caller's delay."""
        now = self.referee.uptime.now()
        if caller.delay and head.first_entry.time > now - caller.delay:
            return None
        return await self.history.delayed(caller, head, now)

    async def _resume(self, seen: MatchState | None, request: pb.WatchRequest) -> Entry | None:
        require(request.after_seq >= 0, "after_seq", "must not be negative")
        if not request.after_seq:
            return None
        if seen is None or (request.after_hash and request.after_seq > seen.seq):
            raise cursor_lost("after_seq")
        entry = await self.history.entry_at(seen, request.after_seq)
        if request.after_hash and request.after_hash != entry.hash:
            raise cursor_lost("after_hash")
        return entry

    async def _updates(self, caller: Caller, watcher: Watcher) -> Messages:
        interval = math.inf if watcher.on_entry else self.node.settings.heartbeat_seconds
        caught_up, quiet_since = False, time.monotonic()
        while True:
            update = await watcher.step()
            if update is not None and watcher.at is not None and watcher.at.header.note_digest:
                # Joining two serialised messages merges them, so the shared bytes hold no note.
                note = await self._standing_note(caller, watcher.at)
                update += pb.WatchResponse(note=note).SerializeToString()
            watcher.require_allowed()
            heartbeat_in = quiet_since + interval - time.monotonic()
            if update is not None:
                yield update
            elif not caught_up:
                caught_up = True
                yield _at(watcher, caught_up=pb.CaughtUp())
            elif watcher.at is not None and watcher.at.header.status in OVER:
                yield _at(watcher, over=watcher.at.header.result)
                return
            elif heartbeat_in <= 0:
                yield _at(watcher, heartbeat=pb.Heartbeat())
            else:
                await watcher.wait(heartbeat_in)
                continue
            quiet_since = time.monotonic()

    async def _standing_note(self, caller: Caller, entry: Entry) -> str:
        store, match_id, status = self.store, entry.originator_id, entry.header.status
        if status != MATCH_STATUS_PAUSED and not entry.header.note_digest:
            return ""
        texts = readable(await self.threads.quick(store.texts.of, match_id), caller, entry.seq)
        return await self.threads.quick(standing_note, store, match_id, entry.seq, status, texts)

    def _require_open(self, caller: Caller, watcher: Watcher, lobby_seat: int = 0) -> None:
        if self.referee.closed.is_set():
            raise shutting_down()
        if (head := watcher.live.head) is not None:
            access.require_seated(caller, head)
            if lobby_seat:
                _require_same_seat(caller, lobby_seat, head)


def _require_same_seat(caller: Caller, lobby_seat: int, head: MatchState) -> None:
    """A service that passes a seat's watch on to a player must learn that the numbers changed.
    Otherwise resuming it would show that player another's secrets."""
    seat = renumbered(lobby_seat, head.config.dropped_seats)
    if seat != lobby_seat and caller.role in access.STAFF:
        fate = say("is now seat {seat}", seat=seat) if seat else say("was dropped")
        message = "The match has started, and seat {lobby_seat} {fate}. Watch anew."
        raise Refusal("GEN-25", message, lobby_seat=lobby_seat, fate=fate)


def _at(watcher: Watcher, **kind: Any) -> pb.WatchResponse:
    return pb.WatchResponse(receipt=watcher.at.receipt if watcher.at else None, **kind)
