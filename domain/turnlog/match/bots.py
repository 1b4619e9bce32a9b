"""Bots, which are handed their seat's view and nothing else."""

from random import Random

from google.protobuf.message import Message

from turnlog.engine.errors import game_code
from turnlog.engine.game import AnyGame, AnyPosition
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.gameplay.play import legal_commands, seen_by
from turnlog.match.model.actions import BOT, Action
from turnlog.match.model.state import MatchState
from turnlog.v1.log_pb2 import BOT_RANDOM, Bot


def bot_command(
    game: AnyGame, position: AnyPosition, seat: int, bot: Bot.ValueType, rng: Random
) -> Message:
    view = seen_by(game, position, seat)
    if bot == BOT_RANDOM:
        return rng.choice(legal_commands(game, view, seat))
    return game.bot(view, seat, rng)


def bot_action(match_state: MatchState, seat: int, rng: Random) -> Action:
    """The move of the bot that holds an awaited seat."""
    game = match_state.config.game
    with game_code(game.id):
        command = bot_command(
            game, match_state.position, seat, match_state.seats[seat - 1].bot, rng
        )
        return Action.sending(BOT, seat, envelopes(game).command(command))
