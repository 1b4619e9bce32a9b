"""The table as plain text: the stretch of track ahead of the seat that is asked, and the cars."""

from collections import defaultdict

from turnlog.engine import Who, listing, say, tell
from turnlog.engine.columns import padded, screen_width, widest, wrapped
from turnlog.games.monza.board import FINISH, START, Space
from turnlog.games.monza.cars import (
    Position,
    car,
    colour_name,
    seats_on,
    space_name,
    space_of,
    unspent,
)
from turnlog.games.monza.rules import routes
from turnlog.monza.v1 import monza_pb2 as pb


def figures(position: Position, seat: int) -> dict[str, int | str]:
    own = car(position, seat)
    shown: dict[str, int | str] = {
        say("Car"): colour_name(position.board.cars[seat]),
        say("Space"): space_name(own.space),
    }
    if position.board.professional:
        shown[say("Tiles")] = listing(map(colour_name, own.accelerators), "") or say("none")
        shown[say("Extra roll")] = say("in hand") if own.extra_roll else say("used")
    return shown


def headline(position: Position) -> str:
    state = position.state
    if state.winners:
        winners = listing(map(Who, state.winners))
        return say("Won by {winners} in round {round}.", winners=winners, round=state.round)
    if position.is_over:
        return say("The match ended in round {round}.", round=state.round)
    if state.phase == pb.PHASE_BONUS:
        return say("{who} may take one free step.", who=Who(state.bonus_seat))
    return say("Round {round}: it is {who:#'s|your} turn.", round=state.round, who=Who(state.mover))


def show(position: Position) -> str:
    state = position.state
    lines = [_seat_line(position, seat) for seat in position.all_seats]
    lines += [say("The lap ends at {length}.", length=position.board.length), headline(position)]
    if state.phase == pb.PHASE_DRIVE and not position.is_over:
        dice = listing(map(colour_name, unspent(position)), "") or say("none")
        lines.append(say("Dice left: {dice}", dice=dice))
        if path := routes.furthest(position, state.mover).path:
            spaces = listing((space_name(space.id) for space in path), "")
            lines.append(say("Furthest on these dice: {path}", path=spaces))
    track = _track_from(position, space_of(position, state.bonus_seat or state.mover))
    return "\n".join(
        [*track, "", *(row for line in lines for row in wrapped(line, screen_width()))]
    )


def _seat_line(position: Position, seat: int) -> str:
    shown = (say("{name}: {value}", name=n, value=v) for n, v in figures(position, seat).items())
    return say("({seat}) {who}. {figures}", seat=seat, who=Who(seat), figures=listing(shown, ""))


def colours(position: Position) -> dict[str, str]:
    spaces = (space for lane in position.board.lanes for space in lane)
    return {space.id: colour_name(space.colour) for space in spaces if space.colour}


def _track_from(position: Position, here: Space) -> list[str]:
    """Each lane as two rows, with edges lined up so that one can see which spaces touch."""
    race = position.board
    lanes = [
        [space for space in (race.start, *lane, race.finish) if space.end > here.start]
        for lane in race.lanes
    ]
    words = {space: _words(position, space) for lane in lanes for space in lane}
    columns = _columns_of_edges(words)
    rows = []
    edge = screen_width() - len("|...")
    for lane in lanes:
        # A space that runs off the screen is still named if there is room: it may be the next step.
        shown = [s for s in lane if columns[s.start] + 1 + widest(words[s]) <= edge]
        last_edge = columns[shown[-1].end]
        ending = "..." if last_edge > edge else "|" if shown == lane else "|..."
        for line in range(2):
            row = " " * columns[lane[0].start]
            for space in shown:
                row = padded(f"{row}|{words[space][line]}", min(columns[space.end], edge))
            rows.append(row + ending)
    return rows


def _words(position: Position, space: Space) -> tuple[str, str]:
    cars = "".join(map(str, seats_on(position, space.id)))
    surface = "######" if space.is_tyre else tell(colour_name(space.colour)) if space.colour else ""
    name = {START: say("START"), FINISH: say("FINISH")}.get(space.id, space.id)
    return name + (f"({cars})" if cars else ""), surface


def _columns_of_edges(words: dict[Space, tuple[str, str]]) -> dict[int, int]:
    """The first column for each position at which the edges keep their order and the words fit."""
    ending: dict[int, list[Space]] = defaultdict(list)
    for space in words:
        ending[space.end].append(space)
    columns: dict[int, int] = {}
    column = -2
    for edge in sorted({space.start for space in words} | ending.keys()):
        needs = (columns[s.start] + 1 + widest(words[s]) for s in ending[edge])
        columns[edge] = column = max([column + 2, *needs])
    return columns
