"""The tray and the pile, above one small square board for each seat."""

from textwrap import shorten

from rich.cells import cell_len

from turnlog.engine import Canvas
from turnlog.engine.drawing import INK, PAPER
from turnlog.games.monopoly_go.players import Position, Setup, colours_held, in_tray, player
from turnlog.games.monopoly_go.presentation.narration import space_name
from turnlog.games.monopoly_go.presentation.terminal import headline, tasks, tile_list
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb

WIDTH, MARGIN, TOP = 760, 14, 134
BOARD, RIM, CAPTION = 358, 66, 46
INNER = BOARD - 2 * RIM
TRAY_WIDTH, SPOT_HEIGHT = 560, 92
LINE, MUTED, FELT = "#cfc8b8", "#5b6570", "#e6f1e6"
PAINTS = ("#f49ac1", "#f9b054", "#7a4bb3", "#127a80", "#9fd3f2", "#8a5a36", "#b9dc6b", "#39467a")
SEAT_PAINTS = {
    pb.SEAT_COLOUR_RED: "#c0392b",
    pb.SEAT_COLOUR_BLUE: "#1f63b5",
    pb.SEAT_COLOUR_GREEN: "#1e7d45",
    pb.SEAT_COLOUR_YELLOW: "#a87a00",
}
SYMBOLS = {
    "go": "←",
    "chance": "?",
    "heist": "$",
    "shutdown": "×",
    "free_parking": "P",
    "jail": "|||",
    "go_to_jail": "!",
}


def paint(setup: Setup, colour: str) -> tuple[str, str]:
    """A block colour's shade, and an ink that can be read on it."""
    index = setup.board.colours.index(colour)
    shade = setup.options.board.colours[index].paint or PAINTS[index]
    red, green, blue = bytes.fromhex(shade[1:])
    return shade, INK if 0.3 * red + 0.59 * green + 0.11 * blue > 140 else "#fff"


def seat_paint(setup: Setup, seat: int) -> str:
    return SEAT_PAINTS[setup.board.seat_colours[seat]]


def corner(seat: int) -> tuple[int, int]:
    row, column = divmod(seat - 1, 2)
    return MARGIN + column * (WIDTH - 2 * MARGIN - BOARD), TOP + row * (BOARD + CAPTION)


