"""The lap bent into an oval and driven clockwise, with the dice inside it and the seats below."""

from math import cos, degrees, pi, sin

from turnlog.engine import Canvas, count
from turnlog.engine.drawing import INK, PAPER
from turnlog.games.monza.board import COLOURS, FINISH, START, Space
from turnlog.games.monza.cars import Position, Setup, car, colour_name, seats_on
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
SEATS_TOP, SEAT_HEIGHT = 2 * MIDDLE_Y + 32, 50
TARMAC, MUTED = "#343b44", "#5b6570"
STYLES = {
    pb.COLOUR_RED: ("#d2402f", "#fff", "▲"),
    pb.COLOUR_BLUE: ("#2a6cc0", "#fff", "●"),
    pb.COLOUR_GREEN: ("#27864d", "#fff", "■"),
    pb.COLOUR_YELLOW: ("#f6cf3f", INK, "★"),
    pb.COLOUR_WHITE: ("#ffffff", INK, "✚"),
    pb.COLOUR_PURPLE: ("#8450b0", "#fff", "◆"),
}
"""Each colour's paint, an ink that can be read on it, and the symbol that stands for it."""
DARKER = {pb.COLOUR_YELLOW: "#9a7000", pb.COLOUR_WHITE: MUTED}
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


def seat_corner(seat: int) -> tuple[float, float]:
    row, column = divmod(seat - 1, 2)
    return MARGIN + column * (MIDDLE_X - MARGIN + 4), SEATS_TOP + row * (SEAT_HEIGHT + 8)


def draw_board(setup: Setup) -> Canvas:
    canvas = Canvas(WIDTH, int(seat_corner(setup.seats)[1]) + SEAT_HEIGHT + MARGIN)
    canvas.rect(0, 0, canvas.width, canvas.height, rx=14, fill=PAPER)
    for inset, fill in ((-6, TARMAC), (ROAD + 6, "#dcebd3")):
        radius = OUTER - inset
        left, top = MIDDLE_X - STRAIGHT / 2 - radius, MIDDLE_Y - radius
        canvas.rect(left, top, STRAIGHT + 2 * radius, 2 * radius, rx=radius, fill=fill)
    for space in setup.board.spaces.values():
        _draw_space(setup, space, canvas)
    for index in range(24):
        row, column = divmod(index, 2)
        left, top = MIDDLE_X - 11 + column * 11, MIDDLE_Y - OUTER + row * 11
        canvas.rect(left, top, 11, 11, fill=INK if (row + column) % 2 else "#fff")
    for index, colour in enumerate(COLOURS):
        left = 128 + index * 88
        _draw_chip(left, SEATS_TOP - 32, 20, colour, canvas)
        name = colour_name(colour)
        canvas.text(
            left + 26,
            SEATS_TOP - 17,
            name,
            12,
            text_anchor="start",
            data_face=index + 1,
            data_name=name,
        )
    for seat in setup.all_seats:
        x, y = seat_corner(seat)
        canvas.rect(x, y, MIDDLE_X - MARGIN - 4, SEAT_HEIGHT, rx=8, fill="#fff", stroke="#d5cfc0")
        paint = setup.board.cars[seat]
        canvas.shape("g", data_seat=seat, data_colour=DARKER.get(paint, STYLES[paint][0]))
        _draw_car(setup, seat, x + 32, y + SEAT_HEIGHT / 2, 0, canvas)
    return canvas


def _draw_space(setup: Setup, space: Space, canvas: Canvas) -> None:
    back, front, outer, inner = extent(setup, space)
    fill, ink, symbol = STYLES.get(space.colour, ("#6b7480" if space.is_tyre else "#fff", INK, "→"))
    canvas.polygon(strip(back, front, outer, inner), fill=fill, stroke=TARMAC, stroke_width=2.5)
    x, y, _ = on_road((back + front) / 2, (outer + inner) / 2)
    scale = min(1, (front - back) / 30, (inner - outer) / 36)
    if space.is_tyre:
        canvas.circle(x, y, 9 * scale, fill="#aab1ba", stroke="#15191e", stroke_width=9 * scale)
    elif space.id in (START, FINISH):
        x += 5 if space.id == START else -5
        canvas.text(x, y - 48, space.id, 12, fill=ink, font_weight=700)
        canvas.text(x, y + 58, symbol, 15, fill=ink)
    elif scale > 0.2:
        canvas.text(x, y - scale, symbol, 15 * scale, fill=ink)
        canvas.text(x, y + 12 * scale, space.id, 10 * scale, fill=ink)


