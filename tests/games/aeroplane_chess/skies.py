"""Positions in a short notation.

"R20 Y10×2" is a red plane at progress 20 and two yellow planes at 10. Planes that are not listed
are in their hangars. The first one listed is plane 0 of the seat on turn.
"""

from collections import Counter

from turnlog.aeroplane_chess.v1 import aeroplane_chess_pb2 as pb
from turnlog.engine.proto_dict import from_plain
from turnlog.games.aeroplane_chess import AeroplaneChess
from turnlog.testing import given

GAME = AeroplaneChess()
INITIALS = "RYBG"
RED, YELLOW, BLUE, GREEN = 1, 2, 3, 4


def sky(planes="", **options):
    table = given(GAME, seats=4, options=from_plain(options, pb.Options()))
    placed = Counter()
    for word in planes.split():
        progress, _, copies = word[1:].partition("×")
        for _ in range(int(copies or 1)):
            table.state.fleets[INITIALS.index(word[0])].planes[placed[word[0]]] = int(progress)
            placed[word[0]] += 1
    if planes:
        table.state.mover = INITIALS.index(planes[0]) + 1
    return table


def planes(table):
    return " ".join(
        f"{initial}{progress}" + (f"×{copies}" if copies > 1 else "")
        for initial, fleet in zip(INITIALS, table.state.fleets, strict=True)
        for progress, copies in Counter(fleet.planes).items()
        if progress >= 0
    )


def roll(table, face):
    return table.play(table.state.mover, pb.Roll(), [face])


def fly(table, *faces, plane=0):
    """Roll each face, and play it with one plane if a move is asked for."""
    for face in faces:
        answer = roll(table, face)
        if table.state.phase == pb.PHASE_MOVE:
            answer = table.play(table.state.mover, pb.Move(plane=plane))
    return answer


def after(before, *faces, **options):
    table = sky(before, **options)
    fly(table, *faces)
    return planes(table)
