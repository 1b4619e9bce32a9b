"""Facts and commands in words."""

from google.protobuf.message import Message

from turnlog.aeroplane_chess.v1 import aeroplane_chess_pb2 as pb
from turnlog.engine import Step, count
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

PLACES = ("first", "second", "third", "fourth")
NAMED = {HANGAR: "the hangar", PAD: "the pad", FINISH: "the finish"}
LEGS = {
    pb.LEG_LAUNCH: "launches on to",
    pb.LEG_WALK: "walks to",
    pb.LEG_PERCH: "perches on the stack on",
    pb.LEG_REBOUND: "rebounds from a stack to",
    pb.LEG_BOUNCE: "overshoots the finish and bounces back to",
    pb.LEG_JUMP: "jumps to",
    pb.LEG_SHORTCUT: "flies the shortcut to",
}
SETBACKS = {
    pb.SETBACK_CAPTURE: "is captured",
    pb.SETBACK_COLLISION: "is in a collision",
    pb.SETBACK_CROSSING: "is hit by the shortcut",
    pb.SETBACK_PENALTY: "pays for the third six",
}


def colour_name(setup: Setup, seat: int) -> str:
    return COLOURS[setup.board.colours[seat]]


def call_sign(setup: Setup, seat: int, *planes: int) -> str:
    """Red's plane 2 is "R2", and its planes 0 and 3 together are "R0+3"."""
    return colour_name(setup, seat)[0].upper() + "+".join(map(str, planes))


def place(setup: Setup, seat: int, progress: int) -> str:
    if progress in RING:
        return f"square {square(setup.board.colours[seat], progress)} (progress {progress})"
    return NAMED.get(progress) or f"home square {progress - HOME_ENTRY} (progress {progress})"


def describe(setup: Setup, fact: Message) -> str:
    match fact:
        case pb.FleetParked():
            return f"Seat {fact.seat} plays {colour_name(setup, fact.seat)}."
        case pb.TurnStarted():
            return f"Seat {fact.seat} begins a turn."
        case pb.DieRolled():
            return f"Seat {fact.seat} rolls {fact.face}."
        case pb.RollLost():
            return f"Seat {fact.seat} has no plane that can use the roll."
        case pb.PlaneMoved():
            end = place(setup, fact.seat, fact.path[-1])
            return f"Seat {fact.seat}'s plane {fact.plane} {LEGS[fact.leg]} {end}."
        case pb.PlaneSentBack():
            fate = f"{SETBACKS[fact.setback]} on {place(setup, fact.seat, fact.origin)}"
            return f"Seat {fact.seat}'s plane {fact.plane} {fate}, and returns to its hangar."
        case pb.PlaneFinished():
            return f"Seat {fact.seat}'s plane {fact.plane} is home."
        case pb.ExtraRollEarned():
            return f"The six gives seat {fact.seat} another roll."
        case pb.ThirdSixPenalised():
            return f"A third six ends seat {fact.seat}'s turn."
        case pb.FleetFinished():
            return f"Seat {fact.seat} is {PLACES[fact.place - 1]} to bring all four planes home."
    return "The race is over."


def explain(setup: Setup, fact: Message) -> list[Step]:
    if not isinstance(fact, pb.PlaneMoved):
        return []
    turn, end = max(fact.path), fact.path[-1]
    forward = turn - fact.origin
    spare, ahead = fact.die - forward, count(forward, "step")
    blocked = Step("AIR-16", f"An enemy stack is {ahead} ahead, and the roll is {fact.die}.")
    back = f"With {count(spare, 'step')} to spare, the plane goes back from {turn}"
    match fact.leg:
        case pb.LEG_PERCH:
            return [blocked, Step("AIR-18", "On a six the plane stops on top of the stack.")]
        case pb.LEG_REBOUND if turn - spare < PAD:
            stop = Step("AIR-22", "It stops on the pad, and goes no further.")
            return [blocked, Step("AIR-21", f"{back}."), stop]
        case pb.LEG_REBOUND:
            return [blocked, Step("AIR-21", f"{back} to {end}.")]
        case pb.LEG_BOUNCE:
            exact = Step("AIR-31", f"The finish is {ahead} ahead, and the roll is {fact.die}.")
            return [exact, Step("AIR-32", f"{back} to {end}.")]
        case pb.LEG_JUMP:
            colour = colour_name(setup, fact.seat)
            reason = (
                f"Progress {fact.origin} is {colour}, and the next {colour} square is at {end}."
            )
            return [Step("AIR-25", reason)]
    return []


def label(setup: Setup, command: Message) -> str:
    if isinstance(command, pb.Move):
        return f"Move plane {command.plane}{', with no jump or shortcut' if command.stay else ''}"
    return "Roll the die"
