"""Where things are in the drawing, and their colours."""

from turnlog.engine.drawing import INK
from turnlog.games.monopoly_go.players import Setup
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb

WIDTH, MARGIN, TOP = 760, 14, 134
BOARD, RIM, CAPTION = 358, 66, 46
INNER = BOARD - 2 * RIM
TRAY_WIDTH, SPOT_HEIGHT = 560, 92
PAINTS = ("#f49ac1", "#f9b054", "#7a4bb3", "#127a80", "#9fd3f2", "#8a5a36", "#b9dc6b", "#39467a")
SEAT_PAINTS = {
    pb.SEAT_COLOUR_RED: "#c0392b",
    pb.SEAT_COLOUR_BLUE: "#1f63b5",
    pb.SEAT_COLOUR_GREEN: "#1e7d45",
    pb.SEAT_COLOUR_YELLOW: "#a87a00",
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


def spot_base(setup: Setup, seat: int, spot: int) -> tuple[float, float, float]:
    """The left end of a building spot's base, and its width."""
    (left, top), step = corner(seat), (INNER - 16) / setup.board.spots
    return left + RIM + 12 + spot * step, top + RIM + 152, step - 8


def tray_box(setup: Setup, index: int) -> tuple[float, float, float, float]:
    step = (TRAY_WIDTH - 12) / len(setup.board.colours)
    return MARGIN + 10 + index * step, 56, step - 8, 54


def track(setup: Setup, seat: int, place: int) -> tuple[float, float]:
    left, top = corner(seat)
    return left + RIM + 22 + place * (INNER - 44) / setup.board.track_end, top + RIM + 196
