"""Builds a race on the oval, or on a track that the test draws.

A drawing has one line to a lane. A bar is an edge, four columns are one position, "###" is a tyre
and a digit is that seat's car. Seats 1, 2 and 3 drive red, blue and green.
"""

import re
from textwrap import dedent

from turnlog.engine.proto_dict import from_plain
from turnlog.games.monza import Monza
from turnlog.monza.v1 import monza_pb2 as pb
from turnlog.testing import given

GAME = Monza()
RED, BLUE, GREEN = 1, 2, 3
FACES = ["red", "blue", "green", "yellow", "white", "purple"]
PRO = {"mode": "professional"}


def race(red="START", blue="START", green="START", **options):
    table = given(GAME, seats=3, options=from_plain({"track": "oval"} | options, pb.Options()))
    for own, space in zip(table.state.cars, (red, blue, green), strict=True):
        own.space = space
    return table


def drawn(drawing, **options):
    lanes, cars = [], {}
    for letter, line in zip("ABCDEF", dedent(drawing).strip().splitlines(), strict=False):
        spaces = []
        for cell in re.finditer(r"\|([a-z#]+)[^|\d]*(\d?)[^|]*(?=\|)", line):
            assert cell.start() % 4 == cell.end() % 4 == 0, f"{cell[0]} is off the grid"
            start, end = cell.start() // 4, cell.end() // 4
            spaces.append({"colour": cell[1].replace("###", "tyre"), "start": start, "end": end})
            if cell[2]:
                cars[FACES[int(cell[2]) - 1]] = f"{letter}{start}"
        lanes.append({"spaces": spaces})
    return race(**cars, board={"lanes": lanes, "length": end, "finish": "white"}, **options)


def faces(dice):
    """ "red 5 green" is one red die and five green."""
    counted = re.findall(r"(\d?) ?([a-z]+)", dice)
    return [FACES.index(colour) + 1 for copies, colour in counted for _ in range(int(copies or 1))]


def roll(table, dice):
    return table.play(table.state.mover, pb.Roll(), faces(dice))


def step(space):
    """A star after the space pays for it with a tile."""
    return pb.Step(space=space.rstrip("*"), tile=space.endswith("*"))


def path(spaces, stop=False):
    return pb.Drive(steps=[step(space) for space in spaces.split()], stop=stop)


def drive(table, dice, spaces):
    """Roll, then take the steps one by one. Returns the last answer."""
    seat, answer = table.state.mover, roll(table, dice)
    for space in spaces.split():
        answer = table.play(seat, step(space))
    return answer


def where(table):
    return [own.space for own in table.state.cars]
