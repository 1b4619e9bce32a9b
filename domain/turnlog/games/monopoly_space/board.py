"""The board and the options: checked when loaded, then indexed for play."""

from turnlog.engine import load_data, require, require_range
from turnlog.monopoly_common.model import board_checks
from turnlog.monopoly_common.model.track import Track
from turnlog.monopoly_common.model.variant import Variant
from turnlog.monopoly_space.v1 import monopoly_space_pb2 as pb

STAND_IN_BOARD = load_data(__file__, "board.toml", pb.Board())

_SPACE_FIELDS = {"property": ["group", "price", "rents"]}
_CARD_FIELDS = {
    **board_checks.CARD_FIELDS,
    "gain_resources": ["count"],
    "lose_resources": ["count"],
    "pay_per_dome": ["amount"],
    "gain_per_dome": ["amount"],
}


class Orbit(Track):
    def __init__(self, variant: Variant, options: pb.Options, seats: int) -> None:
        board = options.board
        _check(board)
        super().__init__(variant, board)
        board_checks.check_cards_come_to_rest(self)

        self.set_terms(options, seats, cash=900, rounds=200)
        self.bid_step = board.bid_step
        self.rent_is_claimed = options.rent != pb.RENT_AUTO
        self.resource_price = board.resource_price
        self.rival_set_resource_price = board.rival_set_resource_price
        self.warp_fare = board.warp_fare
        self.dome_costs = {
            pb.DOME_SIZE_SMALL: board.small_dome_resources,
            pb.DOME_SIZE_LARGE: board.large_dome_resources,
        }
        self.pile_spaces = [space.number for space in self.spaces if space.kind == "gravity_loss"]


def _check(board: pb.Board) -> None:
    board_checks.check_board(board, _SPACE_FIELDS, _CARD_FIELDS)
    for field in ("bid_step", "resource_price", "rival_set_resource_price", "warp_fare"):
        board_checks.require_money(getattr(board, field), f"board.{field}")
    for field in ("small_dome_resources", "large_dome_resources"):
        require_range(getattr(board, field), 1, 100, f"board.{field}")
    for number, space in enumerate(board.spaces):
        require(
            space.kind != pb.SPACE_KIND_PROPERTY or len(space.rents) == 3,
            f"board.spaces[{number}].rents",
            "must give three rents: alone, in a set, and in a set with a dome",
        )
