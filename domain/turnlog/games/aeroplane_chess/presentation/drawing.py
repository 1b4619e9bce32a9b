"""The cross-shaped board, on a grid of 15 by 15. Each colour's quarter is red's, turned."""

from collections import defaultdict
from math import atan2, cos, sin

from turnlog.engine import Canvas
from turnlog.engine.drawing import INK, PAPER
from turnlog.games.aeroplane_chess.board import (
    COLOURS,
    FINISH,
    HANGAR,
    HOME_ENTRY,
    PAD,
    PLANES,
    RING,
    SHORTCUT_END,
    SHORTCUT_START,
    SQUARES,
    square,
)
from turnlog.games.aeroplane_chess.fleets import Plane, Position, Setup, fleet, perched
from turnlog.games.aeroplane_chess.presentation.narration import call_sign
from turnlog.games.aeroplane_chess.presentation.terminal import headline

Point = tuple[float, float]

WIDTH, TOP, CELL = 760, 40, 48
STRONG = ("#c0392b", "#9a7000", "#1f63b5", "#1e7d45")
BRIGHT = ("#ee8074", "#f6cf4d", "#7db1ec", "#79c795")
PALE = ("#fbe7e4", "#fdf3cf", "#e3eefb", "#e4f4e8")
QUARTER = [
    *((x, -7) for x in range(4)),
    *((3, y) for y in range(-6, -3)),
    *((x, -3) for x in range(4, 8)),
    (7, -2),
    (7, -1),
]
"""The grid places of squares 0 to 12, with (0, 0) at the centre of the board."""
HALF_PLANE = [(20, 0), (15, 3), (5, 3), (-5, 19), (-10, 19), (-5, 3), (-13, 3), (-17, 9), (-20, 9)]
OUTLINE = [*HALF_PLANE, (-18, 0), *((x, -y) for x, y in reversed(HALF_PLANE))]


def at(colour: int, x: float, y: float) -> Point:
    """A place in red's quarter of the grid, turned into another colour's."""
    for _ in range(colour):
        x, y = -y, x
    return WIDTH / 2 + x * CELL, TOP + WIDTH / 2 + y * CELL


def ring_point(number: int) -> Point:
    quarter, along = divmod(number, len(QUARTER))
    return at(quarter, *QUARTER[along])


