"""SVG drawings of a table. All text is escaped here, so board names stay text."""

from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from html import escape
from typing import NamedTuple

from turnlog.engine.columns import wrapped
from turnlog.engine.controls import Area, Point
from turnlog.engine.questions import Card
from turnlog.engine.words import NeedsNames, Reader, Verbatim, current_reader, reading, tell

INK = "#1f2933"
PAPER = "#fbf8f1"
SEAT_COLOURS = (
    "#c0392b",
    "#1f63b5",
    "#1e7d45",
    "#a86400",
    "#7b3fa0",
    "#0b7a80",
    "#b83280",
    "#4a5560",
)
_PIPS = {
    1: [(0, 0)],
    2: [(-1, -1), (1, 1)],
    3: [(-1, -1), (0, 0), (1, 1)],
    4: [(-1, -1), (1, -1), (-1, 1), (1, 1)],
    5: [(-1, -1), (1, -1), (0, 0), (-1, 1), (1, 1)],
    6: [(-1, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (1, 1)],
}
# For a pawn 20 high with its feet at (0, 10). Heads differ, so that colour is never the only cue.
_PAWN_BODY = "M-7 10Q-7 6-3 4L-2-2H2L3 4Q7 6 7 10Z"
_PAWN_HEADS = (
    "M0-10a4.5 4.5 0 1 0 .1 0Z",
    "M-4-9.5h8v8h-8Z",
    "M0-11L5.5-1.5h-11Z",
    "M0-11l5 5l-5 5l-5-5Z",
    "M0-11l1.6 3.3l3.6.5l-2.6 2.5l.6 3.6L0-2.8l-3.2 1.7l.6-3.6l-2.6-2.5l3.6-.5Z",
    "M-5-10l2.5 3L0-10.5L2.5-7L5-10v8.5h-10Z",
    "M0-1L-4.5-6a2.6 2.6 0 0 1 4.5-2.8a2.6 2.6 0 0 1 4.5 2.8Z",
    "M-1.7-10.5h3.4v3h3v3.4h-3v3h-3.4v-3h-3v-3.4h3Z",
)
COLUMN_WIDTH = 0.56
"""Of an average letter, as a part of the size of its text."""

Value = str | float


class Piece(NamedTuple):
    """A part of a scene. It is sent again only when something here changes."""

    draw: Callable[..., None]
    arguments: tuple[Hashable, ...]
    at: Point
    layer: int

    def markup(self) -> str:
        """Around the origin."""
        if self.draw is paste:
            return str(self.arguments[0])  # It differs at every move, so it is not worth keeping.
        return _for_reader(self.draw, self.arguments)

    def placed(self) -> str:
        return _placed(self.markup(), *self.at)


class Place(NamedTuple):
    """Somewhere on the board that a player can inspect."""

    area: Area
    describe: Callable[..., Card]
    arguments: tuple[Hashable, ...]


def seat_colour(seat: int) -> str:
    return SEAT_COLOURS[(seat - 1) % len(SEAT_COLOURS)]


class Canvas:
    """Shapes in order, with pieces on top. Keywords are SVG attributes, with "_" for "-"."""

    def __init__(self, width: int, height: int) -> None:
        self.width = width
        self.height = height
        self.shapes: list[str] = []
        self.pieces: dict[str, Piece] = {}
        self.places: dict[str, Place] = {}
        self.postponed: list[Callable[[Canvas], None]] | None = None
        """Set while it is being drawn once for all readers."""

    def shape(self, tag: str, content: str = "", **attributes: Value) -> None:
        self.shapes.append(_markup(tag, content and tell(content), tuple(attributes.items())))

    def part(self, draw: Callable[..., None], *arguments: Hashable) -> None:
        """Call `draw(canvas, *arguments)`, or repeat what it drew for the same arguments before.

        It must use nothing but its arguments. Most of a table stays the same from move to move.
        """
        self.shapes.append(_for_reader(draw, arguments))

    def piece(
        self,
        key: str,
        draw: Callable[..., None],
        *arguments: Hashable,
        at: Point = (0, 0),
        layer: int = 1,
    ) -> None:
        """As `part`, for something that keeps its `key` from move to move, such as "pawn 2".

        What it draws around the origin is put `at` a point, so a front end can slide it there.
        Pieces are painted by layer, and within a layer by key.
        """
        self.pieces[key] = Piece(draw, arguments, at, layer)

    def place(
        self, key: str, area: Area, describe: Callable[..., Card], *arguments: Hashable
    ) -> None:
        """Let players inspect an area. `describe(*arguments)` must use nothing else."""
        self.places[key] = Place(area, describe, arguments)

    def for_each_reader(self, draw: Callable[["Canvas"], None]) -> None:
        """Call `draw(canvas)`, which names seats. All else can then be drawn once for everyone."""
        if self.postponed is None:
            draw(self)
        else:
            self.postponed.append(draw)

    def copy(self) -> "Canvas":
        twin = Canvas(self.width, self.height)
        twin.shapes, twin.pieces, twin.places = [*self.shapes], {**self.pieces}, {**self.places}
        return twin

    def rect(self, x: float, y: float, width: float, height: float, **style: Value) -> None:
        self.shape("rect", "", x=x, y=y, width=width, height=height, **style)

    def circle(self, x: float, y: float, radius: float, **style: Value) -> None:
        self.shape("circle", "", cx=x, cy=y, r=radius, **style)

    def polygon(self, points: Iterable[tuple[float, float]], **style: Value) -> None:
        corners = " ".join(f"{_value(x)},{_value(y)}" for x, y in points)
        self.shape("polygon", "", points=corners, **style)

    def text(self, x: float, y: float, text: object, size: float = 14, **style: Value) -> None:
        """Text on the baseline `y`, centred on `x` unless `text_anchor` says otherwise."""
        defaults: dict[str, Value] = {"fill": INK, "text_anchor": "middle"}
        words = text if isinstance(text, str) else Verbatim(text)
        self.shape("text", words, x=x, y=y, font_size=size, **(defaults | style))

    def paragraph(
        self,
        x: float,
        y: float,
        text: str,
        size: float,
        width: float,
        lines: int = 1,
        **style: Value,
    ) -> None:
        """As `text`, but wrapped to a width once it is in the reader's words, or else clipped."""
        columns = int(width / size / COLUMN_WIDTH)
        for number, line in enumerate(wrapped(tell(text), columns, lines)):
            self.text(x, y + 1.2 * size * number, Verbatim(line), size, **style)

    def pawn(self, x: float, y: float, seat: int, height: float = 28, colour: str = "") -> None:
        """A seat's playing piece, with its middle at (x, y)."""
        outline = _PAWN_BODY + _PAWN_HEADS[(seat - 1) % len(_PAWN_HEADS)]
        where = f"translate({_value(x)} {_value(y)}) scale({height / 20:.2f})"
        style: dict[str, Value] = {"stroke": "#fff", "stroke_width": 2, "paint_order": "stroke"}
        self.shape(
            "path", "", d=outline, transform=where, fill=colour or seat_colour(seat), **style
        )

    def token(self, x: float, y: float, seat: int, radius: float = 11, colour: str = "") -> None:
        """A seat's marker. It carries the seat's number, so that colour is never the only cue."""
        self.part(_draw_token, x, y, seat, radius, colour or seat_colour(seat))

    def die(self, x: float, y: float, face: int, size: float = 36) -> None:
        """A six-sided die with its top left corner at (x, y)."""
        self.part(_draw_die, x, y, face, size)

    def painted(self) -> list[str]:
        """The shapes, and then the pieces."""
        pieces = sorted(self.pieces.items(), key=lambda item: (item[1].layer, item[0]))
        return [*self.shapes, *(piece.placed() for _, piece in pieces)]

    def svg(self) -> str:
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width} {self.height}" '
            f'font-family="system-ui, sans-serif">{"".join(self.painted())}</svg>'
        )


