"""A square board: the spaces round the edge, and the dice and seats in the middle."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, ClassVar

from google.protobuf.message import Message

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.engine import Canvas, Verbatim, Who, box, say, tell
from turnlog.engine.columns import widest, wrapped
from turnlog.engine.controls import Point
from turnlog.engine.drawing import INK, seat_colour
from turnlog.monopoly_common.model.position import Position, Setup, money
from turnlog.monopoly_common.model.spaces import Space
from turnlog.monopoly_common.presentation import summary
from turnlog.monopoly_common.presentation.cards import band_colour, space_card
from turnlog.monopoly_common.presentation.icons import ICONS, Icon
from turnlog.monopoly_common.presentation.layout import Box, Cell, Layout

MUTED = "#55606b"
TAG = 15
"""The height of the strip that shows a price or a rent."""
NEWS_COLUMNS, NEWS_LINE = 72, 16
LETTER_WIDTH = 0.65
"""The average width of a bold letter, in font sizes, in the widest common system font."""
PAWNS = 3
"""Their layer."""


def place_of(space: int) -> str:
    return str(space)


class Ring:
    """A game gives its colours and pictures, and draws what only it has."""

    title: ClassVar[str]
    middle: ClassVar[str]
    ink: ClassVar[str]
    """For text on the middle."""
    paper: ClassVar[str]
    icons: ClassVar[Mapping[str, Icon]]
    """By kind of space."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout

    def rent_now(self, position: Any, deed: Space) -> str:
        """What a visitor would pay, on a deed that a seat owns."""
        return ""

    def news(self, position: Any) -> Iterator[str]:
        return iter(())

    def cell(self, setup: Setup, space: int) -> Cell:
        spaces = setup.board.spaces
        return self.layout.cell(len(spaces), space, bool(spaces[space].price))

    def draw_board(self, setup: Any) -> Canvas:
        layout, size = self.layout, self.layout.size
        canvas = Canvas(size, size)
        canvas.rect(0, 0, size, size, fill=self.middle)
        if not layout.is_compact:
            canvas.text(
                size / 2, 176, self.title, 38, fill=self.ink, font_weight=800, letter_spacing=3
            )
        for space in setup.board.spaces:
            self._draw_space(canvas, setup, space)
        canvas.rect(1, 1, size - 2, size - 2, fill="none", stroke=INK, stroke_width=2)
        return canvas

    def draw(self, position: Any, canvas: Canvas) -> None:
        common, track, layout = position.state.common, position.board, self.layout
        for space, owner in zip(track.spaces, common.owners[:], strict=True):
            rent = self.rent_now(position, space) if owner else ""
            number, cell = space.number, self.cell(position, space.number)
            canvas.place(place_of(number), box(*cell.whole), space_card, track, number, owner, rent)
            if owner:
                canvas.piece(f"deed {number}", self._draw_owned, cell, owner, rent)
        for seat, own in enumerate(common.players, start=1):
            if not own.bankruptcy:
                at = self._standing(position, seat)
                canvas.piece(
                    f"pawn {seat}", Canvas.pawn, 0, 0, seat, layout.pawn, at=at, layer=PAWNS
                )
        for index, face in enumerate(common.turn.dice):
            at = layout.size / 2 - 46 + index * 50, layout.rows.y - 56
            canvas.piece(f"die {index}", Canvas.die, 0, 0, face, 42, at=at)
        self._draw_seats(position, canvas)
        if not layout.is_compact:
            canvas.for_each_reader(partial(self._draw_news, position))

    def paths(self, position: Position, fact: Message) -> Iterator[tuple[str, list[Point]]]:
        if isinstance(fact, pb.Moved | pb.Jailed):
            spaces = fact.path if isinstance(fact, pb.Moved) else [fact.space]
            yield f"pawn {fact.seat}", [self.cell(position, space).face.centre for space in spaces]

    def marker(self, setup: Setup, seat: int, canvas: Canvas) -> None:
        canvas.pawn(canvas.width / 2, canvas.height / 2, seat)

    def _draw_space(self, canvas: Canvas, setup: Setup, space: Space) -> None:
        cell, icon = (
            self.cell(setup, space.number),
            self.icons.get(space.kind) or ICONS.get(space.kind),
        )
        canvas.rect(*cell.whole, fill=self.paper, stroke=INK, **self._for_the_viewer(setup, space))
        if space.price:
            canvas.rect(*cell.band, fill=band_colour(setup.board, space), stroke=INK)
        if self.layout.is_compact:
            if icon:
                icon.draw(canvas, *cell.face.centre, 0.8)
            return
        if letter := summary.group_letters(setup).get(space.colour):
            canvas.text(cell.band.x + 8, cell.band.y + 12, Verbatim(letter), 10, font_weight=700)
        face, name = cell.face, tell(space.name)
        room, bottom = (face.width - 4) / LETTER_WIDTH, face.y + face.height
        longest = min(widest(name.split()), 14)
        size = 12 if cell.whole.width == cell.whole.height else max(7, min(10, room / longest))
        lines = wrapped(name, max(4, int(room / size + 0.2)), 3 if face.height < 70 else 4)
        for index, words in enumerate(lines):
            y = face.y + 3 + (index + 1) * (size + 1.5)
            canvas.text(face.centre[0], y, Verbatim(words), size, font_weight=600)
        if space.price:
            canvas.text(face.centre[0], bottom - 4, money(space.price), 10, fill=MUTED)
        if icon:
            top = face.y + 5 + len(lines) * (size + 1.5)
            icon.draw(canvas, face.centre[0], (top + bottom - (12 if space.price else 0)) / 2)

    def _for_the_viewer(self, setup: Setup, space: Space) -> dict[str, Any]:
        """A replay page lists these under "Prices and rents"."""
        if not space.price or self.layout.is_compact:
            return {}
        facts = space_card(setup.board, space.number).facts
        lines = (
            f"{tell(label)}: {tell(str(value) if isinstance(value, int) else value)}"
            for label, value in facts
        )
        return {"data_name": tell(space.name), "data_facts": "; ".join(lines)}

    def _draw_owned(self, canvas: Canvas, cell: Cell, owner: int, rent: str) -> None:
        """The rent covers the price, which no longer matters once the deed is owned."""
        face, colour = cell.face, seat_colour(owner)
        canvas.rect(*face, fill=colour, fill_opacity=0.22)
        canvas.pawn(*cell.flag, owner, 14)
        if rent and not self.layout.is_compact:
            top, size = (
                face.y + face.height - TAG,
                min(10, face.width / LETTER_WIDTH / widest([tell(rent)])),
            )
            canvas.rect(face.x + 2, top + 1, face.width - 4, TAG - 3, fill=self.paper)
            canvas.text(face.centre[0], top + 11, rent, size, fill=colour, font_weight=700)

    def _standing(self, position: Position, seat: int) -> Point:
        """Pawns on one space stand in rows of four. Jailed ones stand above the visitors."""
        players = position.state.common.players
        own = players[seat - 1]
        beside = [
            number
            for number, other in enumerate(players, start=1)
            if (other.space, other.jailed) == (own.space, own.jailed) and not other.bankruptcy
        ]
        face, pawn = self.cell(position, own.space).face, self.layout.pawn
        (row, column), across = divmod(beside.index(seat), 4), min(len(beside), 4)
        step, (x, y) = min(pawn * 0.7, (face.width - pawn / 2) / across), face.centre
        if position.board.spaces[own.space].kind == "jail":
            y += (-0.1 if own.jailed else 0.3) * face.height
        return x + (column - (across - 1) / 2) * step, y - row * pawn / 3

    def _draw_seats(self, position: Position, canvas: Canvas) -> None:
        common, layout = position.state.common, self.layout
        leaders = summary.winners(position) or ([] if position.is_over else [common.turn.seat])
        for seat, own in enumerate(common.players, start=1):
            at, where = (layout.rows.x, layout.row_top(seat)), summary.whereabouts(position, seat)
            canvas.piece(f"row {seat}", self._draw_row, seat, seat in leaders, at=at)
            canvas.piece(f"where {seat}", self._draw_whereabouts, where, at=at, layer=2)
            if not (own.bankruptcy or layout.is_compact):
                canvas.piece(f"cash {seat}", self._draw_cash, own.cash, at=at, layer=2)

    def _draw_row(self, canvas: Canvas, seat: int, leads: bool) -> None:
        row = Box(0, 0, self.layout.rows.width, self.layout.rows.height - 4)
        edge, weight = (seat_colour(seat), 3) if leads else ("#c9cfd4", 1)
        canvas.rect(*row, rx=6, fill="#fff", stroke=edge, stroke_width=weight)
        canvas.pawn(14, row.height / 2, seat, row.height - 5)
        canvas.text(28, row.height / 2 + 4, say("{who}", who=Who(seat)), 12, text_anchor="start")

    def _draw_whereabouts(self, canvas: Canvas, where: str) -> None:
        x, y = 104 if self.layout.is_compact else 196, self.layout.rows.height / 2 + 2
        canvas.paragraph(x, y, where, 11, 154, fill=MUTED, text_anchor="start")

    def _draw_cash(self, canvas: Canvas, cash: int) -> None:
        canvas.text(186, 18, money(cash), 13, text_anchor="end", font_weight=700)

    def _draw_news(self, position: Position, canvas: Canvas) -> None:
        layout = self.layout
        top = layout.row_top(len(position.all_seats) + 1) + 18
        lines = [line for text in self.news(position) for line in wrapped(tell(text), NEWS_COLUMNS)]
        for index, line in enumerate(
            lines[: int(layout.size - layout.depth - 24 - top) // NEWS_LINE]
        ):
            at = layout.size / 2, top + index * NEWS_LINE
            canvas.piece(f"news {index}", self._draw_line, Verbatim(line), at=at)

    def _draw_line(self, canvas: Canvas, line: str) -> None:
        canvas.text(0, 0, line, 12, fill=self.ink)
