"""Monopoly's chapters, joined to the shared ones."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType

from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.engine import Rulebook
from turnlog.games.monopoly import (
    building,
    estate,
    insolvency,
    landing,
    mortgages,
    narration,
    pauses,
    selling,
    shortage,
    taxes,
)
from turnlog.games.monopoly.estate import Position, Table
from turnlog.monopoly.v1 import monopoly_pb2 as pb
from turnlog.parts import auction, bankruptcy, jail, payments, rent, trade_choices, trades, turns
from turnlog.parts.citations import Citations
from turnlog.parts.variant import Variant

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

    land = staticmethod(landing.land)
    play_card = staticmethod(landing.charge_for_repairs)
    tell_card = staticmethod(narration.repairs)
    tell_small_print = staticmethod(narration.special_rent)
    check_tradable = staticmethod(mortgages.require_bare_group)
    transfer_fees = staticmethod(mortgages.transfer_fees)
    raisable = staticmethod(estate.raisable)
    raise_money = staticmethod(insolvency.raise_money)
    after_bankruptcy = staticmethod(insolvency.pass_on_estate)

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
