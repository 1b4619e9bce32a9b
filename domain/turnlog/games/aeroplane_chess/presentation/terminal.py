"""The table as plain text: the ring in four rows, and each fleet."""

from turnlog.engine import Who, listing, say
from turnlog.engine.columns import screen_width, wrapped
from turnlog.games.aeroplane_chess.board import COLOURS, FINISH, HANGAR, PAD, SQUARES
from turnlog.games.aeroplane_chess.fleets import Plane, Position, fleet, on_ring
from turnlog.games.aeroplane_chess.presentation.names import call_sign, colour_name, place

ROW = SQUARES // 4


def figures(position: Position, seat: int) -> dict[str, int | str]:
    return {
        say("Plane {number}", number=number): _how_far(progress)
        for number, progress in enumerate(fleet(position, seat), start=1)
    }


def _how_far(progress: int) -> str:
    named = {HANGAR: say("in the hangar"), PAD: say("on the pad"), FINISH: say("home")}
    return named.get(progress) or say("{steps} to go", steps=FINISH - progress)


def headline(position: Position) -> str:
    state = position.state
    if state.finishers and position.is_over:
        return say("{who} {:has|have} won.", who=Who(state.finishers[0]))
    if position.is_over:
        return say("The race is over.")
    if state.die:
        return say("{who} {:has|have} rolled {die}.", who=Who(state.mover), die=state.die)
    return say("It is {who:#'s|your} turn to roll.", who=Who(state.mover))


def show(position: Position) -> str:
    about = say("The ring, clockwise. Each square has its number and the initial of its colour.")
    lines = wrapped(about, screen_width())
    planes, width = on_ring(position, position.all_seats), min(7, screen_width() // ROW)
    for first in range(0, SQUARES, ROW):
        squares = range(first, first + ROW)
        lines.append("".join(_square_name(s).rjust(width) for s in squares))
        lines.append("".join(_occupants(position, planes.get(s, [])).rjust(width) for s in squares))
    lines.append("")
    for seat in position.all_seats:
        lines += wrapped(_fleet(position, seat), screen_width())
    return "\n".join([*lines, "", headline(position)])


def _fleet(position: Position, seat: int) -> str:
    places = (
        say(
            "{name} {value}", name=call_sign(position, seat, plane), value=place(position, seat, at)
        )
        for plane, at in enumerate(fleet(position, seat))
    )
    colour = colour_name(position, seat)
    return say(
        "{who} ({colour}): {planes}", who=Who(seat), colour=colour, planes=listing(places, "")
    )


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
    return "".join(signs) or "."
