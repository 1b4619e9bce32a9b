"""Teams and scores under the general rules, in a card game of seats 1 and 3 against 2 and 4."""

import pytest

from tests.support.playing import clock
from tests.support.records import TRUSTED, Offline, forged, record_of
from tests.support.whist import WHIST, Whist, play_card, whist_pb2
from turnlog.audit.records.reading import read_record
from turnlog.audit.verify import verify
from turnlog.engine import Outcome, Refusal
from turnlog.engine.errors import GameFault
from turnlog.match.gameplay.catalog import Catalog
from turnlog.match.gameplay.results import turns_of_the_table
from turnlog.match.model.actions import OPERATOR, SEAT, Action
from turnlog.match.words.results import tell_result
from turnlog.testing import given, win_rate
from turnlog.v1 import log_pb2 as log

SPADES_TO_SEAT_2 = [[f"{rank}{suit}" for suit in "CSDH" for rank in "TJQKA"]]
TEAMS = [log.Team(seats=[1, 3]), log.Team(seats=[2, 4])]


def with_teams(*teams, **members):
    return type("Regrouped", (Whist,), {"seat_teams": lambda self, setup: teams, **members})()


def match_of(game=WHIST, **terms):
    return Offline(game, seats=4, **terms)


def resign(table, *seats):
    for seat in seats:
        table.act(0, SEAT, log.Resigned(seat=seat), seat)
    return table.header


def play_cards(table, cards):
    for _ in range(cards):
        head = table.match.head
        seat = head.decisions[0].seat
        table.send(0, seat, play_card(WHIST.default(head.position, seat).card))
    return table.header


def propose_a_tie(table, seat):
    return table.act(0, SEAT, log.Proposed(seat=seat, kind=log.PROPOSAL_KIND_TIE), seat)


def agree(table):
    while (proposal := table.header.proposal).awaited_seats:
        seat = proposal.awaited_seats[0]
        answer = log.Answered(seat=seat, proposal_id=proposal.proposal_id, accept=True)
        table.act(0, SEAT, answer, seat)
    return table.header.result


def test_partners_win_together_and_the_result_has_the_scores():
    table = given(WHIST, decks=SPADES_TO_SEAT_2)
    while not table.result:
        table.time_out()

    result = table.result
    assert (result.winners, result.ranks, result.scores) == ([2, 4], [3, 1, 3, 1], [0, 5, 0, 5])
    assert result.teams == TEAMS
    assert tell_result(result) == (
        "Seats 2 and 4 win as a team. Scores: 5 for seats 2 and 4; 0 for seats 1 and 3."
    )


def test_the_match_ends_when_a_whole_team_has_resigned_and_not_before():
    table = match_of()

    assert not resign(table, 1).HasField("result")
    result = resign(table, 3).result

    assert (result.rule, result.winners, result.ranks) == ("GEN-7", [2, 4], [4, 1, 3, 1])
    with pytest.raises(Refusal, match="GEN-2"):
        resign(table, 2)


def test_a_seat_that_resigned_does_not_share_its_partners_win():
    table = given(WHIST, decks=SPADES_TO_SEAT_2)
    table.resign(2)
    while not table.result:
        table.time_out()

    assert (table.result.winners, table.result.ranks) == ([4], [2, 4, 2, 1])


def test_forfeits_end_the_match_for_a_team_as_resigning_does():
    table = match_of(clock=clock(10, max_timeouts=1))
    resign(table, 3)

    result = table.tick(10).result

    assert (result.reason, result.winners) == (log.END_REASON_RESIGNATION, [2, 4])


def test_under_version_1_of_the_general_rules_each_seat_plays_for_itself():
    table = match_of(engine_version=1)

    assert not resign(table, 1, 3).HasField("result")
    assert resign(table, 2).result == log.Result(
        reason=log.END_REASON_RESIGNATION, rule="GEN-7", winners=[4], ranks=[4, 2, 3, 1]
    )


def test_partners_rank_by_the_best_of_them_that_stayed():
    def ended(*resigned):
        game = with_teams([1, 3], [2, 4], outcome=lambda self, position: Outcome("", [1, 2, 3, 4]))
        table = given(game)
        table.position.resigned = resigned
        return table.result.winners

    assert (ended(), ended(1)) == ([1, 3], [2, 4])


