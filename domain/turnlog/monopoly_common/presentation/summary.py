"""A position in words: each seat's figures, what is going on, and the table for a terminal."""

from collections.abc import Callable, Iterator, Mapping
from itertools import zip_longest
from string import ascii_letters
from textwrap import wrap
from typing import Any

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.engine import count, listing
from turnlog.engine.columns import COLUMNS, aligned, clipped, padded, screen_width, widest
from turnlog.monopoly_common.model.position import (
    Position,
    Setup,
    contenders,
    count_deeds,
    money,
    player,
    space_of,
)
from turnlog.monopoly_common.model.spaces import Space
from turnlog.monopoly_common.model.track import JAIL_ROLLS
from turnlog.monopoly_common.presentation import narration
from turnlog.monopoly_common.rules import deeds
from turnlog.monopoly_common.rules.payments import liquid_value
from turnlog.monopoly_common.rules.turns import DOUBLES_TO_JAIL

Figures = dict[str, int | str]
Row = tuple[str, str, str, str, str]
"""A space's number, group, name, status and tokens."""


def group_letters(setup: Setup) -> Mapping[str, str]:
    """A letter for each colour group, for where colour cannot be shown or seen."""
    letters = ascii_letters.swapcase() + "0123456789"
    return dict(zip(setup.board.colour_groups, letters, strict=False))


def whereabouts(position: Position, seat: int) -> str:
    own, space = player(position, seat), space_of(position, seat)
    if own.bankruptcy:
        return "bankrupt"
    if own.jailed:
        return "in jail"
    return "just visiting" if space.kind == "jail" else space.name


def figures(position: Position, seat: int) -> Figures:
    own = player(position, seat)
    held: Figures = {"Jail cards": len(own.jail_cards)} if position.board.jail_cards else {}
    deeds_held = count_deeds(position, seat)
    return {"Cash": own.cash, "Space": whereabouts(position, seat), "Deeds": deeds_held, **held}


def winners(position: Position) -> list[int]:
    """Empty while play goes on. When all but one resign, the state records no ending (GEN-7)."""
    left = contenders(position)
    return position.state.common.winners[:] or (left if len(left) == 1 else [])


def news(position: Position) -> Iterator[str]:
    """The state of play, and the terms of whatever is waiting for an answer."""
    common = position.state.common
    turn, auction = common.turn, common.auction
    if won_by := winners(position):
        yield f"Won by {narration.seats(won_by)} in round {turn.round}."
        return
    rolled = f", and it rolled {listing(turn.dice)}" if turn.dice else ""
    yield f"Round {turn.round}: it is seat {turn.seat}'s turn{rolled}."
    if stakes := _stakes(position):
        yield stakes
    if auction.bidders:
        lot = narration.name(position, auction.space) if auction.space else "a building"
        bid = narration.bid_terms(position, pb.Bid(amount=auction.high_bid, street=auction.street))
        high = f"seat {auction.high_bidder} bids {bid}"
        yield f"Auction of {lot}: {high if auction.high_bidder else 'no bid yet'}."
    if common.HasField("rent_due"):
        yield f"{narration.transfer(position, 'must pay', common.rent_due)}, if asked."
    for debt in common.debts:
        yield narration.owing(position, debt)
    for offer in common.offers:
        parties = f"seat {offer.sender} to seat {offer.recipient}"
        yield f"Offer {offer.id}, {parties}: {narration.proposal(position, offer)}."
        if fees := position.board.variant.transfer_fees(position, offer.give.deeds, ()):
            yield f"Accepting it also costs seat {offer.recipient} {money(fees)} in interest."


def all_news(position: Position, own_news: list[str]) -> list[str]:
    """The shared news and then the game's own, which is of no use once the match is won."""
    return [*news(position), *([] if winners(position) else own_news)]


def _stakes(position: Position) -> str:
    """What the awaited seat needs to know that the board does not show."""
    common = position.state.common
    seat = common.decision.seat
    own = player(position, seat)
    match common.decision.kind:
        case "start" if own.jailed:
            left = count(JAIL_ROLLS - own.failed_rolls, "try", "tries")
            return f"It is in jail, with {left} left for a double."
        case "extra_roll" if common.turn.doubles == DOUBLES_TO_JAIL - 1:
            return "It must roll again, and a third double means jail."
        case "extra_roll":
            return "After that double it must roll again."
        case "buy":
            deed = deeds.on_offer(position)
            return f"{deed.name} is for sale at {money(deed.price)}."
        case "debt":
            means = money(liquid_value(position, seat))
            return f"Seat {seat} has {money(own.cash)}, and can raise that to {means}."
    return ""


def show(
    position: Position,
    figures_of: Callable[[Any, int], Figures],
    note_on: Callable[[Any, Space], str],
    own_news: list[str],
) -> str:
    """The board in two columns, then the seats. `note_on` says what lies on a space."""
    common, letters = position.state.common, group_letters(position)

    def row(space: Space) -> Row:
        status = note_on(position, space)
        if owner := common.owners[space.number]:
            status = f"[{owner}] {status}"
        elif space.price:
            status = money(space.price)
        tokens = "".join(
            str(seat)
            for seat, own in enumerate(common.players, start=1)
            if own.space == space.number and not own.bankruptcy
        )
        return str(space.number), letters.get(space.colour, ""), space.name, status, tokens

    rows = [row(space) for space in position.board.spaces]
    half = (len(rows) + 1) // 2
    pairs = zip_longest(_half_board(rows[:half]), _half_board(rows[half:]), fillvalue="")
    lines = [f"{left}| {right}".rstrip() for left, right in pairs]
    # Commands and refusals name a group by its colour. No line breaks within an entry.
    key = [f"{mark} {colour}".replace(" ", "\xa0") for colour, mark in letters.items()]
    lines += [line.replace("\xa0", " ") for line in wrap(", ".join(key), screen_width())]
    lines += ["", *_seat_table(position, figures_of), ""]
    for sentence in all_news(position, own_news):
        lines += wrap(sentence, screen_width(), subsequent_indent="  ")
    return "\n".join(lines)


def _half_board(rows: list[Row]) -> list[str]:
    """On a narrow screen the names give way, so that every owner and token is shown."""
    heading, widths = ("", "", "Space", "[Owner]", "Tokens"), (23, 11, 8)
    if screen_width() < COLUMNS:
        heading = (*heading[:4], "At")
        status, tokens = (widest(row[column] for row in (heading, *rows)) for column in (3, 4))
        room = (screen_width() - len("| ")) // 2 - len("39 H ") - status - tokens - 2
        widths = (max(room, 8), status, tokens)
    return [
        f"{number:>2} {letter:1} " + " ".join(map(padded, cells, widths))
        for number, letter, *cells in (heading, *rows)
    ]


def colours(position: Position) -> dict[str, str]:
    return {space.name: space.colour for space in position.board.spaces if space.colour}


def _seat_table(position: Position, figures_of: Callable[[Any, int], Figures]) -> Iterator[str]:
    seats = [{"Seat": seat, **figures_of(position, seat)} for seat in position.all_seats]
    rows = [list(seats[0])] + [
        [f"{value:,}" if isinstance(value, int) else clipped(value, 23) for value in seat.values()]
        for seat in seats
    ]
    if widest(lines := aligned(rows)) <= screen_width() or screen_width() == COLUMNS:
        return (clipped(line, COLUMNS) for line in lines)
    # The board shows where each seat is, so that column gives way.
    space = rows[0].index("Space")
    return (
        clipped(line, screen_width())
        for line in aligned([r[:space] + r[space + 1 :] for r in rows])
    )
