"""A night sky in the middle of the board, the piles of resources, and each seat's colony."""

from collections.abc import Iterator, Mapping
from typing import ClassVar

from turnlog.engine import Canvas, say
from turnlog.engine.drawing import INK, seat_colour
from turnlog.games.monopoly_space.board import STAND_IN_BOARD
from turnlog.games.monopoly_space.colonies import FULL_COLONY, Position, Setup, built
from turnlog.games.monopoly_space.presentation import terminal
from turnlog.games.monopoly_space.rules.properties import rent_for
from turnlog.monopoly_common.model.position import live_seats, money, player
from turnlog.monopoly_common.model.spaces import Space
from turnlog.monopoly_common.presentation.drawing import Ring
from turnlog.monopoly_common.presentation.icons import Icon
from turnlog.monopoly_space.v1 import monopoly_space_pb2 as pb

PLANET = Icon("M0-20a20 20 0 1 0 .1 0M-19-2c-26 14-14 20 21 8s44-23 16-17", "#7787c4", "#39477a")


class Sky(Ring):
    title = say("MONOPOLY SPACE")
    middle, ink, paper = "#17203d", "#eef1fb", "#f3f5fb"
    icons: ClassVar[Mapping[str, Icon]] = {
        "warp_run": Icon("M-11-7l7 7l-7 7M-3-7l7 7l-7 7M5-7l7 7l-7 7", "#0b7a80"),
        "gravity_loss": Icon("M0 5v-14M-6-3l6-6l6 6M-11 9h22", "#7b3fa0"),
        "wild_times": Icon("M0-11l3 8l8 3l-8 3l-3 8l-3-8l-8-3l8-3z", "#a86400", "#f8e04e"),
    }

    def rent_now(self, position: Position, deed: Space) -> str:
        return say("rent {amount}", amount=money(rent_for(position, deed.number)[-1].total))

    def news(self, position: Position) -> Iterator[str]:
        return terminal.news(position)

    def draw_board(self, setup: Setup) -> Canvas:
        canvas, size, edge = super().draw_board(setup), self.layout.size, self.layout.depth + 20
        for star in range(size // 11):
            x, y = (edge + number % (size - 2 * edge) for number in (star * 197, star * star * 83))
            canvas.circle(x, y, 0.7 + star % 3 * 0.3, fill="#fff", opacity=0.3)
        PLANET.draw(canvas, size - edge - 44, edge + 22, size / 700)
        if setup.options.board == STAND_IN_BOARD:
            notice = say("Stand-in board: the layout, prices and cards are not the publisher's.")
            y = size - edge - 12 * self.layout.is_compact - 4
            canvas.paragraph(size / 2, y, notice, 11, size - 2 * edge, 2, fill="#aab3d6")
        return canvas

    def draw(self, position: Position, canvas: Canvas) -> None:
        super().draw(position, canvas)
        layout = self.layout
        for space in position.board.pile_spaces:
            if pile := position.state.piles[space]:
                canvas.piece(f"pile {space}", _draw_pile, pile, at=self.cell(position, space).flag)
        for seat in () if layout.is_compact else live_seats(position):
            domes = tuple(built(position, seat, size) for size in FULL_COLONY)
            at, resources = (
                (layout.rows.x + 344, layout.row_top(seat) + 20),
                player(position, seat).resources,
            )
            canvas.piece(f"colony {seat}", _draw_colony, seat, domes, at=at, layer=2)
            canvas.piece(
                f"resources {seat}", _draw_pile, resources, at=(at[0] + 120, at[1] - 6), layer=2
            )


def _draw_pile(canvas: Canvas, resources: int) -> None:
    canvas.polygon([(-11, 0), (0, -11), (11, 0), (0, 11)], fill="#f8e04e", stroke=INK)
    canvas.text(0, 4, resources, 11, font_weight=700)


def _draw_colony(canvas: Canvas, seat: int, domes: tuple[int, ...]) -> None:
    """A built dome is solid, and one still to build is an outline."""
    x = 0
    for (size, full), standing in zip(FULL_COLONY.items(), domes, strict=True):
        radius = 11 if size == pb.DOME_SIZE_LARGE else 7
        for number in range(full):
            colour = seat_colour(seat) if number < standing else ""
            path = f"M{x} 0a{radius} {radius} 0 0 1 {2 * radius} 0z"
            canvas.shape("path", "", d=path, stroke=colour or "#b4bcc6", fill=colour or "none")
            x += 2 * radius + 5
