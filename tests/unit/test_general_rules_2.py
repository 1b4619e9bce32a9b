"""What version 2 of the general rules corrects. Most cases also show what version 1 still does."""

import pytest

from tests.games.monopoly.town import town
from tests.games.monza import tracks
from tests.monopoly_common.tables import A, B, C, both_versions, offer
from tests.support.playing import clock
from tests.support.plugin import GAMES
from tests.support.records import MATCH_ID, Offline, record_of, verdict_of
from tests.support.tricks import (
    match_from,
    one_fleet_home,
    opening_of,
    play_default,
    race_to_build,
    shortage,
    walk_away,
)
from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.engine import Invalid, Refusal
from turnlog.engine.errors import GameFault
from turnlog.match.aggregate import Match
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.actions import CLOCK, OPERATOR, SEAT, Action
from turnlog.match.model.times import duration, millis
from turnlog.match.rules import clocks
from turnlog.monopoly.v1 import monopoly_pb2 as monopoly
from turnlog.testing.stalling import StalledMatch
from turnlog.v1 import log_pb2 as log
from turnlog.v1.envelope_pb2 import Command


def send(table, seconds, seat, command):
    return table.send(seconds, seat, envelopes(table.match.head.config.game).command(command))


def due(table):
    return millis(table.header.due_time) / 1000


def timeouts(table):
    return [seat.timeouts for seat in table.header.clocks]


def banks(table):
    return [millis(seat.bank) / 1000 for seat in table.header.clocks]


def is_valid(table):
    return verdict_of(record_of(table.entries)).valid


# A run of timeouts


@both_versions
def test_making_and_withdrawing_offers_does_not_end_a_run_of_timeouts(version):
    table = match_from(town(a=[1]), clock=clock(30), engine_version=version)
    missed = 0
    while missed < 18 and not table.match.head.resigned:
        seat, state = table.header.awaited[0].seat, table.match.head.state
        if seat != A:
            play_default(table, seat)
            continue
        if state.common.players[0].offers_made < 5:
            send(table, 0, A, offer(B, give={"deeds": [1]}))
            send(table, 0, A, parts.WithdrawOffer(id=state.common.last_offer_id + 1))
        table.tick(due(table))
        missed += 1

    assert missed == (3 if version == 2 else 18)
    assert is_valid(table)


@both_versions
def test_a_pause_of_ones_own_neither_ends_a_run_nor_earns_an_increment(version):
    table = town(at=[17, 17], a=[1])
    opening, options = opening_of(table)
    opening.script.extend([1, 2, 1, 2])
    settings = {"clock": clock(30, increment=5, max_timeouts=9), "engine_version": version}
    table = Offline("monopoly", 3, opening, options=options, scripted=True, **settings)
    table.tick(due(table))
    send(table, 0, A, monopoly.RequestPause())
    table.tick(due(table))
    assert (table.header.awaited[0].kind, timeouts(table)[0], banks(table)[0]) == (
        "pause",
        1 if version == 1 else 2,
        5,
    )

    send(table, 0, A, monopoly.EndPause())

    assert (timeouts(table)[0], banks(table)[0]) == ((2, 5) if version == 2 else (0, 10))


def test_an_answer_ends_the_run_and_so_does_a_side_command_that_pays_a_debt():
    opening, options = opening_of(town(cash=[150], a=[39]))
    opening.script.extend([1, 3])
    table = Offline("monopoly", 3, opening, options=options, scripted=True, clock=clock(30))
    table.tick(30)
    assert (table.header.awaited[0].kind, timeouts(table)[0]) == ("debt", 1)

    send(table, 31, A, monopoly.Mortgage(space=39))
    assert timeouts(table)[0] == 0
    table.tick(61)
    table.tick(91)
    assert timeouts(table)[:2] == [1, 1]


# Interruptions


def auction_a_house(table, seconds, street):
    """Seat 1 asks for a house, and the others let their bids time out."""
    send(table, seconds, A, monopoly.Build(streets=[street]))
    while not table.match.head.is_over and table.header.awaited[0].kind == "auction":
        table.tick(due(table))


