import pytest
from turnlog_pig import pig_pb2 as pb
from turnlog_pig.version_2 import PigVersion2

from turnlog.engine import Invalid
from turnlog.testing import given


def test_only_a_match_of_version_1_can_be_won_with_one_roll():
    with pytest.raises(Invalid, match="target"):
        given(PigVersion2(), options=pb.Options(target=5))
    table = given(PigVersion2(), options=pb.Options(target=5), rules_version=1)

    table.play(1, pb.Roll(), dice=[6])
    table.play(1, pb.Hold())

    assert table.result.winners == [1]
