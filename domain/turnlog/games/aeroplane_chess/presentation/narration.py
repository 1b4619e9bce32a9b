"""Facts, questions and commands in words."""

from google.protobuf.message import Message

from turnlog.aeroplane_chess.v1 import aeroplane_chess_pb2 as pb
from turnlog.engine import Action, Question, Step, Who, count, listing, say
from turnlog.engine.words import template
from turnlog.games.aeroplane_chess.board import FINISH, HANGAR, PAD
from turnlog.games.aeroplane_chess.fleets import Position, Setup, perched
from turnlog.games.aeroplane_chess.presentation.names import colour_name, place, place_key, plane_of
from turnlog.games.aeroplane_chess.rules.flight import Flight

PLACES = template("first"), template("second"), template("third"), template("fourth")
LEGS = {
    pb.LEG_LAUNCH: template("{plane} launches on to {place}."),
    pb.LEG_WALK: template("{plane} moves to {place}."),
    pb.LEG_PERCH: template("{plane} perches on the stack on {place}."),
    pb.LEG_REBOUND: template("{plane} rebounds from a stack to {place}."),
    pb.LEG_BOUNCE: template("{plane} overshoots the finish, and bounces back to {place}."),
    pb.LEG_JUMP: template("{plane} jumps to {place}."),
    pb.LEG_SHORTCUT: template("{plane} flies the shortcut to {place}."),
}
SETBACKS = {
    pb.SETBACK_CAPTURE: template("{plane} is captured on {place}, and returns to the hangar."),
    pb.SETBACK_COLLISION: template(
        "{plane} is in a collision on {place}, and returns to the hangar."
    ),
    pb.SETBACK_CROSSING: template("{plane} is hit on {place}, and returns to the hangar."),
    pb.SETBACK_PENALTY: template("{plane} returns from {place} to the hangar, for the third six."),
}
MOVES = {
    pb.LEG_WALK: template("Move plane {number} to {place}"),
    pb.LEG_PERCH: template("Perch plane {number} on the stack on {place}"),
    pb.LEG_REBOUND: template("Rebound plane {number} from a stack to {place}"),
    pb.LEG_BOUNCE: template("Bounce plane {number} off the finish to {place}"),
    pb.LEG_JUMP: template("Move and jump plane {number} to {place}"),
    pb.LEG_SHORTCUT: template("Fly plane {number} over the shortcut to {place}"),
}


def describe(setup: Setup, fact: Message) -> str:
    who = Who(getattr(fact, "seat", 0))
    match fact:
        case pb.FleetParked():
            return say(
                "{who} {:plays|play} {colour}.", who=who, colour=colour_name(setup, fact.seat)
            )
        case pb.TurnStarted():
            return say("It is {who:#'s|your} turn.", who=who)
        case pb.DieRolled():
            return say("{who} {:rolls|roll} {faces}.", who=who, faces=fact.face)
        case pb.RollLost():
            return say("{who} {:has|have} no plane that can use the roll.", who=who)
        case pb.PlaneMoved():
            end = place(setup, fact.seat, fact.path[-1])
            return say(LEGS[fact.leg], plane=plane_of(fact.seat, fact.plane), place=end)
        case pb.PlaneSentBack():
            origin = place(setup, fact.seat, fact.origin)
            return say(SETBACKS[fact.setback], plane=plane_of(fact.seat, fact.plane), place=origin)
        case pb.PlaneFinished():
            return say("{plane} is home.", plane=plane_of(fact.seat, fact.plane))
        case pb.ExtraRollEarned():
            return say("The six gives {who} another roll.", who=who)
        case pb.ThirdSixPenalised():
            return say("A third six ends {who:#'s|your} turn.", who=who)
        case pb.FleetFinished():
            words = "{who} {:is|are} {rank} to bring all four planes home."
            return say(words, who=who, rank=PLACES[fact.place - 1])
    return say("The race is over.")


def explain(setup: Setup, fact: Message) -> list[Step]:
    if not isinstance(fact, pb.PlaneMoved):
        return []
    turn, end = max(fact.path), place(setup, fact.seat, fact.path[-1])
    forward = turn - fact.origin
    spare, ahead, die = fact.die - forward, count(forward, "step"), fact.die
    blocked = Step(
        "AIR-16",
        say("A rival's stack is {ahead} ahead, and the roll is {die}.", ahead=ahead, die=die),
    )
    back = say(
        "With {spare} to spare, the plane goes back to {place}.",
        spare=count(spare, "step"),
        place=end,
    )
    match fact.leg:
        case pb.LEG_PERCH:
            return [blocked, Step("AIR-18", say("On a six the plane stops on top of the stack."))]
        case pb.LEG_REBOUND if turn - spare < PAD:
            stop = Step("AIR-22", say("No plane goes further back than the pad."))
            return [blocked, Step("AIR-21", back), stop]
        case pb.LEG_REBOUND:
            return [blocked, Step("AIR-21", back)]
        case pb.LEG_BOUNCE:
            exact = say("The finish is {ahead} ahead, and the roll is {die}.", ahead=ahead, die=die)
            return [Step("AIR-31", exact), Step("AIR-32", back)]
        case pb.LEG_JUMP:
            words = "{origin} is {colour}, and the next of that colour is {place}."
            origin, colour = place(setup, fact.seat, fact.origin), colour_name(setup, fact.seat)
            return [Step("AIR-25", say(words, origin=origin, colour=colour, place=end))]
    return []


def question(position: Position, seat: int, kind: str) -> Question:
    who, die, plane = Who(seat), position.state.die, perched(position)
    if kind == "roll":
        return Question(say("It is {who:#'s|your} turn to roll.", who=who))
    if plane is not None:
        words = "{who} {:has|have} rolled {die}, and must move the perched plane {number}."
        return Question(say(words, who=who, die=die, number=plane + 1))
    return Question(say("{who} {:has|have} rolled {die}. Which plane moves?", who=who, die=die))


def action(position: Position, seat: int, command: Message) -> Action:
    if not isinstance(command, pb.Move):
        return Action(label(position, command))
    flight, colour = Flight(position, command), position.board.colours[seat]
    legs = [fact for _, fact in flight.facts if isinstance(fact, pb.PlaneMoved)]
    victims = [
        plane_of(fact.seat, fact.plane)
        for _, fact in flight.facts
        if isinstance(fact, pb.PlaneSentBack) and fact.seat != seat
    ]
    move = _destination(position, legs, flight.progress)
    if victims:
        move = say("{move}, sending back {planes}", move=move, planes=listing(victims))
    return Action(move, path=[place_key(colour, step) for leg in legs for step in leg.path])


def _destination(setup: Setup, legs: list[pb.PlaneMoved], progress: int) -> str:
    last = legs[-1]
    number, end = last.plane + 1, place(setup, last.seat, last.path[-1])
    if progress == PAD and last.leg == pb.LEG_LAUNCH:
        return say("Launch plane {number}", number=number)
    if progress == FINISH:
        return say("Bring plane {number} home", number=number)
    if progress == HANGAR:
        return say("Crash plane {number} into the stack on {place}", number=number, place=end)
    return say(MOVES[max(leg.leg for leg in legs)], number=number, place=end)


def label(setup: Setup, command: Message) -> str:
    if isinstance(command, pb.Move) and command.stay:
        return say("Move plane {number}, with no jump or shortcut", number=command.plane + 1)
    if isinstance(command, pb.Move):
        return say("Move plane {number}", number=command.plane + 1)
    return say("Roll the die")
