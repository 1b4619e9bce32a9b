"""Monopoly's chapters, joined to the shared ones."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any

from google.protobuf.message import Message

from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.engine import Rulebook
from turnlog.games.monopoly import estate
from turnlog.games.monopoly.estate import Position, Table
from turnlog.games.monopoly.presentation import narration
from turnlog.games.monopoly.rules import (
    building,
    house_rules,
    insolvency,
    landing,
    mortgages,
    pauses,
    selling,
    shortage,
    taxes,
)
from turnlog.games.monopoly.rules import rent as rents
from turnlog.monopoly.v1 import monopoly_pb2 as pb
from turnlog.monopoly_common.model.citations import Citations
from turnlog.monopoly_common.model.spaces import Card, Space
from turnlog.monopoly_common.model.variant import Variant
from turnlog.monopoly_common.rules import auction, bankruptcy, jail, payments, rent, turns
from turnlog.monopoly_common.trading import trade_choices, trades

_AUCTION = replace(auction.AUCTION, answers={**auction.AUCTION.answers, parts.Bid: shortage.bid})


class Rules(Variant):
    rulebook = Rulebook.beside(__file__)
    working = narration.WORKING

    cite = Citations(
        starting_cash="MON-1",
        shuffle="MON-5",
        turn_order="MON-5",
        roll="MON-6",
        third_double="MON-9",
        salary="MON-10",
        card="MON-12",
        card_move="MON-13",
        card_debts="MON-62",
        buy="MON-16",
        bidding="MON-18",
        least_bid="MON-19",
        most_bid="MON-19",
        auction_won="MON-20",
        auction_unsold="MON-20",
        rent="MON-21",
        rent_claim="MON-27",
        trade="MON-42",
        offer_form="MON-47",
        offer_life="MON-48",
        trade_check="MON-49",
        go_to_jail="MON-50",
        jail_fine="MON-52",
        jail_card="MON-52",
        jail_roll="MON-53",
        last_jail_roll="MON-54",
        debt="MON-55",
        bankruptcy="MON-56",
        bankrupt_to_seat="MON-57",
        bankrupt_to_bank="MON-59",
        bankrupt_to_several="MON-60",
        out_of_play="MON-63",
        last_seat="MON-64",
        round_limit="MON-65",
        resigning="MON-66",
    )

    questions = MappingProxyType(
        {
            "pause": pauses.PAUSE.under("MON-68"),
            "start": turns.START.under("MON-6"),
            "buy": landing.BUY.under("MON-16"),
            "auction": _AUCTION.under("MON-18"),
            "rent": rent.RENT.under("MON-27"),
            "tax": taxes.TAX.under("MON-73"),
            "debt": bankruptcy.DEBT.under("MON-55"),
            "inherit": insolvency.INHERIT.under("MON-58"),
            "extra_roll": turns.EXTRA_ROLL.under("MON-7"),
            "end": turns.END.under("MON-67"),
        }
    )
    side_commands = MappingProxyType(
        {
            pb.Build: building.build,
            pb.Redeem: mortgages.redeem,
            pb.Mortgage: mortgages.mortgage,
            pb.SellBuildings: selling.sell,
            pb.RequestPause: pauses.request,
            **jail.COMMANDS,
            **trades.COMMANDS,
        }
    )
    side_choices = (
        jail.ways_out,
        building.choices,
        mortgages.redeem_choices,
        mortgages.mortgage_choices,
        selling.choices,
        trade_choices.choices,
        pauses.choices,
    )
    agenda = (
        insolvency.auction_forfeited,
        payments.collect_debt,
        jail.leave_after_last_roll,
        turns.pass_turn,
        pauses.serve_next,
        turns.ask_roller,
    )
    before_debts = frozenset({"inherit", "auction"})

    def set_up(self, table: Table) -> None:
        house_rules.set_up(table)

    def after_roll(self, table: Table, seat: int, faces: Sequence[int]) -> None:
        house_rules.pay_prize(table, seat, faces)

    def landing_charge(
        self, position: Position, seat: int, space: int, redeemed: Sequence[int]
    ) -> int:
        there = position.board.spaces[space]
        if there.kind == "tax":
            return taxes.least_tax(position, seat, there)
        return rents.rent_to_come(position, seat, there, redeemed)

    def land(self, table: Table, seat: int, card: Card | None) -> None:
        landing.land(table, seat, card)

    def play_card(self, table: Table, seat: int, card: Card) -> None:
        landing.charge_for_repairs(table, seat, card)

    def tell_card(self, card: Card) -> str:
        return narration.repairs(card)

    def tell_small_print(self, card: Card) -> str:
        return narration.special_rent(card)

    def tell_rents(self, deed: Space) -> list[tuple[str, str]]:
        return narration.rents(deed)

    def tell_space(self, track: Any, space: Space) -> str:
        return narration.about(space, track.has_pot)

    def check_tradable(self, position: Position, deed: int) -> None:
        mortgages.require_bare_group(position, deed)

    def transfer_fees(self, position: Position, deeds: Sequence[int], redeem: Sequence[int]) -> int:
        return mortgages.transfer_fees(position, deeds, redeem)

    def raisable(self, position: Position, deed: int) -> int:
        return estate.raisable(position, deed)

    def raise_money(self, position: Position, seat: int) -> Message:
        return insolvency.raise_money(position, seat)

    def after_bankruptcy(self, table: Table, fall: parts.WentBankrupt) -> None:
        insolvency.pass_on_estate(table, fall)

    def reserves(self, position: Position, seat: int) -> Mapping[int, int]:
        if position.state.contested:
            return shortage.reserves(position, seat)
        return super().reserves(position, seat)

    def award(self, table: Table, won: parts.Auction) -> None:
        if won.street:
            shortage.award(table, won)
        else:
            super().award(table, won)

    def is_mortgaged(self, position: Position, deed: int) -> bool:
        return deed in position.state.mortgaged

    def pay_transfer_fees(
        self, table: Table, seat: int, deeds: Sequence[int], redeem: Sequence[int]
    ) -> None:
        mortgages.take_over(table, "MON-45", seat, deeds, redeem)

    def before_bankruptcy(self, table: Table, seat: int, creditor: int) -> None:
        if creditor:
            insolvency.sell_all_buildings(table, seat)

    def score(self, position: Position, seat: int) -> tuple[int]:
        return (estate.worth(position, seat),)
