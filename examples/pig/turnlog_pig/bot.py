from random import Random

from google.protobuf.message import Message

from turnlog.engine import Position
from turnlog_pig import pig_pb2 as pb


def choose(position: Position[pb.State, pb.Options, None], seat: int, rng: Random) -> Message:
    return pb.Hold() if position.state.pot >= 20 else pb.Roll()