@both_versions
def test_house_auctions_do_not_make_idle_rivals_forfeit(version):
    table = match_from(shortage(), clock=clock(30), engine_version=version)

    for street in (1, 3, 1):
        auction_a_house(table, 0, street)

    assert table.match.head.resigned == (() if version == 2 else (B, C))
    assert is_valid(table)


@both_versions
def test_house_auctions_do_not_empty_an_idle_rivals_bank(version):
    table = match_from(shortage(), clock=clock(bank=60), engine_version=version)

    auction_a_house(table, 10, street=1)

    assert banks(table) == ([50, 60, 60] if version == 2 else [50, 0, 0])


@both_versions
@pytest.mark.parametrize("builder", [A, B])
@pytest.mark.parametrize(("used", "left"), [(20, 70), (50, 40)])
def test_an_interrupted_decision_reopens_with_the_time_that_it_had_left(
    version, builder, used, left
):
    table = match_from(shortage(), clock=clock(30, bank=60), engine_version=version)
    send(table, used, builder, monopoly.Build(streets=[1 if builder == A else 37]))
    table.act(used, OPERATOR, log.Paused())
    table.act(1000, OPERATOR, log.Resumed())

    for _ in range(2):
        send(table, 1005, table.header.awaited[0].seat, parts.PassAuction())

    assert (table.header.awaited[0].seat, table.header.awaited[0].kind) == (A, "start")
    assert due(table) - 1005 == (left if version == 2 else 30 + min(left, 60))
    assert is_valid(table)


def stalled(seat, **versions):
    opening, options = opening_of(shortage())
    wanted = log.Created(seats=3, options=options, **versions)
    StalledMatch(GAMES["monopoly"], wanted, 0, opening).stall(seat)


@pytest.mark.parametrize("seat", [A, B, C])
def test_the_stalling_player_gets_its_way_in_a_shortage_under_version_1_only(seat):
    stalled(seat)
    stalled(seat, rules_version=1)
    with pytest.raises(AssertionError, match=r"outlasts its timeouts|makes another seat forfeit"):
        stalled(seat, rules_version=1, engine_version=1)


# Forfeiting together


@both_versions
def test_seats_that_share_their_last_deadline_forfeit_together_and_rank_equally(version):
    table = race_to_build(3, version)
    play_default(table, 2)

    result = walk_away(table)

    assert (result.winners, result.ranks) == ([2], [2, 1, 2] if version == 2 else [3, 1, 2])
    assert is_valid(table)


@both_versions
def test_if_every_seat_forfeits_at_once_the_last_in_order_does_not_win(version):
    table = Offline(clock=clock(30, max_timeouts=1), engine_version=version)

    result = walk_away(table)

    assert (result.rule, result.winners) == (("GEN-13", []) if version == 2 else ("GEN-7", [2]))


def test_the_defaults_of_a_joint_forfeit_keep_their_place_in_the_games_order():
    table = race_to_build(4, version=2, max_timeouts=2)
    play_default(table, 4)
    for seat in (1, 3):
        table.header.clocks[seat - 1].timeouts = 1

    assert table.tick(30).resigned == log.Resigned(seat=1, with_seats=[3])
    assert table.tick(30).actor.seat == 2

    events = [event.monopoly_go for entry in table.entries[-2:] for event in entry.body.events]
    assert [e.block_taken.seat for e in events if e.HasField("block_taken")] == [1, 2, 3]


def test_a_player_cannot_make_others_resign_with_it():
    with pytest.raises(Invalid, match="cannot make other seats forfeit"):
        race_to_build(3, version=2).act(0, SEAT, log.Resigned(seat=1, with_seats=[2]), 1)


# Settled wins


def one_car_home():
    table = tracks.drawn("|blue 1 |")
    tracks.drive(table, "6 white", "FINISH")
    return table


@both_versions
@pytest.mark.parametrize("settings", [{}, {"clock": clock(30)}], ids=["idle", "timeouts"])
def test_a_fleet_that_is_home_wins_though_the_others_walk_away(version, settings):
    table = match_from(one_fleet_home(), engine_version=version, **settings)

    result = walk_away(table)

    assert (result.winners, result.ranks[:1]) == (([1], [1]) if version == 2 else ([], []))
    assert is_valid(table)


