"""The track: checked when loaded, then indexed by the steps that it allows."""

from typing import NamedTuple

from turnlog.engine import load_data, require, require_range
from turnlog.monza.v1 import monza_pb2 as pb

STAND_INS = {
    pb.TRACK_OVAL: load_data(__file__, "oval.toml", pb.Board()),
    pb.TRACK_LONG: load_data(__file__, "long.toml", pb.Board()),
}
COLOURS = pb.Colour.values()[1:]
LANES = "ABCDEF"
START, FINISH = "START", "FINISH"
EVERY_LANE = -1


class Space(NamedTuple):
    id: str
    colour: pb.Colour.ValueType
    """Unspecified for a tyre and for START."""
    lane: int
    start: int
    end: int

    @property
    def is_tyre(self) -> bool:
        return not self.colour and self.id != START


class Circuit:
    def __init__(self, board: pb.Board) -> None:
        _check_layout(board)
        self.length = board.length
        self.lanes = [
            [_space(space, number) for space in lane.spaces]
            for number, lane in enumerate(board.lanes)
        ]
        self.start = Space(START, pb.COLOUR_UNSPECIFIED, EVERY_LANE, -1, 0)
        self.finish = Space(FINISH, board.finish, EVERY_LANE, board.length, board.length + 1)
        laid = [space for lane in self.lanes for space in lane]
        self.spaces = {space.id: space for space in (self.start, *laid, self.finish)}
        self.exits = {
            space.id: self._exits(space) for space in self.spaces.values() if not space.is_tyre
        }
        self._check_no_dead_end()

    def _exits(self, here: Space) -> list[Space]:
        """Every step out of a space (MZ-10 to MZ-15), in lane order."""
        if here is self.finish:
            return []
        if here.end == self.length:
            return [self.finish]
        near = (
            self.lanes if here is self.start else self.lanes[max(here.lane - 1, 0) : here.lane + 2]
        )
        return [
            space
            for lane in near
            for space in lane
            if space.start <= here.end < space.end
            and not space.is_tyre
            and (space.start < here.end or here.lane in (space.lane, EVERY_LANE))
        ]

    def _check_no_dead_end(self) -> None:
        """Every step gains ground, so a track with no dead end can always be finished."""
        require(self.exits[START], "board.lanes", "every lane begins with a tyre")
        for number, lane in enumerate(self.lanes):
            for index, space in enumerate(lane):
                require(
                    space.is_tyre or self.exits[space.id],
                    f"board.lanes[{number}].spaces[{index}]",
                    f"a car on {space.id} would be trapped: no step leads out of it",
                )


def _space(space: pb.Space, lane: int) -> Space:
    tyre = space.colour == pb.SPACE_COLOUR_TYRE
    colour = pb.COLOUR_UNSPECIFIED if tyre else COLOURS[space.colour - 1]
    return Space(f"{LANES[lane]}{space.start}", colour, lane, space.start, space.end)


def _check_layout(board: pb.Board) -> None:
    require(1 <= len(board.lanes) <= len(LANES), "board.lanes", "must list 1 to 6 lanes")
    require_range(board.length, 1, 100_000, "board.length")
    require(board.finish, "board.finish", "must be one of the six colours")
    for number, lane in enumerate(board.lanes):
        place, letter, reached = f"board.lanes[{number}].spaces", LANES[number], 0
        require(1 <= len(lane.spaces) <= 200, place, "must list 1 to 200 spaces")
        for index, space in enumerate(lane.spaces):
            here, name = f"{place}[{index}]", f"{letter}{space.start}"
            fault = "leaves a gap" if space.start > reached else "overlaps what is behind it"
            require(space.colour, f"{here}.colour", f"{name} needs a colour, or tyre")
            require(
                space.start == reached,
                f"{here}.start",
                f"{name} {fault}: it must start at {reached}",
            )
            require(space.end > space.start, f"{here}.end", f"{name} must end beyond its start")
            reached = space.end
        require(
            reached == board.length,
            f"{place}[{len(lane.spaces) - 1}].end",
            f"lane {letter} ends at {reached}, but the track's length is {board.length}",
        )
