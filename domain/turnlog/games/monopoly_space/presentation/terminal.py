"""Each seat's holdings, the news, and the table as plain text."""

from collections.abc import Iterator

from turnlog.engine import Who, say
from turnlog.games.monopoly_space.colonies import Position, built, is_complete
from turnlog.games.monopoly_space.presentation import narration
from turnlog.monopoly_common.model.position import contenders, player
from turnlog.monopoly_common.model.spaces import Space
from turnlog.monopoly_common.presentation import summary
from turnlog.monopoly_space.v1 import monopoly_space_pb2 as pb


def figures(position: Position, seat: int) -> summary.Figures:
    return _numbers(position, seat) | summary.holdings(position, seat)


def _numbers(position: Position, seat: int) -> summary.Figures:
    return {
        **summary.figures(position, seat),
        say("Resources"): player(position, seat).resources,
        say("Small domes"): built(position, seat, pb.DOME_SIZE_SMALL),
        say("Large domes"): built(position, seat, pb.DOME_SIZE_LARGE),
    }


def news(position: Position) -> Iterator[str]:
    words = "{who} {:has|have} a complete colony, and {:wins|win} on reaching GO."
    racing = [seat for seat in contenders(position) if is_complete(position, seat)]
    return summary.news(position, narration.question, [say(words, who=Who(s)) for s in racing])


def _note_on(position: Position, space: Space) -> str:
    pile = position.state.piles[space.number]
    return say("pile of {number}", number=pile) if pile else ""


def show(position: Position) -> str:
    return summary.show(position, _numbers, _note_on, news(position))


def colours(position: Position) -> dict[str, str]:
    return summary.colours(position)
