"""The board and the options: checked when loaded, scaled to the edition, and indexed."""

from dataclasses import replace

from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.engine import copy_of, load_data, require, require_range
from turnlog.monopoly.v1 import monopoly_pb2 as pb
from turnlog.monopoly_common.model.board_checks import (
    CARD_FIELDS,
    MOVES,
    check_board,
    check_cards_come_to_rest,
    require_money,
)
from turnlog.monopoly_common.model.track import MOST_MONEY, Track
from turnlog.monopoly_common.model.variant import Variant

US_BOARD = load_data(__file__, "board.toml", pb.Board())
HOTEL = 5
ELECTRONIC_SCALE = 10_000

_OPTIONS_OF_VERSION_2 = ("no_rent_in_jail", "lap_before_buying", "double_ones_prize", "pot_seed")
_SPACE_FIELDS = {
    "street": ["group", "price", "rents", "house_cost"],
    "railroad": ["price", "rents"],
    "utility": ["price", "rents"],
    "tax": ["tax", "tax_percentage"],
}
_CARD_FIELDS = {
    **CARD_FIELDS,
    **{move: [*CARD_FIELDS[move], "rent_factor", "rent_per_pip"] for move in MOVES},
    "repairs": ["amount", "hotel_amount"],
}


class Town(Track):
    def __init__(self, variant: Variant, options: pb.Options, seats: int) -> None:
        _check(options.board)
        for name in _OPTIONS_OF_VERSION_2 if variant.version < 2 else ():
            require(not getattr(options, name), name, "needs version 2 of the rules")
        electronic = options.edition == pb.EDITION_ELECTRONIC
        scale = ELECTRONIC_SCALE if electronic else 1
        super().__init__(variant, _scaled(options.board, scale))
        check_cards_come_to_rest(self)

        self.set_terms(options, seats, cash=1500, rounds=1000)
        self.starting_cash *= scale
        self.bid_step = scale
        self.rent_is_claimed = options.rent == pb.RENT_ASK
        if electronic:
            self.cite = replace(self.cite, starting_cash="MON-2")
        if options.early_fine == pb.EARLY_FINE_FIRST_TWO:
            self.fine_turns = 2
        if options.parking_pot:
            self.pot_reasons = frozenset({parts.REASON_TAX, parts.REASON_FINE, parts.REASON_CARD})
        require_range(options.double_ones_prize, 0, MOST_MONEY, "double_ones_prize")
        require_range(options.pot_seed, 0, MOST_MONEY, "pot_seed")
        self.double_ones_prize = options.double_ones_prize * scale
        self.pot_seed = options.pot_seed * scale
        self.has_pot = options.parking_pot or options.pot_seed > 0

        self.building_times = {"pause", "start", "end"}
        if options.build_timing == pb.BUILD_TIMING_PUBLISHED:
            self.building_times.add("extra_roll")
        self.supply = {
            pb.BUILDING_HOUSE: options.board.houses,
            pb.BUILDING_HOTEL: options.board.hotels,
        }
        self.house_costs: tuple[int, ...] = tuple(s.printed.house_cost for s in self.spaces)


def _check(board: pb.Board) -> None:
    check_board(board, _SPACE_FIELDS, _CARD_FIELDS)
    require_range(board.houses, 1, 300, "board.houses")
    require_range(board.hotels, 1, 300, "board.hotels")
    for number, space in enumerate(board.spaces):
        place = f"board.spaces[{number}]"
        if space.kind == pb.SPACE_KIND_STREET:
            require_money(space.house_cost, f"{place}.house_cost")
            require(len(space.rents) == HOTEL + 1, f"{place}.rents", "must give levels 0 to 5")
        elif space.price:
            alike = sum(other.kind == space.kind for other in board.spaces)
            reason = f"must give a rent for each number held, from 1 to {alike}"
            require(len(space.rents) == alike, f"{place}.rents", reason)
        elif space.kind == pb.SPACE_KIND_TAX:
            require_money(space.tax, f"{place}.tax")
            require_range(space.tax_percentage, 0, 100, f"{place}.tax_percentage")
    for deck, cards in (("chance", board.chance), ("community_chest", board.community_chest)):
        for index, card in enumerate(cards):
            place = f"board.{deck}[{index}]"
            require_range(card.rent_factor, 0, 100, f"{place}.rent_factor")
            require_range(card.rent_per_pip, 0, MOST_MONEY, f"{place}.rent_per_pip")
            if card.effect == pb.EFFECT_REPAIRS:
                require_money(card.hotel_amount, f"{place}.hotel_amount")


def _scaled(printed: pb.Board, scale: int) -> pb.Board:
    board = copy_of(printed)
    board.salary *= scale
    board.jail_fine *= scale
    for space in board.spaces:
        space.price *= scale
        space.house_cost *= scale
        space.tax *= scale
        space.rents[:] = [rent * scale for rent in space.rents]
    for card in [*board.chance, *board.community_chest]:
        card.amount *= scale
        card.hotel_amount *= scale
        card.rent_per_pip *= scale
    return board
