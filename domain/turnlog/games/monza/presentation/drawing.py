"""The lap bent into an oval and driven clockwise, with the dice inside it."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import cos, degrees, pi, sin

from google.protobuf.message import Message

from turnlog.engine import Canvas, Card, Verbatim, say
from turnlog.engine.controls import Point
from turnlog.engine.drawing import INK, PAPER
from turnlog.games.monza.board import COLOURS, FINISH, START, Space
from turnlog.games.monza.cars import Position, Setup, car, colour_name, exits, seats_on
from turnlog.games.monza.presentation.terminal import headline
from turnlog.monza.v1 import monza_pb2 as pb

WIDTH, MARGIN = 760, 14
OUTER, ROAD = 236, 132
"""The outer radius of the bends, and the width of all the lanes together."""
STRAIGHT = WIDTH - 2 * (MARGIN + OUTER) - 8
MIDDLE_X, MIDDLE_Y = WIDTH / 2, MARGIN + OUTER + 4
BEND = pi * (OUTER - ROAD / 2)
LAP = 2 * (STRAIGHT + BEND)
GRID = 74
"""The length of START, and of FINISH. They meet in the middle of the top straight."""
TARMAC = "#343b44"
STYLES = {
    pb.COLOUR_RED: ("#d2402f", "#fff", "▲"),
    pb.COLOUR_BLUE: ("#2a6cc0", "#fff", "●"),
    pb.COLOUR_GREEN: ("#27864d", "#fff", "■"),
    pb.COLOUR_YELLOW: ("#f6cf3f", INK, "★"),
    pb.COLOUR_WHITE: ("#ffffff", INK, "✚"),
    pb.COLOUR_PURPLE: ("#8450b0", "#fff", "◆"),
}
"""Each colour's paint, an ink that can be read on it, and the symbol that stands for it."""
DARKER = {pb.COLOUR_YELLOW: "#9a7000", pb.COLOUR_WHITE: "#5b6570"}
"""What stands for a pale car where its colour must show on a white page."""


def on_road(along: float, across: float) -> tuple[float, float, float]:
    """The point and heading so far round from the line, and so far in from the outer edge."""
    half, along = divmod((along + STRAIGHT / 2) % LAP, LAP / 2)
    turned, radius = max(along - STRAIGHT, 0) / BEND * pi, OUTER - across
    x = min(along, STRAIGHT) - STRAIGHT / 2 + radius * sin(turned)
    y = -radius * cos(turned)
    side = -1 if half else 1
    return MIDDLE_X + side * x, MIDDLE_Y + side * y, degrees(turned) + 180 * half


def extent(setup: Setup, space: Space) -> tuple[float, float, float, float]:
    """A space's back and front along the road, and its outer and inner side across it."""
    if space.id in (START, FINISH):
        return (0, GRID, 0, ROAD) if space.id == START else (-GRID, 0, 0, ROAD)
    unit, lane = (LAP - 2 * GRID) / setup.board.length, ROAD / len(setup.board.lanes)
    back, front = GRID + space.start * unit, GRID + space.end * unit
    return back, front, space.lane * lane, (space.lane + 1) * lane


def strip(back: float, front: float, outer: float, inner: float) -> list[tuple[float, float]]:
    pieces = int((front - back) / 12) + 1
    marks = [back + (front - back) * piece / pieces for piece in range(pieces + 1)]
    sides = [*((mark, outer) for mark in marks), *((mark, inner) for mark in reversed(marks))]
    return [on_road(along, across)[:2] for along, across in sides]


