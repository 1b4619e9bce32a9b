"""Binds the chapters of the rules to the engine."""

from collections.abc import Iterator

from google.protobuf.message import Message

from turnlog.engine import Interruption, OptionalParts, copy_of
from turnlog.games.monopoly import bot, evolve, invariants
from turnlog.games.monopoly.board import US_BOARD, Town
from turnlog.games.monopoly.estate import Position
from turnlog.games.monopoly.presentation import controls, narration, terminal
from turnlog.games.monopoly.presentation.drawing import Streets
from turnlog.games.monopoly.variant import Rules
from turnlog.monopoly.v1 import monopoly_pb2 as pb
from turnlog.monopoly_common.game import DeedsGame
from turnlog.monopoly_common.presentation.layout import COMPACT, FULL


class Monopoly(DeedsGame[pb.State, pb.Options, Town]):
    id = "monopoly"
    name = "Monopoly"
    seats = range(2, 9)
    rulebook = Rules.rulebook
    messages = pb
    rules_version = variant_version = 2
    open_ended = DeedsGame.open_ended | {pb.Build, pb.SellBuildings, pb.SettleInheritance}
    optional_parts = OptionalParts(
        bot=bot,
        narration=narration,
        terminal=terminal,
        drawing=Streets(FULL),
        compact_drawing=Streets(COMPACT),
        controls=controls,
        same_for_all=True,
    )

    def evolve(self, state: pb.State, fact: Message) -> None:
        evolve.evolve(state, fact)

    def check(self, position: Position) -> None:
        invariants.check(position)

    def interruption(self, position: Position) -> Interruption | None:
        state = position.state
        if state.contested:
            return Interruption(state.contested_by, suspends=True)
        decision = state.common.decision
        return Interruption(decision.seat) if decision.kind == "pause" else None

    def default_board(self, options: pb.Options) -> pb.Board:
        return US_BOARD

    def prepare(self, options: pb.Options, seats: int) -> Town:
        return Town(Rules(self.variant_version), options, seats)

    def variants(self, seats: int) -> Iterator[pb.Options]:
        yield pb.Options(
            edition=pb.EDITION_ELECTRONIC,
            starting_cash=400,
            round_limit=40,
            rent=pb.RENT_ASK,
            early_fine=pb.EARLY_FINE_FIRST_TWO,
            build_timing=pb.BUILD_TIMING_PUBLISHED,
            income_tax=pb.INCOME_TAX_CHOICE,
            auctions=pb.AUCTIONS_ON,
            parking_pot=True,
        )
        yield pb.Options(
            edition=pb.EDITION_STANDARD,
            round_limit=60,
            first_seat=seats,
            rent=pb.RENT_AUTO,
            early_fine=pb.EARLY_FINE_ANY_TURN,
            build_timing=pb.BUILD_TIMING_BETWEEN_TURNS,
            income_tax=pb.INCOME_TAX_FLAT,
            auctions=pb.AUCTIONS_OFF,
            double_go=True,
            board=_boom_town(),
        )
        yield pb.Options(
            starting_cash=600,
            round_limit=30,
            no_rent_in_jail=True,
            lap_before_buying=True,
            double_ones_prize=500,
            pot_seed=100,
            parking_pot=seats % 2 == 0,
        )


def _boom_town() -> pb.Board:
    """Each street is a group of its own and buildings are few, so shortages come early."""
    board = copy_of(US_BOARD)
    board.houses, board.hotels = 12, 2
    for space in board.spaces:
        if space.group:
            space.group = space.name
    return board
