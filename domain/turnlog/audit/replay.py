"""A record as a series of frames: each entry, told and shown for one viewer."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from google.protobuf.message import DecodeError

from turnlog.audit.record import Record
from turnlog.engine import SPECTATOR, Invalid, Position, require
from turnlog.engine.catalog import Catalog
from turnlog.engine.entry import Entry
from turnlog.engine.envelope import envelopes
from turnlog.engine.errors import GameFault
from turnlog.engine.game import AnyPosition
from turnlog.engine.moment import Moment
from turnlog.engine.narration import Sentence, tell
from turnlog.engine.seating import Seats
from turnlog.engine.views import REFEREE, visible_events, visible_position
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
    return [REFEREE, SPECTATOR, *range(1, record.lines[0].entry.header.created.seats + 1)]


def frames(record: Record, games: Catalog, viewer: int) -> Iterator[Frame]:
    """Folds the events as recorded and decides nothing, so it is no check: `verify` is."""
    return (frame for (frame,) in frames_for_each(record, games, [viewer]))


def frames_for_each(
    record: Record, games: Catalog, viewers: Sequence[int]
) -> Iterator[list[Frame]]:
    """Each entry's frame for each of several viewers, from one fold of the record."""
    moment = None
    for line in record.lines:
        entry = line.entry
        try:
            if moment is None:
                moment = Moment.opening(games, entry)
                for viewer in viewers:
                    require_viewer(record, viewer)
            elif line.sight is None:
                moment = moment.after(entry)
            else:
                moment = moment.leading_to(entry, None)
            seen = [
                _open(moment, viewer) if line.sight is None else _sealed(moment, line.sight)
                for viewer in viewers
            ]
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


def _open(moment: Moment, viewer: int) -> Frame:
    events = visible_events(moment.terms.game, moment.entry.body.events, viewer)
    position = None if moment.state is None else visible_position(moment, viewer)
    sentences = tell(moment.terms, moment.header, events)
    return Frame(moment.entry, sentences, position, moment.seats)


def _sealed(moment: Moment, serialised: bytes) -> Frame:
    seen, terms, position = Sight.FromString(serialised), moment.terms, None
    if seen.HasField("state"):
        position = Position(terms.setup, envelopes(terms.game).unwrap(seen.state), moment.resigned)
    sentences = tell(terms, moment.header, seen.events)
    return Frame(moment.entry, sentences, position, moment.seats)
