"""The arithmetic of clocks, with time in the test's hands."""

import pytest

from tests.support.playing import clock
from tests.support.plugin import GAMES, PAPER, ROCK, first_to, throw
from tests.support.records import Offline, record_of, verdict_of
from turnlog.engine import Refusal
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.gameplay.play import legal_commands
from turnlog.match.model.actions import CLOCK, OPERATOR, SEAT
from turnlog.match.model.times import DAY, duration, millis
from turnlog.monopoly.v1 import monopoly_pb2 as monopoly
from turnlog.v1 import log_pb2 as log
from turnlog.v1.envelope_pb2 import Command, Options, State


def hands(**settings):
    return Offline(options=first_to(1000), clock=clock(**settings))


def deadlines(table):
    return {d.seat: millis(d.deadline) / 1000 for d in table.header.awaited}


def banks(table):
    return [millis(seat.bank) / 1000 for seat in table.header.clocks]


def first_legal(table, seat):
    game = table.match.head.config.game
    return envelopes(game).command(legal_commands(game, table.match.head.position, seat)[0])


def test_each_decision_gets_its_own_time_and_another_seats_move_does_not_extend_it():
    table = hands(seconds=10)
    table.send(4, 1, throw(ROCK))
    assert deadlines(table) == {2: 10}
    table.send(7, 2, throw(PAPER))
    assert deadlines(table) == {1: 17, 2: 17}


def test_the_bank_pays_for_time_beyond_the_free_time_and_gains_the_increment():
    table = hands(seconds=5, bank=60, increment=2)
    assert deadlines(table) == {1: 65, 2: 65}

    table.send(3, 1, throw(ROCK))
    table.send(25, 2, throw(PAPER))

    assert banks(table) == [62, 42]
    assert deadlines(table) == {1: 25 + 5 + 62, 2: 25 + 5 + 42}


def test_correspondence_play_counts_in_days():
    table = hands(seconds=3 * 86_400)

    assert table.tick(3 * 86_400 - 0.001) is None
    assert table.tick(3 * 86_400).actor == log.Actor(kind=CLOCK, seat=1)


def test_a_late_move_that_beats_the_clock_counts_and_empties_the_bank():
    table = hands(bank=10, increment=1)
    table.send(12, 1, throw(ROCK))

    assert banks(table) == [1, 10]
    assert table.tick(12).actor.seat == 2


def test_only_timeouts_in_a_row_count():
    table = hands(seconds=10, max_timeouts=2)
    for at, seat_1_moves in ((0, False), (10, True), (20, False), (30, False)):
        table.send(at, 2, throw(PAPER))
        if seat_1_moves:
            table.send(at + 10, 1, throw(ROCK))
        else:
            assert table.header.status == log.MATCH_STATUS_RUNNING
            table.tick(at + 10)

    assert (table.header.resigned.seat, table.header.result.winners) == (1, [2])
    assert verdict_of(record_of(table.entries)).valid


def test_a_pause_costs_no_time_however_long():
    table = hands(seconds=5, bank=60)
    table.act(10, OPERATOR, log.Paused())
    assert table.tick(9000) is None
    table.act(9010, OPERATOR, log.Resumed())

    assert deadlines(table) == {1: 9065, 2: 9065}
    table.send(9012, 1, throw(ROCK))
    assert banks(table) == [53, 60]


def test_a_credit_moves_the_deadlines_and_cannot_exceed_the_time_that_passed():
    table = hands(seconds=10)
    with pytest.raises(Refusal, match="GEN-15"):
        table.act(100, CLOCK, log.Credited(downtime=duration(100_001)))

    table.act(100, CLOCK, log.Credited(downtime=duration(96_000)))

    assert deadlines(table) == {1: 106, 2: 106}


def test_time_never_runs_backward_in_the_log():
    table = hands(seconds=10)
    table.send(5, 1, throw(ROCK))

    assert millis(table.send(2, 2, throw(ROCK)).time) == 5000


def test_under_version_2_a_match_is_abandoned_after_thirty_idle_days():
    table = Offline(engine_version=2)
    table.send(100, 1, throw(ROCK))

    assert table.tick(99 + 30 * DAY / 1000) is None
    assert table.tick(100 + 30 * DAY / 1000).result.reason == log.END_REASON_ABANDONED


def test_a_side_command_neither_closes_a_decision_nor_restarts_its_clock():
    table = Offline(
        "monopoly", options=Options(monopoly={"first_seat": 1}), clock=clock(seconds=30)
    )
    before = table.header.awaited[0]

    for seat in (1, 2):
        table.send(20, seat, Command(monopoly=monopoly.Command(request_pause={})))

    assert list(table.header.awaited) == [before]


def test_a_default_of_several_steps_is_several_entries_on_one_clock_and_one_timeout():
    opening = log.Opening(script=[1, 2, 3, 4, 5, 6])
    table = Offline("monza", opening=opening, scripted=True, clock=clock(seconds=30))

    steps = list(iter(lambda: table.tick(30), None))

    assert [header.awaited[0].timed_out for header in steps] == [True, False]
    assert [seat.timeouts for seat in table.header.clocks] == [1, 0]
    assert deadlines(table) == {2: 60}


def test_a_race_to_build_has_one_deadline_for_all_seats():
    opening = log.Opening(script=[1, 2, 5])
    table = Offline("monopoly_go", 3, opening, scripted=True, clock=clock(seconds=30))
    table.send(10, 1, first_legal(table, 1))
    table.send(25, 2, first_legal(table, 2))

    assert deadlines(table) == {1: 40, 3: 40}
    assert [table.tick(40).actor.seat for _ in range(2)] == [1, 3]


def with_seat_3_bankrupt(**terms):
    state = Offline("monopoly", 3, options=Options(monopoly={"first_seat": 1})).match.head.state
    state.common.players[2].cash, state.common.players[2].bankruptcy = 0, 1
    position = envelopes(GAMES["monopoly"]).wrap(state, State())
    return Offline("monopoly", 3, log.Opening(position=position), **terms)


def test_a_bankrupt_seat_does_not_keep_a_deserted_match_from_being_abandoned():
    table = with_seat_3_bankrupt(clock=clock(seconds=1, max_timeouts=20))
    while not table.match.head.is_over:
        table.tick(millis(table.header.due_time) / 1000)

    assert table.header.result.reason == log.END_REASON_ABANDONED


def test_a_bankrupt_player_leaves_without_resigning_or_a_bot():
    table = with_seat_3_bankrupt(substitute=log.BOT_STANDARD)

    assert table.act(0, SEAT, log.Left(seat=3), 3).left == log.Left(seat=3)
    assert table.send(0, 2, Command(resign={})).result.ranks == [1, 3, 2]
