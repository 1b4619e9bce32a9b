"""A match as it stood after one entry. A state never changes, so it is shared freely."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from google.protobuf.message import Message

from turnlog.engine.errors import game_code, require_range
from turnlog.engine.game import AnyPosition, Awaited, Interruption
from turnlog.engine.table import Position, copy_of
from turnlog.match.gameplay.catalog import Catalog
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.callers import STAFF_ROLES
from turnlog.match.model.config import MatchConfig
from turnlog.match.model.entry import OVER, Entry
from turnlog.match.model.seating import Seats, resigner, seats_after
from turnlog.match.model.times import millis
from turnlog.match.model.undoable import (
    LEAVES_PLAY_ALONE,
    MOST_MOVES,
    Undoable,
    UndoableMove,
    can_be_undone,
    move_after,
    taken_back_to,
)
from turnlog.match.signed.signing import enrolment_in, signing_after, spends_link, without_keys
from turnlog.storage.v1.storage_pb2 import Signing
from turnlog.v1.log_pb2 import MATCH_STATUS_PAUSED, Decision, Header, Paused


class FirstEntry(NamedTuple):
    """A match's first entry. It holds the board, so it is kept as bytes and parsed on demand."""

    header_bytes: bytes
    body_bytes: bytes
    time: int
    timestamp: datetime


