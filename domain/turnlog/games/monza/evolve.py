"""How each fact changes the state."""

from google.protobuf.message import Message

from turnlog.games.monza.board import START
from turnlog.monza.v1 import monza_pb2 as pb


def evolve(state: pb.State, fact: Message) -> None:
    match fact:
        case pb.CarStepped():
            _car_stepped(state, fact)
        case pb.DiceRolled() | pb.TurboRolled():
            for face in fact.faces:
                state.dice.add(face=face)
            _open(state, pb.PHASE_DRIVE)
        case pb.TurnStarted():
            state.mover, state.last_colour = fact.seat, pb.COLOUR_UNSPECIFIED
            del state.dice[:]
            _open(state, pb.PHASE_ROLL)
        case pb.RoundStarted():
            state.round = fact.round
            for own in state.cars:
                own.steps = own.uncounted_steps = 0
        case pb.CarBumped():
            state.cars[fact.seat - 1].space = fact.path[-1]
        case pb.BonusOffered():
            _open(state, pb.PHASE_BONUS, fact.seat)
        case pb.BonusTaken():
            state.cars[fact.seat - 1].space = fact.space
        case pb.DiceRerolled():
            state.cars[fact.seat - 1].extra_roll = False
            for index, face in zip(fact.dice, fact.faces, strict=True):
                state.dice[index].face = face
            _open(state, pb.PHASE_DRIVE)
        case pb.CarPlaced():
            state.cars.add(space=START, accelerators=fact.accelerators, extra_roll=fact.extra_roll)
        case pb.RaceEnded():
            state.winners[:] = fact.winners
            _open(state, pb.PHASE_UNSPECIFIED)


def _car_stepped(state: pb.State, stepped: pb.CarStepped) -> None:
    own = state.cars[stepped.seat - 1]
    own.space = stepped.space
    own.steps += 1
    if stepped.HasField("die"):
        state.dice[stepped.die].spent = True
    else:
        own.accelerators.remove(stepped.colour)
    if stepped.uncounted:
        own.uncounted_steps += 1
    else:
        state.last_colour = stepped.colour
    state.decisions += 1


def _open(state: pb.State, phase: pb.Phase.ValueType, bonus_seat: int = 0) -> None:
    state.phase, state.bonus_seat = phase, bonus_seat
    state.decisions += 1
