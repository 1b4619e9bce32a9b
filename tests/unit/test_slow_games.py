"""The clock for each turn, vacations, given time and forced moves (GEN-45 to GEN-48)."""

from random import Random

import pytest

from tests.support.plugin import GAMES, PAPER, ROCK, first_to, throw
from tests.support.records import Offline, forged, record_of, verdict_of
from turnlog.engine import Invalid, Refusal
from turnlog.match.bots import bot_command
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.gameplay.play import legal_commands
from turnlog.match.model.actions import CLOCK, FORCED, OPERATOR, SEAT, Action
from turnlog.match.model.times import duration, millis
from turnlog.match.rules.forced import forced_action
from turnlog.monopoly.v1 import monopoly_pb2 as monopoly
from turnlog.v1 import log_pb2 as log
from turnlog.v1.envelope_pb2 import Options


def clock(max_timeouts=0, **seconds):
    times = {name: duration(value * 1000) for name, value in seconds.items()}
    return log.Clock(max_timeouts=max_timeouts, **times)


def hands(**seconds):
    return Offline(options=first_to(1000), clock=clock(**seconds))


def town(script=(1, 2, 2, 3), terms=(), **seconds):
    """Seat 1 starts, and its first roll lands on a deed."""
    return Offline(
        "monopoly",
        options=Options(monopoly=monopoly.Options(first_seat=1)),
        opening=log.Opening(script=script),
        scripted=True,
        clock=clock(**seconds),
        **dict(terms),
    )


def send(table, seconds, seat, kind):
    head = table.match.head
    legal = legal_commands(head.config.game, head.position, seat)
    command = next(each for each in legal if type(each).__name__ == kind)
    return table.send(seconds, seat, envelopes(head.config.game).command(command))


def deadlines(table):
    return {d.seat: millis(d.deadline) / 1000 for d in table.header.awaited}


def banks(table):
    return [millis(seat.bank) / 1000 for seat in table.header.clocks]


def away(table, seconds, seat, is_away=True):
    return table.act(seconds, SEAT, log.Vacation(seat=seat, away=is_away), seat)


def force(table, seat, seconds=0):
    return table.act(seconds, SEAT, log.ForcedMovesSet(seat=seat, enabled=True), seat)


def verifies(table):
    return verdict_of(record_of(table.entries)).valid


def test_one_allowance_covers_a_turn_and_its_auction_and_earns_one_increment():
    table = town(per_turn=100, bank=10, increment=7)
    send(table, 30, 1, "Roll")
    assert deadlines(table) == {1: 110}
    send(table, 50, 1, "Decline")
    while 1 in deadlines(table):
        send(table, 50, 1, "Bid")
    assert deadlines(table) == {2: 160}
    send(table, 90, 2, "Bid")
    assert deadlines(table) == {1: 150}
    send(table, 90, 1, "PassAuction")
    assert banks(table) == [10, 10]

    send(table, 145, 1, "EndTurn")

    assert banks(table) == [12, 17]
    assert deadlines(table) == {2: 145 + 100 + 17}
    assert verifies(table)


def test_an_absent_player_costs_one_allowance_and_one_timeout_for_a_whole_turn():
    table = town(per_turn=100)

    while table.tick(100):
        pass
    assert list(deadlines(table)) == [2]
    send(table, 120, 2, "Bid")
    while table.tick(120):
        pass

    assert [(d.seat, d.kind) for d in table.header.awaited] == [(2, "start")]
    assert sum(entry.header.actor.kind == CLOCK for entry in table.entries) >= 4
    assert [seat.timeouts for seat in table.header.clocks] == [1, 0]
    assert verifies(table)


def test_a_player_who_comes_back_within_the_turn_has_a_fresh_allowance():
    table = town(per_turn=100)
    table.tick(100)

    send(table, 100, 1, "Buy")

    assert deadlines(table) == {1: 200}
    assert not table.header.awaited[0].timed_out


