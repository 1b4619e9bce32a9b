"""A match as it stood after one entry. Moments never change, so they are shared freely."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from google.protobuf.message import Message

from turnlog.engine.catalog import Catalog
from turnlog.engine.entry import OVER, Entry
from turnlog.engine.envelope import envelopes
from turnlog.engine.errors import game_code, require_range
from turnlog.engine.game import AnyPosition, Awaited
from turnlog.engine.seating import Seats, resigner, seats_after
from turnlog.engine.table import Position, copy_of
from turnlog.engine.terms import Terms
from turnlog.v1.log_pb2 import Decision


class Origin(NamedTuple):
    """A match's first entry. It holds the board, so it is kept as bytes and parsed on demand."""

    header_bytes: bytes
    body_bytes: bytes
    time: int
    timestamp: datetime


class Moment:
    __slots__ = (
        "_asks", "entry", "header", "is_over", "match_id", "origin", "resigned", "seats", "seq",
        "state", "terms",
    )  # fmt: skip

    def __init__(
        self,
        terms: Terms,
        origin: Origin,
        entry: Entry,
        state: Message | None,
        seats: Seats,
        resigned: tuple[int, ...],
        asks: Sequence[Awaited] | None = None,
    ) -> None:
        self.terms = terms
        self.origin = origin
        self.entry = entry
        self.header = entry.header
        self.match_id = entry.originator_id
        self.seq = entry.seq
        self.is_over = entry.header.status in OVER
        self.state = state
        """The referee's state, or None until the match starts."""
        self.seats = seats
        self.resigned = resigned
        self._asks = asks

    @classmethod
    def opening(cls, games: Catalog, first: Entry) -> "Moment":
        created = first.header.created
        terms = Terms.of(games[created.game], created, first.body.opening)
        seats = seats_after((), first.header)
        origin = Origin(first.header_bytes, first.body_bytes, first.time, first.timestamp)
        return cls(terms, origin, first, None, seats, tuple(created.resigned_seats))

    @property
    def first(self) -> Entry:
        return Entry(self.origin.header_bytes, self.origin.body_bytes)

    @property
    def position(self) -> AnyPosition:
        state = self.terms.starting_state() if self.state is None else self.state
        return Position(self.terms.setup, state, self.resigned)

    @property
    def asks(self) -> Sequence[Awaited]:
        """The game's own account of `header.awaited`, in the same order."""
        if self._asks is None:
            self._asks = self.terms.game.awaited(self.position) if self.header.awaited else ()
        return self._asks

    def decision_of(self, seat: int) -> Decision | None:
        return next((decision for decision in self.header.awaited if decision.seat == seat), None)

    def seats_in_play(self) -> list[int]:
        """Those that have not resigned, and whose place the game has not settled."""
        game = self.terms.game
        with game_code(game.id):
            out = {*self.resigned, *game.out_of_play(self.position)}
        return [seat for seat in self.terms.setup.all_seats if seat not in out]

    def require_seat(self, seat: int) -> None:
        require_range(seat, 1, len(self.seats), "seat")

    def after(self, entry: Entry) -> "Moment":
        """Fold the next entry in: its events are applied, and nothing is decided again."""
        game, state = self.terms.game, self.state
        if entry.body.events or entry.header.HasField("started"):
            state = self.terms.starting_state() if state is None else copy_of(state)
            opened = envelopes(game).open_event
            with game_code(game.id):
                for event in entry.body.events:
                    game.evolve(state, opened(event))
        return self.leading_to(entry, state)

    def leading_to(
        self, entry: Entry, state: Message | None, asks: Sequence[Awaited] | None = None
    ) -> "Moment":
        """The next moment, for a caller that already has the state after `entry`."""
        seats, resigned = seats_after(self.seats, entry.header), self.resigned
        if seats is not self.seats and (seat := resigner(entry.header)):
            resigned += (seat,)
        return Moment(self.terms, self.origin, entry, state, seats, resigned, asks)
