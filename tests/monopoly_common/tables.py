"""Arranges and reads the state that the games of deeds share."""

import pytest

from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.testing import given

A, B, C, D = 1, 2, 3, 4
CH, CC = parts.DECK_CHANCE, parts.DECK_COMMUNITY_CHEST

both_versions = pytest.mark.parametrize("version", [1, 2])


def arrange(game, *, seats=3, cash=(), at=(), a=(), b=(), c=(), d=(), rules_version=0, **options):
    """A match at A's first roll. `cash` and `at` go by seat; `a` to `d` are deeds."""
    options = game.messages.Options(**{"first_seat": A} | options)
    table = given(game, seats=seats, options=options, rules_version=rules_version)
    common = table.state.common
    for own, amount in zip(common.players, cash, strict=False):
        own.cash = amount
    for own, space in zip(common.players, at, strict=False):
        own.space = space
    for seat, deeds in enumerate((a, b, c, d), start=1):
        for deed in deeds:
            common.owners[deed] = seat
    return table


def seat(table, number):
    return table.state.common.players[number - 1]


def cash(table):
    return tuple(own.cash for own in table.state.common.players)


def deeds(table, number):
    return [deed for deed, owner in enumerate(table.state.common.owners) if owner == number]


def on_top(table, deck, card):
    cards = table.state.common.decks[deck - 1].cards
    cards.remove(card)
    cards.insert(0, card)


def give_jail_card(table, number, deck):
    table.state.common.decks[deck - 1].cards.remove(table.position.board.jail_cards[deck])
    seat(table, number).jail_cards.append(deck)


def lock_up(table, number, failed_rolls=0):
    own = seat(table, number)
    own.space, own.jailed, own.failed_rolls = 10, True, failed_rolls


def roll(table, *faces):
    return table.play(table.state.common.turn.seat, parts.Roll(), faces)


def end_turn(table):
    return table.play(table.state.common.turn.seat, parts.EndTurn())


def idle_turn(table):
    """Play a whole turn in which nothing happens: a roll that ends on Free Parking."""
    seat(table, table.state.common.turn.seat).space = 17
    roll(table, 1, 2)
    return end_turn(table)


def draw(table, deck, card):
    """The roller lands on Chance (22) or Community Chest (17), and draws this card."""
    on_top(table, deck, card)
    seat(table, table.state.common.turn.seat).space = 19 if deck == CH else 14
    return roll(table, 1, 2)


def offer(recipient, give=None, take=None, redeem=()):
    return parts.MakeOffer(recipient=recipient, give=give, take=take, redeem=redeem)


def trade(table, sender, recipient, give=None, take=None):
    table.play(sender, offer(recipient, give, take))
    return table.play(recipient, parts.AcceptOffer(id=table.state.common.last_offer_id))


def working(table, answer):
    """The explanation of the last payment, as (rule, sentence)."""
    return table.game.explain(table.position, answer.of(parts.Paid)[-1])
