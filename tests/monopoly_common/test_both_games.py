"""What must hold of every game of deeds, over seeded play with plenty of side commands."""

from random import Random

import pytest

from tests.games.monopoly.town import GAME as MONOPOLY
from tests.games.monopoly_space.orbit import GAME as SPACE
from tests.monopoly_common.tables import B, C, D, arrange, idle_turn, roll
from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.engine import SPECTATOR
from turnlog.match.bots import bot_command
from turnlog.monopoly.v1.monopoly_pb2 import PotSeeded
from turnlog.monopoly_space.v1 import monopoly_space_pb2 as space
from turnlog.testing import Scenario
from turnlog.v1.log_pb2 import BOT_RANDOM, BOT_STANDARD

each_game = pytest.mark.parametrize("game", [MONOPOLY, SPACE], ids=lambda game: game.id)


def entries(game, commands=600):
    """Each table and answer, in a four-seat match on the default options and on each variant."""
    for seed, options in enumerate([None, *game.variants(4)]):
        table, rng = Scenario(game, 4, options, seed=seed, strict=False), Random(seed)
        yield table, table.opening
        for _ in range(commands):
            if table.result:
                break
            seat, bot = table.decisions[0].seat, rng.choice([BOT_RANDOM, BOT_STANDARD])
            yield table, table.play(seat, bot_command(game, table.position, seat, bot, rng))


def paid_out_by_the_bank(fact):
    match fact:
        case PotSeeded():
            return fact.amount
        case parts.TableSet():
            return fact.seats * fact.cash
        case parts.Paid() if not fact.payment.pot:
            return fact.payment.amount * ((fact.payment.payer == 0) - (fact.payment.payee == 0))
        case parts.WentBankrupt() if not fact.creditor:
            return -fact.goods.cash
    paid = sum(getattr(fact, field, 0) for field in ("paid", "principal", "interest"))
    return getattr(fact, "received", 0) - paid


def resources_from_the_bank(fact):
    bank = space.Holder()
    match fact:
        case space.ResourcesBought():
            return fact.count
        case space.ResourceDelivered():
            return 1
        case space.ResourcesMoved():
            return fact.count * ((fact.giver == bank) - (fact.taker == bank))
        case space.DomeBuilt():
            return -fact.resources
        case parts.WentBankrupt() if not fact.creditor:
            return -fact.goods.resources
    return 0


@each_game
def test_money_and_resources_are_conserved_in_every_entry_counting_the_bank(game):
    for table, answer in entries(game):
        if answer is table.opening:
            money = resources = 0
        money += sum(map(paid_out_by_the_bank, answer.facts))
        resources += sum(map(resources_from_the_bank, answer.facts))
        state, players = table.state, table.state.common.players
        assert sum(own.cash for own in players) + getattr(state, "pot", 0) == money
        assert sum(own.resources for own in players) + sum(getattr(state, "piles", [])) == resources


@each_game
def test_the_working_of_every_payment_ends_in_its_amount(game):
    for table, answer in entries(game):
        for paid in answer.of(parts.Paid):
            last_step = game.explain(table.position, paid)[-1]
            assert last_step.text.endswith(f"${paid.payment.amount:,}.")


@each_game
@pytest.mark.parametrize("viewer", [SPECTATOR, 1, 2])
def test_two_deals_look_the_same_until_a_card_is_drawn(game, viewer):
    options = game.messages.Options(first_seat=1)
    one, other = (Scenario(game, 2, options, seed=seed) for seed in (1, 2))

    def seen(table):
        told = [game.describe(table.position, fact) for fact in table.opening.facts]
        facts = [game.redact(fact, viewer) for fact in table.opening.facts]
        canvas = game.draw_board(table.position)
        game.draw(table.position, canvas)
        return table.view(viewer), facts, told, game.show(table.position), canvas.svg()

    assert one.state.common.decks != other.state.common.decks
    assert seen(one) == seen(other)


@each_game
def test_the_terminal_table_fits_100_columns(game):
    for table, _ in entries(game, commands=150):
        assert max(map(len, game.show(table.position).splitlines())) <= 100


@pytest.mark.rules("MON-72", "SPC-68")
@each_game
def test_a_seat_that_resigns_ranks_below_one_that_was_bankrupt_before_it(game):
    table = arrange(game, seats=4, cash=[0, 900, 900, 10], round_limit=1)
    roll(table, 1, 3)
    table.time_out()
    table.resign(C)
    for _ in (B, D):
        idle_turn(table)
    assert table.result.ranks == [3, 1, 4, 2]
