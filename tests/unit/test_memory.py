import gc
import weakref

from turnlog.match.aggregate import Match
from turnlog.match.model.state import MatchState
from turnlog.registry import installed_games
from turnlog.simulation import simulate
from turnlog.v1.log_pb2 import BOT_STANDARD


def test_a_live_match_gives_back_its_first_entry_without_holding_a_parsed_board():
    games = installed_games()
    first, second, *_ = simulate(games["monza"], [BOT_STANDARD] * 2, "seed")
    loaded = type(first).from_message(first.to_message())
    match, gone = Match.at(MatchState.opening(games, loaded).after(second)), weakref.ref(loaded)

    del loaded
    gc.collect()

    assert gone() is None
    assert not match.head.config.settings.HasField("options")
    assert match.head.first.hash == first.hash
    assert match.head.config.created == first.header.created