@both_versions
def test_a_car_that_is_home_wins_though_a_rival_will_not_finish_the_round(version):
    result = walk_away(match_from(one_car_home(), engine_version=version))

    assert (result.rule, result.winners) == (("GEN-22", [1]) if version == 2 else ("GEN-14", []))


@both_versions
def test_the_limit_of_entries_does_not_take_a_settled_win(version):
    table = match_from(one_fleet_home(), entry_limit=7, engine_version=version)

    play_default(table, 2)

    assert table.header.result.ranks[0] == 1
    assert table.header.result.winners == ([1] if version == 2 else [])


def test_a_winner_that_leaves_keeps_its_win():
    table = match_from(one_fleet_home())
    table.act(0, SEAT, log.Left(seat=1), 1)
    table.send(0, 3, Command(resign={}))

    assert walk_away(table).ranks == [1, 2, 4, 2]


# Downtime


def lobby(version):
    wanted = log.Created(seats=2, lobby_timeout=duration(100_000), engine_version=version)
    return Match.create(GAMES["hands"], MATCH_ID, wanted, seed=bytes(32), time=0, salt=bytes(16))


def down_from_10_to_40(since):
    return max(0, 40_000 - max(since, 10_000))


def credit(match, time):
    if owed := clocks.downtime_owed(match.head, time, down_from_10_to_40):
        match.append(Action(CLOCK, log.Credited(downtime=duration(owed))), time, bytes(16))
    return owed


@both_versions
def test_a_lobby_gets_downtime_back_once_when_it_would_expire(version):
    match = lobby(version)
    assert credit(match, 50_000) == 0
    match.append(Action(SEAT, log.Joined(seat=1), 1), 50_000, bytes(16))

    assert credit(match, 100_000) == (30_000 if version == 2 else 0)
    assert (clocks.clock_action(match.head, 129_999) is None) == (version == 2)
    assert credit(match, 130_000) == 0
    assert clocks.clock_action(match.head, 130_000).change == log.Aborted()


@both_versions
def test_an_idle_match_gets_downtime_back_and_no_more(version):
    table = Offline(idle_timeout=duration(100_000), engine_version=version)

    assert [credit(table.match, time) for time in (99_999, 100_000)] == [0, 30_000 * (version - 1)]
    assert due(table) == (130 if version == 2 else 100)
    assert credit(table.match, 130_000) == 0
    assert is_valid(table)


def test_a_lobby_cannot_be_credited_more_than_its_age():
    match = lobby(version=2)
    credit(match, 100_000)

    with pytest.raises(Refusal, match="GEN-15"):
        match.append(Action(CLOCK, log.Credited(downtime=duration(70_001))), 100_000, bytes(16))


# A fault in the game


@pytest.mark.parametrize(
    ("version", "error", "is_called_off"),
    [
        (2, GameFault("It raised."), True),
        (2, Refusal("H-1", "The default is not legal."), True),
        (2, Refusal("GEN-17", "The match is full."), False),
        (1, GameFault("It raised."), False),
    ],
)
def test_only_the_games_own_failure_calls_a_match_off(version, error, is_called_off):
    head = Offline(clock=clock(30), engine_version=version).match.head

    assert (clocks.call_off_action(head, error) is not None) == is_called_off


def test_a_match_is_called_off_for_a_fault_only_by_the_clock_and_when_a_default_is_due():
    table, fault = Offline(clock=clock(30)), log.Aborted(game_fault=True)
    with pytest.raises(Refusal, match="GEN-23"):
        table.act(29, CLOCK, fault)
    with pytest.raises(Invalid):
        table.act(30, OPERATOR, fault)
    with pytest.raises(Invalid):
        Offline(clock=clock(30), engine_version=1).act(30, CLOCK, fault)

    assert table.act(30, CLOCK, fault).result.reason == log.END_REASON_GAME_FAULT
    assert is_valid(table)
