"""What is said of a game that has no narration, and of a game with one number of seats."""

import pytest

from tests.support.whist import WHIST, whist_pb2
from turnlog.cli.output.rules_page import game_page
from turnlog.engine.proto_dict import phrase
from turnlog.match.describing import describe_game


@pytest.mark.parametrize(
    ("message", "told"),
    [
        (whist_pb2.Dealt(seat=1, cards=["9H", "AS"]), "Dealt: seat 1, cards 9H and AS"),
        (whist_pb2.Options(no_trumps=True), "Options: no trumps"),
        (whist_pb2.State(hands=[{"cards": ["AS", ""]}]), "State: hands (cards AS and ?)"),
        (whist_pb2.Play(card="A\x1bS"), r"Play: card 'A\x1bS'"),
    ],
)
def test_a_default_sentence_holds_no_python(message, told):
    assert phrase(message) == told


def test_one_number_of_seats_is_not_told_as_a_range():
    assert "For 4 seats." in game_page(describe_game(WHIST))
