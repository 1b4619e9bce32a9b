"""Monopoly's colours and pictures, and its houses, hotels and mortgages."""

from itertools import product

from turnlog.engine import Canvas, count
from turnlog.engine.drawing import INK, PAPER
from turnlog.games.monopoly.board import HOTEL
from turnlog.games.monopoly.estate import Position, Setup, worth
from turnlog.games.monopoly.presentation import narration
from turnlog.monopoly_common.model.position import deeds_of, money
from turnlog.monopoly_common.presentation import drawing
from turnlog.monopoly_common.presentation.drawing import Box, Theme, cell_of, glyph, outline

THEME = Theme(
    title="MONOPOLY",
    subtitle="A circle is a token. A square marks a deed's owner.",
    middle="#dcebdd",
    ink="#23402c",
    paper=PAPER,
    icons={
        "railroad": outline("M-13-3h26M-13 3h26M-9-7v14M-3-7v14M3-7v14M9-7v14", INK),
        "utility": outline("M-11 6a11 13 0 0 1 22 0zM0 6l4-8", "#a86400", "#fdf3c0"),
        "tax": glyph("$", "#55606b"),
    },
)


def draw_board(setup: Setup) -> Canvas:
    return drawing.draw_ring(setup, THEME)


def draw(position: Position, canvas: Canvas) -> None:
    for street, level in enumerate(position.state.levels):
        if level:
            _draw_buildings(canvas, cell_of(position, street).band, level)
    for deed in position.state.mortgaged:
        face = cell_of(position, deed).face
        canvas.rect(*face, fill=INK, opacity=0.16)
        canvas.rect(face.x, face.y + face.height - 15, face.width, 15, fill=INK)
        canvas.text(face.centre[0], face.y + face.height - 5, "mortgaged", 8.5, fill="#fff")

    def note_on(seat: int) -> str:
        deeds = count(len(deeds_of(position, seat)), "deed")
        return f"{deeds}, worth {money(worth(position, seat))}"

    drawing.draw_play(position, canvas, THEME, note_on, narration.news(position))


def _draw_buildings(canvas: Canvas, band: Box, level: int) -> None:
    """They follow the group's letter along the band. A hotel is one large block with windows."""

    def along(distance: float) -> tuple[float, float]:
        if band.width > band.height:
            return band.x + distance, band.centre[1]
        return band.centre[0], band.y + distance

    length = max(band.width, band.height)
    if level == HOTEL:
        x, y = along(length / 2 + 6)
        canvas.rect(x - 7, y - 7, 14, 14, rx=2, fill="#a3201a", stroke="#fff")
        for left, top in product((x - 4, x + 1), (y - 4, y + 1)):
            canvas.rect(left, top, 3, 3, fill="#fff")
        return
    for house in range(level):
        x, y = along(15 + (house + 0.5) * (length - 17) / 4)
        corners = [
            (x - 4.5, y + 5),
            (x - 4.5, y - 1),
            (x, y - 5),
            (x + 4.5, y - 1),
            (x + 4.5, y + 5),
        ]
        canvas.polygon(corners, fill="#14602f", stroke="#fff")
