"""Binds the chapters of the rules to the engine."""

from collections.abc import Iterator

from turnlog.aeroplane_chess.v1 import aeroplane_chess_pb2 as pb
from turnlog.engine import Game, Outcome, Rulebook, ranks_by
from turnlog.games.aeroplane_chess import (
    bot,
    decisions,
    drawing,
    evolve,
    invariants,
    narration,
    terminal,
    turns,
)
from turnlog.games.aeroplane_chess.board import HANGAR, Airfield
from turnlog.games.aeroplane_chess.fleets import Position


class AeroplaneChess(Game[pb.State, pb.Options, Airfield]):
    id = "aeroplane_chess"
    name = "Aeroplane Chess"
    seats = range(2, 5)
    rulebook = Rulebook.beside(__file__)
    messages = pb
    open_ended = frozenset({pb.Move})  # A `stay` that changes nothing is legal, but not listed.

    setup = staticmethod(turns.setup)
    decide = staticmethod(decisions.decide)
    resign = staticmethod(turns.resign)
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

    def prepare(self, options: pb.Options, seats: int) -> Airfield:
        return Airfield(options, seats)

    def standing(self, position: Position) -> list[int]:
        """The steps that the planes have come, plus 1 for each seat beaten home (AIR-37)."""
        scores = [sum(p - HANGAR for p in own.planes) for own in position.state.fleets]
        for place, seat in enumerate(position.state.finishers, start=1):
            scores[seat - 1] += position.seats - place
        return scores

    def outcome(self, position: Position) -> Outcome | None:
        if position.state.phase:
            return None
        return Outcome(turns.ending_rule(position.options), ranks_by(self.standing(position)))

    def out_of_play(self, position: Position) -> list[int]:
        return list(position.state.finishers)

    def variants(self, seats: int) -> Iterator[pb.Options]:
        yield pb.Options(
            first_seat=seats,
            launch_rolls=pb.LAUNCH_ROLLS_EVEN,
            third_six=pb.THIRD_SIX_PENALTY,
            stacks=pb.STACKS_BLOCK,
            overshoot=pb.OVERSHOOT_FORBID,
            optional_flight=True,
            play_on=True,
        )
        yield pb.Options(
            launch_rolls=pb.LAUNCH_ROLLS_SIX if seats == 3 else pb.LAUNCH_ROLLS_FIVE_SIX,
            third_six=pb.THIRD_SIX_PLAYS,
            stacks=pb.STACKS_OPEN,
            overshoot=pb.OVERSHOOT_BOUNCE,
            jump_after_shortcut=False,
            crossing_capture=False,
        )
