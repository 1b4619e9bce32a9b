import pytest

from benchmarks.monopoly_figures import bot_match, roll_endings, standard_errors
from tests.games.monopoly.town import GAME
from turnlog.testing import win_rate


def test_rolls_end_where_truman_collins_says_they_do():
    errors = standard_errors(roll_endings(matches=20))
    # By chance alone, one of the 40 shares is 3.5 standard errors out in 1 run in 50.
    assert max(errors) < 3.5


@pytest.mark.parametrize("seats", [2, 4])
def test_nine_in_ten_matches_between_bots_end_by_bankruptcy(seats):
    endings = [bot_match(GAME, seats, seed).result.rule for seed in range(10)]
    assert endings.count("MON-64") >= 9


def test_the_bot_beats_random_play():
    assert win_rate(GAME, matches=20) >= 0.8
