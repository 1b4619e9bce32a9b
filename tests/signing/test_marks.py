"""GEN-35, GEN-36, GEN-43 and GEN-44 under version 3, on the aggregate."""

from statistics import mean

import pytest

from tests.signing.test_rules import refused, seats_in
from tests.support.dishonest import PASS, ROLL, Operator, under_way, with_one_link_out
from tests.support.keyed import KeyedTable
from tests.support.playing import clock
from tests.support.plugin import GAMES, PAPER, ROCK, throw
from tests.support.records import Offline
from turnlog.engine import copy_of
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.actions import CLOCK, SEAT, Action
from turnlog.match.model.times import duration, millis
from turnlog.match.rules.clocks import downtime_owed
from turnlog.match.views import fill_view
from turnlog.v1 import log_pb2 as log
from turnlog.v1.envelope_pb2 import Command, State
from turnlog.v1.match_pb2 import View


@pytest.mark.parametrize("game", [game.id for game in GAMES])
def test_each_answer_that_a_view_offers_takes_the_due_link_and_only_a_dial_draws_without(game):
    table, unlinked = KeyedTable(game, links=2000).start(), set()
    while (awaited := table.head.header.awaited) and table.head.seq < 500:
        decision, view = table.rng.choice(awaited), View()
        fill_view(view, table.head, decision.seat)
        command, device = table.rng.choice(view.legal_commands), table.device(decision.seat)
        move = table.move(decision.seat, command)
        if command.offered_for.decision_id and device.due_link:
            table.linked(move, device.release(device.due_link))

        entry = table.append(move)

        assert device.links - device.used == table.head.signing.seats[decision.seat - 1].links_left
        if entry.body.draws and not entry.header.link:
            unlinked.add(decision.kind)

    assert unlinked <= ({"dial"} if game == "monopoly_go" else set())
    assert seats_in(table)


def test_a_match_without_chains_has_no_marks():
    assert not Offline("machi_koro").header.awaited[0].may_draw
    assert KeyedTable().start().head.header.awaited[0].may_draw


def test_a_rivals_link_that_comes_after_a_link_fell_due_does_not_change_its_dice():
    def face(seed, rival_shows_a_link):
        table = KeyedTable("hands", seed=seed).start()
        rival = table.move(2, throw(ROCK))
        table.append(
            table.linked(rival, table.device(2).release(2)) if rival_shows_a_link else rival
        )
        return table.send(table.move(1, throw(ROCK))).body.draws[0].value

    assert all(face(seed, True) == face(seed, False) for seed in range(12))


def test_a_timeout_spends_the_link_unshown_and_the_next_one_follows_it():
    table = under_way()
    device, used = table.device(1), table.device(1).used
    while table.on_turn == 1:
        table.time_out()

    entry = table.play(2).send(table.move(1, ROLL))

    assert entry.header.link == device.link(used + 2)
    assert seats_in(table.call_off())[0].dice_without_link == 1


def test_no_take_back_passes_a_spent_link_even_if_nothing_was_drawn():
    def undoable_after_keeping_a_roll(**terms):
        state = copy_of(KeyedTable().start().head.state)
        state.towns[0].landmarks.append("radio_tower")
        opening = log.Opening(position=envelopes(GAMES["machi_koro"]).wrap(state, State()))
        kinds = [log.PROPOSAL_KIND_TAKE_BACK]
        table = KeyedTable(opening=opening, allowed_proposals=kinds, **terms).start()
        for command in (ROLL, Command(machi_koro={"keep": {}})):
            table.send(table.move(1, command))
        return bool(table.head.undoable)

    assert undoable_after_keeping_a_roll(engine_version=2)
    assert not undoable_after_keeping_a_roll()