def _draw_chip(
    x: float, y: float, size: float, colour: pb.Colour.ValueType, canvas: Canvas, opacity: float = 1
) -> None:
    """A die or a tile."""
    fill, ink, symbol = STYLES[colour]
    canvas.rect(x, y, size, size, rx=size / 5, fill=fill, stroke=INK, opacity=opacity)
    canvas.text(x + size / 2, y + size * 0.7, symbol, size * 0.6, fill=ink, opacity=opacity)


def _draw_car(
    setup: Setup, seat: int, x: float, y: float, heading: float, canvas: Canvas, scale: float = 1
) -> None:
    fill, ink, _ = STYLES[setup.board.cars[seat]]
    canvas.circle(x, y, 21 * scale, fill="#e9edf1", stroke=INK, stroke_width=2)
    placed = f"translate({x:.1f} {y:.1f}) rotate({heading:.0f}) scale({scale:.2f})"
    wheels = "M-14-13h9v26h-9zM5-12h8v24h-8z"
    body = "M-18-9h4v2l8-2h8l16 6v6l-16 6h-8l-8-2v2h-4z"
    canvas.shape("path", d=wheels, fill=INK, transform=placed)
    canvas.shape("path", d=body, fill=fill, stroke=INK, transform=placed)
    canvas.text(x, y + 4.7 * scale, seat, 13 * scale, fill=ink, font_weight=700)


def draw(position: Position, canvas: Canvas) -> None:
    dice = position.state.dice
    canvas.text(MIDDLE_X, MIDDLE_Y - 34, headline(position), 18, font_weight=700)
    for index, die in enumerate(dice):
        x = MIDDLE_X - len(dice) * 24 + index * 48 + 4
        _draw_chip(x, MIDDLE_Y - 12, 40, die.face, canvas, opacity=0.35 if die.spent else 1)
        canvas.text(x + 20, MIDDLE_Y + 44, "spent" if die.spent else colour_name(die.face), 11)
    for name in dict.fromkeys(own.space for own in position.state.cars):
        _draw_cars_on(position, position.board.spaces[name], canvas)
    for seat in position.all_seats:
        _draw_seat(position, seat, canvas)


def _draw_cars_on(position: Position, space: Space, canvas: Canvas) -> None:
    back, front, outer, inner = extent(position, space)
    seats = seats_on(position, space.id)
    scale = min(1 if len(seats) == 1 else 0.7, (inner - outer) / 40)
    for index, seat in enumerate(seats):
        along, across = (back + front) / 2, (outer + inner) / 2
        if len(seats) > 1:
            along += 15 - index % 2 * 30
            across += (index // 2 - (len(seats) - 1) // 2 / 2) * 30
        if space.id in (START, FINISH):
            along += 5 if space.id == START else -5
        _draw_car(position, seat, *on_road(along, across), canvas, scale)


def _draw_seat(position: Position, seat: int, canvas: Canvas) -> None:
    own, (x, y) = car(position, seat), seat_corner(seat)
    canvas.text(
        x + 62, y + 22, f"Seat {seat}: {own.space}", 14, text_anchor="start", font_weight=700
    )
    steps = f"{count(own.steps, 'step')} this round"
    canvas.text(x + 62, y + 39, steps, 11, text_anchor="start", fill=MUTED)
    for colour in own.accelerators:
        _draw_chip(x + 186 + colour * 24, y + 8, 20, colour, canvas)
    if own.extra_roll:
        canvas.text(x + 350, y + 42, "extra roll in hand", 11, text_anchor="end", fill=MUTED)
