"""Forced moves: the referee sends a seat's only answer, if its player has asked (GEN-48)."""

from collections.abc import Sequence
from itertools import islice

from google.protobuf.message import Message

from turnlog.engine.errors import game_code
from turnlog.engine.game import AnyGame, AnyPosition, Awaited, Wide
from turnlog.engine.table import SPECTATOR
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.gameplay.play import seen_by
from turnlog.match.model.actions import FORCED, Action
from turnlog.match.model.seating import Seats
from turnlog.match.model.state import MatchState
from turnlog.v1 import log_pb2 as log


def only_answer(game: AnyGame, position: AnyPosition, decision: Awaited) -> Message | None:
    with game_code(game.id):
        if not game.has_public_answers(position, decision):
            return None
        seen, seat = seen_by(game, position, SPECTATOR), decision.seat
        answers = (
            choice
            for choice in game.legal(seen, seat)
            if not game.is_side_command(
                seen, seat, choice.example if isinstance(choice, Wide) else choice
            )
        )
        found = list(islice(answers, 2))
    if len(found) != 1 or isinstance(found[0], Wide) or type(found[0]) in game.never_forced:
        return None
    return found[0]


def mark_forced(
    header: log.Header,
    game: AnyGame,
    position: AnyPosition,
    decisions: Sequence[Awaited],
    seats: Seats,
) -> None:
    """`header` already lists the decisions, the offers and the proposal."""
    consulted = {*header.offered_seats, *header.proposal.awaited_seats}
    for asked, decision in zip(decisions, header.awaited, strict=True):
        seat = seats[asked.seat - 1]
        if seat.forced_moves and not seat.bot and asked.seat not in consulted:
            decision.forced = only_answer(game, position, asked) is not None


def forced_action(match_state: MatchState) -> Action | None:
    """The forced move that is due, if any."""
    game = match_state.config.game
    for index, decision in enumerate(match_state.header.awaited):
        if decision.forced:
            answer = only_answer(game, match_state.position, match_state.decisions[index])
            assert answer is not None
            return Action.sending(FORCED, decision.seat, envelopes(game).command(answer))
    return None
