"""How each fact changes the state."""

from google.protobuf.message import Message

from turnlog.aeroplane_chess.v1 import aeroplane_chess_pb2 as pb
from turnlog.games.aeroplane_chess.board import HANGAR, PLANES


def evolve(state: pb.State, fact: Message) -> None:
    match fact:
        case pb.DieRolled():
            _open(state, pb.PHASE_MOVE, fact.face)
            state.sixes += fact.face == 6
            state.last_roll.CopyFrom(fact)
        case pb.TurnStarted():
            _open(state, pb.PHASE_ROLL)
            state.mover, state.sixes = fact.seat, 0
            del state.moved_planes[:]
            state.ClearField("perched_plane")
        case pb.PlaneMoved():
            state.fleets[fact.seat - 1].planes[fact.plane] = fact.path[-1]
            if fact.plane not in state.moved_planes:
                state.moved_planes.append(fact.plane)
            if fact.leg == pb.LEG_PERCH:
                state.perched_plane = fact.plane
            else:
                state.ClearField("perched_plane")
        case pb.ExtraRollEarned():
            _open(state, pb.PHASE_ROLL)
        case pb.PlaneSentBack():
            state.fleets[fact.seat - 1].planes[fact.plane] = HANGAR
        case pb.FleetParked():
            state.fleets.add(planes=[HANGAR] * len(PLANES))
        case pb.FleetFinished():
            state.finishers.append(fact.seat)
        case pb.RaceEnded():
            _open(state, pb.PHASE_UNSPECIFIED)


def _open(state: pb.State, phase: pb.Phase.ValueType, die: int = 0) -> None:
    state.phase, state.die = phase, die
    state.decisions += 1
