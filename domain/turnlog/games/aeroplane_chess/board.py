"""The one board, as distances along a plane's own route, and the options as they apply to it."""

from turnlog.aeroplane_chess.v1 import aeroplane_chess_pb2 as pb
from turnlog.engine import require_range

PLANES = range(4)
COLOURS = ("red", "yellow", "blue", "green")
SQUARES = 52

HANGAR, PAD, HOME_ENTRY, FINISH = -1, 0, 50, 56
RING = range(PAD + 1, HOME_ENTRY + 1)
SHORTCUT_START, SHORTCUT_END = 18, 30
CROSSED = 53
"""The place in a home column over which the opposite colour's shortcut flies."""
JUMP = len(COLOURS)

LAUNCH_ROLLS = {pb.LAUNCH_ROLLS_FIVE_SIX: (5, 6), pb.LAUNCH_ROLLS_EVEN: (2, 4, 6)}


def square(colour: int, progress: int) -> int:
    """The ring square under a plane. Planes of two colours meet by square, never by progress."""
    return (13 * colour + progress + 2) % SQUARES


def is_own_colour(progress: int) -> bool:
    return progress in RING and progress % JUMP == 2


class Airfield:
    def __init__(self, options: pb.Options, seats: int) -> None:
        require_range(options.first_seat or 1, 1, seats, "first_seat")
        self.colours = dict(enumerate((0, 2) if seats == 2 else range(seats), start=1))
        by_colour = {colour: seat for seat, colour in self.colours.items()}
        self.opposite = {seat: by_colour.get((c + 2) % 4) for seat, c in self.colours.items()}
        self.launch_rolls = LAUNCH_ROLLS.get(options.launch_rolls, (6,))
        self.stacks_block = options.stacks != pb.STACKS_OPEN
        self.jump_after_shortcut = options.jump_after_shortcut or not options.HasField(
            "jump_after_shortcut"
        )
        self.crossing_capture = options.crossing_capture or not options.HasField("crossing_capture")
