"""A record as a series of frames: each entry, told and shown for one viewer."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from google.protobuf.message import DecodeError

from turnlog.audit.records.record import Record
from turnlog.engine import SPECTATOR, Invalid, Position, require
from turnlog.engine.errors import GameFault
from turnlog.engine.game import AnyPosition
from turnlog.match.gameplay.catalog import Catalog
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.entry import Entry
from turnlog.match.model.seating import Seats
from turnlog.match.model.state import MatchState
from turnlog.match.narration import Sentence, tell, tell_latest
from turnlog.match.sight import REFEREE, visible_events, visible_position
from turnlog.v1.log_pb2 import Sight


class Frame(NamedTuple):
    entry: Entry
    sentences: list[Sentence]
    position: AnyPosition | None
    """None before the start."""
    seats: Seats


def viewers_of(record: Record) -> list[int]:
    """Those for whom the record can be replayed."""
    if record.viewer != REFEREE or not record.lines:
        return [record.viewer]
    seats = record.lines[0].entry.header.created.seats - len(dropped_seats(record))
    return [REFEREE, SPECTATOR, *range(1, seats + 1)]


def dropped_seats(record: Record) -> Sequence[int]:
    headers = (line.entry.header for line in record.lines)
    return next((h.started.dropped_seats for h in headers if h.HasField("started")), ())


def frames(record: Record, games: Catalog, viewer: int) -> Iterator[Frame]:
    """Folds the events as recorded and decides nothing, so it is no check: `verify` is."""
    return (frame for (frame,) in frames_for_each(record, games, [viewer]))


def frames_for_each(
    record: Record, games: Catalog, viewers: Sequence[int]
) -> Iterator[list[Frame]]:
    """Each entry's frame for each of several viewers, from one fold of the record."""
    match_state = None
    for line in record.lines:
        entry = line.entry
        try:
            if match_state is None:
                match_state = MatchState.opening(games, entry)
                for viewer in viewers:
                    require_viewer(record, viewer)
            elif line.sight is None:
                match_state = match_state.after(entry)
            else:
                match_state = match_state.leading_to(entry, None)
            if line.sight is None:
                seen = list(_open(match_state, viewers))
            else:
                seen = [_sealed(match_state, line.sight)] * len(viewers)
        except (GameFault, DecodeError, IndexError):
            raise Invalid(
                "", f"entry {entry.seq} cannot be replayed. Run `turnlog verify`."
            ) from None
        yield seen


def require_viewer(record: Record, viewer: int) -> None:
    if record.viewer == REFEREE:
        require(viewer in viewers_of(record), "seat", f"the match has no seat {viewer}")
    else:
        whose = f"seat {record.viewer}" if record.viewer else "a spectator"
        require(viewer == record.viewer, "seat", f"this record holds only what {whose} could see")


def _open(match_state: MatchState, viewers: Sequence[int]) -> Iterator[Frame]:
    config, happened = match_state.config, list(match_state.entry.body.events)
    told, sentences = None, list[Sentence]()
    for viewer in viewers:
        if (
            events := visible_events(config.game, happened, viewer)
        ) != told or match_state.header.proposed.to_seq:
            told, sentences = events, tell_latest(match_state, viewer, events)
        position = None if match_state.state is None else visible_position(match_state, viewer)
        yield Frame(match_state.entry, sentences, position, match_state.seats)


def _sealed(match_state: MatchState, serialised: bytes) -> Frame:
    seen, config, position = Sight.FromString(serialised), match_state.config, None
    if seen.HasField("state"):
        position = Position(
            config.setup,
            envelopes(config.game).unwrap(seen.state),
            match_state.resigned,
            match_state.is_over,
        )
    sentences = tell(config, match_state.header, seen.events)
    return Frame(match_state.entry, sentences, position, match_state.seats)
