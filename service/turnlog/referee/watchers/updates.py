"""The message that tells a watcher of an entry. What all viewers share is encoded only once."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from cachetools import FIFOCache, cached

from turnlog.match.display.seat_names import ABOUT_THE_PLACE, with_names
from turnlog.match.model.seating import renumbered
from turnlog.match.model.state import MatchState
from turnlog.match.model.undoable import taken_back_to
from turnlog.match.narration import tell
from turnlog.match.views import Display, fill_common_view, fill_own_view, visible_events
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


def encode_update(state: MatchState, style: Style) -> bytes:
    """A serialised WatchResponse."""
    config, entry, common = state.config, state.entry, _common(state)
    if style.from_lobby and config.dropped_seats:
        style = _after_dropping(style, config.dropped_seats)
    events = visible_events(config.game, common.happened, style.viewer)
    update = common.header + (common.events if events is common.happened else _encoded(events))
    if style.sentences:
        names = style.display.seat_names
        told = [
            with_names(text, () if rule in ABOUT_THE_PLACE else names)
            for rule, text, _ in tell(config, state.header, events)
        ]
        update += Update(sentences=told).SerializeToString()
    if style.views or (config.takes_back and taken_back_to(state.header)):
        own = fill_own_view(View(), state, style.viewer, style.text, style.display)
        update += field_of(Update.VIEW_FIELD_NUMBER, common.view() + own.SerializeToString())
    if style.header_bytes:
        update += field_of(Update.HEADER_BYTES_FIELD_NUMBER, entry.header_bytes)
    return common.receipt + field_of(WatchResponse.UPDATE_FIELD_NUMBER, update)


@cached(
    FIFOCache(KEPT_BYTES, getsizeof=lambda message: len(message) + KEY_BYTES),
    key=lambda style, state: (state.entry.hash, style),
)
def shared_update(style: Style, state: MatchState) -> bytes:
    """Encodes each distinct view once, however many watch it. Only for the event loop's thread."""
    return encode_update(state, style)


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


def _after_dropping(style: Style, dropped: Sequence[int]) -> Style:
    numbered = enumerate(style.display.seat_names, start=1)
    names = tuple(name for seat, name in numbered if seat not in dropped)
    display = style.display._replace(seat_names=names)
    return style._replace(viewer=renumbered(style.viewer, dropped), display=display)
