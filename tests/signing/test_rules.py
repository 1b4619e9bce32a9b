"""GEN-31 to GEN-37, on the aggregate."""

from dataclasses import replace

import pytest

from tests.support.dishonest import PASS, ROLL, under_way
from tests.support.keyed import KeyedTable
from tests.support.plugin import GAMES, PAPER, ROCK, throw
from tests.support.records import Offline, record_of, verdict_of
from turnlog.engine import Invalid, Refusal
from turnlog.match.model.actions import CLOCK, SEAT, Action
from turnlog.match.model.state import MatchState
from turnlog.match.signed.signing import REACH
from turnlog.store.snapshots import Snapshot
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import verdict_pb2 as pb
from turnlog.v1.envelope_pb2 import Command


def refused(rule):
    return pytest.raises(Refusal, match=rule)


def seats_in(table):
    verdict = verdict_of(record_of(table.entries))
    assert verdict.valid, verdict.fault
    return verdict.seats


def pause_and_resume(table):
    table.by_operator(log.Paused())
    table.by_operator(log.Resumed())


@pytest.mark.parametrize(
    ("game", "version"), [*((game.id, 3) for game in GAMES), ("hands", 2), ("monopoly", 2)]
)
def test_a_long_match_verifies_and_folds_to_the_same_keys_from_any_snapshot(game, version):
    table = KeyedTable(game, 2 if game == "hands" else 3, engine_version=version).start().play(400)

    state = MatchState.opening(GAMES, table.entries[0])
    for entry in table.entries[1:]:
        state = state.after(entry)
        if entry.seq % 37 == 5:
            state = Snapshot.of(state).restore(GAMES)

    assert state.signing == table.head.signing
    assert len(state.signing.hashes) < 32 * 40
    assert len(state.signing.links) < 4
    assert {seat.dice_without_link for seat in seats_in(table)} == {0}


def test_a_key_goes_with_its_player_and_no_two_seats_share_one():
    table = KeyedTable(joining=[1])
    enrolment = table.device(1).enrolment
    with refused("GEN-31"):
        table.append(Action(SEAT, log.Joined(seat=2, enrolment=enrolment), 2))
    with refused("GEN-31"):
        table.append(Action(SEAT, log.Enrolled(seat=2, enrolment=table.new_device().enrolment), 2))
    with refused("GEN-32"):
        table.append(Action(SEAT, log.Left(seat=1), 1))

    table.append(table.signed(1, "leave", log.Left(seat=1)))
    for seat in (1, 2):
        table.append(Action(SEAT, log.Joined(seat=seat), seat))
    table.by_operator(log.Started())
    table.play(4).call_off()

    assert [seat.public_key for seat in seats_in(table)] == [b"", b""]


def test_enrolling_keeps_the_seats_contribution():
    table = KeyedTable(joining=[1])
    table.append(Action(SEAT, log.Joined(seat=2, entropy=b"mine"), 2))
    table.append(Action(SEAT, log.Enrolled(seat=2, enrolment=table.new_device().enrolment), 2))

    verdict = verdict_of(record_of(table.start().play(2).call_off().entries))

    assert (verdict.contributors, verdict.fairness) == ([2], pb.FAIRNESS_CHAINED)


def test_version_1_of_the_general_rules_takes_no_keys():
    with refused("GEN-31"):
        KeyedTable(engine_version=1)


def test_a_match_without_keys_takes_nothing_that_needs_one():
    table = Offline("machi_koro")
    key = KeyedTable().device(1).public_key
    with refused("GEN-32"):
        table.append(0, Action(SEAT, log.Resigned(seat=1), 1, signed=log.Signed()))
    with refused("GEN-34"):
        table.act(0, SEAT, log.Revealed(seat=1), 1)
    with refused("GEN-37"):
        table.act(0, log.ACTOR_KIND_OPERATOR, log.Rekeyed(seat=1, public_key=key), 1)
    with pytest.raises(Invalid, match="cannot start"):
        KeyedTable(keyless=[1, 2]).append(Action(CLOCK, log.Started()))


def test_a_match_with_a_key_starts_only_by_its_first_links():
    table = KeyedTable(keyless=[2])
    with refused("GEN-34"):
        table.by_operator(log.Started())
    table.close_seats()
    for change in (log.Started(), log.SeatsClosed(), log.Left(seat=2), log.Paused()):
        with refused("GEN-34"):
            table.by_operator(change)

    assert table.call_off().head.header.aborted.withheld_seats == [1]
    assert not any(seat.owes_link for seat in table.head.seats)


def test_leaving_that_was_signed_in_the_lobby_cannot_become_a_loss():
    table = KeyedTable()
    leaving = table.signed(2, "leave", log.Left(seat=2))

    with refused("GEN-33"):
        table.start().append(leaving)


def test_an_answer_outlasts_a_rivals_and_a_resignation_does_not():
    table = KeyedTable("hands").start()
    answer, resigning = table.move(2, throw(ROCK)), table.signed(2, "resign", log.Resigned(seat=2))

    table.send(table.move(1, throw(PAPER)))

    with refused("GEN-33"):
        table.append(resigning)
    table.send(answer)
    assert seats_in(table)[1].signed_entries == 2