def test_without_the_games_word_a_turn_is_a_run_of_decisions():
    table = Offline("machi_koro", clock=clock(per_turn=100))
    send(table, 40, 1, "Roll")
    assert deadlines(table) == {1: 100}
    send(table, 60, 1, "BuyNothing")
    assert deadlines(table) == {2: 160}


@pytest.mark.parametrize(
    ("terms", "reason"),
    [
        ({"clock": clock(per_turn=1, per_decision=1)}, "cannot be set with per_decision"),
        ({"clock": clock(vacation=1)}, "needs per_decision, per_turn or a bank"),
        ({"clock": clock(per_turn=1), "engine_version": 2}, "needs version 3"),
    ],
)
def test_a_clock_that_makes_no_sense_is_refused(terms, reason):
    with pytest.raises(Invalid, match=reason):
        Offline(**terms)


def test_a_vacation_stops_one_clock_and_then_lets_it_go_on_where_it_stood():
    table = hands(per_decision=10, vacation=100)
    away(table, 4, 1)
    assert deadlines(table) == {1: 110, 2: 10}
    table.send(5, 2, throw(ROCK))

    assert table.tick(109.999) is None
    assert table.tick(110).actor.seat == 1
    with pytest.raises(Refusal, match="used up"):
        away(table, 110, 1)
    assert verifies(table)


def test_a_move_ends_the_absence_and_keeps_the_rest():
    table = hands(bank=10, vacation=100)
    away(table, 4, 1)
    table.send(5, 2, throw(ROCK))

    table.send(34, 1, throw(PAPER))

    assert millis(table.header.clocks[0].vacation) == 70_000
    assert deadlines(table) == {1: 34 + 6, 2: 34 + 5}


def test_a_decision_that_opens_during_a_vacation_waits_for_its_end():
    table = hands(per_decision=10, vacation=100)
    table.send(1, 1, throw(ROCK))
    away(table, 2, 1)
    table.send(5, 2, throw(ROCK))
    assert deadlines(table) == {1: 112, 2: 15}

    away(table, 8, 1, False)

    assert deadlines(table) == {1: 18, 2: 15}


def test_going_and_coming_refills_nothing_and_cannot_fill_the_log():
    table = hands(per_decision=10, vacation=100)
    table.tick(10)
    table.send(10, 2, throw(ROCK))

    for _ in range(100):
        away(table, 19, 1)
        away(table, 19, 1, False)

    assert (deadlines(table)[1], table.header.clocks[0].timeouts) == (20, 1)
    with pytest.raises(Refusal, match="100 times"):
        away(table, 19, 1)


def test_a_pause_and_an_outage_cost_no_vacation():
    table = hands(per_decision=10, vacation=100)
    away(table, 4, 1)
    table.act(5, OPERATOR, log.Paused())
    table.act(1005, OPERATOR, log.Resumed())
    table.act(1100, CLOCK, log.Credited(downtime=duration(95_000)))

    assert deadlines(table) == {1: 1205, 2: 1105}
    away(table, 1100, 1, False)
    assert millis(table.header.clocks[0].vacation) == 99_000


def test_a_take_back_gives_no_vacation_back_and_leaves_an_absence_alone():
    terms = {"allowed_proposals": [log.PROPOSAL_KIND_TAKE_BACK]}
    table = town(terms=terms, per_turn=100, vacation=1000)
    send(table, 10, 1, "Roll")
    to_seq = table.header.seq
    send(table, 20, 1, "Buy")
    away(table, 30, 1)
    proposed = log.Proposed(seat=1, kind=log.PROPOSAL_KIND_TAKE_BACK, to_seq=to_seq)
    proposal_id = table.act(500, SEAT, proposed, 1).seq

    table.act(600, SEAT, log.Answered(seat=2, proposal_id=proposal_id, accept=True), 2)

    assert table.header.awaited[0].kind == "buy"
    assert deadlines(table) == {1: 1030 + 70}
    assert verifies(table)


