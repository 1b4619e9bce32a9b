"""The towns and the supply as plain text."""

from textwrap import fill

from turnlog.engine import enum_name, listing
from turnlog.engine.columns import COLUMNS, padded, screen_width, widest
from turnlog.games.machi_koro.presentation.narration import effect, name, numbers, power
from turnlog.games.machi_koro.rules.income import MALL_ICONS
from turnlog.games.machi_koro.towns import Position, Setup, copies, town
from turnlog.machi_koro.v1 import machi_koro_pb2 as pb

LEAST_ROLL_WIDTH, LEAST_PAY_WIDTH, LEAST_ROOM = 5, 21, 20
GAPS = 5
"""The spaces between a row's four parts."""


def legend(setup: Setup) -> str:
    """What the table's own words leave out: the colours, and the icons that anything counts."""
    cards = setup.board.establishments.values()
    counted = {card.per_icon for card in cards}
    if setup.options.mall_bonus == pb.MALL_BONUS_CUP_BREAD:
        counted.update(MALL_ICONS)
    icons = [
        f"{icon.capitalize()}: {listing(card.name for card in cards if card.icon == icon)}."
        for icon in dict.fromkeys(card.icon for card in cards)
        if icon in counted
    ]
    colours = "Blue cards pay on any turn, green on your own turn, and red from the roller."
    return "\n".join(fill(line, screen_width()) for line in (colours, " ".join(icons)) if line)


def figures(position: Position, seat: int) -> dict[str, int | str]:
    own = town(position, seat)
    return {
        "Coins": own.coins,
        "Establishments": sum(own.establishments.values()),
        "Landmarks": ", ".join(name(position, built) for built in own.landmarks) or "none",
    }


def show(position: Position) -> str:
    state, board, seats = position.state, position.board, position.all_seats
    owners = (f"{'Seat ' if _is_wide() else '#'}{seat}" for seat in seats)
    rows = [("Roll", "Card", "Pays", _counts("Cost", "Pile", *owners))]
    for card in board.establishments.values():
        owned = [copies(position, seat, card) for seat in seats]
        counts = _counts(card.cost, state.supply.get(card.id, 0), *owned)
        rows.append((numbers(card), card.name, effect(card), counts))
    for landmark in board.landmarks.values():
        mark = "built" if _is_wide() else "yes"
        built = [mark if landmark.id in town(position, s).landmarks else "" for s in seats]
        counts = _counts(landmark.cost, "", *built)
        rows.append(("", landmark.name, power(position, landmark), counts))
    rows.append(("", "Coins", "", _counts("", "", *(str(town(position, s).coins) for s in seats))))
    lines = [*_lined_up(rows), legend(position)]
    if state.dice:
        lines.append(f"Seat {state.roller} rolled {listing(state.dice)}.")
    return "\n".join(lines)


def colours(position: Position) -> dict[str, str]:
    cards = position.board.establishments.values()
    return {card.name: enum_name(pb.Colour, card.colour) for card in cards}


def _is_wide() -> bool:
    return screen_width() == COLUMNS


def _counts(cost: object, pile: object, *owned: object) -> str:
    width = 7 if _is_wide() else 3
    return f"{cost:>4}{pile:>5}" + "".join(f" {cell or '.':>{width}}" for cell in owned)


def _lined_up(rows: list[tuple[str, str, str, str]]) -> list[str]:
    """Where an owner's board has long names, they give way, so that every number is shown."""
    roll_width, name_width, pay_width, count_width = map(widest, zip(*rows, strict=True))
    roll_width = max(roll_width, LEAST_ROLL_WIDTH)
    room = max(screen_width() - roll_width - count_width - GAPS, LEAST_ROOM)
    pay_width = min(max(pay_width, LEAST_PAY_WIDTH), max(room // 2, room - name_width))
    name_width = min(name_width, room - pay_width)
    return [
        f"{roll:>{roll_width}}  {padded(title, name_width)}  {padded(pays, pay_width)} {counts}"
        for roll, title, pays, counts in rows
    ]