@dataclass(frozen=True)
class Drawing:
    is_compact: bool
    """Then a space has only its symbol, and shows its name once a car may drive there."""

    def draw_board(self, setup: Setup) -> Canvas:
        canvas = Canvas(WIDTH, 2 * MIDDLE_Y)
        canvas.rect(0, 0, canvas.width, canvas.height, rx=14, fill=PAPER)
        for inset, fill in ((-6, TARMAC), (ROAD + 6, "#dcebd3")):
            radius = OUTER - inset
            left, top = MIDDLE_X - STRAIGHT / 2 - radius, MIDDLE_Y - radius
            canvas.rect(left, top, STRAIGHT + 2 * radius, 2 * radius, rx=radius, fill=fill)
        for space in setup.board.spaces.values():
            self._draw_space(setup, space, canvas)
        for index in range(24):
            row, column = divmod(index, 2)
            left, top = MIDDLE_X - 11 + column * 11, MIDDLE_Y - OUTER + row * 11
            canvas.rect(left, top, 11, 11, fill=INK if (row + column) % 2 else "#fff")
        for face, colour in enumerate(COLOURS, start=1):
            canvas.shape("g", data_face=face, data_name=colour_name(colour))
        for seat in setup.all_seats:
            paint = setup.board.cars[seat]
            canvas.shape("g", data_seat=seat, data_colour=DARKER.get(paint, STYLES[paint][0]))
        return canvas

    def _draw_space(self, setup: Setup, space: Space, canvas: Canvas) -> None:
        back, front, outer, inner = extent(setup, space)
        fill, ink, symbol = STYLES.get(
            space.colour, ("#6b7480" if space.is_tyre else "#fff", INK, "→")
        )
        outline = strip(back, front, outer, inner)
        canvas.polygon(outline, fill=fill, stroke=TARMAC, stroke_width=2.5)
        canvas.place(space.id, tuple(outline), _card, space)
        x, y, _ = on_road((back + front) / 2, (outer + inner) / 2)
        scale = min(1, (front - back) / 30, (inner - outer) / 36)
        if space.is_tyre:
            canvas.circle(x, y, 9 * scale, fill="#aab1ba", stroke="#15191e", stroke_width=9 * scale)
        elif space.id in (START, FINISH):
            x += 5 if space.id == START else -5
            canvas.text(x, y + 60, symbol, 22, fill=ink)
            if not self.is_compact:
                name = say("START") if space.id == START else say("FINISH")
                canvas.text(x, y - 48, name, 13, fill=ink, font_weight=700)
        elif self.is_compact and scale > 0.5:
            canvas.text(x, y + 8, symbol, 22, fill=ink)
        elif not self.is_compact and scale > 0.2:
            canvas.text(x, y - scale, symbol, 15 * scale, fill=ink)
            canvas.text(x, y + 13 * scale, space.id, 12 * scale, fill=ink)

    def draw(self, position: Position, canvas: Canvas) -> None:
        dice = position.state.dice
        canvas.piece("headline", _draw_headline, headline(position), at=(MIDDLE_X, MIDDLE_Y - 44))
        for index, die in enumerate(dice):
            x = MIDDLE_X - len(dice) * 25 + index * 50 + 3
            canvas.piece(f"die {index}", _draw_die, die.face, die.spent, at=(x, MIDDLE_Y + 4))
        for space in _next_spaces(position) if self.is_compact else ():
            at = on_road(*_middle(position, space))[:2]
            canvas.piece(f"name {space.id}", _draw_name, space.id, space.colour, at=at, layer=0)
        for seat in position.all_seats:
            x, y, heading, scale = _parked(position, seat)
            colour, size = position.board.cars[seat], 22 if self.is_compact else 13
            canvas.piece(
                f"car {seat}", _draw_car, colour, round(heading / 15) * 15, scale, size, at=(x, y)
            )

    def paths(self, position: Position, fact: Message) -> Iterator[tuple[str, list[Point]]]:
        if isinstance(fact, pb.CarStepped | pb.BonusTaken | pb.CarBumped):
            names = fact.path if isinstance(fact, pb.CarBumped) else [fact.space]
            spaces = (position.board.spaces[name] for name in names)
            yield f"car {fact.seat}", [on_road(*_middle(position, space))[:2] for space in spaces]

    def marker(self, setup: Setup, seat: int, canvas: Canvas) -> None:
        _draw_car(canvas, setup.board.cars[seat], 0, 0.72, 11, canvas.width / 2)


WIDE, COMPACT = Drawing(is_compact=False), Drawing(is_compact=True)


def _card(space: Space) -> Card:
    title = {START: say("START"), FINISH: say("FINISH")}.get(space.id, space.id)
    if space.is_tyre:
        return Card(title, text=say("No car can drive on to tyres."))
    if space.id == START:
        return Card(title)
    text = say("It takes a {colour} die to drive here.", colour=colour_name(space.colour))
    return Card(title, text=text, colour=STYLES[space.colour][0])


def _next_spaces(position: Position) -> list[Space]:
    if position.is_over or position.state.phase == pb.PHASE_ROLL:
        return []
    seat = position.state.bonus_seat or position.state.mover
    return [space for space in exits(position, seat) if space.id != FINISH]


def _middle(setup: Setup, space: Space) -> Point:
    back, front, outer, inner = extent(setup, space)
    return (back + front) / 2 + {START: 5, FINISH: -5}.get(space.id, 0), (outer + inner) / 2


def _parked(position: Position, seat: int) -> tuple[float, float, float, float]:
    """A car's point, heading and scale. Cars that share a space stand in pairs."""
    space = position.board.spaces[car(position, seat).space]
    (along, across), seats = _middle(position, space), seats_on(position, space.id)
    *_, outer, inner = extent(position, space)
    if len(seats) > 1:
        index = seats.index(seat)
        along += 15 - index % 2 * 30
        across += (index // 2 - (len(seats) - 1) // 2 / 2) * 32
    return *on_road(along, across), min(1 if len(seats) == 1 else 0.7, (inner - outer) / 40)


def _draw_name(canvas: Canvas, name: str, colour: pb.Colour.ValueType) -> None:
    fill, ink, _ = STYLES[colour]
    canvas.rect(-21, -13, 42, 26, rx=6, fill=fill)
    canvas.text(0, 8, Verbatim(name), 22, fill=ink, letter_spacing=-1)


def _draw_headline(canvas: Canvas, text: str) -> None:
    canvas.paragraph(0, 0, text, 22, 360, 2, font_weight=700)


def _draw_die(canvas: Canvas, colour: pb.Colour.ValueType, is_spent: bool) -> None:
    (fill, ink, symbol), opacity = STYLES[colour], 0.25 if is_spent else 1
    canvas.rect(0, 0, 44, 44, rx=9, fill=fill, stroke=INK, opacity=opacity)
    canvas.text(22, 31, symbol, 26, fill=ink, opacity=opacity)


def _draw_car(
    canvas: Canvas,
    colour: pb.Colour.ValueType,
    heading: int,
    scale: float,
    size: int,
    offset: float = 0,
) -> None:
    fill, ink, symbol = STYLES[colour]
    canvas.circle(offset, offset, 21 * scale, fill="#e9edf1", stroke=INK, stroke_width=2)
    placed = f"translate({offset:g} {offset:g}) rotate({heading}) scale({scale:.2f})"
    wheels = "M-14-13h9v26h-9zM5-12h8v24h-8z"
    body = "M-18-9h4v2l8-2h8l16 6v6l-16 6h-8l-8-2v2h-4z"
    canvas.shape("path", d=wheels, fill=INK, transform=placed)
    canvas.shape("path", d=body, fill=fill, stroke=INK, transform=placed)
    canvas.text(offset, offset + size * 0.34, symbol, size, fill=ink)
