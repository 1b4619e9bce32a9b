"""A position in words: each seat's figures, what is going on, and the table for a terminal."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import zip_longest
from string import ascii_letters
from typing import Any

from turnlog.engine import Question, Who, listing, say, tell
from turnlog.engine.columns import COLUMNS, aligned, clipped, padded, screen_width, widest, wrapped
from turnlog.engine.words import Amount
from turnlog.monopoly_common.model.position import (
    Position,
    Setup,
    contenders,
    count_deeds,
    deeds_of,
    money,
    player,
    space_of,
)
from turnlog.monopoly_common.model.spaces import Space
from turnlog.monopoly_common.presentation import names, narration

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
        return say("bankrupt")
    if own.jailed:
        return say("in jail")
    return say("just visiting") if space.kind == "jail" else space.name


def in_dollars(amount: int) -> Amount:
    return Amount.of(amount, "${amount}")


def figures(position: Position, seat: int) -> Figures:
    own = player(position, seat)
    held: Figures = {say("Jail cards"): len(own.jail_cards)} if position.board.jail_cards else {}
    return {
        say("Cash"): in_dollars(own.cash),
        say("Space"): whereabouts(position, seat),
        say("Deeds"): count_deeds(position, seat),
        **held,
    }


def holdings(position: Position, seat: int) -> Figures:
    """Too long for the terminal's table of seats, where the board shows them."""
    deeds = listing((position.board.spaces[deed].name for deed in deeds_of(position, seat)), "")
    return {say("Owns"): deeds or say("nothing")}


def winners(position: Position) -> list[int]:
    """Empty while play goes on. When all but one resign, the state records no ending (GEN-7)."""
    left = contenders(position)
    return position.state.common.winners[:] or (left if len(left) == 1 else [])


def news(
    position: Position, question: Callable[[Any, int, str], Question], own_news: list[str]
) -> Iterator[str]:
    """The state of play, the terms of whatever awaits an answer, and the game's own news."""
    common = position.state.common
    turn, decision = common.turn, common.decision
    if won_by := winners(position):
        yield say(
            "Won by {winners} in round {round}.", winners=names.seats(won_by), round=turn.round
        )
        return
    if position.is_over:
        yield say("The match ended in round {round}.", round=turn.round)
        return
    yield say("Round {round}: it is {who:#'s|your} turn.", round=turn.round, who=Who(turn.seat))
    if decision.kind != "end" and (decision.kind != "start" or player(position, turn.seat).jailed):
        yield question(position, decision.seat, decision.kind).text
    for debt in common.debts[decision.kind == "debt" :]:
        yield narration.owing(position, debt)
    for offer in common.offers:
        sender, recipient, terms = (
            Who(offer.sender),
            Who(offer.recipient),
            names.proposal(position, offer),
        )
        words = "Offer {number}, {sender} to {recipient}: {terms}."
        yield say(words, number=offer.id, sender=sender, recipient=recipient, terms=terms)
        if fees := position.board.variant.transfer_fees(position, offer.give.deeds, ()):
            yield say(
                "Accepting it also costs {who} {fees} in interest.", who=recipient, fees=money(fees)
            )
    yield from own_news


def show(
    position: Position,
    figures_of: Callable[[Any, int], Figures],
    note_on: Callable[[Any, Space], str],
    all_news: Iterable[str],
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
        return str(space.number), letters.get(space.colour, ""), tell(space.name), status, tokens

    rows = [row(space) for space in position.board.spaces]
    half = (len(rows) + 1) // 2
    pairs = zip_longest(_half_board(rows[:half]), _half_board(rows[half:]), fillvalue="")
    lines = [f"{left}| {right}".rstrip() for left, right in pairs]
    # Commands and refusals name a group by its colour. No line breaks within an entry.
    key = ", ".join(f"{mark} {tell(colour)}".replace(" ", "_") for colour, mark in letters.items())
    lines += [line.replace("_", " ") for line in wrapped(key, screen_width())]
    lines += ["", *_seat_table(position, figures_of), ""]
    for sentence in all_news:
        first, *rest = wrapped(tell(sentence), screen_width() - 2)
        lines += [first, *(f"  {line}" for line in rest)]
    return "\n".join(lines)


def _half_board(rows: list[Row]) -> list[str]:
    """On a narrow screen the names give way, so that every owner and token is shown."""
    heading, widths = ("", "", say("Space"), say("[Owner]"), say("Tokens")), (23, 11, 8)
    if screen_width() < COLUMNS:
        heading = (*heading[:4], say("At"))
        status, tokens = (widest(row[column] for row in (heading, *rows)) for column in (3, 4))
        room = (screen_width() - len("| ")) // 2 - len("39 H ") - status - tokens - 2
        widths = (max(room, 8), status, tokens)
    return [
        f"{number:>2} {letter:1} " + " ".join(map(padded, cells, widths))
        for number, letter, *cells in (heading, *rows)
    ]


def colours(position: Position) -> dict[str, str]:
    return {tell(space.name): space.colour for space in position.board.spaces if space.colour}


def _seat_table(position: Position, figures_of: Callable[[Any, int], Figures]) -> Iterator[str]:
    seats = [{say("Seat"): seat, **figures_of(position, seat)} for seat in position.all_seats]
    rows = [list(seats[0])] + [
        [
            f"{value:,}" if isinstance(value, int) else clipped(tell(value), 23)
            for value in seat.values()
        ]
        for seat in seats
    ]
    if widest(lines := aligned(rows)) <= screen_width() or screen_width() == COLUMNS:
        return (clipped(line, COLUMNS) for line in lines)
    # The board shows where each seat is, so that column gives way.
    space = rows[0].index(say("Space"))
    return (
        clipped(line, screen_width())
        for line in aligned([r[:space] + r[space + 1 :] for r in rows])
    )
