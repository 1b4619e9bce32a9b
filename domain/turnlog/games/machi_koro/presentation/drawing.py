"""The supply as rows of cards, with each seat's town below it."""

from textwrap import wrap

from turnlog.engine import Canvas, count
from turnlog.engine.drawing import INK, PAPER, seat_colour
from turnlog.games.machi_koro.presentation.narration import effect, numbers
from turnlog.games.machi_koro.towns import Position, Setup, copies, town
from turnlog.machi_koro.v1 import machi_koro_pb2 as pb

WIDTH, MARGIN, GAP = 760, 14, 8
COLUMNS, CARD_WIDTH, CARD_HEIGHT = 5, 140, 118
TOP, TOWN_HEIGHT = 58, 56
COLOURS = {
    pb.COLOUR_BLUE: ("#1f63b5", "#e3eefb"),
    pb.COLOUR_GREEN: ("#1e7d45", "#e4f4e8"),
    pb.COLOUR_RED: ("#b5342a", "#fbe7e4"),
    pb.COLOUR_PURPLE: ("#6f3a96", "#f0e6f7"),
}


def card_corner(index: int) -> tuple[int, int]:
    row, column = divmod(index, COLUMNS)
    return MARGIN + column * (CARD_WIDTH + GAP), TOP + row * (CARD_HEIGHT + GAP)


def town_top(setup: Setup, seat: int) -> int:
    last_row = card_corner(len(setup.board.establishments) - 1)[1]
    return last_row + CARD_HEIGHT + MARGIN + (seat - 1) * (TOWN_HEIGHT + GAP)


def landmark_box(setup: Setup, seat: int, index: int) -> tuple[float, float, float, float]:
    step = (WIDTH - 180) / len(setup.board.landmarks)
    return 160 + index * step, town_top(setup, seat) + 8, step - GAP, TOWN_HEIGHT - 16


def draw_board(setup: Setup) -> Canvas:
    canvas = Canvas(WIDTH, town_top(setup, setup.seats + 1) + MARGIN - GAP)
    canvas.rect(0, 0, canvas.width, canvas.height, rx=14, fill=PAPER)
    canvas.text(MARGIN, 36, "Supply and towns", 20, text_anchor="start", font_weight=700)
    for index, card in enumerate(setup.board.establishments.values()):
        x, y = card_corner(index)
        strong, pale = COLOURS[card.colour]
        middle = x + CARD_WIDTH / 2
        canvas.rect(x, y, CARD_WIDTH, CARD_HEIGHT, rx=8, fill=pale, stroke=strong)
        canvas.rect(x, y, CARD_WIDTH, 24, rx=8, fill=strong)
        canvas.text(middle, y + 17, numbers(card), 15, fill="#fff", font_weight=700)
        canvas.text(x + 6, y + 16, f"cost {card.cost}", 11, fill="#fff", text_anchor="start")
        for line, words in enumerate(wrap(card.name, 18, max_lines=2, placeholder="…")):
            canvas.text(middle, y + 42 + line * 14, words, 12, font_weight=700)
        canvas.text(middle, y + 73, effect(card), 11)
    for seat in setup.all_seats:
        y = town_top(setup, seat)
        canvas.rect(MARGIN, y, WIDTH - 2 * MARGIN, TOWN_HEIGHT, rx=8, fill="#fff", stroke="#d5cfc0")
        canvas.token(MARGIN + 26, y + TOWN_HEIGHT / 2, seat, 15)
    return canvas


def draw(position: Position, canvas: Canvas) -> None:
    state = position.state
    for index, face in enumerate(state.dice):
        canvas.die(WIDTH - MARGIN - 36 - index * 44, 12, face)
    for index, card in enumerate(position.board.establishments.values()):
        x, y = card_corner(index)
        if sum(state.dice) in card.activates_on:
            canvas.rect(
                x, y, CARD_WIDTH, CARD_HEIGHT, rx=8, fill="none", stroke=INK, stroke_width=4
            )
        pile = f"{state.supply.get(card.id, 0)} left"
        canvas.text(x + CARD_WIDTH - 6, y + 16, pile, 11, fill="#fff", text_anchor="end")
        for seat in position.all_seats:
            if owned := copies(position, seat, card):
                canvas.token(x + seat * 33 - 12, y + 90, seat, 9)
                canvas.text(x + seat * 33 - 12, y + 112, f"×{owned}", 11)
    for seat in position.all_seats:
        _draw_town(position, seat, canvas)


def _draw_town(position: Position, seat: int, canvas: Canvas) -> None:
    own, y, colour = town(position, seat), town_top(position, seat), seat_colour(seat)
    if seat == position.state.roller:
        width: float = WIDTH - 2 * MARGIN
        canvas.rect(MARGIN, y, width, TOWN_HEIGHT, rx=8, fill="none", stroke=colour, stroke_width=3)
    coins = count(own.coins, "coin")
    canvas.text(MARGIN + 52, y + 34, coins, 17, text_anchor="start", font_weight=700)
    for index, landmark in enumerate(position.board.landmarks.values()):
        x, top, width, height = landmark_box(position, seat, index)
        built = landmark.id in own.landmarks
        fill, ink = (colour, "#fff") if built else ("#f1ede3", "#5b6570")
        canvas.rect(x, top, width, height, rx=6, fill=fill)
        title = wrap(landmark.name, int((width + GAP) / 7.5), max_lines=1, placeholder="…")[0]
        canvas.text(x + width / 2, y + 25, title, 12, fill=ink, font_weight=700)
        status = "built" if built else f"costs {landmark.cost}"
        canvas.text(x + width / 2, y + 40, status, 11, fill=ink)
