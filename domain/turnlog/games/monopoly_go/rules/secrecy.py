"""What a viewer may not see: the pile, other seats' hands, and a dial before its reveal."""

from collections import Counter
from random import Random

from google.protobuf.message import Message

from turnlog.engine import copy_of
from turnlog.games.monopoly_go.board import IMAGES
from turnlog.games.monopoly_go.players import Position, Table
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb

FACE_DOWN = pb.TILE_UNSPECIFIED


def view(position: Position, viewer: int) -> pb.State:
    state = copy_of(position.state)
    state.pile[:] = [FACE_DOWN] * len(state.pile)
    for other in _others(state, viewer):
        other.hand[:] = [FACE_DOWN] * len(other.hand)
        other.ClearField("dial")
    return state


def redact(fact: Message, viewer: int) -> Message:
    match fact:
        case pb.PileShuffled():
            return pb.PileShuffled(
                pile=[FACE_DOWN] * len(fact.pile), keeps_discards=fact.keeps_discards
            )
        case pb.TileDrawn() if fact.seat != viewer and fact.tile != pb.TILE_MONEY_BAG:
            return pb.TileDrawn(seat=fact.seat)
        case pb.DialSet() if fact.seat != viewer:
            return pb.DialSet(seat=fact.seat)
    return fact


def reveals(fact: Message) -> bool:
    """Blocks that a shutdown sends back show that their seat had no shield to play."""
    return isinstance(fact, pb.TileDrawn | pb.TileUsed | pb.DialsRevealed | pb.BlocksReturned)


def shuffle_unseen(table: Table) -> None:
    pile = table.dice.shuffled(table.state.pile)
    table.emit("GO-4", pb.PileShuffled(pile=pile, keeps_discards=True))


def resample(position: Position, viewer: int, rng: Random) -> pb.State:
    """It reads no secret, so the position may be the viewer's view."""
    state = copy_of(position.state)
    others = _others(state, viewer)
    own_hand = state.players[viewer - 1].hand if viewer else ()
    unseen = [*(Counter(position.board.tiles) - Counter([*state.discards, *own_hand])).elements()]
    holdable = [tile for tile in unseen if tile != pb.TILE_MONEY_BAG]
    bags = [pb.TILE_MONEY_BAG] * (len(unseen) - len(holdable))
    rng.shuffle(holdable)
    for other in others:
        other.hand[:] = [holdable.pop() for _ in other.hand]
        if other.dial_set:
            other.dial = rng.choice(IMAGES)
    state.pile[:] = rng.sample(holdable + bags, len(state.pile))
    return state


def _others(state: pb.State, viewer: int) -> list[pb.Player]:
    return [other for seat, other in enumerate(state.players, start=1) if seat != viewer]
