"""Each seat's holdings, the news, and the table as plain text."""

from collections.abc import Iterator

from turnlog.engine import listing, say
from turnlog.games.monopoly.board import HOTEL
from turnlog.games.monopoly.estate import NOUNS, Position, buildings_of, stock, worth
from turnlog.games.monopoly.presentation import narration
from turnlog.monopoly_common.model.position import money
from turnlog.monopoly_common.model.spaces import Space
from turnlog.monopoly_common.presentation import names, summary


def figures(position: Position, seat: int) -> summary.Figures:
    return _numbers(position, seat) | summary.holdings(position, seat)


def _numbers(position: Position, seat: int) -> summary.Figures:
    state = position.state
    houses, hotels = buildings_of(position, seat)
    return {
        **summary.figures(position, seat),
        say("Mortgaged"): sum(state.common.owners[deed] == seat for deed in state.mortgaged),
        say("Houses"): houses,
        say("Hotels"): hotels,
        say("Worth"): summary.in_dollars(worth(position, seat)),
    }


def news(position: Position) -> Iterator[str]:
    state = position.state
    left = listing(narration.buildings(building, stock(position, building)) for building in NOUNS)
    lines = [say("The bank has {buildings}.", buildings=left)]
    if position.board.has_pot:
        lines.append(say("The pot holds {amount}.", amount=money(state.pot)))
    if state.on_first_lap:
        lines.append(say("Still on the first lap: {who}.", who=names.seats(state.on_first_lap)))
    return summary.news(position, narration.question, lines)


def _note_on(position: Position, space: Space) -> str:
    if space.number in position.state.mortgaged:
        return say("mortg.")
    level = position.state.levels[space.number]
    return say("hotel") if level == HOTEL else "⌂" * level


def show(position: Position) -> str:
    return summary.show(position, _numbers, _note_on, news(position))


def colours(position: Position) -> dict[str, str]:
    return summary.colours(position)
