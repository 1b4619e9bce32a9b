"""The fine points of GEN-25 to GEN-29, with time under the test's control."""

import pytest

from tests.support.playing import clock
from tests.support.records import Offline, record_of, verdict_of
from tests.support.tricks import match_from, one_fleet_home, play_default, race_to_build
from turnlog.engine import Refusal
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.actions import SEAT
from turnlog.match.model.times import millis
from turnlog.v1 import log_pb2 as log
from turnlog.v1.envelope_pb2 import Command, Resign

TIE, CALL_OFF = log.PROPOSAL_KIND_TIE, log.PROPOSAL_KIND_CALL_OFF


def test_a_tie_keeps_a_settled_win_and_calling_off_cannot_undo_it():
    table = match_from(one_fleet_home(), allowed_proposals=[TIE, CALL_OFF])
    first, *others = table.match.head.seats_in_play()
    with pytest.raises(Refusal, match="GEN-28"):
        table.act(1, SEAT, log.Proposed(seat=first, kind=CALL_OFF), first)

    number = table.act(1, SEAT, log.Proposed(seat=first, kind=TIE), first).seq
    for seat in others:
        table.act(2, SEAT, log.Answered(seat=seat, proposal_id=number, accept=True), seat)

    result = table.header.result
    assert len(result.winners) == 1
    assert {result.ranks[seat - 1] for seat in (first, *others)} == {2}
    assert verdict_of(record_of(table.entries)).valid


def test_coming_back_stops_no_clock_and_cannot_go_on_for_ever():
    table = Offline(clock=clock(30, max_timeouts=1), substitute=log.BOT_STANDARD)
    play_default(table, 2)
    assert table.tick(30).HasField("bot_seated")

    for _ in range(3):
        back = table.act(31, SEAT, log.Reclaimed(seat=1), 1)
        assert millis(back.due_time) == 30_000
        assert table.tick(31).HasField("bot_seated")

    with pytest.raises(Refusal, match="GEN-26"):
        table.act(31, SEAT, log.Reclaimed(seat=1), 1)


def test_seats_that_forfeited_together_rank_equally_in_a_fork():
    old = race_to_build(4)
    play_default(old, 2)
    play_default(old, 4)
    together = old.tick(30).resigned
    head, opening = old.match.head, log.Opening()
    envelopes(head.config.game).wrap(head.state, opening.position)
    fork = Offline(
        "monopoly_go", 4, opening, resigned_seats=head.resigned, joint_forfeits=[together]
    )

    assert fork.send(1, 2, Command(resign=Resign())).result.ranks == [3, 2, 3, 1]
