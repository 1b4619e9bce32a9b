"""The cards in the box: checked when loaded, then indexed for play."""

import re
from bisect import bisect_right

from turnlog.engine import copy_of, load_data, require, require_name, require_range
from turnlog.machi_koro.v1 import machi_koro_pb2 as pb

BASE_GAME = load_data(__file__, "board.toml", pb.Board())
RESULTS = range(1, 13)

Card = pb.Establishment | pb.Landmark


class Cards:
    def __init__(self, typed: pb.Board) -> None:
        board = copy_of(typed)
        for card in board.establishments:
            # Otherwise a Market that counts "wheat" would pass over "Wheat" without a word.
            card.icon, card.per_icon = card.icon.strip().lower(), card.per_icon.strip().lower()
        _check(board)
        self.starting_coins = board.starting_coins
        self.establishments = {card.id: card for card in board.establishments}
        self.landmarks = {landmark.id: landmark for landmark in board.landmarks}
        self.by_power = {landmark.power: landmark for landmark in board.landmarks}
        self.by_effect = {card.effect: card for card in board.establishments if card.effect}
        self.activated = {
            result: [card for card in board.establishments if result in card.activates_on]
            for result in RESULTS
        }
        self.landmark_with = {landmark.power: landmark.id for landmark in board.landmarks}
        self.cheapest_first = sorted(board.landmarks, key=lambda landmark: landmark.cost)
        self.with_icon = {
            card.icon: [other.id for other in board.establishments if other.icon == card.icon]
            for card in board.establishments
        }
        self.not_purple = [(c.id, c) for c in board.establishments if c.colour != pb.COLOUR_PURPLE]
        for_sale: list[Card] = [*self.cheapest_first, *board.establishments]
        self._prices = sorted({0, *(card.cost for card in for_sale)})
        self._up_to = [[card for card in for_sale if card.cost <= most] for most in self._prices]
        self.red = self._activated_in(pb.COLOUR_RED)
        self.blue = self._activated_in(pb.COLOUR_BLUE)
        self.blue_and_green = self._activated_in(pb.COLOUR_BLUE, pb.COLOUR_GREEN)
        self.purple = self._activated_in(pb.COLOUR_PURPLE)

    def within_means(self, coins: int) -> list[Card]:
        """The landmarks, cheapest first, and then the establishments, that cost no more."""
        return self._up_to[bisect_right(self._prices, coins) - 1]

    def _activated_in(self, *colours: pb.Colour.ValueType) -> dict[int, list[pb.Establishment]]:
        return {
            result: [card for card in cards if card.colour in colours]
            for result, cards in self.activated.items()
        }


def _check(board: pb.Board) -> None:
    require_range(board.starting_coins, 0, 1000, "board.starting_coins")
    require(1 <= len(board.establishments) <= 60, "board.establishments", "must list 1 to 60 cards")
    require(1 <= len(board.landmarks) <= 8, "board.landmarks", "must list 1 to 8 landmarks")
    ids: set[str] = set()
    for index, card in enumerate(board.establishments):
        place = f"board.establishments[{index}]"
        _check_card(card, place, ids)
        _check_establishment(card, place, board)
    for index, landmark in enumerate(board.landmarks):
        place = f"board.landmarks[{index}]"
        _check_card(landmark, place, ids)
        alike = sum(other.power == landmark.power for other in board.landmarks)
        require(not landmark.power or alike == 1, f"{place}.power", "another landmark has it too")
    require(
        any(_earns_from_the_start(card) for card in board.establishments),
        "board.establishments",
        "no town could ever earn a coin. Give each seat a blue or green starting card "
        "that pays a fixed amount on a roll of one die.",
    )


def _check_card(card: pb.Establishment | pb.Landmark, place: str, ids: set[str]) -> None:
    require(
        re.fullmatch(r"[a-z0-9_]{1,40}", card.id),
        f"{place}.id",
        'must be 1 to 40 lower-case letters, digits or "_"',
    )
    require(card.id not in ids, f"{place}.id", f"another card is also called {card.id}")
    ids.add(card.id)
    require_name(card.name, f"{place}.name")
    require_range(card.cost, 0, 1000, f"{place}.cost")


def _check_establishment(card: pb.Establishment, place: str, board: pb.Board) -> None:
    purple = card.colour == pb.COLOUR_PURPLE
    require(card.colour, f"{place}.colour", "must be blue, green, red or purple")
    require_name(card.icon, f"{place}.icon")
    require(card.activates_on, f"{place}.activates_on", "must list at least one result")
    for result in card.activates_on:
        require_range(result, RESULTS[0], RESULTS[-1], f"{place}.activates_on")
    repeats = len(set(card.activates_on)) < len(card.activates_on)
    require(not repeats, f"{place}.activates_on", "must list each result once")
    require_range(card.supply, 0, 100, f"{place}.supply")
    require_range(card.amount, 0, 1000, f"{place}.amount")
    require_range(card.starting_copies, 0, 0 if purple else 2, f"{place}.starting_copies")
    require(purple == bool(card.effect), f"{place}.effect", "purple cards, and only they, have one")
    alike = sum(other.effect == card.effect for other in board.establishments)
    require(not purple or alike == 1, f"{place}.effect", "another card has it too")
    require(
        not card.per_icon or any(other.icon == card.per_icon for other in board.establishments),
        f"{place}.per_icon",
        "no card has that icon",
    )


def _earns_from_the_start(card: pb.Establishment) -> bool:
    return (
        card.colour in (pb.COLOUR_BLUE, pb.COLOUR_GREEN)
        and card.starting_copies > 0
        and card.amount > 0
        and not card.per_icon
        and min(card.activates_on) <= 6
    )
