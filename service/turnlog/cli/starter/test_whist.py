from pathlib import Path

import pytest
from turnlog_whist import Whist
from turnlog_whist import whist_pb2 as pb

from turnlog.testing import conformance_cases, given

RECORDS = Path(__file__).parent / "records"


@pytest.mark.parametrize("case", conformance_cases(Whist(), records=RECORDS), ids=str)
def test_conformance(case):
    case.run()


def test_a_seat_follows_suit_if_it_can():
    first_hand, second_hand = ["AH", "KH", "QH", "JH", "TC"], ["TH", "AS"]
    table = given(Whist(), decks=[first_hand + second_hand])

    table.play(1, pb.Play(card="AH"))

    assert table.when(2, pb.Play(card="AS")).refused_by == "WHIST-2"
    assert table.when(2, pb.Play(card="TH")).facts == [pb.Played(seat=2, card="TH")]
