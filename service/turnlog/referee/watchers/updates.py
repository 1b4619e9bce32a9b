"""The message that tells a watcher of an entry. What all viewers share is encoded only once."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from cachetools import FIFOCache, cached

from turnlog.engine.words import reading
from turnlog.match.display import Display
from turnlog.match.model.seating import renumbered
from turnlog.match.model.state import MatchState
from turnlog.match.model.undoable import taken_back_to
from turnlog.match.narration import tell_latest
from turnlog.match.sight import visible_events
from turnlog.match.views import fill_common_view, fill_own_view
from turnlog.referee.watchers.wire import field_of
from turnlog.v1.envelope_pb2 import Event
from turnlog.v1.match_pb2 import View
from turnlog.v1.match_service_pb2 import Update, WatchResponse

KEPT_BYTES, KEY_BYTES = 8 * 1024 * 1024, 1024


class Style(NamedTuple):
    """All that an update's bytes depend on, besides the entry."""

    viewer: int
    sentences: bool
    views: bool
    text: bool
    display: Display
    from_lobby: bool = False
    """Whether its seats have their numbers from the lobby, which the start may change."""
    header_bytes: bool = False

    @property
    def follows_scene(self) -> bool:
        return self.views and self.display.scene


def encode_update(state: MatchState, style: Style, before: MatchState | None = None) -> bytes:
    """A serialised WatchResponse. Give `before` if the watcher holds that state's scene."""
    config, entry, common = state.config, state.entry, _common(state)
    if style.from_lobby and config.dropped_seats:
        dropped = config.dropped_seats
        viewer, display = renumbered(style.viewer, dropped), style.display.without_seats(dropped)
        style = style._replace(viewer=viewer, display=display)
    events = visible_events(config.game, common.happened, style.viewer)
    update = common.header + (common.events if events is common.happened else _encoded(events))
    if style.sentences:
        with reading(style.display.reader(config.game, style.viewer)):
            told = [sentence.text for sentence in tell_latest(state, style.viewer, events)]
        update += Update(sentences=told).SerializeToString()
    if style.views or (config.takes_back and taken_back_to(state.header)):
        own = fill_own_view(View(), state, style.viewer, style.text, style.display, before)
        update += field_of(Update.VIEW_FIELD_NUMBER, common.view() + own.SerializeToString())
    if style.header_bytes:
        update += field_of(Update.HEADER_BYTES_FIELD_NUMBER, entry.header_bytes)
    return common.receipt + field_of(WatchResponse.UPDATE_FIELD_NUMBER, update)


@cached(
    FIFOCache(KEPT_BYTES, getsizeof=lambda message: len(message) + KEY_BYTES),
    key=lambda style, state, before: (state.entry.hash, style, before is None),
)
def shared_update(style: Style, state: MatchState, before: MatchState | None) -> bytes:
    """Encodes each distinct view once, however many watch it. Only for the event loop's thread."""
    return encode_update(state, style, before)


class _Common:
    """The serialised fields that do not depend on the viewer."""

    __slots__ = ("_state", "_view", "events", "happened", "header", "receipt")

    def __init__(self, state: MatchState) -> None:
        entry = state.entry
        self._state, self._view = state, b""
        self.happened = entry.body.events[:]
        self.events = _encoded(self.happened)
        self.header = field_of(Update.HEADER_FIELD_NUMBER, entry.header_bytes)
        receipt = entry.receipt.SerializeToString()
        self.receipt = field_of(WatchResponse.RECEIPT_FIELD_NUMBER, receipt)

    def view(self) -> bytes:
        self._view = self._view or fill_common_view(View(), self._state).SerializeToString()
        return self._view


# A match's watchers wake one after another, so a few entries are enough.
_common = lru_cache(maxsize=16)(_Common)


def _encoded(events: Iterable[Event]) -> bytes:
    number = Update.EVENTS_FIELD_NUMBER
    return b"".join([field_of(number, event.SerializeToString()) for event in events])
