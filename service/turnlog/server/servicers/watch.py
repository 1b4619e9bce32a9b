"""Watch."""

import time
from collections.abc import AsyncIterator
from typing import Any, NamedTuple

from turnlog.engine import require
from turnlog.match.model.state import MatchState
from turnlog.match.narration import tell
from turnlog.match.views import fill_view, visible_events
from turnlog.referee.failure import shutting_down
from turnlog.referee.live_match import Published
from turnlog.referee.watching import Watcher, cursor_lost, delayed
from turnlog.server.auth import access
from turnlog.server.auth.tokens import Caller
from turnlog.server.servicer import Servicer, Stalled, rpc, too_slow
from turnlog.v1 import match_service_pb2 as pb


class Style(NamedTuple):
    """All that an update's bytes depend on, besides the entry."""

    viewer: int
    sentences: bool
    views: bool
    text: bool


class WatchServicer(Servicer):
    @rpc("Watch", access.ANYONE)
    async def watch(
        self, caller: Caller, request: pb.WatchRequest
    ) -> AsyncIterator[pb.WatchResponse | bytes]:
        access.require_match(caller, request.match_id)
        live = await self.referee.live_match(request.match_id)
        assert live.head is not None
        access.require_seated(caller, live.head)
        with Watcher(self.referee, live, caller.delay) as watcher:
            head = await self._old_enough(caller, live.head)
            known = head or MatchState.opening(self.store.games, live.head.first)
            viewer = access.viewer_for(caller, known, request.seat, request.referee)
            style = Style(viewer, request.with_sentences, request.with_views, request.with_text)
            if request.HasField("after_seq"):
                watcher.at = await self._resume(head, request)
            else:
                watcher.at = head = head or await self._first_sight(caller, watcher)
                opening = _at(watcher)
                fill_view(opening.view, head, viewer, with_text=style.text)
                yield opening
            delivered = watcher.at
            try:
                async for message in self._follow(caller, watcher, style):
                    yield message
                    delivered = watcher.at
            except Stalled:
                raise too_slow(after_seq=delivered.seq if delivered else 0) from None

    async def _old_enough(self, caller: Caller, head: MatchState) -> MatchState | None:
        """None if the match is younger than the caller's delay."""
        if caller.delay and head.first_entry.time > self.referee.heartbeat.now() - caller.delay:
            return None
        return await delayed(self.referee, head, caller.delay)

    async def _first_sight(self, caller: Caller, watcher: Watcher) -> MatchState:
        while (first := await watcher.step()) is None:
            self._require_open(caller, watcher)
            await watcher.wait(self.node.settings.heartbeat_seconds)
        return first.state

    async def _resume(self, head: MatchState | None, request: pb.WatchRequest) -> MatchState | None:
        require(request.after_seq >= 0, "after_seq", "must not be negative")
        if not request.after_seq:
            return None
        if head is None or (request.after_hash and request.after_seq > head.seq):
            raise cursor_lost("after_seq")
        match_state = await self.referee.at(head, request.after_seq)
        if request.after_hash and request.after_hash != match_state.entry.hash:
            raise cursor_lost("after_hash")
        return match_state

    async def _follow(
        self, caller: Caller, watcher: Watcher, style: Style
    ) -> AsyncIterator[pb.WatchResponse | bytes]:
        caught_up, quiet_since = False, time.monotonic()
        while True:
            published = await watcher.step()
            self._require_open(caller, watcher)
            heartbeat_in = quiet_since + self.node.settings.heartbeat_seconds - time.monotonic()
            if published is not None:
                yield _update(published, style)
            elif not caught_up:
                caught_up = True
                yield _at(watcher, caught_up=pb.CaughtUp())
            elif watcher.at is not None and watcher.at.is_over:
                yield _at(watcher, over=watcher.at.header.result)
                return
            elif heartbeat_in <= 0:
                yield _at(watcher, heartbeat=pb.Heartbeat())
            else:
                await watcher.wait(heartbeat_in)
                continue
            quiet_since = time.monotonic()

    def _require_open(self, caller: Caller, watcher: Watcher) -> None:
        if self.referee.closed.is_set():
            raise shutting_down()
        if watcher.live.head is not None:
            access.require_seated(caller, watcher.live.head)


def _at(watcher: Watcher, **kind: Any) -> pb.WatchResponse:
    return pb.WatchResponse(receipt=watcher.at.entry.receipt if watcher.at else None, **kind)


def _update(published: Published, style: Style) -> bytes:
    if style not in published.encodings:
        published.encodings[style] = encode_update(published.state, style)
    return published.encodings[style]


def encode_update(match_state: MatchState, style: Style) -> bytes:
    response = pb.WatchResponse(receipt=match_state.entry.receipt)
    update = response.update
    update.header.CopyFrom(match_state.header)
    update.events.extend(
        visible_events(match_state.config.game, match_state.entry.body.events, style.viewer)
    )
    if style.sentences:
        update.sentences.extend(
            s.text for s in tell(match_state.config, match_state.header, update.events)
        )
    if style.views:
        fill_view(update.view, match_state, style.viewer, with_text=style.text)
    return response.SerializeToString()
