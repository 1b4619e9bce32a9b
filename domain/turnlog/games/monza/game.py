"""Binds the chapters of the rules to the engine."""

from collections.abc import Iterator
from copy import copy
from typing import Self

from google.protobuf.message import Message

from turnlog.engine import (
    Awaited,
    Game,
    OptionalParts,
    Outcome,
    Rulebook,
    copy_of,
    ranks_by,
    require,
)
from turnlog.games.monza import bot, evolve, invariants
from turnlog.games.monza.board import COLOURS, FINISH, STAND_INS
from turnlog.games.monza.cars import MOST_STEPS, Position, Table, count_of, finishers
from turnlog.games.monza.presentation import controls, drawing, narration, terminal
from turnlog.games.monza.race import Race, stand_in
from turnlog.games.monza.rules import decisions, turns
from turnlog.monza.v1 import monza_pb2 as pb


class Monza(Game[pb.State, pb.Options, Race]):
    id = "monza"
    name = "Monza"
    seats = range(2, 7)
    rulebook = Rulebook.beside(__file__)
    messages = pb
    seat_options = ("first_seat", "cars")
    rules_version = 2
    plays_version_1 = False
    open_ended = frozenset({pb.Drive, pb.Reroll})
    optional_parts = OptionalParts(
        bot=bot,
        narration=narration,
        terminal=terminal,
        drawing=drawing.WIDE,
        compact_drawing=drawing.COMPACT,
        controls=controls,
    )

    def for_version(self, version: int) -> Self:
        rules = copy(self)
        rules.plays_version_1 = version == 1
        return rules

    def setup(self, table: Table) -> None:
        turns.setup(table)

    def decide(self, table: Table, seat: int, command: Message) -> None:
        decisions.decide(table, seat, command)

    def evolve(self, state: pb.State, fact: Message) -> None:
        evolve.evolve(state, fact)

    def awaited(self, position: Position) -> list[Awaited]:
        return decisions.awaited(position)

    def may_draw(self, position: Position, decision: Awaited) -> bool:
        return decisions.may_draw(position, decision)

    def turn(self, position: Position) -> tuple[int, int]:
        return position.state.round, position.state.mover

    def legal(self, position: Position, seat: int) -> Iterator[Message]:
        return decisions.legal(position, seat)

    def default(self, position: Position, seat: int) -> Message:
        return decisions.default(position, seat)

    def check(self, position: Position) -> None:
        invariants.check(position)

    def default_board(self, options: pb.Options) -> pb.Board:
        return stand_in(options)

    def prepare(self, options: pb.Options, seats: int) -> Race:
        if self.plays_version_1:
            require(not options.count_dice_only, "count_dice_only", "needs version 2 of the rules")
        return Race(options, seats)

    def standing(self, position: Position) -> list[int]:
        """The front edge of the car's space. Among finishers, a lower count is better (MZ-48)."""
        return [
            position.board.spaces[own.space].end
            + (own.space == FINISH) * (MOST_STEPS - count_of(own))
            for own in position.state.cars
        ]

    def outcome(self, position: Position) -> Outcome | None:
        if position.state.phase:
            return None
        standing = enumerate(self.standing(position), start=1)
        ranks = ranks_by([(seat not in position.resigned, score) for seat, score in standing])
        return Outcome(turns.ending_rule(position), ranks, bool(position.state.winners))

    def settled_ranks(self, position: Position) -> list[int] | None:
        """Walking away from the last round does not take the race from a car that is home."""
        return ranks_by(self.standing(position)) if finishers(position) else None

    def variants(self, seats: int) -> Iterator[pb.Options]:
        yield pb.Options(six_cars=True, mode=pb.MODE_BASIC, cars=COLOURS[::-1][:seats])
        yield pb.Options(six_cars=seats > 4, track=pb.TRACK_LONG, must_move=False, round_limit=5)
        if seats > 4:
            return
        yield pb.Options(mode=pb.MODE_PROFESSIONAL, bonus=pb.BONUS_ANY_CAR, first_seat=seats)
        yield pb.Options(mode=pb.MODE_PROFESSIONAL, bonus=pb.BONUS_MOVER_ONLY, track=pb.TRACK_OVAL)
        yield pb.Options(mode=pb.MODE_PROFESSIONAL, count_dice_only=True)
        one_lane = copy_of(STAND_INS[pb.TRACK_LONG])
        del one_lane.lanes[:2]
        for space in one_lane.lanes[0].spaces:
            space.colour = min(space.colour, pb.SPACE_COLOUR_PURPLE)
        yield pb.Options(mode=pb.MODE_PROFESSIONAL, must_move=False, board=one_lane)
