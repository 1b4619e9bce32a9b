"""What players call the colours, the planes and the places."""

from turnlog.engine import Card, Verbatim, Who, say
from turnlog.engine.words import template
from turnlog.games.aeroplane_chess.board import (
    COLOURS,
    FINISH,
    HANGAR,
    HOME_ENTRY,
    PAD,
    RING,
    square,
)
from turnlog.games.aeroplane_chess.fleets import Setup

COLOUR_NAMES = template("red"), template("yellow"), template("blue"), template("green")
NAMED = {HANGAR: template("the hangar"), PAD: template("the pad"), FINISH: template("the finish")}


def colour_name(setup: Setup, seat: int) -> str:
    return COLOUR_NAMES[setup.board.colours[seat]]


def call_sign(setup: Setup, seat: int, *planes: int) -> str:
    """Red's first plane is "R1", and its first and last together are "R14"."""
    initial = COLOURS[setup.board.colours[seat]][0].upper()
    return Verbatim(initial + "".join(str(plane + 1) for plane in planes))


def plane_of(seat: int, plane: int) -> str:
    return say("{who:#'s|your} plane {number}", who=Who(seat), number=plane + 1)


def place(setup: Setup, seat: int, progress: int) -> str:
    if progress in RING:
        return say("square {number}", number=square(setup.board.colours[seat], progress))
    if progress in NAMED:
        return say(NAMED[progress])
    return say("home square {number}", number=progress - HOME_ENTRY)


def place_key(colour: int, progress: int, plane: int = 0) -> str:
    """Of the drawing's place."""
    if progress in RING:
        return f"s{square(colour, progress)}"
    return f"{COLOURS[colour][0]}{'h' + str(plane) if progress == HANGAR else progress}"


def square_card(number: int, is_shortcut: bool) -> Card:
    colour = COLOUR_NAMES[number % len(COLOURS)]
    if is_shortcut:
        text = say("A {colour} plane that stops here flies across the board.", colour=colour)
    elif number == square(number % len(COLOURS), HOME_ENTRY):
        text = say("A {colour} plane turns for home here.", colour=colour)
    else:
        text = say("A {colour} plane that stops here jumps four squares.", colour=colour)
    return Card(say("Square {number}", number=number), text=text)


def own_card(progress: int) -> Card:
    """Of a place that only one colour uses."""
    if progress == HANGAR:
        return Card(say("Hangar"), text=say("Planes wait here until they are launched."))
    if progress == PAD:
        return Card(say("Launch pad"), text=say("A plane is safe here, and leaves on any roll."))
    if progress == FINISH:
        return Card(say("Finish"), text=say("A plane needs an exact roll to get here."))
    return Card(say("Home square {number}", number=progress - HOME_ENTRY))
