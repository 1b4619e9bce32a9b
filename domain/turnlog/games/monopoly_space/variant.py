"""Monopoly Space's chapters, joined to the shared ones."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import Any

from turnlog.engine import Rulebook
from turnlog.games.monopoly_space import colonies
from turnlog.games.monopoly_space.colonies import Position, Table
from turnlog.games.monopoly_space.presentation import narration
from turnlog.games.monopoly_space.rules import (
    domes,
    gravity,
    landing,
    properties,
    resources,
    warp_run,
    wild_times,
)
from turnlog.monopoly_common.model.citations import Citations
from turnlog.monopoly_common.model.position import BANK
from turnlog.monopoly_common.model.spaces import Card, Space
from turnlog.monopoly_common.model.variant import Variant
from turnlog.monopoly_common.rules import auction, bankruptcy, jail, payments, rent, turns
from turnlog.monopoly_common.trading import trade_choices, trades
from turnlog.monopoly_space.v1 import monopoly_space_pb2 as pb


class Rules(Variant):
    rulebook = Rulebook.beside(__file__)
    working = narration.WORKING
    has_resources = True

    cite = Citations(
        starting_cash="SPC-1",
        shuffle="SPC-3",
        turn_order="SPC-4",
        roll="SPC-6",
        third_double="SPC-8",
        salary="SPC-9",
        card="SPC-11",
        card_move="SPC-12",
        goal="SPC-18",
        buy="SPC-20",
        least_bid="SPC-22",
        auction_won="SPC-23",
        auction_unsold="SPC-24",
        bidding="SPC-25",
        most_bid="SPC-25",
        rent="SPC-28",
        rent_claim="SPC-30",
        trade="SPC-54",
        offer_form="SPC-55",
        offer_life="SPC-55",
        trade_check="SPC-56",
        trade_debts="SPC-60",
        go_to_jail="SPC-57",
        jail_fine="SPC-58",
        jail_roll="SPC-58",
        last_jail_roll="SPC-58",
        card_debts="SPC-60",
        debt="SPC-60",
        bankruptcy="SPC-62",
        bankrupt_to_seat="SPC-63",
        bankrupt_to_bank="SPC-63",
        bankrupt_to_several="SPC-63",
        out_of_play="SPC-63",
        last_seat="SPC-64",
        round_limit="SPC-65",
        resigning="SPC-66",
        jail_card="SPC-67",
    )

    questions = MappingProxyType(
        {
            "start": turns.START.under("SPC-6"),
            "buy": properties.BUY.under("SPC-20"),
            "auction": auction.AUCTION.under("SPC-25"),
            "half_price": properties.HALF_PRICE.under("SPC-26"),
            "rent": rent.RENT.under("SPC-30"),
            "resource": resources.RESOURCE.under("SPC-41"),
            "wild": wild_times.WILD.under("SPC-47"),
            "warp": warp_run.WARP.under("SPC-50"),
            "debt": bankruptcy.DEBT.under("SPC-60"),
            "extra_roll": turns.EXTRA_ROLL.under("SPC-7"),
            "end": turns.END.under("SPC-66"),
        }
    )
    side_commands = MappingProxyType(
        {
            pb.BuildDome: domes.build_dome,
            pb.SellDeed: properties.sell,
            **jail.COMMANDS,
            **trades.COMMANDS,
        }
    )
    side_choices = (jail.ways_out, domes.choices, properties.sales, trade_choices.choices)
    agenda = (
        payments.collect_debt,
        resources.deliver,
        resources.put_next_offer,
        jail.leave_after_last_roll,
        turns.pass_turn,
        turns.ask_roller,
    )

    def land(self, table: Table, seat: int, card: Card | None) -> None:
        landing.land(table, seat, card)

    def pass_over(self, table: Table, seat: int, space: int) -> None:
        gravity.pick_up(table, seat, space)

    def wins_on_go(self, position: Position, seat: int) -> bool:
        return domes.wins_on_go(position, seat)

    def play_card(self, table: Table, seat: int, card: Card) -> None:
        landing.play_card(table, seat, card)

    def tell_card(self, card: Card) -> str:
        return narration.card_effect(card)

    def tell_rents(self, deed: Space) -> list[tuple[str, str]]:
        return narration.rents(deed)

    def tell_space(self, track: Any, space: Space) -> str:
        return narration.about(track, space)

    def score(self, position: Position, seat: int) -> tuple[int, int, int]:
        return colonies.score(position, seat)

    def landing_charge(
        self, position: Position, seat: int, space: int, redeemed: Sequence[int]
    ) -> int:
        is_rivals = position.state.common.owners[space] not in (BANK, seat)
        return properties.rent_for(position, space)[-1].total if is_rivals else 0

    def raisable(self, position: Position, deed: int) -> int:
        return properties.half_price(position, deed)

    def raise_money(self, position: Position, seat: int) -> pb.SellDeed:
        return next(properties.sales(position, seat))
