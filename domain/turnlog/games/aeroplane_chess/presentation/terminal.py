"""The table as plain text: the ring in four rows, each fleet, and what each move would do."""

from textwrap import fill

from turnlog.aeroplane_chess.v1 import aeroplane_chess_pb2 as pb
from turnlog.engine import listing
from turnlog.engine.columns import COLUMNS, screen_width
from turnlog.games.aeroplane_chess.board import COLOURS, FINISH, HANGAR, PAD, RING, SQUARES, square
from turnlog.games.aeroplane_chess.fleets import Plane, Position, fleet, on_ring, perched
from turnlog.games.aeroplane_chess.presentation.narration import (
    LEGS,
    call_sign,
    colour_name,
    label,
    place,
)
from turnlog.games.aeroplane_chess.rules import decisions
from turnlog.games.aeroplane_chess.rules.flight import Flight

ROW = SQUARES // 4


def figures(position: Position, seat: int) -> dict[str, int | str]:
    planes = enumerate(fleet(position, seat))
    return {f"Plane {number}": _short(progress) for number, progress in planes}


def _short(progress: int) -> int | str:
    return {HANGAR: "hangar", PAD: "pad", FINISH: "finished"}.get(progress, progress)


def headline(position: Position) -> str:
    state = position.state
    if not state.phase:
        return f"The race is over. All planes home: seat {listing(state.finishers, 'then')}."
    task = f"to play a {state.die}" if state.die else "to roll"
    plane = perched(position)
    perch = "" if plane is None else f" Plane {plane} is perched."
    return f"Seat {state.mover} ({colour_name(position, state.mover)}) {task}.{perch}"


def show(position: Position) -> str:
    lines = ["The ring, clockwise. Each square has its number and the initial of its colour."]
    planes, width = on_ring(position, position.all_seats), min(7, screen_width() // ROW)
    for first in range(0, SQUARES, ROW):
        squares = range(first, first + ROW)
        lines.append("".join(_square_name(s).rjust(width) for s in squares))
        lines.append("".join(_occupants(position, planes.get(s, [])).rjust(width) for s in squares))
    lines += ["", "Progress: the shortcut is 18 to 30, the home column 51 to 55, the finish 56."]
    on, width = (" (square {})", 20) if screen_width() == COLUMNS else (" (sq. {})", 16)
    for seat, colour in position.board.colours.items():
        cells = [
            f"{call_sign(position, seat, number)} {_short(progress)}"
            + (on.format(square(colour, progress)) if progress in RING else "")
            for number, progress in enumerate(fleet(position, seat))
        ]
        row = "".join(cell.ljust(width) for cell in cells)
        lines.append(f"Seat {seat} {COLOURS[colour]:<8}{row}".rstrip())
    lines += ["", headline(position)]
    for move in decisions.moves(position):
        preview = f"  {label(position, move)}: {_preview(position, move)}."
        lines.append(fill(preview, screen_width(), subsequent_indent="    "))
    return "\n".join(lines)


def colours(position: Position) -> dict[str, str]:
    signs = {
        call_sign(position, seat, plane): colour_name(position, seat)
        for seat in position.all_seats
        for plane in range(len(fleet(position, seat)))
    }
    return signs | {_square_name(number): COLOURS[number % 4] for number in range(SQUARES)}


def _square_name(number: int) -> str:
    return f"{number}{COLOURS[number % 4][0]}"


def _occupants(position: Position, planes: list[Plane]) -> str:
    seats = dict.fromkeys(plane.seat for plane in planes)
    signs = (call_sign(position, s, *(p.number for p in planes if p.seat == s)) for s in seats)
    return "".join(signs).replace("+", "") or "."  # A square has little room.


def _preview(position: Position, move: pb.Move) -> str:
    stages = []
    for _, fact in Flight(position, move).facts:
        if isinstance(fact, pb.PlaneMoved):
            stages.append(f"{LEGS[fact.leg]} {place(position, fact.seat, fact.path[-1])}")
        elif isinstance(fact, pb.PlaneSentBack):
            stages.append(f"sends back {call_sign(position, fact.seat, fact.plane)}")
    return ", ".join(stages)
