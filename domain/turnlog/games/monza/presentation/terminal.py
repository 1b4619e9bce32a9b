"""The table as plain text: the stretch of track ahead of the seat that is asked, and the cars."""

from collections import defaultdict
from textwrap import fill

from turnlog.engine import listing
from turnlog.engine.columns import screen_width
from turnlog.games.monza.board import Space
from turnlog.games.monza.cars import Position, car, colour_name, seats_on, space_of
from turnlog.games.monza.rules import routes
from turnlog.monza.v1 import monza_pb2 as pb


def figures(position: Position, seat: int) -> dict[str, int | str]:
    own = car(position, seat)
    shown: dict[str, int | str] = {
        "Car": colour_name(position.board.cars[seat]),
        "Space": own.space,
    }
    if position.board.professional:
        shown["Tiles"] = ", ".join(map(colour_name, own.accelerators)) or "none"
        shown["Extra roll"] = "in hand" if own.extra_roll else "used"
    return shown


def headline(position: Position) -> str:
    state = position.state
    winners = listing(f"seat {seat}" for seat in state.winners) or "nobody"
    now = {
        pb.PHASE_UNSPECIFIED: f"won by {winners}",
        pb.PHASE_ROLL: f"seat {state.mover} to roll",
        pb.PHASE_DRIVE: f"seat {state.mover} to drive",
        pb.PHASE_BONUS: f"bonus step for seat {state.bonus_seat}",
    }
    return f"Round {state.round}: {now[state.phase]}"


def show(position: Position) -> str:
    state = position.state
    lines = [
        f"Seat {seat}: " + "; ".join(f"{k.lower()} {v}" for k, v in figures(position, seat).items())
        for seat in position.all_seats
    ]
    lines.append(f"{headline(position)}. The lap ends at {position.board.length}.")
    if state.phase == pb.PHASE_DRIVE:
        dice = [f"{colour_name(d.face)} #{i}" for i, d in enumerate(state.dice) if not d.spent]
        lines.append(f"Dice left: {', '.join(dice) or 'none'}")
        if path := routes.furthest(position, state.mover).path:
            lines.append(f"Furthest on these dice: {', '.join(space.id for space in path)}")
    track = _track_from(position, space_of(position, state.bonus_seat or state.mover))
    return "\n".join(
        [*track, "", *(fill(line, screen_width(), subsequent_indent="  ") for line in lines)]
    )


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
        shown = [s for s in lane if columns[s.start] + 1 + max(map(len, words[s])) <= edge]
        last_edge = columns[shown[-1].end]
        ending = "..." if last_edge > edge else "|" if shown == lane else "|..."
        for line in range(2):
            row = " " * columns[lane[0].start]
            for space in shown:
                row = f"{row}|{words[space][line]}".ljust(min(columns[space.end], edge))
            rows.append(row + ending)
    return rows


def _words(position: Position, space: Space) -> tuple[str, str]:
    cars = "".join(map(str, seats_on(position, space.id)))
    surface = "######" if space.is_tyre else colour_name(space.colour) if space.colour else ""
    return space.id + (f"({cars})" if cars else ""), surface


def _columns_of_edges(words: dict[Space, tuple[str, str]]) -> dict[int, int]:
    """The first column for each position at which the edges keep their order and the words fit."""
    ending: dict[int, list[Space]] = defaultdict(list)
    for space in words:
        ending[space.end].append(space)
    columns: dict[int, int] = {}
    column = -2
    for edge in sorted({space.start for space in words} | ending.keys()):
        needs = (columns[s.start] + 1 + max(map(len, words[s])) for s in ending[edge])
        columns[edge] = column = max([column + 2, *needs])
    return columns
