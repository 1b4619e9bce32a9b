"""Bots, which are handed their seat's view and nothing else."""

from random import Random

from google.protobuf.message import Message

from turnlog.engine.acts import BOT, Act
from turnlog.engine.envelope import envelopes
from turnlog.engine.errors import game_code
from turnlog.engine.game import AnyGame, AnyPosition
from turnlog.engine.moment import Moment
from turnlog.engine.play import legal_commands, seen_by
from turnlog.v1.log_pb2 import BOT_RANDOM, Bot


def bot_command(
    game: AnyGame, position: AnyPosition, seat: int, bot: Bot.ValueType, rng: Random
) -> Message:
    view = seen_by(game, position, seat)
    if bot == BOT_RANDOM:
        return rng.choice(legal_commands(game, view, seat))
    return game.bot(view, seat, rng)


def bot_act(moment: Moment, seat: int, rng: Random) -> Act:
    """The move of the bot that holds an awaited seat."""
    game = moment.terms.game
    with game_code(game.id):
        command = bot_command(game, moment.position, seat, moment.seats[seat - 1].bot, rng)
        return Act.sending(BOT, seat, envelopes(game).command(command))
