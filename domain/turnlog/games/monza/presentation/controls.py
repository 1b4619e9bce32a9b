"""A click on the next space steps there. A whole path and a reroll are forms."""

from collections.abc import Iterator, Sequence

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from turnlog.engine import Area, Choice, Form, OneOf, SomeOf, count, listing
from turnlog.games.monza.board import Space
from turnlog.games.monza.cars import Position, car, colour_name, exits
from turnlog.games.monza.presentation.drawing import extent, strip
from turnlog.games.monza.rules import routes
from turnlog.games.monza.rules.routes import Route
from turnlog.monza.v1 import monza_pb2 as pb

MOST_PATHS = 60


def area(position: Position, seat: int, command: Message) -> Area | None:
    if isinstance(command, pb.Step | pb.TakeBonus):
        return _outline(position, position.board.spaces[command.space])
    return None


def _outline(position: Position, space: Space) -> Area:
    return tuple(strip(*extent(position, space)))


def forms(position: Position, seat: int, legal: Sequence[Message]) -> Iterator[Form]:
    if any(isinstance(command, pb.Step) for command in legal):
        paths = _paths(position, seat)
        first = routes.command_for(position, paths[0])
        assert isinstance(first, pb.Drive)
        choices = [_choice(position, path) for path in paths]
        # Without `stop`, so that no path gives up a turbo roll or a tile that could follow it.
        yield Form(
            "Drive a whole path", pb.Drive(steps=first.steps), [OneOf("steps", "Path", choices)]
        )
    if reroll := next((command for command in legal if isinstance(command, pb.Reroll)), None):
        dice = [
            Choice(f"Die {index + 1}: {colour_name(die.face)}", index)
            for index, die in enumerate(position.state.dice)
        ]
        yield Form("Roll some dice again", reroll, [SomeOf("dice", "Dice", dice)])


def _paths(position: Position, seat: int) -> list[Route]:
    """One path for each space and price, furthest first. Those that keep their tiles lead."""
    found: dict[tuple[str, int, routes.Colours], Route] = {}
    reached = [routes.standing_still(position, seat, tuple(car(position, seat).accelerators))]
    while reached := routes.one_step_longer(position, seat, reached):
        for route in reached:
            die_fits = any(s.colour in route.dice for s in exits(position, seat, route.end.id))
            if not (die_fits and position.board.must_move):
                found.setdefault((route.end.id, len(route.dice), route.tiles), route)
    ranked = sorted(found.values(), key=lambda r: (-len(r.tiles), -r.end.end, len(r.path), r.lanes))
    return ranked[:MOST_PATHS]


def _choice(position: Position, route: Route) -> Choice:
    steps = MessageToDict(routes.command_for(position, route))["steps"]
    tiles = sum("tile" in step for step in steps)
    price = [count(len(steps) - tiles, "die", "dice")] * (len(steps) > tiles)
    price += [count(tiles, "tile")] * (tiles > 0)
    by = f" by {', '.join(space.id for space in route.path[:-1])}" if route.path[:-1] else ""
    return Choice(f"To {route.end.id}{by} ({listing(price)})", steps, _outline(position, route.end))
