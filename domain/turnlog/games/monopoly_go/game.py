"""Binds the chapters of the rules to the engine."""

from collections.abc import Iterator

from turnlog.engine import Game, Outcome, Rulebook, copy_of, ranks_by
from turnlog.games.monopoly_go import (
    bot,
    building,
    decisions,
    drawing,
    evolve,
    invariants,
    narration,
    secrecy,
    terminal,
    turns,
)
from turnlog.games.monopoly_go.board import STAND_IN, Box
from turnlog.games.monopoly_go.players import Position, player, tallest
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb


class MonopolyGo(Game[pb.State, pb.Options, Box]):
    id = "monopoly_go"
    name = "Monopoly GO"
    seats = range(2, 5)
    rulebook = Rulebook.beside(__file__)
    messages = pb

    setup = staticmethod(turns.setup)
    decide = staticmethod(decisions.decide)
    out_of_turn = staticmethod(decisions.out_of_turn)
    resign = staticmethod(building.resign)
    evolve = staticmethod(evolve.evolve)
    awaited = staticmethod(decisions.awaited)
    legal = staticmethod(decisions.legal)
    default = staticmethod(decisions.default)
    view = staticmethod(secrecy.view)
    redact = staticmethod(secrecy.redact)
    resample = staticmethod(secrecy.resample)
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
