"""A checked board and the terms of a match, indexed for play."""

from collections import Counter
from typing import Any

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.engine import enum_name, require_range, say
from turnlog.monopoly_common.model.spaces import Card, Space
from turnlog.monopoly_common.model.variant import Variant

GO = 0
JAIL_ROLLS = 3
MOST_MONEY = 100_000
"""The largest amount that a board or an option may name."""

DECKS = {"chance": pb.DECK_CHANCE, "community_chest": pb.DECK_COMMUNITY_CHEST}
"""Each key names both a Board's list of cards and the kind of space that draws from it."""


def name_of(message: Any, field: str) -> str:
    """The short name of the value in an enum field, such as "go_to_jail"."""
    return enum_name(message.DESCRIPTOR.fields_by_name[field].enum_type, getattr(message, field))


class Track:
    """Reads the fields that every game's Board has under the same names."""

    starting_cash: int
    round_limit: int
    first_seat: int
    bid_step: int
    rent_is_claimed: bool

    fine_turns = JAIL_ROLLS
    """On how many of its turns in jail a seat may pay before rolling."""

    pot_reasons: frozenset[int] = frozenset()
    """The payments to the bank that go to the pot instead."""

    def __init__(self, variant: Variant, board: Any) -> None:
        self.variant = variant
        self.cite = variant.cite
        self.salary: int = board.salary
        self.jail_fine: int = board.jail_fine
        self.spaces = tuple(
            Space(number, space.name, name_of(space, "kind"), space.group, space.price, space)
            for number, space in enumerate(board.spaces)
        )
        uses = Counter(space.name for space in self.spaces)
        self.names = {
            s.number: s.name
            if uses[s.name] == 1
            else say("{name} (space {number})", name=s.name, number=s.number)
            for s in self.spaces
        }
        """For each space, a name that no other has."""
        self.decks = {
            deck: tuple(
                Card(name_of(card, "effect"), name_of(card, "next_kind"), card)
                for card in getattr(board, field)
            )
            for field, deck in DECKS.items()
        }
        self.jail_cards = {
            deck: number
            for deck, cards in self.decks.items()
            for number, card in enumerate(cards, start=1)
            if card.effect == "jail_card"
        }
        self.jail = self.next_of_kind(GO, "jail")
        deeds = [space for space in self.spaces if space.price]
        self.group_of = {
            deed.number: tuple(
                other.number
                for other in deeds
                if (other.kind, other.colour) == (deed.kind, deed.colour)
            )
            for deed in deeds
        }
        """For each deed, the deeds that count together with it, itself included."""
        self.colour_groups = {d.colour: self.group_of[d.number] for d in deeds if d.colour}

    def set_terms(self, options: Any, seats: int, *, cash: int, rounds: int) -> None:
        """Check the options that every game has. `cash` and `rounds` are the defaults."""
        self.starting_cash = options.starting_cash or cash
        self.round_limit = options.round_limit or rounds
        self.first_seat = options.first_seat
        require_range(self.starting_cash, 1, MOST_MONEY, "starting_cash")
        require_range(self.round_limit, 1, 10_000, "round_limit")
        require_range(self.first_seat or 1, 1, seats, "first_seat")

    def distance(self, origin: int, target: int) -> int:
        """Steps forward. From a space to itself is a whole lap."""
        return (target - origin - 1) % len(self.spaces) + 1

    def path(self, origin: int, steps: int) -> list[int]:
        """The spaces stepped on, in order. Negative steps go backward."""
        size, way = len(self.spaces), 1 if steps > 0 else -1
        return [space % size for space in range(origin + way, origin + steps + way, way)]

    def next_of_kind(self, origin: int, kind: str) -> int:
        lap = self.path(origin, len(self.spaces))
        return next(space for space in lap if self.spaces[space].kind == kind)

    def steps_of(self, card: Card, origin: int) -> int:
        """How far a card moves a token along the board: 0 if it does not."""
        match card.effect:
            case "advance":
                return self.distance(origin, card.printed.space)
            case "advance_to_next":
                return self.distance(origin, self.next_of_kind(origin, card.next_kind))
            case "move_forward":
                return int(card.printed.count)
            case "move_back":
                return -int(card.printed.count)
        return 0
