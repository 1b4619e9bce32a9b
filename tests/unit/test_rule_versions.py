"""A match is judged by the version that it pins, in every method of its game."""

import pytest

from tests.support.plugin import PAPER, ROCK, Hands, first_to, hands_pb2, throw
from tests.support.records import TRUSTED, Offline, record_of
from turnlog.audit.records.reading import read_record
from turnlog.audit.records.replay import frames
from turnlog.audit.verify import verify
from turnlog.engine import Invalid, require_range
from turnlog.engine.errors import Unsupported
from turnlog.match.aggregate import Match
from turnlog.match.gameplay.catalog import Catalog
from turnlog.match.model.state import MatchState
from turnlog.testing import given


class SecondHands(Hands):
    """Refuses short matches, counts ten to a point, and tells nobody of a throw."""

    rules_version = 2

    def for_version(self, version):
        return Hands() if version == 1 else self

    def prepare(self, options, seats):
        require_range(options.target, 5, 100, "target")

    def evolve(self, state, fact):
        super().evolve(state, fact)
        if isinstance(fact, hands_pb2.RoundWon):
            state.points[fact.seat - 1] += 9 * fact.points

    def redact(self, fact, viewer):
        return None if isinstance(fact, hands_pb2.Thrown) else fact


UPGRADED = Catalog([SecondHands()])


def loaded(entries, games):
    match_state = MatchState.opening(games, entries[0])
    for entry in entries[1:]:
        match_state = match_state.after(entry)
    return match_state


def play_round(table):
    table.send(0, 1, throw(PAPER))
    table.send(0, 2, throw(ROCK))


def test_a_stricter_version_2_still_loads_plays_on_and_verifies_a_match_of_version_1():
    table = Offline(options=first_to(2))
    play_round(table)
    stored = table.entries

    table.match = Match.at(loaded(stored, UPGRADED), table.match.seed)
    assert table.match.head.state.points == [1, 0]
    play_round(table)
    record = read_record(record_of(stored + table.entries))

    verdict = verify(record, UPGRADED, TRUSTED)
    assert (verdict.valid, verdict.result.winners) == (True, [1])
    told = [s.text for frame in frames(record, UPGRADED, 2) for s in frame.sentences]
    assert sum("hrown" in text for text in told) == 4


def test_a_scenario_is_judged_by_the_latest_version_unless_it_names_another():
    won, short = hands_pb2.RoundWon(seat=1, points=1), hands_pb2.Options(target=2)

    with pytest.raises(Invalid, match="target"):
        given(SecondHands(), options=short)
    with pytest.raises(Unsupported, match="version 3"):
        given(SecondHands(), rules_version=3)
    assert given(SecondHands(), won, options=short, rules_version=1).state.points == [1, 0]
    assert given(SecondHands(), won, options=hands_pb2.Options(target=50)).state.points == [10, 0]


def test_matches_of_one_version_share_their_rules_and_their_setup():
    entries = Offline(options=first_to(2)).entries

    one, other = loaded(entries, UPGRADED).config, loaded(entries, UPGRADED).config

    assert one.game is other.game
    assert one.setup is other.setup