def paste(canvas: Canvas, shapes: str) -> None:
    canvas.shapes.append(shapes)


def _draw_token(canvas: Canvas, x: float, y: float, seat: int, radius: float, colour: str) -> None:
    canvas.circle(x, y, radius, fill=colour, stroke="#fff", stroke_width=2)
    canvas.text(x, y + radius * 0.42, seat, radius * 1.2, fill="#fff", font_weight=700)


def _draw_die(canvas: Canvas, x: float, y: float, face: int, size: float) -> None:
    canvas.rect(x, y, size, size, rx=size / 6, fill="#fff", stroke=INK, stroke_width=1.5)
    for across, down in _PIPS[face]:
        centre = x + size * (0.5 + across / 4), y + size * (0.5 + down / 4)
        canvas.circle(*centre, size / 11, fill=INK)


def _for_reader(draw: Callable[..., None], arguments: tuple[Hashable, ...]) -> str:
    """Most parts name no seat, and are drawn once for all the readers of a language."""
    reader = current_reader()
    for_all = _drawn(reader.anyone(), draw, *arguments)
    if for_all is None and reader.names is None:
        raise NeedsNames
    return for_all if for_all is not None else _drawn(reader, draw, *arguments) or ""


@lru_cache(maxsize=8192, typed=True)
def _drawn(reader: Reader, draw: Callable[..., None], *arguments: Hashable) -> str | None:
    canvas = Canvas(0, 0)
    try:
        with reading(reader):
            draw(canvas, *arguments)
    except NeedsNames:
        return None
    return "".join(canvas.shapes)


@lru_cache(maxsize=1024)
def _placed(markup: str, x: float, y: float) -> str:
    """Giving the same string again also spares its reader from hashing it."""
    return f'<g transform="translate({_value(x)} {_value(y)})">{markup}</g>'


@lru_cache(maxsize=8192)
def _markup(tag: str, content: str, attributes: tuple[tuple[str, Value], ...]) -> str:
    """Cached, because one entry's drawing is nearly all the same as the last one's."""
    pairs = "".join(f' {name.replace("_", "-")}="{_value(value)}"' for name, value in attributes)
    return f"<{tag}{pairs}>{escape(content)}</{tag}>" if content else f"<{tag}{pairs}/>"


def _value(value: Value) -> str:
    return escape(value) if isinstance(value, str) else f"{round(value, 1):g}"
