"""Binds the chapters of the rules to the engine."""

from collections.abc import Iterator
from random import Random

from google.protobuf.message import Message

from turnlog.engine import (
    Awaited,
    Game,
    OptionalParts,
    Outcome,
    Rulebook,
    copy_of,
    ranks_by,
    require_range,
)
from turnlog.games.machi_koro import bot, evolve, invariants
from turnlog.games.machi_koro.board import BASE_GAME, Cards
from turnlog.games.machi_koro.presentation import controls, drawing, narration, terminal
from turnlog.games.machi_koro.rules import decisions, turns
from turnlog.games.machi_koro.towns import Position, Table
from turnlog.machi_koro.v1 import machi_koro_pb2 as pb


class MachiKoro(Game[pb.State, pb.Options, Cards]):
    id = "machi_koro"
    name = "Machi Koro"
    seats = range(2, 5)
    rulebook = Rulebook.beside(__file__)
    messages = pb
    seat_options = ("first_seat",)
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

    def evolve(self, state: pb.State, fact: Message) -> None:
        if step := evolve.STEPS.get(type(fact)):  # As `evolve.evolve`, less one call for each fact.
            step(state, fact)

    def awaited(self, position: Position) -> list[Awaited]:
        return decisions.awaited(position)

    def may_draw(self, position: Position, decision: Awaited) -> bool:
        return decision.kind in ("roll", "reroll")

    def legal(self, position: Position, seat: int) -> Iterator[Message]:
        return decisions.legal(position, seat)

    def random_command(self, position: Position, seat: int, rng: Random) -> Message:
        if type(self) is not MachiKoro:  # A subclass may have other commands.
            return super().random_command(position, seat, rng)
        return decisions.random_command(position, seat, rng)

    def default(self, position: Position, seat: int) -> Message:
        return decisions.default(position, seat)

    def check(self, position: Position) -> None:
        invariants.check(position)

    def default_board(self, options: pb.Options) -> pb.Board:
        return BASE_GAME

    def prepare(self, options: pb.Options, seats: int) -> Cards:
        require_range(options.first_seat or 1, 1, seats, "first_seat")
        return Cards(options.board)

    def standing(self, position: Position) -> list[int]:
        """Coins put into landmarks, plus coins in hand up to the price of the rest (MK-56)."""
        landmarks = position.board.landmarks
        whole_price = sum(landmark.cost for landmark in landmarks.values())
        return [
            min(whole_price, town.coins + sum(landmarks[built].cost for built in town.landmarks))
            for town in position.state.towns
        ]

    def outcome(self, position: Position) -> Outcome | None:
        winner = position.state.winner
        if not winner:
            return None
        scores = [(s == winner, near) for s, near in enumerate(self.standing(position), start=1)]
        return Outcome("MK-53", ranks_by(scores))

    def variants(self, seats: int) -> Iterator[pb.Options]:
        yield pb.Options(first_seat=seats, mall_bonus=pb.MALL_BONUS_RED_GREEN)
        yield pb.Options(beginner_limit=True)
        yield pb.Options(mall_bonus=pb.MALL_BONUS_CUP_BREAD)
        rich_start = copy_of(BASE_GAME)
        rich_start.starting_coins = 25
        yield pb.Options(board=rich_start)