def test_given_time_moves_the_deadline_and_ends_no_run_of_timeouts():
    table = hands(per_decision=10)
    table.tick(10)
    table.send(10, 2, throw(ROCK))

    table.act(15, OPERATOR, log.TimeGiven(seat=1, time=duration(60_000)), 1)

    assert deadlines(table) == {1: 80, 2: 20}
    assert table.header.clocks[0].timeouts == 1
    assert verifies(table)
    with pytest.raises(Refusal, match="no clock"):
        Offline().act(1, OPERATOR, log.TimeGiven(seat=1, time=duration(1000)), 1)


def test_a_forced_move_is_no_timeout_earns_nothing_and_ends_no_run_or_absence():
    table = Offline("machi_koro", clock=clock(per_decision=10, increment=5, vacation=100))
    table.tick(10)
    send(table, 10, 1, "BuyNothing")
    table.tick(20)
    table.tick(35)
    send(table, 35, 1, "Roll")
    send(table, 35, 1, "BuyNothing")
    away(table, 35, 2)
    earlier = table.header.clocks[1]

    assert millis(force(table, 2, 36).due_time) == 36_000
    assert table.tick(10**6) is None
    header = table.append(37, forced_action(table.match.head))

    assert header.actor == log.Actor(kind=FORCED, seat=2)
    assert header.clocks[1] == earlier
    assert earlier.timeouts == 2
    assert verifies(table)


def test_a_forced_move_does_not_restart_the_idle_time():
    table = Offline("machi_koro")
    first = table.header.awaited[0].idle_deadline
    force(table, 1, 1000)

    header = table.append(1000, forced_action(table.match.head))

    assert header.awaited[0].idle_deadline == first
    assert 1 in header.idle.unmoved_seats


def test_nothing_is_forced_while_an_offer_or_a_proposal_awaits_the_seat():
    table = town(terms={"allowed_proposals": [log.PROPOSAL_KIND_TIE]}, per_turn=100)
    table.act(0, SEAT, log.Proposed(seat=2, kind=log.PROPOSAL_KIND_TIE), 2)
    assert not force(table, 1).awaited[0].forced
    answer = log.Answered(seat=1, proposal_id=table.header.proposal.proposal_id)
    assert table.act(0, SEAT, answer, 1).awaited[0].forced
    table.append(0, forced_action(table.match.head))
    send(table, 0, 1, "Buy")
    assert table.header.awaited[0].forced

    assert not send(table, 0, 2, "MakeOffer").awaited[0].forced


def test_the_operator_cannot_pass_off_a_move_or_a_timeout_as_forced():
    table = Offline("machi_koro", clock=clock(per_decision=10))
    table.tick(10)

    def as_forced(header, body):
        header.actor.kind = FORCED

    verdict = verdict_of(record_of(forged(table.entries, table.header.seq, as_forced)))

    assert not verdict.valid


@pytest.mark.parametrize(
    "game", ["aeroplane_chess", "machi_koro", "monopoly", "monopoly_go", "monopoly_space", "monza"]
)
def test_in_every_game_only_a_choiceless_and_harmless_move_is_forced(game):
    table, rng, forced = Offline(game, seats=3, clock=clock(per_turn=100)), Random(1), 0
    for seat in (1, 2, 3):
        force(table, seat)

    while not (head := table.match.head).is_over and head.seq < 400:
        rules, action = GAMES[game], forced_action(head)
        if action is None:
            seat = head.header.awaited[0].seat
            command = bot_command(rules, head.position, seat, log.BOT_RANDOM, rng)
            action = Action.sending(SEAT, seat, envelopes(rules).command(command))
        else:
            forced, legal = forced + 1, legal_commands(rules, head.position, action.seat)
            [answer] = [
                c for c in legal if not rules.is_side_command(head.position, action.seat, c)
            ]
            assert not rules.action(head.position, action.seat, answer).confirmation
        table.append(head.seq, action)

    assert forced > 5
    assert verifies(table)
