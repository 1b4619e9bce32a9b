"""Silence is no escape (GEN-40), and bots wait for a lone player (GEN-41)."""

import pytest

from tests.games.monopoly.town import BROWNS, town
from tests.monopoly_common.tables import A, B, C, offer
from tests.support.playing import clock
from tests.support.plugin import PAPER, ROCK, first_to, throw
from tests.support.records import Offline, forged, record_of, verdict_of
from tests.support.tricks import match_from, play_default, shortage
from turnlog.engine import Refusal
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.actions import BOT, CLOCK, OPERATOR, SEAT, Action
from turnlog.match.model.times import duration, millis
from turnlog.match.rules import clocks
from turnlog.monopoly.v1 import monopoly_pb2 as monopoly
from turnlog.v1 import log_pb2 as log

IDLE = duration(100_000)


def due(table):
    return millis(table.header.due_time) / 1000


def send(table, seconds, seat, command):
    return table.send(seconds, seat, envelopes(table.match.head.config.game).command(command))


def is_valid(table):
    return verdict_of(record_of(table.entries)).valid


def after_a_round(**terms):
    table = Offline(options=first_to(9), idle_timeout=IDLE, **terms)
    table.send(0, 1, throw(PAPER))
    table.send(0, 2, throw(ROCK))
    return table


def all_have_moved(table):
    """Each seat makes an offer, which leaves seat 1 to roll."""
    for seat, other, deed in ((A, B, 3), (B, C, 5), (C, A, 1)):
        send(table, 0, seat, offer(other, take={"deeds": [deed]}, give={"cash": 1}))
    return table


@pytest.mark.parametrize(("version", "winners"), [(2, []), (3, [1])])
def test_a_loser_who_stops_moving_forfeits(version, winners):
    table = after_a_round(engine_version=version)
    table.send(0, 1, throw(PAPER))

    assert table.tick(99.999) is None
    assert table.tick(100).result.winners == winners
    assert is_valid(table)


def test_the_time_runs_from_when_the_decision_opened():
    table = after_a_round()
    table.send(70, 1, throw(PAPER))

    assert due(table) == 100


def test_nobody_forfeits_before_everyone_has_moved():
    table = Offline(idle_timeout=IDLE)
    table.send(0, 1, throw(PAPER))

    assert table.tick(100).result.reason == log.END_REASON_ABANDONED


def test_if_every_seat_is_silent_the_match_is_abandoned():
    assert after_a_round().tick(100).result.reason == log.END_REASON_ABANDONED


def test_a_substitute_takes_a_silent_seat_and_its_player_can_return():
    table = after_a_round(substitute=log.BOT_STANDARD)
    table.send(0, 1, throw(PAPER))

    assert table.tick(100).bot_seated.seat == 2
    table.act(150, SEAT, log.Reclaimed(seat=2), 2)
    assert due(table) == 250
    assert is_valid(table)


def test_a_side_command_does_not_restart_the_time():
    table = all_have_moved(match_from(town(a=[1, 6], b=[3], c=[5]), idle_timeout=IDLE))

    send(table, 90, A, monopoly.Mortgage(space=6))

    assert table.tick(100).resigned.seat == A
    assert is_valid(table)


def test_a_rivals_interruption_neither_restarts_nor_uses_up_the_time():
    table = match_from(shortage(), idle_timeout=IDLE)
    send(table, 60, B, monopoly.Build(streets=[37]))
    while table.match.head.interruption:
        if (seat := table.header.awaited[0].seat) == B:
            play_default(table, seat)
        else:
            assert table.tick(due(table)).HasField("played")

    assert (table.header.awaited[0].seat, table.header.awaited[0].kind) == (A, "start")
    assert due(table) == millis(table.header.time) / 1000 + 40
    assert not table.match.head.resigned
    assert is_valid(table)


