"""The messages that tell a watcher, or the sender, of an entry. What they share is encoded once."""

from collections import OrderedDict
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from turnlog.engine.words import reading
from turnlog.match.display import Display
from turnlog.match.display.front_end import Screen, Shown
from turnlog.match.model.seating import renumbered
from turnlog.match.model.state import MatchState
from turnlog.match.model.undoable import taken_back_to
from turnlog.match.narration import tell_latest
from turnlog.match.sight import visible_events
from turnlog.match.views import fill_common_view, fill_own_view
from turnlog.match.wire import field_of
from turnlog.v1.envelope_pb2 import Event
from turnlog.v1.log_pb2 import MatchStatus
from turnlog.v1.match_pb2 import View
from turnlog.v1.match_service_pb2 import SubmitResponse, Update, WatchResponse

KEPT_BYTES, KEY_BYTES, SHOWN_BYTES = 8 * 1024 * 1024, 1024, 16 * 1024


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


def encode_update(state: MatchState, style: Style, screen: Screen | None = None) -> bytes:
    """A serialised WatchResponse. It has only what the `screen` lacks, and moves that on."""
    config, entry, common = state.config, state.entry, _common(state)
    if style.from_lobby and config.dropped_seats:
        dropped = config.dropped_seats
        viewer, display = renumbered(style.viewer, dropped), style.display.without_seats(dropped)
        style = style._replace(viewer=viewer, display=display)
    events = visible_events(config.game, common.events, style.viewer)
    update = field_of(Update.HEADER_FIELD_NUMBER, entry.header_bytes)
    update += common.encode(Update.EVENTS_FIELD_NUMBER, events)
    if style.sentences:
        with reading(style.display.reader(config.game, style.viewer)):
            told = [sentence.text for sentence in tell_latest(state, style.viewer, events)]
        update += Update(sentences=told).SerializeToString()
    if style.views or (config.takes_back and taken_back_to(state.header)):
        own = fill_own_view(
            View(), state, style.viewer, style.text, style.display, screen if style.views else None
        )
        update += field_of(Update.VIEW_FIELD_NUMBER, common.view() + own.SerializeToString())
    if style.header_bytes:
        update += field_of(Update.HEADER_BYTES_FIELD_NUMBER, entry.header_bytes)
    receipt = field_of(WatchResponse.RECEIPT_FIELD_NUMBER, common.receipt)
    return receipt + field_of(WatchResponse.UPDATE_FIELD_NUMBER, update)


class SharedUpdates:
    """Encodes each distinct view once, however many watch it."""

    def __init__(self) -> None:
        self._kept: OrderedDict[object, tuple[bytes, Shown | None]] = OrderedDict()
        self._size = 0

    def encode(self, state: MatchState, style: Style, screen: Screen, *, keep: bool) -> bytes:
        key = state.entry.hash, style, screen.shown is None
        if kept := self._kept.get(key):
            message, screen.shown = kept
            return message
        message = encode_update(state, style, screen)
        if keep:
            self._kept[key] = kept = message, screen.shown
            self._size += _size_of(*kept)
        while self._size > KEPT_BYTES:
            self._size -= _size_of(*self._kept.popitem(last=False)[1])
        return message


def _size_of(message: bytes, shown: Shown | None) -> int:
    return len(message) + (SHOWN_BYTES if shown else KEY_BYTES)


def encode_reply(state: MatchState) -> bytes:
    """A SubmitResponse with the receipt, and how the match stands."""
    header, common = state.header, _common(state)
    reply = [field_of(SubmitResponse.RECEIPT_FIELD_NUMBER, common.receipt), _status(header.status)]
    for decision in header.awaited[:]:
        reply.append(field_of(SubmitResponse.AWAITED_FIELD_NUMBER, decision.SerializeToString()))
    if state.is_over:
        reply.append(SubmitResponse(result=header.result).SerializeToString())
    return b"".join(reply)


def encode_events(state: MatchState, seat: int) -> bytes:
    """A SubmitResponse with the events that the seat may see."""
    common = _common(state)
    events = visible_events(state.config.game, common.events, seat)
    return common.encode(SubmitResponse.EVENTS_FIELD_NUMBER, events)


@cache
def _status(status: MatchStatus.ValueType) -> bytes:
    return SubmitResponse(status=status).SerializeToString()


class _Common:
    """What an entry's reply and updates all hold, serialised."""

    __slots__ = ("_encoded", "_state", "_view", "events", "receipt")

    def __init__(self, state: MatchState) -> None:
        self._state, self._view = state, b""
        self.events = state.entry.body.events[:]
        self._encoded: dict[int, bytes] = {}
        self.receipt = state.entry.receipt.SerializeToString()

    def encode(self, number: int, events: Iterable[Event]) -> bytes:
        """The events as the repeated field with that number."""
        if (is_all := events == self.events) and number in self._encoded:
            return self._encoded[number]
        encoded = b"".join([field_of(number, event.SerializeToString()) for event in events])
        if is_all:
            self._encoded[number] = encoded
        return encoded

    def view(self) -> bytes:
        self._view = self._view or fill_common_view(View(), self._state).SerializeToString()
        return self._view


_common = lru_cache(maxsize=512)(_Common)
"""Enough for the entries of a commit, since their replies may all be sent before any update."""
