"""A program that uses the paths, names and arguments of version 1 still runs."""

import subprocess
import sys

PROGRAM = """
import turnlog.engine.match
from turnlog import engine
from turnlog.engine.acts import OPERATOR, Act
from turnlog.engine.bots import bot_act
from turnlog.engine.moment import Moment
from turnlog.engine.views import sight
from turnlog.registry import installed_games
from turnlog.v1.log_pb2 import BOT_RANDOM, BotSeated, Created, Started
from random import Random

Match, given = turnlog.engine.match.Match, {"time": 5, "salt": bytes(16)}
match = Match.create(installed_games()["monza"], "m", Created(seats=2), seed=bytes(32), **given)
for seat in (1, 2):
    match.append(act=Act(OPERATOR, BotSeated(seat=seat, bot=BOT_RANDOM), seat), **given)
match.append(Act(OPERATOR, Started()), **given)
match = Match.at(moment=match.now, seed=match.seed)
now = match.append(bot_act(moment=match.now, seat=match.now.asks[0].seat, rng=Random(0)), **given)
assert isinstance(now, Moment) and sight(moment=now, viewer=1).events
print(now.seq, now.terms.brief.game, now.origin.time, engine.words.count(2, "die", "dice"))
"""


def test_a_program_of_version_1_plays_a_move():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)

    assert (done.stdout, done.stderr) == ("5 monza 5 2 dice\n", "")
