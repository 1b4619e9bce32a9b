"""The box and the options: checked when loaded, then indexed for play."""

import re
from unicodedata import category, normalize

from turnlog.engine import copy_of, listing, load_data, quoted, require, require_name, require_range
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb

STAND_IN = load_data(__file__, "board.toml", pb.Board())
WINNING_HEIGHT = 4
IMAGES = range(3)
DEFAULT_TURN_LIMIT = 500
ACTION_SPACES = ("go", "chance", "heist", "shutdown", "free_parking", "jail", "go_to_jail")


class Box:
    def __init__(self, options: pb.Options, seats: int) -> None:
        board = _in_plain_words(options.board)
        _check_board(board)
        _check_options(options, seats)
        self.blocks = {colour.name: colour.blocks for colour in board.colours}
        self.colours = list(self.blocks)
        self.spots = board.building_spots
        self.track_end = board.mega_track_end
        self.tiles = (
            [pb.TILE_MONEY_BAG] * board.tiles.money_bag
            + [pb.TILE_SHIELD] * board.tiles.shield
            + [pb.TILE_MR_MONOPOLY] * board.tiles.mr_monopoly
            + [pb.TILE_GO_BUTTON] * board.tiles.go_button
        )
        self.sides = _chosen_sides(board, options, seats)
        self.rings = {seat: tuple(side.spaces) for seat, side in self.sides.items()}
        self.seat_colours = dict(enumerate(options.seat_colours or pb.SeatColour.values()[1:], 1))
        self.turn_limit = options.turn_limit or DEFAULT_TURN_LIMIT


def _in_plain_words(typed: pb.Board) -> pb.Board:
    """A box says "GO" and "Free Parking" where commands and events say "go" and "free_parking"."""

    def word(text: str) -> str:
        return "_".join(normalize("NFC", text.lower()).replace("-", " ").split())

    board = copy_of(typed)
    for colour in board.colours:
        colour.name = word(colour.name)
    for side in board.sides:
        side.spaces[:] = [word(space) for space in side.spaces]
    return board


def _check_options(options: pb.Options, seats: int) -> None:
    require_range(options.first_seat or 1, 1, seats, "first_seat")
    both = options.first_seat and options.highest_roll
    require(not both, "first_seat", "must be left out when highest_roll picks the first roller")
    require(options.turn_limit >= 0, "turn_limit", "must be 1 or more")
    colours = options.seat_colours
    require(
        not colours or (all(colours) and len(set(colours)) == len(colours) == seats),
        "seat_colours",
        f"must give each of the {seats} seats a different colour",
    )


def _chosen_sides(board: pb.Board, options: pb.Options, seats: int) -> dict[int, pb.Side]:
    sides = {side.name.casefold(): side for side in board.sides}
    names = options.sides or [board.sides[0].name] * seats
    require(len(names) == seats, "sides", f"must name a side for each of the {seats} seats")
    known = listing([side.name for side in sides.values()], "or")
    for index, name in enumerate(names):
        require(name.casefold() in sides, f"sides[{index}]", f"must be {known}, not {quoted(name)}")
    return {seat: sides[name.casefold()] for seat, name in enumerate(names, start=1)}


def _check_board(board: pb.Board) -> None:
    require(1 <= len(board.colours) <= 8, "board.colours", "must list 1 to 8 colours")
    require(1 <= len(board.sides) <= 8, "board.sides", "must list 1 to 8 sides")
    require_range(board.building_spots, 1, 6, "board.building_spots")
    require_range(board.mega_track_end, 1, 10, "board.mega_track_end")
    for field, number in board.tiles.ListFields():
        require_range(number, 0, 20, f"board.tiles.{field.name}")
    words = list(ACTION_SPACES)
    for index, colour in enumerate(board.colours):
        _check_colour(colour, f"board.colours[{index}]", words)
        words.append(colour.name)
    names: set[str] = set()
    for index, side in enumerate(board.sides):
        place = f"board.sides[{index}]"
        require_name(side.name, f"{place}.name")
        require(side.name.casefold() not in names, f"{place}.name", "another side has it too")
        names.add(side.name.casefold())
        _check_ring(list(side.spaces), f"{place}.spaces", words)


def _check_colour(colour: pb.BlockColour, place: str, taken: list[str]) -> None:
    require(
        1 <= len(colour.name) <= 16 and all(map(_belongs_in_a_word, colour.name)),
        f"{place}.name",
        'must be 1 to 16 letters, digits or "_"',
    )
    require(colour.name not in taken, f"{place}.name", f"{colour.name} already names a space")
    require(
        colour.blocks >= WINNING_HEIGHT,
        f"{place}.blocks",
        f"must be at least {WINNING_HEIGHT}, or no stack of {colour.name} could ever win",
    )
    require_range(colour.blocks, WINNING_HEIGHT, 40, f"{place}.blocks")
    require(
        re.fullmatch(r"(#[0-9a-fA-F]{6})?", colour.paint),
        f"{place}.paint",
        'must look like "#f49ac1", or be left out',
    )


def _belongs_in_a_word(character: str) -> bool:
    """Letters and digits of any script, and marks such as the vowel signs of Hindi."""
    return character == "_" or category(character)[0] in "LNM"


def _check_ring(spaces: list[str], place: str, words: list[str]) -> None:
    """A ring that passes can be won on: GO is always within reach, and offers every colour."""
    require(8 <= len(spaces) <= 40, place, f"must list 8 to 40 spaces, not {len(spaces):,}")
    for index, space in enumerate(spaces):
        here = f"{place}[{index}]"
        require(space in words, here, f"must be {listing(words, 'or')}, not {quoted(space)}")
        repeated = space in ("jail", "go_to_jail") and space in spaces[:index]
        require(not repeated, here, f"a side has only one {space}")
        require(space != "go_to_jail" or "jail" in spaces, here, "this side has no jail to go to")
    require(spaces[0] == "go", f"{place}[0]", "must be go, where the token starts")
