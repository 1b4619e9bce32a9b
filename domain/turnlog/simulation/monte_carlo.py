"""A bot for any game: it tries each command in many guessed worlds, and plays on from there."""

from math import ceil, log2, sqrt
from random import Random
from statistics import fmean, stdev

from google.protobuf.message import Message

from turnlog.engine import require_range
from turnlog.engine.game import AnyGame, AnyPosition, Game
from turnlog.match.gameplay.play import legal_commands
from turnlog.match.gameplay.results import team_of, teams_of
from turnlog.match.gameplay.versions import game_rules
from turnlog.simulation.lookahead import Chooser, Lookahead, require_lookahead

MOST_CANDIDATES = 16
LEAST_WORLDS = 2
CONFIDENCE = 1.0
"""By how many standard errors a command must beat the policy's own choice."""


class MonteCarlo:
    """Call it as any bot: `bot(view, seat, rng)`. The same `rng` gives the same command.

    Every candidate meets the same cards and dice, and the worse half is dropped after each round.
    """

    def __init__(
        self, game: AnyGame, *, effort: int = 4000, horizon: int = 60, policy: Chooser | None = None
    ) -> None:
        """It plays about `effort` commands for a decision, and at most `horizon` in one rollout.

        `policy` plays the rollouts. By default that is the game's own bot, or else random play.
        """
        require_lookahead(game)
        require_range(effort, 1, 10**9, "effort")
        require_range(horizon, 1, 10**9, "horizon")
        self._game, self._effort, self._horizon, self._policy = game, effort, horizon, policy

    def __call__(self, position: AnyPosition, seat: int, rng: Random) -> Message:
        game = game_rules(self._game, position.rules_version)
        has_bot = game.optional_parts.bot or type(game).bot is not Game.bot
        policy = self._policy or (game.bot if has_bot else None)
        usual = (policy or game.random_command)(position, seat, rng)
        others = [c for c in legal_commands(game, position, seat) if c != usual]
        if len(others) >= MOST_CANDIDATES:
            kept = MOST_CANDIDATES // 2  # Answers are listed before side commands.
            others[kept:] = rng.sample(others[kept:], kept - 1)
        if not others:
            return usual

        commands = [usual, *others]
        values: list[list[float]] = [[] for _ in commands]
        rivals, rounds = list(range(1, len(commands))), ceil(log2(len(commands)))
        for _ in range(rounds):
            spent = 0
            while spent < self._effort / rounds or len(values[0]) < LEAST_WORLDS:
                world, luck = Lookahead.from_view(game, position, seat, rng), rng.getrandbits(64)
                for index in (0, *rivals):
                    line = world.copy(Random(luck))
                    line.step(seat, commands[index])
                    spent += 1 + line.rollout(policy, self._horizon)
                    values[index].append(_value(line, seat))
            rivals.sort(key=lambda index: -sum(values[index]))
            del rivals[ceil(len(rivals) / 2) :]

        gains = [new - old for new, old in zip(values[rivals[0]], values[0], strict=True)]
        doubt = CONFIDENCE * stdev(gains) / sqrt(len(gains)) if policy else 0
        return commands[rivals[0]] if fmean(gains) > doubt else usual


def _value(line: Lookahead, seat: int) -> float:
    """The lead of the seat's team in the standing, from −1 to 1. A win adds 1, and a loss −1."""
    position, result = line.position, line.result
    standing, team = line.game.standing(position), team_of(teams_of(line.game, position), seat)
    rivals = [s for s in position.all_seats if s not in team and s not in position.resigned]
    own = max(standing[partner - 1] for partner in team)
    best = max((standing[rival - 1] for rival in rivals), default=0)
    lead = (own - best) / (abs(own) + abs(best) + 1)
    if result is None:
        return lead
    has_rival_won = not set(result.winners).isdisjoint(rivals)
    return lead + (seat in result.winners) - has_rival_won
