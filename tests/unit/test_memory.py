import gc
import weakref

from turnlog.engine.match import Match
from turnlog.engine.moment import Moment
from turnlog.registry import installed_games
from turnlog.simulation import simulate
from turnlog.v1.log_pb2 import BOT_STANDARD


def test_a_live_match_gives_back_its_first_entry_without_holding_a_parsed_board():
    games = installed_games()
    first, second, *_ = simulate(games["monza"], [BOT_STANDARD] * 2, "seed")
    loaded = type(first).from_message(first.to_message())
    match, gone = Match.at(Moment.opening(games, loaded).after(second)), weakref.ref(loaded)

    del loaded
    gc.collect()

    assert gone() is None
    assert not match.now.terms.brief.HasField("options")
    assert match.now.first.hash == first.hash
    assert match.now.terms.created == first.header.created
