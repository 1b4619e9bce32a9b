"""Binds the chapters of the rules to the engine."""

from collections.abc import Iterator

from turnlog.engine import Game, Outcome, Rulebook, copy_of, ranks_by
from turnlog.games.monza import (
    bot,
    decisions,
    drawing,
    evolve,
    invariants,
    narration,
    terminal,
    turns,
)
from turnlog.games.monza.board import COLOURS, FINISH, STAND_INS
from turnlog.games.monza.cars import MOST_STEPS, Position
from turnlog.games.monza.race import Race, stand_in
from turnlog.monza.v1 import monza_pb2 as pb


class Monza(Game[pb.State, pb.Options, Race]):
    id = "monza"
    name = "Monza"
    seats = range(2, 7)
    rulebook = Rulebook.beside(__file__)
    messages = pb
    open_ended = frozenset({pb.Drive, pb.Reroll})

    setup = staticmethod(turns.setup)
    decide = staticmethod(decisions.decide)
    evolve = staticmethod(evolve.evolve)
    awaited = staticmethod(decisions.awaited)
    legal = staticmethod(decisions.legal)
    default = staticmethod(decisions.default)
    check = staticmethod(invariants.check)
    bot = staticmethod(bot.choose)
    describe = staticmethod(narration.describe)
    explain = staticmethod(narration.explain)
    label = staticmethod(narration.label)
    figures = staticmethod(terminal.figures)
    show = staticmethod(terminal.show)
    draw_board = staticmethod(drawing.draw_board)
    draw = staticmethod(drawing.draw)

    def default_board(self, options: pb.Options) -> pb.Board:
        return stand_in(options)

    def prepare(self, options: pb.Options, seats: int) -> Race:
        return Race(options, seats)

    def standing(self, position: Position) -> list[int]:
        """The front edge of the car's space. Among finishers, a lower count is better (MZ-48)."""
        return [
            position.board.spaces[own.space].end + (own.space == FINISH) * (MOST_STEPS - own.steps)
            for own in position.state.cars
        ]

    def outcome(self, position: Position) -> Outcome | None:
        if position.state.phase:
            return None
        standing = enumerate(self.standing(position), start=1)
        ranks = ranks_by([(seat not in position.resigned, score) for seat, score in standing])
        return Outcome(turns.ending_rule(position), ranks, bool(position.state.winners))

    def variants(self, seats: int) -> Iterator[pb.Options]:
        yield pb.Options(six_cars=True, mode=pb.MODE_BASIC, cars=COLOURS[::-1][:seats])
        yield pb.Options(six_cars=seats > 4, track=pb.TRACK_LONG, must_move=False, round_limit=5)
        if seats > 4:
            return
        yield pb.Options(mode=pb.MODE_PROFESSIONAL, bonus=pb.BONUS_ANY_CAR, first_seat=seats)
        yield pb.Options(mode=pb.MODE_PROFESSIONAL, bonus=pb.BONUS_MOVER_ONLY, track=pb.TRACK_OVAL)
        one_lane = copy_of(STAND_INS[pb.TRACK_LONG])
        del one_lane.lanes[:2]
        for space in one_lane.lanes[0].spaces:
            space.colour = min(space.colour, pb.SPACE_COLOUR_PURPLE)
        yield pb.Options(mode=pb.MODE_PROFESSIONAL, must_move=False, board=one_lane)
