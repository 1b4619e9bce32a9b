"""The options and the track that a match is run on."""

from turnlog.engine import require, require_range
from turnlog.games.monza.board import COLOURS, STAND_INS, Circuit
from turnlog.monza.v1 import monza_pb2 as pb

DEFAULT_ROUND_LIMIT = 200


def stand_in(options: pb.Options) -> pb.Board:
    usual = pb.TRACK_LONG if options.mode == pb.MODE_PROFESSIONAL else pb.TRACK_OVAL
    return STAND_INS[options.track or usual]


class Race(Circuit):
    def __init__(self, options: pb.Options, seats: int) -> None:
        _check_options(options, seats)
        super().__init__(options.board)
        self.professional = options.mode == pb.MODE_PROFESSIONAL
        self.must_move = options.must_move or not options.HasField("must_move")
        self.round_limit = options.round_limit or DEFAULT_ROUND_LIMIT
        self.cars = dict(enumerate(options.cars or COLOURS[:seats], start=1))
        first = options.first_seat or 1
        self.order = [*range(first, seats + 1), *range(1, first)]


def _check_options(options: pb.Options, seats: int) -> None:
    in_box = COLOURS if options.six_cars else COLOURS[:4]
    require(seats <= len(in_box), "six_cars", f"must be true for {seats} seats to play (MZ-1)")
    professional = options.mode == pb.MODE_PROFESSIONAL
    require(not (options.six_cars and professional), "six_cars", "is for basic mode only")
    require_range(options.first_seat or 1, 1, seats, "first_seat")
    require(options.round_limit >= 0, "round_limit", "must be 1 or more")
    for index, colour in enumerate(options.cars):
        reason = "must be red, blue, green or yellow; with six_cars, also white or purple"
        require(colour in in_box, f"cars[{index}]", reason)
    require(
        not options.cars or len(set(options.cars)) == len(options.cars) == seats,
        "cars",
        f"must give each of the {seats} seats a different colour",
    )