def test_an_interruption_of_ones_own_buys_no_time():
    table = match_from(shortage(), idle_timeout=IDLE)
    send(table, 60, A, monopoly.Build(streets=[BROWNS[0]]))
    assert table.match.head.interruption

    while table.header.awaited[0].seat != A:
        play_default(table, table.header.awaited[0].seat)

    assert due(table) == 100


def test_a_pause_is_not_silence():
    table = after_a_round()
    table.act(30, OPERATOR, log.Paused())
    table.act(530, OPERATOR, log.Resumed())

    assert due(table) == 600
    assert is_valid(table)


def test_an_outage_is_given_back_even_if_another_seat_has_moved_since():
    def downtime_since(time):
        return 20_000 * (time <= 10_000)

    table = after_a_round()
    table.send(50, 1, throw(PAPER))

    assert clocks.downtime_owed(table.match.head, 99_000, downtime_since) == 0
    assert clocks.downtime_owed(table.match.head, 100_000, downtime_since) == 20_000
    table.act(100, CLOCK, log.Credited(downtime=duration(20_000)))
    assert due(table) == 120
    assert clocks.downtime_owed(table.match.head, 120_000, downtime_since) == 0
    assert is_valid(table)


def taken_over(*, alone=True, **terms):
    """Seat 1 has run out of time at 30 seconds, and the substitute has its seat."""
    limit = clock(30, max_timeouts=1)
    table = Offline(
        "machi_koro", 3, clock=limit, substitute=log.BOT_STANDARD, idle_timeout=IDLE, **terms
    )
    for seat in (2, 3) if alone else (2,):
        table.act(0, SEAT, log.Left(seat=seat), seat)
    assert table.tick(30).bot_seated.seat == 1
    return table


def move_bot(table, seconds):
    head = table.match.head
    seat, game = head.decisions[0].seat, head.config.game
    command = envelopes(game).command(game.default(head.position, seat))
    return table.append(seconds, Action.sending(BOT, seat, command))


def test_bots_wait_for_a_lone_player_and_then_play_on():
    table = taken_over()

    assert (due(table), clocks.due_bot(table.match.head, 129_999)) == (130, 0)
    with pytest.raises(Refusal, match="waiting for the match's only player"):
        move_bot(table, 129)
    move_bot(table, 130)
    move_bot(table, 130)
    assert due(table) == 130
    assert is_valid(table)


def test_the_player_returns_to_a_fresh_clock():
    table = taken_over()

    table.act(120, SEAT, log.Reclaimed(seat=1), 1)

    assert (due(table), table.header.HasField("awaited_return")) == (150, False)
    assert is_valid(table)


def test_bots_do_not_wait_while_another_player_is_at_the_table_nor_under_version_2():
    assert due(taken_over(alone=False)) == due(taken_over(engine_version=2)) == 30


def test_bots_begin_to_wait_when_the_other_player_goes():
    table = taken_over(alone=False)

    table.act(31, SEAT, log.Left(seat=3), 3)

    assert due(table) == 131


def test_a_pause_and_an_outage_lengthen_the_wait():
    table = taken_over()
    table.act(40, OPERATOR, log.Paused())
    table.act(240, OPERATOR, log.Resumed())
    table.act(250, CLOCK, log.Credited(downtime=duration(5000)))

    assert due(table) == 335
    assert is_valid(table)


def test_bots_do_not_wait_for_a_player_who_may_no_longer_return():
    table = taken_over()
    for _ in range(3):
        assert table.match.head.bots_wait_until
        table.act(0, SEAT, log.Reclaimed(seat=1), 1)
        table.tick(due(table))

    assert not table.match.head.bots_wait_until


def test_a_record_of_version_3_holds_no_request_id():
    def verdict(version):
        entries = after_a_round(engine_version=version).entries
        return verdict_of(record_of(forged(entries, 5, lambda _, b: setattr(b, "request_id", "x"))))

    assert (verdict(2).valid, verdict(3).fault.seq) == (True, 5)