def point(colour: int, progress: int, plane: int = 0) -> Point:
    if progress == HANGAR:
        return at(colour, 5.45 + plane % 2 * 1.25, -6.7 + plane // 2 * 1.25)
    if progress == PAD:
        return at(colour, 4.1, -7)
    if progress in RING:
        return ring_point(square(colour, progress))
    return at(colour, 0, progress - HOME_ENTRY - 7)


def draw_board(setup: Setup) -> Canvas:
    canvas = Canvas(WIDTH, TOP + WIDTH)
    canvas.rect(0, 0, canvas.width, canvas.height, rx=14, fill=PAPER)
    track = [ring_point(number) for number in range(SQUARES)]
    canvas.polygon(
        track, fill="#eef4f8", stroke="#d5dde4", stroke_width=CELL + 4, stroke_linejoin="round"
    )
    for colour in range(len(COLOURS)):
        _draw_shortcut(colour, canvas)
    seats = {colour: seat for seat, colour in setup.board.colours.items()}
    for colour in range(len(COLOURS)):
        _draw_home_column(colour, canvas)
        _draw_hangar(colour, seats.get(colour), canvas)
    for number, (x, y) in enumerate(track):
        colour = number % len(COLOURS)
        canvas.circle(x, y, 22, fill=BRIGHT[colour], stroke="#fff", stroke_width=2)
        canvas.text(x, y - 1, COLOURS[colour][0].upper(), 13, font_weight=700)
        canvas.text(x, y + 12, number, 10)
    return canvas


def _draw_home_column(colour: int, canvas: Canvas) -> None:
    arrow = [(-0.42, -6.6), (0.42, -6.6), (0.42, -1.45), (1.4, -1.45), (0, -0.05)]
    arrow += [(-1.4, -1.45), (-0.42, -1.45)]
    canvas.polygon((at(colour, x, y) for x, y in arrow), fill=BRIGHT[colour])
    for progress in range(HOME_ENTRY + 1, FINISH + 1):
        x, y = point(colour, progress)
        canvas.circle(x, y, 16, fill="#fff")
        mark = "★" if progress == FINISH else progress - HOME_ENTRY
        canvas.text(x, y + 5, mark, 14, fill=STRONG[colour])


def _draw_hangar(colour: int, seat: int | None, canvas: Canvas) -> None:
    corners = [(4.75, -7.4), (7.4, -7.4), (7.4, -4.75), (4.75, -4.75)]
    canvas.polygon(
        (at(colour, x, y) for x, y in corners),
        fill=PALE[colour],
        stroke=BRIGHT[colour],
        stroke_width=5,
        stroke_linejoin="round",
    )
    for plane in PLANES:
        canvas.circle(*point(colour, HANGAR, plane), 25, fill="#fff", stroke=BRIGHT[colour])
    x, y = point(colour, PAD)
    canvas.circle(x, y, 20, fill=PALE[colour], stroke=STRONG[colour], stroke_dasharray="4 3")
    canvas.text(x, y + 4, "pad", 11)
    x, y = at(colour, 6.075, -6.075)
    x += (0, -28, 0, 28)[colour]  # Yellow's and green's pads lie on the side of their captions.
    y += 88 if y < WIDTH / 2 else -78
    if seat:
        canvas.text(
            x, y, f"Seat {seat}", 15, font_weight=700, data_seat=seat, data_colour=STRONG[colour]
        )
    else:
        canvas.text(x, y, "empty", 15)


def _draw_shortcut(colour: int, canvas: Canvas) -> None:
    (x1, y1), (x2, y2) = point(colour, SHORTCUT_START), point(colour, SHORTCUT_END)
    canvas.shape(
        "line",
        x1=x1,
        y1=y1,
        x2=x2,
        y2=y2,
        stroke=STRONG[colour],
        stroke_width=3,
        stroke_dasharray="3 6",
        opacity=0.8,
    )
    for share in (0.25, 0.75):
        middle = x1 + (x2 - x1) * share, y1 + (y2 - y1) * share
        canvas.polygon(_silhouette(middle, atan2(y2 - y1, x2 - x1)), fill=STRONG[colour])


def _silhouette(centre: Point, heading: float, scale: float = 0.75) -> list[Point]:
    across, down = scale * cos(heading), scale * sin(heading)
    return [
        (centre[0] + x * across - y * down, centre[1] + x * down + y * across) for x, y in OUTLINE
    ]


def draw(position: Position, canvas: Canvas) -> None:
    state = position.state
    canvas.text(16, 33, headline(position), 18, text_anchor="start", font_weight=700)
    if state.HasField("last_roll"):
        rolled = f"Seat {state.last_roll.seat} rolled"
        canvas.text(WIDTH - 62, 32, rolled, 13, text_anchor="end")
        canvas.die(WIDTH - 54, 9, state.last_roll.face)
    places: dict[Point, list[Plane]] = defaultdict(list)
    for seat, colour in position.board.colours.items():
        for number, progress in enumerate(fleet(position, seat)):
            places[point(colour, progress, number)].append(Plane(seat, number, progress))
    for (x, y), planes in places.items():
        top = [p for p in planes if (p.seat, p.number) == (state.mover, perched(position))]
        _draw_planes(position, x, y, [plane for plane in planes if plane not in top], canvas)
        if top:
            _draw_planes(position, x + 16, y - 20, top, canvas)


def _draw_planes(setup: Setup, x: float, y: float, planes: list[Plane], canvas: Canvas) -> None:
    """One disc for each plane of a stack, with all their numbers on the top one."""
    seat = planes[0].seat
    fill = STRONG[setup.board.colours[seat]]
    for level in range(len(planes)):
        canvas.circle(x, y - 5 * level, 21, fill=fill, stroke=INK, stroke_width=2)
    y -= 5 * (len(planes) - 1)
    canvas.polygon(_silhouette((x, y - 7), 0, scale=0.55), fill="#fff")
    sign = call_sign(setup, seat, *(plane.number for plane in planes))
    canvas.text(x, y + 15, sign, 12 if len(planes) < 3 else 9, fill="#fff", font_weight=700)
