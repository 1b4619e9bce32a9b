"""Monopoly's colours and pictures, and its houses, hotels and mortgages."""

from collections.abc import Iterator, Mapping
from typing import ClassVar

from turnlog.engine import Canvas, say
from turnlog.engine.drawing import INK, PAPER
from turnlog.games.monopoly.board import HOTEL
from turnlog.games.monopoly.estate import Position
from turnlog.games.monopoly.presentation import terminal
from turnlog.games.monopoly.rules.rent import is_owner_barred, usual_rent
from turnlog.monopoly_common.model.position import money
from turnlog.monopoly_common.model.spaces import Space
from turnlog.monopoly_common.presentation.drawing import Ring
from turnlog.monopoly_common.presentation.icons import Icon
from turnlog.monopoly_common.presentation.layout import Box


class Streets(Ring):
    title = say("MONOPOLY")
    middle, ink, paper = "#dcebdd", "#23402c", PAPER
    icons: ClassVar[Mapping[str, Icon]] = {
        "railroad": Icon(
            "M-12 5v-9h13v-6h9v15zM-9-4v-5h4v5M-7 5a3 3 0 1 0 .1 0M5 5a3 3 0 1 0 .1 0",
            INK,
            "#c9cfd4",
        ),
        "utility": Icon("M2-12L-8 2h7l-2 10L8-3H1z", "#a86400", "#f8e04e"),
        "tax": Icon(
            "M-4-7l-2-5h12l-2 5q9 7 7 15q0 3-4 3H-7q-4 0-4-3q-2-8 7-15zM-4-7h8",
            "#55606b",
            "#e8dcc0",
        ),
    }

    def rent_now(self, position: Position, deed: Space) -> str:
        if deed.number in position.state.mortgaged[:]:
            return say("mortgaged")
        if is_owner_barred(position, deed):
            return say("no rent")
        working = usual_rent(position, deed)
        if deed.kind == "utility":
            return say("{rate} × dice", rate=working[0].total)
        return say("rent {amount}", amount=money(working[-1].total))

    def news(self, position: Position) -> Iterator[str]:
        return terminal.news(position)

    def draw(self, position: Position, canvas: Canvas) -> None:
        super().draw(position, canvas)
        lead = 1 if self.layout.is_compact else 15
        for street, level in enumerate(position.state.levels[:]):
            if level:
                band = self.cell(position, street).band
                canvas.piece(f"buildings {street}", _draw_buildings, band, lead, level)
        for deed in position.state.mortgaged:
            canvas.piece(
                f"mortgage {deed}", _draw_mortgage, self.cell(position, deed).face, layer=2
            )


def _draw_mortgage(canvas: Canvas, face: Box) -> None:
    x, y, width, height = face
    canvas.rect(*face, fill=INK, opacity=0.25)
    canvas.shape(
        "path", "", d=f"M{x:.0f} {y + height:.0f}l{width:.0f}-{height:.0f}", stroke=INK, opacity=0.5
    )


def _draw_buildings(canvas: Canvas, band: Box, lead: float, level: int) -> None:
    """They stand along the band, after `lead`. A hotel is one wide red building."""
    length = max(band.width, band.height) - lead - 1
    half, tall, colour = (11, 7, "#a3201a") if level == HOTEL else (length / 8 - 0.5, 5, "#14602f")
    for part in [0.5] if level == HOTEL else [(house + 0.5) / 4 for house in range(level)]:
        along, (x, y) = lead + part * length, band.centre
        x, y = (band.x + along, y) if band.width > band.height else (x, band.y + along)
        walls = [(-half, tall), (-half, -1), (0, -tall - 1), (half, -1), (half, tall)]
        canvas.polygon(
            [(x + across, y + down) for across, down in walls], fill=colour, stroke="#fff"
        )
