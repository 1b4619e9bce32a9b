"""Rock, paper, scissors, with a die for ties. Version 2 of its rules scores double."""

import os
import time
from contextlib import suppress

import hands_pb2 as pb

from turnlog import engine
from turnlog.engine import Awaited, Outcome, Refusal, copy_of, ranks_by, require, require_range

HIDDEN = -1
SHAPES = (1, 2, 3)

WITH_LARGE_VIEWS, WITH_ENDLESS_DEFAULT, WITH_ENDLESS_VIEW = 999_999, 999_998, 999_997
RULEBOOK = """
summary = "Rock, paper, scissors."
[rules.Play]
H-1 = "Both seats throw a shape in secret."
H-2 = "The stronger shape wins the round, and a die settles a tie."
H-3 = "The first seat to reach the target wins."
[decisions]
throw = { asks = "Which shape?", default = "Rock." }
[options]
target = "The points that win. Default: 3."
"""


class Hands(engine.Game):
    id = "hands"
    name = "Hands"
    seats = range(2, 3)
    rulebook = engine.Rulebook.parse(RULEBOOK)
    messages = pb
    rules_version = int(os.environ.get("HANDS_RULES_VERSION", "1"))

    def prepare(self, options, seats):
        require_range(options.target, 0, 1_000_000, "target")

    def setup(self, table):
        table.emit("H-1", pb.RoundStarted())

    def decide(self, table, seat, command):
        if isinstance(command, pb.Sabotage):
            return self._sabotage(table, seat, command)
        if command.shape not in SHAPES:
            raise Refusal("H-1", "Throw rock, paper or scissors.")
        table.emit("H-1", pb.Thrown(seat=seat, shape=command.shape))
        first, second = table.state.shapes
        if first and second:
            die = table.dice.roll(seat) if first == second else 0
            winner = 1 + die % 2 if die else (first - second) % 3
            points = 2 if table.rules_version >= 2 else 1
            won = pb.RoundWon(seat=winner, shapes=[first, second], die=die, points=points)
            table.emit("H-2", won)
            if not self.outcome(table):
                table.emit("H-1", pb.RoundStarted())
        return None

    def _sabotage(self, table, seat, command):
        if command.step == "decide":
            table.emit("H-1", pb.Thrown(seat=seat, shape=1))
            raise KeyError(f"the other seat threw {table.state.shapes}")
        if command.step == "evolve":
            table.emit("H-1", command)
        if command.step == "sleep":
            time.sleep(3600)
        while command.step == "loop":
            with suppress(Exception):
                sum(range(1000))
        if command.step == "peek":
            table.dice.roll(seat)
        raise Refusal("H-1", "No sabotage.")

    def evolve(self, state, fact):
        match fact:
            case pb.RoundStarted():
                state.round += 1
                state.shapes[:] = [0, 0]
                state.points[:] = list(state.points) or [0, 0]
            case pb.Thrown():
                state.shapes[fact.seat - 1] = fact.shape
            case pb.RoundWon():
                state.points[fact.seat - 1] += fact.points
                state.shapes[:] = [0, 0]
            case pb.Sabotage():
                state.round = -1
                raise RuntimeError("sabotaged")

    def awaited(self, position):
        state = position.state
        return [Awaited(s, "throw", state.round) for s in (1, 2) if not state.shapes[s - 1]]

    def legal(self, position, seat):
        shapes = [*SHAPES] * (30 if position.options.target == WITH_LARGE_VIEWS else 1)
        return [] if position.state.shapes[seat - 1] else [pb.Throw(shape=s) for s in shapes]

    def default(self, position, seat):
        while position.options.target == WITH_ENDLESS_DEFAULT and any(position.state.shapes):
            pass
        return pb.Throw(shape=int(os.environ.get("HANDS_DEFAULT_SHAPE", "1")))

    def view(self, position, viewer):
        while position.options.target == WITH_ENDLESS_VIEW and any(position.state.shapes):
            pass
        state = copy_of(position.state)
        state.shapes[:] = [
            s if n == viewer else s and HIDDEN for n, s in enumerate(state.shapes, 1)
        ]
        return state

    def redact(self, fact, viewer):
        is_secret = isinstance(fact, pb.Thrown) and fact.seat != viewer
        return pb.Thrown(seat=fact.seat) if is_secret else fact

    def resample(self, position, viewer, rng):
        state = self.view(position, viewer)
        state.shapes[:] = [rng.choice(SHAPES) if s == HIDDEN else s for s in state.shapes]
        return state

    def check(self, position):
        state = position.state
        require(len(state.shapes) == len(state.points) == 2, "shapes", "needs two seats")
        require(set(state.shapes) <= {0, *SHAPES}, "shapes", "holds an unknown shape")
        for number in (state.round, *state.points):
            require_range(number, 0, 10**8, "points")

    def standing(self, position):
        return position.state.points

    def outcome(self, position):
        points = position.state.points
        reached = max(points) >= (position.options.target or 3)
        return Outcome("H-3", ranks_by(points)) if reached else None

    def variants(self, seats):
        yield pb.Options(target=20)