def cheated_mean(version, rolls=300):
    """The operator holds seat 2, and asks seat 1 for its link at every move. It then picks the
    way through its own turn after which seat 1's roll, if it can foresee it, is lowest."""
    terms = {"engine_version": version, "links": 3 * rolls}
    table, faces = KeyedTable(clock=clock(30, max_timeouts=999), **terms).start(), []
    table.send(table.move(1, ROLL))
    for _ in range(rolls):
        victim = table.device(1)
        early = victim.link(victim.due_link) if victim.due_link else b""
        table.send(table.move(1, PASS))

        def foreseen(times_out, early=early):
            operator = Operator.of(table)
            operator.time = millis(table.head.header.due_time) if times_out else table.time
            roll = (
                Action.sending(CLOCK, 2, ROLL)
                if times_out
                else table.with_link(table.move(2, ROLL))
            )
            operator.append(roll)
            operator.append(Action.sending(SEAT, 2, PASS))
            guess = Action(SEAT, log.Played(), 1, ROLL, signed=log.Signed(), link=early)
            return operator.predict(guess)

        if foreseen(True) < foreseen(False):
            table.time_out()
        else:
            table.send(table.move(2, ROLL))
        table.send(table.move(2, PASS))
        faces.append(table.send(table.move(1, ROLL)).body.draws[0].value)
    return mean(faces)


def test_asking_early_for_links_steers_a_seats_dice_in_version_2_and_no_longer():
    # A fair mean of 300 dice is 3.5, with a standard deviation of 0.1.
    assert cheated_mean(2) < 2.9
    assert 3.2 < cheated_mean(3) < 3.8


def test_signed_play_starts_only_when_every_player_has_a_key_and_needs_none_from_a_bot():
    table = KeyedTable(seats=3, joining=[1, 2], keyless=[2], signed_play=True)
    table.by_operator(log.BotSeated(seat=3, bot=log.BOT_STANDARD))
    with refused("seat 2 has enrolled a key.*GEN-43"):
        table.close_seats()

    table.enrol(2)

    assert len(seats_in(table.start().play(4).call_off())) == 3


def test_a_start_that_waits_in_vain_reopens_the_lobby_once_and_then_expires():
    table = with_one_link_out()
    assert millis(table.head.header.due_time) == 120_000

    reopened = table.time_out().header

    assert reopened.reopened.withheld_seats == [2]
    assert millis(reopened.due_time) == 120_000 + 7 * 86_400_000
    assert [(s.public_key, s.needs_key, s.missed_start) for s in table.head.seats] == [
        (b"", True, False),
        (b"", True, True),
    ]
    with refused("GEN-44"):
        table.by_operator(log.Started())
    table.enrol(1), table.enrol(2)
    table.close_seats()
    table.reveal(2)
    assert table.time_out().header.aborted.withheld_seats == [1]
    assert seats_in(table)


def test_a_second_start_has_fresh_chains_and_an_outage_extends_its_wait():
    table = KeyedTable("hands", start_timeout=duration(5000))
    table.close_seats()
    first_link = table.reveal(1).header.link
    table.time_out()
    table.enrol(1), table.enrol(2)
    table.time = 60_000
    table.close_seats()

    table.time = 65_000
    owed = downtime_owed(table.head, table.time, lambda since: 64_000 - since)
    table.append(Action(CLOCK, log.Credited(downtime=duration(owed))))

    assert millis(table.head.header.due_time) == 69_000
    assert table.reveal(1).header.link != first_link
    table.reveal(2)
    table.append(Action(CLOCK, log.Started()))
    table.send(table.move(1, throw(PAPER)))
    assert [seat.signed_entries for seat in seats_in(table.call_off())] == [2, 1]


def test_under_version_2_a_start_waits_until_the_lobby_expires_and_takes_no_newer_client():
    table = KeyedTable(joining=[1], engine_version=2)
    newer = log.Joined(seat=2, enrolment=KeyedTable().device(1).enrolment)
    with refused("older version of signed play"):
        table.append(Action(SEAT, newer, 2))
    table.append(Action(SEAT, log.Joined(seat=2), 2))
    table.close_seats()

    with refused("GEN-44"):
        table.by_operator(log.Reopened())
    assert table.time_out().header.result.reason == log.END_REASON_LOBBY_EXPIRED
