"""A position in words: each seat's figures, what is going on, and the table for a terminal."""

from collections.abc import Callable, Iterator, Mapping
from itertools import zip_longest
from string import ascii_letters
from textwrap import wrap
from typing import Any

from turnlog.engine import listing
from turnlog.parts import deeds, narration
from turnlog.parts.position import Position, Setup, deeds_of, money, player, space_of
from turnlog.parts.track import Space

COLUMNS = 100

Figures = dict[str, int | str]


def group_letters(setup: Setup) -> Mapping[str, str]:
    """A letter for each colour group, for where colour cannot be shown or seen."""
    letters = ascii_letters.swapcase() + "0123456789"
    return dict(zip(setup.board.colour_groups, letters, strict=False))


def clipped(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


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
    deeds_held = len(deeds_of(position, seat))
    return {"Cash": own.cash, "Space": whereabouts(position, seat), "Deeds": deeds_held, **held}


def news(position: Position) -> Iterator[str]:
    """The state of play, and the terms of whatever is waiting for an answer."""
    common = position.state.common
    turn, auction = common.turn, common.auction
    if common.ending:
        yield f"Won by {narration.seats(common.winners)} in round {turn.round}."
        return
    rolled = f", and it rolled {listing(turn.dice)}" if turn.dice else ""
    yield f"Round {turn.round}: it is seat {turn.seat}'s turn{rolled}."
    if common.decision.kind == "buy":
        deed = deeds.on_offer(position)
        yield f"{deed.name} is for sale at {money(deed.price)}."
    if auction.bidders:
        lot = narration.name(position, auction.space) if auction.space else "a building"
        high = f"seat {auction.high_bidder} bids {money(auction.high_bid)}"
        yield f"Auction of {lot}: {high if auction.high_bidder else 'no bid yet'}."
    if common.HasField("rent_due"):
        yield f"{narration.transfer(position, 'must pay', common.rent_due)}, if asked."
    for debt in common.debts:
        yield narration.owing(position, debt)
    for offer in common.offers:
        parties = f"seat {offer.sender} to seat {offer.recipient}"
        yield f"Offer {offer.id}, {parties}: {narration.terms(position, offer)}."


def show(
    position: Position,
    figures_of: Callable[[Any, int], Figures],
    note_on: Callable[[Any, Space], str],
    own_news: list[str],
) -> str:
    """The board in two columns, then the seats. `note_on` says what lies on a space."""
    common, letters = position.state.common, group_letters(position)

    def cell(number: object, letter: str, name: str, status: str, tokens: str) -> str:
        return f"{number:>2} {letter:1} {clipped(name, 23):23} {clipped(status, 11):11} {tokens:8}"

    def row(space: Space) -> str:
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
        return cell(space.number, letters.get(space.colour, ""), space.name, status, tokens)

    rows = [row(space) for space in position.board.spaces]
    half, heading = (len(rows) + 1) // 2, [cell("", "", "Space", "[Owner]", "Tokens")]
    pairs = zip_longest(heading + rows[:half], heading + rows[half:], fillvalue="")
    lines = [f"{left}| {right}".rstrip() for left, right in pairs]
    lines += ["", *_seat_table(position, figures_of), ""]
    for sentence in [*news(position), *own_news]:
        lines += wrap(sentence, COLUMNS, subsequent_indent="  ")
    return "\n".join(lines)


def _seat_table(position: Position, figures_of: Callable[[Any, int], Figures]) -> Iterator[str]:
    seats = [{"Seat": seat, **figures_of(position, seat)} for seat in position.all_seats]
    rows = [list(seats[0])] + [
        [f"{value:,}" if isinstance(value, int) else clipped(value, 23) for value in seat.values()]
        for seat in seats
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for cells in rows:
        line = "  ".join(text.ljust(width) for text, width in zip(cells, widths, strict=True))
        yield clipped(line.rstrip(), COLUMNS)
