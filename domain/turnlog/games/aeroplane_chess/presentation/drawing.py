"""The cross-shaped board, on a grid of 15 by 15. Each colour's quarter is red's, turned."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from math import atan2, cos, sin

from google.protobuf.message import Message

from turnlog.aeroplane_chess.v1 import aeroplane_chess_pb2 as pb
from turnlog.engine import Canvas, Who, box, say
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
from turnlog.games.aeroplane_chess.fleets import Position, Setup, fleet, perched
from turnlog.games.aeroplane_chess.presentation.names import own_card, place_key, square_card
from turnlog.games.aeroplane_chess.presentation.terminal import headline

Point = tuple[float, float]

WIDTH, TOP, CELL = 760, 44, 48
SYMBOLS = "▲★●■"
"""So that colour is never the only cue."""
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


@dataclass(frozen=True)
class Drawing:
    is_compact: bool

    def draw_board(self, setup: Setup) -> Canvas:
        canvas = Canvas(WIDTH, TOP + WIDTH)
        canvas.rect(0, 0, canvas.width, canvas.height, rx=14, fill=PAPER)
        track = [ring_point(number) for number in range(SQUARES)]
        canvas.polygon(
            track, fill="#eef4f8", stroke="#d5dde4", stroke_width=CELL + 4, stroke_linejoin="round"
        )
        for colour in range(len(COLOURS)):
            _draw_shortcut(colour, canvas)
        for colour in range(len(COLOURS)):
            _draw_home_column(colour, canvas)
            _draw_hangar(colour, canvas)
        for number, (x, y) in enumerate(track):
            colour = number % len(COLOURS)
            canvas.circle(x, y, 22, fill=BRIGHT[colour], stroke="#fff", stroke_width=2)
            if self.is_compact:
                canvas.text(x, y + 13, SYMBOLS[colour], 40, fill="#fff", opacity=0.6)
                canvas.text(x, y + 8, number, 22)
            else:
                canvas.text(x, y - 2, SYMBOLS[colour], 15, fill="#fff")
                canvas.text(x, y + 14, number, 13)
            is_shortcut = number == square(colour, SHORTCUT_START)
            canvas.place(f"s{number}", _around(x, y), square_card, number, is_shortcut)
        for seat, colour in setup.board.colours.items():
            canvas.shape("g", data_seat=seat, data_colour=STRONG[colour])
            canvas.piece(f"name {seat}", _draw_name, seat, colour, layer=0)
        return canvas

    def draw(self, position: Position, canvas: Canvas) -> None:
        state = position.state
        canvas.piece("headline", _draw_headline, headline(position), at=(16, 34))
        if state.HasField("last_roll"):
            colour = position.board.colours[state.last_roll.seat]
            canvas.piece("die", _draw_die, state.last_roll.face, colour, at=(WIDTH - 56, 8))
        stacked: Counter[Point] = Counter()
        on_top = state.mover, perched(position)
        planes = [(seat, plane) for seat in position.all_seats for plane in PLANES]
        for seat, plane in sorted(planes, key=lambda each: each == on_top):
            colour, progress = position.board.colours[seat], fleet(position, seat)[plane]
            x, y = spot = point(colour, progress, plane)
            level = stacked[spot]
            stacked[spot] += 1
            canvas.piece(
                f"plane {seat}.{plane}",
                _draw_plane,
                colour,
                plane + 1,
                _heading(colour, progress),
                self.is_compact,
                at=(x - 11 * level, y - 5 * level),
                layer=1 + level,
            )

    def paths(self, position: Position, fact: Message) -> Iterator[tuple[str, list[Point]]]:
        if isinstance(fact, pb.PlaneMoved | pb.PlaneSentBack):
            steps = fact.path if isinstance(fact, pb.PlaneMoved) else [HANGAR]
            colour = position.board.colours[fact.seat]
            yield f"plane {fact.seat}.{fact.plane}", [point(colour, s, fact.plane) for s in steps]

    def marker(self, setup: Setup, seat: int, canvas: Canvas) -> None:
        middle = canvas.width / 2, canvas.height / 2
        canvas.circle(*middle, 15, fill=STRONG[setup.board.colours[seat]])
        canvas.polygon(_silhouette(middle, -0.8, 0.55), fill="#fff")


WIDE, COMPACT = Drawing(is_compact=False), Drawing(is_compact=True)


def _around(x: float, y: float) -> tuple[Point, ...]:
    return box(x - CELL / 2, y - CELL / 2, CELL, CELL)


def _own_place(colour: int, progress: int, canvas: Canvas, plane: int = 0) -> Point:
    x, y = point(colour, progress, plane)
    canvas.place(place_key(colour, progress, plane), _around(x, y), own_card, progress)
    return x, y


def _draw_home_column(colour: int, canvas: Canvas) -> None:
    arrow = [(-0.42, -6.6), (0.42, -6.6), (0.42, -1.45), (1.4, -1.45), (0, -0.05)]
    arrow += [(-1.4, -1.45), (-0.42, -1.45)]
    canvas.polygon((at(colour, x, y) for x, y in arrow), fill=BRIGHT[colour])
    for progress in range(HOME_ENTRY + 1, FINISH + 1):
        x, y = _own_place(colour, progress, canvas)
        canvas.circle(x, y, 17, fill="#fff")
        mark = "⚑" if progress == FINISH else progress - HOME_ENTRY
        canvas.text(x, y + 8, mark, 22, fill=STRONG[colour])


def _draw_hangar(colour: int, canvas: Canvas) -> None:
    corners = [(4.75, -7.4), (7.4, -7.4), (7.4, -4.75), (4.75, -4.75)]
    canvas.polygon(
        (at(colour, x, y) for x, y in corners),
        fill=PALE[colour],
        stroke=BRIGHT[colour],
        stroke_width=5,
        stroke_linejoin="round",
    )
    for plane in PLANES:
        x, y = _own_place(colour, HANGAR, canvas, plane)
        canvas.circle(x, y, 25, fill="#fff", stroke=BRIGHT[colour])
    x, y = _own_place(colour, PAD, canvas)
    canvas.circle(x, y, 20, fill=PALE[colour], stroke=STRONG[colour], stroke_dasharray="4 3")
    canvas.polygon(_silhouette((x, y), _heading(colour, PAD), 0.6), fill=BRIGHT[colour])


def _draw_name(canvas: Canvas, seat: int, colour: int) -> None:
    x, y = at(colour, 6.075, -6.075)
    x += (0, -30, 0, 30)[colour]  # Yellow's and green's pads lie on the side of their captions.
    y += 94 if y < WIDTH / 2 else -78
    canvas.paragraph(x, y, say("{who}", who=Who(seat)), 22, 124, font_weight=700)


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


def _heading(colour: int, progress: int) -> float:
    here = min(max(progress, PAD), FINISH - 1)
    (x1, y1), (x2, y2) = point(colour, here), point(colour, here + 1)
    return round(atan2(y2 - y1, x2 - x1), 1)


def _draw_headline(canvas: Canvas, text: str) -> None:
    canvas.paragraph(0, 0, text, 22, WIDTH - 90, text_anchor="start", font_weight=700)


def _draw_die(canvas: Canvas, face: int, colour: int) -> None:
    canvas.rect(-4, -4, 48, 48, rx=10, fill=STRONG[colour])
    canvas.die(0, 0, face, 40)


def _draw_plane(canvas: Canvas, colour: int, number: int, heading: float, is_large: bool) -> None:
    canvas.circle(0, 0, 22, fill=STRONG[colour], stroke="#fff", stroke_width=2)
    canvas.polygon(_silhouette((0, 0), heading, 0.85), fill="#fff")
    size = 22 if is_large else 14
    canvas.circle(16, 14, size * 0.6, fill="#fff", stroke=STRONG[colour], stroke_width=2)
    canvas.text(16, 14 + size * 0.36, number, size, fill=INK, font_weight=700)
