"""Binds the chapters of the rules to the engine."""

from collections.abc import Iterator

from google.protobuf.message import Message

from turnlog.aeroplane_chess.v1 import aeroplane_chess_pb2 as pb
from turnlog.engine import Awaited, Game, OptionalParts, Outcome, Rulebook, ranks_by
from turnlog.games.aeroplane_chess import bot, evolve, invariants
from turnlog.games.aeroplane_chess.board import HANGAR, Airfield
from turnlog.games.aeroplane_chess.fleets import Position, Table
from turnlog.games.aeroplane_chess.presentation import controls, drawing, narration, terminal
from turnlog.games.aeroplane_chess.rules import decisions, turns


class AeroplaneChess(Game[pb.State, pb.Options, Airfield]):
    id = "aeroplane_chess"
    name = "Aeroplane Chess"
    seats = range(2, 5)
    rulebook = Rulebook.beside(__file__)
    messages = pb
    seat_options = ("first_seat",)
    open_ended = frozenset({pb.Move})  # A `stay` that changes nothing is legal, but not listed.
    optional_parts = OptionalParts(
        bot=bot,
        narration=narration,
        terminal=terminal,
        drawing=drawing.WIDE,
        compact_drawing=drawing.COMPACT,
        controls=controls,
    )

    def setup(self, table: Table) -> None:
        turns.setup(table)

    def decide(self, table: Table, seat: int, command: Message) -> None:
        decisions.decide(table, seat, command)

    def resign(self, table: Table, seat: int) -> None:
        turns.resign(table, seat)

    def evolve(self, state: pb.State, fact: Message) -> None:
        evolve.evolve(state, fact)

    def awaited(self, position: Position) -> list[Awaited]:
        return decisions.awaited(position)

    def may_draw(self, position: Position, decision: Awaited) -> bool:
        return decision.kind == "roll"

    def legal(self, position: Position, seat: int) -> Iterator[Message]:
        return decisions.legal(position, seat)

    def default(self, position: Position, seat: int) -> Message:
        return decisions.default(position, seat)

    def check(self, position: Position) -> None:
        invariants.check(position)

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
