"""SVG drawings of a table. All text is escaped here, so board names stay text."""

from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from html import escape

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

Value = str | float


def seat_colour(seat: int) -> str:
    return SEAT_COLOURS[(seat - 1) % len(SEAT_COLOURS)]


class Canvas:
    """A list of shapes, painted in order. Keywords are SVG attributes, with "_" for "-"."""

    def __init__(self, width: int, height: int) -> None:
        self.width = width
        self.height = height
        self.shapes: list[str] = []

    def shape(self, tag: str, content: str = "", **attributes: Value) -> None:
        self.shapes.append(_markup(tag, content, tuple(attributes.items())))

    def part(self, draw: Callable[..., None], *arguments: Hashable) -> None:
        """Call `draw(canvas, *arguments)`, or repeat what it drew for the same arguments before.

        It must use nothing but its arguments. Most of a table stays the same from move to move.
        """
        self.shapes.append(_drawn(draw, *arguments))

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
        self.shape("text", str(text), x=x, y=y, font_size=size, **(defaults | style))

    def token(self, x: float, y: float, seat: int, radius: float = 11, colour: str = "") -> None:
        """A seat's marker. It carries the seat's number, so that colour is never the only cue."""
        self.part(_draw_token, x, y, seat, radius, colour or seat_colour(seat))

    def die(self, x: float, y: float, face: int, size: float = 36) -> None:
        """A six-sided die with its top left corner at (x, y)."""
        self.part(_draw_die, x, y, face, size)

    def svg(self) -> str:
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width} {self.height}" '
            f'font-family="system-ui, sans-serif">{"".join(self.shapes)}</svg>'
        )


def _draw_token(canvas: Canvas, x: float, y: float, seat: int, radius: float, colour: str) -> None:
    canvas.circle(x, y, radius, fill=colour, stroke="#fff", stroke_width=2)
    canvas.text(x, y + radius * 0.42, seat, radius * 1.2, fill="#fff", font_weight=700)


def _draw_die(canvas: Canvas, x: float, y: float, face: int, size: float) -> None:
    canvas.rect(x, y, size, size, rx=size / 6, fill="#fff", stroke=INK, stroke_width=1.5)
    for across, down in _PIPS[face]:
        centre = x + size * (0.5 + across / 4), y + size * (0.5 + down / 4)
        canvas.circle(*centre, size / 11, fill=INK)


@lru_cache(maxsize=4096, typed=True)
def _drawn(draw: Callable[..., None], *arguments: Hashable) -> str:
    canvas = Canvas(0, 0)
    draw(canvas, *arguments)
    return "".join(canvas.shapes)


@lru_cache(maxsize=8192)
def _markup(tag: str, content: str, attributes: tuple[tuple[str, Value], ...]) -> str:
    """Cached, because one entry's drawing is nearly all the same as the last one's."""
    pairs = "".join(f' {name.replace("_", "-")}="{_value(value)}"' for name, value in attributes)
    return f"<{tag}{pairs}>{escape(content)}</{tag}>" if content else f"<{tag}{pairs}/>"


def _value(value: Value) -> str:
    return escape(value) if isinstance(value, str) else f"{round(value, 1):g}"
