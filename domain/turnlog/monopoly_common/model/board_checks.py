"""What any board must satisfy before it is played."""

from collections.abc import Collection, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any

from turnlog.engine import Invalid, is_plain, require, require_name, require_range
from turnlog.monopoly_common.model.track import DECKS, GO, MOST_MONEY, Track, name_of

MOST_CARDS = 50
LONGEST_TEXT = 200

Fields = Mapping[str, Collection[str]]
"""For each kind of space or effect of a card, the fields that it uses."""

CARD_FIELDS: Fields = {
    "advance": ["space"],
    "advance_to_next": ["next_kind"],
    "move_forward": ["count"],
    "move_back": ["count"],
    "gain": ["amount"],
    "pay": ["amount"],
    "collect_from_each": ["amount"],
    "pay_each": ["amount"],
}
MOVES = ("advance", "advance_to_next", "move_forward", "move_back")


def require_money(amount: int, place: str) -> None:
    require_range(amount, 1, MOST_MONEY, place)


def check_board(board: Any, space_fields: Fields, card_fields: Fields) -> None:
    require_money(board.salary, "board.salary")
    require_money(board.jail_fine, "board.jail_fine")
    require(12 <= len(board.spaces) <= 60, "board.spaces", "must list 12 to 60 spaces")
    kinds = [name_of(space, "kind") for space in board.spaces]
    for number, space in enumerate(board.spaces):
        _check_space(space, number, space_fields.get(kinds[number], ()))
    require(kinds.count("jail") == 1, "board.spaces", "must include exactly one jail")
    require(any(space.price for space in board.spaces), "board.spaces", "must include a deed")
    for deck in DECKS:
        cards, place = getattr(board, deck), f"board.{deck}"
        require(len(cards) <= MOST_CARDS, place, f"must list at most {MOST_CARDS} cards")
        kept = sum(name_of(card, "effect") == "jail_card" for card in cards)
        require(kept <= 1, place, "must hold at most one jail card")
        require(
            deck not in kinds or len(cards) > kept,
            place,
            "a space draws from it, so it needs a card that is not kept",
        )
        for index, card in enumerate(cards):
            uses = card_fields.get(name_of(card, "effect"), ())
            _check_card(card, f"{place}[{index}]", uses, kinds)


def _check_space(space: Any, number: int, uses: Collection[str]) -> None:
    place, kind = f"board.spaces[{number}]", name_of(space, "kind")
    require_name(space.name, f"{place}.name")
    require(space.kind, f"{place}.kind", "must be set")
    require((kind == "go") == (number == GO), f"{place}.kind", "the first space, alone, is GO")
    _require_only(space, ["name", "kind", *uses], place, kind)
    if "group" in uses:
        require_name(space.group, f"{place}.group")
    if "price" in uses:
        # At a price of 1, a deed would raise nothing toward a debt.
        require_range(space.price, 2, MOST_MONEY, f"{place}.price")
    for rent in space.rents:
        require_money(rent, f"{place}.rents")


def _check_card(card: Any, place: str, uses: Collection[str], kinds: list[str]) -> None:
    effect = name_of(card, "effect")
    require(card.effect, f"{place}.effect", "must be set")
    require(
        len(card.text) <= LONGEST_TEXT and is_plain(card.text),
        f"{place}.text",
        f"must be one line of at most {LONGEST_TEXT} characters",
    )
    _require_only(card, ["text", "effect", *uses], place, effect)
    require_range(card.space, 0, len(kinds) - 1, f"{place}.space")
    if "amount" in uses:
        require_money(card.amount, f"{place}.amount")
    if "count" in uses:
        require_range(card.count, 1, len(kinds) - 1 if effect in MOVES else 100, f"{place}.count")
    if "next_kind" in uses:
        found = name_of(card, "next_kind") in kinds
        require(found, f"{place}.next_kind", "must be a kind of space that the board has")


def _require_only(message: Any, allowed: Collection[str], place: str, kind: str) -> None:
    for field, _ in message.ListFields():
        require(field.name in allowed, f"{place}.{field.name}", f"means nothing for {kind}")


def check_cards_come_to_rest(track: Track) -> None:
    """Refuse cards that could send a token from card space to card space for ever."""
    leads_to = {
        space.number: [
            track.path(space.number, steps)[-1]
            for card in track.decks[DECKS[space.kind]]
            if (steps := track.steps_of(card, space.number))
        ]
        for space in track.spaces
        if space.kind in DECKS
    }
    try:
        TopologicalSorter(leads_to).prepare()
    except CycleError as cycle:
        space = track.spaces[cycle.args[1][0]]
        raise Invalid(
            f"board.{space.kind}",
            f"cards could lead from space {space.number} back to it without end",
        ) from None
