"""The towns and the supply as plain text."""

from turnlog.engine import Who, enum_name, listing, say, sentences, tell
from turnlog.engine.columns import COLUMNS, padded, screen_width, widest, wrapped
from turnlog.games.machi_koro.presentation import cards
from turnlog.games.machi_koro.rules.income import MALL_ICONS
from turnlog.games.machi_koro.towns import Position, Setup, copies, town
from turnlog.machi_koro.v1 import machi_koro_pb2 as pb

LEAST_ROLL_WIDTH, LEAST_PAY_WIDTH, LEAST_ROOM = 5, 21, 20
GAPS = 5
"""The spaces between a row's four parts."""


def legend(setup: Setup) -> list[str]:
    """What the table's own words leave out: the colours, and the icons that anything counts."""
    supply = setup.board.establishments.values()
    counted = {card.per_icon for card in supply} | set(
        MALL_ICONS if cards.is_mall_narrow(setup) else ()
    )
    icons = [
        say(
            "{icon}: {cards}.",
            icon=cards.icon_name(icon),
            cards=listing(c.name for c in supply if c.icon == icon),
        )
        for icon in dict.fromkeys(card.icon for card in supply)
        if icon in counted
    ]
    colours = say(
        "Blue cards pay on any turn, green on your own, and red from the rival who rolls."
    )
    return [
        line
        for text in (colours, sentences(*icons))
        if text
        for line in wrapped(text, screen_width())
    ]


def figures(position: Position, seat: int) -> dict[str, int | str]:
    own = town(position, seat)
    built = listing((cards.name(position, card_id) for card_id in own.landmarks), "")
    held = (
        say("{card} ×{copies}", card=card.name, copies=number) if number > 1 else card.name
        for card in position.board.establishments.values()
        if (number := copies(position, seat, card))
    )
    return {
        say("Coins"): own.coins,
        say("Landmarks"): built or say("none"),
        say("Cards"): listing(held, "") or say("none"),
    }


def show(position: Position) -> str:
    state, board, seats = position.state, position.board, position.all_seats
    owners = (say("{who}", who=Who(seat)) if _is_wide() else f"#{seat}" for seat in seats)
    rows = [(say("Roll"), say("Card"), say("Pays"), _counts(say("Cost"), say("Pile"), *owners))]
    for card in board.establishments.values():
        pile, owned = cards.stock_of(position, card)
        rows.append(
            (
                cards.numbers(card),
                tell(card.name),
                cards.effect(card),
                _counts(card.cost, pile, *owned),
            )
        )
    for landmark in board.landmarks.values():
        mark = say("built") if _is_wide() else say("yes")
        built = [mark if landmark.id in town(position, s).landmarks else "" for s in seats]
        power = cards.power(landmark, cards.is_mall_narrow(position))
        rows.append(("", tell(landmark.name), power, _counts(landmark.cost, "", *built)))
    rows.append(
        ("", say("Coins"), "", _counts("", "", *(str(town(position, s).coins) for s in seats)))
    )
    lines = [*_lined_up(rows), *legend(position)]
    if state.dice and not position.is_over:
        lines.append(say("{who} rolled {faces}.", who=Who(state.roller), faces=listing(state.dice)))
    return "\n".join(lines)


def colours(position: Position) -> dict[str, str]:
    supply = position.board.establishments.values()
    return {tell(card.name): enum_name(pb.Colour, card.colour) for card in supply}


def _is_wide() -> bool:
    return screen_width() == COLUMNS


def _counts(cost: object, pile: object, *owned: object) -> str:
    width = 7 if _is_wide() else 3
    cells = [(cost, 4), (pile, 4), *((cell or ".", width) for cell in owned)]
    return " ".join(padded(str(cell), room, right=True) for cell, room in cells)


def _lined_up(rows: list[tuple[str, str, str, str]]) -> list[str]:
    """Where an owner's board has long names, they give way, so that every number is shown."""
    roll_width, name_width, pay_width, count_width = map(widest, zip(*rows, strict=True))
    roll_width = max(roll_width, LEAST_ROLL_WIDTH)
    room = max(screen_width() - roll_width - count_width - GAPS, LEAST_ROOM)
    pay_width = min(max(pay_width, LEAST_PAY_WIDTH), max(room // 2, room - name_width))
    name_width = min(name_width, room - pay_width)
    return [
        f"{padded(roll, roll_width, right=True)}  {padded(title, name_width)}  "
        f"{padded(pays, pay_width)} {counts}"
        for roll, title, pays, counts in rows
    ]