def cell(setup: Setup, seat: int, space: int) -> tuple[float, float, float, float]:
    """A space's rectangle. GO is the bottom right corner, and the ring runs clockwise."""
    size = len(setup.board.rings[seat])
    corners = [size * edge // 4 for edge in range(5)]
    edge = max(edge for edge in range(4) if corners[edge] <= space)
    along, step = space - corners[edge], INNER / (corners[edge + 1] - corners[edge] - 1)
    width: float = step if along else RIM
    height: float = RIM
    x: float = BOARD - RIM - along * step
    y: float = BOARD - RIM
    for _ in range(edge):
        x, y, width, height = BOARD - y - height, x, height, width
    left, top = corner(seat)
    return left + x, top + y, width, height


def fitted(text: str, width: float, largest: float) -> float:
    """The font size at which a word stays within a width."""
    return min(largest, 1.7 * width / max(cell_len(text), 1))


def draw_board(setup: Setup) -> Canvas:
    canvas = Canvas(WIDTH, corner(setup.seats)[1] + BOARD + CAPTION)
    canvas.rect(0, 0, canvas.width, canvas.height, rx=14, fill=PAPER)
    canvas.rect(MARGIN, 46, TRAY_WIDTH, 74, rx=10, fill="#fff", stroke=LINE)
    canvas.text(MARGIN + 12, 88, "Tray", 14, text_anchor="start", font_weight=700)
    for x, title, fill in ((590, "Pile", INK), (674, "Discards", "#fff")):
        canvas.rect(x, 46, 72, 74, rx=10, fill=fill, stroke=LINE)
        canvas.text(x + 36, 110, title, 12, fill="#fff" if fill == INK else INK)
    for seat in setup.all_seats:
        _draw_seat_board(setup, seat, canvas)
    return canvas


def _draw_seat_board(setup: Setup, seat: int, canvas: Canvas) -> None:
    (left, top), box, colour = corner(seat), setup.board, seat_paint(setup, seat)
    canvas.rect(left, top, BOARD, BOARD, fill=FELT, data_seat=seat, data_colour=colour)
    for space in range(len(box.rings[seat])):
        _draw_space(setup, seat, space, canvas)
    canvas.rect(left, top, BOARD, BOARD, rx=4, fill="none", stroke=colour, stroke_width=5)
    margin, line = left + RIM + 12, top + RIM + 27
    canvas.text(margin, line, f"Seat {seat}", 17, text_anchor="start", font_weight=700)
    side = f"side {box.sides[seat].name[:12]}"
    canvas.text(margin + 68, line, side, 11, text_anchor="start", fill=MUTED)
    for spot in range(box.spots):
        x, y, width = spot_base(setup, seat, spot)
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
    (start, y), (end, _) = _track(setup, seat, 0), _track(setup, seat, box.track_end)
    canvas.text(left + BOARD / 2, y - 18, "mega shutdown track", 11, fill=MUTED)
    canvas.rect(start, y - 1, end - start, 2, fill=MUTED)
    for place in range(box.track_end + 1):
        x, last = _track(setup, seat, place)[0], place == box.track_end
        canvas.circle(x, y, 8, fill=INK if last else "#fff", stroke=MUTED)
        canvas.text(x, y + 3.5, place, 10, fill="#fff" if last else INK)


def _draw_space(setup: Setup, seat: int, space: int, canvas: Canvas) -> None:
    x, y, width, height = cell(setup, seat, space)
    word = setup.board.rings[seat][space]
    fill, ink = ("#fff", INK) if word in SYMBOLS else paint(setup, word)
    canvas.rect(x, y, width, height, fill=fill, stroke=INK, stroke_width=0.8)
    if word in SYMBOLS and height > 45:
        canvas.text(x + width / 2, y + height / 2 + 1, SYMBOLS[word], 24, font_weight=700)
    name = space_name(setup, seat, space)
    size = fitted(name, width - 10, 11)
    canvas.text(x + width / 2, y + height - 8, name, size, fill=ink, font_weight=600)


def spot_base(setup: Setup, seat: int, spot: int) -> tuple[float, float, float]:
    """The left end of a building spot's base, and its width."""
    (left, top), step = corner(seat), (INNER - 16) / setup.board.spots
    return left + RIM + 12 + spot * step, top + RIM + 150, step - 8


def tray_box(setup: Setup, index: int) -> tuple[float, float, float, float]:
    step = (TRAY_WIDTH - 60) / len(setup.board.colours)
    return MARGIN + 58 + index * step, 56, step - 8, 54


def _track(setup: Setup, seat: int, place: int) -> tuple[float, float]:
    left, top = corner(seat)
    return left + RIM + 22 + place * (INNER - 44) / setup.board.track_end, top + RIM + 202


def draw(position: Position, canvas: Canvas) -> None:
    state, colours = position.state, position.board.colours
    canvas.text(MARGIN, 32, headline(position), 18, text_anchor="start", font_weight=700)
    for index, colour in enumerate(colours):
        (x, y, width, height), (fill, ink) = tray_box(position, index), paint(position, colour)
        canvas.rect(x, y, width, height, rx=6, fill=fill)
        middle = x + width / 2
        canvas.text(middle, 84, in_tray(position, colour), 22, fill=ink, font_weight=700)
        canvas.text(middle, 102, colour, fitted(colour, width - 4, 12), fill=ink)
    canvas.text(626, 86, len(state.pile), 24, fill="#fff", font_weight=700)
    canvas.text(710, 86, len(state.discards), 24, font_weight=700)
    for seat in position.all_seats:
        _draw_seat(position, seat, canvas)


def _draw_seat(position: Position, seat: int, canvas: Canvas) -> None:
    own, (left, top), own_paint = player(position, seat), corner(seat), seat_paint(position, seat)
    x, y, width, height = cell(position, seat, own.space)
    radius = min(17, width / 2, height / 2)
    canvas.token(x + width / 2, y + max(radius, height / 2 - 8), seat, radius, own_paint)
    if own.die:
        canvas.die(left + BOARD - RIM - 46, top + RIM + 10, own.die, 34)
    for spot, colour in enumerate(colours_held(position, seat)):
        (x, y, width), (fill, ink) = spot_base(position, seat, spot), paint(position, colour)
        for level in range(1, own.stacks[colour] + 1):
            canvas.rect(x, y - level * 23, width, 23, rx=4, fill=fill, stroke=INK)
            size = fitted(colour, width - 4, 11)
            canvas.text(x + width / 2, y - level * 23 + 15, colour, size, fill=ink)
    x, y = _track(position, seat, own.marker)
    canvas.polygon([(x, y - 15), (x + 15, y), (x, y + 15), (x - 15, y)], fill=own_paint)
    canvas.text(x, y + 4.5, own.marker, 13, fill="#fff", font_weight=700)
    notes = [*(["in jail"] if own.jailed else []), *tasks(position, seat)]
    for line, text in enumerate((f"Hand: {tile_list(own.hand)}", "; ".join(notes))):
        words = shorten(text, 58, placeholder="…")
        canvas.text(left, top + BOARD + 19 + line * 15, words, 12, text_anchor="start")
