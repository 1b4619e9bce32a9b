import pytest
from turnlog_pig import Pig
from turnlog_pig import pig_pb2 as pb

from turnlog.testing import conformance_cases, given


@pytest.mark.parametrize("case", conformance_cases(Pig()), ids=str)
def test_conformance(case):
    case.run()


def test_only_a_pot_with_points_can_be_held():
    empty, filled = given(Pig()), given(Pig(), pb.Rolled(seat=1, face=4))

    assert empty.when(1, pb.Hold()).refused_by == "PIG-2"
    assert filled.when(1, pb.Hold()).facts == [pb.Banked(seat=1, points=4), pb.TurnStarted(seat=2)]


def test_a_one_loses_the_pot():
    table = given(Pig(), pb.Rolled(seat=1, face=4))

    table.play(1, pb.Roll(), dice=[1])

    assert (table.state.pot, table.awaited) == (0, [(2, "turn")])
