"""Builds a position from a list of what each town holds."""

from collections import Counter

from turnlog.games.machi_koro import MachiKoro
from turnlog.machi_koro.v1 import machi_koro_pb2 as pb
from turnlog.testing import given

GAME = MachiKoro()
A, B, C, D = 1, 2, 3, 4


def towns(*coins, a="", b="", c="", d="", **options):
    """One seat for each number of coins. Each town has its starting cards plus those named."""
    table = given(GAME, seats=len(coins), options=pb.Options(**options))
    for town, purse, cards in zip(table.state.towns, coins, (a, b, c, d), strict=False):
        town.coins = purse
        for card, number in Counter(cards.split()).items():
            if card in table.position.board.landmarks:
                town.landmarks.append(card)
            else:
                town.establishments[card] += number
                table.state.supply[card] -= number
    return table


def roll(table, *faces):
    return table.play(table.state.roller, pb.Roll(two_dice=len(faces) == 2), faces)


def coins(table):
    return tuple(town.coins for town in table.state.towns)


def cards(table, seat):
    return dict(table.state.towns[seat - 1].establishments)


def payments(answer):
    return [(p.payer, p.payee, p.establishment, p.amount) for p in answer.of(pb.IncomePaid)]
