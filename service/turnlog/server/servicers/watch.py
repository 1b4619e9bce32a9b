"""Watch."""

import time
from collections.abc import AsyncIterator
from typing import Any, NamedTuple

from turnlog.engine import require
from turnlog.engine.moment import Moment
from turnlog.engine.narration import tell
from turnlog.engine.views import fill_view, visible_events
from turnlog.referee.desk import Published
from turnlog.referee.failure import shutting_down
from turnlog.referee.watching import Watcher, cursor_lost, delayed
from turnlog.server import access
from turnlog.server.node import Servicer
from turnlog.server.rpc import Stalled, too_slow
from turnlog.server.tokens import Caller
from turnlog.v1 import match_service_pb2 as pb


class Style(NamedTuple):
    """All that an update's bytes depend on, besides the entry."""

    viewer: int
    sentences: bool
    views: bool
    text: bool


class WatchServicer(Servicer):
    async def watch(
        self, caller: Caller, request: pb.WatchRequest
    ) -> AsyncIterator[pb.WatchResponse | bytes]:
        access.require_match(caller, request.match_id)
        desk = await self.referee.desk(request.match_id)
        assert desk.now is not None
        access.require_seated(caller, desk.now)
        with Watcher(self.referee, desk, caller.delay) as watcher:
            now = await self._old_enough(caller, desk.now)
            known = now or Moment.opening(self.store.games, desk.now.first)
            viewer = access.viewer_for(caller, known, request.seat, request.referee)
            style = Style(viewer, request.with_sentences, request.with_views, request.with_text)
            if request.HasField("after_seq"):
                watcher.at = await self._resume(now, request)
            else:
                watcher.at = now = now or await self._first_sight(caller, watcher)
                opening = _at(watcher)
                fill_view(opening.view, now, viewer, with_text=style.text)
                yield opening
            delivered = watcher.at
            try:
                async for message in self._follow(caller, watcher, style):
                    yield message
                    delivered = watcher.at
            except Stalled:
                raise too_slow(after_seq=delivered.seq if delivered else 0) from None

    async def _old_enough(self, caller: Caller, now: Moment) -> Moment | None:
        """None if the match is younger than the caller's delay."""
        if caller.delay and now.origin.time > self.referee.pulse.now() - caller.delay:
            return None
        return await delayed(self.referee, now, caller.delay)

    async def _first_sight(self, caller: Caller, watcher: Watcher) -> Moment:
        while (first := await watcher.step()) is None:
            self._require_open(caller, watcher)
            await watcher.wait(self.node.settings.heartbeat_seconds)
        return first.moment

    async def _resume(self, now: Moment | None, request: pb.WatchRequest) -> Moment | None:
        require(request.after_seq >= 0, "after_seq", "must not be negative")
        if not request.after_seq:
            return None
        if now is None or (request.after_hash and request.after_seq > now.seq):
            raise cursor_lost("after_seq")
        moment = await self.referee.at(now, request.after_seq)
        if request.after_hash and request.after_hash != moment.entry.hash:
            raise cursor_lost("after_hash")
        return moment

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
        if watcher.desk.now is not None:
            access.require_seated(caller, watcher.desk.now)


def _at(watcher: Watcher, **kind: Any) -> pb.WatchResponse:
    return pb.WatchResponse(receipt=watcher.at.entry.receipt if watcher.at else None, **kind)


def _update(published: Published, style: Style) -> bytes:
    if style not in published.encodings:
        published.encodings[style] = encode_update(published.moment, style)
    return published.encodings[style]


def encode_update(moment: Moment, style: Style) -> bytes:
    response = pb.WatchResponse(receipt=moment.entry.receipt)
    update = response.update
    update.header.CopyFrom(moment.header)
    update.events.extend(visible_events(moment.terms.game, moment.entry.body.events, style.viewer))
    if style.sentences:
        update.sentences.extend(s.text for s in tell(moment.terms, moment.header, update.events))
    if style.views:
        fill_view(update.view, moment, style.viewer, with_text=style.text)
    return response.SerializeToString()
