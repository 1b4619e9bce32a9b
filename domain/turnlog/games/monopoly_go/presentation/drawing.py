"""The tray and the pile, above one small square board for each seat."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from google.protobuf.message import Message

from turnlog.engine import Canvas, Card, Who, box, say
from turnlog.engine.controls import Point
from turnlog.engine.drawing import INK, PAPER
from turnlog.games.monopoly_go.players import Position, Setup, colours_held, in_tray, player
from turnlog.games.monopoly_go.presentation import icons, layout, names
from turnlog.games.monopoly_go.presentation.layout import BOARD, MARGIN, RIM, SPOT_HEIGHT
from turnlog.games.monopoly_go.presentation.terminal import headline
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb

LINE, MUTED, FELT = "#cfc8b8", "#5b6570", "#e6f1e6"
LARGE = 22
"""The least size of text on a phone."""
SYMBOLS = "♥▲◆●■★✚♣"
"""One for each colour of block, so that colour is never the only cue."""


class Paint(NamedTuple):
    fill: str
    ink: str
    symbol: str

    @classmethod
    def of(cls, setup: Setup, colour: str) -> "Paint":
        return cls(*layout.paint(setup, colour), SYMBOLS[setup.board.colours.index(colour)])


@dataclass(frozen=True)
class Drawing:
    is_compact: bool
    """Then the small labels are left to the cards."""

    def draw_board(self, setup: Setup) -> Canvas:
        canvas = Canvas(layout.WIDTH, layout.corner(setup.seats)[1] + BOARD + layout.CAPTION)
        canvas.rect(0, 0, canvas.width, canvas.height, rx=14, fill=PAPER)
        canvas.rect(MARGIN, 46, layout.TRAY_WIDTH, 74, rx=10, fill="#fff", stroke=LINE)
        for index, colour in enumerate(setup.board.colours):
            area, shade = box(*layout.tray_box(setup, index)), layout.paint(setup, colour)[0]
            canvas.place(f"tray {colour}", area, _tray_card, colour, shade)
        for x, title, fill in ((590, say("Pile"), INK), (674, say("Discards"), "#fff")):
            canvas.rect(x, 46, 72, 74, rx=10, fill=fill, stroke=LINE)
            canvas.place(f"pile {x}", box(x, 46, 72, 74), Card, title)
            self._label(canvas, x + 36, 110, title, 68, "#fff" if fill == INK else INK)
        for seat in setup.all_seats:
            canvas.shape("g", data_seat=seat, data_colour=layout.seat_paint(setup, seat))
            self._draw_seat_board(setup, seat, canvas)
        return canvas

    def _label(self, canvas: Canvas, x: float, y: float, text: str, width: float, ink: str) -> None:
        if not self.is_compact:
            canvas.paragraph(x, y, text, 10, width + 4, fill=ink)

    def _draw_seat_board(self, setup: Setup, seat: int, canvas: Canvas) -> None:
        (left, top), board, colour = (
            layout.corner(seat),
            setup.board,
            layout.seat_paint(setup, seat),
        )
        canvas.rect(left, top, BOARD, BOARD, fill=FELT)
        for space in range(len(board.rings[seat])):
            self._draw_space(setup, seat, space, canvas)
        canvas.rect(left, top, BOARD, BOARD, rx=4, fill="none", stroke=colour, stroke_width=5)
        canvas.piece(f"name {seat}", _draw_name, seat, at=(left + RIM + 12, top + RIM + 34))
        canvas.place(f"name {seat}", box(left + RIM, top + RIM, 170, 52), _seat_card, seat)
        for spot in range(board.spots):
            x, y, width = layout.spot_base(setup, seat, spot)
            canvas.rect(
                x,
                y - SPOT_HEIGHT,
                width,
                SPOT_HEIGHT,
                rx=4,
                fill="#fff",
                stroke=MUTED,
                stroke_dasharray="3 3",
            )
        (start, y), (end, _) = (
            layout.track(setup, seat, 0),
            layout.track(setup, seat, board.track_end),
        )
        self._label(canvas, left + BOARD / 2, y - 18, say("mega shutdown track"), 200, MUTED)
        canvas.rect(start, y - 1, end - start, 2, fill=MUTED)
        for place in range(board.track_end):
            canvas.circle(layout.track(setup, seat, place)[0], y, 8, fill="#fff", stroke=MUTED)
        canvas.circle(end, y, 16, fill="#fff", stroke=MUTED)
        icons.SPACES["shutdown"].draw(canvas, end, y, 0.8)

    def _draw_space(self, setup: Setup, seat: int, space: int, canvas: Canvas) -> None:
        x, y, width, height = cell = layout.cell(setup, seat, space)
        word, middle = setup.board.rings[seat][space], y + height / 2 - 6 * (not self.is_compact)
        fill, ink, symbol = ("#fff", INK, "") if word in names.SPACES else Paint.of(setup, word)
        canvas.rect(*cell, fill=fill, stroke=INK, stroke_width=0.8)
        canvas.place(f"{seat}.{space}", box(*cell), names.space_card, word, fill)
        if symbol:
            canvas.text(x + width / 2, middle + 8, symbol, LARGE, fill=ink)
        else:
            icons.SPACES[word].draw(
                canvas, x + width / 2, middle, min(1.1, width / 48, height / 48)
            )
        if height > 45:
            name = names.space_name(setup, seat, space)
            self._label(canvas, x + width / 2, y + height - 7, name, width, ink)

    def draw(self, position: Position, canvas: Canvas) -> None:
        state = position.state
        canvas.piece("headline", _draw_headline, headline(position), at=(MARGIN, 32))
        for index, colour in enumerate(position.board.colours):
            x, y, width, _ = layout.tray_box(position, index)
            stock = Paint.of(position, colour), in_tray(position, colour), width
            canvas.piece(f"tray {colour}", _draw_stock, *stock, at=(x, y))
        canvas.piece("pile", _draw_count, len(state.pile), "#fff", at=(626, 88))
        canvas.piece("discards", _draw_count, len(state.discards), INK, at=(710, 88))
        for seat in position.all_seats:
            _draw_seat(position, seat, canvas)
            _place_dial(position, seat, canvas)

    def paths(self, position: Position, fact: Message) -> Iterator[tuple[str, list[Point]]]:
        if isinstance(fact, pb.TokenMoved | pb.SentToJail):
            spaces = fact.path if isinstance(fact, pb.TokenMoved) else [fact.space]
            yield f"pawn {fact.seat}", [_centre(position, fact.seat, space) for space in spaces]

    def marker(self, setup: Setup, seat: int, canvas: Canvas) -> None:
        canvas.pawn(
            canvas.width / 2, canvas.height / 2, seat, colour=layout.seat_paint(setup, seat)
        )


WIDE, COMPACT = Drawing(is_compact=False), Drawing(is_compact=True)


def _centre(setup: Setup, seat: int, space: int) -> Point:
    x, y, width, height = layout.cell(setup, seat, space)
    return x + width / 2, y + height / 2 - 5


def _draw_seat(position: Position, seat: int, canvas: Canvas) -> None:
    own, (left, top) = player(position, seat), layout.corner(seat)
    paint, at = layout.seat_paint(position, seat), _centre(position, seat, own.space)
    canvas.piece(f"pawn {seat}", _draw_pawn, seat, paint, own.jailed, at=at, layer=2)
    if own.die:
        canvas.piece(
            f"die {seat}",
            Canvas.die,
            0,
            0,
            own.die,
            38,
            at=(left + BOARD - RIM - 48, top + RIM + 8),
        )
    for spot, colour in enumerate(colours_held(position, seat)):
        (x, y, width), key = layout.spot_base(position, seat, spot), f"stack {seat}.{colour}"
        shade, height = Paint.of(position, colour), own.stacks[colour]
        canvas.piece(key, _draw_stack, shade, height, width, at=(x, y))
        canvas.place(
            key,
            box(x, y - SPOT_HEIGHT, width, SPOT_HEIGHT),
            _stack_card,
            colour,
            shade.fill,
            height,
        )
    canvas.piece(f"marker {seat}", _draw_marker, paint, at=layout.track(position, seat, own.marker))
    canvas.piece(f"hand {seat}", _draw_hand, tuple(own.hand), at=(left, top + BOARD + 6))


def _place_dial(position: Position, seat: int, canvas: Canvas) -> None:
    """It lies over the track during a heist, and shows its picture until the next roll."""
    state, own, shown = position.state, player(position, seat), position.state.revealed_dials
    is_open = state.phase == pb.PHASE_DIALS and seat in (state.attacker, state.target)
    if is_open:
        image = own.dial if own.HasField("dial") else None
    elif seat in (shown.seat, shown.target):
        image = shown.attacker_image if seat == shown.seat else shown.target_image
    else:
        return
    left, top = layout.corner(seat)
    x, y = left + RIM + 8, top + RIM + 160
    canvas.piece(f"dial {seat}", _draw_dial, image, at=(x, y), layer=2)
    for index, name in enumerate(names.IMAGES if is_open else ()):
        canvas.place(f"dial {seat}.{index}", box(x + 70 * index, y, 70, 60), _image_card, name)


def _tray_card(colour: str, paint: str) -> Card:
    return Card(
        say("{colour} blocks", colour=colour),
        text=say("These are still in the tray."),
        colour=paint,
    )


def _stack_card(colour: str, paint: str, height: int) -> Card:
    return Card(
        say("{colour} blocks", colour=colour),
        [(say("Stack"), height)],
        say("Four of one colour win."),
        paint,
    )


def _seat_card(seat: int) -> Card:
    return Card(say("{who:#'s|your} board", who=Who(seat)))


def _image_card(name: str) -> Card:
    return Card(say("Pick {image}", image=name))


def _draw_headline(canvas: Canvas, text: str) -> None:
    canvas.paragraph(0, 0, text, LARGE, layout.WIDTH - 30, text_anchor="start", font_weight=700)


def _draw_name(canvas: Canvas, seat: int) -> None:
    canvas.paragraph(
        0, 0, say("{who}", who=Who(seat)), LARGE, 155, text_anchor="start", font_weight=700
    )


def _draw_count(canvas: Canvas, number: int, ink: str) -> None:
    canvas.text(0, 0, number, 26, fill=ink, font_weight=700)


def _draw_stock(canvas: Canvas, paint: Paint, number: int, width: float) -> None:
    canvas.rect(0, 0, width, 54, rx=6, fill=paint.fill, opacity=1 if number else 0.4)
    canvas.text(width / 2, 36, f"{paint.symbol} {number}", 24, fill=paint.ink, font_weight=700)


def _draw_stack(canvas: Canvas, paint: Paint, height: int, width: float) -> None:
    for level in range(1, height + 1):
        canvas.rect(0, -level * 23, width, 23, rx=4, fill=paint.fill, stroke=INK)
    canvas.text(width / 2, 19 - height * 23, paint.symbol, LARGE, fill=paint.ink)


def _draw_pawn(canvas: Canvas, seat: int, paint: str, is_jailed: bool) -> None:
    canvas.circle(0, 0, 23, fill="#fff", opacity=0.85)
    canvas.pawn(0, 0, seat, 42, paint)
    if is_jailed:
        canvas.shape("path", d="M-12-22v44M0-22v44M12-22v44", stroke=INK, stroke_width=3)


def _draw_marker(canvas: Canvas, paint: str) -> None:
    canvas.polygon([(0, -15), (15, 0), (0, 15), (-15, 0)], fill=paint, stroke="#fff")


def _draw_hand(canvas: Canvas, tiles: tuple[pb.Tile.ValueType, ...]) -> None:
    step = min(38, (BOARD - 34) / max(len(tiles), 1))
    for index, tile in enumerate(tiles):
        canvas.rect(index * step, 0, 34, 34, rx=6, fill="#fff", stroke=MUTED)
        icons.TILES[tile].draw(canvas, index * step + 17, 17)


def _draw_dial(canvas: Canvas, image: int | None) -> None:
    canvas.rect(0, 0, 210, 60, rx=30, fill=INK)
    for index, icon in enumerate(icons.DIAL):
        if image in (None, index):
            canvas.circle(35 + 70 * index, 30, 25, fill="#fff")
            icon.draw(canvas, 35 + 70 * index, 30, 1.3)
