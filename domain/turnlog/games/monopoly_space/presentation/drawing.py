"""A night sky in the middle of the board, the piles of resources, and each seat's colony."""

from turnlog.engine import Canvas, count
from turnlog.engine.drawing import INK, seat_colour
from turnlog.games.monopoly_space.board import STAND_IN_BOARD
from turnlog.games.monopoly_space.colonies import FULL_COLONY, Position, Setup, built
from turnlog.games.monopoly_space.presentation import narration
from turnlog.games.monopoly_space.rules.properties import rent_for
from turnlog.monopoly_common.model.position import live_seats, money, player
from turnlog.monopoly_common.model.spaces import Space
from turnlog.monopoly_common.presentation import drawing
from turnlog.monopoly_common.presentation.drawing import Theme, cell_of, outline, stroke
from turnlog.monopoly_space.v1 import monopoly_space_pb2 as pb


def _rents(deed: Space) -> list[str]:
    cases = ("Rent", "With the whole set", "With the set and a dome")
    return [f"{case}: {money(rent)}" for case, rent in zip(cases, deed.printed.rents, strict=True)]


def _rent_now(position: Position, deed: Space) -> str:
    return f"rent {money(rent_for(position, deed.number)[-1].total)}"


THEME = Theme(
    title="MONOPOLY SPACE",
    subtitle="A circle is a token. A square marks a deed's owner.",
    middle="#17203d",
    ink="#eef1fb",
    paper="#f3f5fb",
    icons={
        "warp_run": outline("M-11-7l7 7l-7 7M-3-7l7 7l-7 7M5-7l7 7l-7 7", "#0b7a80"),
        "gravity_loss": outline("M0 5v-14M-6-3l6-6l6 6M-11 9h22", "#7b3fa0"),
        "wild_times": outline("M0-11l3 8l8 3l-8 3l-3 8l-3-8l-8-3l8-3z", "#a86400", "#f8e04e"),
    },
    rents=_rents,
    rent_now=_rent_now,
)


def draw_board(setup: Setup) -> Canvas:
    canvas = drawing.draw_ring(setup, THEME)
    for star in range(70):
        x, y = 124 + star * 197 % 512, 124 + star * star * 83 % 509
        canvas.circle(x, y, 0.7 + star % 3 * 0.3, fill="#fff", opacity=0.3)
    canvas.circle(572, 580, 26, fill="#39477a")
    stroke(canvas, 572, 580, "M-25-2c-34 18-18 26 27 11s58-30 21-22", "#7787c4")
    if setup.options.board == STAND_IN_BOARD:
        notice = "Stand-in board: the layout, prices and cards are not the publisher's."
        canvas.text(drawing.MIDDLE, 634, notice, 10, fill="#aab3d6")
    return canvas


def draw(position: Position, canvas: Canvas) -> None:
    for space in position.board.pile_spaces:
        if pile := position.state.piles[space]:
            x, y = cell_of(position, space).flag
            corners = [(x - 11, y), (x, y - 11), (x + 11, y), (x, y + 11)]
            canvas.polygon(corners, fill="#f8e04e", stroke=INK)
            canvas.text(x, y + 4, pile, 11, font_weight=700)

    def note_on(seat: int) -> str:
        return count(player(position, seat).resources, "resource")

    drawing.draw_play(position, canvas, THEME, note_on, narration.news(position))
    for seat in live_seats(position):
        _draw_colony(position, seat, canvas)


def _draw_colony(position: Position, seat: int, canvas: Canvas) -> None:
    """A built dome is solid, and one still to build is an outline."""
    x, ground = drawing.PANEL_LEFT + 282, drawing.PANEL_TOP + seat * drawing.ROW - 11
    for size, full in FULL_COLONY.items():
        radius = 11 if size == pb.DOME_SIZE_LARGE else 7
        path = f"M0 0a{radius} {radius} 0 0 1 {2 * radius} 0z"
        for number in range(full):
            colour = seat_colour(seat) if number < built(position, seat, size) else ""
            stroke(canvas, x, ground, path, colour or "#b4bcc6", colour or "none")
            x += 2 * radius + 5
