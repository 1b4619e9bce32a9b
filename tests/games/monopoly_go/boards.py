"""Builds a position from what each seat has, and plays short steps on it."""

from turnlog.games.monopoly_go import MonopolyGo
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb
from turnlog.testing import given

GAME = MonopolyGo()
BAG, SHIELD = pb.TILE_MONEY_BAG, pb.TILE_SHIELD
MR_MONOPOLY, BUTTON = pb.TILE_MR_MONOPOLY, pb.TILE_GO_BUTTON
HEIST, SHUTDOWN = pb.ATTACK_HEIST, pb.ATTACK_SHUTDOWN
DONE = pb.FinishBuilding()
PARKS = 4
"""From space 4, where seats stand unless told otherwise, this die lands on free parking."""


def seat(on=4, marker=0, hand=(), **stacks):
    return pb.Player(space=on, marker=marker, hand=hand, stacks=stacks)


def boards(s1=None, s2=None, s3=None, top=(), **options):
    """Three seats on side A. `top` are the first tiles of the pile."""
    table = given(GAME, seats=3, options=pb.Options(**options))
    state = table.state
    for own, arranged in zip(state.players, (s1, s2, s3), strict=True):
        own.CopyFrom(arranged or seat())
        for colour, blocks in own.stacks.items():
            state.tray[colour] -= blocks
        for tile in own.hand:
            state.pile.remove(tile)
    for tile in top:
        state.pile.remove(tile)
    state.pile[:] = [*top, *state.pile]
    return table


def roll(table, s1=PARKS, s2=PARKS, s3=PARKS):
    return table.play(table.state.roller, pb.Roll(), [s1, s2, s3])


def take(colour):
    return pb.TakeBlock(colour=colour)


def play(tile):
    return pb.PlayTile(tile=tile)


def rob(table, attacker, target, images=(0, 0)):
    table.play(attacker, pb.StartHeist(target=target))
    table.play(attacker, pb.SetDial(image=images[0]))
    return table.play(target, pb.SetDial(image=images[1]))


def player(table, number):
    return table.state.players[number - 1]


def stacks(table, number):
    return dict(player(table, number).stacks)
