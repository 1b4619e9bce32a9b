"""A square board: the spaces round the edge, and the dice and seats in the middle."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from textwrap import wrap
from typing import Any, NamedTuple

from turnlog.engine import Canvas
from turnlog.engine.columns import clipped
from turnlog.engine.drawing import INK, seat_colour
from turnlog.monopoly_common.model.position import Position, Setup, money
from turnlog.monopoly_common.model.spaces import Space
from turnlog.monopoly_common.presentation import summary

SIZE, DEPTH, BAND = 760, 98, 16
MIDDLE = SIZE / 2
PANEL_LEFT, PANEL_WIDTH, PANEL_TOP, ROW = 146, 468, 286, 31
TOKEN_STEP, TAG = 23, 15
"""How far apart tokens stand, and the height of the strip that shows a price or a rent."""
NEWS_LETTERS = 72
MUTED = "#55606b"
LETTER_WIDTH = 0.65
"""The average width of a bold letter, in font sizes, in the widest common system font."""

_GROUP_COLOURS = {
    "brown": "#b98458",
    "light blue": "#a9dcf5",
    "pink": "#ee8fc4",
    "orange": "#f7a445",
    "red": "#f0665c",
    "yellow": "#f8e04e",
    "green": "#4fbf7b",
    "dark blue": "#6f93e8",
}


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2


class Cell(NamedTuple):
    whole: Box
    band: Box
    """The strip along its inner edge."""
    face: Box
    """The rest of it."""
    flag: tuple[float, float]
    """A point just outside it, toward the middle of the board."""


Icon = Callable[[Canvas, float, float], None]
"""Draws a picture about 26 units across, centred on a point."""


@dataclass(frozen=True)
class Theme:
    title: str
    subtitle: str
    middle: str
    ink: str
    """For text on the middle."""
    paper: str
    icons: Mapping[str, Icon]
    """By kind of space."""
    rents: Callable[[Space], list[str]] = lambda space: []
    """What is printed on a deed below its price, a line at a time."""
    rent_now: Callable[[Any, Space], str] = lambda position, space: ""
    """What a visitor would pay in a position, on a deed that a seat owns."""


def cell_of(setup: Setup, space: int) -> Cell:
    """GO is at the bottom right, and play runs clockwise."""
    spaces = setup.board.spaces
    return _cell(len(spaces), space, BAND if spaces[space].price else 0)


@cache
def _cell(spaces: int, space: int, band: int) -> Cell:
    per_side = -(-spaces // 4)
    side, place = divmod(space, per_side)
    width = (SIZE - 2 * DEPTH) / (per_side - 1) if place else DEPTH
    x, y = SIZE - DEPTH - place * width, SIZE - DEPTH

    def turned(box: Box) -> Box:
        for _ in range(side):
            box = Box(SIZE - box.y - box.height, box.x, box.height, box.width)
        return box

    return Cell(
        turned(Box(x, y, width, DEPTH)),
        turned(Box(x, y, width, band)),
        turned(Box(x, y + band, width, DEPTH - band)),
        turned(Box(x + width / 2, y - 9, 0, 0) if place else Box(x + 9, y + 9, 0, 0)).centre,
    )


def stroke(canvas: Canvas, x: float, y: float, path: str, colour: str, fill: str = "none") -> None:
    """An SVG path whose origin is (x, y)."""
    canvas.shape(
        "path",
        d=path,
        transform=f"translate({x:.1f} {y:.1f})",
        fill=fill,
        stroke=colour,
        stroke_width=2,
        stroke_linejoin="round",
        stroke_linecap="round",
    )


def outline(path: str, colour: str, fill: str = "none") -> Icon:
    return lambda canvas, x, y: stroke(canvas, x, y, path, colour, fill)


def glyph(letter: str, colour: str) -> Icon:
    return lambda canvas, x, y: canvas.text(x, y + 10, letter, 28, fill=colour, font_weight=800)


_ICONS: Mapping[str, Icon] = {
    "go": outline("M-24 0l15-13v8h32v10h-32v8z", "#b5342a", "#f0665c"),
    "jail": outline("M-16-14h32v28h-32zM-8-14v28M0-14v28M8-14v28", INK, "#f7c98b"),
    "free_parking": outline(
        "M-14-14h28v28h-28zM-4 8v-16h5a5 5 0 0 1 0 10h-5", "#1f63b5", "#dbe9fa"
    ),
    "go_to_jail": outline("M-11-2h22v16h-22zM-7-2v-5a7 7 0 0 1 14 0v5M0 4v4", INK),
    "chance": glyph("?", "#c2571a"),
    "community_chest": outline("M-12 9v-12q0-6 6-6h12q6 0 6 6v12zM-12-1h24M0-3v5", "#1f63b5"),
}


def draw_ring(setup: Setup, theme: Theme) -> Canvas:
    canvas = Canvas(SIZE, SIZE)
    canvas.rect(0, 0, SIZE, SIZE, fill=theme.middle)
    canvas.text(MIDDLE, 182, theme.title, 40, fill=theme.ink, font_weight=800, letter_spacing=4)
    canvas.text(MIDDLE, 204, theme.subtitle, 12, fill=theme.ink)
    letters, palette = summary.group_letters(setup), list(_GROUP_COLOURS.values())
    for space in setup.board.spaces:
        cell = cell_of(setup, space.number)
        card: dict[str, Any] = {}
        if space.price:
            facts = [f"Price: {money(space.price)}", *theme.rents(space)]
            card = {"data_name": space.name, "data_facts": "; ".join(facts)}
        canvas.rect(*cell.whole, fill=theme.paper, stroke=INK, **card)
        if space.colour:
            spare = palette[list(letters).index(space.colour) % len(palette)]
            canvas.rect(*cell.band, fill=_GROUP_COLOURS.get(space.colour, spare), stroke=INK)
            canvas.text(
                cell.band.x + 8, cell.band.y + 12, letters[space.colour], 10, font_weight=700
            )
        elif space.price:
            canvas.rect(*cell.band, fill="#d9dcdf", stroke=INK)
        _draw_face(canvas, space, cell, theme.icons.get(space.kind) or _ICONS.get(space.kind))
    canvas.rect(1, 1, SIZE - 2, SIZE - 2, fill="none", stroke=INK, stroke_width=2)
    return canvas


def _draw_face(canvas: Canvas, space: Space, cell: Cell, icon: Icon | None) -> None:
    face = cell.face
    middle, is_low = face.centre[0], face.height < 70
    room, longest = (face.width - 4) / LETTER_WIDTH, max(map(len, space.name.split()))
    size = 12 if cell.whole.width == cell.whole.height else max(6.5, min(8.5, room / longest))
    letters = max(4, int(room / size + 0.2))
    lines = wrap(space.name, letters, max_lines=3 if is_low else 4, placeholder="…")
    for index, words in enumerate(lines):
        canvas.text(middle, face.y + 3 + (index + 1) * (size + 1.5), words, size, font_weight=600)
    bottom = face.y + face.height
    if space.price:
        canvas.text(middle, bottom - 4, money(space.price), 10, fill=MUTED)
    if icon:
        top = face.y + 5 + len(lines) * (size + 1.5)
        icon(canvas, middle, (top + bottom - (12 if space.price else 0)) / 2)


def draw_play(
    position: Position,
    canvas: Canvas,
    theme: Theme,
    note_on: Callable[[int], str],
    own_news: list[str],
) -> None:
    """Owners, rents, tokens, dice, a row for each seat with `note_on(seat)`, and the news."""
    common, spaces = position.state.common, position.board.spaces
    for space, owner in enumerate(common.owners[:]):
        if owner:
            rent = theme.rent_now(position, spaces[space])
            canvas.part(_draw_owned, len(spaces), space, owner, rent, theme.paper)
    _draw_tokens(position, canvas)
    for index, face in enumerate(common.turn.dice):
        canvas.die(MIDDLE - 46 + index * 50, 224, face, 42)
    leaders = summary.winners(position) or [common.turn.seat]
    for seat, own in enumerate(common.players, start=1):
        y = PANEL_TOP + (seat - 1) * ROW
        canvas.part(_draw_row, y, seat, seat in leaders, bool(own.bankruptcy))
        canvas.part(_draw_whereabouts, y, summary.whereabouts(position, seat))
        if not own.bankruptcy:
            canvas.part(_draw_means, y, own.cash, note_on(seat))
    top = PANEL_TOP + len(position.all_seats) * ROW + 18
    lines = [line for text in summary.all_news(position, own_news) for line in _wrapped(text)]
    for index, line in enumerate(lines[: (SIZE - DEPTH - 16 - top) // 16]):
        canvas.text(MIDDLE, top + index * 16, line, 12, fill=theme.ink)


def _wrapped(text: str) -> list[str]:
    return [text] if len(text) <= NEWS_LETTERS else wrap(text, NEWS_LETTERS)


def _draw_owned(canvas: Canvas, spaces: int, deed: int, owner: int, rent: str, paper: str) -> None:
    """The rent covers the price, which no longer matters once the deed is owned."""
    (_, _, face, (x, y)), colour = _cell(spaces, deed, BAND), seat_colour(owner)
    canvas.rect(x - 8, y - 8, 16, 16, rx=3, fill=colour, stroke="#fff")
    canvas.text(x, y + 4, owner, 11, fill="#fff", font_weight=700)
    top, size = face.y + face.height - TAG, min(10, face.width / LETTER_WIDTH / len(rent))
    canvas.rect(face.x + 2, top + 1, face.width - 4, TAG - 3, fill=paper)
    canvas.text(face.centre[0], top + 11, rent, size, fill=colour, font_weight=700)


def _draw_tokens(position: Position, canvas: Canvas) -> None:
    standing: dict[int, tuple[list[int], list[int]]] = {}
    for seat, own in enumerate(position.state.common.players, start=1):
        if not own.bankruptcy:
            standing.setdefault(own.space, ([], []))[own.jailed].append(seat)
    for space, (free, jailed) in standing.items():
        face, has_tag = cell_of(position, space).face, bool(position.board.spaces[space].price)
        canvas.part(_draw_standing, tuple(free), tuple(jailed), face, has_tag)


def _draw_standing(
    canvas: Canvas, free: Sequence[int], jailed: Sequence[int], face: Box, has_tag: bool
) -> None:
    """Tokens stand in rows from the bottom up, and shrink until all fit. Jailed ones stand on the
    bars, above the visitors' row."""
    room = face._replace(height=face.height - TAG + 3) if has_tag else face
    for step in range(TOKEN_STEP, 0, -1):
        across = max(1, int((room.width - 2) // step))
        rows = [
            group[start : start + across]
            for group, least in ((free, 1), (jailed, 0))
            for start in range(0, max(len(group), least), across)
        ]
        if len(rows) * step <= room.height - 2 and step <= room.width:
            break
    for number, row in enumerate(rows):
        y = room.y + room.height - 2 - (number + 0.5) * step
        for index, seat in enumerate(row):
            x = room.centre[0] + (index - (len(row) - 1) / 2) * step
            canvas.token(x, y, seat, step / 2 - 0.5)


def _draw_row(canvas: Canvas, y: float, seat: int, leads: bool, is_out: bool) -> None:
    edge, weight = (seat_colour(seat), 3) if leads else ("#c9cfd4", 1)
    canvas.rect(
        PANEL_LEFT, y, PANEL_WIDTH, ROW - 4, rx=6, fill="#fff", stroke=edge, stroke_width=weight
    )
    canvas.token(PANEL_LEFT + 17, y + 13.5, seat, 10, "#8a939c" if is_out else "")


def _draw_whereabouts(canvas: Canvas, y: float, where: str) -> None:
    canvas.text(PANEL_LEFT + 132, y + 18, clipped(where, 23), 11, fill=MUTED, text_anchor="start")


def _draw_means(canvas: Canvas, y: float, cash: int, note: str) -> None:
    canvas.text(PANEL_LEFT + 33, y + 18, money(cash), 13, text_anchor="start", font_weight=700)
    canvas.text(PANEL_LEFT + PANEL_WIDTH - 10, y + 18, note, 11, text_anchor="end")
