"""Binds the chapters of the rules to the engine."""

from collections.abc import Iterator

from google.protobuf.message import Message

from turnlog.engine import OptionalParts, copy_of
from turnlog.games.monopoly_space import bot, evolve, invariants
from turnlog.games.monopoly_space.board import STAND_IN_BOARD, Orbit
from turnlog.games.monopoly_space.colonies import Position, score
from turnlog.games.monopoly_space.presentation import controls, narration, terminal
from turnlog.games.monopoly_space.presentation.drawing import Sky
from turnlog.games.monopoly_space.variant import Rules
from turnlog.monopoly_common.game import DeedsGame
from turnlog.monopoly_common.presentation.layout import COMPACT, FULL
from turnlog.monopoly_space.v1 import monopoly_space_pb2 as pb


class MonopolySpace(DeedsGame[pb.State, pb.Options, Orbit]):
    id = "monopoly_space"
    name = "Monopoly Space"
    seats = range(2, 5)
    rulebook = Rules.rulebook
    messages = pb
    rules_version = variant_version = 2
    optional_parts = OptionalParts(
        bot=bot,
        narration=narration,
        terminal=terminal,
        drawing=Sky(FULL),
        compact_drawing=Sky(COMPACT),
        controls=controls,
        same_for_all=True,
    )

    def evolve(self, state: pb.State, fact: Message) -> None:
        evolve.evolve(state, fact)

    def check(self, position: Position) -> None:
        invariants.check(position)

    def default_board(self, options: pb.Options) -> pb.Board:
        return STAND_IN_BOARD

    def prepare(self, options: pb.Options, seats: int) -> Orbit:
        return Orbit(Rules(self.variant_version), options, seats)

    def measure(self, position: Position, seat: int) -> int:
        domes, resources, wealth = score(position, seat)
        domes += seat in position.state.common.winners  # Getting home outranks every holding.
        return domes * 10**8 + min(resources, 99) * 10**6 + min(wealth, 10**6 - 1)

    def variants(self, seats: int) -> Iterator[pb.Options]:
        yield pb.Options(
            rent=pb.RENT_AUTO,
            starting_cash=60,
            round_limit=40,
            first_seat=seats,
            dome_order=pb.DOME_ORDER_LARGE_LAST,
        )
        yield pb.Options(rent=pb.RENT_ASK, dome_order=pb.DOME_ORDER_ANY, board=_lean_board())


def _lean_board() -> pb.Board:
    """A small salary, so that debts are common, and the effects that the stand-in cards lack."""
    board = copy_of(STAND_IN_BOARD)
    board.salary = 10
    board.chance.add(effect=pb.EFFECT_JAIL_CARD)
    board.chance.add(effect=pb.EFFECT_MOVE_FORWARD, count=2)
    board.community_chest.add(effect=pb.EFFECT_TAKE_RESOURCE)
    board.community_chest.add(effect=pb.EFFECT_GAIN_PER_DOME, amount=10)
    return board
