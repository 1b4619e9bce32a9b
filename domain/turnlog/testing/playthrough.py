"""Whole matches between bots, for readable transcripts and for measuring a bot."""

from random import Random

from google.protobuf.message import Message

from turnlog.engine.game import AnyGame
from turnlog.match.bots import bot_command
from turnlog.match.gameplay.results import team_of, teams_of
from turnlog.testing.scenario import Answer, Scenario
from turnlog.v1.log_pb2 import BOT_RANDOM, BOT_STANDARD


def playthrough(
    game: AnyGame, seats: int, seed: int = 1, commands: int = 400, rules_version: int = 0
) -> str:
    """The first commands of a seeded match between the game's bots, one line to a fact."""
    rng = Random(seed)
    table = Scenario(game, seats, seed=seed, rules_version=rules_version)
    game = table.game

    def told(answer: Answer) -> list[str]:
        sentences = [game.describe(table.position, fact) for fact in answer.facts]
        return [
            f"    {r:<8}{text}" for r, text in zip(answer.rules, sentences, strict=True) if text
        ]

    lines = [f"{game.name}, {seats} seats, seed {seed}", *told(table.opening)]
    for _ in range(commands):
        if table.result:
            break
        seat = table.decisions[0].seat
        command = bot_command(game, table.position, seat, BOT_STANDARD, rng)
        lines.append(f"Seat {seat}: {game.label(table.position, command)}")
        lines += told(table.play(seat, command))
    return "\n".join([*lines, "", game.show(table.position), ""])


def win_rate(game: AnyGame, matches: int, seats: int = 0, options: Message | None = None) -> float:
    """The share of seeded matches that the game's bot wins alone against random play.

    In a game with teams, the bot plays every seat of one team.
    """
    wins, seats = 0, seats or max(2, game.seats[0])
    for seed in range(matches):
        rng, table = Random(seed), Scenario(game, seats, options, seed=seed, strict=False)
        own = team_of(teams_of(table.game, table.position), seed % seats + 1)
        while (result := table.result) is None:
            seat = rng.choice(table.decisions).seat
            bot = BOT_STANDARD if seat in own else BOT_RANDOM
            table.play(seat, bot_command(table.game, table.position, seat, bot, rng))
        wins += list(result.winners) == list(own)
    return wins / matches
