from google.protobuf.message import Message

from turnlog import engine
from turnlog.engine import Awaited, OptionalParts, Outcome, Refusal, ranks_by, require_range
from turnlog_pig import bot
from turnlog_pig import pig_pb2 as pb

Position = engine.Position[pb.State, pb.Options, None]
Table = engine.Table[pb.State, pb.Options, None]

RULEBOOK = """
summary = "Roll for points as long as you dare."
decisions.turn = { asks = "Roll or hold?", default = "Hold, if the pot is not empty." }
options.target = "The score that wins. Default: 50."
[rules.Play]
PIG-1 = "A roll of 2 to 6 adds to the pot. A 1 loses the pot and ends the turn."
PIG-2 = "A seat with points in the pot may hold: it scores them, and its turn ends."
PIG-3 = "The first seat to reach the target wins. A seat that has resigned scores nothing."
"""


class Pig(engine.Game[pb.State, pb.Options, None]):
    id = "pig"
    name = "Pig"
    seats = range(2, 5)
    rulebook = engine.Rulebook.parse(RULEBOOK)
    messages = pb
    optional_parts = OptionalParts(bot=bot)

    def prepare(self, options: pb.Options, seats: int) -> None:
        require_range(options.target, 0, 1000, "target")

    def setup(self, table: Table) -> None:
        table.emit("PIG-1", pb.TurnStarted(seat=1))

    def decide(self, table: Table, seat: int, command: Message) -> None:
        if isinstance(command, pb.Roll):
            table.emit("PIG-1", pb.Rolled(seat=seat, face=table.dice.roll(seat)))
        elif not table.state.pot:
            raise Refusal("PIG-2", "There is nothing to hold yet. Roll first.")
        else:
            points = 0 if seat in table.resigned else table.state.pot
            table.emit("PIG-2", pb.Banked(seat=seat, points=points))
        if not table.state.pot:
            table.emit("PIG-1", pb.TurnStarted(seat=seat % table.seats + 1))

    def evolve(self, state: pb.State, fact: Message) -> None:
        state.asked += 1
        match fact:
            case pb.TurnStarted():
                state.seat = fact.seat
            case pb.Rolled():
                state.pot = 0 if fact.face == 1 else state.pot + fact.face
            case pb.Banked():
                state.scores[fact.seat] += fact.points
                state.pot = 0

    def awaited(self, position: Position) -> list[Awaited]:
        return [Awaited(position.state.seat, "turn", position.state.asked)]

    def legal(self, position: Position, seat: int) -> list[Message]:
        if seat != position.state.seat:
            return []
        return [pb.Hold(), pb.Roll()] if position.state.pot else [pb.Roll()]

    def default(self, position: Position, seat: int) -> Message:
        return self.legal(position, seat)[0]

    def check(self, position: Position) -> None:
        state = position.state
        require_range(state.seat, 1, position.seats, "seat")
        require_range(state.pot, 0, 10**6, "pot")
        require_range(state.asked, 0, 10**6, "asked")
        for score in state.scores.values():
            require_range(score, 0, 10**6, "scores")

    def standing(self, position: Position) -> list[int]:
        return [position.state.scores.get(seat, 0) for seat in position.all_seats]

    def outcome(self, position: Position) -> Outcome | None:
        scores, target = self.standing(position), position.options.target or 50
        return Outcome("PIG-3", ranks_by(scores)) if max(scores) >= target else None

    def variants(self, seats: int) -> list[pb.Options]:
        return [pb.Options(target=10)]
