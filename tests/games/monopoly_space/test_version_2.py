"""What version 2 of the rules corrects. Each case also shows what version 1 still does."""

import pytest

from tests.games.monopoly_space.orbit import BROWNS, ORANGES, orbit
from tests.monopoly_common.tables import A, B, C, both_versions, cash, deeds, lock_up, offer, roll
from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.monopoly_space.v1 import monopoly_space_pb2 as pb


def owing_120(money, version):
    table = orbit(cash=[money], at=[16], a=BROWNS, b=ORANGES, domes=[0, 1], rules_version=version)
    roll(table, 1, 2)
    table.play(B, parts.ClaimRent())
    return table


@pytest.mark.rules("SPC-61")
@both_versions
def test_a_ruined_seat_cannot_sell_its_deeds_from_under_its_creditor(version):
    table = owing_120(59, version)
    is_listed = pb.SellDeed(space=1) in table.legal(A)

    refusals = [table.when(A, pb.SellDeed(space=deed)).refused_by for deed in BROWNS]
    table.play(A, parts.DeclareBankruptcy())

    if version == 2:
        assert (is_listed, refusals, deeds(table, B)) == (
            False,
            ["SPC-61"] * 2,
            [*BROWNS, *ORANGES],
        )
    else:
        assert (is_listed, refusals, deeds(table, B)) == (True, [None] * 2, [*ORANGES])


@pytest.mark.rules("SPC-61")
def test_a_seat_that_can_just_pay_still_sells():
    table = owing_120(60, version=2)

    for deed in BROWNS:
        table.play(A, pb.SellDeed(space=deed))

    assert cash(table) == (0, 1020, 900)


@pytest.mark.rules("SPC-60")
@both_versions
def test_a_trade_must_leave_the_fine_and_the_rent_that_a_third_roll_leads_to(version):
    table = orbit(cash=[40], a=BROWNS, b=ORANGES, rules_version=version)
    lock_up(table, A, failed_rolls=2)
    roll(table, 4, 5)

    short = table.when(A, offer(C, give={"deeds": BROWNS}, take={"cash": 89}))

    assert short.refused_by == ("SPC-60" if version == 2 else None)
    if version == 2:
        table.play(A, offer(C, give={"deeds": BROWNS}, take={"cash": 90}))
