"""The latest moves, as far back as a take-back may reach (GEN-29)."""

from collections.abc import Sequence
from typing import NamedTuple

from google.protobuf.message import Message

from turnlog.engine.errors import Invalid, game_code
from turnlog.engine.game import AnyGame, AnyPosition
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.entry import Entry
from turnlog.v1 import log_pb2 as log
from turnlog.v1.envelope_pb2 import Event

MOST_MOVES = 20

LEAVES_PLAY_ALONE = frozenset(
    {"proposed", "answered", "paused", "resumed", "credited", "vacation", "forced_moves_set"}
)
"""The kinds of entry that a proposal outlasts, and that a take-back may go back over."""


class UndoableMove(NamedTuple):
    seat: int
    time: int
    header: log.Header
    """Of the entry before the move."""
    state: Message
    """As it was before the move."""
    events: Sequence[Event] = ()


Undoable = tuple[UndoableMove, ...]


def taken_back_to(header: log.Header) -> int:
    """The entry whose position this one restores, or 0."""
    closed = header.closed_proposal
    return closed.to_seq if closed.outcome == log.PROPOSAL_OUTCOME_AGREED else 0


def move_after(moves: Undoable, seq: int) -> UndoableMove:
    for move in moves:
        if move.header.seq == seq:
            return move
    raise Invalid("to_seq", f"play cannot be taken back to entry {seq}")


def can_be_undone(game: AnyGame, entry: Entry, before: AnyPosition, after: AnyPosition) -> bool:
    header, body = entry.header, entry.body
    if not header.HasField("played") or header.actor.kind == log.ACTOR_KIND_CLOCK or body.draws:
        return False
    with game_code(game.id):
        facts = map(envelopes(game).open_event, body.events)
        return not (
            any(map(game.reveals, facts))
            or set(game.out_of_play(before)) != set(game.out_of_play(after))
            or bool(game.settled_ranks(before)) != bool(game.settled_ranks(after))
        )