def test_seats_that_are_all_one_team_win_nothing_by_resigning():
    table = match_of(with_teams([1, 2, 3, 4]))

    assert not resign(table, 1, 2, 3).HasField("result")
    assert resign(table, 4).result.winners == []


def test_the_limit_of_entries_ranks_teams_and_gives_the_scores():
    result = play_cards(match_of(entry_limit=10), 4).result

    assert (result.rule, result.winners, sorted(result.scores)) == ("GEN-17", [], [0, 0, 1, 1])
    assert [rank == 1 for rank in result.ranks] == [score == 1 for score in result.scores]


def test_a_tie_takes_in_a_partner_who_is_out_of_play():
    game = with_teams([1, 3], [2, 4], out_of_play=lambda self, position: [3])
    table = match_of(game, allowed_proposals=[log.PROPOSAL_KIND_TIE])

    assert propose_a_tie(table, 1).proposal.awaited_seats == [2, 4]
    result = agree(table)

    assert (result.ranks, result.winners, result.teams) == ([1, 1, 1, 1], [], TEAMS)


def test_a_bot_leaves_a_tie_to_its_partner_and_a_team_of_bots_declines():
    table = match_of(allowed_proposals=[log.PROPOSAL_KIND_TIE], substitute=log.BOT_STANDARD)
    for seat in (3, 4):
        table.act(0, SEAT, log.Left(seat=seat), seat)

    assert propose_a_tie(table, 1).proposal.awaited_seats == [2]
    table.act(0, SEAT, log.Left(seat=2), 2)
    assert propose_a_tie(table, 1).closed_proposal.outcome == log.PROPOSAL_OUTCOME_DECLINED


def test_a_ruling_keeps_the_teams_and_drops_the_scores():
    table = match_of()
    play_cards(table, 20)

    result = table.append(0, ruling([1, 3, 1, 3])).result

    assert (result.teams, result.scores) == (TEAMS, [])


def ruling(ranks):
    return Action(OPERATOR, log.Ruled(ranks=ranks), note_digest=bytes(32))


@pytest.mark.parametrize(
    "change",
    [
        lambda result: result.scores.reverse(),
        lambda result: result.ClearField("scores"),
        lambda result: result.teams.reverse(),
        lambda result: result.winners.pop(),
    ],
)
def test_an_operator_who_alters_scores_or_teams_is_found_out(change):
    table = match_of()
    last = play_cards(table, 20).seq

    def verdict(entries):
        return verify(read_record(record_of(entries)), Catalog([WHIST]), TRUSTED)

    assert verdict(table.entries).result == table.header.result
    fault = verdict(forged(table.entries, last, lambda header, _: change(header.result))).fault
    assert (fault.seq, "the result" in fault.message) == (last, True)


@pytest.mark.parametrize("teams", [([1, 3], [2]), ([1, 2, 3], [3, 4]), ([1, 2, 3, 4], [])])
def test_faulty_teams_fail_the_creation_of_a_match(teams):
    with pytest.raises(GameFault, match="each seat in exactly one team"):
        match_of(with_teams(*teams))


def test_win_rate_counts_the_wins_of_the_bots_team():
    assert 0.2 < win_rate(WHIST, matches=20) < 0.8


def test_the_table_turns_only_as_far_as_keeps_partners_together():
    assert turns_of_the_table([], 3) == [0, 1, 2]
    assert turns_of_the_table([[1, 3], [2, 4]], 4) == [0, 1, 2, 3]
    assert turns_of_the_table([[1, 2], [3, 4]], 4) == [0, 2]
    assert turns_of_the_table([[1], [2, 3]], 3) == [0]


def test_a_deck_is_stacked_only_with_its_own_cards_and_only_at_a_shuffle():
    table = given(WHIST, decks=[["AS", "TH"]])

    assert table.state.hands[0].cards[:2] == ["AS", "TH"]
    with pytest.raises(GameFault, match="no 'AS' left"):
        given(WHIST, decks=[["AS", "AS"]])
    with pytest.raises(ValueError, match="No shuffle came"):
        table.play(1, whist_pb2.Play(card="AS"), decks=[["KS"]])
