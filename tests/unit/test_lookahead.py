"""The bot API plays by the referee's rules, and knows no more than its seat."""

from collections import Counter
from random import Random

import pytest

from tests.support.plugin import HANDS
from tests.support.whist import WHIST, whist_pb2
from turnlog.engine import Refusal, copy_of
from turnlog.engine.errors import Unsupported
from turnlog.machi_koro.v1 import machi_koro_pb2 as mk
from turnlog.match.gameplay.play import seen_by
from turnlog.registry import installed_games
from turnlog.simulation import Lookahead, MonteCarlo, Player, simulate
from turnlog.testing import Scenario, given
from turnlog.testing.probes import any_command
from turnlog.v1.log_pb2 import BOT_RANDOM

GAMES = [*installed_games(), WHIST]
MACHI_KORO = installed_games()["machi_koro"]
every_game = pytest.mark.parametrize("game", GAMES, ids=lambda game: game.id)


@every_game
def test_each_step_that_draws_nothing_leads_where_the_referee_does(game):
    table, rng, compared = Scenario(game, game.seats[-1] if game is WHIST else 3), Random(1), 0
    for number in range(120):
        if number == 10:
            table.resign(2)
        if table.result:
            break
        seat, command = any_command(game, table.position, rng)
        line, draws = Lookahead(game, table.position, rng), table._draws
        assert (line.legal(seat), line.decisions) == (table.legal(seat), table.decisions)
        line.step(seat, command)
        table.play(seat, command)
        if table._draws == draws:
            assert (line.position.state, line.result) == (table.state, table.result)
            compared += 1

    assert compared > 5


@every_game
def test_a_rollout_from_a_view_stays_valid_and_leaves_its_start_alone(game):
    view = seen_by(game, given(game).position, 1)
    start = Lookahead.from_view(game, view, 1, Random(1))
    before, line = copy_of(start.position.state), start.copy()

    played = line.rollout(limit=300)

    game.check(line.position)
    assert (played == 300) != (line.result is not None)
    assert (start.position.state, start.view(1).state) == (before, view.state)


def test_each_guess_deals_the_hidden_cards_anew_and_keeps_the_seats_own():
    table, rng = given(WHIST), Random(1)
    view = seen_by(WHIST, table.position, 1)

    guesses = [Lookahead.from_view(WHIST, view, 1, rng).position.state for _ in range(10)]

    assert all(guess.hands[0] == table.state.hands[0] for guess in guesses)
    assert len({str(guess.hands[1]) for guess in guesses}) == 10


def test_a_copy_has_fresh_dice_unless_it_is_given_the_same():
    start = Lookahead(MACHI_KORO, given(MACHI_KORO).position, Random(1))

    def rolled(line):
        line.step(1, mk.Roll())
        return line.position.state.dice[0]

    assert {rolled(start.copy()) for _ in range(60)} == {1, 2, 3, 4, 5, 6}
    assert len({rolled(start.copy(Random(7))) for _ in range(10)}) == 1


def test_a_refused_step_changes_nothing_and_an_ended_match_takes_none():
    line = Lookahead(WHIST, given(WHIST, decks=[["AS"]]).position, Random(1))
    before = line.position

    with pytest.raises(Refusal, match="GEN-1"):
        line.step(2, whist_pb2.Play(card="AS"))
    assert line.position is before
    assert line.rollout() == 20
    with pytest.raises(Refusal, match="GEN-2"):
        line.step(1, whist_pb2.Play(card="AS"))


def test_a_game_with_secrets_needs_sample_hidden():
    with pytest.raises(Unsupported, match="no `sample_hidden`"):
        MonteCarlo(HANDS)


@pytest.mark.parametrize("phase", [mk.PHASE_ROLL, mk.PHASE_BUY, mk.PHASE_SWAP])
def test_machi_koro_draws_each_legal_command_as_often_as_any_other(phase):
    table, rng = given(MACHI_KORO, seats=3, options=mk.Options(beginner_limit=True)), Random(1)
    own = table.state.towns[0]
    own.coins, own.establishments["bakery"], table.state.supply["ranch"] = 4, 2, 0
    own.landmarks.append("train_station")
    table.state.phase = phase
    legal = [repr((type(command), command)) for command in table.legal(1)]

    drawn = (MACHI_KORO.random_command(table.position, 1, rng) for _ in range(300 * len(legal)))
    counts = Counter(repr((type(command), command)) for command in drawn)

    assert sorted(counts) == sorted(legal)
    assert 240 < min(counts.values()) <= max(counts.values()) < 360


@every_game
def test_the_monte_carlo_bot_makes_legal_moves_in_every_game(game):
    table, bot = given(game), MonteCarlo(game, effort=30, horizon=4)
    for number in range(15):
        seat = table.decisions[0].seat
        view = seen_by(game, table.position, seat)
        command = bot(view, seat, Random(number))

        assert command == bot(view, seat, Random(number))
        table.play(seat, command)


def test_the_monte_carlo_bot_takes_a_win_that_its_policy_passes_over():
    table = given(MACHI_KORO)
    own = table.state.towns[0]
    own.coins, table.state.phase = 22, mk.PHASE_BUY
    own.landmarks.extend(["train_station", "shopping_mall", "amusement_park"])

    def idle(position, seat, rng):
        is_buying = position.state.phase == mk.PHASE_BUY
        return mk.BuyNothing() if is_buying else MACHI_KORO.default(position, seat)

    bot = MonteCarlo(MACHI_KORO, effort=400, horizon=6, policy=idle)
    assert bot(table.position, 1, Random(1)) == mk.Build(landmark="radio_tower")


def test_the_monte_carlo_bot_beats_random_play_at_a_plug_in_with_hidden_hands_and_teams():
    bot = Player("monte_carlo", MonteCarlo(WHIST, effort=300))
    won = 0
    for match in range(40):
        bots = [bot, BOT_RANDOM] * 2 if match % 2 else [BOT_RANDOM, bot] * 2
        winners = simulate(WHIST, bots, str(match // 2))[-1].header.result.winners
        won += bots[winners[0] - 1] is bot

    assert won > 20
