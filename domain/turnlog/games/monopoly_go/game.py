"""Binds the chapters of the rules to the engine."""

from collections.abc import Iterator
from random import Random

from google.protobuf.message import Message

from turnlog.engine import Awaited, Game, OptionalParts, Outcome, Rulebook, copy_of, ranks_by
from turnlog.games.monopoly_go import bot, evolve, invariants
from turnlog.games.monopoly_go.board import STAND_IN, Box
from turnlog.games.monopoly_go.players import Position, Table, player, tallest
from turnlog.games.monopoly_go.presentation import controls, drawing, narration, terminal
from turnlog.games.monopoly_go.rules import building, decisions, secrecy, turns
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb


class MonopolyGo(Game[pb.State, pb.Options, Box]):
    id = "monopoly_go"
    name = "Monopoly GO"
    seats = range(2, 5)
    rulebook = Rulebook.beside(__file__)
    messages = pb
    seat_options = ("first_seat", "seat_colours", "sides")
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

    def out_of_turn(self, position: Position, seat: int, command: Message) -> None:
        decisions.out_of_turn(position, seat, command)

    def resign(self, table: Table, seat: int) -> None:
        building.resign(table, seat)

    def evolve(self, state: pb.State, fact: Message) -> None:
        evolve.evolve(state, fact)

    def turn(self, position: Position) -> int:
        return position.state.turn

    def has_public_answers(self, position: Position, decision: Awaited) -> bool:
        return decision.kind not in ("tiles", "defence")

    def awaited(self, position: Position) -> list[Awaited]:
        return decisions.awaited(position)

    def may_draw(self, position: Position, decision: Awaited) -> bool:
        """Not at the dial: a spin only stands in for a choice that the operator sees anyway."""
        return decision.kind == "roll"

    def legal(self, position: Position, seat: int) -> Iterator[Message]:
        return decisions.legal(position, seat)

    def default(self, position: Position, seat: int) -> Message:
        return decisions.default(position, seat)

    def view(self, position: Position, viewer: int) -> pb.State:
        return secrecy.view(position, viewer)

    def redact(self, fact: Message, viewer: int) -> Message:
        return secrecy.redact(fact, viewer)

    def reveals(self, fact: Message) -> bool:
        return secrecy.reveals(fact)

    def shuffle_unseen(self, table: Table) -> None:
        secrecy.shuffle_unseen(table)

    def sample_hidden(self, position: Position, viewer: int, rng: Random) -> pb.State:
        return secrecy.resample(position, viewer, rng)

    def resample(self, position: Position, viewer: int, rng: Random) -> pb.State:
        return secrecy.resample(position, viewer, rng)

    def check(self, position: Position) -> None:
        invariants.check(position)

    def default_board(self, options: pb.Options) -> pb.Board:
        return STAND_IN

    def prepare(self, options: pb.Options, seats: int) -> Box:
        return Box(options, seats)

    def standing(self, position: Position) -> list[int]:
        """The tallest stack, and among equals the most blocks (GO-55)."""
        return [
            100 * tallest(position, seat) + sum(player(position, seat).stacks.values())
            for seat in position.all_seats
        ]

    def outcome(self, position: Position) -> Outcome | None:
        if position.state.winner:
            return Outcome("GO-24", ranks_by(self.standing(position)))
        # A resignation can end the last turn. The seat that it leaves alone still wins (GEN-7).
        if position.state.phase or len(position.resigned) >= position.seats - 1:
            return None
        return Outcome("GO-53", ranks_by(self.standing(position)), has_winner=False)

    def variants(self, seats: int) -> Iterator[pb.Options]:
        yield pb.Options(
            seat_colours=pb.SeatColour.values()[:0:-1][:seats],
            sides=["B", "A", "B", "A"][:seats],
            first_seat=seats,
            build_order=pb.BUILD_ORDER_TURN_ORDER,
        )
        yield pb.Options(highest_roll=True, build_order=pb.BUILD_ORDER_RACE, turn_limit=6)
        scarce = copy_of(STAND_IN)
        scarce.building_spots, scarce.mega_track_end = 2, 1
        scarce.tiles.CopyFrom(pb.TileCounts(money_bag=1, shield=1, mr_monopoly=1, go_button=1))
        scarce.sides[0].spaces.extend(["chance", "heist", "shutdown"])
        for colour in scarce.colours:
            colour.blocks = 4
        yield pb.Options(board=scarce, turn_limit=80)
