"""Figures for Monopoly and Monopoly Space: where rolls end, and how well the bots play.

python benchmarks/monopoly_figures.py [--rolls N] [--matches N] [--full-decks]

Where a million rolls end differs from Truman Collins's published probabilities by at most 3.2
standard errors, since his model ignores that a held jail card is missing from its deck. With
--full-decks it is 2.1. In 100 matches between standard bots at each table size, Monopoly always
ends by bankruptcy, and Monopoly Space takes a median of 22, 18 and 16 rounds with two, three and
four seats.
"""

import argparse
from collections import Counter
from math import sqrt
from random import Random
from statistics import median

from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.engine import copy_of
from turnlog.engine.game import AnyGame
from turnlog.games.monopoly import Monopoly
from turnlog.games.monopoly.board import US_BOARD
from turnlog.games.monopoly_space import MonopolySpace
from turnlog.match.bots import bot_command
from turnlog.monopoly.v1 import monopoly_pb2 as pb
from turnlog.testing import Scenario, win_rate
from turnlog.v1.log_pb2 import BOT_STANDARD

MONOPOLY = Monopoly()
IN_JAIL = 40
WARM_UP, ROLLS_A_MATCH = 100, 2000

# The long-run percentages that Truman Collins published for a player who leaves jail at once:
# spaces 0 to 39 (10 is just visiting), and then in jail.
COLLINS = [
    *(3.10, 2.13, 1.88, 2.16, 2.33, 2.96, 2.26, 0.87, 2.32, 2.30),
    *(2.27, 2.70, 2.60, 2.37, 2.46, 2.92, 2.79, 2.59, 2.94, 3.09),
    *(2.88, 2.84, 1.05, 2.74, 3.19, 3.07, 2.71, 2.68, 2.81, 2.59),
    *(0.00, 2.68, 2.63, 2.37, 2.50, 2.43, 0.87, 2.19, 2.18, 2.63),
    3.95,
]


def without_jail_cards() -> pb.Board:
    """A jail card that a seat holds is missing from its deck, so the cards that move a token
    come up a little more often. On this board both decks always have all 16."""
    board = copy_of(US_BOARD)
    for card in [*board.chance, *board.community_chest]:
        if card.effect == pb.EFFECT_JAIL_CARD:
            card.effect, card.amount = pb.EFFECT_GAIN, board.jail_fine
    return board


def roll_endings(matches: int, board: pb.Board = US_BOARD) -> Counter[int]:
    """Where rolls end for seats that buy nothing and leave jail at once."""
    options = pb.Options(
        starting_cash=100_000, round_limit=10_000, auctions=pb.AUCTIONS_OFF, board=board
    )
    endings: Counter[int] = Counter()
    for seed in range(matches):
        table, rolls = Scenario(MONOPOLY, 2, options, seed=seed, strict=False), 0
        while rolls < WARM_UP + ROLLS_A_MATCH:
            seat, kind = table.awaited[0]
            own = table.state.common.players[seat - 1]
            if kind == "start" and own.jailed:
                cards = [parts.UseJailCard(deck=deck) for deck in own.jail_cards]
                table.play(seat, cards[0] if cards else parts.PayFine())
            table.time_out(seat)
            if kind in ("start", "extra_roll"):
                rolls += 1
                own = table.state.common.players[seat - 1]
                if rolls > WARM_UP:
                    endings[IN_JAIL if own.jailed else own.space] += 1
    return endings


def standard_errors(endings: Counter[int]) -> list[float]:
    """How far each share is from Collins', beyond his rounding, in binomial standard errors."""
    rolls = endings.total()
    return [
        max(0, abs(100 * endings[space] / rolls - share) - 0.005)
        / sqrt(max(share, 0.001) * (100 - share) / rolls)
        for space, share in enumerate(COLLINS)
    ]


def bot_match(game: AnyGame, seats: int, seed: int) -> Scenario:
    """A finished match between the game's own bots."""
    table, rng = Scenario(game, seats, seed=seed, strict=False), Random(seed)
    while decisions := table.decisions:
        seat = decisions[0].seat
        table.play(seat, bot_command(game, table.position, seat, BOT_STANDARD, rng))
    return table


def print_endings(rolls: int, board: pb.Board) -> None:
    endings = roll_endings(max(1, rolls // ROLLS_A_MATCH), board)
    errors, names = standard_errors(endings), [*(s.name for s in US_BOARD.spaces), "In jail"]
    print(f"Where {endings.total():,} rolls ended, in percent")
    print(f"{'':26}{'turnlog':>8}{'Collins':>9}{'errors':>8}")
    for space, name in enumerate(names):
        share = 100 * endings[space] / endings.total()
        print(f"{space:>2} {name:23}{share:8.3f}{COLLINS[space]:9.2f}{errors[space]:8.1f}")
    print(f"The largest gap is {max(errors):.1f} standard errors.\n")


def print_bots(game: AnyGame, matches: int) -> None:
    print(f"{game.name}, {matches} matches a line")
    for seats in game.seats:
        ends = [bot_match(game, seats, seed).state.common for seed in range(matches)]
        bankrupt = sum(end.ending == parts.ENDING_LAST_SEAT for end in ends) / matches
        limited = sum(end.ending == parts.ENDING_ROUND_LIMIT for end in ends) / matches
        rounds = median(end.turn.round for end in ends)
        print(
            f"{seats} bots: {bankrupt:.0%} end by bankruptcy and {limited:.0%} at the round limit; "
            f"the median match has {rounds:.0f} rounds"
        )
    print(f"The bot beats random play in {win_rate(game, matches):.0%} of two-seat matches.\n")


def main() -> None:
    parser = argparse.ArgumentParser(description="Print the figures of both Monopoly games.")
    parser.add_argument("--rolls", type=int, default=1_000_000, help="0 skips them")
    parser.add_argument("--matches", type=int, default=100, help="for each line; 0 skips them")
    parser.add_argument("--full-decks", action="store_true", help="no seat keeps a jail card")
    arguments = parser.parse_args()
    if arguments.rolls > 0:
        print_endings(arguments.rolls, without_jail_cards() if arguments.full_decks else US_BOARD)
    if arguments.matches > 0:
        print_bots(MONOPOLY, arguments.matches)
        print_bots(MonopolySpace(), arguments.matches)


if __name__ == "__main__":
    main()
