"""A click on the next space steps there. A whole path and a reroll are forms."""

from collections.abc import Iterator, Sequence

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from turnlog.engine import Choice, Form, OneOf, SomeOf, count, listing, say
from turnlog.games.monza.cars import Position, car, colour_name, exits, space_name
from turnlog.games.monza.rules import routes
from turnlog.games.monza.rules.routes import Route
from turnlog.monza.v1 import monza_pb2 as pb

MOST_PATHS = 60


def area(position: Position, seat: int, command: Message) -> str | None:
    return command.space if isinstance(command, pb.Step | pb.TakeBonus) else None


def forms(position: Position, seat: int, legal: Sequence[Message]) -> Iterator[Form]:
    if any(isinstance(command, pb.Step) for command in legal) and (paths := _paths(position, seat)):
        first = routes.command_for(position, paths[0])
        assert isinstance(first, pb.Drive)
        field = OneOf("steps", say("Path"), [_choice(position, path) for path in paths])
        # Without `stop`, so that no path gives up a turbo roll or a tile that could follow it.
        yield Form(say("Drive a whole path"), pb.Drive(steps=first.steps), [field])
    if reroll := next((command for command in legal if isinstance(command, pb.Reroll)), None):
        dice = [
            Choice(
                say("Die {number}: {colour}", number=index + 1, colour=colour_name(die.face)), index
            )
            for index, die in enumerate(position.state.dice)
        ]
        yield Form(say("Roll some dice again"), reroll, [SomeOf("dice", say("Dice"), dice)])


def _paths(position: Position, seat: int) -> list[Route]:
    """One path for each space and price, furthest first. Those that keep their tiles lead.

    A single step is a legal command already.
    """
    found: dict[tuple[str, int, routes.Colours], Route] = {}
    reached = [routes.standing_still(position, seat, tuple(car(position, seat).accelerators))]
    while reached := routes.one_step_longer(position, seat, reached):
        for route in reached:
            die_fits = any(s.colour in route.dice for s in exits(position, seat, route.end.id))
            if len(route.path) > 1 and not (die_fits and position.board.must_move):
                found.setdefault((route.end.id, len(route.dice), route.tiles), route)
    ranked = sorted(found.values(), key=lambda r: (-len(r.tiles), -r.end.end, len(r.path), r.lanes))
    return ranked[:MOST_PATHS]


def _choice(position: Position, route: Route) -> Choice:
    steps = MessageToDict(routes.command_for(position, route))["steps"]
    tiles = sum("tile" in step for step in steps)
    price = [count(len(steps) - tiles, "die", "dice")] * (len(steps) > tiles)
    price += [count(tiles, "tile")] * (tiles > 0)
    label = say(
        "To {space}: {colours} ({price})",
        space=space_name(route.end.id),
        colours=listing((colour_name(space.colour) for space in route.path), ""),
        price=listing(price),
    )
    return Choice(label, steps, route.end.id, [space.id for space in route.path])
