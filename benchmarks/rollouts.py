"""Rollouts a second from the opening, by random legal commands: Lookahead beside a test Scenario.

python -m benchmarks.rollouts [GAME…]
"""

import sys
import time
from collections.abc import Callable
from copy import copy
from random import Random

from turnlog.registry import installed_games
from turnlog.simulation.lookahead import Lookahead
from turnlog.testing import Scenario

ROUNDS, SECONDS, LIMIT = 10, 0.2, 1000


def with_a_scenario(start: Scenario, rng: Random) -> int:
    table = copy(start)
    for played in range(LIMIT):
        if not (decisions := table.decisions):
            return played
        seat = decisions[0].seat
        table.play(seat, rng.choice(table.legal(seat)))
    return LIMIT


def with_a_lookahead(start: Scenario, rng: Random) -> int:
    return Lookahead(start.game, start.position, rng).rollout(limit=LIMIT)


def measure(way: Callable[[Scenario, Random], int], start: Scenario, rng: Random) -> list[float]:
    """Rollouts, commands and seconds of processor time."""
    rollouts, commands, began = 0, 0, time.process_time()
    while (took := time.process_time() - began) < SECONDS:
        rollouts, commands = rollouts + 1, commands + way(start, rng)
    return [rollouts, commands, took]


def main() -> None:
    games, rng = installed_games(), Random(1)
    print(f"{'':<18}{'':<11}{'rollouts/s':>11}{'commands/s':>12}")
    for game in [games[name] for name in sys.argv[1:]] or games:
        ways = {"Scenario": with_a_scenario, "Lookahead": with_a_lookahead}
        totals = {name: [0.0, 0.0, 0.0] for name in ways}
        for seed in range(ROUNDS):  # The two take turns, so a change in the load slows both.
            start = Scenario(game, game.seats[0], seed=seed, strict=False)
            for name, way in ways.items():
                figures = zip(totals[name], measure(way, start, rng), strict=True)
                totals[name] = [total + more for total, more in figures]
        for name, (rollouts, commands, took) in totals.items():
            print(f"{game.name:<18}{name:<11}{rollouts / took:>11,.0f}{commands / took:>12,.0f}")


if __name__ == "__main__":
    main()
