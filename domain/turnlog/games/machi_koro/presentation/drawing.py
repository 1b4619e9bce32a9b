"""The supply as rows of cards, with each seat's town below it."""

from dataclasses import dataclass

from turnlog.engine import Canvas, Who, box, say
from turnlog.engine.drawing import INK, PAPER, seat_colour
from turnlog.games.machi_koro.board import Cards
from turnlog.games.machi_koro.presentation import cards
from turnlog.games.machi_koro.presentation.icons import (
    HOUSE,
    ICONS,
    LANDMARKS,
    draw_coin,
    draw_icon,
)
from turnlog.games.machi_koro.towns import Position, Setup, town

COLUMNS, HEADING = 5, 46
GREY = "#5b6570"


@dataclass(frozen=True)
class Layout:
    """A drawing of one width. The compact one leaves what a card does to its place's card."""

    width: int
    gap: int
    card_height: int
    town_height: int
    text: float
    is_compact: bool

    @property
    def card_width(self) -> float:
        return (self.width - self.gap) / COLUMNS - self.gap

    def card_corner(self, index: int) -> tuple[float, float]:
        row, column = divmod(index, COLUMNS)
        x = self.gap + column * (self.card_width + self.gap)
        return x, HEADING + row * (self.card_height + self.gap)

    def town_top(self, setup: Setup, seat: int) -> float:
        last_row = self.card_corner(len(setup.board.establishments) - 1)[1]
        return (
            last_row + self.card_height + 2 * self.gap + (seat - 1) * (self.town_height + self.gap)
        )

    def draw_board(self, setup: Setup) -> Canvas:
        canvas = Canvas(self.width, round(self.town_top(setup, setup.seats + 1)))
        canvas.rect(0, 0, canvas.width, canvas.height, rx=12, fill=PAPER)
        canvas.text(self.gap + 4, 30, say("Cards to buy"), 17, text_anchor="start", font_weight=700)
        for index, card_id in enumerate(setup.board.establishments):
            self._draw_face(canvas, setup.board, card_id, *self.card_corner(index))
        for seat in setup.all_seats:
            y, width = self.town_top(setup, seat), self.width - 2 * self.gap
            canvas.rect(self.gap, y, width, self.town_height, rx=8, fill="#fff", stroke="#d5cfc0")
            canvas.pawn(self.gap + 16, y + self.town_height / 2, seat, 30)
        return canvas

    def draw(self, position: Position, canvas: Canvas) -> None:
        state, board = position.state, position.board
        for index, face in enumerate(state.dice):
            canvas.piece(
                f"die {index}", Canvas.die, 0, 0, face, at=(self.width - 46 - index * 42, 5)
            )
        for index, card in enumerate(board.establishments.values()):
            corner, stock = self.card_corner(index), cards.stock_of(position, card)
            canvas.piece(f"stock {card.id}", self._draw_stock, *stock, at=corner)
            if sum(state.dice) in card.activates_on:
                canvas.piece(
                    f"lit {card.id}",
                    self._draw_frame,
                    self.card_width,
                    self.card_height,
                    INK,
                    at=corner,
                )
            area = box(*corner, self.card_width, self.card_height)
            canvas.place(card.id, area, cards.establishment_card, board, card.id, *stock)
        for seat in position.all_seats:
            self._draw_town(position, seat, canvas)

    def marker(self, setup: Setup, seat: int, canvas: Canvas) -> None:
        canvas.pawn(canvas.width / 2, canvas.height / 2, seat)

    def _draw_face(self, canvas: Canvas, board: Cards, card_id: str, x: float, y: float) -> None:
        card, width, size = board.establishments[card_id], self.card_width, self.text
        colour, middle = cards.COLOURS[card.colour], x + width / 2
        canvas.rect(
            x, y, width, self.card_height, rx=7, fill=colour, fill_opacity=0.13, stroke=colour
        )
        canvas.rect(x, y, width, 21, rx=7, fill=colour)
        canvas.paragraph(
            middle, y + 16, cards.numbers(card), 14, width, fill="#fff", font_weight=700
        )
        draw_icon(canvas, ICONS.get(card.icon, HOUSE), middle, y + 38, 26, colour)
        draw_coin(canvas, x + size + 1, y + 38, card.cost, size)
        canvas.paragraph(
            middle,
            y + 65,
            card.name,
            size,
            width - 2,
            2,
            font_weight=400 if self.is_compact else 700,
        )
        if not self.is_compact:
            canvas.paragraph(middle, y + 96, cards.effect(card), 11, width - 4, 2)

    def _draw_stock(self, canvas: Canvas, pile: int, owned: tuple[int, ...]) -> None:
        width, foot = self.card_width, self.card_height - 11
        left = say("×{pile}", pile=pile) if self.is_compact else say("{pile} left", pile=pile)
        canvas.text(width - 4, 42, left, 11, fill=GREY, text_anchor="end")
        for seat, number in enumerate(owned, start=1):
            if number:
                x = width * (seat - 0.5) / len(owned)
                canvas.rect(x - 8, foot - 8, 16, 16, rx=4, fill=seat_colour(seat))
                canvas.text(x, foot + 4, number, 12, fill="#fff", font_weight=700)

    def _draw_frame(self, canvas: Canvas, width: float, height: float, colour: str) -> None:
        canvas.rect(0, 0, width, height, rx=7, fill="none", stroke=colour, stroke_width=3)

    def _draw_town(self, position: Position, seat: int, canvas: Canvas) -> None:
        own, board, top = town(position, seat), position.board, self.town_top(position, seat)
        if seat == position.state.roller and not position.is_over:
            frame = self.width - 2 * self.gap, self.town_height
            canvas.piece("on turn", self._draw_frame, *frame, seat_colour(seat), at=(self.gap, top))
        canvas.piece(f"purse {seat}", self._draw_purse, seat, own.coins, at=(self.gap + 34, top))
        left = self.gap + 138
        step, is_narrow = (
            (self.width - left - self.gap) / len(board.landmarks),
            cards.is_mall_narrow(position),
        )
        for index, card_id in enumerate(board.landmarks):
            corner, is_built = (left + index * step, top + 5), card_id in own.landmarks
            key, size = landmark_key(seat, card_id), (step - 5, self.town_height - 10)
            canvas.piece(key, self._draw_landmark, board, card_id, seat, is_built, *size, at=corner)
            canvas.place(
                key, box(*corner, *size), cards.landmark_card, board, card_id, is_narrow, is_built
            )

    def _draw_purse(self, canvas: Canvas, seat: int, coins: int) -> None:
        middle = self.town_height / 2
        canvas.paragraph(0, middle + 5, say("{who}", who=Who(seat)), 12, 70, text_anchor="start")
        draw_coin(canvas, 85, middle, coins, 16)

    def _draw_landmark(
        self,
        canvas: Canvas,
        board: Cards,
        card_id: str,
        seat: int,
        is_built: bool,
        width: float,
        height: float,
    ) -> None:
        landmark = board.landmarks[card_id]
        fill, ink = (seat_colour(seat), "#fff") if is_built else ("#f1ede3", GREY)
        canvas.rect(0, 0, width, height, rx=6, fill=fill)
        draw_icon(canvas, LANDMARKS.get(landmark.power, HOUSE), 15, height / 2, 24, ink)
        if not is_built:
            draw_coin(canvas, width - 12, height / 2, landmark.cost, 11)
        if not self.is_compact:
            canvas.paragraph(
                30, height / 2 - 2, landmark.name, 12, width - 64, 2, fill=ink, text_anchor="start"
            )


def landmark_key(seat: int, card_id: str) -> str:
    return f"{card_id} of {seat}"


WIDE = Layout(width=760, gap=8, card_height=136, town_height=52, text=12, is_compact=False)
COMPACT = Layout(width=390, gap=3, card_height=104, town_height=42, text=11, is_compact=True)