def test_a_take_back_ends_the_signatures_for_the_decisions_before_it():
    table = under_way(allowed_proposals=[log.PROPOSAL_KIND_TAKE_BACK])
    to_seq = table.send(table.move(1, ROLL)).seq
    table.send(table.move(1, PASS))
    early = table.move(2, ROLL)
    proposed = log.Proposed(seat=1, kind=3, to_seq=to_seq)
    number = table.append(table.signed(1, f"propose 3 {to_seq}", proposed)).seq
    yes = log.Answered(seat=2, proposal_id=number, accept=True)
    table.append(table.signed(2, f"answer {number} 1", yes))
    table.send(table.move(1, PASS))

    with refused("GEN-33"):
        table.send(early)


def test_nothing_that_is_put_in_before_a_roll_changes_it():
    plain, padded = (KeyedTable("monopoly_go", 3).start() for _ in range(2))
    rolls = [table.with_link(table.move()) for table in (plain, padded)]
    rival = padded.on_turn % 3 + 1

    pause_and_resume(padded)
    padded.by_operator(log.Rekeyed(seat=rival, public_key=padded.new_device(0).public_key))

    assert plain.append(rolls[0]).body.draws == padded.append(rolls[1]).body.draws


def test_in_version_2_a_rivals_link_that_comes_meanwhile_does_not_change_a_draw():
    def at_the_dials(seed):
        table = KeyedTable("monopoly_go", 2, seed=seed, engine_version=2).start()
        while awaited := table.head.header.awaited:
            if [decision.kind for decision in awaited] == ["dial", "dial"]:
                return table
            table.play(1)
        return None

    spin = Command(monopoly_go={"spin_dial": {}})
    seeds = [seed for seed in range(8) if at_the_dials(seed)]
    assert len(seeds) > 3
    for seed in seeds:
        first, second = at_the_dials(seed), at_the_dials(seed)
        assert second.send(second.move(2, spin)).header.link
        own = [table.send(table.move(1, spin)).body.draws[0] for table in (first, second)]
        assert own[0] == own[1]
        assert seats_in(second.call_off())


def test_a_signature_reaches_back_a_thousand_entries_and_no_further():
    table = KeyedTable().start()
    too_old = table.with_link(table.move(1, ROLL))
    table.by_operator(log.Paused())
    oldest = table.linked(table.move(1, ROLL), too_old.link)
    table.by_operator(log.Resumed())
    while table.head.seq < too_old.signed.seq + REACH:
        pause_and_resume(table)

    with refused("GEN-33"):
        table.append(too_old)
    assert table.append(oldest).seq == oldest.signed.seq + REACH


def test_an_illegal_move_is_refused_before_any_link_is_asked_for():
    table = KeyedTable().start()

    with refused("MK-10"):
        table.append(table.move(1, Command(machi_koro={"roll": {"two_dice": True}})))
    with refused("GEN-35"):
        table.append(table.move(1, ROLL))


def test_in_version_2_a_link_cannot_be_skipped_and_is_kept_only_by_a_move_that_draws():
    table = KeyedTable(engine_version=2).start()
    with refused("GEN-36"):
        table.append(replace(table.move(1, ROLL), link=table.device(1).link(3)))
    table.send(table.move(1, ROLL))

    assert not table.append(replace(table.move(1, PASS), link=table.device(1).link(3))).header.link


def test_given_dice_take_no_link():
    table = KeyedTable(scripted=True).start()

    assert not table.append(replace(table.move(1, ROLL), dice=[4])).header.link
    assert verdict_of(record_of(table.entries)).fairness == pb.FAIRNESS_SCRIPTED


def test_a_seat_plays_on_when_its_chain_runs_out_and_the_verdict_counts_both():
    table = KeyedTable(links=3).start().play(20).call_off()

    verdict = verdict_of(record_of(table.entries))

    assert [(s.dice_by_own_link, s.dice_without_link) for s in verdict.seats] == [(2, 3)] * 2
    told = [f.text for f in verdict.findings if f.kind.startswith("dice_") and f.seats == [1]]
    assert "could foresee 3 dice for seat 1" in told[0]
    assert "Nobody could know or choose 2 dice for seat 1" in told[1]


def test_the_verdict_lists_a_timeout_and_says_so_without_keys_too():
    table = under_way()
    seq = table.time_out().seq
    keyless = Offline(clock=table.head.config.settings.clock)
    keyless.tick(30)

    keyed, unkeyed = (
        {finding.kind: finding.text for finding in verdict_of(record_of(match.entries)).findings}
        for match in (table, keyless)
    )

    assert keyed["timeout"].startswith(f"The clock moved for seat 1 in entry {seq}.")
    assert "dice_own" not in keyed  # Their values are not yet checked.
    assert unkeyed["timeout"].startswith("The clock moved for seat 1 in entry 5.")
    assert "no_keys" in unkeyed


def test_the_command_line_says_what_was_signed(turnlog, tmp_path):
    table = KeyedTable(keyless=[2]).start().play(4).call_off()
    (tmp_path / "match.jsonl").write_bytes(record_of(table.entries))

    verified, replayed = (turnlog(command, "match.jsonl").out for command in ("verify", "replay"))

    assert "Seat 1 signed 3 entries with key" in verified
    assert "There was no key for seat 2" in verified
    assert replayed.count("Signed with the seat's key.") == 3