class MatchState:
    __slots__ = (
        "_decisions",
        "config",
        "entry",
        "first_entry",
        "header",
        "is_over",
        "last_move_seqs",
        "match_id",
        "pause",
        "resigned",
        "seats",
        "seq",
        "signing",
        "state",
        "undoable",
    )  # fmt: skip

    def __init__(
        self,
        config: MatchConfig,
        first_entry: FirstEntry,
        entry: Entry,
        state: Message | None,
        seats: Seats,
        resigned: tuple[int, ...],
        decisions: Sequence[Awaited] | None = None,
        undoable: Undoable = (),
        signing: Signing | None = None,
        last_move_seqs: tuple[int, ...] = (),
        pause: Paused | None = None,
    ) -> None:
        self.config = config
        self.first_entry = first_entry
        self.entry = entry
        self.header = entry.header
        self.match_id = entry.originator_id
        self.seq = entry.seq
        self.is_over = entry.header.status in OVER
        self.state = state
        """The game's state with nothing hidden, or None until the match starts."""
        self.seats = seats
        self.resigned = resigned
        self.undoable = undoable
        """Oldest first. Always empty in a match without take-backs."""
        self.signing = signing
        """None unless a seat has ever enrolled a key, or every player must."""
        self.last_move_seqs = last_move_seqs
        """For each seat, the latest move for it, take-back or start. Empty in the lobby."""
        self.pause = pause
        """The pause that the match is in."""
        self._decisions = decisions

    @classmethod
    def opening(cls, games: Catalog, first: Entry) -> "MatchState":
        created = first.header.created
        config = MatchConfig.of(games[created.game], created, first.body.opening)
        seats = seats_after((), first.header)
        first_entry = FirstEntry(first.header_bytes, first.body_bytes, first.time, first.timestamp)
        resigned = tuple(created.resigned_seats)
        signing = without_keys(created, len(seats)) if created.signed_play else None
        return cls(config, first_entry, first, None, seats, resigned, signing=signing)

    @property
    def first(self) -> Entry:
        return Entry(self.first_entry.header_bytes, self.first_entry.body_bytes)

    @property
    def position(self) -> AnyPosition:
        state = self.config.starting_state() if self.state is None else self.state
        return Position(self.config.setup, state, self.resigned, self.is_over)

    @property
    def decisions(self) -> Sequence[Awaited]:
        """The game's own account of `header.awaited`, in the same order."""
        if self._decisions is None:
            self._decisions = self.config.game.awaited(self.position) if self.header.awaited else ()
        return self._decisions

    @property
    def interruption(self) -> Interruption | None:
        return self.interruption_in(None) if self.header.awaited else None

    @property
    def bots_wait_until(self) -> int:
        """0 unless they were still waiting for a player at the latest entry (GEN-41)."""
        if not self.header.HasField("awaited_return"):
            return 0
        deadline = millis(self.header.awaited_return.deadline)
        return deadline if deadline > self.entry.time else 0

    def interruption_in(self, position: AnyPosition | None) -> Interruption | None:
        """In a later position of this match, or else in its own."""
        if not self.config.interruptible:
            return None
        game = self.config.game
        with game_code(game.id):
            return game.interruption(position or self.position)

    def decision_of(self, seat: int) -> Decision | None:
        for decision in self.header.awaited:
            if decision.seat == seat:
                return decision
        return None

    def seats_in_play(self) -> list[int]:
        """Those that have not resigned, and whose place the game has not settled."""
        game = self.config.game
        with game_code(game.id):
            out = {*self.resigned, *game.out_of_play(self.position)}
        return [seat for seat in self.config.setup.all_seats if seat not in out]

    def require_seat(self, seat: int) -> None:
        require_range(seat, 1, len(self.seats), "seat")

    def after(self, entry: Entry) -> "MatchState":
        """Fold the next entry in: its events are applied, and nothing is decided again."""
        game, state = self.config.game, self.state
        if entry.body.events or entry.header.HasField("started"):
            state = self.config.starting_state() if state is None else copy_of(state)
            opened = envelopes(game).open_event
            with game_code(game.id):
                for event in entry.body.events:
                    game.evolve(state, opened(event))
        elif to_seq := taken_back_to(entry.header):
            state = move_after(self.undoable, to_seq).state
        return self.leading_to(entry, state)

    def leading_to(
        self, entry: Entry, state: Message | None, decisions: Sequence[Awaited] | None = None
    ) -> "MatchState":
        """The next state, for a caller that already has the game's state after `entry`."""
        seats, resigned = seats_after(self.seats, entry.header), self.resigned
        config, signing = self.config, self.signing
        if seats is not self.seats:
            if signing is None and enrolment_in(entry.header) is not None:
                signing = without_keys(config.settings, len(seats))
            config = config.without_seats(entry.header.started.dropped_seats)
            if seat := resigner(entry.header):
                resigned += (seat, *entry.header.resigned.with_seats)
        undoable = self._undoable_after(entry, state) if config.takes_back else ()
        if signing is not None:
            signing = signing_after(signing, self.header, entry.header, entry.hash)
        header, moves, pause = entry.header, self.last_move_seqs, None
        if header.HasField("played"):
            mover = header.actor.seat
            moves = (*moves[: mover - 1], entry.seq, *moves[mover:])
        elif header.HasField("started") or taken_back_to(header):
            moves = (entry.seq,) * len(seats)
        elif header.status == MATCH_STATUS_PAUSED:
            pause = pause_in(header) if header.HasField("paused") else self.pause
        first = self.first_entry
        return MatchState(
            config, first, entry, state, seats, resigned, decisions, undoable, signing, moves, pause
        )

    def _undoable_after(self, entry: Entry, state: Message | None) -> Undoable:
        header = entry.header
        if state is None or self.state is None or header.status in OVER:
            return ()
        if to_seq := taken_back_to(header):
            return tuple(move for move in self.undoable if move.header.seq < to_seq)
        if header.WhichOneof("change") in LEAVES_PLAY_ALONE:
            return self.undoable
        if spends_link(self.signing, self.header, header):
            return ()
        after = Position(self.config.setup, state, self.resigned)
        if not can_be_undone(self.config.game, entry, self.position, after):
            return ()
        move = UndoableMove(
            header.actor.seat, entry.time, self.header, self.state, entry.body.events
        )
        return (*self.undoable, move)[-MOST_MOVES:]


def pause_in(header: Header) -> Paused:
    """A `paused` entry of format 2 says who paused only by its caller's role."""
    pause = copy_of(header.paused)
    pause.by_staff |= header.caller_role in STAFF_ROLES
    return pause
